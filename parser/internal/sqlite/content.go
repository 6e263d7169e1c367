package sqlite

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/prvlens/prvlens/internal/base/prvtext"
	"github.com/prvlens/prvlens/internal/base/store/cache"
	"github.com/prvlens/prvlens/parser/internal/capture"
)

const (
	magic      = "SQLite format 3\x00"
	headerSize = 100
)

var errCutShort = errors.New("the database is cut short; copy or export it again")

// The content of a database is its unpacked bytes, in the file itself or in a scratch file.
type content struct {
	file io.ReaderAt
	io.Closer
	size int64

	progress func(share float64)
	read     int64
}

// openContent returns the content of an input, once it has found that all is there.
func openContent(ctx context.Context, in *capture.Input) (*content, error) {
	c, err := inPlace(in)
	if c == nil && err == nil {
		c, err = unpack(ctx, in)
	}
	if err != nil {
		return nil, err
	}
	c.progress = in.Progress
	header := make([]byte, headerSize)
	if n, _ := c.file.ReadAt(header, 0); n < headerSize || c.size < declaredSize(header) {
		_ = c.Close() // Nothing of it is needed.
		return nil, errCutShort
	}
	return c, nil
}

// inPlace returns nil if the file is compressed, or cannot be read at any position.
func inPlace(in *capture.Input) (*content, error) {
	file, err := in.FS.Open(in.Path)
	if err != nil {
		return nil, err
	}
	if anywhere, ok := file.(io.ReaderAt); ok {
		head := make([]byte, len(magic))
		if _, err := anywhere.ReadAt(head, 0); err == nil && string(head) == magic {
			return &content{file: anywhere, Closer: file, size: in.Size}, nil
		}
	}
	return nil, file.Close()
}

// declaredSize returns the size that a header gives its database, or 0 if its writer has not kept that up.
func declaredSize(header []byte) int64 {
	const pageSizeAt, changesAt, pagesAt, validForAt = 16, 24, 28, 92
	number := binary.BigEndian.Uint32
	if number(header[changesAt:]) != number(header[validForAt:]) {
		return 0
	}
	pageSize := int64(binary.BigEndian.Uint16(header[pageSizeAt:]))
	if pageSize == 1 { // The largest size does not fit the field.
		pageSize = math.MaxUint16 + 1
	}
	return pageSize * int64(number(header[pagesAt:]))
}

// unpack writes an input's content to a scratch file, which has no name where the system allows that.
func unpack(ctx context.Context, in *capture.Input) (*content, error) {
	scratch, err := createScratch()
	if err != nil {
		return nil, fmt.Errorf("unpacking it: %w", err)
	}
	c := &content{file: scratch, Closer: scratch}
	silent := capture.Input{FS: in.FS, Path: in.Path}
	err = silent.ReadContent(func(unpacked *prvtext.Reader) (err error) {
		c.size, err = io.Copy(scratch, cancellable{ctx, unpacked})
		return err
	})
	if err == nil {
		return c, nil
	}
	_ = scratch.Close() // Nothing of it is needed.
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errCutShort
	}
	return nil, fmt.Errorf("unpacking it: %w", err)
}

func createScratch() (draft *cache.Draft, err error) {
	for _, folder := range cache.Folders() {
		draft, err = folder.Create()
		if err == nil {
			draft.Detach()
			break
		}
	}
	return draft, err
}

type cancellable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.reader.Read(p)
}

func (c *content) Size() (int64, error) { return c.size, nil }

// ReadAt reports progress too, since most pages are read once.
func (c *content) ReadAt(p []byte, offset int64) (int, error) {
	const bytesPerReport = 1 << 20
	n, err := c.file.ReadAt(p, offset)
	before := c.read
	c.read += int64(n)
	if c.progress != nil && before/bytesPerReport != c.read/bytesPerReport {
		c.progress(float64(c.read) / float64(c.size))
	}
	return n, err
}
