// Package parser opens Paraver traces: a .prv file, plain or compressed with
// gzip or zstd, and the .pcf and .row files beside it. It opens OTF2 archives, the
// recordings of prvlens and the captures of GPU profilers too, as the same records.
//
// Each format has an importer, which is a row of one table (see formats.go) and
// a package under internal. It streams the records into the blocks of an index.
// The index of a large trace is a file in the cache folder ($PRVLENS_CACHE, or
// the user's cache directory), so the trace need not fit in memory and opens at
// once the next time. Many cores, or the tasks of a job, build an index in parts
// (see parts.go).
package parser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/trace"
)

// Options let a caller follow the loading of a trace. The functions are called
// one at a time, from any goroutine, and hold the loading up while they run.
type Options struct {
	// Progress is told how many of the file's bytes have been read.
	Progress func(done, total int64)

	// Partial is given the records read so far, at growing intervals. These
	// traces need no closing. They stop working when Open fails, when its result
	// is closed, or when it starts over because the cache folder is full.
	Partial func(*trace.Trace)

	// Notice is given a sentence when a large index has been built: where it went
	// or why it is not kept, and what made room for it.
	Notice func(string)
}

// Open opens the trace in a .prv file, an .otf2 anchor file, a recording or a
// profiler's capture. The path may also be that of a folder with one trace or with
// the ranks of one capture, or of a file that comes with a trace, such as its .pcf.
// The trace's Path tells where it led to.
//
// Damaged lines are skipped and reported in the trace's Warnings. A header that
// cannot be used, or a damaged archive, is an error.
func Open(ctx context.Context, path string, opts Options) (*trace.Trace, error) {
	return OpenFS(ctx, disk{}, path, opts)
}

// OpenFS is like [Open] for a trace in a file system such as an embedded one.
func OpenFS(ctx context.Context, fsys fs.FS, name string, opts Options) (*trace.Trace, error) {
	path, format, err := find(fsys, name)
	if err != nil {
		return nil, err
	}
	l := &loader{fsys: fsys, path: path, format: format, opts: opts}
	tr, err := l.load(ctx)
	return tr, l.explain(ctx, err)
}

// explain returns an error, which may be nil, as the caller should see it.
func (l *loader) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if limit, ok := errors.AsType[store.LimitError](err); ok {
		err = fmt.Errorf("%s: %w", l.path, limit)
	}
	return cmp.Or(ctx.Err(), err)
}
