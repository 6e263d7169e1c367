// Package progress tells a waiting user what the program is doing, and how far it is.
//
// A long pass over the data starts a [Task] on the [Board] of its context. Whoever
// shows progress looks at the board now and then, so the pass never waits for a screen.
package progress

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Board lists the tasks that are running.
type Board struct {
	mu    sync.Mutex
	tasks []*Task // the oldest first

	started chan struct{} // has a token once a task has started
}

// NewBoard returns an empty board.
func NewBoard() *Board { return &Board{started: make(chan struct{}, 1)} }

type (
	boardKey struct{}
	doingKey struct{}
	partKey  struct{}
)

// Doing returns a context whose tasks have a title, such as "Matching messages".
func Doing(ctx context.Context, what string) context.Context {
	return context.WithValue(ctx, doingKey{}, what)
}

// With returns a context whose tasks appear on a board.
func With(ctx context.Context, b *Board) context.Context {
	return context.WithValue(ctx, boardKey{}, b)
}

// A Task is one pass over some data. Several goroutines may advance it.
type Task struct {
	what    string
	started time.Time
	board   *Board // nil if nobody watches
	done    atomic.Int64

	parent *Task   // nil unless the task is a part
	size   float64 // of a part, as a fraction of its parent
}

// whole is the value of done in a finished task.
const whole = 1 << 60

// Start puts a task on the board of ctx, if it has one.
func Start(ctx context.Context) *Task {
	t := &Task{started: time.Now()}
	t.what, _ = ctx.Value(doingKey{}).(string)
	t.board, _ = ctx.Value(boardKey{}).(*Board)
	if t.board == nil {
		return t
	}
	t.board.mu.Lock()
	defer t.board.mu.Unlock()
	t.board.tasks = append(t.board.tasks, t)
	select {
	case t.board.started <- struct{}{}:
	default:
	}
	return t
}

// Add notes that a further part of the task is done. All parts sum to 1.
func (t *Task) Add(part float64) {
	t.done.Add(int64(part * whole))
	if t.parent != nil {
		t.parent.Add(part * t.size)
	}
}

// Do runs one of some equal parts of the task. The job may tell how far it is through [PartOf].
func (t *Task) Do(ctx context.Context, parts int, job func(context.Context) error) error {
	part := &Task{parent: t, size: 1 / float64(parts)}
	err := job(context.WithValue(ctx, partKey{}, part))
	part.Add(1 - float64(part.done.Load())/whole)
	return err
}

// PartOf returns the part that [Task.Do] is running, or else a task that nobody watches.
func PartOf(ctx context.Context) *Task {
	if part, ok := ctx.Value(partKey{}).(*Task); ok {
		return part
	}
	return new(Task)
}

// End takes the task off the board.
func (t *Task) End() {
	if t.board == nil {
		return
	}
	t.board.mu.Lock()
	defer t.board.mu.Unlock()
	t.board.tasks = slices.DeleteFunc(t.board.tasks, func(other *Task) bool { return other == t })
}

// A Span follows one part of a task that goes through a stretch of time.
type Span struct {
	task        *Task
	reached, to int64
	perTick     float64
}

// Span returns the follower of one of some equal parts of the task.
func (t *Task) Span(parts int, from, to int64) Span {
	return Span{task: t, reached: from, to: to, perTick: 1 / float64(parts) / float64(max(1, to-from))}
}

// Reach notes that the part has come to a time.
func (s *Span) Reach(time int64) {
	time = min(time, s.to)
	if time > s.reached {
		s.task.Add(float64(time-s.reached) * s.perTick)
		s.reached = time
	}
}

// Work is what a board shows. The zero Work means that nothing is worth showing.
type Work struct {
	What string
	Done float64 // from 0 to 1, or 0 if that is not known
}

const (
	// delay is how long work may take before the user is told of it.
	delay = 200 * time.Millisecond
	// interval is the time between two looks at the board.
	interval = 80 * time.Millisecond
)

// look returns the oldest task that knows how far it is, or else the oldest.
func (b *Board) look() (_ Work, isBusy bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.tasks) == 0 || time.Since(b.tasks[0].started) < delay {
		return Work{}, len(b.tasks) > 0
	}
	i := slices.IndexFunc(b.tasks, func(t *Task) bool { return t.done.Load() > 0 })
	t := b.tasks[max(0, i)]
	return Work{What: t.what, Done: min(1, float64(t.done.Load())/whole)}, true
}

// Watch calls show whenever the work has changed, until ctx ends.
func (b *Board) Watch(ctx context.Context, show func(Work)) {
	var shown Work
	for {
		work, isBusy := b.look()
		if work != shown {
			shown = work
			show(work)
		}
		var next <-chan time.Time
		started := b.started
		if isBusy {
			next = time.After(interval)
			started = nil
		}
		select {
		case <-ctx.Done():
			return
		case <-next:
		case <-started:
		}
	}
}
