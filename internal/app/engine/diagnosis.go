package engine

import (
	"context"
	"errors"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/costs"
	"github.com/prvlens/prvlens/internal/app/diagnosis/focus"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/trace"
)

var errLoading = errors.New("the diagnosis follows once the trace has loaded")

// withAnalysis reads the trace as a run, the first time that is needed.
func withAnalysis[A any](ctx context.Context, l *localTrace, use func(*diagnosis.Analysis) (A, error)) (none A, _ error) {
	if !l.complete {
		return none, errLoading
	}
	attempt := func() (_ A, err error) {
		defer panics.Catch(&err)
		a, err := l.analysis.Get(ctx, l.analyze)
		if err != nil {
			return none, err
		}
		return use(a)
	}
	answer, err := attempt()
	if !errors.Is(err, pile.ErrDamaged) {
		return answer, err
	}
	l.analysis.Forget()
	return attempt()
}

func (l *localTrace) analyze(ctx context.Context) (*diagnosis.Analysis, error) {
	if l.isForJobs && !diagnosis.IsKept(l.trace) { // Each worker would make all of it.
		return nil, errors.New("the cache folder has no room for the diagnosis")
	}
	a, err := diagnosis.Analyze(ctx, l.trace)
	if err == nil {
		context.AfterFunc(l.open, func() { _ = a.Close() }) // Its files are kept or were scratch.
	}
	return a, err
}

// keptOfAnalysis is like withAnalysis for an answer about a span that is worth keeping.
func keptOfAnalysis[A any](ctx context.Context, l *localTrace, name string, span trace.Span, use func(*diagnosis.Analysis) (A, error)) (A, error) {
	return kept(l, name, span, func() (A, error) { return withAnalysis(ctx, l, use) })
}

// Diagnose says why a span of the run is slow.
func (s *Snapshot) Diagnose(ctx context.Context, span trace.Span) (*diagnosis.Report, error) {
	return askDiagnosis(s, ctx, span)
}

var askDiagnosis = aboutTrace("diagnose", "Diagnosing", func(l *localTrace, ctx context.Context, span trace.Span) (*diagnosis.Report, error) {
	return keptOfAnalysis(ctx, l, "report", span, func(a *diagnosis.Analysis) (*diagnosis.Report, error) { return a.Report(ctx, span) })
})

// Profile returns the costs of a span by metric, call path and location.
func (s *Snapshot) Profile(ctx context.Context, span trace.Span) (*profile.Profile, error) {
	return askProfile(s, ctx, span)
}

var askProfile = aboutTrace("profile", "Computing the call tree", func(l *localTrace, ctx context.Context, span trace.Span) (*profile.Profile, error) {
	return keptOfAnalysis(ctx, l, "profile", span, func(a *diagnosis.Analysis) (*profile.Profile, error) { return costs.Of(ctx, a.Analysis, span) })
})

// Moment tells where every thread is at a time.
func (s *Snapshot) Moment(ctx context.Context, time int64) (*diagnosis.Moment, error) {
	return askMoment(s, ctx, time)
}

var askMoment = aboutTrace("moment", "Looking at a moment", func(l *localTrace, ctx context.Context, time int64) (*diagnosis.Moment, error) {
	return withAnalysis(ctx, l, func(a *diagnosis.Analysis) (*diagnosis.Moment, error) { return a.At(ctx, time) })
})

// Focus returns the part of the run that is worth judging, with its iterations.
func (s *Snapshot) Focus(ctx context.Context) (*focus.Focus, error) {
	return askFocus(s, ctx, false)
}

// FocusIfQuick is like Focus, but returns nil if that would keep all cores busy for long.
func (s *Snapshot) FocusIfQuick(ctx context.Context) (*focus.Focus, error) {
	return askFocus(s, ctx, true)
}

// maxQuick is the most records that are quick to analyse.
const maxQuick = 30e6

var askFocus = aboutTrace("focus", "Finding the focus", func(l *localTrace, ctx context.Context, onlyIfQuick bool) (*focus.Focus, error) {
	counts := l.info.Counts
	if onlyIfQuick && counts.States+counts.Events+counts.Messages > maxQuick && !diagnosis.IsKept(l.trace) {
		return nil, nil
	}
	return withAnalysis(ctx, l, func(a *diagnosis.Analysis) (*focus.Focus, error) { return &a.Focus, nil })
})

// Slice returns the visit of a call path near a span of a thread, or nil.
func (s *Snapshot) Slice(ctx context.Context, thread int, near trace.Span, path float64) (*diagnosis.Slice, error) {
	return askSlice(s, ctx, sliceQuestion{thread, near, int(path)})
}

type sliceQuestion struct {
	Thread int
	Near   trace.Span
	Path   int
}

var askSlice = aboutTrace("slice", "Looking at a call", func(l *localTrace, ctx context.Context, q sliceQuestion) (*diagnosis.Slice, error) {
	return withAnalysis(ctx, l, func(a *diagnosis.Analysis) (*diagnosis.Slice, error) { return a.SliceAt(ctx, q.Thread, q.Near, q.Path) })
})

// Scatter returns a sample of the bursts of a span, with their counters.
func (s *Snapshot) Scatter(ctx context.Context, span trace.Span) (*diagnosis.Scatter, error) {
	return askScatter(s, ctx, span)
}

var askScatter = aboutTrace("scatter", "Sampling bursts", func(l *localTrace, ctx context.Context, span trace.Span) (*diagnosis.Scatter, error) {
	return keptOfAnalysis(ctx, l, "scatter", span, func(a *diagnosis.Analysis) (*diagnosis.Scatter, error) { return a.Scatter(ctx, span) })
})
