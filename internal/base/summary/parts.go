package summary

import (
	"context"
	"iter"
	"math/bits"

	"github.com/prvlens/prvlens/semantic"
)

// A Part is one of some equal parts of a summary, which several processes make side by side.
//
// The rows are laid end to end and cut into equal lengths. So a part has some whole
// rows, and perhaps the end of the row before them and the start of the one after.
type Part struct{ Index, Count int }

// A stretch is what a part has of one row.
type stretch struct {
	row      int
	from, to int64
	isLast   bool
}

// stretches returns the part's share of some rows that end at a time.
func (p Part) stretches(rows int, end int64) (stretches []stretch) {
	first, last := p.Index*rows, (p.Index+1)*rows // in Count-ths of a row
	for row := first / p.Count; row*p.Count < last; row++ {
		from := max(first-row*p.Count, 0)
		to := min(last-row*p.Count, p.Count)
		stretches = append(stretches, stretch{row: row, from: p.scale(end, from), to: p.scale(end, to), isLast: to == p.Count})
	}
	return stretches
}

// scale returns so many Count-ths of a time.
func (p Part) scale(time int64, parts int) int64 {
	high, low := bits.Mul64(uint64(time), uint64(parts))
	scaled, _ := bits.Div64(high, low, uint64(p.Count))
	return int64(scaled)
}

// bursts yields the bursts of a stretch. Those that lie across a cut belong to the stretch before it.
func (s stretch) bursts(ctx context.Context, src semantic.Source) iter.Seq2[[]semantic.Burst, error] {
	return func(yield func([]semantic.Burst, error) bool) {
		if s.from == s.to && !s.isLast {
			return
		}
		to := s.to
		if !s.isLast {
			to++
		}
		skipsOne := s.from > 0
		for batch, err := range src.Bursts(ctx, s.row, s.from, to) {
			if skipsOne && len(batch) > 0 {
				batch = batch[1:]
				skipsOne = false
			}
			if !yield(batch, err) {
				return
			}
		}
	}
}
