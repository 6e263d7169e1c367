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
	cell          int // among the ledger's
	length, value float64
}

// A finished cell has its value, but not yet its place in the table.
type finished struct {
	address
	value float64
}

// A ledger gathers the cells of one row after another.
//
// A scale may have a billion bins of which a row touches ten, so cells are found
// by hashing. This happens once for each piece, where a Go map would cost more
// than all the rest together; hence the small open-addressed index.
type ledger struct {
	statistic *statistic
	units     *units

	cells  []tally
	index  []int32 // positions in cells, plus 1; its length is a power of two
	shift  uint8   // leaves of a hash the bits that index needs
	pieces []piece // not yet gathered
	full   bool    // a cell was refused, so the others are wrong
}

const (
	pieceBatch = 512 // stays in the fastest cache
	minIndex   = 256
)

func newLedger(s *statistic, u *units) *ledger {
	l := &ledger{statistic: s, units: u, pieces: make([]piece, 0, pieceBatch)}
	l.reindex(minIndex)
	return l
}

// add books a piece to the cell at an address.
func (l *ledger) add(a address, length, value float64) {
	cell := int(l.index[l.hash(a)]) - 1
	if cell < 0 || l.cells[cell].address != a {
		cell = l.cell(a)
	}
	if l.pieces = append(l.pieces, piece{cell, length, value}); len(l.pieces) == pieceBatch {
		l.flush()
	}
}

// hash multiplies by the golden ratio, which spreads consecutive bins evenly.
func (l *ledger) hash(a address) uint64 {
	return (uint64(a.column)*0x9E3779B97F4A7C15 + uint64(a.plane)*0xC13FA9A902A6328F) >> (l.shift & 63)
}

// cell returns the position of the cell at an address, which from now on exists.
func (l *ledger) cell(a address) int {
	slot := l.slot(a)
	if *slot != 0 {
		return int(*slot) - 1
	}
	if len(l.cells) == mostInRow {
		l.full = true
		return 0
	}
	l.cells = append(l.cells, tally{address: a})
	if *slot = int32(len(l.cells)); 4*len(l.cells) > len(l.index) {
		l.reindex(2 * len(l.index))
	}
	return len(l.cells) - 1
}

// slot returns the entry of the index that has an address, or is free for it.
func (l *ledger) slot(a address) *int32 {
	for i := l.hash(a); ; i = (i + 1) & uint64(len(l.index)-1) {
		if slot := &l.index[i]; *slot == 0 || l.cells[*slot-1].address == a {
			return slot
		}
	}
}

func (l *ledger) reindex(size int) {
	l.index = slices.Grow(l.index[:0], size)[:size]
	clear(l.index)
	l.shift = uint8(64 - bits.TrailingZeros(uint(size)))
	for i := range l.cells {
		*l.slot(l.cells[i].address) = int32(i + 1)
	}
}

func (l *ledger) flush() {
	l.statistic.gather(l.cells, l.pieces, l.units)
	l.pieces = l.pieces[:0]
}

// close returns the row's cells by plane and column, and starts the next row.
func (l *ledger) close() []finished {
	l.flush()
	slices.SortFunc(l.cells, func(a, b tally) int { return a.compare(b.address) })
	done := make([]finished, 0, len(l.cells))
	for rest := l.cells; len(rest) > 0; {
		var row sums // of one plane
		n := 0
		for ; n < len(rest) && rest[n].plane == rest[0].plane; n++ {
			row.sum += rest[n].sum
		}
		for i := range rest[:n] {
			done = append(done, finished{rest[i].address, l.statistic.value(rest[i].sums, row, l.units)})
		}
		rest = rest[n:]
	}
	l.cells = l.cells[:0]
	l.reindex(minIndex)
	return done
}
