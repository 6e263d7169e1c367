package timeline

import (
	"context"
	"errors"
	"fmt"
	"image"
	"iter"

	"github.com/prvlens/prvlens/internal/base/summary"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// draftCells is how many distinct cells a draft resolves. Beyond it, with
// hundreds of rows, a cell grows wider than a pixel.
const draftCells = 200_000

// A Summary holds the evaluated rows of a window. As a [semantic.Source] it
// gives the same bursts. A large one lies in the cache folder.
type Summary struct {
	rows *summary.Summary
	info *trace.Info
}

// Summarize evaluates all rows of src. Drafts reduce short bursts with mode.
func Summarize(ctx context.Context, src semantic.Source, info *trace.Info, mode DrawMode) (*Summary, error) {
	recipe := &summary.Recipe{Source: src, Rows: info.Count(src.Level()), To: info.End, NewBlur: mode.newBlur}
	s := &Summary{rows: summary.Slot{}.Start(ctx, recipe), info: info}
	if err := s.Wait(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Evaluate is like [Summarize], but returns at once: the rows fill in until
// [Summary.Wait] returns, or ctx ends. If the trace has an index file, the summary
// is kept beside it, and is complete from the start the next time.
func Evaluate(ctx context.Context, tr *trace.Trace, w *semantic.Window, mode DrawMode) (*Summary, error) {
	recipe, err := recipeOf(tr, w, mode)
	if err != nil {
		return nil, err
	}
	rows := summary.SlotFor(tr, w, mode.String()).Start(ctx, recipe)
	return &Summary{rows: rows, info: &tr.Info}, nil
}

// EvaluatePart does one of some equal parts of the work of [Evaluate], counted from 0, and
// keeps it beside the trace's index. Evaluate then joins the parts, and does those that are missing.
func EvaluatePart(ctx context.Context, tr *trace.Trace, w *semantic.Window, mode DrawMode, part, parts int) error {
	if part < 0 || part >= parts {
		return fmt.Errorf("there is no part %d of %d", part, parts)
	}
	recipe, err := recipeOf(tr, w, mode)
	if err != nil {
		return err
	}
	return summary.SlotFor(tr, w, mode.String()).KeepPart(ctx, recipe, summary.Part{Index: part, Count: parts})
}

func recipeOf(tr *trace.Trace, w *semantic.Window, mode DrawMode) (*summary.Recipe, error) {
	src, err := semantic.Bind(w, tr)
	if err != nil {
		return nil, err
	}
	// The first empty burst past the end is wanted too, since the fit of a table's scale sees it.
	return &summary.Recipe{Source: src, Rows: tr.Count(w.Level), To: tr.End + 1, NewBlur: mode.newBlur}, nil
}

// Wait waits until the summary is complete.
func (s *Summary) Wait(ctx context.Context) error { return s.rows.Wait(ctx) }

// Close frees the summary's memory and files.
func (s *Summary) Close() error { return s.rows.Close() }

// Level returns the level of the rows.
func (s *Summary) Level() trace.Level { return s.rows.Level() }

// Unit returns the unit of the times among the values.
func (s *Summary) Unit() trace.Unit { return s.rows.Unit() }

// Bursts implements [semantic.Source].
func (s *Summary) Bursts(ctx context.Context, row int, from, to int64) iter.Seq2[[]semantic.Burst, error] {
	return s.rows.Bursts(ctx, row, from, to)
}

// Walk is like Bursts, but offers the totals of long stretches in their place. It is for analyses.
func (s *Summary) Walk(ctx context.Context, row int, from, to int64, take summary.Take) iter.Seq2[[]semantic.Burst, error] {
	return s.rows.Walk(ctx, row, from, to, take)
}

// Draft is like [Sample], in a time that depends on the size of the plot alone.
// The frame says whether that made it approximate.
func (s *Summary) Draft(ctx context.Context, v *View, size image.Point) (*Frame, error) {
	isComplete := s.rows.IsComplete()
	g := newGrid(s.info, v, size)
	cells := min(g.Columns, draftCells/max(1, g.Bands))
	draft := s.rows.Draft((g.To - g.From) / int64(max(1, cells)))
	f, err := sampleWithTraces(ctx, draft, s.info, v, g, true)
	if err != nil {
		return nil, err
	}
	f.Draft = draft.IsBlurred() || g.Rows > g.Bands || !isComplete
	return f, nil
}

// newBlur returns a blur that gives the bursts that it joins one value, by the mode.
func (m DrawMode) newBlur() summary.Blur {
	r := &reducer{mode: m}
	return r.blur
}

func (r *reducer) blur(bursts []semantic.Burst, grain int64) []semantic.Burst {
	out := bursts[:0]
	for i := 0; i < len(bursts); {
		joined := bursts[i]
		i++
		if i < len(bursts) && bursts[i].End-joined.Begin <= grain {
			r.add(joined.Value, float64(joined.End-joined.Begin))
			for ; i < len(bursts) && bursts[i].End-joined.Begin <= grain; i++ {
				r.add(bursts[i].Value, float64(bursts[i].End-bursts[i].Begin))
			}
			joined = semantic.Burst{Begin: joined.Begin, End: bursts[i-1].End, Value: r.take()}
		}
		if last := len(out) - 1; last >= 0 && out[last].Value == joined.Value {
			out[last].End = joined.End
		} else {
			out = append(out, joined)
		}
	}
	return out
}
