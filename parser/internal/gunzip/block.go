package gunzip

import (
	"encoding/binary"
	"io"
)

func (r *Reader) startBlock() {
	const stored, fixed, dynamic = 0, 1, 2
	if r.lastBlock {
		r.trailer()
		return
	}
	r.lastBlock, r.step = r.take(1) == 1, (*Reader).codedBlock
	switch r.take(2) {
	case stored:
		r.alignToByte()
		if r.stored, r.step = int(r.take(16)), (*Reader).storedBlock; r.stored != int(r.take(16))^0xffff {
			r.fail(errBlock)
		}
	case fixed:
		r.useFixedCodes()
	case dynamic:
		r.readCodes()
	default:
		r.fail(errBlock)
	}
}

func (r *Reader) storedBlock() {
	switch {
	case r.stored == 0:
		r.step = (*Reader).startBlock
	case r.count > 0:
		r.output[r.end] = byte(r.take(8))
		r.end, r.stored = r.end+1, r.stored-1
	case r.hasInput():
		n := copy(r.output[r.end:min(outputSize, r.end+r.stored)], r.input[r.at:r.filled])
		r.at, r.end, r.stored = r.at+n, r.end+n, r.stored-n
	default:
		r.fail(io.ErrUnexpectedEOF)
	}
}

// codedBlock decodes the common symbols that come next, and then one of any kind.
func (r *Reader) codedBlock() {
	if r.decodeCommon(); r.end >= outputSize {
		return
	}
	symbol := r.symbol(&r.lengths)
	switch e := lengthSymbols[symbol]; {
	case r.err != nil:
	case e&isLiteral != 0:
		r.output[r.end] = byte(symbol)
		r.end++
	case e&isMatch != 0:
		length := e.base() + int(r.take(e.size()))
		e = distanceSymbols[r.symbol(&r.distances)]
		distance := e.base() + int(r.take(e.size()))
		if e&isMatch == 0 || distance > r.end-r.floor {
			r.fail(errBlock)
		}
		for ; length > 0 && r.err == nil; length-- {
			r.output[r.end] = r.output[r.end-distance]
			r.end++
		}
	case symbol == endOfBlock:
		r.step = (*Reader).startBlock
	default:
		r.fail(errBlock)
	}
}

// decodeCommon decodes literals and sound matches whose codes are in the tables,
// while the input has a word left and the output has room. It calls nothing, so
// that its state stays in registers.
func (r *Reader) decodeCommon() {
	const mask = 1<<tableBits - 1
	bits, count, at, end := r.bits, r.count, r.at, r.end
	for at+8 <= r.filled && uint(end) < outputSize {
		// At least 56 bits, which cover three literals or a match. Those beyond
		// count are loaded again next time, and are the same.
		bits |= binary.LittleEndian.Uint64(r.input[at:at+8]) << (count & 63)
		at, count = at+int((63-count)>>3), count|56

		e := r.lengths.table[bits&mask]
		if e&isLiteral != 0 {
			r.output[end], end, bits, count = byte(e.base()), end+1, bits>>e.size(), count-e.size()
			if e = r.lengths.table[bits&mask]; e&isLiteral != 0 {
				r.output[end], end, bits, count = byte(e.base()), end+1, bits>>e.size(), count-e.size()
				if e = r.lengths.table[bits&mask]; e&isLiteral != 0 {
					r.output[end], end, bits, count = byte(e.base()), end+1, bits>>e.size(), count-e.size()
				}
			}
			continue
		}
		rest := bits >> e.size()
		d := r.distances.table[rest&mask]
		from := end - d.number(rest)
		if e&d&isMatch == 0 || from < r.floor {
			break
		}
		to := end
		end += e.number(bits)
		bits, count = rest>>d.size(), count-e.size()-d.size()

		// Copies run past the match, where later ones overwrite them.
		if to-from < 16 {
			for ; to < end; to, from = to+1, from+1 {
				r.output[to] = r.output[from]
			}
			continue
		}
		for ; to < end; to, from = to+32, from+32 {
			dst, src := (*[32]byte)(r.output[to:to+32]), (*[32]byte)(r.output[from:from+32])
			*(*[16]byte)(dst[:16]) = *(*[16]byte)(src[:16])
			*(*[16]byte)(dst[16:]) = *(*[16]byte)(src[16:])
		}
	}
	r.bits, r.count, r.at, r.end = bits&(1<<count-1), count, at, end
}
