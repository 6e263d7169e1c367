package gunzip

import "math/bits"

const (
	longestCode = 15
	tableBits   = 11

	endOfBlock   = 256
	mostLengths  = 286 // symbols: the literals, the end of a block, and lengths of matches
	mostDistance = 30
)

// An entry is the meaning of a symbol, and in a table the size of its code too:
//
//	bits 0-5    the size of the code and the extra bits after it
//	bit  6, 7   isLiteral, isMatch; neither for anything rare
//	bits 8-13   the size of the code
//	bits 16-31  the literal, or the number to which the extra bits are added
type entry uint32

const (
	isLiteral entry = 1 << 6
	isMatch   entry = 1 << 7
)

func (e entry) size() uint { return uint(e) & 63 }
func (e entry) base() int  { return int(e >> 16) }

// number returns the length or distance whose code starts some bits.
func (e entry) number(bits uint64) int {
	return e.base() + int(bits&^(^uint64(0)<<e.size())>>(e>>8&63))
}

// The meanings of symbols, with the two of each kind that have a fixed code but none.
var lengthSymbols, distanceSymbols = func() (lengths [mostLengths + 2]entry, distances [mostDistance + 2]entry) {
	for i := range entry(endOfBlock) {
		lengths[i] = i<<16 | isLiteral
	}
	// Each symbol starts where the last one ends, and extra bits grow by groups.
	fill := func(symbols []entry, base entry, group int) {
		for i := range symbols {
			extra := entry(max(0, i/group-1))
			symbols[i], base = base<<16|isMatch|extra, base+1<<extra
		}
	}
	fill(lengths[endOfBlock+1:mostLengths], 3, 4)
	lengths[mostLengths-1] = 258<<16 | isMatch
	fill(distances[:mostDistance], 1, 2)
	return lengths, distances
}()

// A code is a canonical Huffman code.
type code struct {
	table   [1 << tableBits]entry   // by the next bits; 0 for a longer code
	counts  [longestCode + 1]int    // of each size
	symbols [mostLengths + 2]uint16 // in the order of their codes
}

// build makes the code in which symbols have these sizes, and reports whether
// there is one. Without meanings, it has no table.
func (c *code) build(sizes []uint8, meanings []entry) bool {
	clear(c.counts[:])
	for _, size := range sizes {
		c.counts[size]++
	}
	c.counts[0] = 0
	var nextCode, nextPlace [longestCode + 1]int
	for size := 1; size <= longestCode; size++ {
		nextCode[size] = (nextCode[size-1] + c.counts[size-1]) << 1
		nextPlace[size] = nextPlace[size-1] + c.counts[size-1]
		if nextCode[size]+c.counts[size] > 1<<size {
			return false
		}
	}
	clear(c.table[:])
	for symbol, size := range sizes {
		if size == 0 {
			continue
		}
		if meanings != nil && size <= tableBits {
			e := meanings[symbol] + entry(size)<<8 + entry(size)
			for i := int(bits.Reverse16(uint16(nextCode[size])) >> (16 - size)); i < len(c.table); i += 1 << size {
				c.table[i] = e
			}
		}
		c.symbols[nextPlace[size]] = uint16(symbol)
		nextCode[size]++
		nextPlace[size]++
	}
	return true
}

// symbol reads a symbol bit by bit.
func (r *Reader) symbol(c *code) int {
	offset, place := 0, 0 // from the first code of this size, and of its symbol
	for _, count := range c.counts[1:] {
		if offset = offset<<1 | int(r.take(1)); offset < count {
			return int(c.symbols[place+offset])
		}
		offset, place = offset-count, place+count
	}
	r.fail(errBlock)
	return 0
}

func (r *Reader) useCodes(lengths, distances []uint8) {
	if !r.lengths.build(lengths, lengthSymbols[:]) || !r.distances.build(distances, distanceSymbols[:]) {
		r.fail(errBlock)
	}
}

func (r *Reader) useFixedCodes() {
	var sizes []uint8
	for _, run := range [][2]uint8{{144, 8}, {112, 9}, {24, 7}, {8, 8}, {32, 5}} {
		for range run[0] {
			sizes = append(sizes, run[1])
		}
	}
	r.useCodes(sizes[:len(lengthSymbols)], sizes[len(lengthSymbols):])
}

// readCodes reads the sizes of a block's codes, which have a code themselves.
func (r *Reader) readCodes() {
	lengths, distances, listed := int(r.take(5))+257, int(r.take(5))+1, r.take(4)+4
	order := [...]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var sizeSizes [len(order)]uint8
	for _, symbol := range order[:listed] {
		sizeSizes[symbol] = uint8(r.take(3))
	}
	if lengths > mostLengths || distances > mostDistance || !r.lengths.build(sizeSizes[:], nil) {
		r.fail(errBlock)
	}
	sizes := make([]uint8, 0, 512)
	for len(sizes) < lengths+distances && r.err == nil {
		size, times := uint8(0), int64(1)
		switch symbol := r.symbol(&r.lengths); {
		case symbol < 16:
			size = uint8(symbol)
		case symbol == 17:
			times = 3 + r.take(3)
		case symbol == 18:
			times = 11 + r.take(7)
		case len(sizes) > 0:
			size, times = sizes[len(sizes)-1], 3+r.take(2)
		default:
			r.fail(errBlock)
		}
		for range times {
			sizes = append(sizes, size)
		}
	}
	if len(sizes) != lengths+distances {
		r.fail(errBlock)
		return
	}
	r.useCodes(sizes[:lengths], sizes[lengths:])
}
