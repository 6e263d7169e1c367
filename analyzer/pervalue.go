package analyzer

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/base/summary"
	"github.com/prvlens/prvlens/internal/base/wideint"
	"github.com/prvlens/prvlens/semantic"
)

// A scale with a bin for each value cannot compute bins, since its values may be
// addresses or hashes. So it numbers the values as it meets them, which also
// spares it the pass that fits a scale, and puts them in order at the end.

const (
	// firstNumbered is the first id that is given out. A smaller whole value is its own id.
	firstNumbered = 1 << 13
	// maxUnnamed is the number of values without a name beyond which ranges serve better.
	maxUnnamed = 10_000
)

var errTooManyValues = errors.New("too many values for a bin each")

// A distinct value is what tells two bursts apart.
type distinct struct {
	value   float64
	integer int64 // all the digits of a value that may be rounded, or 0
}

// A numbered source has the id of each value in its place.
type numbered struct {
	semantic.Source
	labeler *semantic.Labeler
	label   func(float64) string

	mu      sync.Mutex
	ids     map[distinct]float64
	values  []distinct // from firstNumbered on
	unnamed int
}

// Bursts implements [semantic.Source].
func (n *numbered) Bursts(ctx context.Context, row int, from, to int64) iter.Seq2[[]semantic.Burst, error] {
	return n.Walk(ctx, row, from, to, nil)
}

// Walk implements [summary.Walker]. Of the totals that it offers, only the subtotals are numbered.
func (n *numbered) Walk(ctx context.Context, row int, from, to int64, take summary.Take) iter.Seq2[[]semantic.Burst, error] {
	return func(yield func([]semantic.Burst, error) bool) {
		seen := map[distinct]float64{} // spares most bursts the lock
		takeNumbered := func(t *summary.Totals) bool {
			// After an error the bursts are read, which gives the same error.
			return take != nil && n.numberSubtotals(t.Values, seen) == nil && take(t)
		}
		for batch, err := range summary.Walk(ctx, n.Source, row, from, to, takeNumbered) {
			if err == nil {
				err = n.number(batch, seen)
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

// number replaces the values of a batch by their ids.
func (n *numbered) number(batch []semantic.Burst, seen map[distinct]float64) error {
	for i := range batch {
		b := &batch[i]
		if b.Value >= 0 && b.Value < firstNumbered && b.Value == float64(int32(b.Value)) {
			continue
		}
		key := distinct{value: b.Value}
		key.integer, _ = b.Integer()
		id, ok := seen[key]
		if !ok {
			var err error
			id, err = n.id(key)
			if err != nil {
				return err
			}
			seen[key] = id
		}
		b.Value = id
	}
	return nil
}

func (n *numbered) numberSubtotals(subtotals []summary.Subtotal, seen map[distinct]float64) error {
	for i := range subtotals {
		burst := [1]semantic.Burst{{Value: subtotals[i].Value}}
		if err := n.number(burst[:], seen); err != nil {
			return err
		}
		subtotals[i].Value = burst[0].Value
	}
	return nil
}

func (n *numbered) id(key distinct) (float64, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if id, ok := n.ids[key]; ok {
		return id, nil
	}
	if _, named := n.labeler.Name(key.value); !named {
		n.unnamed++
	}
	if n.unnamed > maxUnnamed {
		return 0, errTooManyValues
	}
	id := float64(firstNumbered + len(n.values))
	n.ids[key] = id
	n.values = append(n.values, key)
	return id, nil
}

// bins returns the bins in which the index of a value is its id, less that of the first bin.
func (n *numbered) bins(s Scale) Bins {
	b := Bins{Min: 1, Max: maxBins, Delta: 1, Count: maxBins, PerValue: true}
	if s.FitZero {
		b.Min = 0
	}
	return b
}

// heading returns the heading of the value with an id, without its Index.
func (n *numbered) heading(id int64) Heading {
	key := distinct{value: float64(id)}
	if id >= firstNumbered {
		key = n.values[id-firstNumbered]
	}
	h := Heading{Label: n.label(key.value), Low: key.value, High: key.value}
	if value, isCode := n.labeler.Decode(key.value); isCode {
		h.Exact = &value
	} else if key.integer != 0 {
		h.Exact = &semantic.EventValue{Number: key.integer}
		h.Label = h.Exact.Label()
	}
	return h
}

func columnOf(c *finished) *int64 { return &c.column }
func planeOf(c *finished) *int64  { return &c.plane }

// renumber replaces the id that coordinate points to in each cell, given the values that those ids stand for.
func (n *numbered) renumber(rows [][]finished, values []distinct, ids Bins, coordinate func(*finished) *int64) error {
	own := make([]int64, len(values))
	for i, value := range values {
		id, err := n.id(value)
		if err != nil {
			return err
		}
		own[i] = int64(id - ids.Min)
	}
	first := firstNumbered - int64(ids.Min)
	for _, cells := range rows {
		for i := range cells {
			if index := coordinate(&cells[i]); *index >= first {
				*index = own[*index-first]
			}
		}
	}
	return nil
}

// arrange orders the values that have a cell. It replaces the id that coordinate
// points to in each cell by a position, and returns the headings and their bins.
func (n *numbered) arrange(rows [][]finished, ids Bins, coordinate func(*finished) *int64) ([]Heading, Bins) {
	positions := map[int64]int64{}
	for _, cells := range rows {
		for i := range cells {
			positions[*coordinate(&cells[i])] = 0
		}
	}
	var headings []Heading
	for index := range positions {
		h := n.heading(index + int64(ids.Min))
		h.Index = index
		headings = append(headings, h)
	}
	slices.SortFunc(headings, compareValues)
	for i := range headings {
		positions[headings[i].Index] = int64(i)
		headings[i].Index = int64(i)
	}
	for _, cells := range rows {
		for i := range cells {
			index := coordinate(&cells[i])
			*index = positions[*index]
		}
		slices.SortFunc(cells, func(a, b finished) int { return a.compare(b.address) })
	}
	count := int64(max(1, len(headings)))
	return headings, Bins{Max: float64(count - 1), Delta: 1, Count: count, PerValue: true}
}

// compareValues orders headings by number. Of equal numbers, the one without a code comes first.
func compareValues(a, b Heading) int {
	integer := func(h Heading) int64 {
		if h.Exact == nil {
			return int64(h.Low)
		}
		return h.Exact.Number
	}
	isCode := func(h Heading) int {
		if wideint.IsCode(h.Low) {
			return 1
		}
		return 0
	}
	return cmp.Or(
		cmp.Compare(a.Number(), b.Number()),
		cmp.Compare(integer(a), integer(b)),
		cmp.Compare(isCode(a), isCode(b)),
		cmp.Compare(a.Label, b.Label),
	)
}
