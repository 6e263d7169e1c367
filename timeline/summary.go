package timeline

import (
	"context"
	"errors"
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
	if rows, ok := src.(*summary.Summary); ok { // The engine starts its own, and draws drafts while they fill in.
		return &Summary{rows: rows, info: info}, nil
	}
	rows := summary.Slot{}.Start(ctx, &summary.Recipe{Source: src, Rows: info.Count(src.Level()), To: info.End, Mode: mode})
	if err := rows.Wait(ctx); err != nil {
		return nil, errors.Join(err, rows.Close())
	}
	return &Summary{rows: rows, info: info}, nil
}

// withTotals returns the rows of a summary, whose totals spare reading most of the bursts. Other sources stay as they are.
func withTotals(src semantic.Source) semantic.Source {
	if s, ok := src.(*Summary); ok {
		return s.rows
	}
	return src
}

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

// Draft is like [Sample], in a time that depends on the size of the plot alone.
// The frame says whether that made it approximate.
func (s *Summary) Draft(ctx context.Context, v *View, size image.Point) (*Frame, error) {
	isComplete := s.rows.IsComplete()
	g := newGrid(s.info, v, size)
	cells := min(g.Columns, draftCells/max(1, g.Bands))
	draft := s.rows.Draft((g.To - g.From) / int64(max(1, cells)))
	f, err := sampleWithPale(ctx, draft, s.info, v, g, true)
	if err != nil {
		return nil, err
	}
	f.Draft = draft.IsBlurred() || g.Rows > g.Bands || !isComplete
	return f, nil
}
