// Package engine answers the questions of the window and the command line, which
// never touch records themselves. Questions and answers are coarse, plain
// values, and each question can be cancelled.
//
// [Open] returns at once. As the trace loads, it reports a [Status] with ever
// larger snapshots, and questions are put to one of those.
//
// A path like HOST:PATH is opened by another prvlens on that host, which runs
// [Serve]. Each question is declared once, as question.go tells, and is then
// answered wherever its trace or file is.
package engine

import (
	"context"
	"sync/atomic"

	"github.com/prvlens/prvlens/assets"
	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/internal/base/panics"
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
	Note        string // what a remote trace waits for before it loads, such as its turn in a queue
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

	recorded []uint32 // the event types of the file, without those of the diagnosis

	// A remote snapshot has these, and a local one the rest.
	link *remote.Link
	id   snapshotID
	open context.Context // ends when the trace is closed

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
	result    Status        // set before loaded is closed
	ended     chan struct{} // closed after the last report
	summaries summaries
	release   func() // ends the protection of the trace's files; set before ended is closed
}

// Options say what [Open] reports.
type Options struct {
	// Notify is called at each change, from any goroutine but one call at a time.
	Notify func(Status)
	// Partial asks for snapshots while the trace loads.
	Partial bool
}

// Open starts to load a trace, and keeps every output away from its files until
// [Handle.Close]. A trace given as HOST:PATH is closed when ctx ends, and may
// report a [remote.Error] even after it has loaded.
func Open(ctx context.Context, path string, opts Options) *Handle {
	h := &Handle{loaded: make(chan struct{}), ended: make(chan struct{}), release: func() {}}
	ctx, h.cancel = context.WithCancel(ctx)
	go func() {
		defer close(h.ended)
		err := panics.Call(func() error {
			if host, path := remote.Split(path); host != "" {
				h.follow(ctx, host, path, opts)
			} else {
				h.load(ctx, path, opts)
			}
			return nil
		})
		if err != nil {
			h.report(Status{Err: err}, opts)
		}
	}()
	return h
}

// report passes a status on. The first that ends the loading is the result of Wait.
func (h *Handle) report(s Status, opts Options) {
	if opts.Notify != nil {
		opts.Notify(s)
	}
	if h.result.Loading() && !s.Loading() {
		h.result = s
		close(h.loaded)
	}
}

func (h *Handle) load(ctx context.Context, path string, opts Options) {
	h.release = outfile.Protect(inputFiles(path)...)
	var status Status
	follow := parser.Options{Progress: func(done, total int64) {
		status.Done, status.Total = done, total
		h.report(status, opts)
	}}
	if opts.Partial {
		follow.Partial = func(tr *trace.Trace) {
			status.Snapshot = h.snapshot(tr, false)
			h.report(status, opts)
		}
	}
	tr, err := parse(ctx, path, follow)
	if status.Snapshot, status.Err = nil, err; err == nil {
		status.Snapshot = h.snapshot(tr, true)
	}
	h.report(status, opts)
}

func parse(ctx context.Context, path string, opts parser.Options) (_ *trace.Trace, err error) {
	defer panics.Catch(&err)
	if path == DemoPath {
		return parser.OpenFS(ctx, assets.Files, "demo/stencil.prv.zst", opts)
	}
	return parser.Open(ctx, path, opts)
}

func (h *Handle) snapshot(tr *trace.Trace, complete bool) *Snapshot {
	s := &Snapshot{Number: snapshots.Add(1), Info: diagnosis.Describe(&tr.Info), Complete: complete, Reach: tr.End}
	s.recorded, s.trace, s.summaries = tr.EventTypes, tr, &h.summaries
	if !complete {
		s.Reach = tr.Reach()
	}
	return s
}

// Wait returns the whole trace, once it has loaded.
func (h *Handle) Wait() (*Snapshot, error) {
	<-h.loaded
	return h.result.Snapshot, h.result.Err
}

// Close stops the loading and frees the trace. Questions then fail.
func (h *Handle) Close() error {
	h.cancel()
	h.summaries.close()
	<-h.ended
	h.release()
	if s := h.result.Snapshot; s != nil && s.trace != nil {
		return s.trace.Close()
	}
	return nil
}
