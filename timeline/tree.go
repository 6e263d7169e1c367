package timeline

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/base/store/column"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline/internal/spill"
)

// A treeBuilder makes the tree of one row as its bursts go by.
type treeBuilder struct {
	pile    *spill.Pile
	tree    tree
	waiting [][]semantic.Burst // by level: what its next node will be made of
	codec   codec
	reducer reducer
	err     error
}

// maxLevels is the height of a tree of more bursts than any trace has.
const maxLevels = 32

var treeBuilders = sync.Pool{New: func() any { return &treeBuilder{waiting: make([][]semantic.Burst, maxLevels)} }}

func buildTree(bursts iter.Seq2[[]semantic.Burst, error], pile *spill.Pile, mode DrawMode) (tree, error) {
	b := treeBuilders.Get().(*treeBuilder)
	defer treeBuilders.Put(b)
	b.pile = pile
	b.tree = nil
	b.err = nil
	b.reducer.mode = mode
	for level := range b.waiting {
		b.waiting[level] = b.waiting[level][:0]
	}
	for batch, err := range bursts {
		if err != nil || b.err != nil {
			return nil, cmp.Or(err, b.err)
		}
		for len(batch) > 0 {
			n := min(len(batch), leafBursts-len(b.waiting[0]))
			b.waiting[0] = append(b.waiting[0], batch[:n]...)
			batch = batch[n:]
			if len(b.waiting[0]) == leafBursts {
				b.closeNode(0)
			}
		}
	}
	// Close what is left of each level, up to the first that has a single node.
	for level := 0; level == 0 || level <= len(b.tree) && len(b.tree[level-1]) > 1; level++ {
		if len(b.waiting[level]) > 0 {
			b.closeNode(level)
		}
	}
	return b.tree, b.err
}

// closeNode makes a node of the bursts that wait at a level, and passes them up.
func (b *treeBuilder) closeNode(level int) {
	bursts := b.waiting[level]
	n := node{begin: bursts[0].Begin, end: bursts[len(bursts)-1].End}
	if level > 0 {
		bursts = b.blur(bursts, n.grain())
	}
	saved, err := b.codec.save(b.pile, bursts)
	if err != nil {
		b.err = err
	}
	n.bursts = saved
	if level == len(b.tree) {
		b.tree = append(b.tree, nil)
	}
	b.tree[level] = append(b.tree[level], n)
	b.waiting[level+1] = append(b.waiting[level+1], bursts...)
	b.waiting[level] = bursts[:0]
	if len(b.tree[level])%fanOut == 0 {
		b.closeNode(level + 1)
	}
}

// blur runs neighbours together, in place, while they fit within grain.
func (b *treeBuilder) blur(bursts []semantic.Burst, grain int64) []semantic.Burst {
	out := bursts[:0]
	for i := 0; i < len(bursts); {
		joined := bursts[i]
		i++
		if i < len(bursts) && bursts[i].End-joined.Begin <= grain {
			b.reducer.add(joined.Value, float64(joined.End-joined.Begin))
			for ; i < len(bursts) && bursts[i].End-joined.Begin <= grain; i++ {
				b.reducer.add(bursts[i].Value, float64(bursts[i].End-bursts[i].Begin))
			}
			joined = semantic.Burst{Begin: joined.Begin, End: bursts[i-1].End, Value: b.reducer.take()}
		}
		if last := len(out) - 1; last >= 0 && out[last].Value == joined.Value {
			out[last].End = joined.End
		} else {
			out = append(out, joined)
		}
	}
	return out
}

// A codec packs the bursts of a node as columns: lengths, values and, if some
// values are rounded, the integers behind them.
type codec struct {
	bytes   []byte
	columns column.Set
	bursts  []semantic.Burst
}

var codecs = sync.Pool{New: func() any { return new(codec) }}

// These are the forms of a node's values. Most windows have whole ones, which pack into a few bits.
const (
	wholeValues = iota
	floatValues
	floatsAndIntegers
)

func (c *codec) save(pile *spill.Pile, bursts []semantic.Burst) (spill.Ref, error) {
	var lengths, values, integers []int64
	c.columns.Resize(len(bursts), &lengths, &values, &integers)
	form := wholeValues
	for i := range bursts {
		b := &bursts[i]
		lengths[i] = b.End - b.Begin
		values[i] = int64(b.Value)
		isWhole := math.Float64bits(float64(values[i])) == math.Float64bits(b.Value)
		if _, isRounded := b.Integer(); isRounded {
			form = floatsAndIntegers
		} else if !isWhole && form == wholeValues {
			form = floatValues
		}
	}
	if form != wholeValues {
		for i := range bursts {
			values[i] = int64(math.Float64bits(bursts[i].Value))
		}
	}
	c.bytes = column.AppendInt(c.bytes[:0], len(bursts))
	c.bytes = column.AppendInt(c.bytes, form)
	c.bytes = column.Append(c.bytes, lengths)
	c.bytes = column.Append(c.bytes, values)
	if form == floatsAndIntegers {
		for i := range bursts {
			integers[i], _ = bursts[i].Integer()
		}
		c.bytes = column.Append(c.bytes, integers)
	}
	return pile.Add(c.bytes)
}

// load returns the bursts of a node, which are valid until the next call.
func (c *codec) load(pile *spill.Pile, n node) (_ []semantic.Burst, err error) {
	c.bytes, err = pile.Append(c.bytes[:0], n.bursts)
	if err != nil {
		return nil, err
	}
	c.bytes = append(c.bytes, make([]byte, column.Padding)...)
	r := column.Reader(c.bytes)
	count := r.Int()
	form := r.Int()
	var lengths, values, integers []int64
	c.columns.Resize(count, &lengths, &values, &integers)
	r.Read(lengths)
	r.Read(values)
	c.bursts = slices.Grow(c.bursts[:0], count)[:count]
	reached := n.begin
	for i := range c.bursts {
		value := float64(values[i])
		if form != wholeValues {
			value = math.Float64frombits(uint64(values[i]))
		}
		c.bursts[i] = semantic.Burst{Begin: reached, End: reached + lengths[i], Value: value}
		reached += lengths[i]
	}
	if form == floatsAndIntegers {
		r.Read(integers)
		for i, integer := range integers {
			if integer != 0 {
				c.bursts[i].SetInteger(integer)
			}
		}
	}
	return c.bursts, nil
}
