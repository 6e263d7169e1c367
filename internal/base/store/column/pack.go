package column

import "encoding/binary"

// Eight values fill whole bytes at any width, so the packers for narrow columns
// take eight at a time, and return the room and the values that are left. They
// join values by multiplying, which costs less than a variable shift and lets
// one subtraction remove the column's lowest value from all of them.

// bounds returns the lowest and the highest of some values.
func bounds(values []int64) (low, high int64) {
	low, high = values[0], values[0]
	for ; len(values) > 8; values = values[8:] {
		v := (*[8]int64)(values)
		low = min(low, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7])
		high = max(high, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7])
	}
	for _, v := range values {
		low, high = min(low, v), max(high, v)
	}
	return low, high
}

// packEights packs values of up to 8 bits.
func packEights(out []byte, values []int64, low int64, width uint) ([]byte, []int64) {
	m := int64(1) << width
	m2 := m * m
	m4 := m2 * m2
	lows := low * (1 + m) * (1 + m2) * (1 + m4)
	for len(values) >= 8 {
		v := (*[8]int64)(values)
		all := v[0] + v[1]*m + (v[2]+v[3]*m)*m2 + (v[4]+v[5]*m+(v[6]+v[7]*m)*m2)*m4
		binary.LittleEndian.PutUint64(out, uint64(all-lows))
		out = out[width:]
		values = values[8:]
	}
	return out, values
}

// packFours packs values of 9 to 16 bits.
func packFours(out []byte, values []int64, low int64, width uint) ([]byte, []int64) {
	m := int64(1) << width
	m2 := m * m
	lows := low * (1 + m) * (1 + m2)
	for len(values) >= 8 {
		v := (*[8]int64)(values)
		a := uint64(v[0] + v[1]*m + (v[2]+v[3]*m)*m2 - lows)
		b := uint64(v[4] + v[5]*m + (v[6]+v[7]*m)*m2 - lows)
		binary.LittleEndian.PutUint64(out, a+b*uint64(m2*m2))
		binary.LittleEndian.PutUint64(out[8:], b>>((64-4*width)&63))
		out = out[width:]
		values = values[8:]
	}
	return out, values
}

// packPairs packs values of which two fit in [maxPacked] bits.
func packPairs(out []byte, values []int64, low int64, width uint) ([]byte, []int64) {
	m := int64(1) << width
	lows := low * (1 + m)
	var w bitWriter
	whole := len(values) &^ 7
	for i := 1; i < whole; i += 2 {
		w = w.put(out, uint64(values[i-1]+values[i]*m-lows), 2*width)
	}
	return out[w.at:], values[whole:]
}

// packSingly packs values of any width, one at a time.
func packSingly(out []byte, values []int64, low int64, width uint) {
	if width == 64 {
		for i, v := range values {
			binary.LittleEndian.PutUint64(out[8*i:], uint64(v-low))
		}
		return
	}
	var w bitWriter
	for _, v := range values {
		w = w.put(out, uint64(v-low), width)
	}
}

// A bitWriter is passed by value, which keeps it in registers.
type bitWriter struct {
	at      uint   // the byte being filled
	filled  uint   // its bits so far
	pending uint64 // and their value
}

// put writes up to [maxPacked] bits.
func (w bitWriter) put(out []byte, value uint64, width uint) bitWriter {
	word := w.pending | value<<(w.filled&63)
	filled := w.filled + width
	binary.LittleEndian.PutUint64(out[w.at:w.at+8], word)
	return bitWriter{at: w.at + filled/8, filled: filled % 8, pending: word >> (filled & 56)}
}
