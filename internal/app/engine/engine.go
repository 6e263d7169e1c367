// Package engine answers the questions of the window and the command line, which
// never touch records themselves. Questions and answers are coarse, plain
// values, and each question can be cancelled.
//
// [Open] returns at once. As the trace loads, it reports a [Status] with ever
// larger snapshots, and questions are put to one of those.
//
// A snapshot hands each question to its backend. For a local trace, that calls
// the function that answers it. A path like HOST:PATH is opened by another prvlens
// on that host, which runs [Serve], and the backend sends the question there.
//
// The package has these parts:
//
//   - open.go opens a trace, and local.go and remote.go are the two backends.
//   - question.go declares a question. The questions themselves are in files that are
//     named after their subject, such as timelines.go, tables.go and diagnosis.go.
//   - summaries.go, lease.go and kept.go spare the work that was done before, and cancel.go stops it.
//   - inputs.go and outputs.go keep the outputs away from the inputs, on every host.
//   - server.go answers another prvlens, and protocol.go checks that the two agree.
//   - workers.go hires other engines, worker.go is their side, and internal/crew deals out the jobs.
//   - internal/hosts keeps the connections, and internal/files reads folders and text.
package engine

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/prvlens/prvlens/trace"
)

// DemoPath is the path that stands for the built-in trace.
const DemoPath = "(demo)/stencil.prv"

// A Snapshot is a trace as far as it had loaded at some moment.
type Snapshot struct {
	Number   int64 // unique in the program
	Info     *trace.Info
	Complete bool
	// Reach is the time up to which an incomplete snapshot has its records.
	Reach int64

	recorded []uint32 // the event types of the file, without those of the diagnosis
	backend  backend
	running  *running // the questions of all snapshots of its trace
}

// A backend has the records of a snapshot, or can reach them.
type backend interface {
	// answer fills in the answer of a request.
	answer(ctx context.Context, r request) error
	// host names the machine whose files the backend reads and writes. It is "" for this one.
	host() string
	// close frees the records.
	close() error
}

// lastNumber is the last number that was given to a snapshot, or to a trace on a host.
var lastNumber atomic.Int64

var errClosed = errors.New("the trace is closed")
