package semantic

import (
	"cmp"
	"slices"

	"github.com/prvlens/prvlens/trace"
)

// A groupFunction makes the aggregate of n children.
type groupFunction func(s *setting, n int) aggregate

var groupFunctions = []entry[groupFunction]{
	def("Adding", NumberKind, "The sum of the children.", adding(nil)),
	def("AddingSign", NumberKind, "1 if the sum of the children is positive.", adding(isPositive)),
	def("Average", NumberKind, "The mean of the children, zeros included.", adding(mean)),
	def("Maximum", keptKind, "The largest child, or 0 if that is larger.", folding(largest, atLeastZero)),
	def("Minimum", keptKind, "The smallest child.", folding(smallest, asFolded)),
	def("Activity", NumberKind, "The value of the children, if they all have the same and it is listed.",
		agreeing(func(common float64) float64 { return common }), valuesParam),
	def("In Activity", NumberKind, "1 if the children all have the same value, and it is listed and not 0.",
		agreeing(func(common float64) float64 { return when(common != 0, 1) }), valuesParam),
	def("Mode", keptKind, "The most frequent value among the children.", groupFunction(newMode)).passing(),
	def("Thread i", keptKind, "The child at a position, counted from 1.",
		picking(func(s *setting, children []float64) float64 { return childAt(children, s.first-1) }), param("Position", 1)).passing(),
	def("Add Tasks", NumberKind, "The sum of the children at some positions, counted from 0.",
		picking(func(s *setting, children []float64) (total float64) {
			for _, position := range s.params[0] {
				total += childAt(children, position)
			}
			return total
		}), param("Positions", 0)),
	def("Changed value", keptKind, "The child that changed last.",
		groupFunction(func(*setting, int) aggregate { return new(latest) })).passing().withHistory(),
}

func childAt(children []float64, position float64) float64 {
	if position >= 0 && position < float64(len(children)) {
		return children[int(position)]
	}
	return 0
}

// groupPlan computes a level from the one below it.
func groupPlan(f entry[groupFunction], s *setting, level trace.Level, below plan) plan {
	return fromStart(f.history, func(r *run, row int, from int64) stream {
		first, end := r.trace.Within(level, row, level-1)
		return openGroup(r, from, end-first, func(n int) aggregate { return f.impl(s, n) },
			func(i int, from int64) stream { return below(r, first+i, from) })
	})
}

// A group merges the rows of some children. It is cut wherever one of them is.
//
// The children wait in a queue by the end of their current burst, first in
// first out. A step moves those that end now, but makes at most as many moves as
// there are children. That is Paraver's rule, and decides which of the
// children's empty bursts show.
type group struct {
	run       *run
	children  []reader
	queue     wheel
	aggregate aggregate
	last      Burst
	end       int64 // of the trace
	out       []Burst

	// Opened in mid-trace, children whose bursts coincide may have queued in
	// another order than they would have since time 0. That shows only if a step
	// runs out of moves, and then the row is replayed.
	steps    int
	replay   func() stream
	replayed *reader
}

// A queuedChild is the current burst of a child, by which it joins the queue.
type queuedChild struct {
	begin, end int64
	child      int32
}

func compareQueued(a, b queuedChild) int {
	return cmp.Or(cmp.Compare(a.end, b.end), cmp.Compare(a.begin, b.begin), cmp.Compare(a.child, b.child))
}

// openGroup opens the row that aggregates n children.
func openGroup(r *run, from int64, n int, aggregateOf func(n int) aggregate, child func(i int, from int64) stream) stream {
	switch n {
	case 0:
		return read(r.abandoned()).skipTo(from) // A node without CPUs has one burst of 0.
	case 1:
		a := aggregateOf(1)
		if t, ok := a.(*total); ok && t.finish == nil {
			return onlyChild{child(0, from)}
		}
		return &mapper{in: child(0, from), value: func(b *Burst) float64 {
			a.set(0, b.Value)
			return a.value()
		}}
	}
	g := &group{run: r, children: make([]reader, n), queue: newWheel(n, r.trace.End), aggregate: aggregateOf(n), end: r.trace.End}
	order := make([]queuedChild, n)
	for i := n - 1; i >= 0; i-- { // This order makes the first child count as changed last.
		if r.stopped() {
			return r.abandoned()
		}
		g.children[i] = *read(child(i, from))
		b := g.children[i].burst()
		g.aggregate.set(i, b.Value)
		order[i] = queuedChild{begin: b.Begin, end: b.End, child: int32(i)}
		if b.Begin >= g.last.Begin {
			g.last = *b
		}
	}
	slices.SortFunc(order, compareQueued)
	for i := 1; i < n; i++ {
		if a, b := order[i-1], order[i]; a.end == b.end && a.begin == b.begin && a.begin > 0 {
			g.replay = func() stream { return read(openGroup(r, 0, n, aggregateOf, child)).skipTo(from) }
		}
	}
	for _, queued := range order {
		g.queue.add(queued.child, queued.end)
	}
	return g
}

// An onlyChild is the stream of the sum of one child, such as the only thread of an MPI rank.
type onlyChild struct{ child stream }

func (o onlyChild) next() []Burst {
	batch := o.child.next()
	for i := range batch {
		if batch[i].Value == 0 {
			batch[i].Value = 0 // This turns -0 into 0, as a real sum would.
		}
	}
	return batch
}

// next is like that of a [stepper]. It fills each burst in place, since copying one
// whose fields have just been written stalls the processor for longer than the step takes.
func (g *group) next() []Burst {
	if g.run.stopped() {
		return g.run.pastEnd()
	}
	g.out = g.out[:0]
	for {
		g.out = append(g.out, Burst{})
		b := &g.out[len(g.out)-1]
		g.step(b)
		if len(g.out) == g.run.batch || b.End >= g.end {
			return g.out
		}
	}
}

// step makes b the group's next burst.
func (g *group) step(b *Burst) {
	if g.steps > 0 && g.replayed == nil {
		g.move()
	}
	g.steps++
	if g.replayed != nil {
		g.replayed.advance()
		*b = *g.replayed.burst()
		return
	}
	*b = g.last
	b.End = g.queue.advance()
	b.Value = g.aggregate.value()
}

// move advances the children whose bursts end now.
func (g *group) move() {
	var moved *Burst
	for moves := 0; moves < len(g.children) && g.queue.hasDue(); moves++ {
		i := g.queue.take()
		g.children[i].advance()
		moved = g.children[i].burst()
		g.aggregate.set(int(i), moved.Value)
		g.queue.add(i, moved.End)
	}
	g.last = *moved
	if g.replay != nil && g.queue.hasDue() && g.queue.now < g.end {
		if g.run.isSlice {
			g.run.fail(errNeedsReplay)
			return
		}
		g.children = nil
		g.replayed = read(g.replay())
		for range g.steps - 1 {
			g.replayed.advance()
		}
	}
}
