package timeline

import (
	"cmp"
	"context"
	"sync"

	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Place is a time on the row at a position from the top. Places are ordered
// by time, then from the top.
type Place struct {
	Time     int64
	Position int
}

func (p Place) compare(q Place) int {
	return cmp.Or(cmp.Compare(p.Time, q.Time), cmp.Compare(p.Position, q.Position))
}

// A Target is what to look for: the begin of a burst with a value, or an event.
type Target struct {
	Burst float64
	// IsExact says that the burst's value is the integer Value instead, under any name.
	IsExact bool

	IsEvent  bool
	Type     uint32
	Value    int64
	AnyValue bool
}

// Find returns the nearest place after start, or before it if backward, at
// which one of the view's rows has the target. It returns nil if there is none.
func Find(ctx context.Context, tr *trace.Trace, src semantic.Source, v *View, target Target, start Place, backward bool) (*Place, error) {
	f := &finder{trace: tr, src: src, target: target, start: start, direction: 1}
	f.types = tr.Select(func(t uint32) bool { return t == target.Type })
	f.labeler = semantic.NewLabeler(&v.Window, &tr.Info)
	if backward {
		f.direction = -1
	}
	// The reach grows, so a near target costs little on a long trace.
	for reach := tr.End>>12 + 1; ; reach *= 8 {
		far := start.Time + int64(f.direction)*min(reach, tr.End+1)
		span := trace.Span{From: max(0, min(start.Time, far)), To: max(start.Time, far)}
		found, err := workers.Split(ctx, "find", v.NumRows(&tr.Info), func(ctx context.Context, s workers.Share) (*Place, error) {
			return f.search(ctx, v, s, span)
		})
		for _, place := range found {
			if place != nil {
				f.offer(*place)
			}
		}
		isExhausted := backward && far <= 0 || !backward && far >= tr.End
		if err != nil || f.best != nil || isExhausted {
			return f.best, err
		}
	}
}

// A finder keeps the nearest place that the searches of all rows have found.
type finder struct {
	trace     *trace.Trace
	src       semantic.Source
	types     trace.Selection
	labeler   *semantic.Labeler
	target    Target
	start     Place
	direction int // 1 forward, -1 backward

	mu   sync.Mutex
	best *Place
}

// search looks at a span of the rows at some positions, and returns the best place so far.
func (f *finder) search(ctx context.Context, v *View, positions workers.Share, span trace.Span) (*Place, error) {
	err := positions.Each(ctx, func(ctx context.Context, position int) error {
		if f.target.IsEvent {
			return f.events(ctx, v.Row(position), position, span)
		}
		return f.bursts(ctx, v.Row(position), position, span)
	})
	return f.best, err
}

// offer keeps a place if it lies beyond the start, and nearer to it than the best so far.
func (f *finder) offer(p Place) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if p.compare(f.start) == f.direction && (f.best == nil || f.best.compare(p) == f.direction) {
		f.best = &p
	}
}

func (f *finder) matches(b *semantic.Burst) bool {
	if !f.target.IsExact {
		return b.Value == f.target.Burst
	}
	if value, ok := f.labeler.Exact(*b); ok {
		return value.Number == f.target.Value
	}
	return b.Value == float64(f.target.Value)
}

func (f *finder) bursts(ctx context.Context, row, position int, span trace.Span) error {
	for batch, err := range f.src.Bursts(ctx, row, span.From, min(span.To+1, f.trace.End)) {
		if err != nil {
			return err
		}
		for _, b := range batch {
			if f.matches(&b) && span.From <= b.Begin && b.Begin <= span.To && b.Begin < b.End {
				f.offer(Place{Time: b.Begin, Position: position})
			}
		}
	}
	return nil
}

func (f *finder) events(ctx context.Context, row, position int, span trace.Span) error {
	level := f.src.Level()
	if row < 0 || row >= f.trace.Count(level) {
		return errNoRow
	}
	for _, thread := range threadsOf(f.trace, level, row) {
		events := f.trace.Events(ctx, thread, span.From, f.types)
		for batch := events.Next(); batch != nil && batch[0].Time <= span.To; batch = events.Next() {
			for _, e := range batch {
				hasValue := f.target.AnyValue || e.Value == f.target.Value
				if e.Time <= span.To && hasValue && f.trace.RowOf(level, thread, e.CPU) == row {
					f.offer(Place{Time: e.Time, Position: position})
				}
			}
		}
		if err := events.Err(); err != nil {
			return err
		}
	}
	return nil
}
