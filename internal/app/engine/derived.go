package engine

import (
	"context"
	"slices"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/engine/internal/shared"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// records returns a trace that has the events of some types. That takes time
// only if one of the types comes from the diagnosis.
func (l *localTrace) records(ctx context.Context, types ...uint32) (*trace.Trace, error) {
	if !slices.ContainsFunc(types, l.isDerived) {
		return l.trace, nil
	}
	wanted := diagnosis.AnnotationsFor(types)
	annotated, _ := l.annotated.LoadOrStore(wanted, new(shared.Value[*trace.Trace]))
	return annotated.(*shared.Value[*trace.Trace]).Get(ctx, func(ctx context.Context) (*trace.Trace, error) {
		return withAnalysis(ctx, l, func(a *diagnosis.Analysis) (*trace.Trace, error) { return a.Annotated(ctx, wanted) })
	})
}

// infoOf returns the description of what records returned. Only one with derived events names all of those.
func (l *localTrace) infoOf(tr *trace.Trace) *trace.Info {
	if tr == l.trace {
		return l.info
	}
	return &tr.Info
}

// isDerived reports whether the events of a type come from the diagnosis, and not from the file.
func (l *localTrace) isDerived(eventType uint32) bool {
	return slices.Contains(l.info.EventTypes, eventType) && !slices.Contains(l.trace.EventTypes, eventType)
}

// listedTypes returns the derived event types that some windows ask for. A window may be nil.
func listedTypes(windows ...*semantic.Window) []uint32 {
	var types []uint32
	seen := map[*semantic.Window]bool{nil: true}
	for i := 0; i < len(windows); i++ {
		w := windows[i]
		switch {
		case seen[w]:
		case w.Derived != nil:
			windows = append(windows, w.Derived.A.Window, w.Derived.B.Window)
		case namesDerivedTypes(w.Filter.Type):
			for _, eventType := range diagnosis.DerivedTypes {
				if w.Filter.Type.Passes(float64(eventType)) {
					types = append(types, eventType)
				}
			}
		}
		seen[w] = true
	}
	return types
}

// namesDerivedTypes reports whether a test has a number in the range that is set aside for them.
// A test that merely lets them pass, such as "all types", must keep giving Paraver's numbers.
func namesDerivedTypes(test filter.Test) bool {
	isInRange := func(number float64) bool { return diagnosis.FirstDerived <= number && number <= diagnosis.LastDerived }
	return test.Op != filter.All && test.Op != filter.NotEqual && slices.ContainsFunc(test.Values, isInRange)
}
