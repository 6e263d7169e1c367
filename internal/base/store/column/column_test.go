package column

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEveryWidthAndLength(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	for width := range 65 {
		for _, count := range []int{0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 64, 301} {
			values, base := make([]int64, count), int64(dice.Uint64())>>dice.IntN(64)
			for i := range values {
				values[i] = base + int64(dice.Uint64()>>(64-width))
			}
			roundTrip(t, values)
		}
	}
	roundTrip(t, []int64{math.MinInt64, math.MaxInt64, 0, -1, math.MaxInt64, math.MinInt64, 1, 2, 3})
}

func roundTrip(t *testing.T, values []int64) {
	t.Helper()
	data := Append(Append(nil, values), values)
	data = AppendInt(AppendDeltas(data, slices.Clone(values)), -7)
	r := Reader(append(data, make([]byte, Padding)...))
	plain, deltas := make([]int64, len(values)), make([]int64, len(values))
	r.Skip(len(values))
	r.Read(plain)
	r.ReadDeltas(deltas)
	if last := r.Int(); !slices.Equal(plain, values) || !slices.Equal(deltas, values) || last != -7 || len(r) != Padding {
		t.Fatalf("wrote %v\nread  %v\nand   %v\nthen %d, with %d bytes left", values, plain, deltas, last, len(r))
	}
}

func TestRegularColumnsTakeNoRoom(t *testing.T) {
	steps := make([]int64, 1000)
	for i := range steps {
		steps[i] = 1e12 + 50*int64(i)
	}
	if size := len(AppendDeltas(Append(nil, slices.Repeat([]int64{1e12}, 1000)), steps)); size > 20 {
		t.Errorf("a constant column and one of equal steps take %d bytes", size)
	}
}
