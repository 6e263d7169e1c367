package timeline

import (
	"math"
	"math/bits"
)

var drawModeNames = [...]string{
	Maximum: "maximum", Last: "last", MinimumNotZero: "minimum not zero", Random: "random",
	RandomNotZero: "random not zero", Average: "average", AverageNotZero: "average not zero",
	MostFrequent: "most frequent", AbsoluteMaximum: "absolute maximum",
	AbsoluteMinimum: "absolute minimum not zero", Dominant: "dominant",
}

// String returns the mode's name in plain words.
func (m DrawMode) String() string { return drawModeNames[m] }

// A reducer applies a draw mode to the values of one pixel after another.
type reducer struct {
	mode  DrawMode
	value float64
	count uint64 // of the values that the mode heeds
	seed  uint64

	weights     weights
	best        float64 // the weight of value
	blank, full float64 // the weight of 0, and of the rest
}

// add takes in a value that fills a part of the pixel.
func (r *reducer) add(v, part float64) {
	first := r.count == 0
	switch r.mode {
	case Dominant:
		if v == 0 {
			r.blank += part
			return
		}
		r.full += part
		r.weigh(v, part)
	case dominantNotZero:
		if v == 0 {
			return
		}
		r.weigh(v, part)
	case MostFrequent:
		if v == 0 {
			v = 0 // This turns -0 into 0, which the weights would tell apart.
		}
		r.weigh(v, 1)
	case Maximum:
		r.takeIf(first || v > r.value, v)
	case AbsoluteMaximum:
		r.takeIf(first || math.Abs(v) > math.Abs(r.value), v)
	case Last:
		r.value = v
	case Average:
		r.value += v
	case Random:
		r.takeIf(r.draws(), v)
	default:
		if v == 0 {
			return
		}
		r.addNotZero(v, first)
	}
	r.count++
}

func (r *reducer) addNotZero(v float64, first bool) {
	switch r.mode {
	case MinimumNotZero:
		r.takeIf(first || v < r.value, v)
	case AbsoluteMinimum:
		r.takeIf(first || math.Abs(v) < math.Abs(r.value), v)
	case AverageNotZero:
		r.value += v
	case RandomNotZero:
		r.takeIf(r.draws(), v)
	}
}

func (r *reducer) takeIf(condition bool, v float64) {
	if condition {
		r.value = v
	}
}

func (r *reducer) weigh(v, weight float64) {
	if total := r.weights.add(v, weight); total > r.best || r.count == 0 {
		r.value = v
		r.best = total
	}
}

// draws is true with a chance of one in the number of values. Its sequence is
// fixed, so that a picture does not change each time it is drawn.
func (r *reducer) draws() bool {
	pick, _ := bits.Mul64(scramble(r.seed<<32+r.count), r.count+1)
	return pick == 0
}

// take returns the pixel's value and starts the next.
func (r *reducer) take() float64 {
	v := r.value
	switch {
	case r.blank > r.full:
		v = 0
	case r.count > 1 && (r.mode == Average || r.mode == AverageNotZero):
		v /= float64(r.count)
	}
	r.value = 0
	r.count = 0
	r.best = 0
	r.blank, r.full = 0, 0
	r.seed++
	r.weights.clear()
	return v
}

// goldenRatio is 2^64 over the golden ratio. Multiplying by it mixes the bits of a number.
const goldenRatio = 0x9e3779b97f4a7c15

// scramble spreads the bits of x.
func scramble(x uint64) uint64 {
	high, low := bits.Mul64(x^0xa0761d6478bd642f, goldenRatio)
	return (high ^ low) * goldenRatio
}

// weights sums a weight for each value. Unlike a map it is emptied in constant
// time, which happens for every pixel.
type weights struct {
	slots  []weightSlot
	used   int
	clears uint64 // how often it has been emptied
}

type weightSlot struct {
	bits   uint64
	weight float64
	expiry uint64 // the slot is empty once there have been so many clears
}

func (w *weights) clear() {
	w.clears++
	w.used = 0
}

// add returns the value's new weight.
func (w *weights) add(v, weight float64) float64 {
	if 2*w.used >= len(w.slots) {
		w.grow()
	}
	key := math.Float64bits(v)
	mask := uint64(len(w.slots) - 1)
	hash := (key ^ key>>32) * goldenRatio >> 32
	for i := hash; ; i++ {
		slot := &w.slots[i&mask]
		if slot.expiry <= w.clears {
			*slot = weightSlot{bits: key, weight: weight, expiry: w.clears + 1}
			w.used++
			return weight
		}
		if slot.bits == key {
			slot.weight += weight
			return slot.weight
		}
	}
}

func (w *weights) grow() {
	old := *w
	w.slots = make([]weightSlot, max(64, 2*len(old.slots)))
	w.used = 0
	for v, weight := range old.all {
		w.add(v, weight)
	}
}

// all yields each value with its weight.
func (w *weights) all(yield func(v, weight float64) bool) {
	for _, slot := range w.slots {
		if slot.expiry > w.clears && !yield(math.Float64frombits(slot.bits), slot.weight) {
			return
		}
	}
}
