package engine

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/internal/base/store/cache"
	"github.com/prvlens/prvlens/internal/base/wire"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/trace"
)

// This file is the side of an engine that works for another.

// A traceID names a large trace to a worker. The identity is that of its shelf, so
// it differs if the worker sees other files, or is another program.
type traceID struct{ Path, Identity string }

// An assignment is a job, with the trace that it is about.
type assignment struct {
	Trace traceID
	Job   *workers.Job
}

// jobCall sends the part of the job that is done now and then, and answers with its result.
var jobCall call[assignment, []byte]

// An initializer would be a cycle, since serveJob opens a trace, whose questions refer to jobCall.
func init() { jobCall = declare("job", serveJob) }

func serveJob(ctx context.Context, srv *server, a assignment, sendPart partFunc) ([]byte, error) {
	cache.Folders()[0].Refresh()
	board := progress.NewBoard()
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, cancel := context.WithCancel(progress.With(ctx, board))
	defer cancel()
	watching.Go(func() {
		board.Watch(ctx, func(work progress.Work) {
			if part, err := wire.Encode(work.Done); err == nil {
				_ = sendPart(part) // A lost link ends ctx too.
			}
		})
	})
	if a.Job.Subject() == reflect.TypeFor[process]() {
		return a.Job.Do(ctx, process{isWorker: true})
	}
	l, err := srv.workedOn.open(a.Trace)
	if err != nil {
		return nil, err
	}
	return l.do(ctx, a.Job)
}

// A process is the subject of a computation that opens its own traces.
type process struct{ isWorker bool }

// do does a job whose subject is the trace, or something made from it.
func (l *localTrace) do(ctx context.Context, job *workers.Job) ([]byte, error) {
	switch job.Subject() {
	case reflect.TypeFor[*localTrace]():
		return job.Do(ctx, l)
	case reflect.TypeFor[*trace.Trace]():
		return job.Do(ctx, l.trace)
	}
	return withAnalysis(ctx, l, func(a *diagnosis.Analysis) ([]byte, error) {
		if job.Subject() == reflect.TypeFor[*waits.Analysis]() {
			return job.Do(ctx, a.Analysis)
		}
		return job.Do(ctx, a)
	})
}

// workedOn has the traces that a worker keeps open between jobs.
type workedOn struct {
	mu     sync.Mutex
	traces []workedTrace // the most recently used last
}

type workedTrace struct {
	id     traceID
	handle *Handle
}

const maxWorkedOn = 8

func (w *workedOn) open(id traceID) (*localTrace, error) {
	s, err := w.handleOf(id).Wait()
	if err != nil {
		return nil, err
	}
	l := s.backend.(*localTrace)
	if l.id != id {
		return nil, errors.New("the worker sees another trace or another prvlens than the engine does")
	}
	return l, nil
}

func (w *workedOn) handleOf(id traceID) *Handle {
	w.mu.Lock()
	defer w.mu.Unlock()
	t := workedTrace{id: id}
	if i := slices.IndexFunc(w.traces, func(t workedTrace) bool { return t.id == id }); i >= 0 {
		t = w.traces[i]
		w.traces = slices.Delete(w.traces, i, i+1)
	} else {
		t.handle = Open(context.Background(), id.Path, Options{isForJobs: true})
	}
	w.traces = append(w.traces, t)
	if len(w.traces) > maxWorkedOn {
		_ = w.traces[0].handle.Close() // It was only read.
		w.traces = w.traces[1:]
	}
	return t.handle
}

func (w *workedOn) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, t := range w.traces {
		_ = t.handle.Close() // It was only read.
	}
	w.traces = nil
}
