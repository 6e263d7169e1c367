package semantic

import (
	"math"
	"slices"
)

// An aggregate is a function of the values of a row's children, which change
// one at a time. No change visits all children: a workload may have 100,000.
type aggregate interface {
	set(child int, value float64)
	value() float64
}

// A fold reduces a list with an associative operation.
type fold struct {
	reduce  func([]float64) float64
	neutral float64
}

var (
	largest  = fold{reduce: slices.Max[[]float64], neutral: math.Inf(-1)}
	smallest = fold{reduce: slices.Min[[]float64], neutral: math.Inf(1)}
	sum      = fold{reduce: sumOf}
)

func sumOf(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// A tree keeps a fold up to date. Unlike a running total it gathers no rounding
// errors, so its value depends on the children's present values alone. Up to
// treeTop children are folded in order, exactly as Paraver does.
type tree struct {
	fold
	levels [][]float64 // the children first
}

const (
	treeFanOut = 8
	treeTop    = 64
)

func newTree(f fold, n int) *tree {
	t := &tree{fold: f}
	for {
		t.levels = append(t.levels, slices.Repeat([]float64{f.neutral}, n))
		if n <= treeTop {
			return t
		}
		n = (n + treeFanOut - 1) / treeFanOut
	}
}

func (t *tree) set(i int, value float64) {
	below := t.levels[0]
	below[i] = value
	for _, level := range t.levels[1:] {
		i /= treeFanOut
		first := i * treeFanOut
		end := min(len(below), first+treeFanOut)
		level[i] = t.reduce(below[first:end])
		below = level
	}
}

func (t *tree) value() float64 { return t.reduce(t.levels[len(t.levels)-1]) }

// A finish turns the fold of n values into a function's value.
type finish func(folded float64, n int) float64

func asFolded(x float64, _ int) float64    { return x }
func isPositive(x float64, _ int) float64  { return when(x > 0, 1) }
func atLeastZero(x float64, _ int) float64 { return when(x > 0, x) }
func mean(x float64, n int) float64        { return x / float64(n) }

// A finishedTree is the aggregate that applies a finish to the fold of a tree.
type finishedTree struct {
	*tree
	finish finish
}

func (t finishedTree) value() float64 { return t.finish(t.tree.value(), len(t.levels[0])) }

func folding(f fold, finish finish) groupFunction {
	return func(_ *setting, n int) aggregate { return finishedTree{newTree(f, n), finish} }
}

// A total is a running sum while that is exact, which it is for small whole
// numbers. It changes to a tree at the first other value.
type total struct {
	children []float64
	sum      float64
	tree     *tree
	finish   finish // nil for the sum itself
}

// largestWhole keeps the sum of 2^22 children, the most there can be, exact.
const largestWhole = 1 << 30

func adding(finish finish) groupFunction {
	return func(_ *setting, n int) aggregate { return &total{children: make([]float64, n), finish: finish} }
}

func (t *total) set(i int, value float64) {
	if t.tree == nil {
		if math.Abs(value) <= largestWhole && value == float64(int64(value)) {
			t.sum += value - t.children[i]
			t.children[i] = value
			return
		}
		t.tree = newTree(sum, len(t.children))
		for child, x := range t.children {
			t.tree.set(child, x)
		}
	}
	t.tree.set(i, value)
}

func (t *total) value() float64 {
	if t.tree != nil {
		t.sum = t.tree.value()
	}
	if t.finish == nil {
		return t.sum
	}
	return t.finish(t.sum, len(t.children))
}

// An agreement finds the value that all children have.
type agreement struct {
	low, high *tree
	setting   *setting
	finish    func(common float64) float64
}

func agreeing(finish func(common float64) float64) groupFunction {
	return func(s *setting, n int) aggregate {
		return agreement{low: newTree(smallest, n), high: newTree(largest, n), setting: s, finish: finish}
	}
}

func (a agreement) set(i int, value float64) {
	a.low.set(i, value)
	a.high.set(i, value)
}

func (a agreement) value() float64 {
	low := a.low.value()
	return when(low == a.high.value() && a.setting.listed(low), a.finish(low))
}

// A picker is an aggregate that looks at a few children only.
type picker struct {
	children []float64
	setting  *setting
	pick     func(*setting, []float64) float64
}

func picking(pick func(*setting, []float64) float64) groupFunction {
	return func(s *setting, n int) aggregate {
		return &picker{children: make([]float64, n), setting: s, pick: pick}
	}
}

func (p *picker) set(i int, value float64) { p.children[i] = value }
func (p *picker) value() float64           { return p.pick(p.setting, p.children) }

// latest is the aggregate that has the value of the child that changed last.
type latest float64

func (l *latest) set(_ int, value float64) { *l = latest(value) }
func (l *latest) value() float64           { return float64(*l) }

// A mode finds the most frequent value, and among equals the one that reaches its
// count first from the left: the one whose last holder is leftmost. That holder
// carries the value's score, in a tree that knows the highest.
type mode struct {
	children []float64
	holders  map[uint64][]int32 // the children that have a value, ascending, by the value's bits
	scores   *tree
}

func newMode(_ *setting, n int) aggregate {
	m := &mode{children: make([]float64, n), holders: map[uint64][]int32{}, scores: newTree(largest, n)}
	m.update(0, func([]int32) (all []int32) {
		for i := range int32(n) {
			all = append(all, i)
		}
		return all
	})
	return m
}

func (m *mode) set(child int, value float64) {
	if value == m.children[child] {
		return
	}
	m.update(m.children[child], func(holders []int32) []int32 {
		i, _ := slices.BinarySearch(holders, int32(child))
		return slices.Delete(holders, i, i+1)
	})
	m.children[child] = value
	m.update(value, func(holders []int32) []int32 {
		i, _ := slices.BinarySearch(holders, int32(child))
		return slices.Insert(holders, i, int32(child))
	})
}

// update changes the holders of a value and moves its score.
func (m *mode) update(value float64, change func([]int32) []int32) {
	key := math.Float64bits(when(value != 0, value)) // This makes -0 count as 0.
	holders := m.holders[key]
	if len(holders) > 0 {
		m.scores.set(int(holders[len(holders)-1]), 0)
	}
	holders = change(holders)
	if len(holders) == 0 {
		delete(m.holders, key)
		return
	}
	m.holders[key] = holders
	last := int(holders[len(holders)-1])
	m.scores.set(last, m.score(len(holders), last))
}

// score ranks a value by its number of holders, and then by how far left the last of them is.
func (m *mode) score(holders, last int) float64 {
	n := len(m.children)
	fromRight := n - 1 - last
	return float64(holders*n + fromRight)
}

func (m *mode) value() float64 {
	n := len(m.children)
	fromRight := int(m.scores.value()) % n
	return m.children[n-1-fromRight]
}
