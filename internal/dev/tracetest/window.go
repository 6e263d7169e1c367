package tracetest

import (
	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// maxDepth is how deep random windows are derived.
const maxDepth = 2

// Window returns a random window for the traces made here: any functions at any
// level, derived up to two deep.
func Window(seed uint64) *semantic.Window {
	r := newRandom(seed, 3)
	level := pick(r, trace.Thread, trace.Thread, trace.Task, trace.Application, trace.Workload, trace.CPU, trace.Node, trace.System)
	return r.window(level, maxDepth)
}

// WindowAt is like [Window] for a given level.
func WindowAt(seed uint64, level trace.Level) *semantic.Window {
	return newRandom(seed, 3).window(level, maxDepth)
}

func (r random) window(level trace.Level, depth int) *semantic.Window {
	w := &semantic.Window{Level: level, Unit: pick(r, trace.Nanoseconds, trace.Microseconds)}
	for l := range trace.Level(trace.NumLevels) {
		if l == trace.Thread || r.oneIn(2) {
			w.Functions[l] = r.call(semantic.SlotOf(l))
		}
		if r.oneIn(4) {
			w.Composes[l] = r.call(semantic.ComposeSlot)
		}
	}
	for r.oneIn(4) {
		w.Top = append(w.Top, r.call(semantic.ComposeSlot))
	}
	if depth == 0 || !r.oneIn(3) {
		w.Filter = r.filter()
		return w
	}
	finest, coarsest := trace.Thread, trace.Workload
	if level.IsResource() {
		finest, coarsest = trace.CPU, trace.System
	}
	between := func(low, high trace.Level) trace.Level { return low + trace.Level(r.IntN(int(high-low)+1)) }
	operand := func(level trace.Level) semantic.Operand {
		return semantic.Operand{Window: r.window(level, depth-1), Factor: pick(r, 1, 1, 1, 2, 0.5, -1), Shift: pick(r, 0, 0, 0, 0, 0, 1, -2)}
	}
	fine := between(finest, level)
	a := operand(fine)
	b := operand(pick(r, fine, between(fine, coarsest)))
	if r.oneIn(2) {
		a, b = b, a
	}
	w.Functions[trace.Thread] = semantic.Call{}
	w.Functions[trace.CPU] = semantic.Call{}
	w.Derived = &semantic.Derived{Operation: r.call(semantic.DerivedSlot).Name, A: a, B: b}
	return w
}

func (r random) call(slot semantic.Slot) semantic.Call {
	f := pick(r, semantic.Functions(slot)...)
	call := semantic.Call{Name: f.Name}
	if r.oneIn(2) {
		for range f.Params {
			call.Params = append(call.Params, []float64{float64(1 + r.IntN(4))})
		}
	}
	return call
}

func (r random) filter() filter.Filter {
	test := func(values ...float64) (t filter.Test) {
		if r.oneIn(6) {
			t = filter.Test{Op: filter.Op(r.IntN(int(filter.Between) + 1)), Values: []float64{pick(r, values...), pick(r, values...)}}
		}
		return t
	}
	f := filter.Filter{
		Value:       test(0, 1, 2, 3),
		TypeOrValue: r.oneIn(8),
		NoLogical:   r.oneIn(5),
		Physical:    r.oneIn(3),
		NoIntraNode: r.oneIn(12),
		NoInterNode: r.oneIn(12),
		From:        test(1, 2, 3),
		To:          test(1, 2, 3),
		FromOrTo:    r.oneIn(8),
		Tag:         test(0, 1, 2),
		Size:        test(64, 512),
		TagOrSize:   r.oneIn(8),
		Bandwidth:   test(1, 100),
	}
	if !r.oneIn(4) {
		f.Type = filter.Test{Op: filter.Equal, Values: []float64{pick[float64](r, Call, Function, Counter)}}
	}
	return f
}
