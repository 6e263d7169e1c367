// Package queue hands work to one goroutine without ever blocking the sender.
package queue

import "sync"

// A Queue is an unbounded list of values, for many senders and one receiver.
type Queue[T any] struct {
	mu    sync.Mutex
	items []T
	ready chan struct{}
}

// New returns an empty Queue.
func New[T any]() *Queue[T] { return &Queue[T]{ready: make(chan struct{}, 1)} }

// Push appends v.
func (q *Queue[T]) Push(v T) {
	q.mu.Lock()
	q.items = append(q.items, v)
	q.mu.Unlock()
	q.Wake()
}

// Wake makes Ready fire though there may be nothing to take.
func (q *Queue[T]) Wake() {
	select {
	case q.ready <- struct{}{}:
	default:
	}
}

// Ready fires after a Push or a Wake.
func (q *Queue[T]) Ready() <-chan struct{} { return q.ready }

// Take empties the queue and returns what it held, oldest first.
func (q *Queue[T]) Take() []T {
	q.mu.Lock()
	defer q.mu.Unlock()
	items := q.items
	q.items = nil
	return items
}
