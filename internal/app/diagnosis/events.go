package diagnosis

import (
	"context"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/progress"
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

// An annotator writes spans as events.
type annotator struct {
	*Analysis
	writer *store.Writer
	marks  int
}

// mark gives a derived type a value during a span of a thread.
func (n *annotator) mark(thread int, s trace.Span, eventType, value int64) {
	const marksPerStage = 1 << 12
	recorded := n.Threads[thread].Clock.RecordedSpan(s)
	n.writer.Events(thread, 0, recorded.From, []int64{eventType, value})
	n.writer.Events(thread, 0, recorded.To, []int64{eventType, 0})
	n.marks++
	if n.marks%marksPerStage == 0 {
		n.flush()
	}
}

func (n *annotator) flush() {
	n.writer.Stage()
	if err := n.writer.Flush(); err != nil {
		panics.Fail(err)
	}
}

// Annotated returns the trace with those events. Regions are left out unless
// they are asked for, as there is one for each burst. The events last as long as the analysis.
func (a *Analysis) Annotated(ctx context.Context, withRegions bool) (*trace.Trace, error) {
	const stagesSize = 1 << 22
	task := progress.Start(progress.Doing(ctx, "Marking the waits"))
	defer task.End()
	file := a.trace.Shelf().NewPile().Scratch().File()
	a.closeLater(file)
	builder := store.NewBuilder(file, len(a.Threads), store.StageSize(len(a.Threads), stagesSize))
	n := &annotator{Analysis: a, writer: builder.NewWriter()}
	for _, leg := range a.Critical.All() {
		n.mark(leg.Thread, leg.Span, CriticalType, 1)
	}
	for thread := range a.Threads {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, wait := range a.Waits[thread].All() {
			n.mark(thread, wait.Span, WaitType, int64(wait.Pattern))
		}
		if withRegions {
			n.markRegions(thread)
		}
		task.Add(1 / float64(len(a.Threads)))
	}
	n.flush()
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

func (n *annotator) markRegions(thread int) {
	var open trace.Span
	var openValue int64
	for step, part := range n.Threads[thread].During(n.Whole()) {
		if !step.Activity.IsUseful() || part.Duration() == 0 {
			continue
		}
		value := int64(n.regionNumbers[n.Sites[step.Site].Region])
		if open.To == part.From && openValue == value && !step.Enters {
			open.To = part.To
			continue
		}
		if open.Duration() > 0 {
			n.mark(thread, open, RegionType, openValue)
		}
		open = part
		openValue = value
	}
	if open.Duration() > 0 {
		n.mark(thread, open, RegionType, openValue)
	}
}
