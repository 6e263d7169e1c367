package drawmode

import (
	"math"
	"math/bits"
)

// goldenRatio is 2^64 over the golden ratio. Multiplying by it mixes the bits of a number.
const goldenRatio = 0x9e3779b97f4a7c15

// Scramble spreads the bits of x.
func Scramble(x uint64) uint64 {
	high, low := bits.Mul64(x^0xa0761d6478bd642f, goldenRatio)
	return (high ^ low) * goldenRatio
}

// Weights sums a weight for each value. Unlike a map it is emptied in constant
// time, which happens for every pixel.
type Weights struct {
	slots  []weightSlot
	used   int
	clears uint64 // how often it has been emptied
}

type weightSlot struct {
	bits   uint64
	weight float64
	expiry uint64 // the slot is empty once there have been so many clears
}

// Len returns the number of values.
func (w *Weights) Len() int { return w.used }

// Clear forgets all values.
func (w *Weights) Clear() {
	w.clears++
	w.used = 0
}

// Add adds to the weight of a value, and returns the sum.
func (w *Weights) Add(v, weight float64) float64 {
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

func (w *Weights) grow() {
	old := *w
	w.slots = make([]weightSlot, max(64, 2*len(old.slots)))
	w.used = 0
	for v, weight := range old.All {
		w.Add(v, weight)
	}
}

// All yields each value with its weight.
func (w *Weights) All(yield func(v, weight float64) bool) {
	for _, slot := range w.slots {
		if slot.expiry > w.clears && !yield(math.Float64frombits(slot.bits), slot.weight) {
			return
		}
	}
}
