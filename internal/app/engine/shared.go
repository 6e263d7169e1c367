package engine

import (
	"context"
	"sync"
	"time"

	"github.com/prvlens/prvlens/internal/base/panics"
)

// shared computes one slow value for all who ask, and keeps it. The work stops
// once nobody has waited for it for a while.
type shared[T any] struct {
	mu      sync.Mutex
	attempt *attempt[T]
}

type attempt[T any] struct {
	waiting int
	cancel  context.CancelFunc

	ready chan struct{} // closed once these are set
	value T
	err   error
}

func (s *shared[T]) get(ctx context.Context, compute func(context.Context) (T, error)) (none T, _ error) {
	a := s.join(compute)
	defer s.leave(a)
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case <-a.ready:
		return a.value, a.err
	}
}

func (s *shared[T]) join(compute func(context.Context) (T, error)) *attempt[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.attempt == nil {
		ctx, cancel := context.WithCancel(context.Background())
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

func (s *shared[T]) leave(a *attempt[T]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a.waiting--; a.succeeded() {
		return
	}
	time.AfterFunc(grace, func() {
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
