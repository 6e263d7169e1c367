package translate

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/parser/internal/otf2"
)

// flaws counts what an archive lacks, and what has no place in a trace.
type flaws struct {
	undefined               int // locations without their definitions
	neverLeft, neverEntered int
	backward                int
	incomplete              int // requests to receive
	loneSends, loneReceives int
	strangers               int // events with an unknown communicator or rank
	skipped                 [256]int

	firstBarriers map[*communicator]meeting
}

type meeting struct{ firstExit, lastExit int64 }

// meet notes a member's exit from a communicator's first barrier. All leave at
// about one time, so it tests clocks that nothing has corrected.
func (f *flaws) meet(c *communicator, exit int64) {
	if f.firstBarriers == nil {
		f.firstBarriers = map[*communicator]meeting{}
	}
	m, found := f.firstBarriers[c]
	if !found {
		m.firstExit = exit
	}
	f.firstBarriers[c] = meeting{min(exit, m.firstExit), max(exit, m.lastExit)}
}

func (f *flaws) countUnmatched(m matcher) {
	for _, queue := range m {
		if queue[0].outgoing {
			f.loneSends += len(queue)
		} else {
			f.loneReceives += len(queue)
		}
	}
}

func (f *flaws) notes() (notes []string) {
	note := func(count int, noun, format string) {
		if count > 0 {
			notes = append(notes, fmt.Sprintf(format, english.Plural(count, noun, "")))
		}
	}
	note(f.undefined, "location", "the .def file is missing for %s, so names, communicators and clocks may be wrong there")
	note(f.incomplete, "non-blocking receive", "the completion (the MPI_IRECV record) is missing for %s, so the archive does not say which message came, or when")
	note(f.loneSends, "send", "no receive is recorded for %s; those messages, and the waiting for them, are left out")
	note(f.loneReceives, "receive", "no send is recorded for %s; those messages, and the waiting for them, are left out")
	note(f.strangers, "MPI event", "the communicator or the rank is not defined for %s")
	note(f.neverLeft, "visit", "the exit is missing from %s of regions")
	note(f.neverEntered, "exit", "no entry is recorded for %s from regions; skipped")
	note(f.backward, "event", "time runs backwards at %s; moved to the time of the event before")

	var skew time.Duration
	for _, m := range f.firstBarriers {
		skew = max(skew, time.Duration(m.lastExit-m.firstExit))
	}
	if skew > 20*time.Millisecond { // more than a busy scheduler explains
		notes = append(notes, fmt.Sprintf("the ranks may have no common clock: they leave one barrier %.1f ms apart, and the archive has no clock offsets", skew.Seconds()*1e3))
	}

	topics := map[string]int{}
	for kind, count := range f.skipped {
		if topic := otf2.Kind(kind).Topic(); topic != "" {
			topics[topic] += count
		}
	}
	for _, topic := range slices.Sorted(maps.Keys(topics)) {
		note(topics[topic], "record", topic+" are not shown (%s)")
	}
	return notes
}
