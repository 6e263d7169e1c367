// Package engine answers the questions of the window and the command line, which
// never touch records themselves. Questions and answers are coarse, plain
// values, and each question can be cancelled.
//
// [Open] returns at once. As the trace loads, it reports a [Status] with ever
// larger snapshots, and questions are put to one of those.
package engine

import (
	"context"
	"sync/atomic"

	"github.com/prvlens/prvlens/assets"
	"github.com/prvlens/prvlens/internal/diagnosis"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// DemoPath is the path that stands for the built-in trace.
const DemoPath = "(demo)/stencil.prv"

// A Status tells how far a trace has loaded.
type Status struct {
	Done, Total int64     // bytes of the file
	Snapshot    *Snapshot // the latest; nil before the first, and after an error
	Err         error
}

// Loading reports whether another status will follow.
func (s Status) Loading() bool { return s.Err == nil && (s.Snapshot == nil || !s.Snapshot.Complete) }

// A Snapshot is a trace as far as it had loaded at some moment.
type Snapshot struct {
	Number   int64 // unique in the program
	Info     *trace.Info
	Complete bool
	// Reach is the time up to which an incomplete snapshot has its records.
	Reach int64

	trace     *trace.Trace
	summaries *summaries
	analysis  shared[*diagnosis.Analysis]
	annotated shared[*trace.Trace]
}

var snapshots atomic.Int64

// A Handle is a trace that is open or still loading.
type Handle struct {
	cancel    context.CancelFunc
	loaded    chan struct{}
	last      Status
	summaries summaries
}

// Options say what [Open] reports.
type Options struct {
	// Notify is called at each change, from any goroutine but one call at a time.
	Notify func(Status)
	// Partial asks for snapshots while the trace loads.
	Partial bool
}

// Open starts to load a trace.
func Open(ctx context.Context, path string, opts Options) *Handle {
	h := &Handle{loaded: make(chan struct{})}
	ctx, h.cancel = context.WithCancel(ctx)
	go func() {
		defer close(h.loaded)
		h.load(ctx, path, opts)
	}()
	return h
}

func (h *Handle) load(ctx context.Context, path string, opts Options) {
	notify := func() {
		if opts.Notify != nil {
			opts.Notify(h.last)
		}
	}
	follow := parser.Options{Progress: func(done, total int64) {
		h.last.Done, h.last.Total = done, total
		notify()
	}}
	if opts.Partial {
		follow.Partial = func(tr *trace.Trace) {
			h.last.Snapshot = h.snapshot(tr, false)
			notify()
		}
	}
	var tr *trace.Trace
	if path == DemoPath {
		tr, h.last.Err = parser.OpenFS(ctx, assets.Files, "demo/stencil.prv.zst", follow)
	} else {
		tr, h.last.Err = parser.Open(ctx, path, follow)
	}
	if h.last.Snapshot = nil; h.last.Err == nil {
		h.last.Snapshot = h.snapshot(tr, true)
	}
	notify()
}

func (h *Handle) snapshot(tr *trace.Trace, complete bool) *Snapshot {
	s := &Snapshot{Number: snapshots.Add(1), Info: diagnosis.Describe(&tr.Info), Complete: complete, Reach: tr.End, trace: tr, summaries: &h.summaries}
	if !complete {
		s.Reach = tr.Reach()
	}
	return s
}

// Wait returns the whole trace, once it has loaded.
func (h *Handle) Wait() (*Snapshot, error) {
	<-h.loaded
	return h.last.Snapshot, h.last.Err
}

// Close stops the loading and frees the trace. Questions then fail.
func (h *Handle) Close() error {
	h.cancel()
	h.summaries.close()
	if s, _ := h.Wait(); s != nil {
		return s.trace.Close()
	}
	return nil
}
