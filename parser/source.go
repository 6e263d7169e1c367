package parser

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/prvlens/prvlens/parser/internal/gunzip"
)

// A source is the text of a .prv file.
type source struct {
	*bufio.Reader
	path  string
	lines int64 // read before the records

	file       fs.File
	size       int64 // of the file when it was opened; -1 for a pipe
	stamp      stamp // of a file on disk, from before the first read
	read       atomic.Int64
	compressed bool
	release    func()
	unwatch    func() bool
}

var (
	gzipMagic = []byte{0x1f, 0x8b}
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
)

// largestZstdWindow is twice what zstd itself takes unasked. A few bytes can demand one.
const largestZstdWindow = 256 << 20

func openSource(ctx context.Context, fsys fs.FS, path string) (*source, error) {
	file, err := fsys.Open(path)
	if err != nil {
		return nil, err
	}
	s := &source{path: path, file: file, size: -1, release: func() {}}
	s.unwatch = context.AfterFunc(ctx, func() {
		if pipe, ok := file.(*os.File); ok {
			_ = pipe.SetReadDeadline(time.Now()) // other files have no deadlines, and do not block
		}
	})
	if err := s.init(); err != nil {
		s.close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func (s *source) init() error {
	stat, err := s.file.Stat()
	if err != nil {
		return err
	}
	var raw io.Reader = countingReader{s.file, &s.read}
	switch {
	case stat.IsDir():
		return errors.New("is a folder")
	case stat.Mode().IsRegular():
		// A file that is still being written is read as far as it goes now.
		s.size = stat.Size()
		raw = io.LimitReader(raw, s.size)
		if file, onDisk := s.file.(*os.File); onDisk {
			if s.stamp, err = takeStamp(file, s.size); err != nil {
				return err
			}
		}
	}
	s.Reader = bufio.NewReaderSize(raw, 64<<10)

	// The content decides, since browsers unpack downloads and keep their names.
	switch magic, _ := s.Peek(len(zstdMagic)); {
	case bytes.HasPrefix(magic, gzipMagic):
		text, err := gunzip.NewReader(s.Reader)
		if err != nil {
			return fmt.Errorf("reading the gzip header: %w", err)
		}
		s.Reader, s.compressed = bufio.NewReader(inflater{text}), true
	case bytes.HasPrefix(magic, zstdMagic):
		text, err := zstd.NewReader(s.Reader, zstd.WithDecoderMaxWindow(largestZstdWindow))
		if err != nil {
			return err
		}
		s.Reader, s.compressed, s.release = bufio.NewReader(inflater{text}), true, text.Close
	}
	// Only text with a byte order mark pays for decoding.
	if first, _ := s.Peek(1); len(first) > 0 && first[0] >= 0x80 {
		s.Reader = bufio.NewReader(transform.NewReader(s.Reader, unicode.BOMOverride(transform.Nop)))
	}
	return nil
}

// errTrailingData is for such as the padding of a tape archive.
var errTrailingData = gunzip.ErrTrailingData

// An inflater explains the errors of a decompressor.
type inflater struct{ io.Reader }

func (r inflater) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	_, ofFile := errors.AsType[*fs.PathError](err)
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return n, fmt.Errorf("the zstd stream needs a window of more than %d MB; unpack it first", largestZstdWindow>>20)
	}
	if err != nil && err != io.EOF && err != errTrailingData && !ofFile && !errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the compressed data is damaged: %w", err)
	}
	return n, err
}

// textSize estimates the size of the text.
func (s *source) textSize() int64 {
	const typicalRatio, pipeGuess = 6, 1 << 30
	switch {
	case s.size < 0:
		return pipeGuess
	case s.compressed:
		return s.size * typicalRatio
	}
	return s.size
}

func (s *source) close() {
	s.unwatch()
	s.release()
	_ = s.file.Close() // it was only read
}

// errorf returns an error about the line last read.
func (s *source) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", s.path, s.lines, fmt.Errorf(format, args...))
}

type countingReader struct {
	io.Reader
	count *atomic.Int64
}

func (r countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count.Add(int64(n))
	return n, err
}
