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
	def("product", keptKind, "A times B.", stepwise(func(p *pair) float64 { return p.a * p.b })),
	def("add", keptKind, "A plus B.", stepwise(func(p *pair) float64 { return p.a + p.b })),
	def("substract", keptKind, "A minus B.", stepwise(func(p *pair) float64 { return p.a - p.b })),
	def("divide", keptKind, "A over B, or 0 where B is 0.", stepwise(func(p *pair) float64 { return quotient(p.a, p.b) })),
	def("maximum", keptKind, "The larger of A and B.", stepwise(func(p *pair) float64 { return choose(p.a > p.b, p.a, p.b) })),
	def("minimum", keptKind, "The smaller of A and B.", stepwise(func(p *pair) float64 { return choose(p.a < p.b, p.a, p.b) })),
	def("different", keptKind, "1 where A and B differ.", stepwise(func(p *pair) float64 { return when(p.a != p.b, 1) })),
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
	a, b   float64 // the current values, times their factors
	aBegin int64

	// These fields describe the step before.
	previousB      float64
	previousABegin int64

	clearedBegin int64 // the begin of the last burst of A during which B fell
	count        float64
}

// A pairFunction is an operation that has a value for each step of a pair.
type pairFunction func(*pair) float64

func stepwise(value pairFunction) operation { return value.open }

func (f pairFunction) open(r *run, first, second operand, from int64) stream {
	s := &pairStream{
		run: r, value: f, factorA: first.factor, factorB: second.factor,
		rowA: *read(first.open(from)), rowB: *read(second.open(from)),
	}
	s.opener = *s.rowA.burst()
	if s.rowB.burst().Begin > s.opener.Begin {
		s.opener = *s.rowB.burst()
	}
	return s
}

// A pairStream is the stream of a stepwise operation.
type pairStream struct {
	pair
	run              *run
	value            pairFunction
	rowA, rowB       reader
	factorA, factorB float64
	opener           Burst // the burst of A or B that begins the next step
	out              []Burst
}

func (s *pairStream) next() []Burst {
	if s.run.stopped() {
		return s.run.pastEnd()
	}
	if s.out == nil {
		s.out = make([]Burst, s.run.batch)
	}
	// The loop works on local copies, which stay in registers.
	restA, restB := s.rowA.rest, s.rowB.rest
	opener := &s.opener
	out := s.out
	traceEnd := s.run.trace.End
	for i := range out {
		a, b := &restA[0], &restB[0]
		end := min(a.End, b.End)
		s.a = scale(a.Value, s.factorA)
		s.b = scale(b.Value, s.factorB)
		s.aBegin = a.Begin
		out[i] = Burst{Begin: opener.Begin, End: end, Value: s.value(&s.pair), cpu: opener.cpu, place: opener.place}
		s.previousB = s.b
		s.previousABegin = s.aBegin
		// Each operand moves by one burst only, so their empty bursts pair up in order.
		if b.End == end {
			restB = restB[1:]
			if len(restB) == 0 {
				restB = s.rowB.stream.next()
			}
			opener = &restB[0]
		}
		if a.End == end {
			restA = restA[1:]
			if len(restA) == 0 {
				restA = s.rowA.stream.next()
			}
			opener = &restA[0]
		}
		if end >= traceEnd { // A step past the end is costly and rarely wanted.
			out = out[:i+1]
			break
		}
	}
	s.rowA.rest, s.rowB.rest = restA, restB
	s.opener = *opener
	return out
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
	x := b.Value * factor
	length := float64(b.End - b.Begin)
	t.sum += x
	t.largest = max(t.largest, x)
	t.weighted += x * length
	t.length += length
}

// overBursts makes an operation that has exactly the bursts of B. Those of A
// are taken whole, so one that straddles an edge counts on both sides.
func overBursts(value func(*tally) float64) operation {
	return func(r *run, first, second operand, from int64) stream {
		frames := read(second.open(from))
		row := read(first.open(max(0, min(frames.burst().Begin, from))))
		var t tally
		return &mapper{in: frames, value: func(frame *Burst) float64 {
			for b := row.burst(); b.End <= frame.Begin && b.Begin < r.trace.End; b = row.burst() {
				row.advance()
			}
			t = tally{}
			t.add(row.burst(), first.factor)
			for row.burst().End < frame.End {
				row.advance()
				t.add(row.burst(), first.factor)
			}
			return value(&t)
		}}
	}
}
