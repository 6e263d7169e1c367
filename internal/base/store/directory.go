package store

import (
	"context"

	"github.com/prvlens/prvlens/internal/base/store/column"
)

// blockColumns are the fields of a list of blocks, as the directory of an index
// holds them. The directory lists the blocks of strings, and then for each
// thread its CPUs and its blocks of states, events and messages.
type blockColumns struct {
	min, offset                 []int64 // as deltas
	span, size, checksum, types []int64

	set column.Set
}

func (c *blockColumns) resize(count int) {
	c.set.Resize(count, &c.min, &c.offset, &c.span, &c.size, &c.checksum, &c.types)
}

func (c *blockColumns) appendThread(out []byte, t *Thread) []byte {
	out = column.AppendInt(out, len(t.CPUs))
	for _, cpu := range t.CPUs {
		out = column.AppendInt(out, int(cpu))
	}
	out = c.appendBlocks(out, t.States)
	out = c.appendBlocks(out, t.Events)
	return c.appendBlocks(out, t.Messages)
}

func (c *blockColumns) appendBlocks(out []byte, blocks []Block) []byte {
	c.resize(len(blocks))
	for i, b := range blocks {
		c.min[i] = b.Min
		c.offset[i] = b.offset
		c.span[i] = b.Max - b.Min
		c.size[i] = int64(b.size)
		c.checksum[i] = int64(b.checksum)
		c.types[i] = int64(b.types)
	}
	out = column.AppendInt(out, len(blocks))
	out = column.AppendDeltas(out, c.min)
	out = column.AppendDeltas(out, c.offset)
	for _, col := range [...][]int64{c.span, c.size, c.checksum, c.types} {
		out = column.Append(out, col)
	}
	return out
}

// A directoryReader reads a directory. Like its column reader, it panics on data
// that is not as it was written, and readInto turns that into an error.
type directoryReader struct {
	column.Reader
	blocksEnd int64 // in the file
	unclaimed int64 // the bytes before blocksEnd that no block has taken yet
	columns   blockColumns
}

func (r *directoryReader) readInto(ctx context.Context, s *Store) (err error) {
	defer func() {
		if recover() != nil {
			err = ErrDamaged
		}
	}()
	s.strings = r.blocks()
	for i := range s.Threads {
		if err := ctx.Err(); err != nil {
			return err
		}
		t := &s.Threads[i]
		for range r.count(int64(len(r.Reader))) {
			t.CPUs = append(t.CPUs, uint32(r.Int()))
		}
		t.States = r.blocks()
		t.Events = r.blocks()
		t.Messages = r.blocks()
	}
	return nil
}

// count reads the length of a list that can have at most limit items.
func (r *directoryReader) count(limit int64) int {
	n := r.Int()
	if n < 0 || int64(n) > limit {
		panic("a list is longer than the index")
	}
	return n
}

func (r *directoryReader) blocks() []Block {
	blocks := make([]Block, r.count(r.unclaimed))
	c := &r.columns
	c.resize(len(blocks))
	r.ReadDeltas(c.min)
	r.ReadDeltas(c.offset)
	for _, col := range [...][]int64{c.span, c.size, c.checksum, c.types} {
		r.Read(col)
	}
	for i := range blocks {
		size := c.size[i]
		if size <= 0 || size > r.unclaimed || c.offset[i] < 0 || c.offset[i] > r.blocksEnd-size {
			panic("a block lies outside the index")
		}
		r.unclaimed -= size
		blocks[i] = Block{
			Min:      c.min[i],
			Max:      c.min[i] + c.span[i],
			offset:   c.offset[i],
			size:     uint32(size),
			checksum: uint32(c.checksum[i]),
			types:    typeMask(c.types[i]),
		}
	}
	return blocks
}
