package store

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io"

	"github.com/prvlens/prvlens/internal/store/column"
)

// An index file is the blocks, then the contents in gob form, then the footer.
type footer struct {
	Size     int64 // of the contents
	Checksum uint32
	Magic    [12]byte
}

// magic ends with the version of the format. Raise it with any change to the
// layout, or to the records that the parser makes of a text.
var magic = [12]byte([]byte("prvlens ix 1"))

type contents struct {
	Label     Label
	End       int64
	Counts    Counts
	Catalog   catalog
	Directory []byte
}

// A Label says what an index was made from.
type Label struct {
	Identity string   // changes whenever the source does
	Warnings []string // about the source
}

// WriteDirectory completes the file that holds the blocks of s into an index.
func (s *Store) WriteDirectory(file io.Writer, label Label) error {
	var tail bytes.Buffer
	err := gob.NewEncoder(&tail).Encode(contents{label, s.End, s.Counts, s.catalog, packDirectory(s.Threads)})
	if err == nil {
		err = binary.Write(&tail, binary.LittleEndian, footer{int64(tail.Len()), crc32.Checksum(tail.Bytes(), castagnoli), magic})
	}
	if err == nil {
		_, err = tail.WriteTo(file)
	}
	if err != nil {
		return &WriteError{err}
	}
	return nil
}

// OpenIndex reads the directory of an index file of the given size. Blocks are
// checked later, as they are read.
func OpenIndex(file Data, size int64) (*Store, Label, error) {
	var f footer
	footerSize := int64(binary.Size(f))
	end := size - footerSize
	if end < 0 || binary.Read(io.NewSectionReader(file, end, footerSize), binary.LittleEndian, &f) != nil ||
		f.Magic != magic || f.Size < 0 || f.Size > end {
		return nil, Label{}, errors.New("not an index of this version")
	}
	data := make([]byte, f.Size)
	var c contents
	if _, err := file.ReadAt(data, end-f.Size); err != nil || crc32.Checksum(data, castagnoli) != f.Checksum ||
		gob.NewDecoder(bytes.NewReader(data)).Decode(&c) != nil {
		return nil, Label{}, ErrDamaged
	}
	return &Store{Threads: unpackDirectory(c.Directory), End: c.End, Counts: c.Counts, catalog: c.Catalog, data: file}, c.Label, nil
}

func (t *Thread) runs() [3]*[]Block { return [...]*[]Block{&t.States, &t.Events, &t.Messages} }

// blockColumns are the fields of a run of blocks.
type blockColumns struct{ min, offset, span, size, checksum, types []int64 }

func (c *blockColumns) resize(set *column.Set, count int) (deltas [2][]int64, plain [4][]int64) {
	set.Resize(count, &c.min, &c.offset, &c.span, &c.size, &c.checksum, &c.types)
	return [...][]int64{c.min, c.offset}, [...][]int64{c.span, c.size, c.checksum, c.types}
}

func packDirectory(threads []Thread) []byte {
	var set column.Set
	var c blockColumns
	out := column.AppendInt(nil, len(threads))
	for _, t := range threads {
		out = column.AppendInt(out, len(t.CPUs))
		for _, cpu := range t.CPUs {
			out = column.AppendInt(out, int(cpu))
		}
		for _, run := range t.runs() {
			out = column.AppendInt(out, len(*run))
			deltas, plain := c.resize(&set, len(*run))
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
	}
	return append(out, make([]byte, column.Padding)...)
}

func unpackDirectory(r column.Reader) []Thread {
	var set column.Set
	var c blockColumns
	threads := make([]Thread, r.Int())
	for i := range threads {
		t := &threads[i]
		for range r.Int() {
			t.CPUs = append(t.CPUs, uint32(r.Int()))
		}
		for _, run := range t.runs() {
			blocks := make([]Block, r.Int())
			deltas, plain := c.resize(&set, len(blocks))
			for _, col := range deltas {
				r.ReadDeltas(col)
			}
			for _, col := range plain {
				r.Read(col)
			}
			for j := range blocks {
				blocks[j] = Block{
					Min: c.min[j], Max: c.min[j] + c.span[j], offset: c.offset[j],
					size: uint32(c.size[j]), checksum: uint32(c.checksum[j]), types: typeMask(c.types[j]),
				}
			}
			*run = blocks
		}
	}
	return threads
}
