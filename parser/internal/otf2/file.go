package otf2

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
)

// The bytes that frame records.
const (
	padding     = 0
	endOfData   = 2
	chunkHeader = 3
	timestamp   = 5    // A timestamp occurs only among events.
	attributes  = 6    // Attributes occur only among events.
	longLength  = 0xff // Eight bytes of length follow it.

	littleEndian = 0x42
	bigEndian    = 0x23
)

// A file is read through a window of a size within these bounds.
const minWindow, maxWindow = 1 << 10, 256 << 10

// A file is a sequence of records, in chunks of one size.
type file struct {
	fsys        fs.FS
	name        string
	size, chunk int64
	isEvents    bool

	window     []byte
	windowAt   int64
	windowSize int
	// sharesWindow says that the window belongs to another reader, and may not be overwritten.
	sharesWindow bool

	at, recordAt, chunkEnd int64
	bigEndian              bool
}

func (a *Archive) open(name string, chunk int64, window int) (*file, error) {
	stat, err := fs.Stat(a.fsys, name)
	if err != nil {
		return nil, err
	}
	if !stat.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: not a plain file", name)
	}
	return &file{fsys: a.fsys, name: name, size: stat.Size(), chunk: chunk, windowSize: window}, nil
}

// damaged returns an error about the last record.
func (f *file) damaged(format string, args ...any) error {
	return fmt.Errorf("%s: the file is damaged at byte %d: %s", f.name, f.recordAt, fmt.Sprintf(format, args...))
}

func (f *file) cutShort() error {
	return fmt.Errorf("%s: the file is cut short or damaged: it has no end mark in its %d bytes", f.name, f.size)
}

// peek returns the next n bytes, or as many as the chunk still has.
func (f *file) peek(n int64) ([]byte, error) {
	n = min(n, f.chunkEnd-f.at)
	if f.at+n > f.windowAt+int64(len(f.window)) {
		wanted := max(n, int64(f.windowSize))
		if err := f.fill(int(min(wanted, f.size-f.at))); err != nil {
			return nil, err
		}
	}
	return f.window[f.at-f.windowAt:][:n], nil
}

// fill makes the window the next bytes of the file.
func (f *file) fill(size int) error {
	opened, err := f.fsys.Open(f.name)
	if err != nil {
		return err
	}
	defer opened.Close()
	reader, ok := opened.(io.ReaderAt)
	if !ok {
		return fmt.Errorf("%s: the file system cannot read at an offset", f.name)
	}
	if f.sharesWindow {
		f.window = nil
		f.sharesWindow = false
	}
	f.window = slices.Grow(f.window[:0], size)[:size]
	f.windowAt = f.at
	n, err := reader.ReadAt(f.window, f.at)
	switch {
	case n == size:
		return nil
	case err == io.EOF:
		return fmt.Errorf("%s: the file shrank while it was being read", f.name)
	}
	return err
}

// startsChunk reports whether some bytes begin with a chunk's mark and a byte order.
func startsChunk(data []byte) bool {
	return len(data) >= 2 && data[0] == chunkHeader && (data[1] == littleEndian || data[1] == bigEndian)
}

func (f *file) startChunk() error {
	const headerSize = 18
	f.at = f.chunkEnd
	f.recordAt = f.at
	f.chunkEnd = min(f.at+f.chunk, f.size)
	if f.chunkEnd-f.at <= headerSize {
		return f.cutShort()
	}
	header, err := f.peek(headerSize)
	if err != nil {
		return err
	}
	if !startsChunk(header) {
		return f.damaged("a chunk has no header")
	}
	f.at += headerSize
	f.bigEndian = header[1] == bigEndian
	return nil
}

// lacksLength marks the events that are one compressed number, with no length before it.
var lacksLength = [256]bool{
	Enter: true, Leave: true, IsendComplete: true, IrecvRequest: true, requestTest: true, RequestCancelled: true,
	oldFork: true, oldTaskCreate: true, oldTaskSwitch: true, oldTaskComplete: true,
}

// maxHead is the most bytes that a record's type and length take.
const maxHead = 10

// next returns the type of a record, which is endOfData after the last, and sets
// payload to its fields. They are valid until the next call.
func (f *file) next(payload *fields) (kind byte, err error) {
	head, err := f.peek(maxHead)
	for err == nil && (len(head) == 0 || head[0] == padding) {
		if err := f.startChunk(); err != nil {
			return 0, err
		}
		head, err = f.peek(maxHead)
	}
	if err != nil {
		return 0, err
	}
	kind = head[0]
	f.recordAt = f.at
	if kind == endOfData {
		return kind, f.checkEnd(head)
	}
	headSize, length := f.sizes(head)
	if left := f.chunkEnd - f.at - headSize; left < 0 || length > uint64(left) {
		if f.chunkEnd == f.size {
			return 0, f.cutShort()
		}
		return 0, f.damaged("a record is longer than its chunk")
	}
	f.at += headSize
	data, err := f.peek(int64(length))
	f.at += int64(length)
	*payload = fields{data: data, bigEndian: f.bigEndian}
	return kind, err
}

// checkEnd tells the end mark from a byte that damage has turned into one. A
// true one is in the last chunk, and is followed by a 1 or by at most one byte.
func (f *file) checkEnd(head []byte) error {
	otherBytesFollow := f.size-f.at > 2 && len(head) > 1 && head[1] != 1
	if f.chunkEnd < f.size || otherBytesFollow {
		return f.damaged("the end mark comes before the end")
	}
	return nil
}

// sizes returns how many bytes of a record come before its payload, and how many that has.
func (f *file) sizes(head []byte) (headSize int64, length uint64) {
	kind := head[0]
	switch {
	case f.isEvents && kind == timestamp:
		return 1, 8
	case len(head) == 1: // The chunk ends here, so any length is too long.
		return 1, 1
	case f.isEvents && lacksLength[kind]:
		if head[1] == undefinedSize {
			return 1, 1
		}
		return 1, 1 + uint64(head[1])
	case head[1] != longLength:
		return 2, uint64(head[1])
	}
	long := fields{data: head[2:], bigEndian: f.bigEndian}
	return maxHead, long.fixed(8)
}

// each visits the records of a file of definitions.
func (f *file) each(ctx context.Context, visit func(kind byte, payload *fields)) error {
	var payload fields
	for ctx.Err() == nil {
		kind, err := f.next(&payload)
		if err != nil || kind == endOfData {
			return err
		}
		visit(kind, &payload)
		if payload.failed {
			return f.malformed(kind)
		}
	}
	return ctx.Err()
}

func (f *file) malformed(kind byte) error {
	return f.damaged("a record of type %d is malformed", kind)
}
