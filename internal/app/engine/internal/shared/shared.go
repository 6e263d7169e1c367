// Package shared computes a slow value once for all who ask for it.
package shared

import (
	"context"
	"sync"
	"time"

	"github.com/prvlens/prvlens/internal/base/panics"
)

// Grace is how long a computation goes on with nobody waiting for it. A zoom
// cancels one question and asks the next, which must not start it all again.
const Grace = 40 * time.Millisecond

// A Value is computed when it is first asked for, and then kept. The work stops
// once nobody has waited for it for [Grace]. The zero Value is ready for use.
type Value[T any] struct {
	mu      sync.Mutex
	attempt *attempt[T]
}

// An attempt is one run of the computation.
type attempt[T any] struct {
	waiting int
	cancel  context.CancelFunc

	ready chan struct{} // closed once these are set
	value T
	err   error
}

// Get returns the value, and starts compute if no attempt runs or has succeeded.
func (s *Value[T]) Get(ctx context.Context, compute func(context.Context) (T, error)) (none T, _ error) {
	a := s.join(ctx, compute)
	defer s.leave(a)
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case <-a.ready:
		return a.value, a.err
	}
}

// Forget makes the next Get compute the value again.
func (s *Value[T]) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.attempt = nil
}

func (s *Value[T]) join(ctx context.Context, compute func(context.Context) (T, error)) *attempt[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.attempt == nil {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		a := &attempt[T]{cancel: cancel, ready: make(chan struct{})}
		s.attempt = a
		go func() {
			defer close(a.ready)
			defer panics.Catch(&a.err)
			a.value, a.err = compute(ctx)
		}()
	}
	s.attempt.waiting++
	return s.attempt
}

func (s *Value[T]) leave(a *attempt[T]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a.waiting--
	if a.succeeded() {
		return
	}
	time.AfterFunc(Grace, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if a.waiting == 0 && s.attempt == a && !a.succeeded() {
			a.cancel()
			s.attempt = nil
		}
	})
}

func (a *attempt[T]) succeeded() bool {
	select {
	case <-a.ready:
		return a.err == nil
	default:
		return false
	}
}
