// Package capture is what the importers of profilers' files share: the model
// that their readers fill, and all that turns it into a trace.
//
// A capture is a file, or a folder with a file for each rank. Its events come in
// any order, and what they mean may be said only at the end of a file. So it is
// read in two passes, each over several files at once:
//
//  1. A [Reader] gives a file's slices and work to a [File], in any order. The
//     file sorts them in scratch lists, moves those that cross others to lanes,
//     and joins each work to its launch.
//  2. Each file's lists are written as states, events and links.
//
// Between the two, names are numbered, clocks are lined up, and rows are put in
// order. None of that depends on which file was read first.
//
// Of a folder with several cycles of the profiler, only one is read.
//
// A rank's main thread is the one with the training steps, or else the process's first,
// or else the one that launches most. It is Running from its first slice to its last, and
// other threads are so only inside slices. A host's lanes have no states.
package capture

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/prvlens/prvlens/internal/base/prvtext"
)

// A Reader knows the files of one format. [NewFormat] takes them all.
type Reader struct {
	// Suffixes end the names of its files, before any .gz or .zst. They are in lower case.
	Suffixes []string

	// Version changes whenever a file would give other records, so that old indexes are rebuilt.
	Version int

	// TextRatio is about the size of a file's records as a .prv, over the file's own size when unpacked.
	TextRatio float64

	// Sniff reads as little of the unpacked content as tells whether Read would take it. It
	// returns an [Unrelated] for another kind of file, and any other error for a damaged one.
	Sniff func(content *bufio.Reader) error

	// Start tells from the head of a file that Sniff has taken where its cycle starts, or returns nil.
	// It is nil itself for a profiler that has no cycles.
	Start func(content *bufio.Reader) *CycleStart

	// Read gives all of a file to f. It too may return an [Unrelated]. Other errors must name in.Path.
	Read func(ctx context.Context, in *Input, f *File) error
}

// An Unrelated error says what a file is instead of a capture, in words that follow
// its path, such as "is an SQLite database of no profiler". In a folder, the file is passed over.
type Unrelated string

func (u Unrelated) Error() string { return string(u) }

// ErrEmpty is the error for a file without content. It is no [Unrelated], since a full disk leaves a rank's file so.
var ErrEmpty = errors.New("is empty")

// A LineError is damage on a line of a file.
type LineError struct {
	Line int64
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// InFile returns an error, which may be nil, with the path of its file. One that has a path stays as it is.
func InFile(path string, err error) error {
	if _, hasPath := errors.AsType[*fs.PathError](err); hasPath || err == nil {
		return err
	}
	if damage, is := errors.AsType[*LineError](err); is {
		return fmt.Errorf("%s:%d: %w", path, damage.Line, damage.Err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// An Input is one file to read.
type Input struct {
	FS   fs.FS
	Path string
	Size int64 // as it is stored

	// Workers is the number of cores that the other files leave to this one, at least 1.
	Workers int

	// Progress takes the share of the file that has been read, from 0 to 1. Any goroutine may call it.
	Progress func(share float64)
}

// ReadContent gives the unpacked content of the file to read, and reports the progress of that.
func (in *Input) ReadContent(read func(*prvtext.Reader) error) error {
	file, err := in.FS.Open(in.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := prvtext.NewReader(&progressReader{file: file, input: in})
	if err != nil {
		return err
	}
	defer content.Close()
	return read(content)
}

type progressReader struct {
	file  io.Reader
	input *Input
	read  int64
}

func (r *progressReader) Read(p []byte) (int, error) {
	n, err := r.file.Read(p)
	r.read += int64(n)
	if r.input.Progress != nil {
		r.input.Progress(float64(r.read) / float64(max(1, r.input.Size)))
	}
	return n, err
}
