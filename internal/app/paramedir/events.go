package paramedir

import (
	"slices"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/trace"
)

// These are paramedir's messages about the events of a cfg, word for word, as scripts look for them.
const (
	noEvents        = "None of the events specified in the filter appear in the trace. File creation aborted."
	someEvents      = "Some of the events specified in the filter doesn't appear in the trace."
	ambiguousEvents = "Some of the events specified in the filter have multiple instances. All of them will be included."
)

// eventsMessage returns what there is to say about the events that a cfg names, if anything.
func eventsMessage(views *cfg.Views, info *trace.Info) string {
	var somePresent, someAbsent bool
	for _, t := range views.Timelines {
		test := t.Window.Filter.Type
		if test.Op == filter.Between && passesSome(test, info) {
			someAbsent = false // a range with events makes up for the timelines so far
			continue
		}
		for _, number := range test.Values {
			if _, present := slices.BinarySearch(info.EventTypes, uint32(number)); present {
				somePresent = true
			} else {
				someAbsent = true
			}
		}
	}
	switch {
	case views.NoEvents && !somePresent:
		return noEvents
	case someAbsent:
		return someEvents
	case len(views.Ambiguous) > 0:
		return ambiguousEvents
	}
	return ""
}
