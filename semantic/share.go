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
// So the row is evaluated once, onto a tape that all of them read.
//
// A tape is a linked list. While it is short, its start is kept for readers that
// come later. After that it serves those that it has, and what all of them have
// passed is garbage.

// keptBursts is the length of the longest tape whose start is kept: 128 MB.
const keptBursts = 4 << 20

// A library holds the latest tapes of one operand. Rows are asked for in order,
// so a few suffice.
type library struct {
	plan  plan
	batch int // the largest that suits the operand

	mu    sync.Mutex
	tapes []*tape
}

// A tape is a row that is recorded as far as any of its readers has come.
type tape struct {
	row  int
	from int64
	// Readers have one tape only if they are cancelled together, so that none
	// fails, or waits, for another's sake.
	done <-chan struct{}

	// Guarded by the library's lock.
	first   *reel
	reached int64
	unwatch func() bool

	mu     sync.Mutex
	run    run
	source stream // opened by the first reader
	length int
}

// A reel is some bursts of a tape. The first reel is empty.
type reel struct {
	bursts []Burst
	next   *reel
}

// shared returns a plan that gives what p does, and evaluates a row once for
// those that open it at about the same time.
func shared(p plan, batch int) plan {
	l := &library{plan: p, batch: batch}
	return func(r *run, row int, from int64) stream {
		t, first := l.find(r, row, from)
		return read(&playback{library: l, run: r, tape: t, reel: first}).skipTo(from)
	}
}

// find returns a tape that has, or will soon have, the time from of a row.
func (l *library) find(r *run, row int, from int64) (*tape, *reel) {
	l.mu.Lock()
	defer l.mu.Unlock()
	done := r.ctx.Done()
	for _, t := range l.tapes {
		if t.row == row && t.done == done && t.from <= from && from <= t.reached+r.trace.Stride(0) {
			return t, t.first
		}
	}
	t := &tape{row: row, from: from, done: done, first: new(reel), reached: from}
	t.run = run{ctx: r.ctx, trace: r.trace, batch: min(r.batch, l.batch), keep: r.keep}
	if len(l.tapes) >= runtime.GOMAXPROCS(0) {
		l.withdraw(l.tapes[0])
	}
	l.tapes = append(l.tapes, t)
	t.unwatch = context.AfterFunc(r.ctx, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.withdraw(t)
	})
	return t, t.first
}

// withdraw leaves a tape to the readers that it has. The caller holds the lock.
func (l *library) withdraw(t *tape) {
	t.unwatch()
	t.first, l.tapes = nil, slices.DeleteFunc(l.tapes, func(other *tape) bool { return other == t })
}

// after returns the reel that follows one of a tape, which it records, about size
// bursts long, if need be.
func (l *library) after(t *tape, last *reel, size int) (*reel, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if last.next != nil || t.run.err != nil {
		return last.next, t.run.err
	}
	if t.source == nil {
		t.source = l.plan(&t.run, t.row, t.from)
	}
	bursts := slices.Clone(t.source.next())
	for len(bursts) < size && bursts[len(bursts)-1].End < t.run.trace.End && t.run.err == nil {
		bursts = append(bursts, t.source.next()...)
	}
	t.length += len(bursts)
	if !t.run.stopped() {
		last.next = &reel{bursts: bursts}
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if t.reached = bursts[len(bursts)-1].End; t.length > t.run.keep || t.run.err != nil {
		l.withdraw(t)
	}
	return last.next, t.run.err
}

// A playback is the stream of one reader of a tape.
type playback struct {
	library *library
	run     *run
	tape    *tape
	reel    *reel
	rest    []Burst // of the reel
	out     []Burst
}

func (p *playback) next() []Burst {
	if len(p.rest) == 0 && !p.run.stopped() {
		if next, err := p.library.after(p.tape, p.reel, p.run.batch); err != nil {
			p.run.fail(err)
		} else {
			p.reel, p.rest = next, next.bursts
		}
	}
	if p.run.err != nil {
		return p.run.pastEnd()
	}
	n := min(len(p.rest), p.run.batch)
	p.out, p.rest = append(p.out[:0], p.rest[:n]...), p.rest[n:]
	return p.out
}
