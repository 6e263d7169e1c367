package translate

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/parser/internal/otf2"
)

// warnings counts what an archive lacks, and what has no place in a trace.
type warnings struct {
	// undefined counts the locations that lack their local definitions.
	undefined               int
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

	firstBarriers map[*communicator]barrierExits
}

// barrierExits has the times at which the first and the last member leave a barrier.
type barrierExits struct{ first, last int64 }

// addBarrierExit notes a member's exit from a communicator's first barrier. All
// leave at about one time, so it tests clocks that nothing has corrected.
func (w *warnings) addBarrierExit(c *communicator, exit int64) {
	if w.firstBarriers == nil {
		w.firstBarriers = map[*communicator]barrierExits{}
	}
	exits, found := w.firstBarriers[c]
	if !found {
		exits.first = exit
	}
	w.firstBarriers[c] = barrierExits{first: min(exit, exits.first), last: max(exit, exits.last)}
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

func (w *warnings) texts() []string {
	var texts []string
	add := func(count int, noun, format string) {
		if count > 0 {
			texts = append(texts, fmt.Sprintf(format, english.Plural(count, noun, "")))
		}
	}
	add(w.undefined, "location", "the .def file is missing for %s, so names, communicators and clocks may be wrong there")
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
