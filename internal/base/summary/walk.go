package summary

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

var errNoRow = errors.New("the window has no such row")

// Bursts implements [semantic.Source].
func (s *Summary) Bursts(ctx context.Context, row int, from, to int64) iter.Seq2[[]semantic.Burst, error] {
	return s.walk(ctx, row, walker{from: from, to: to})
}

// A Take is offered the totals of a stretch. If it takes them, it does not get the stretch's bursts.
type Take func(*Totals) (taken bool)

// A Walker is a source that has totals.
type Walker interface {
	// Walk is like Bursts, but offers the totals of stretches that lie strictly inside the range.
	Walk(ctx context.Context, row int, from, to int64, take Take) iter.Seq2[[]semantic.Burst, error]
}

// Walk implements [Walker].
func (s *Summary) Walk(ctx context.Context, row int, from, to int64, take Take) iter.Seq2[[]semantic.Burst, error] {
	return s.walk(ctx, row, walker{from: from, to: to, take: take})
}

// Walk walks any source. It gives all bursts if that has no totals, or take is nil.
func Walk(ctx context.Context, src semantic.Source, row int, from, to int64, take Take) iter.Seq2[[]semantic.Burst, error] {
	if w, ok := src.(Walker); ok {
		return w.Walk(ctx, row, from, to, take)
	}
	return src.Bursts(ctx, row, from, to)
}

// A Draft is a source in which bursts shorter than a cell may have run together.
type Draft struct {
	summary *Summary
	cell    int64
	blurred atomic.Bool
}

// Draft returns the summary at a resolution.
func (s *Summary) Draft(cell int64) *Draft { return &Draft{summary: s, cell: cell} }

// Level returns the level of the rows.
func (d *Draft) Level() trace.Level { return d.summary.level }

// Unit returns the unit of the times among the values.
func (d *Draft) Unit() trace.Unit { return d.summary.unit }

// Bursts implements [semantic.Source].
func (d *Draft) Bursts(ctx context.Context, row int, from, to int64) iter.Seq2[[]semantic.Burst, error] {
	return d.summary.walk(ctx, row, walker{from: from, to: to, draft: d})
}

// IsBlurred reports whether any bursts that were read had run together.
func (d *Draft) IsBlurred() bool { return d.blurred.Load() }

// A walker is one visit to a range of a row.
type walker struct {
	from, to int64
	take     Take   // may be nil
	draft    *Draft // nil for exact bursts

	ctx   context.Context
	pile  *pile.Pile
	codec *codec
	yield func([]semantic.Burst, error) bool
}

var codecs = sync.Pool{New: func() any { return new(codec) }}

func (s *Summary) walk(ctx context.Context, row int, w walker) iter.Seq2[[]semantic.Burst, error] {
	return func(yield func([]semantic.Burst, error) bool) {
		if row < 0 || row >= len(s.rows) {
			yield(nil, errNoRow)
			return
		}
		w := w
		w.ctx = ctx
		w.yield = yield
		w.codec = codecs.Get().(*codec)
		defer codecs.Put(w.codec)
		for _, t := range s.rows[row] {
			if !w.visitTree(t) {
				return
			}
		}
	}
}

// visitTree reports whether the next tree is wanted. After one that still grows, it would leave a gap.
func (w *walker) visitTree(t *tree) bool {
	isComplete := t.isComplete.Load()
	roots := t.roots.Load()
	w.pile = t.pile
	if roots != nil && !w.visitAll(*roots) {
		return false
	}
	return isComplete
}

// visitAll yields what some nodes hold of the range, and reports whether more is wanted.
func (w *walker) visitAll(nodes []node) bool {
	for _, n := range nodes {
		if n.end > w.from && !w.visit(n) {
			return false
		}
	}
	return true
}

func (w *walker) visit(n node) bool {
	if err := cmp.Or(w.ctx.Err(), w.codec.load(w.pile, n.block)); err != nil {
		w.yield(nil, err)
		return false
	}
	if n.height == 0 {
		return w.yieldBursts(n)
	}
	children := w.codec.appendChildren(make([]node, 0, fanOut), n.begin)
	totals := w.codec.readTotals()
	totals.Begin, totals.End = n.begin, n.end
	isInside := n.begin > w.from && n.end < w.to
	switch {
	case w.take != nil && isInside && !totals.irregular && w.take(totals):
		return true
	case w.draft != nil && n.grain() <= w.draft.cell:
		w.draft.blurred.Store(true)
		return w.yieldBursts(n)
	}
	return w.visitAll(children)
}

func (w *walker) yieldBursts(n node) bool {
	bursts := w.codec.readBursts(n.begin)
	first := sort.Search(len(bursts), func(i int) bool { return bursts[i].End > w.from })
	bursts = bursts[first:]
	last := sort.Search(len(bursts), func(i int) bool { return bursts[i].End >= w.to })
	return w.yield(bursts[:min(last+1, len(bursts))], nil) && last == len(bursts)
}
