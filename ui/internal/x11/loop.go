package x11

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/prvlens/prvlens/ui/internal/x11/wire"
)

const (
	// maxInFlight is how many frames may be on their way at once. One would leave
	// the link idle for a round trip, and more would only add lag.
	maxInFlight = 2
	// frameInterval is the least time from one frame to the next.
	frameInterval = time.Second / 100
)

func (d *driver) Run() {
	defer d.stop()
	// A dropped login sends SIGHUP, which may come before the socket closes. The handler
	// is never removed, since the shell sends another while the session is being saved.
	hangUp := make(chan os.Signal, 1)
	if d.conn != nil && !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(hangUp, syscall.SIGHUP)
	}
	call(d.app.lifecycle.started)
	var (
		nextFrame time.Time
		due       <-chan time.Time // fires at nextFrame, or is nil if no frame is waiting
	)
	for {
		d.handleWaiting()
		if d.stopping() {
			return
		}
		if d.wantsFrame() {
			if wait := time.Until(nextFrame); wait > 0 {
				due = time.After(wait)
			} else {
				nextFrame = time.Now().Add(frameInterval)
				d.paint()
			}
		}
		select {
		case <-d.inbox.Ready():
		case <-hangUp:
			d.inbox.Push(wire.Lost{})
		case <-due:
		case <-d.done:
		}
		due = nil
	}
}

func (d *driver) Quit() { d.quit() }

func (d *driver) stopping() bool {
	select {
	case <-d.done:
		return true
	default:
		return false
	}
}

func (d *driver) stop() {
	call(d.app.lifecycle.stopped)
	if d.conn != nil {
		d.conn.Close()
	}
}

// DoFromGoroutine never runs f on the caller, so the driver's own goroutine must not ask to wait.
func (d *driver) DoFromGoroutine(f func(), wait bool) {
	if !wait {
		d.post(f)
		return
	}
	ran := make(chan struct{})
	d.post(func() {
		defer close(ran)
		f()
	})
	select {
	case <-ran:
	case <-d.done:
	}
}

func (d *driver) post(f func()) {
	if !d.stopping() {
		d.inbox.Push(f)
	}
}

// handleWaiting handles what is in the inbox now, and reports whether there was anything.
func (d *driver) handleWaiting() bool {
	batch := d.inbox.Take()
	for i, message := range batch {
		switch m := message.(type) {
		case func():
			m()
		case wire.Lost:
			d.connectionLost(m.Err)
		case wire.Event:
			if w := d.windowFor(m.Target()); w != nil && !superseded(m, batch[i+1:]) {
				w.handle(m)
			}
		}
	}
	return len(batch) > 0
}

// connectionLost ends Run. The first loss is the one that is reported, and its cause may be nil.
func (d *driver) connectionLost(cause error) {
	if d.err != nil {
		return
	}
	d.err = ErrConnectionLost
	if cause != nil {
		d.err = fmt.Errorf("%w: %w", ErrConnectionLost, cause)
	}
	d.quit()
}

// superseded reports whether e is a motion or a resize that the next input makes stale.
func superseded(e wire.Event, later []any) bool {
	_, moved := e.(wire.Moved)
	_, resized := e.(wire.Resized)
	if !moved && !resized {
		return false
	}
	for _, message := range later {
		switch next := message.(type) {
		case func(), wire.Presented, wire.Exposed:
			continue // These messages are not input.
		case wire.Moved:
			return moved && next.Target() == e.Target()
		case wire.Resized:
			return resized && next.Target() == e.Target()
		default:
			return false
		}
	}
	return false
}

func (d *driver) windowFor(id wire.WindowID) *window {
	for _, w := range d.windows {
		if w.native != nil && w.native.ID() == id {
			return w
		}
	}
	return nil
}

func (d *driver) wantsFrame() bool {
	for _, w := range d.windows {
		if w.wantsFrame() {
			return true
		}
	}
	return false
}

func (d *driver) paint() {
	for _, w := range d.windows {
		if w.wantsFrame() {
			w.present()
		}
	}
}
