package semantic

import (
	"math"
	"slices"
)

// A composeFunction transforms one row. It is nil for As Is.
type composeFunction func(r *run, s *setting, in stream) stream

var (
	byOne       = param("Value", 1)
	byZero      = param("Value", 0)
	baseParam   = param("Base", math.E)
	rangeParams = []Param{param("Maxima", 1), param("Minima", 0)}
)

var composeFunctions = []entry[composeFunction]{
	def[composeFunction]("As Is", keptKind, "The value unchanged.", nil).passing(),
	def("Sign", NumberKind, "1 if the value is not 0.", plain(func(x float64) float64 { return when(x != 0, 1) })).masking(),
	def("1-Sign", NumberKind, "1 if the value is 0.", plain(func(x float64) float64 { return when(x == 0, 1) })).masking(),
	def("Mod", NumberKind, "The remainder of a division.", with(remainder), byOne),
	def("Mod+1", NumberKind, "The remainder of a division, plus 1.", with(func(x, p float64) float64 { return remainder(x, p) + 1 }), byOne),
	def("Div", NumberKind, "The value divided by a number.", with(quotient), byOne),
	def("Prod", NumberKind, "The value times a number.", with(func(x, p float64) float64 { return x * p }), byZero),
	def("Add", NumberKind, "The value plus a number.", with(func(x, p float64) float64 { return x + p }), byZero),
	def("Subs", NumberKind, "The value minus a number.", with(func(x, p float64) float64 { return x - p }), byZero),
	def("Complement", NumberKind, "A number minus the value.", with(func(x, p float64) float64 { return p - x }), byZero),
	def("Inverse Div", NumberKind, "A number divided by the value.", with(func(x, p float64) float64 { return quotient(p, x) }), byOne),

	def("Select Range", keptKind, "The value, if it lies in one of some ranges, both ends included.",
		mapping(func(s *setting, b *Burst) float64 { return when(s.inRange(b.Value, true), b.Value) }), rangeParams...).passing(),
	def("Select Range [)", keptKind, "The value, if it lies in one of some ranges, without their maxima.",
		mapping(func(s *setting, b *Burst) float64 { return when(s.inRange(b.Value, false), b.Value) }), rangeParams...).passing(),
	def("Is In Range", NumberKind, "1 if the value lies in one of some ranges, both ends included.",
		mapping(func(s *setting, b *Burst) float64 { return when(s.inRange(b.Value, true), 1) }), rangeParams...).masking(),
	def("Is In Range [)", NumberKind, "1 if the value lies in one of some ranges, without their maxima.",
		mapping(func(s *setting, b *Burst) float64 { return when(s.inRange(b.Value, false), 1) }), rangeParams...).masking(),
	def("Is Equal", keptKind, "The value, if it is listed.",
		mapping(func(s *setting, b *Burst) float64 { return when(s.listed(b.Value), b.Value) }), valuesParam).passing(),
	def("Is Equal (Sign)", NumberKind, "1 if the value is listed.",
		mapping(func(s *setting, b *Burst) float64 { return when(s.listed(b.Value), 1) }), valuesParam).masking(),
	def("Translate", keptKind, "The value, or its replacement in a list: from, to, from, to and so on.", mapping(translate), param("Pairs")),

	def("Floor", keptKind, "The value rounded down.", plain(math.Floor)),
	def("Ceil", keptKind, "The value rounded up.", plain(math.Ceil)),
	def("Round", keptKind, "The nearest whole number; halves go to the even one.", plain(math.RoundToEven)),
	def("Abs", keptKind, "The value without its sign.", plain(math.Abs)),
	def("sin", NumberKind, "The sine of the value, in radians.", plain(math.Sin)),
	def("cos", NumberKind, "The cosine of the value, in radians.", plain(math.Cos)),
	def("arc tan", NumberKind, "The arc tangent of the value, in radians.", plain(math.Atan)),
	def("sqrt (abs)", NumberKind, "The square root of the value without its sign.", plain(func(x float64) float64 { return math.Sqrt(math.Abs(x)) })),
	def("log N", NumberKind, "The logarithm of the value, or 0 where that is negative or undefined.", with(logarithm), baseParam),
	def("exp", NumberKind, "A base to the power of the value, or 0 where that is undefined.", with(power), baseParam),

	def("Burst Time", TimeKind, "The length of the burst.",
		mapping(func(s *setting, b *Burst) float64 { return s.toUnit.Of(b.End - b.Begin) })),
	def("Divide by Burst Time", NumberKind, "The value over the length of the burst.",
		mapping(func(s *setting, b *Burst) float64 { return quotient(b.Value, s.toUnit.Of(b.End-b.Begin)) })),
	def("Begin Time", TimeKind, "The time at which the burst begins.", mapping(func(s *setting, b *Burst) float64 { return s.toUnit.Of(b.Begin) })),
	def("End Time", TimeKind, "The time at which the burst ends.", mapping(func(s *setting, b *Burst) float64 { return s.toUnit.Of(b.End) })),

	def("Stacked Val", keptKind, "The top of a stack, on which a value is pushed and from which 0 pops.", stateful((*composeState).stack)).passing().withHistory(),
	def("In Stacked Val", NumberKind, "The top of that stack, if it is a given value.",
		stateful(func(m *composeState, x float64) float64 { return when(m.stack(x) == m.first, m.first) }), byOne).withHistory(),
	def("Nesting level", NumberKind, "The depth of that stack.", stateful((*composeState).depth)).withHistory(),
	def("LRU Depth", NumberKind, "How many distinct values ago this one was last seen, from 1; one more than the size if not within it.",
		stateful((*composeState).recency), param("Size", 256)).withHistory(),
	def("Enumerate", NumberKind, "How many bursts so far were not 0.",
		stateful(func(m *composeState, x float64) float64 { return m.add(when(x != 0, 1)) })).withHistory(),
	def("Accumulate", NumberKind, "The sum of the values so far.", stateful((*composeState).add)).withHistory(),
	def("Delta", NumberKind, "The value minus the one before.", stateful((*composeState).delta)).withHistory(),
	def("Join Bursts", keptKind, "Merges neighbours of equal value.", composeFunction(joinBursts)).passing().withHistory(),
	def("Timer", keptKind, "Sets the value to 0 once it has been non-zero for a time, given in the trace's unit.",
		composeFunction(timer), param("Time", 1)).passing().withHistory(),
}

