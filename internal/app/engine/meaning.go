package engine

import (
	"context"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/summary"
	"github.com/prvlens/prvlens/internal/base/wire"
	"github.com/prvlens/prvlens/timeline"
)

// A Meaning is what a [timeline.Picture] must know of its values, beside the trace's labels.
type Meaning struct {
	Ranking []float64
	Calls   map[float64]timeline.Call
}

func (l *localTrace) meaning(ctx context.Context, rows *summary.Summary, v *timeline.View, f *timeline.Frame, isComplete bool) (m Meaning, err error) {
	m.Ranking, err = l.ranking(ctx, rows, v, isComplete)
	if err != nil || f == nil || !v.Unfolded {
		return m, err
	}
	all, err := l.calls(ctx, v)
	m.Calls = map[float64]timeline.Call{}
	for _, runs := range f.Runs {
		for _, run := range runs {
			for path := run.Value; all[path].Name != "" && m.Calls[path].Name == ""; path = all[path].Caller {
				m.Calls[path] = all[path]
			}
		}
	}
	return m, err
}

// calls returns all call paths if a view unfolds them, or else nil.
func (l *localTrace) calls(ctx context.Context, v *timeline.View) (map[float64]timeline.Call, error) {
	if !v.Unfolded {
		return nil, nil
	}
	return withAnalysis(ctx, l, func(a *diagnosis.Analysis) (map[float64]timeline.Call, error) { return a.Calls(), nil })
}

// ranking returns the commonest values of a view's window over the whole trace, if they decide its colours.
// That of a complete summary is remembered.
func (l *localTrace) ranking(ctx context.Context, rows *summary.Summary, v *timeline.View, isComplete bool) ([]float64, error) {
	if !v.Style.Distinct || v.Style.Colors != timeline.Code || v.Unfolded {
		return nil, nil
	}
	if !isComplete {
		return l.commonestValues(ctx, rows, v)
	}
	drawn := v.Drawn(l.info)
	key, err := wire.Encode(drawn)
	if err != nil {
		return nil, err
	}
	if known, ok := l.rankings.Load(string(key)); ok {
		return known.([]float64), nil
	}
	ranking, err := kept(l, "ranking", drawn, func() ([]float64, error) { return l.commonestValues(ctx, rows, v) })
	if err == nil {
		l.rankings.Store(string(key), ranking)
	}
	return ranking, err
}

// commonestValues looks at all of the time, in a sample of the rows.
func (l *localTrace) commonestValues(ctx context.Context, rows *summary.Summary, v *timeline.View) ([]float64, error) {
	const maxRows = 500
	whole := timeline.View{Window: v.Window, Style: v.Style}
	if count := whole.NumRows(l.info); count > maxRows {
		for i := range maxRows {
			whole.Rows = append(whole.Rows, (i*count/maxRows+i%7)%count) // An even stride could meet only masters.
		}
	}
	legend, err := timeline.Survey(ctx, rows, l.info, &whole)
	if err != nil {
		return nil, err
	}
	return append([]float64{}, legend.Values[:min(len(legend.Values), ink.NumDistinct())]...), nil
}

// Ranking returns the [timeline.Picture.Ranking] of a view.
func (s *Snapshot) Ranking(ctx context.Context, v *timeline.View) ([]float64, error) {
	if !v.Style.Distinct {
		return nil, nil
	}
	return askRanking(s, ctx, v)
}

var askRanking = aboutTrace("ranking", "Choosing colours", func(l *localTrace, ctx context.Context, v *timeline.View) ([]float64, error) {
	return withSummary(ctx, l, v, func(rows *summary.Summary) ([]float64, error) { return l.ranking(ctx, rows, v, true) })
})
