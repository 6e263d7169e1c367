package cubex

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/zlib"
)

// openRows returns the plain rows of a data member.
func openRows(member *io.SectionReader, order binary.ByteOrder) (io.Reader, error) {
	const plain, compressed, entrySize = "CUBEX.DATA", "ZCUBEX.DATA", 24
	r := bufio.NewReader(member)
	header, _ := r.Peek(len(compressed) + 8)
	if bytes.HasPrefix(header, []byte(plain)) {
		_, err := r.Discard(len(plain))
		return r, err
	}
	if !bytes.HasPrefix(header, []byte(compressed)) || len(header) < len(compressed)+8 {
		return nil, errors.New("it does not start as data does")
	}
	start := int64(len(header))
	count := order.Uint64(header[len(compressed):])
	if count > uint64(member.Size()-start)/entrySize {
		return nil, io.ErrUnexpectedEOF
	}
	size := int64(count) * entrySize
	return &inflater{
		order: order, entries: bufio.NewReader(io.NewSectionReader(member, start, size)),
		area: io.NewSectionReader(member, start+size, member.Size()-start-size),
	}, nil
}

// An inflater joins the zlib streams that a table lists.
type inflater struct {
	order   binary.ByteOrder
	entries io.Reader
	area    *io.SectionReader
	used    uint64
	stream  io.Reader
}

func (z *inflater) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil {
		if z.stream == nil {
			err = z.next()
			continue
		}
		n, err = z.stream.Read(p)
		if err == io.EOF {
			z.stream = nil
			err = nil
		}
	}
	return n, err
}

// next opens the stream of the next entry, unless that is empty.
func (z *inflater) next() (err error) {
	var entry struct{ Plain, Offset, Size uint64 }
	if err := binary.Read(z.entries, z.order, &entry); err != nil || entry.Size == 0 {
		return err
	}
	// Streams that shared their bytes could make a small file take any time.
	limit := uint64(z.area.Size())
	z.used += entry.Size
	if entry.Offset > limit || entry.Size > limit-entry.Offset || z.used > limit {
		return io.ErrUnexpectedEOF
	}
	z.stream, err = zlib.NewReader(io.NewSectionReader(z.area, int64(entry.Offset), int64(entry.Size)))
	return err
}
