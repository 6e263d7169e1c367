package store

import (
	"sync"

	"github.com/prvlens/prvlens/internal/base/store/column"
)

// blockColumns are the fields of a list of blocks, as the directory of an index
// holds them. The directory lists the blocks of strings, and then an entry for
// each thread: its size, its tally, the CPUs, and the blocks of states,
// events and messages.
type blockColumns struct {
	min, offset                 []int64 // as deltas
	span, size, checksum, types []int64

	set   column.Set
	entry []byte
}

func (c *blockColumns) resize(count int) {
	c.set.Resize(count, &c.min, &c.offset, &c.span, &c.size, &c.checksum, &c.types)
}

func (c *blockColumns) appendThread(out []byte, t *Thread) []byte {
	entry := appendTally(c.entry[:0], t.tally)
	entry = column.AppendInt(entry, len(t.CPUs))
	for _, cpu := range t.CPUs {
		entry = column.AppendInt(entry, int(cpu))
	}
	entry = c.appendBlocks(entry, t.States)
	entry = c.appendBlocks(entry, t.Events)
	c.entry = c.appendBlocks(entry, t.Messages)
	out = column.AppendInt(out, len(c.entry))
	return append(out, c.entry...)
}

func appendTally(out []byte, t tally) []byte {
	var isUnsorted int64
	if t.isUnsorted {
		isUnsorted = 1
	}
	return column.Append(out, []int64{int64(t.records), isUnsorted, t.latest[kindState], t.latest[kindEvents]})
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

// A directoryReader reads some of a directory. Like its column reader, it panics
// on data that is not as it was written.
type directoryReader struct {
	column.Reader
	blocksEnd int64 // in the file
	unclaimed int64 // the bytes before blocksEnd that no block has taken yet
	columns   blockColumns
}

var directoryReaders = sync.Pool{New: func() any { return new(directoryReader) }}

func newDirectoryReader(data []byte, blocksEnd int64) *directoryReader {
	r := directoryReaders.Get().(*directoryReader)
	r.Reader = data
	r.blocksEnd = blocksEnd
	r.unclaimed = blocksEnd
	return r
}

func (r *directoryReader) release() {
	r.Reader = nil
	directoryReaders.Put(r)
}

// readDirectory reads the blocks of strings, and finds where the entry of each thread begins.
func (s *Store) readDirectory(data []byte, threads int, blocksEnd int64) (err error) {
	r := newDirectoryReader(data, blocksEnd)
	defer r.release()
	defer func() {
		if recover() != nil {
			err = ErrDamaged
		}
	}()
	s.strings = r.blocks()
	begins := make([]int, threads)
	for i := range begins {
		size := r.Int()
		begins[i] = len(data) - len(r.Reader)
		r.Reader = r.Reader[size:]
	}
	s.setThreads(threads, func(thread int) *Thread { return readThread(data[begins[thread]:], blocksEnd) })
	return nil
}

// readThread reads the entry of a thread. One that is wrong gives blocks that fail their checksums.
func readThread(entry []byte, blocksEnd int64) (t *Thread) {
	r := newDirectoryReader(entry, blocksEnd)
	defer r.release()
	defer func() {
		if recover() != nil {
			damaged := []Block{{Max: LatestTime, checksum: 1, types: ^typeMask(0)}}
			t = &Thread{States: damaged, Events: damaged, Messages: damaged}
		}
	}()
	t = &Thread{tally: r.tally()}
	for range r.count(int64(len(r.Reader))) {
		t.CPUs = append(t.CPUs, uint32(r.Int()))
	}
	t.States = r.blocks()
	t.Events = r.blocks()
	t.Messages = r.blocks()
	return t
}

func (r *directoryReader) tally() tally {
	var fields [4]int64
	r.Read(fields[:])
	return tally{records: uint32(fields[0]), isUnsorted: fields[1] != 0, latest: [...]int64{fields[2], fields[3]}}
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
