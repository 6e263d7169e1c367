package diagnosis

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/trace"
)

// The diagnosis offers its results as events of these types, so that any
// timeline, table or formula can use them. Saved cfgs keep the numbers.
const (
	WaitType     = 98000001 // a pattern from the begin of each wait, and 0 from its end
	CriticalType = 98000002 // 1 while a thread is on the critical path
	RegionType   = 98000003 // the region of computation that a thread is in, and 0 while it does not compute
)

// This range of numbers is set aside for such types.
const FirstDerived, LastDerived = 98000000, 98999999

// DerivedTypes lists those that there are.
var DerivedTypes = []uint32{WaitType, CriticalType, RegionType}

// Describe returns a trace's description with those types, if its threads can
// be seen to wait. The regions get their names only in [Analysis.Annotated].
func Describe(info *trace.Info) *trace.Info {
	hasOwn := slices.ContainsFunc(DerivedTypes, func(derived uint32) bool { return slices.Contains(info.EventTypes, derived) })
	if !run.CanWait(info) || hasOwn {
		return info
	}
	patterns := map[int64]string{}
	for p := range run.NumPatterns {
		patterns[int64(p)] = p.String()
	}
	described := *info
	described.EventTypes = slices.Sorted(slices.Values(slices.Concat(info.EventTypes, DerivedTypes)))
	types := map[uint32]trace.EventType{
		WaitType:     {Label: "Wait state", Values: patterns},
		CriticalType: {Label: "Critical path", Values: map[int64]string{0: "Off the critical path", 1: "On the critical path"}},
		RegionType:   {Label: "Region of computation", Values: map[int64]string{0: "Not computing"}},
	}
	described.Labels.Types = map[uint32]trace.EventType{}
	maps.Copy(described.Labels.Types, info.Labels.Types)
	maps.Copy(described.Labels.Types, types)
	return &described
}

// A mark is a span in which a derived type has some value.
type mark struct {
	trace.Span
	eventType, value int64
}

// Annotated returns the trace with those events. Regions are left out unless
// they are asked for, as there is one for each burst.
func (a *Analysis) Annotated(ctx context.Context, withRegions bool) (*trace.Trace, error) {
	const stageSize = 1 << 14
	builder := store.NewBuilder(new(store.Memory), len(a.Threads), stageSize)
	w := builder.NewWriter()
	legs := make([][]mark, len(a.Threads))
	for _, leg := range a.Critical {
		legs[leg.Thread] = append(legs[leg.Thread], mark{Span: leg.Span, eventType: CriticalType, value: 1})
	}
	for thread := range a.Threads {
		marks := legs[thread]
		for _, wait := range a.Waits[thread] {
			marks = append(marks, mark{Span: wait.Span, eventType: WaitType, value: int64(wait.Pattern)})
		}
		if withRegions {
			marks = append(marks, a.regionMarks(thread)...)
		}
		slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.From, b.From) })
		for _, m := range marks {
			recorded := a.Threads[thread].Clock.RecordedSpan(m.Span)
			w.Events(thread, 0, recorded.From, []int64{m.eventType, m.value})
			w.Events(thread, 0, recorded.To, []int64{m.eventType, 0})
		}
		w.Stage()
		if err := cmp.Or(w.Flush(), ctx.Err()); err != nil {
			return nil, err
		}
	}
	events, err := builder.Snapshot()
	if err != nil {
		return nil, err
	}
	info := Describe(a.Info)
	if withRegions && info != a.Info {
		for id, region := range a.Regions {
			info.Labels.Types[RegionType].Values[int64(a.regionNumbers[id])] = region.Title()
		}
	}
	return a.trace.With(*info, events), nil
}

func (a *Analysis) regionMarks(thread int) []mark {
	var marks []mark
	for step, part := range a.Threads[thread].During(a.Whole()) {
		if !step.Activity.IsUseful() || part.Duration() == 0 {
			continue
		}
		value := int64(a.regionNumbers[a.Sites[step.Site].Region])
		if last := len(marks) - 1; last >= 0 && marks[last].To == part.From && marks[last].value == value && !step.Enters {
			marks[last].To = part.To
		} else {
			marks = append(marks, mark{Span: part, eventType: RegionType, value: value})
		}
	}
	return marks
}
