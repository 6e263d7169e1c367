package engine

import (
	"context"
	"errors"
	"sync"
)

// ErrCancelled is the error of the questions that [Snapshot.Cancel] has stopped.
var ErrCancelled = errors.New("cancelled")

// running holds the questions about a trace that are being answered.
type running struct {
	mu      sync.Mutex
	cancels map[context.Context]context.CancelCauseFunc
}

// add returns the context for a question, and the function to call once it is answered.
func (r *running) add(ctx context.Context) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cancels == nil {
		r.cancels = map[context.Context]context.CancelCauseFunc{}
	}
	r.cancels[ctx] = cancel
	return ctx, func() {
		cancel(nil)
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.cancels, ctx)
	}
}

// Cancel stops all questions about the trace that are being answered now.
func (s *Snapshot) Cancel() {
	s.running.mu.Lock()
	defer s.running.mu.Unlock()
	for _, cancel := range s.running.cancels {
		cancel(ErrCancelled)
	}
}

// Renumbered returns the same snapshot under a new number, so that whoever
// remembers its answers asks again.
func (s *Snapshot) Renumbered() *Snapshot {
	renumbered := *s
	renumbered.Number = lastNumber.Add(1)
	return &renumbered
}
