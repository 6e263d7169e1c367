package translate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/parser/internal/otf2"
)

// warnings counts what an archive lacks, and what has no place in a trace.
type warnings struct {
	// These count the locations that have their local definitions, and those that lack them.
	defined, undefined      int
	neverLeft, neverEntered int
	// backward counts the events that are earlier than the event before.
	backward int
	// incomplete counts the requests to receive that never complete.
	incomplete              int
	loneSends, loneReceives int
	// unknownPeers counts the events that name an unknown communicator or rank.
	unknownPeers int
	// skipped counts the events that are not translated, by kind.
	skipped [256]int

	firstBarriers map[int64]barrierExits // by the id of the communicator
}

// barrierExits has the times at which the first and the last member leave a barrier.
type barrierExits struct{ first, last int64 }

// add adds the counts of another share of the archive.
func (w *warnings) add(other *warnings) {
	w.defined += other.defined
	w.undefined += other.undefined
	w.neverLeft += other.neverLeft
	w.neverEntered += other.neverEntered
	w.backward += other.backward
	w.incomplete += other.incomplete
	w.loneSends += other.loneSends
	w.loneReceives += other.loneReceives
	w.unknownPeers += other.unknownPeers
	for kind, count := range other.skipped {
		w.skipped[kind] += count
	}
	for id, exits := range other.firstBarriers {
		w.addBarrierExit(id, exits.first)
		w.addBarrierExit(id, exits.last)
	}
}

// addBarrierExit notes a member's exit from a communicator's first barrier. All
// leave at about one time, so it tests clocks that nothing has corrected.
func (w *warnings) addBarrierExit(communicator, exit int64) {
	if w.firstBarriers == nil {
		w.firstBarriers = map[int64]barrierExits{}
	}
	exits, found := w.firstBarriers[communicator]
	if !found {
		exits.first = exit
	}
	w.firstBarriers[communicator] = barrierExits{first: min(exit, exits.first), last: max(exit, exits.last)}
}

// skew returns the longest time between two exits from one barrier.
func (w *warnings) skew() time.Duration {
	var skew time.Duration
	for _, exits := range w.firstBarriers {
		skew = max(skew, time.Duration(exits.last-exits.first))
	}
	return skew
}

// maxSkew is the largest skew that a busy scheduler can explain. A larger skew suggests unrelated clocks.
const maxSkew = 20 * time.Millisecond

func (w *warnings) texts(a *otf2.Archive) []string {
	var texts []string
	add := func(count int, noun, format string) {
		if count > 0 {
			texts = append(texts, fmt.Sprintf(format, english.Plural(count, noun, "")))
		}
	}
	// An archive from a tool other than Score-P may need no local definitions at all.
	if w.defined > 0 || strings.HasPrefix(a.Creator, "Score-P") {
		add(w.undefined, "location", "the .def file is missing for %s, so names, communicators and clocks may be wrong there")
	}
	add(w.incomplete, "non-blocking receive",
		"the completion (the MPI_IRECV record) is missing for %s, so the archive does not say which message came, or when")
	add(w.loneSends, "send", "no receive is recorded for %s; those messages, and the waiting for them, are left out")
	add(w.loneReceives, "receive", "no send is recorded for %s; those messages, and the waiting for them, are left out")
	add(w.unknownPeers, "MPI event", "the communicator or the rank is not defined for %s")
	add(w.neverLeft, "visit", "the exit is missing from %s of regions")
	add(w.neverEntered, "exit", "no entry is recorded for %s from regions; skipped")
	add(w.backward, "event", "time runs backwards at %s; moved to the time of the event before")

	if skew := w.skew(); skew > maxSkew {
		const format = "the ranks may have no common clock: they leave one barrier %.1f ms apart, " +
			"and the archive has no clock offsets"
		texts = append(texts, fmt.Sprintf(format, skew.Seconds()*1e3))
	}

	topics := map[string]int{}
	for kind, count := range w.skipped {
		if topic := otf2.Kind(kind).Topic(); topic != "" {
			topics[topic] += count
		}
	}
	for _, topic := range slices.Sorted(maps.Keys(topics)) {
		add(topics[topic], "record", topic+" are not shown (%s)")
	}
	return texts
}
