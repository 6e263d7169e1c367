package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

var errLoading = errors.New("the diagnosis follows once the trace has loaded")

// withAnalysis reads the trace as a run, the first time that is needed.
func withAnalysis[A any](ctx context.Context, l *localTrace, use func(*diagnosis.Analysis) (A, error)) (none A, _ error) {
	if !l.complete {
		return none, errLoading
	}
	a, err := l.analysis.Get(ctx, func(ctx context.Context) (*diagnosis.Analysis, error) { return diagnosis.Analyze(ctx, l.trace) })
	if err != nil {
		return none, err
	}
	return use(a)
}

// Diagnose says why a span of the run is slow.
func (s *Snapshot) Diagnose(ctx context.Context, span run.Span) (*diagnosis.Report, error) {
	return askDiagnosis(s, ctx, span)
}

var askDiagnosis = aboutTrace("diagnose", func(l *localTrace, ctx context.Context, span run.Span) (*diagnosis.Report, error) {
	return withAnalysis(ctx, l, func(a *diagnosis.Analysis) (*diagnosis.Report, error) { return a.Report(ctx, span) })
})

// Profile returns the costs of a span by metric, call path and location.
func (s *Snapshot) Profile(ctx context.Context, span run.Span) (*profile.Profile, error) {
	return askProfile(s, ctx, span)
}

var askProfile = aboutTrace("profile", func(l *localTrace, ctx context.Context, span run.Span) (*profile.Profile, error) {
	return withAnalysis(ctx, l, func(a *diagnosis.Analysis) (*profile.Profile, error) { return profile.Of(ctx, a.Analysis, span) })
})

// Moment tells where every thread is at a time.
func (s *Snapshot) Moment(ctx context.Context, time int64) (*diagnosis.Moment, error) {
	return askMoment(s, ctx, time)
}

var askMoment = aboutTrace("moment", func(l *localTrace, ctx context.Context, time int64) (*diagnosis.Moment, error) {
	return withAnalysis(ctx, l, func(a *diagnosis.Analysis) (*diagnosis.Moment, error) { return a.At(ctx, time) })
})

// records returns a trace that has the events of some types. That takes time
// only if one of the types comes from the diagnosis.
func (l *localTrace) records(ctx context.Context, types ...uint32) (*trace.Trace, error) {
	if !slices.ContainsFunc(types, l.isDiagnosed) {
		return l.trace, nil
	}
	return l.annotated.Get(ctx, func(ctx context.Context) (*trace.Trace, error) {
		return withAnalysis(ctx, l, func(a *diagnosis.Analysis) (*trace.Trace, error) { return a.Annotated(ctx) })
	})
}

// isDiagnosed reports whether the events of a type come from the diagnosis, and not from the file.
func (l *localTrace) isDiagnosed(eventType uint32) bool {
	return slices.Contains(l.info.EventTypes, eventType) && !slices.Contains(l.trace.EventTypes, eventType)
}

// listedTypes returns the event types that some windows ask for by number. A window may be nil.
func listedTypes(windows ...*semantic.Window) (types []uint32) {
	seen := map[*semantic.Window]bool{nil: true}
	for i := 0; i < len(windows); i++ {
		w := windows[i]
		switch {
		case seen[w]:
		case w.Derived != nil:
			windows = append(windows, w.Derived.A.Window, w.Derived.B.Window)
		case w.Filter.Type.Op == filter.Equal:
			for _, t := range w.Filter.Type.Values {
				types = append(types, uint32(t))
			}
		}
		seen[w] = true
	}
	return types
}

// bind prepares a window for the trace.
func (l *localTrace) bind(ctx context.Context, w *semantic.Window) (*semantic.Rows, error) {
	tr, err := l.records(ctx, listedTypes(w)...)
	if err != nil {
		return nil, err
	}
	return semantic.Bind(w, tr)
}
