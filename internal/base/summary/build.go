package summary

import (
	"sync"

	"github.com/prvlens/prvlens/internal/base/drawmode"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/semantic"
)

// A builder makes the tree of one row as its bursts go by.
type builder struct {
	pile     *pile.Pile
	reducer  drawmode.Reducer
	onGrowth func(roots []node) // is called now and then, and at the end

	open  [maxHeight]openNode // by height
	codec codec
	adder adder
}

// An openNode is what the next node of a height will be made of.
type openNode struct {
	bursts   []semantic.Burst
	children []node
	totals   []Totals // of the children, unless they are leaves
}

const (
	// maxHeight is that of a tree of more bursts than any trace has.
	maxHeight = 32
	// growthHeight is that of the nodes whose completion is worth showing.
	growthHeight = 3
)

var builders = sync.Pool{New: func() any { return new(builder) }}

func newBuilder(p *pile.Pile, mode drawmode.Mode) *builder {
	b := builders.Get().(*builder)
	b.pile = p
	b.reducer.Reset(mode)
	return b
}

func (b *builder) release() {
	for height := range b.open {
		b.open[height].clear()
	}
	b.pile = nil
	b.onGrowth = nil
	builders.Put(b)
}

func (o *openNode) clear() {
	o.bursts = o.bursts[:0]
	o.children = o.children[:0]
	o.totals = o.totals[:0]
}

func (b *builder) add(batch []semantic.Burst) error {
	leaf := &b.open[0]
	for len(batch) > 0 {
		n := min(len(batch), leafBursts-len(leaf.bursts))
		leaf.bursts = append(leaf.bursts, batch[:n]...)
		batch = batch[n:]
		if len(leaf.bursts) < leafBursts {
			break
		}
		if err := b.closeFull(); err != nil {
			return err
		}
	}
	return nil
}

// closeFull closes the leaf, and then every node that this fills.
func (b *builder) closeFull() error {
	height := 0
	for ; height == 0 || len(b.open[height].children) == fanOut; height++ {
		if err := b.close(height); err != nil {
			return err
		}
	}
	if height > growthHeight {
		b.onGrowth(b.roots())
	}
	return nil
}

// finish closes what is left of each height, until one root remains.
func (b *builder) finish() error {
	for height := 0; len(b.open[0].bursts) > 0 || len(b.roots()) > 1; height++ {
		if len(b.open[height].bursts) == 0 {
			continue
		}
		if err := b.close(height); err != nil {
			return err
		}
	}
	if roots := b.roots(); len(roots) > 0 {
		b.onGrowth(roots)
	}
	return nil
}

// roots returns the nodes that have no parent yet, in the order of time.
func (b *builder) roots() (roots []node) {
	for height := maxHeight - 1; height > 0; height-- {
		roots = append(roots, b.open[height].children...)
	}
	return roots
}

// close writes the open node of a height, and adds it to the one above.
func (b *builder) close(height int) (err error) {
	o, parent := &b.open[height], &b.open[height+1]
	n := node{begin: o.bursts[0].Begin, end: o.bursts[len(o.bursts)-1].End, height: height}
	b.codec.reset()
	if height > 0 {
		if height == 1 {
			b.adder.addBursts(o.bursts)
		}
		for i := range o.totals {
			b.adder.addTotals(&o.totals[i])
		}
		totals := b.adder.take()
		b.codec.putChildren(o.children)
		b.codec.putTotals(&totals)
		parent.totals = append(parent.totals, totals)
		o.bursts = b.reducer.Blur(o.bursts, n.grain())
	}
	b.codec.putBursts(o.bursts)
	n.block, err = b.pile.Add(b.codec.bytes)
	parent.children = append(parent.children, n)
	parent.bursts = append(parent.bursts, o.bursts...)
	o.clear()
	return err
}
