// Package summary holds the evaluated rows of a window, so that pictures and
// tables of any range need not go back to the records.
//
// A row is a tree of packed blocks. The leaves have its bursts. Every other node
// has its four children, the [Totals] of all bursts below it, and those bursts
// with the short ones run together. A draft descends only until that blurring is
// smaller than a pixel, so it costs by the pixel. A table adds the totals of the
// nodes inside its range, and reads leaves only at the range's edges.
//
// Only the roots stay in memory, so a kept summary of any size opens at once.
// Several processes may each make and keep one [Part] of it.
package summary

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/base/drawmode"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

const (
	leafBursts = 512
	fanOut     = 4
	// A node runs together the bursts shorter than this part of its span, which
	// leaves it no more bursts than a leaf has.
	grainsPerNode = leafBursts / 2
)

// A node is the place of a block, with the time that it covers.
type node struct {
	begin, end int64
	height     int // 0 for a leaf
	block      pile.Ref
}

// grain returns the length below which the node's bursts run together.
func (n node) grain() int64 { return (n.end-n.begin)/grainsPerNode + 1 }

// A Summary is a [semantic.Source] with the same bursts as the one that it was
// made from. While it is being made, each row has those up to some time.
type Summary struct {
	level trace.Level
	unit  trace.Unit
	piles []*pile.Pile // by part
	rows  [][]*tree    // in the order of time

	cancel context.CancelFunc
	ended  chan struct{}
	err    error // set before ended is closed
}

// A tree holds one stretch of a row.
type tree struct {
	stretch
	pile       *pile.Pile
	roots      atomic.Pointer[[]node] // in the order of time; a complete tree has one, or none
	isComplete atomic.Bool
}

// A Recipe says what a summary is made from.
type Recipe struct {
	Source semantic.Source
	Rows   int
	To     int64
	Mode   drawmode.Mode // gives a value to the bursts that run together
}

// grow evaluates some trees on all cores.
func (r *Recipe) grow(ctx context.Context, trees []tree) error {
	ctx = progress.Doing(ctx, "Computing a view")
	return semantic.EachRow(ctx, len(trees), func(ctx context.Context, i int) error {
		t := &trees[i]
		span := progress.PartOf(ctx).Span(1, t.from, t.to)
		b := newBuilder(t.pile, r.Mode)
		defer b.release()
		b.onGrowth = func(roots []node) {
			t.roots.Store(&roots)
			span.Reach(roots[len(roots)-1].end)
		}
		for batch, err := range t.bursts(ctx, r.Source) {
			if err != nil {
				return err
			}
			if err := b.add(batch); err != nil {
				return err
			}
		}
		if err := b.finish(); err != nil {
			return err
		}
		t.isComplete.Store(true)
		return nil
	})
}

// Wait waits until the summary is complete, and returns the error that ended its evaluation.
func (s *Summary) Wait(ctx context.Context) error {
	select {
	case <-s.ended:
		return s.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// IsComplete reports whether all rows have all their bursts.
func (s *Summary) IsComplete() bool {
	select {
	case <-s.ended:
		return s.err == nil
	default:
		return false
	}
}

// Close stops the evaluation, and frees the summary's memory and files.
func (s *Summary) Close() (err error) {
	s.cancel()
	<-s.ended
	for _, p := range s.piles {
		err = errors.Join(err, p.Close())
	}
	return err
}

// Level returns the level of the rows.
func (s *Summary) Level() trace.Level { return s.level }

// Unit returns the unit of the times among the values.
func (s *Summary) Unit() trace.Unit { return s.unit }
