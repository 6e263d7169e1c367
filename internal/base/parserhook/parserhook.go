// Package parserhook gives the rest of prvlens those functions of package parser
// that are no promise to its users. They need parser's importers, which nothing
// outside it may import. So package parser sets these variables as it starts, and
// a program that calls them must import it somewhere.
package parserhook

import "context"

var (
	// Files returns the files that opening a path would read, as the trace's Files lists them. It reads no records.
	Files func(path string) ([]string, error)

	// IsCaptureName reports whether a file's name is one that a profiler's capture may
	// have, such as rank0.json.gz. Many other files have such names too.
	IsCaptureName func(name string) bool

	// IsCapture reports whether a file has the name and the content of a profiler's
	// capture, or a folder has such a file. It reads no records.
	IsCapture func(path string) bool

	// IndexShare does one task's share of building the index of a trace, where several
	// processes call it at once and share the cache folder. It returns when each of the
	// others has finished or is gone; opening the trace then builds whatever is missing.
	//
	// If the trace cannot be split, task 0 reads all of it, and its notice says why.
	IndexShare func(ctx context.Context, path string, task Task) error
)

// A Task is one of the processes that share the building of an index.
type Task struct {
	Number, Count int // Tasks are numbered from 0.

	// Progress and Notice are those of parser.Options. Both may be nil.
	Progress func(done, total int64)
	Notice   func(string)
}
