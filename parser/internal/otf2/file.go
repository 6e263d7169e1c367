package otf2

import (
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
	timestamp   = 5 // among events

	littleEndian = 0x42
	bigEndian    = 0x23
)

const smallestWindow, largestWindow = 1 << 10, 256 << 10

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
	big                    bool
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
		if err := f.fill(int(min(max(n, int64(f.windowSize)), f.size-f.at))); err != nil {
			return nil, err
		}
	}
	return f.window[f.at-f.windowAt:][:n], nil
}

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
	f.window, f.windowAt = slices.Grow(f.window[:0], size)[:size], f.at
	if n, err := reader.ReadAt(f.window, f.at); n < size && err == io.EOF {
		return fmt.Errorf("%s: the file shrank while it was being read", f.name)
	} else if n < size {
		return err
	}
	return nil
}

func (f *file) startChunk() error {
	const headerSize = 18
	f.at, f.recordAt, f.chunkEnd = f.chunkEnd, f.chunkEnd, min(f.chunkEnd+f.chunk, f.size)
	if f.chunkEnd-f.at <= headerSize {
		return f.cutShort()
	}
	header, err := f.peek(headerSize)
	if err != nil {
		return err
	}
	if header[0] != chunkHeader || header[1] != littleEndian && header[1] != bigEndian {
		return f.damaged("a chunk has no header")
	}
	f.at, f.big = f.at+headerSize, header[1] == bigEndian
	return nil
}

// bare marks the events that are one compressed number, with no length.
var bare = [256]bool{12: true, 13: true, 16: true, 17: true, 20: true, 21: true, 24: true, 28: true, 29: true, 30: true}

// next returns the type of a record, which is endOfData after the last, and sets
// payload to its fields. They are valid until the next call.
func (f *file) next(payload *fields) (kind byte, err error) {
	const longestHead = 10
	var head []byte
	for {
		if head, err = f.peek(longestHead); err != nil {
			return 0, err
		}
		if len(head) > 0 && head[0] != padding {
			break
		}
		if err := f.startChunk(); err != nil {
			return 0, err
		}
	}
	kind, f.recordAt = head[0], f.at
	if kind == endOfData {
		if f.chunkEnd < f.size || f.size-f.at > 2 && len(head) > 1 && head[1] != 1 {
			return 0, f.damaged("the end mark comes before the end")
		}
		return kind, nil
	}
	skip, length := int64(1), uint64(1)
	switch {
	case f.isEvents && kind == timestamp:
		length = 8
	case len(head) == 1:
	case f.isEvents && bare[kind]:
		if head[1] != 0xff {
			length += uint64(head[1])
		}
	case head[1] != 0xff:
		skip, length = 2, uint64(head[1])
	default:
		long := fields{data: head[2:], big: f.big}
		skip, length = longestHead, long.fixed(8)
	}
	if left := f.chunkEnd - f.at - skip; left < 0 || length > uint64(left) {
		if f.chunkEnd == f.size {
			return 0, f.cutShort()
		}
		return 0, f.damaged("a record is longer than its chunk")
	}
	f.at += skip
	data, err := f.peek(int64(length))
	f.at, *payload = f.at+int64(length), fields{data: data, big: f.big}
	return kind, err
}

func (f *file) malformed(kind byte) error {
	return f.damaged("a record of type %d is malformed", kind)
}
