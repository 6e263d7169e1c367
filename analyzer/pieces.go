package analyzer

import (
	"cmp"
	"context"
	"iter"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/internal/base/summary"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// addBursts cuts a row into pieces and adds those that are within the limits.
func (j *job) addBursts(ctx context.Context, row int, acc *accumulator) error {
	data := follow(ctx, j.data, row, j.span)
	plane := follow(ctx, j.plane, row, j.span)
	defer data.stop()
	defer plane.stop()
	if j.planeIsData {
		plane = data
	}
	var take summary.Take
	if data.absent && plane.absent && j.addsSubtotals() {
		take = func(t *summary.Totals) bool { return j.addSubtotals(t, acc) }
	}
	span := progress.PartOf(ctx).Span(1, j.span.From, j.span.To)
	for bursts, err := range summary.Walk(ctx, j.control, row, j.span.From, j.span.To, take) {
		switch {
		case err != nil:
			return err
		case data.absent && plane.absent:
			j.addWhole(bursts, acc)
		default:
			j.addCut(bursts, data, plane, acc)
		}
		if err := cmp.Or(data.err, plane.err, ctx.Err()); err != nil {
			return err
		}
		span.Reach(bursts[len(bursts)-1].End)
	}
	return nil
}

// addsSubtotals reports whether subtotals give the same digits as their bursts.
// A first piece that is not whole, or a sum beyond 2^53, would be rounded otherwise.
func (j *job) addsSubtotals() bool {
	return j.statistic.input.addsSubtotals() && j.span.Late == 0 && j.span.To < 1<<53
}

// addSubtotals adds a stretch of control bursts that no other window cuts, if it has subtotals.
func (j *job) addSubtotals(t *summary.Totals, acc *accumulator) (taken bool) {
	for _, s := range t.Values {
		if at := j.addressOf(s.Value); s.Bursts > 0 && at.isInTable() {
			acc.addSeveral(at, float64(s.Time), s.Value, float64(s.Bursts))
		}
	}
	return len(t.Values) > 0
}

// addressOf returns the cell of a control value that gives the plane too, if there are planes.
func (j *job) addressOf(value float64) address {
	at := address{column: j.columns.index(value)}
	if j.planes.Count > 0 {
		at.plane = j.planes.index(value)
	}
	return at
}

func (a address) isInTable() bool { return a.column >= 0 && a.plane >= 0 }

// addWhole adds control bursts that no other window cuts.
func (j *job) addWhole(bursts []semantic.Burst, acc *accumulator) {
	for i := range bursts {
		b := &bursts[i]
		at := address{column: j.columns.index(b.Value)}
		if j.planes.Count > 0 {
			at.plane = j.planes.index(b.Value)
		}
		if length := j.span.overlap(b.Begin, b.End); length > 0 && at.column >= 0 && at.plane >= 0 {
			acc.add(at, length, b.Value)
		}
	}
}

// addCut adds control bursts, cut at the edges of the other windows.
func (j *job) addCut(bursts []semantic.Burst, data, plane *follower, acc *accumulator) {
	for i := range bursts {
		b := &bursts[i]
		at := address{column: j.columns.index(b.Value)}
		if at.column < 0 {
			continue
		}
		if data.absent {
			data.value = b.Value
		}
		if plane.absent {
			plane.value = b.Value
		}
		stop := min(b.End, j.span.To)
		for t := max(b.Begin, j.span.From); t < stop; {
			if data.end <= t {
				data.reach(t)
			}
			if plane.end <= t {
				plane.reach(t)
			}
			if j.planes.Count > 0 {
				at.plane = j.planes.index(plane.value)
			}
			end := min(stop, data.end, plane.end)
			if at.plane >= 0 {
				acc.add(at, j.span.overlap(t, end), data.value)
			}
			t = end
		}
	}
}

// A follower keeps pace with the control window along a row of another window.
type follower struct {
	end    int64 // of the current burst
	value  float64
	absent bool // there is no other window: the control window plays its part

	bursts []semantic.Burst
	next   func() ([]semantic.Burst, error, bool)
	stop   func()
	ctx    context.Context
	err    error
}

func follow(ctx context.Context, source semantic.Source, row int, r Range) *follower {
	if source == nil {
		return &follower{end: math.MaxInt64, absent: true, stop: func() {}}
	}
	next, stop := iter.Pull2(source.Bursts(ctx, row, r.From, r.To))
	return &follower{end: math.MinInt64, next: next, stop: stop, ctx: ctx}
}

// reach moves on to the first burst that ends after t. Past the end of the row,
// or after an error, the value is 0 for ever.
func (f *follower) reach(t int64) {
	for {
		for i := range f.bursts {
			if b := &f.bursts[i]; b.End > t {
				f.end = b.End
				f.value = b.Value
				f.bursts = f.bursts[i+1:]
				return
			}
		}
		var more bool
		f.bursts, f.err, more = f.next()
		f.err = cmp.Or(f.err, f.ctx.Err())
		if f.err != nil || !more {
			f.end = math.MaxInt64
			f.value = 0
			return
		}
	}
}

// A finerSource presents a source at a finer level: each object has the row of the
// one that contains it. Siblings share one evaluation, without which a workload
// row would be computed from all threads once for each of them.
type finerSource struct {
	semantic.Source
	level   trace.Level
	objects *trace.Objects

	mu     sync.Mutex
	recent []sharedRow // rows are asked for in order, so the latest few suffice
}

type sharedRow struct {
	row    int
	bursts func() ([][]semantic.Burst, error)
}

func (s *finerSource) Level() trace.Level { return s.level }

// Bursts must be given the same range at every call.
func (s *finerSource) Bursts(ctx context.Context, row int, from, to int64) iter.Seq2[[]semantic.Burst, error] {
	row = s.objects.Containing(s.level, row, s.Source.Level())
	if first, end := s.objects.Within(s.Source.Level(), row, s.level); end-first == 1 {
		return s.Source.Bursts(ctx, row, from, to)
	}
	return func(yield func([]semantic.Burst, error) bool) {
		batches, err := s.share(ctx, row, from, to).bursts()
		if err != nil {
			yield(nil, err)
			return
		}
		for _, batch := range batches {
			if !yield(batch, nil) {
				return
			}
		}
	}
}

// share returns the one evaluation of a row of the coarse source.
func (s *finerSource) share(ctx context.Context, row int, from, to int64) sharedRow {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.recent, func(r sharedRow) bool { return r.row == row }); i >= 0 {
		return s.recent[i]
	}
	shared := sharedRow{row: row, bursts: sync.OnceValues(func() (batches [][]semantic.Burst, _ error) {
		for batch, err := range s.Source.Bursts(ctx, row, from, to) {
			if err != nil {
				return nil, err
			}
			batches = append(batches, slices.Clone(batch))
		}
		return batches, nil
	})}
	if len(s.recent) >= runtime.GOMAXPROCS(0) {
		s.recent = slices.Delete(s.recent, 0, 1)
	}
	s.recent = append(s.recent, shared)
	return shared
}
