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
// Questions are compared with [reflect.DeepEqual], and must not change once asked.
type Future[Q, A any] struct {
	// Compute runs in a goroutine of its own. A panic in it becomes its error.
	Compute func(context.Context, Q) (A, error)
	// Done is called on the UI goroutine with each new answer or error.
	Done func()
	// Rest is how long a question must stay unchanged before a slow computation starts.
	Rest time.Duration
	// Keep, if it returns true, lets a computation finish though a new question
	// has come. Without that, steady input could starve it.
	Keep func(running, next Q) bool

	// Answer and Err belong to Question, if Ready is set.
	Question Q
	Answer   A
	Err      error
	Ready    bool

	wanted  *Q // the latest question
	running *Q // the question that is being computed, or nil
	cancel  context.CancelFunc
	started time.Time
	slow    bool // the last computation took longer than quick
}

// Ask makes q the latest question, and starts to compute it unless that has begun.
func (f *Future[Q, A]) Ask(q Q) {
	if f.wanted != nil && reflect.DeepEqual(*f.wanted, q) {
		return
	}
	f.wanted = &q
	if f.running != nil {
		if f.letsFinish(q) {
			return
		}
		f.cancel()
	}
	f.start()
}

// letsFinish reports whether the running computation goes on, with the next question waiting for it.
func (f *Future[Q, A]) letsFinish(next Q) bool {
	if f.Keep != nil && f.Keep(*f.running, next) {
		return true
	}
	expectedSoon := f.Ready && !f.slow && time.Since(f.started) < quick
	return expectedSoon
}

// Busy reports whether the latest question is still open.
func (f *Future[Q, A]) Busy() bool { return f.running != nil }

// Slow reports whether the latest question is open, and the last one took a noticeable time.
func (f *Future[Q, A]) Slow() bool { return f.Busy() && f.slow }

// Stop abandons the question, and keeps the last answer.
func (f *Future[Q, A]) Stop() {
	if f.running != nil {
		f.cancel()
		f.wanted = nil
		f.running = nil
	}
}

func (f *Future[Q, A]) start() {
	ctx, cancel := context.WithCancel(context.Background())
	q := f.wanted
	var rest time.Duration
	if f.slow {
		rest = f.Rest
	}
	f.running = q
	f.cancel = cancel
	f.started = time.Now()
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

// finish takes the result of a computation, on the UI goroutine.
func (f *Future[Q, A]) finish(q *Q, answer A, err error, took time.Duration) {
	if f.running != q {
		// The question was superseded or stopped.
		f.slow = f.slow || took > quick
		return
	}
	f.Question = *q
	f.Answer = answer
	f.Err = err
	f.Ready = true
	f.running = nil
	f.slow = took > quick
	if f.wanted != q {
		f.start()
	}
	f.Done()
}
