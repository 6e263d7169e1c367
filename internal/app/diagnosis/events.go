package diagnosis

import (
	"context"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/trace"
)

// The diagnosis offers its results as events of these types, so that any
// timeline, table or formula can use them. Saved cfgs keep the numbers.
const (
	WaitType     = 98000001 // a pattern from the begin of each wait, and 0 from its end
	CriticalType = 98000002 // 1 while a thread is on the critical path
	RegionType   = 98000003 // the region of computation that a thread is in, and 0 while it does not compute
	PathType     = 98000004 // the call path that a thread is in, and 0 while it does not run
)

// This range of numbers is set aside for such types.
const FirstDerived, LastDerived = 98000000, 98999999

// DerivedTypes lists those that there are.
var DerivedTypes = []uint32{WaitType, CriticalType, RegionType, PathType}

// Describe returns a trace's description with those of the types that it can have: all if its
// threads can be seen to wait. Regions and paths get their names only in [Analysis.Annotated].
func Describe(info *trace.Info) *trace.Info {
	derived := DerivedTypes
	if !run.CanWait(info) {
		derived = []uint32{PathType}
	}
	hasOwn := slices.ContainsFunc(DerivedTypes, func(derived uint32) bool { return slices.Contains(info.EventTypes, derived) })
	hasPaths := len(info.TypesOf(trace.RoleFunction))+len(info.TypesOf(trace.RoleTask))+len(info.TypesOf(trace.RoleSample)) > 0
	if hasOwn || !run.CanWait(info) && !hasPaths {
		return info
	}
	patterns := map[int64]string{}
	for p := range run.NumPatterns {
		patterns[int64(p)] = p.String()
	}
	described := *info
	described.EventTypes = slices.Sorted(slices.Values(slices.Concat(info.EventTypes, derived)))
	types := map[uint32]trace.EventType{
		WaitType:     {Label: "Wait state", Values: patterns},
		CriticalType: {Label: "Critical path", Values: map[int64]string{0: "Off the critical path", 1: "On the critical path"}},
		RegionType:   {Label: "Region of computation", Values: map[int64]string{0: "Not computing"}},
		PathType:     {Label: "Call path", Values: map[int64]string{0: "Not running"}},
	}
	described.Labels.Types = map[uint32]trace.EventType{}
	maps.Copy(described.Labels.Types, info.Labels.Types)
	for _, eventType := range derived {
		described.Labels.Types[eventType] = types[eventType]
	}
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
	n.event(thread, s.From, eventType, value)
	n.event(thread, s.To, eventType, 0)
}

func (n *annotator) event(thread int, time, eventType, value int64) {
	const marksPerStage = 1 << 12
	n.writer.Events(thread, 0, n.Threads[thread].Clock.Recorded(time), []int64{eventType, value})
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

// Annotations says which of those events are wanted, since there are as many of each kind as bursts.
type Annotations struct{ Waits, Regions, Paths bool }

// AnnotationsFor returns those that give some types.
func AnnotationsFor(types []uint32) Annotations {
	return Annotations{
		Waits:   slices.Contains(types, WaitType) || slices.Contains(types, CriticalType),
		Regions: slices.Contains(types, RegionType),
		Paths:   slices.Contains(types, PathType),
	}
}

// Annotated returns the trace with some of those events, which last as long as the analysis.
func (a *Analysis) Annotated(ctx context.Context, wanted Annotations) (*trace.Trace, error) {
	const stagesSize = 1 << 22
	task := progress.Start(progress.Doing(ctx, "Marking the results of the diagnosis"))
	defer task.End()
	file := pile.ShelfOf(a.trace).NewPile().Scratch().File()
	a.closeLater(file)
	builder := store.NewBuilder(file, len(a.Threads), store.StageSize(len(a.Threads), stagesSize))
	n := &annotator{Analysis: a, writer: builder.NewWriter()}
	if wanted.Waits {
		for _, leg := range a.Critical.All() {
			n.mark(leg.Thread, leg.Span, CriticalType, 1)
		}
	}
	for thread := range a.Threads {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if wanted.Waits {
			n.markWaits(thread)
		}
		if wanted.Regions {
			n.markRegions(thread)
		}
		if wanted.Paths {
			n.markPaths(thread)
		}
		task.Add(1 / float64(len(a.Threads)))
	}
	n.flush()
	events, err := builder.Snapshot()
	if err != nil {
		return nil, err
	}
	info := Describe(a.Info)
	describes := func(eventType uint32) bool { return info != a.Info && slices.Contains(info.EventTypes, eventType) }
	if wanted.Paths && describes(PathType) {
		for number, call := range a.Calls() {
			info.Labels.Types[PathType].Values[int64(number)] = call.Name
		}
	}
	if wanted.Regions && describes(RegionType) {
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
		if step.Share() != run.Useful || part.Duration() == 0 {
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

func (n *annotator) markWaits(thread int) {
	for _, wait := range n.Waits[thread].All() {
		// A stream or a helper without work would hide the waits that are losses.
		if wait.Pattern.Share() != run.Idle || !wait.Pattern.HandsOver() {
			n.mark(thread, wait.Span, WaitType, int64(wait.Pattern))
		}
	}
}

func (n *annotator) markPaths(thread int) {
	current := 0
	for _, step := range n.Threads[thread].Steps.All() {
		if number := n.pathNumber(step); number != current || step.Enters {
			n.event(thread, step.Time, PathType, int64(number))
			current = number
		}
	}
}
