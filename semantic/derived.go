package semantic

import "math"

// An operation makes a row out of the same row of two operands.
type operation func(r *run, a, b operand, from int64) stream

// An operand is one row of an operand window, still to be opened.
type operand struct {
	open   func(from int64) stream
	factor float64
}

var operations = []entry[operation]{
	def("product", keptKind, "A times B.", pointwise(func(a, b float64) float64 { return a * b })),
	def("add", keptKind, "A plus B.", pointwise(func(a, b float64) float64 { return a + b })),
	def("substract", keptKind, "A minus B.", pointwise(func(a, b float64) float64 { return a - b })),
	def("divide", keptKind, "A over B, or 0 where B is 0.", pointwise(quotient)),
	def("maximum", keptKind, "The larger of A and B.", pointwise(func(a, b float64) float64 { return choose(a > b, a, b) })),
	def("minimum", keptKind, "The smaller of A and B.", pointwise(func(a, b float64) float64 { return choose(a < b, a, b) })),
	def("different", keptKind, "1 where A and B differ.", pointwise(func(a, b float64) float64 { return when(a != b, 1) })),
	def("controlled: clear by", keptKind, "A, but 0 from a fall of B to the end of A's burst.", stepwise((*pair).clearBy)).withHistory(),
	def("controlled: enumerate", NumberKind, "The non-zero bursts of A since the last fall of B.", stepwise((*pair).enumerate)).withHistory(),
	def("controlled: add", keptKind, "For each burst of B, the sum of the bursts of A that touch it.",
		overBursts(func(t *tally) float64 { return t.sum })),
	def("controlled: maximum", keptKind, "For each burst of B, the largest burst of A that touches it, or 0 if that is larger.",
		overBursts(func(t *tally) float64 { return t.largest })),
	def("controlled: average", NumberKind, "For each burst of B, the mean of the bursts of A that touch it, weighted by their lengths.",
		overBursts(func(t *tally) float64 { return quotient(t.weighted, t.length) })),
}

func choose(condition bool, yes, no float64) float64 {
	if condition {
		return yes
	}
	return no
}

// scale applies a factor as Paraver does, which differs from a plain product in the last bit.
func scale(x, factor float64) float64 {
	if math.Abs(factor) < 1 {
		return x / (1 / factor)
	}
	return x * factor
}

// A pair is two rows walked side by side. It is cut wherever either is.
type pair struct {
	a, b   float64 // with their factors
	aBegin int64

	// Of the step before:
	previousB      float64
	previousABegin int64

	clearedBegin int64
	count        float64
}

func pointwise(f func(a, b float64) float64) operation {
	return stepwise(func(p *pair) float64 { return f(p.a, p.b) })
}

func stepwise(value func(*pair) float64) operation {
	return func(r *run, first, second operand, from int64) stream {
		rowA, rowB := read(first.open(from)), read(second.open(from))
		p := new(pair)
		opener := *rowA.burst()
		if b := rowB.burst(); b.Begin > opener.Begin {
			opener = *b
		}
		return &stepper{run: r, step: func() Burst {
			a, b := rowA.burst(), rowB.burst()
			p.a, p.b, p.aBegin = scale(a.Value, first.factor), scale(b.Value, second.factor), a.Begin
			out := opener
			out.End, out.Value = min(a.End, b.End), value(p)
			p.previousB, p.previousABegin = p.b, p.aBegin
			// Each operand moves by one burst only, so their empty bursts pair up in order.
			if b.End == out.End {
				rowB.advance()
				opener = *rowB.burst()
			}
			if a.End == out.End {
				rowA.advance()
				opener = *rowA.burst()
			}
			return out
		}}
	}
}

func (p *pair) falls() bool { return p.b < p.previousB }

func (p *pair) clearBy() float64 {
	if p.falls() {
		p.clearedBegin = p.aBegin
		return 0
	}
	return when(p.aBegin != p.clearedBegin || p.aBegin == 0, p.a)
}

func (p *pair) enumerate() float64 {
	switch {
	case p.falls():
		p.count = 0
	case p.a != 0 && p.aBegin != p.previousABegin || p.previousABegin == 0:
		p.count++
	}
	return p.count
}

// A tally sums up the bursts of A that touch one burst of B.
type tally struct{ sum, largest, weighted, length float64 }

func (t *tally) add(b *Burst, factor float64) {
	x, length := b.Value*factor, float64(b.End-b.Begin)
	t.sum, t.largest, t.weighted, t.length = t.sum+x, max(t.largest, x), t.weighted+x*length, t.length+length
}

// overBursts makes an operation that has exactly the bursts of B. Those of A
// are taken whole, so one that straddles an edge counts on both sides.
func overBursts(value func(*tally) float64) operation {
	return func(r *run, first, second operand, from int64) stream {
		frames := read(second.open(from))
		row := read(first.open(max(0, min(frames.burst().Begin, from))))
		var t tally
		return &mapper{frames, func(frame *Burst) float64 {
			for b := row.burst(); b.End <= frame.Begin && b.Begin < r.trace.End; b = row.burst() {
				row.advance()
			}
			t = tally{}
			for t.add(row.burst(), first.factor); row.burst().End < frame.End; t.add(row.burst(), first.factor) {
				row.advance()
			}
			return value(&t)
		}}
	}
}
