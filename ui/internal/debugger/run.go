package debugger

import (
	"context"
	"errors"
	"time"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A run is one session of the window's job.
type run struct {
	ctx    context.Context
	cancel context.CancelFunc
	closed chan struct{} // once the session has let go of the job

	// These belong to the UI goroutine.
	session  debug.Session // nil until it has started
	commands chan func()
}

// start begins a session with some breakpoints, once the last one has closed.
func (w *Window) start(breakpoints []debug.Breakpoint) {
	const maxWaitingCommands = 64
	last := w.run
	r := &run{closed: make(chan struct{}), commands: make(chan func(), maxWaitingCommands)}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	w.run = r
	w.model = model{watches: w.watches, array: w.array, file: w.file}
	w.state.Note = "Starting " + w.job.Title()
	w.refusal = ""
	w.sync()
	go func() {
		defer close(r.closed)
		if last != nil {
			last.cancel()
			<-last.closed
		}
		if err := w.follow(r, breakpoints); r.ctx.Err() == nil {
			w.post(r, func() { w.update(debug.State{Phase: debug.Failed, Note: err.Error()}) })
		}
	}()
	go r.obey()
}

// runAgain ends the job and starts it anew, with the same breakpoints and watches.
func (w *Window) runAgain() { w.start(w.state.Breakpoints) }

// post changes the model on the UI goroutine, unless another run has begun.
func (w *Window) post(r *run, change func()) {
	fyne.Do(func() {
		if w.run == r {
			change()
			w.sync()
		}
	})
}

// follow starts the session, and shows its states until the run ends or the link is lost.
func (w *Window) follow(r *run, breakpoints []debug.Breakpoint) error {
	// The ranks of one step, and the lines of a flood of output, are painted together.
	const batchDelay = 25 * time.Millisecond
	session, err := debug.Start(r.ctx, w.job, func(note string) { w.post(r, func() { w.state.Note = note }) })
	if err != nil {
		return err
	}
	defer session.Close()
	w.post(r, func() { r.session = session })
	for seen := (debug.Seen{}); ; time.Sleep(batchDelay) {
		state, err := session.Watch(r.ctx, seen)
		if err != nil {
			return err
		}
		seen = state.Seen
		if state.Phase == debug.Debugging {
			w.restore(r, session, breakpoints)
			breakpoints = nil
		}
		w.post(r, func() { w.update(state) })
	}
}

func (w *Window) restore(r *run, session debug.Session, breakpoints []debug.Breakpoint) {
	for _, b := range breakpoints {
		b.ID = 0
		if _, err := session.Break(r.ctx, b); err != nil {
			w.post(r, func() { w.report(err) })
		}
	}
}

// obey sends the commands in the order in which the user gave them.
func (r *run) obey() {
	for {
		select {
		case command := <-r.commands:
			command()
		case <-r.ctx.Done():
			return
		}
	}
}

// command has the session do something, off the UI goroutine. A refusal shows in the status line.
func (w *Window) command(do func(context.Context, debug.Session) error) {
	w.commandThen(do, w.reportAny)
}

// commandThen is like command, and hands the outcome to a function on the UI goroutine.
func (w *Window) commandThen(do func(context.Context, debug.Session) error, then func(error)) {
	r, session := w.run, w.run.session
	w.refusal = ""
	if session == nil {
		then(errors.New("the job has not started"))
		return
	}
	send := func() {
		err := do(r.ctx, session)
		w.post(r, func() { then(err) })
	}
	select {
	case r.commands <- send:
	default:
		then(errors.New("gdb is still busy with earlier commands"))
	}
}

func (w *Window) move(motion debug.Motion) {
	move := debug.Move{Motion: motion, Ranks: w.numbers()}
	w.command(func(ctx context.Context, s debug.Session) error {
		_, err := s.Move(ctx, move)
		return err
	})
}

func (w *Window) setBreakpoint(b debug.Breakpoint, then func(error)) {
	w.commandThen(func(ctx context.Context, s debug.Session) error {
		_, err := s.Break(ctx, b)
		return err
	}, then)
}

func (w *Window) deleteBreakpoint(id int) {
	w.command(func(ctx context.Context, s debug.Session) error { return s.Delete(ctx, id) })
}

// End closes the session, after the window has gone. It returns why the job could not be debugged, if it could not.
func (w *Window) End() error {
	w.run.cancel()
	<-w.run.closed
	if w.state.Phase == debug.Failed {
		return errors.New(w.state.Note)
	}
	return nil
}

// A reader keeps what a panel has last read from the stopped ranks.
type reader[Q, A any] struct {
	*kit.Future[question[Q], A]
	w       *Window
	session debug.Session // the one that the future asks
	// read runs off the UI goroutine.
	read func(debug.Session, context.Context, Q) (A, error)
}

// A question is asked again whenever one of its ranks has moved.
type question[Q any] struct {
	Moment moment
	Asked  Q
}

func newReader[Q, A any](w *Window, read func(debug.Session, context.Context, Q) (A, error)) *reader[Q, A] {
	return &reader[Q, A]{Future: new(kit.Future[question[Q], A]), w: w, read: read}
}

// ask starts to read, unless no rank is stopped. The last answer stays meanwhile, so that a step does not flicker.
func (r *reader[Q, A]) ask(q Q) {
	w := r.w
	if session := w.run.session; session != r.session {
		r.Stop()
		r.session = session
		r.Future = &kit.Future[question[Q], A]{Done: w.sync}
		r.Compute = func(ctx context.Context, q question[Q]) (A, error) { return r.read(session, ctx, q.Asked) }
	}
	if w.state.Phase == debug.Debugging && w.focus.IsStopped() {
		r.Ask(question[Q]{w.moment(), q})
	}
}
