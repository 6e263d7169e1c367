package timeline

import (
	"context"
	"errors"
	"image"
	"iter"
	"sort"
	"sync/atomic"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline/internal/spill"
	"github.com/prvlens/prvlens/trace"
)

const (
	leafBursts = 512
	fanOut     = 4
	// A node runs together the bursts shorter than this part of its span, which
	// leaves it no more bursts than a leaf has.
	grainsPerNode = leafBursts / 2

	// draftCells is how many distinct cells a draft resolves. Beyond it, with
	// hundreds of rows, a cell grows wider than a pixel.
	draftCells = 200_000
)

// A Summary holds the evaluated rows of a window. As a [semantic.Source] it
// gives the same bursts, up to the end of the trace. All summaries share one
// memory budget, and keep what exceeds it in the cache folder.
type Summary struct {
	level trace.Level
	unit  trace.Unit
	info  *trace.Info
	rows  []tree
	pile  spill.Pile
}

// A tree lists its nodes by level, the leaves first. Node i of a level covers
// fanOut nodes of the level below, from i*fanOut.
type tree [][]node

type node struct {
	begin, end int64
	bursts     spill.Ref
}

// Summarize evaluates all rows of src. Drafts reduce short bursts with mode.
func Summarize(ctx context.Context, src semantic.Source, info *trace.Info, mode DrawMode) (*Summary, error) {
	s := &Summary{level: src.Level(), unit: src.Unit(), info: info, rows: make([]tree, info.Count(src.Level()))}
	err := semantic.EachRow(ctx, len(s.rows), func(ctx context.Context, row int) (err error) {
		s.rows[row], err = buildTree(src.Bursts(ctx, row, 0, info.End), &s.pile, mode)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close frees the summary's memory and files.
func (s *Summary) Close() error { return s.pile.Close() }

// Level returns the level of the rows.
func (s *Summary) Level() trace.Level { return s.level }

// Unit returns the unit of the times among the values.
func (s *Summary) Unit() trace.Unit { return s.unit }

// Bursts implements [semantic.Source].
func (s *Summary) Bursts(ctx context.Context, row int, from, to int64) iter.Seq2[[]semantic.Burst, error] {
	exact := &draft{Summary: s} // Without a cell, nothing runs together.
	return exact.Bursts(ctx, row, from, to)
}

// Draft is like [Sample], in a time that depends on the size of the plot alone.
// The frame says whether that made it approximate.
func (s *Summary) Draft(ctx context.Context, v *View, size image.Point) (*Frame, error) {
	g := newGrid(s.info, v, size)
	cells := min(g.Columns, draftCells/max(1, g.Bands))
	d := &draft{Summary: s, cell: (g.To - g.From) / int64(max(1, cells))}
	f, err := sample(ctx, d, s.info, v, g, true)
	if err != nil {
		return nil, err
	}
	f.Draft = d.blurred.Load() || g.Rows > g.Bands
	return f, nil
}

// A draft is a source in which bursts shorter than a cell may have run together.
type draft struct {
	*Summary
	cell    int64
	blurred atomic.Bool
}

func (d *draft) Bursts(ctx context.Context, row int, from, to int64) iter.Seq2[[]semantic.Burst, error] {
	return func(yield func([]semantic.Burst, error) bool) {
		if row < 0 || row >= len(d.rows) {
			yield(nil, errNoRow)
			return
		}
		t := d.rows[row]
		c := codecs.Get().(*codec)
		defer codecs.Put(c)

		// visit yields what a node holds of the range, and reports whether more is wanted.
		var visit func(level, i int) bool
		visit = func(level, i int) bool {
			n := t[level][i]
			if n.end <= from {
				return true
			}
			if level > 0 && (d.cell == 0 || n.grain() > d.cell) {
				for child := i * fanOut; child < min((i+1)*fanOut, len(t[level-1])); child++ {
					if !visit(level-1, child) {
						return false
					}
				}
				return true
			}
			if level > 0 {
				d.blurred.Store(true)
			}
			bursts, err := c.load(&d.pile, n)
			err = errors.Join(err, ctx.Err())
			if err != nil {
				yield(nil, err)
				return false
			}
			first := sort.Search(len(bursts), func(i int) bool { return bursts[i].End > from })
			bursts = bursts[first:]
			last := sort.Search(len(bursts), func(i int) bool { return bursts[i].End >= to })
			return yield(bursts[:min(last+1, len(bursts))], nil) && last == len(bursts)
		}
		if len(t) > 0 {
			visit(len(t)-1, 0)
		}
	}
}

// grain returns the length below which the node's bursts run together.
func (n node) grain() int64 { return (n.end-n.begin)/grainsPerNode + 1 }
