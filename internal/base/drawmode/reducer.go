package drawmode

import (
	"math"
	"math/bits"

	"github.com/prvlens/prvlens/semantic"
)

// A Reducer applies a draw mode to the values of one pixel after another.
type Reducer struct {
	mode  Mode
	value float64
	count uint64 // of the values that the mode heeds
	seed  uint64

	weights     Weights
	best        float64 // the weight of value
	blank, full float64 // the weight of 0, and of the rest
}

// NewReducer returns a reducer for a mode.
func NewReducer(mode Mode) Reducer { return Reducer{mode: mode} }

// Reset makes the reducer start a row, in a mode.
func (r *Reducer) Reset(mode Mode) {
	r.Take()
	r.mode = mode
	r.seed = 0
}

// Add takes in a value that fills a part of the pixel.
func (r *Reducer) Add(v, part float64) {
	first := r.count == 0
	switch r.mode {
	case Dominant:
		if v == 0 {
			r.blank += part
			return
		}
		r.full += part
		r.weigh(v, part)
	case DominantNotZero:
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

func (r *Reducer) addNotZero(v float64, first bool) {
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

func (r *Reducer) takeIf(condition bool, v float64) {
	if condition {
		r.value = v
	}
}

func (r *Reducer) weigh(v, weight float64) {
	if total := r.weights.Add(v, weight); total > r.best || r.count == 0 {
		r.value = v
		r.best = total
	}
}

// draws is true with a chance of one in the number of values. Its sequence is
// fixed, so that a picture does not change each time it is drawn.
func (r *Reducer) draws() bool {
	pick, _ := bits.Mul64(Scramble(r.seed<<32+r.count), r.count+1)
	return pick == 0
}

// Take returns the pixel's value and starts the next.
func (r *Reducer) Take() float64 {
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
	r.weights.Clear()
	return v
}

// Blur runs neighbours together, in place, while they fit within grain. Each group gets one value.
func (r *Reducer) Blur(bursts []semantic.Burst, grain int64) []semantic.Burst {
	out := bursts[:0]
	for i := 0; i < len(bursts); {
		joined := bursts[i]
		i++
		if i < len(bursts) && bursts[i].End-joined.Begin <= grain {
			r.Add(joined.Value, float64(joined.End-joined.Begin))
			for ; i < len(bursts) && bursts[i].End-joined.Begin <= grain; i++ {
				r.Add(bursts[i].Value, float64(bursts[i].End-bursts[i].Begin))
			}
			joined = semantic.Burst{Begin: joined.Begin, End: bursts[i-1].End, Value: r.Take()}
		}
		if last := len(out) - 1; last >= 0 && out[last].Value == joined.Value {
			out[last].End = joined.End
		} else {
			out = append(out, joined)
		}
	}
	return out
}
