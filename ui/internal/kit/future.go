package kit

import (
	"context"
	"reflect"
	"time"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/base/panics"
)

// quick is the time within which an answer feels immediate.
const quick = 30 * time.Millisecond

// A Future keeps the answer to the latest of a series of questions, computed
// off the UI goroutine. A widget asks each time it is painted: the same question
// again costs nothing, and the old answer stays until the new one has come.
// Questions are compared in depth, and must not change once asked.
type Future[Q, A any] struct {
	Compute func(context.Context, Q) (A, error)
	// Done is called on the UI goroutine with each new answer or error.
	Done func()
	// Rest is how long a question must stand before a slow computation starts.
	Rest time.Duration
	// Keep, if it returns true, lets a computation finish though a new question
	// has come. Without that, steady input could starve it.
	Keep func(running, next Q) bool

	// Answer and Err belong to Question, if Ready is set.
	Question Q
	Answer   A
	Err      error
	Ready    bool

	wanted, running *Q
	cancel          context.CancelFunc
	started         time.Time
	slow            bool
}

// Ask makes q the question.
func (f *Future[Q, A]) Ask(q Q) {
	if f.wanted != nil && reflect.DeepEqual(*f.wanted, q) {
		return
	}
	f.wanted = &q
	if f.running != nil {
		if f.Keep != nil && f.Keep(*f.running, q) || f.Ready && !f.slow && time.Since(f.started) < quick {
			return
		}
		f.cancel()
	}
	f.start()
}

// Busy reports whether the latest question is still open.
func (f *Future[Q, A]) Busy() bool { return f.running != nil }

// Slow reports whether it is open, and the last one took a noticeable time.
func (f *Future[Q, A]) Slow() bool { return f.Busy() && f.slow }

// Stop abandons the question, and keeps the last answer.
func (f *Future[Q, A]) Stop() {
	if f.running != nil {
		f.cancel()
		f.wanted, f.running = nil, nil
	}
}

func (f *Future[Q, A]) start() {
	ctx, cancel := context.WithCancel(context.Background())
	q, rest := f.wanted, time.Duration(0)
	if f.slow {
		rest = f.Rest
	}
	f.running, f.cancel, f.started = q, cancel, time.Now()
	go func() {
		defer cancel()
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
		start := time.Now()
		answer, err := f.compute(ctx, *q)
		took := time.Since(start)
		fyne.Do(func() { f.finish(q, answer, err, took) })
	}()
}

func (f *Future[Q, A]) compute(ctx context.Context, q Q) (_ A, err error) {
	defer panics.Catch(&err)
	return f.Compute(ctx, q)
}

func (f *Future[Q, A]) finish(q *Q, answer A, err error, took time.Duration) {
	if f.running != q {
		f.slow = f.slow || took > quick
		return
	}
	f.Question, f.Answer, f.Err, f.Ready = *q, answer, err, true
	if f.running, f.slow = nil, took > quick; f.wanted != q {
		f.start()
	}
	f.Done()
}
