package prv

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
	"time"

	"github.com/prvlens/prvlens/internal/base/prvtext"
)

// A source is the text of an open .prv, .pcf or .row file.
type source struct {
	*prvtext.Reader
	path string

	file   fs.File
	onDisk *os.File // the same file, unless it is an embedded one
	isPipe bool
	size   int64 // when the file was opened
	stamp  stamp // of a file on disk, from before the first read
	read   atomic.Int64

	stopWatching func() bool
}

func openSource(ctx context.Context, fsys fs.FS, path string) (*source, error) {
	file, err := fsys.Open(path)
	if err != nil {
		return nil, err
	}
	s := &source{path: path, file: file}
	s.onDisk, _ = file.(*os.File)
	s.stopWatching = context.AfterFunc(ctx, s.interrupt)
	if err := s.startReading(); err != nil {
		s.close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func (s *source) startReading() error {
	stat, err := s.file.Stat()
	if err != nil {
		return err
	}
	if stat.IsDir() {
		return errors.New("is a folder")
	}
	var raw io.Reader = countingReader{s.file, &s.read}
	s.isPipe = !stat.Mode().IsRegular()
	if !s.isPipe {
		// A file that is still being written is read as far as it goes now.
		s.size = stat.Size()
		raw = io.LimitReader(raw, s.size)
	}
	if s.hasStamp() {
		s.stamp, err = takeStamp(s.onDisk, s.size)
		if err != nil {
			return err
		}
	}
	s.Reader, err = prvtext.NewReader(raw)
	return err
}

// interrupt ends a read that waits for a pipe. Other files have no deadlines, and do not block.
func (s *source) interrupt() {
	if s.onDisk != nil {
		_ = s.onDisk.SetReadDeadline(time.Now())
	}
}

func (s *source) close() {
	s.stopWatching()
	if s.Reader != nil {
		s.Close()
	}
	_ = s.file.Close() // The file was only read.
}

// seekTable returns the frames of a compressed file, or nil if it does not list them.
func (s *source) seekTable() prvtext.SeekTable {
	if !s.hasStamp() {
		return nil
	}
	return prvtext.ReadSeekTable(s.onDisk, s.size)
}

// errorf returns an error about the line last read.
func (s *source) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", s.path, s.Line, fmt.Errorf(format, args...))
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

// A countingFile counts what is read of a file.
type countingFile struct {
	file  io.ReaderAt
	count atomic.Int64
}

func (f *countingFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	f.count.Add(int64(n))
	return n, err
}
