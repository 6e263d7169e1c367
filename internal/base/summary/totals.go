package summary

import (
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/base/wideint"
	"github.com/prvlens/prvlens/semantic"
)

// Totals sum up the bursts of a stretch of a row.
type Totals struct {
	Begin, End int64

	// Low and High are the extremes of the values other than 0. If there is none, Low exceeds High.
	Low, High float64
	HasZero   bool

	// Values has a subtotal for each value. It is empty if there are too many for that to pay.
	Values []Subtotal

	// irregular says that a value is not finite or may be rounded. Such totals are never offered.
	irregular bool
}

// A Subtotal sums up the bursts with one value.
type Subtotal struct {
	Value  float64
	Time   int64
	Bursts int64 // that are not empty
}

// maxValues is the most subtotals that a node has.
const maxValues = 128

// An adder makes the totals of one node after another.
type adder struct {
	totals  Totals
	started bool
	tooMany bool
	index   [1 << indexBits]uint8 // each value's position in totals.Values, plus 1
}

const indexBits = 9

func (a *adder) start() {
	if !a.started {
		a.totals.Low, a.totals.High = math.Inf(1), math.Inf(-1)
		a.started = true
	}
}

func (a *adder) addBursts(bursts []semantic.Burst) {
	a.start()
	for i := range bursts {
		b := &bursts[i]
		if a.tooMany {
			a.widen(b.Value)
		} else if s := a.subtotal(b.Value); b.End > b.Begin {
			s.Time += b.End - b.Begin
			s.Bursts++
		}
	}
}

func (a *adder) addTotals(t *Totals) {
	a.start()
	a.totals.Low, a.totals.High = min(a.totals.Low, t.Low), max(a.totals.High, t.High)
	a.totals.HasZero = a.totals.HasZero || t.HasZero
	a.totals.irregular = a.totals.irregular || t.irregular
	a.tooMany = a.tooMany || len(t.Values) == 0
	for _, value := range t.Values {
		if a.tooMany {
			return
		}
		s := a.subtotal(value.Value)
		s.Time += value.Time
		s.Bursts += value.Bursts
	}
}

// subtotal returns the subtotal of a value, which from now on exists.
func (a *adder) subtotal(value float64) *Subtotal {
	const goldenRatio = 0x9e3779b97f4a7c15 // Multiplying by it mixes a number into the top bits.
	bits := math.Float64bits(value)
	for i := (bits ^ bits>>32) * goldenRatio >> (64 - indexBits); ; i++ {
		position := &a.index[i%uint64(len(a.index))]
		if *position == 0 {
			a.widen(value)
			a.totals.Values = append(a.totals.Values, Subtotal{Value: value})
			a.tooMany = len(a.totals.Values) > maxValues
			*position = uint8(len(a.totals.Values))
		}
		if s := &a.totals.Values[*position-1]; math.Float64bits(s.Value) == bits {
			return s
		}
	}
}

// widen takes a value into the extremes.
func (a *adder) widen(value float64) {
	t := &a.totals
	switch {
	case value == 0:
		t.HasZero = true
	case math.IsNaN(value) || math.IsInf(value, 0) || wideint.MayBeRounded(value) && !wideint.IsCode(value):
		t.irregular = true
	case value < t.Low || value > t.High:
		t.Low, t.High = min(t.Low, value), max(t.High, value)
	}
}

// take returns the totals, and starts the next node.
func (a *adder) take() Totals {
	totals := a.totals
	totals.Values = nil
	if !a.tooMany {
		totals.Values = slices.Clone(a.totals.Values)
	}
	*a = adder{totals: Totals{Values: a.totals.Values[:0]}}
	return totals
}
