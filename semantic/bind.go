package semantic

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// Rows is a window prepared for a trace. It is a [Source].
type Rows struct {
	trace *trace.Trace
	level trace.Level
	unit  trace.Unit
	plan  plan
	batch int // see [run]
	keep  int // see [run]

	sliceLength int64 // see split.go; 0 if rows are never split
}

// Bind prepares a window for a trace.
func Bind(w *Window, tr *trace.Trace) (*Rows, error) {
	if err := w.Check(&tr.Objects); err != nil {
		return nil, err
	}
	var book *codebook
	if w.Encoding != Floats && w.passesEventValues(w.steps()) {
		book = newCodebook(w, &tr.Info, w.Encoding)
	}
	p := w.plan(tr, book)
	if book != nil {
		p = book.decoded(p)
	}
	rows := &Rows{trace: tr, level: w.Level, unit: w.TimeUnit(), plan: p, batch: batchFor(tr, w.Level), keep: keptBursts}
	rows.sliceLength = w.sliceLength(tr)
	return rows, nil
}

// batchFor returns the size of batch for the rows of a level. Each thread of a
// row holds a batch, so many threads get small ones.
func batchFor(tr *trace.Trace, level trace.Level) int {
	const heldBursts = 320_000 // 10 MB for each stage
	const minBatch, maxBatch = 8, 128
	threadsPerRow := max(1, tr.Count(trace.Thread)/tr.Count(level))
	return max(minBatch, min(maxBatch, heldBursts/threadsPerRow))
}

// Level returns the level of the rows.
func (r *Rows) Level() trace.Level { return r.level }

// Unit returns the unit of the times among the values.
func (r *Rows) Unit() trace.Unit { return r.unit }

// Bursts implements [Source].
func (r *Rows) Bursts(ctx context.Context, row int, from, to int64) iter.Seq2[[]Burst, error] {
	return func(yield func([]Burst, error) bool) {
		if row < 0 || row >= r.trace.Count(r.level) {
			yield(nil, fmt.Errorf("level %s has no row %d", r.level, row))
			return
		}
		if from >= r.trace.End {
			return
		}
		from := max(from, 0)
		if edges := r.sliceEdges(from, to); len(edges) > 2 {
			r.evaluateInSlices(ctx, row, edges, yield)
			return
		}
		r.evaluate(r.newRun(ctx), row, from, to, yield)
	}
}

func (r *Rows) newRun(ctx context.Context) *run {
	return &run{ctx: ctx, trace: r.trace, batch: r.batch, keep: r.keep}
}

// evaluate yields the bursts of a range of a row, on the caller's goroutine.
func (r *Rows) evaluate(run *run, row int, from, to int64, yield func([]Burst, error) bool) {
	s := r.plan(run, row, from)
	for {
		batch := s.next()
		if run.stopped() {
			yield(nil, run.err)
			return
		}
		batch, isLast := r.upTo(batch, to)
		if !yield(batch, nil) || isLast {
			return
		}
	}
}

// upTo cuts a batch after the last burst of a range, and reports whether it has that burst.
func (r *Rows) upTo(batch []Burst, to int64) (_ []Burst, hasLast bool) {
	isLast := func(b Burst) bool { return b.End >= to || b.Begin >= r.trace.End }
	if !isLast(batch[len(batch)-1]) {
		return batch, false
	}
	return batch[:slices.IndexFunc(batch, isLast)+1], true
}

// A step is one function of a window.
type step struct {
	slot  Slot
	level trace.Level // the level that it computes or composes
	call  Call
}

// function returns the step's function, or the zero Function if its name is unknown.
func (s step) function() Function {
	if i := s.call.position(s.slot); i >= 0 {
		return catalog[s.slot][i]
	}
	return Function{}
}

// level returns the level at which the operation works.
func (d *Derived) level() trace.Level { return min(d.A.Window.Level, d.B.Window.Level) }

// steps lists a window's functions in the order in which they run.
func (w *Window) steps() []step {
	level := trace.Thread
	steps := []step{{slot: ThreadSlot, level: level, call: w.Functions[level]}}
	if w.Derived != nil {
		level = w.Derived.level()
		steps[0] = step{slot: DerivedSlot, level: level, call: Call{Name: w.Derived.Operation}}
	}
	for {
		steps = append(steps, step{slot: ComposeSlot, level: level, call: w.Composes[level]})
		if level == w.Level {
			break
		}
		level++
		if w.Level.IsResource() { // Resources are computed from threads, without the levels of processes.
			level = max(level, trace.CPU)
		}
		steps = append(steps, step{slot: SlotOf(level), level: level, call: w.Functions[level]})
	}
	for _, call := range w.Top {
		steps = append(steps, step{slot: ComposeSlot, level: level, call: call})
	}
	return steps
}

// lastExactTest returns the position of the last step that tests unchanged event
// values against exact integers, or -1.
func (w *Window) lastExactTest(steps []step) int {
	for i, s := range slices.Backward(steps) {
		f := s.function()
		if len(s.call.Exact) > 0 && (f.passes || f.isMask) && w.passesEventValues(steps[:i]) {
			return i
		}
	}
	return -1
}

// plan chains the steps of a checked window. With a codebook, its bursts have codes.
func (w *Window) plan(tr *trace.Trace, book *codebook) (p plan) {
	steps := w.steps()
	lastCoded := -1 // the step after which codes give way to floats, if any
	if book == nil {
		lastCoded = w.lastExactTest(steps)
	}
	if lastCoded >= 0 {
		book = newCodebook(w, &tr.Info, Integers)
	}
	base := setting{toUnit: tr.Unit.To(w.TimeUnit()), trace: tr, book: book}
	if w.Derived == nil {
		base.filter = w.Filter.Bind(tr, w.Level, w.TimeUnit())
	}
	var cuts cutSet
	for position, step := range steps {
		i := step.call.position(step.slot)
		s := base.bind(catalog[step.slot][i], step.call)
		switch step.slot {
		case ThreadSlot:
			p = threadPlan(threadFunctions[i], s)
			cuts = threadFunctions[i].impl.cuts
			if steps[1].function().history && producer.IsFromProfiler(&tr.Objects) {
				p = withEmptyStart(p)
			}
		case DerivedSlot:
			p = w.Derived.plan(operations[i], tr, book)
		case CPUSlot:
			p = cpuPlan(cpuFunctions[i], s, cuts, p)
		case GroupSlot:
			p = groupPlan(groupFunctions[i], s, step.level, p)
		case ComposeSlot:
			p = composePlan(composeFunctions[i], s, p)
		}
		if position == lastCoded && book != nil {
			p = book.rounded(p)
			base.book = nil
		}
	}
	return p
}

// plan combines the operands. With a codebook, the first has codes and the second masks them.
func (d *Derived) plan(op entry[operation], tr *trace.Trace, book *codebook) plan {
	level := d.level()
	bind := func(o Operand, book *codebook) func(r *run, row int) operand {
		p := shifted(o.Shift, o.Window.plan(tr, book))
		own := o.Window.Level
		if tr.Count(own) < tr.Count(level) {
			p = shared(p, batchFor(tr, own))
		}
		return func(r *run, row int) operand {
			row = tr.Containing(level, row, own)
			open := func(from int64) stream { return p(r, row, from) }
			return operand{open: open, factor: o.Factor}
		}
	}
	a, b := bind(d.A, book), bind(d.B, nil)
	return fromStart(op.history, func(r *run, row int, from int64) stream {
		return op.impl(r, a(r, row), b(r, row), from)
	})
}
