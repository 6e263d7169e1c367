package engine

import (
	"context"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/progress"
)

// A Status tells how far a trace has loaded and, after that, how far its slow questions are.
type Status struct {
	Done, Total int64     // bytes of the file
	Snapshot    *Snapshot // the latest; nil before the first, and after an error
	Err         error
	Note        string // what a remote trace waits for before it loads, such as its turn in a queue
	Notice      string // what became of a large new index; it comes once, with the whole trace
	Work        progress.Work
	Workers     []Worker // of the engine that has the trace
}

// Loading reports whether another status will follow.
func (s Status) Loading() bool { return s.Err == nil && (s.Snapshot == nil || !s.Snapshot.Complete) }

// Options say what [Open] reports.
type Options struct {
	// Notify is called at each change, from any goroutine but one call at a time.
	Notify func(Status)
	// Partial asks for snapshots while the trace loads.
	Partial bool

	isForJobs bool // the trace is opened by a worker
}

// A Handle is a trace that is open or still loading.
type Handle struct {
	opts      Options
	cancel    context.CancelFunc
	summaries summaries // of all its local snapshots
	board     *progress.Board
	running   running
	latest    Status // the last that was reported

	loaded chan struct{}
	result Status // set before loaded is closed

	ended   chan struct{} // closed after the last report
	release func()        // ends the protection of the trace's files; set before ended is closed
}

// Open starts to load a trace, and keeps every output away from its files until
// [Handle.Close]. A trace given as HOST:PATH is closed when ctx ends, and may
// report a [remote.Error] even after it has loaded.
func Open(ctx context.Context, path string, opts Options) *Handle {
	ctx, cancel := context.WithCancel(ctx)
	h := &Handle{opts: opts, cancel: cancel, board: progress.NewBoard(), loaded: make(chan struct{}), ended: make(chan struct{})}
	go func() {
		defer close(h.ended)
		err := panics.Call(func() error {
			if host, pathOnHost := remote.Split(path); host != "" {
				return h.openRemote(ctx, host, pathOnHost)
			}
			return h.openLocal(ctx, path)
		})
		if err != nil {
			h.report(Status{Done: h.latest.Done, Total: h.latest.Total, Err: err})
		}
	}()
	return h
}

// report passes a status on. The first that ends the loading is the result of Wait.
func (h *Handle) report(s Status) {
	h.latest = s
	if h.opts.Notify != nil {
		h.opts.Notify(s)
	}
	if h.result.Loading() && !s.Loading() {
		h.result = s
		close(h.loaded)
	}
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
	if h.release != nil {
		h.release()
	}
	if h.result.Snapshot == nil {
		return nil
	}
	return h.result.Snapshot.backend.close()
}
