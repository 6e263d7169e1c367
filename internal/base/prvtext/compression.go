package prvtext

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// ErrTrailingData ends the text of a gzip stream that is followed by something
// else, such as the padding of a tar file.
var ErrTrailingData = errors.New("the data after the compressed stream is ignored")

// maxZstdWindow is twice what zstd itself allows by default. A few bytes of
// input can demand a window of any size.
const maxZstdWindow = 256 << 20

const (
	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"
)

// decompress returns the decompressor that file needs, or nil if it needs none.
func decompress(file *bufio.Reader) (io.ReadCloser, error) {
	switch {
	case atGzip(file):
		member, err := gzip.NewReader(file)
		if err != nil {
			return nil, fmt.Errorf("reading the gzip header: %w", err)
		}
		member.Multistream(false)
		return &gzipMembers{file: file, member: member}, nil
	case atZstd(file):
		frames, err := zstd.NewReader(file, zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		return frames.IOReadCloser(), nil
	}
	return nil, nil
}

func atGzip(file *bufio.Reader) bool {
	magic, _ := file.Peek(2)
	return string(magic) == gzipMagic
}

// atZstd reports whether a zstd frame is next. That may be a skippable frame,
// which pzstd writes first, and which has any of 16 magic numbers.
func atZstd(file *bufio.Reader) bool {
	magic, _ := file.Peek(4)
	skippable := len(magic) == 4 && magic[0]&0xf0 == 0x50 && bytes.HasSuffix(magic, []byte("\x2a\x4d\x18"))
	return skippable || string(magic) == zstdMagic
}

// gzipMembers reads the members of a gzip stream in turn. The library can do so
// too, but it takes other data after the last member for damage.
type gzipMembers struct {
	file   *bufio.Reader
	member *gzip.Reader
	err    error
}

func (g *gzipMembers) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 && g.err == nil {
		n, g.err = g.member.Read(p)
		if g.err == io.EOF {
			g.err = g.nextMember()
		}
	}
	return n, g.err
}

func (g *gzipMembers) nextMember() error {
	if _, err := g.file.Peek(1); err != nil {
		return err
	}
	if !atGzip(g.file) {
		return ErrTrailingData
	}
	err := g.member.Reset(g.file)
	g.member.Multistream(false)
	return err
}

func (g *gzipMembers) Close() error { return g.member.Close() }

// ErrDamaged reports a compressed stream that cannot be inflated. It leaves out
// the decompressor's reason, which depends on how many cores that had.
var ErrDamaged = errors.New("the compressed data is damaged")

// explained puts the errors of a decompressor in a user's words.
type explained struct{ io.Reader }

func (r explained) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if _, ofFile := errors.AsType[*fs.PathError](err); ofFile {
		return n, err
	}
	switch {
	case err == nil, err == io.EOF, errors.Is(err, ErrTrailingData), errors.Is(err, io.ErrUnexpectedEOF):
		return n, err
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return n, fmt.Errorf("the zstd stream needs a window of more than %d MB; unpack it first", maxZstdWindow>>20)
	}
	return n, ErrDamaged
}
