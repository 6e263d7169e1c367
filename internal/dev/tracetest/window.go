package tracetest

import (
	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Window returns a random window for the traces made here: any functions at any
// level, derived up to two deep.
func Window(seed uint64) *semantic.Window {
	d := newDice(seed, 3)
	return d.window(pick(d, trace.Thread, trace.Thread, trace.Task, trace.Application, trace.Workload, trace.CPU, trace.Node, trace.System), 2)
}

// WindowAt is like [Window] for a given level.
func WindowAt(seed uint64, level trace.Level) *semantic.Window {
	return newDice(seed, 3).window(level, 2)
}

func (d dice) window(level trace.Level, depth int) *semantic.Window {
	w := &semantic.Window{Level: level, Unit: pick(d, trace.Nanoseconds, trace.Microseconds)}
	for l := range trace.Level(trace.NumLevels) {
		if l == trace.Thread || d.oneIn(2) {
			w.Functions[l] = d.call(semantic.SlotOf(l))
		}
		if d.oneIn(4) {
			w.Composes[l] = d.call(semantic.ComposeSlot)
		}
	}
	for d.oneIn(4) {
		w.Top = append(w.Top, d.call(semantic.ComposeSlot))
	}
	if depth == 0 || !d.oneIn(3) {
		w.Filter = d.filter()
		return w
	}
	finest, coarsest := trace.Thread, trace.Workload
	if level.IsResource() {
		finest, coarsest = trace.CPU, trace.System
	}
	between := func(low, high trace.Level) trace.Level { return low + trace.Level(d.IntN(int(high-low)+1)) }
	operand := func(level trace.Level) semantic.Operand {
		return semantic.Operand{Window: d.window(level, depth-1), Factor: pick(d, 1, 1, 1, 2, 0.5, -1), Shift: pick(d, 0, 0, 0, 0, 0, 1, -2)}
	}
	fine := between(finest, level)
	a, b := operand(fine), operand(pick(d, fine, between(fine, coarsest)))
	if d.oneIn(2) {
		a, b = b, a
	}
	w.Functions[trace.Thread], w.Functions[trace.CPU] = semantic.Call{}, semantic.Call{}
	w.Derived = &semantic.Derived{Operation: d.call(semantic.DerivedSlot).Name, A: a, B: b}
	return w
}

func (d dice) call(slot semantic.Slot) semantic.Call {
	f := pick(d, semantic.Functions(slot)...)
	call := semantic.Call{Name: f.Name}
	if d.oneIn(2) {
		for range f.Params {
			call.Params = append(call.Params, []float64{float64(1 + d.IntN(4))})
		}
	}
	return call
}

func (d dice) filter() filter.Filter {
	test := func(values ...float64) (t filter.Test) {
		if d.oneIn(6) {
			t = filter.Test{Op: filter.Op(d.IntN(int(filter.Between) + 1)), Values: []float64{pick(d, values...), pick(d, values...)}}
		}
		return t
	}
	f := filter.Filter{
		Value: test(0, 1, 2, 3), TypeOrValue: d.oneIn(8),
		NoLogical: d.oneIn(5), Physical: d.oneIn(3), NoIntraNode: d.oneIn(12), NoInterNode: d.oneIn(12),
		From: test(1, 2, 3), To: test(1, 2, 3), FromOrTo: d.oneIn(8),
		Tag: test(0, 1, 2), Size: test(64, 512), TagOrSize: d.oneIn(8), Bandwidth: test(1, 100),
	}
	if !d.oneIn(4) {
		f.Type = filter.Test{Op: filter.Equal, Values: []float64{pick[float64](d, Call, Function, Counter)}}
	}
	return f
}
