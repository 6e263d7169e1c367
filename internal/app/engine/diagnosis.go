package engine

import (
	"context"
	"errors"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/costs"
	"github.com/prvlens/prvlens/internal/app/diagnosis/focus"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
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
func (s *Snapshot) Diagnose(ctx context.Context, span trace.Span) (*diagnosis.Report, error) {
	return askDiagnosis(s, ctx, span)
}

var askDiagnosis = aboutTrace("diagnose", "Diagnosing", func(l *localTrace, ctx context.Context, span trace.Span) (*diagnosis.Report, error) {
	return withAnalysis(ctx, l, func(a *diagnosis.Analysis) (*diagnosis.Report, error) { return a.Report(ctx, span) })
})

// Profile returns the costs of a span by metric, call path and location.
func (s *Snapshot) Profile(ctx context.Context, span trace.Span) (*profile.Profile, error) {
	return askProfile(s, ctx, span)
}

var askProfile = aboutTrace("profile", "Computing the call tree", func(l *localTrace, ctx context.Context, span trace.Span) (*profile.Profile, error) {
	return withAnalysis(ctx, l, func(a *diagnosis.Analysis) (*profile.Profile, error) { return costs.Of(ctx, a.Analysis, span) })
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
	return askFocus(s, ctx, struct{}{})
}

var askFocus = aboutTrace("focus", "Finding the focus", func(l *localTrace, ctx context.Context, _ struct{}) (*focus.Focus, error) {
	return withAnalysis(ctx, l, func(a *diagnosis.Analysis) (*focus.Focus, error) { return &a.Focus, nil })
})

// Scatter returns a sample of the bursts of a span, with their counters.
func (s *Snapshot) Scatter(ctx context.Context, span trace.Span) (*diagnosis.Scatter, error) {
	return askScatter(s, ctx, span)
}

var askScatter = aboutTrace("scatter", "Sampling bursts", func(l *localTrace, ctx context.Context, span trace.Span) (*diagnosis.Scatter, error) {
	return withAnalysis(ctx, l, func(a *diagnosis.Analysis) (*diagnosis.Scatter, error) { return a.Scatter(ctx, span) })
})
