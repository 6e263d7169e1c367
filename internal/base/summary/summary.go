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
package summary

import (
	"context"

	"sync/atomic"

	"github.com/prvlens/prvlens/internal/base/panics"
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

// A Blur runs neighbours together, in place, while they fit within grain.
type Blur func(bursts []semantic.Burst, grain int64) []semantic.Burst

// A Summary is a [semantic.Source] with the same bursts as the one that it was
// made from. While it is being made, each row has those up to some time.
type Summary struct {
	level trace.Level
	unit  trace.Unit
	pile  *pile.Pile
	rows  []atomic.Pointer[[]node] // the roots, in the order of time

	cancel context.CancelFunc
	ended  chan struct{}
	err    error // set before ended is closed
}

// A directory is what a kept summary has beside its blocks.
type directory struct {
	Level trace.Level
	Unit  trace.Unit
	Roots []node // one for each row
}

// A Slot is the place of one summary on a trace's shelf.
type Slot struct {
	shelf *pile.Shelf
	slot  pile.Slot[directory]
}

// SlotFor returns the slot of a window that is blurred in a certain way.
func SlotFor(tr *trace.Trace, w *semantic.Window, blur string) Slot {
	return Slot{shelf: tr.Shelf(), slot: pile.SlotFor[directory](tr.Shelf(), "summary "+blur, w)}
}

// IsFilled reports whether the slot has a summary.
func (slot Slot) IsFilled() bool { return slot.slot.IsFilled() }

// Open returns the summary that is kept in a slot, or nil.
func (slot Slot) Open() *Summary {
	blocks, d, ok := slot.slot.Open()
	if !ok {
		return nil
	}
	s := &Summary{level: d.Level, unit: d.Unit, pile: blocks, cancel: func() {}, ended: make(chan struct{})}
	s.rows = make([]atomic.Pointer[[]node], len(d.Roots))
	for row := range s.rows {
		roots := d.Roots[row : row+1]
		s.rows[row].Store(&roots)
	}
	close(s.ended)
	return s
}

// Start starts to evaluate the rows of src up to a time, and keeps them in the
// slot once they are complete. The zero Slot keeps nothing.
func (slot Slot) Start(ctx context.Context, src semantic.Source, rows int, to int64, newBlur func() Blur) *Summary {
	ctx, cancel := context.WithCancel(ctx)
	s := &Summary{level: src.Level(), unit: src.Unit(), pile: slot.shelf.NewPile(), cancel: cancel, ended: make(chan struct{})}
	s.rows = make([]atomic.Pointer[[]node], rows)
	go func() {
		defer close(s.ended)
		defer panics.Catch(&s.err)
		s.err = s.evaluate(ctx, src, to, newBlur)
		if s.err == nil && slot.shelf != nil {
			slot.slot.Keep(s.pile, s.directory())
		}
	}()
	return s
}

func (s *Summary) evaluate(ctx context.Context, src semantic.Source, to int64, newBlur func() Blur) error {
	task := progress.Start(progress.Doing(ctx, "Computing a view"))
	defer task.End()
	return semantic.EachRow(ctx, len(s.rows), func(ctx context.Context, row int) error {
		span := task.Span(len(s.rows), 0, to)
		b := newBuilder(s.pile, newBlur())
		defer b.release()
		b.onGrowth = func(roots []node) {
			s.rows[row].Store(&roots)
			span.Reach(roots[len(roots)-1].end)
		}
		for batch, err := range src.Bursts(ctx, row, 0, to) {
			if err != nil {
				return err
			}
			if err := b.add(batch); err != nil {
				return err
			}
		}
		return b.finish()
	})
}

func (s *Summary) directory() directory {
	d := directory{Level: s.level, Unit: s.unit, Roots: make([]node, len(s.rows))}
	for row := range s.rows {
		d.Roots[row] = (*s.rows[row].Load())[0]
	}
	return d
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
func (s *Summary) Close() error {
	s.cancel()
	<-s.ended
	return s.pile.Close()
}

// Level returns the level of the rows.
func (s *Summary) Level() trace.Level { return s.level }

// Unit returns the unit of the times among the values.
func (s *Summary) Unit() trace.Unit { return s.unit }
