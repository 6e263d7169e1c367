package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io"

	"github.com/prvlens/prvlens/internal/base/store/column"
)

// An index file is the blocks, then the contents in gob form, the directory and the footer.
type footer struct {
	Size     int64 // of the contents and the directory
	Checksum uint32
	Magic    [12]byte
}

// magic ends with the version of the format. Raise it with any change to the
// layout, or to the records that the parser makes of a text.
var magic = [12]byte([]byte("prvlens ix 2"))

type contents struct {
	Label   Label
	End     int64
	Counts  Counts
	Catalog catalog
	Threads int
}

// A Label says what an index was made from.
type Label struct {
	Identity string   // changes whenever the source does
	Warnings []string // about the source
}

// WriteDirectory completes the file that holds the blocks of s into an index.
func (s *Store) WriteDirectory(ctx context.Context, file io.Writer, label Label) error {
	f := footer{Magic: magic}
	write := func(data []byte) error {
		f.Size, f.Checksum = f.Size+int64(len(data)), crc32.Update(f.Checksum, castagnoli, data)
		if _, err := file.Write(data); err != nil {
			return &WriteError{err}
		}
		return ctx.Err()
	}
	var head bytes.Buffer
	if err := gob.NewEncoder(&head).Encode(contents{label, s.End, s.Counts, s.catalog, len(s.Threads)}); err != nil {
		return err
	}
	var c blockColumns
	out := head.Bytes()
	for i := range s.Threads {
		if out = c.appendThread(out, &s.Threads[i]); len(out) >= directoryPiece {
			if err := write(out); err != nil {
				return err
			}
			out = out[:0]
		}
	}
	if err := write(append(out, make([]byte, column.Padding)...)); err != nil {
		return err
	}
	if err := binary.Write(file, binary.LittleEndian, f); err != nil {
		return &WriteError{err}
	}
	return nil
}

// directoryPiece is how much of the directory is written between two looks at
// the context. That of 100,000 threads takes longer than a cancellation may.
const directoryPiece = 256 << 10

// OpenIndex reads the directory of an index file of the given size. Blocks are
// checked later, as they are read.
func OpenIndex(ctx context.Context, file Data, size int64) (*Store, Label, error) {
	var f footer
	footerSize := int64(binary.Size(f))
	end := size - footerSize
	if end < 0 || binary.Read(io.NewSectionReader(file, end, footerSize), binary.LittleEndian, &f) != nil ||
		f.Magic != magic || f.Size < 0 || f.Size > end {
		return nil, Label{}, errors.New("not an index of this version")
	}
	data := make([]byte, f.Size)
	rest := bytes.NewBuffer(data)
	var c contents
	if _, err := file.ReadAt(data, end-f.Size); err != nil || crc32.Checksum(data, castagnoli) != f.Checksum ||
		gob.NewDecoder(rest).Decode(&c) != nil {
		return nil, Label{}, ErrDamaged
	}
	s := &Store{Threads: make([]Thread, c.Threads), End: c.End, Counts: c.Counts, catalog: c.Catalog, data: file}
	directory := column.Reader(rest.Bytes())
	var columns blockColumns
	for i := range s.Threads {
		if err := ctx.Err(); err != nil {
			return nil, Label{}, err
		}
		columns.readThread(&directory, &s.Threads[i])
	}
	return s, c.Label, nil
}

func (t *Thread) runs() [3]*[]Block { return [...]*[]Block{&t.States, &t.Events, &t.Messages} }

// blockColumns are the fields of a run of blocks.
type blockColumns struct {
	min, offset, span, size, checksum, types []int64

	set column.Set
}

func (c *blockColumns) resize(count int) (deltas [2][]int64, plain [4][]int64) {
	c.set.Resize(count, &c.min, &c.offset, &c.span, &c.size, &c.checksum, &c.types)
	return [...][]int64{c.min, c.offset}, [...][]int64{c.span, c.size, c.checksum, c.types}
}

func (c *blockColumns) appendThread(out []byte, t *Thread) []byte {
	out = column.AppendInt(out, len(t.CPUs))
	for _, cpu := range t.CPUs {
		out = column.AppendInt(out, int(cpu))
	}
	for _, run := range t.runs() {
		out = column.AppendInt(out, len(*run))
		deltas, plain := c.resize(len(*run))
		for i, b := range *run {
			c.min[i], c.span[i], c.offset[i] = b.Min, b.Max-b.Min, b.offset
			c.size[i], c.checksum[i], c.types[i] = int64(b.size), int64(b.checksum), int64(b.types)
		}
		for _, col := range deltas {
			out = column.AppendDeltas(out, col)
		}
		for _, col := range plain {
			out = column.Append(out, col)
		}
	}
	return out
}

func (c *blockColumns) readThread(r *column.Reader, t *Thread) {
	for range r.Int() {
		t.CPUs = append(t.CPUs, uint32(r.Int()))
	}
	for _, run := range t.runs() {
		blocks := make([]Block, r.Int())
		deltas, plain := c.resize(len(blocks))
		for _, col := range deltas {
			r.ReadDeltas(col)
		}
		for _, col := range plain {
			r.Read(col)
		}
		for i := range blocks {
			blocks[i] = Block{
				Min: c.min[i], Max: c.min[i] + c.span[i], offset: c.offset[i],
				size: uint32(c.size[i]), checksum: uint32(c.checksum[i]), types: typeMask(c.types[i]),
			}
		}
		*run = blocks
	}
}
