package summary

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/base/store/column"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/semantic"
)

// A codec writes or reads the parts of one block, in their order: the children
// and the totals, which a leaf lacks, and then the bursts.
type codec struct {
	bytes   []byte
	rest    column.Reader // what has not been read
	columns column.Set
	bursts  []semantic.Burst
	totals  Totals
}

func (c *codec) reset() { c.bytes = c.bytes[:0] }

func (c *codec) load(p *pile.Pile, block pile.Ref) (err error) {
	c.bytes, err = p.Append(c.bytes[:0], block)
	c.bytes = append(c.bytes, make([]byte, column.Padding)...)
	c.rest = c.bytes
	return err
}

func (c *codec) putInt(n int64) { c.bytes = binary.AppendVarint(c.bytes, n) }

func (c *codec) int() int64 {
	n, size := binary.Varint(c.rest)
	c.rest = c.rest[size:]
	return n
}

func (c *codec) putFloat(x float64) {
	c.bytes = binary.LittleEndian.AppendUint64(c.bytes, math.Float64bits(x))
}

func (c *codec) float() float64 {
	bits := binary.LittleEndian.Uint64(c.rest)
	c.rest = c.rest[8:]
	return math.Float64frombits(bits)
}

func (c *codec) putBool(b bool) {
	if b {
		c.putInt(1)
	} else {
		c.putInt(0)
	}
}

func (c *codec) putChildren(children []node) {
	c.putInt(int64(len(children)))
	for _, n := range children {
		c.putInt(n.end - n.begin)
		c.putInt(int64(n.height))
		c.putInt(n.block.Offset)
		c.putInt(int64(n.block.Size))
		c.putInt(int64(n.block.Checksum))
	}
}

// appendChildren appends the children of a node that begins at a time.
func (c *codec) appendChildren(children []node, begin int64) []node {
	for range c.int() {
		n := node{begin: begin}
		n.end = begin + c.int()
		n.height = int(c.int())
		n.block.Offset = c.int()
		n.block.Size = uint32(c.int())
		n.block.Checksum = uint32(c.int())
		children = append(children, n)
		begin = n.end
	}
	return children
}

func (c *codec) putTotals(t *Totals) {
	c.putFloat(t.Low)
	c.putFloat(t.High)
	c.putBool(t.HasZero)
	c.putBool(t.irregular)
	c.putInt(int64(len(t.Values)))
	for _, s := range t.Values {
		c.putFloat(s.Value)
		c.putInt(s.Time)
		c.putInt(s.Bursts)
	}
}

// readTotals returns totals that are valid until the next call.
func (c *codec) readTotals() *Totals {
	t := &c.totals
	t.Low = c.float()
	t.High = c.float()
	t.HasZero = c.int() != 0
	t.irregular = c.int() != 0
	t.Values = t.Values[:0]
	for range c.int() {
		t.Values = append(t.Values, Subtotal{Value: c.float(), Time: c.int(), Bursts: c.int()})
	}
	return t
}

// These are the forms of a block's values. Most windows have whole ones, or times
// in microseconds, which pack into a few bits.
const (
	wholeValues = iota
	thousandths
	floatValues
	floatsAndIntegers
)

// putBursts packs bursts as columns: lengths, values and, if some values are
// rounded, the integers behind them.
func (c *codec) putBursts(bursts []semantic.Burst) {
	var lengths, values, integers []int64
	c.columns.Resize(len(bursts), &lengths, &values, &integers)
	for i := range bursts {
		lengths[i] = bursts[i].End - bursts[i].Begin
	}
	form := wholeValues
	switch {
	case asWhole(values, bursts):
	case asThousandths(values, bursts):
		form = thousandths
	default:
		form = asFloats(values, bursts)
	}
	c.putInt(int64(len(bursts)))
	c.putInt(int64(form))
	c.bytes = column.Append(c.bytes, lengths)
	c.bytes = column.Append(c.bytes, values)
	if form == floatsAndIntegers {
		for i := range bursts {
			integers[i], _ = bursts[i].Integer()
		}
		c.bytes = column.Append(c.bytes, integers)
	}
}

// maxScaled keeps the values that may be rounded out of the first two forms.
const maxScaled = 1 << 52

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }

func asWhole(values []int64, bursts []semantic.Burst) (ok bool) {
	for i := range bursts {
		v := bursts[i].Value
		values[i] = int64(v)
		if !sameBits(float64(values[i]), v) || math.Abs(v) > maxScaled {
			return false
		}
	}
	return true
}

func asThousandths(values []int64, bursts []semantic.Burst) (ok bool) {
	for i := range bursts {
		v := bursts[i].Value
		values[i] = int64(v*1000 + 0.5)
		if !sameBits(float64(values[i])/1000, v) || math.Abs(v) > maxScaled/1000 {
			return false
		}
	}
	return true
}

func asFloats(values []int64, bursts []semantic.Burst) (form int) {
	form = floatValues
	for i := range bursts {
		values[i] = int64(math.Float64bits(bursts[i].Value))
		if _, isRounded := bursts[i].Integer(); isRounded {
			form = floatsAndIntegers
		}
	}
	return form
}

// readBursts returns the bursts of a node that begins at a time. They are valid until the next call.
func (c *codec) readBursts(begin int64) []semantic.Burst {
	count := int(c.int())
	form := c.int()
	var lengths, values, integers []int64
	c.columns.Resize(count, &lengths, &values, &integers)
	c.rest.Read(lengths)
	c.rest.Read(values)
	c.bursts = slices.Grow(c.bursts[:0], count)[:count]
	for i := range c.bursts {
		value := float64(values[i])
		if form == thousandths {
			value /= 1000
		} else if form != wholeValues {
			value = math.Float64frombits(uint64(values[i]))
		}
		c.bursts[i] = semantic.Burst{Begin: begin, End: begin + lengths[i], Value: value}
		begin += lengths[i]
	}
	if form == floatsAndIntegers {
		c.rest.Read(integers)
		for i, integer := range integers {
			if integer != 0 {
				c.bursts[i].SetInteger(integer)
			}
		}
	}
	return c.bursts
}
