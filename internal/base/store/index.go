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

// A footer ends an index file. Before it come the blocks, the contents in gob
// form, and the directory.
type footer struct {
	Size     int64 // of the contents and the directory
	Checksum uint32
	Magic    [12]byte
}

// magic ends with the version of the format. Raise it with any change to the layout.
var magic = [12]byte([]byte("prvlens ix 4"))

// contents holds all of a store but its lists of blocks.
type contents struct {
	Label   Label
	End     int64
	Counts  Counts
	Catalog catalog
	Threads int
	Rows    []int
}

// A Label says what an index was made from.
type Label struct {
	Identity    string // changes whenever the source does
	Description []byte // what was learnt by reading the source; the store does not look inside
}

// directoryPiece is how much of the directory is written between two looks at
// the context. That of 100,000 threads takes longer than a cancellation may.
const directoryPiece = 256 << 10

// WriteDirectory completes the file that holds the blocks of s into an index.
func (s *Store) WriteDirectory(ctx context.Context, file io.Writer, label Label) error {
	f := footer{Magic: magic}
	write := func(data []byte) error {
		f.Size += int64(len(data))
		f.Checksum = crc32.Update(f.Checksum, castagnoli, data)
		if _, err := file.Write(data); err != nil {
			return &WriteError{err}
		}
		return ctx.Err()
	}

	var head bytes.Buffer
	c := contents{Label: label, End: s.End, Counts: s.Counts, Catalog: s.catalog, Threads: s.Threads(), Rows: s.rows}
	if err := gob.NewEncoder(&head).Encode(c); err != nil {
		return err
	}
	var columns blockColumns
	out := columns.appendBlocks(head.Bytes(), s.strings)
	for i := range s.Threads() {
		out = columns.appendThread(out, s.Thread(i))
		if len(out) >= directoryPiece {
			if err := write(out); err != nil {
				return err
			}
			out = out[:0]
		}
	}
	out = append(out, make([]byte, column.Padding)...)
	if err := write(out); err != nil {
		return err
	}
	if err := binary.Write(file, binary.LittleEndian, f); err != nil {
		return &WriteError{err}
	}
	return nil
}

var errNoIndex = errors.New("not an index of this version")

// OpenIndex reads the directory of an index file of the given size. Blocks are
// checked later, as they are read.
func OpenIndex(ctx context.Context, file Data, size int64) (*Store, Label, error) {
	tail, blocksEnd, err := readTail(file, size)
	if err != nil {
		return nil, Label{}, err
	}
	var c contents
	if err := gob.NewDecoder(tail).Decode(&c); err != nil || !c.valid(tail.Len()) {
		return nil, Label{}, ErrDamaged
	}
	s := &Store{End: c.End, Counts: c.Counts, catalog: c.Catalog, rows: c.Rows, data: file}
	if err := s.readDirectory(tail.Bytes(), c.Threads, blocksEnd); err != nil {
		return nil, Label{}, err
	}
	return s, c.Label, ctx.Err()
}

// readTail returns the verified contents and directory of an index, and the
// position at which they begin.
func readTail(file Data, size int64) (tail *bytes.Buffer, begin int64, err error) {
	var f footer
	footerSize := int64(binary.Size(f))
	end := size - footerSize
	if end < 0 {
		return nil, 0, errNoIndex
	}
	err = binary.Read(io.NewSectionReader(file, end, footerSize), binary.LittleEndian, &f)
	if err != nil || f.Magic != magic || f.Size < 0 || f.Size > end {
		return nil, 0, errNoIndex
	}
	begin = end - f.Size
	data := make([]byte, f.Size)
	if _, err := file.ReadAt(data, begin); err != nil || crc32.Checksum(data, castagnoli) != f.Checksum {
		return nil, 0, ErrDamaged
	}
	return bytes.NewBuffer(data), begin, nil
}

// valid reports whether the contents agree with themselves, and with the size
// of the directory, in which each thread takes some bytes.
func (c *contents) valid(directorySize int) bool {
	if c.Threads < 0 || c.Threads > directorySize {
		return false
	}
	if c.Rows != nil && (len(c.Rows) != c.Threads || !isPermutation(c.Rows)) {
		return false
	}
	for _, list := range c.Catalog.Lists {
		for _, slot := range list {
			if slot < 0 || int(slot) >= len(c.Catalog.Types) {
				return false
			}
		}
	}
	return true
}
