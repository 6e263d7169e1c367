package semantic

import (
	"context"

	"github.com/prvlens/prvlens/trace"
)

// A stream is one row being evaluated. It never ends: past the end of the trace
// it goes on with empty bursts, as Paraver's rows do, which spares every stage
// a special case. An error also skips to the end; see [run].
type stream interface {
	// next returns at least one burst. The caller may modify the batch, and use
	// it until the next call.
	next() []Burst
}

// A plan opens the stream of a row at its first burst that ends after from,
// which is at least 0 and less than the trace's end.
type plan func(r *run, row int, from int64) stream

// A run is the evaluation of one row, by all the streams that take part in it.
type run struct {
	ctx   context.Context
	trace *trace.Trace
	batch int   // the size of batch to aim for
	keep  int   // the length of the longest shared row to keep; see share.go
	err   error // once set, no burst means anything

	// isSlice says that the run is one of many in a row, so it must not go back to time 0.
	isSlice bool
}

func (r *run) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// stopped reports whether the run has failed or been cancelled.
func (r *run) stopped() bool {
	r.fail(r.ctx.Err())
	return r.err != nil
}

// abandoned returns a stream for a run that has stopped.
func (r *run) abandoned() stream { return &cutStream{run: r, ended: true} }

// pastEnd returns a batch for a run that has stopped.
func (r *run) pastEnd() []Burst { return []Burst{{Begin: r.trace.End, End: r.trace.End}} }

// A reader takes a stream one burst at a time.
type reader struct {
	stream stream
	rest   []Burst // starts with the current burst
}

func read(s stream) *reader { return &reader{stream: s, rest: s.next()} }

func (r *reader) burst() *Burst { return &r.rest[0] }

func (r *reader) advance() {
	r.rest = r.rest[1:]
	if len(r.rest) == 0 {
		r.rest = r.stream.next()
	}
}

// skipTo moves to the first burst that ends after t, which must be less than the trace's end.
func (r *reader) skipTo(t int64) *reader {
	for r.rest[len(r.rest)-1].End <= t {
		r.rest = r.stream.next()
	}
	for r.rest[0].End <= t {
		r.rest = r.rest[1:]
	}
	return r
}

// next makes a reader the stream of its remaining bursts.
func (r *reader) next() []Burst {
	if batch := r.rest; batch != nil {
		r.rest = nil
		return batch
	}
	return r.stream.next()
}

// fromStart makes a plan run from time 0 if it has history.
func fromStart(history bool, p plan) plan {
	if !history {
		return p
	}
	return func(r *run, row int, from int64) stream { return read(p(r, row, 0)).skipTo(from) }
}

// A stepper is a stream that computes its bursts one by one.
type stepper struct {
	run  *run
	step func() Burst
	out  []Burst
}

func (s *stepper) next() []Burst {
	if s.run.stopped() {
		return s.run.pastEnd()
	}
	s.out = s.out[:0]
	for {
		b := s.step()
		s.out = append(s.out, b)
		// A step past the end may move every child of a level, and is rarely wanted.
		if len(s.out) == s.run.batch || b.End >= s.run.trace.End {
			return s.out
		}
	}
}

// A mapper is a stream that changes only the values of another.
type mapper struct {
	in    stream
	value func(*Burst) float64
}

func (m *mapper) next() []Burst {
	batch := m.in.next()
	for i := range batch {
		batch[i].Value = m.value(&batch[i])
	}
	return batch
}

// A peeker takes the records of a cursor one at a time.
type peeker[R any] struct {
	run    *run
	cursor *trace.Cursor[R]
	keep   func([]R) []R // filters a batch, unless it is nil
	rest   []R
}

// peek returns the current record, or nil at the end.
func (p *peeker[R]) peek() *R {
	if len(p.rest) == 0 && !p.fill() {
		return nil
	}
	return &p.rest[0]
}

// drop moves past the record that peek returned.
func (p *peeker[R]) drop() { p.rest = p.rest[1:] }

// fill reads batches until one has a record, and reports whether it found one.
func (p *peeker[R]) fill() bool {
	for len(p.rest) == 0 {
		p.rest = p.cursor.Next()
		if p.rest == nil {
			p.run.fail(p.cursor.Err())
			return false
		}
		if p.keep != nil {
			p.rest = p.keep(p.rest)
		}
	}
	return true
}
