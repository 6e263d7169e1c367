package semantic

import (
	"context"
	"runtime"
	"slices"
	"sync"
)

// A coarse operand has one row for many of a derived window's. If each of them
// evaluated it again, a thread window derived from a workload window would take
// the square of the threads in time, and shown at workload level, in memory too.
// So the row is evaluated once, into a sharedRow that all of them read.
//
// A sharedRow is a linked list of chunks. While it is short, its first chunk is
// kept for readers that come later. After that it serves the readers that it
// has, and the chunks that all of them have passed are garbage.

// keptBursts is the length of the longest shared row whose start is kept: 128 MB.
const keptBursts = 4 << 20

// A rowCache holds the latest shared rows of one operand. Rows are asked for in
// order, so a few suffice.
type rowCache struct {
	plan  plan
	batch int // the largest size of batch that suits the operand

	mu   sync.Mutex
	rows []*sharedRow
}

// A sharedRow is a row that is evaluated as far as any of its readers has come.
type sharedRow struct {
	row  int
	from int64
	// Readers share a row only if they are cancelled together, so that none
	// fails, or waits, for another's sake.
	done <-chan struct{}

	// The cache's lock guards these fields.
	first        *chunk
	reached      int64
	stopWatching func() bool // stops waiting for the cancellation

	mu     sync.Mutex
	run    run
	source stream // opened by the first reader
	length int
}

// A chunk is some bursts of a shared row. The first chunk is empty.
type chunk struct {
	bursts []Burst
	next   *chunk
}

// shared returns a plan that gives what p does, and evaluates a row once for
// those that open it at about the same time.
func shared(p plan, batch int) plan {
	cache := &rowCache{plan: p, batch: batch}
	return func(r *run, row int, from int64) stream {
		s, first := cache.find(r, row, from)
		return read(&sharedStream{cache: cache, run: r, row: s, chunk: first}).skipTo(from)
	}
}

// find returns a shared row that has reached the time from, or soon will, and its first chunk.
func (c *rowCache) find(r *run, row int, from int64) (*sharedRow, *chunk) {
	c.mu.Lock()
	defer c.mu.Unlock()
	done := r.ctx.Done()
	for _, s := range c.rows {
		isNear := s.from <= from && from <= s.reached+r.trace.Stride(0)
		if s.row == row && s.done == done && isNear {
			return s, s.first
		}
	}
	s := &sharedRow{row: row, from: from, done: done, first: new(chunk), reached: from}
	s.run = run{ctx: r.ctx, trace: r.trace, batch: min(r.batch, c.batch), keep: r.keep}
	if len(c.rows) >= runtime.GOMAXPROCS(0) {
		c.evict(c.rows[0])
	}
	c.rows = append(c.rows, s)
	s.stopWatching = context.AfterFunc(r.ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.evict(s)
	})
	return s, s.first
}

// evict leaves a shared row to the readers that it has. The caller holds the lock.
func (c *rowCache) evict(s *sharedRow) {
	s.stopWatching()
	s.first = nil
	c.rows = slices.DeleteFunc(c.rows, func(other *sharedRow) bool { return other == s })
}

// after returns the chunk that follows last. The first reader to need that chunk
// evaluates it, with about size bursts.
func (c *rowCache) after(s *sharedRow, last *chunk, size int) (*chunk, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last.next != nil || s.run.err != nil {
		return last.next, s.run.err
	}
	if s.source == nil {
		s.source = c.plan(&s.run, s.row, s.from)
	}
	bursts := slices.Clone(s.source.next())
	for len(bursts) < size && bursts[len(bursts)-1].End < s.run.trace.End && s.run.err == nil {
		bursts = append(bursts, s.source.next()...)
	}
	s.length += len(bursts)
	if !s.run.stopped() {
		last.next = &chunk{bursts: bursts}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	s.reached = bursts[len(bursts)-1].End
	if s.length > s.run.keep || s.run.err != nil {
		c.evict(s)
	}
	return last.next, s.run.err
}

// A sharedStream is the stream of one reader of a shared row.
type sharedStream struct {
	cache *rowCache
	run   *run
	row   *sharedRow
	chunk *chunk
	rest  []Burst // the unread part of the chunk
	out   []Burst
}

func (s *sharedStream) next() []Burst {
	if len(s.rest) == 0 && !s.run.stopped() {
		next, err := s.cache.after(s.row, s.chunk, s.run.batch)
		if err != nil {
			s.run.fail(err)
			return s.run.pastEnd()
		}
		s.chunk = next
		s.rest = next.bursts
	}
	if s.run.err != nil {
		return s.run.pastEnd()
	}
	n := min(len(s.rest), s.run.batch)
	s.out = append(s.out[:0], s.rest[:n]...)
	s.rest = s.rest[n:]
	return s.out
}