func composePlan(f entry[composeFunction], s *setting, in plan) plan {
	if f.impl == nil {
		return in
	}
	return fromStart(f.history, func(r *run, row int, from int64) stream { return f.impl(r, s, in(r, row, from)) })
}

// mapping makes a function that gives each burst a new value.
func mapping(value func(*setting, *Burst) float64) composeFunction {
	return func(_ *run, s *setting, in stream) stream {
		return &mapper{in: in, value: func(b *Burst) float64 { return value(s, b) }}
	}
}

// plain makes a function of the value alone.
func plain(f func(x float64) float64) composeFunction {
	return mapping(func(_ *setting, b *Burst) float64 { return f(b.Value) })
}

// with makes a function of the value and one number.
func with(f func(x, p float64) float64) composeFunction {
	return mapping(func(s *setting, b *Burst) float64 { return f(b.Value, s.first) })
}

func remainder(x, p float64) float64 {
	if p == 0 {
		p = 1
	}
	return math.Mod(x, p)
}

func logarithm(x, base float64) float64 {
	log := quotient(math.Log(x), math.Log(base))
	return when(x > 0 && log >= 0, log)
}

func power(x, base float64) float64 {
	y := math.Pow(base, x)
	return when(!math.IsNaN(y) && (base != 0 || x > 0), y)
}

// inRange reports whether x lies in one of the ranges that the parameters give.
// A closed range includes its maximum.
func (s *setting) inRange(x float64, closed bool) bool {
	maxima, minima := s.params[0], s.params[1]
	n, isEvent := s.integer(x)
	for i := range min(len(maxima), len(minima)) {
		if isEvent {
			toMaximum := s.compare(n, 0, i)
			if s.compare(n, 1, i) >= 0 && (toMaximum < 0 || closed && toMaximum == 0) {
				return true
			}
		} else if minima[i] <= x && (x < maxima[i] || closed && x == maxima[i]) {
			return true
		}
	}
	return false
}

func translate(s *setting, b *Burst) float64 {
	for pairs := s.params[0]; len(pairs) >= 2; pairs = pairs[2:] {
		if pairs[0] == b.Value {
			return pairs[1]
		}
	}
	return b.Value
}

// A composeState is what a compose function keeps along one row.
type composeState struct {
	*setting
	total    float64 // the sum, or the depth of the stack
	previous float64
	values   []float64 // the stack, or the recent values with the latest first
}

// stateful makes a function of the value and of those before it in the row.
func stateful(value func(m *composeState, x float64) float64) composeFunction {
	return func(_ *run, s *setting, in stream) stream {
		m := &composeState{setting: s}
		return &mapper{in: in, value: func(b *Burst) float64 { return value(m, b.Value) }}
	}
}

func (m *composeState) add(x float64) float64 {
	m.total += x
	return m.total
}

func (m *composeState) delta(x float64) float64 {
	change := x - m.previous
	m.previous = x
	return change
}

func (m *composeState) stack(x float64) (top float64) {
	if x != 0 {
		m.values = append(m.values, x)
	} else if len(m.values) > 0 {
		m.values = m.values[:len(m.values)-1]
	}
	if len(m.values) == 0 {
		return 0
	}
	return m.values[len(m.values)-1]
}

func (m *composeState) depth(x float64) float64 {
	if x != 0 {
		m.total++
	} else if m.total > 0 {
		m.total--
	}
	return m.total
}

// recency returns the position of x among the recent values, from 1, and moves it to the front.
func (m *composeState) recency(x float64) float64 {
	if x == 0 {
		return 0
	}
	i := slices.Index(m.values, x)
	position := float64(i + 1)
	if i < 0 {
		position = m.first + 1
		if float64(len(m.values)) < m.first {
			m.values = append(m.values, 0)
		}
		i = len(m.values) - 1
	}
	if i >= 0 {
		copy(m.values[1:], m.values[:i])
		m.values[0] = x
	}
	return position
}
