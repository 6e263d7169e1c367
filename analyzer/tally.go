package analyzer

import (
	"cmp"
	"math/bits"
	"slices"
)

// An address is the place of a cell in its row.
type address struct{ plane, column int64 }

func (a address) compare(b address) int {
	return cmp.Or(cmp.Compare(a.plane, b.plane), cmp.Compare(a.column, b.column))
}

// sums is what a statistic keeps of a cell's pieces.
type sums struct{ sum, weight, squares float64 }

// A tally is a cell that is being filled.
type tally struct {
	address
	sums
}

// A piece is a stretch of a row over which no window changes, or a message.
type piece struct {
	cell          int // the position among the accumulator's cells
	length, value float64
	count         float64 // 1, unless the piece is the subtotal of several
}

// A finished cell has its value, but not yet its place in the table.
type finished struct {
	address
	value float64
}

// An accumulator gathers the cells of one row after another.
//
// A scale may have a billion bins of which a row touches ten, so cells are found
// by hashing. This happens once for each piece, where a Go map would cost more
// than all the rest together; hence the small open-addressed index.
type accumulator struct {
	statistic *statistic
	units     *units

	cells  []tally
	index  []int32 // positions in cells, or noCell; its length is a power of two
	shift  uint8   // reduces a hash to the bits that index needs
	pieces []piece // not yet gathered
	full   bool    // a cell was refused, so the others are wrong
}

const (
	pieceBatch = 512 // stays in the fastest cache
	minIndex   = 256
	noCell     = -1
)

func newAccumulator(s *statistic, u *units) *accumulator {
	acc := &accumulator{statistic: s, units: u, pieces: make([]piece, 0, pieceBatch)}
	acc.reindex(minIndex)
	return acc
}

// add adds a piece to the cell at an address.
func (acc *accumulator) add(a address, length, value float64) { acc.addSeveral(a, length, value, 1) }

// addSeveral adds the subtotal of some pieces with one value.
func (acc *accumulator) addSeveral(a address, length, value, count float64) {
	cell := int(acc.index[acc.hash(a)])
	if cell == noCell || acc.cells[cell].address != a {
		cell = acc.cell(a)
	}
	acc.pieces = append(acc.pieces, piece{cell: cell, length: length, value: value, count: count})
	if len(acc.pieces) == pieceBatch {
		acc.flush()
	}
}

// hash multiplies by the golden ratio, which spreads consecutive bins evenly.
func (acc *accumulator) hash(a address) uint64 {
	return (uint64(a.column)*0x9E3779B97F4A7C15 + uint64(a.plane)*0xC13FA9A902A6328F) >> (acc.shift & 63)
}

// cell returns the position of the cell at an address, which from now on exists.
func (acc *accumulator) cell(a address) int {
	slot := acc.slot(a)
	if *slot != noCell {
		return int(*slot)
	}
	if len(acc.cells) == maxInRow {
		acc.full = true
		return 0
	}
	*slot = int32(len(acc.cells))
	acc.cells = append(acc.cells, tally{address: a})
	if 4*len(acc.cells) > len(acc.index) {
		acc.reindex(2 * len(acc.index))
	}
	return len(acc.cells) - 1
}

// slot returns the entry of the index that has an address, or is free for it.
func (acc *accumulator) slot(a address) *int32 {
	for i := acc.hash(a); ; i = (i + 1) & uint64(len(acc.index)-1) {
		if slot := &acc.index[i]; *slot == noCell || acc.cells[*slot].address == a {
			return slot
		}
	}
}

func (acc *accumulator) reindex(size int) {
	acc.index = slices.Grow(acc.index[:0], size)[:size]
	for i := range acc.index {
		acc.index[i] = noCell
	}
	acc.shift = uint8(64 - bits.TrailingZeros(uint(size)))
	for i := range acc.cells {
		*acc.slot(acc.cells[i].address) = int32(i)
	}
}

func (acc *accumulator) flush() {
	acc.statistic.gather(acc.cells, acc.pieces, acc.units)
	acc.pieces = acc.pieces[:0]
}

// close returns the row's cells by plane and column, and starts the next row.
func (acc *accumulator) close() []finished {
	acc.flush()
	slices.SortFunc(acc.cells, func(a, b tally) int { return a.compare(b.address) })
	done := make([]finished, 0, len(acc.cells))
	for rest := acc.cells; len(rest) > 0; {
		var row sums // of one plane
		n := 0
		for ; n < len(rest) && rest[n].plane == rest[0].plane; n++ {
			row.sum += rest[n].sum
		}
		for i := range rest[:n] {
			value := acc.statistic.value(rest[i].sums, row, acc.units)
			done = append(done, finished{address: rest[i].address, value: value})
		}
		rest = rest[n:]
	}
	acc.cells = acc.cells[:0]
	acc.reindex(minIndex)
	return done
}
