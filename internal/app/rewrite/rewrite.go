// Package rewrite writes an opened trace anew: whole, cut, filtered, shifted or
// summarised, as a .prv file or as Parquet tables.
//
// Every tool has the same shape. A reader gives one thread's records in time
// order. An editor, of which each thread has its own, drops, changes and adds
// records, and keeps them in that order. A heap then merges the threads. So the
// result is always sorted, and memory holds about a block for each thread
// however long the trace is. A .prv is edited and merged on all cores (see
// rounds.go), so the editors of different threads run at once.
//
// No function changes its input, and a file appears whole or not at all.
package rewrite

import (
	"context"
	"errors"

	"github.com/prvlens/prvlens/trace"
)

// Convert writes all of a trace. The suffix of path chooses the format: see [Files].
func Convert(ctx context.Context, tr *trace.Trace, path string) error {
	return newJob(tr).write(ctx, path)
}

// A job says how to make a new trace out of an old one.
type job struct {
	source *trace.Trace
	info   trace.Info // of the result
	note   string     // a comment line for its head

	// Records that end before from, or begin after to, are not read.
	from, to int64
	// types says which event types are read.
	types func(uint32) bool
	// editor returns a thread's editor, or nil to copy its records.
	editor func(thread int) editor

	relabelled bool // info has other labels than the source
	copyLabels bool // the .pcf and .row are copied where they exist, not written anew
}

func newJob(tr *trace.Trace) *job {
	return &job{source: tr, info: tr.Info, to: never, types: everyType, editor: func(int) editor { return nil }}
}

// newToolJob returns a job for one of paramedir's tools, which copy the label files.
func newToolJob(tr *trace.Trace) *job {
	j := newJob(tr)
	j.copyLabels = true
	return j
}

// An editor rewrites the records of one thread.
type editor interface {
	// edit puts what becomes of a record. It may change the record, but not keep it.
	edit(r *record, out *lane)
	// finish puts what follows the last record.
	finish(out *lane)
}

// An editFunc is an editor that only changes records, and says which to keep.
type editFunc func(*record) bool

func (f editFunc) edit(r *record, out *lane) {
	if f(r) {
		out.put(r)
	}
}

func (editFunc) finish(*lane) {}

func (j *job) write(ctx context.Context, path string) error {
	if err := j.labelTexts(ctx); err != nil {
		return err
	}
	return j.save(ctx, path, stream{lanes: j.lanes(ctx), ifEmpty: errNothingKept})
}

// errNothingKept spares the user a file that no program opens.
var errNothingKept = errors.New("no record is left")
