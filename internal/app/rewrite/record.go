package rewrite

import (
	"cmp"
	"context"
	"math"

	"github.com/prvlens/prvlens/trace"
)

const (
	never  = math.MaxInt64 // later than any time
	noTime = -1            // earlier than any time
)

// A kind is the first field of a record's line.
type kind uint8

const (
	noKind      kind = 0
	stateKind   kind = 1
	eventKind   kind = 2
	messageKind kind = 3
)

// A record is one line of a trace.
type record struct {
	kind   kind
	cpu    uint32
	state  uint32
	order  uint32 // among the thread's lines in the source
	thread int
	time   int64 // a state's begin, a message's logical send
	end    int64 // of a state

	pairs   []trace.Event // of which only the types and values count
	message *trace.Message
}

func eventRecord(thread int, cpu uint32, time int64, pairs ...trace.Event) *record {
	return &record{kind: eventKind, thread: thread, cpu: cpu, time: time, pairs: pairs}
}

// extent returns the earliest and the latest of a record's times.
func (r *record) extent() (first, last int64) {
	switch m := r.message; r.kind {
	case stateKind:
		return r.time, r.end
	case messageKind:
		first = min(r.time, m.PhysicalSend, m.LogicalRecv, m.PhysicalRecv)
		last = max(r.time, m.PhysicalSend, m.LogicalRecv, m.PhysicalRecv)
		return first, last
	}
	return r.time, r.time
}

// move limits a record's times to a range, and then adds by.
func (r *record) move(from, to, by int64) {
	move := func(t *int64) { *t = min(max(*t, from), to) + by }
	move(&r.time)
	switch m := r.message; r.kind {
	case stateKind:
		move(&r.end)
	case messageKind:
		move(&m.PhysicalSend)
		move(&m.LogicalRecv)
		move(&m.PhysicalRecv)
	}
}

// A feed lets one look at a cursor's next record.
type feed[R any] struct {
	cursor *trace.Cursor[R]
	batch  []R
	done   bool
}

// more reports whether the batch has a record. It may overwrite earlier ones.
func (f *feed[R]) more() bool {
	if len(f.batch) == 0 && !f.done {
		f.batch = f.cursor.Next()
		f.done = len(f.batch) == 0
	}
	return !f.done
}

// take returns the next record, which more must have reported.
func (f *feed[R]) take() *R {
	next := &f.batch[0]
	f.batch = f.batch[1:]
	return next
}

// A reader gives a thread's records by their time, and as in the file at equal times.
type reader struct {
	thread        int
	from, to, end int64
	states        feed[trace.State]
	events        feed[trace.Event]
	sends         feed[trace.Point]
}

func newReader(ctx context.Context, tr *trace.Trace, thread int, from, to int64, types trace.Selection) reader {
	return reader{
		thread: thread, from: from, to: to, end: tr.End,
		states: feed[trace.State]{cursor: tr.States(ctx, thread, 0)}, // seeking would miss a state without an end
		events: feed[trace.Event]{cursor: tr.Events(ctx, thread, from, types)},
		sends:  feed[trace.Point]{cursor: tr.Points(ctx, thread, from, trace.LogicalSend)},
	}
}

func everyType(uint32) bool { return true }

// read fills r, which is valid until the next call. It returns false at the end.
func (d *reader) read(r *record) bool {
	for {
		*r = record{thread: d.thread, time: never}
		// Of the next state, event and message, r becomes the earliest.
		consider := func(k kind, time int64, order uint32) {
			if time < r.time || time == r.time && order < r.order {
				r.kind = k
				r.time = time
				r.order = order
			}
		}
		if d.states.more() {
			consider(stateKind, d.states.batch[0].Begin, d.states.batch[0].Order)
		}
		if d.events.more() {
			consider(eventKind, d.events.batch[0].Time, d.events.batch[0].Order)
		}
		if d.sends.more() {
			consider(messageKind, d.sends.batch[0].Time, d.sends.batch[0].Message.Order)
		}
		switch {
		case r.kind == noKind || r.time > d.to:
			return false
		case r.kind == eventKind:
			d.readEvents(r)
			return true
		case r.kind == messageKind:
			r.message = d.sends.take().Message
			r.cpu = r.message.FromCPU
			return true
		}
		d.readState(r)
		if r.end >= d.from {
			return true
		}
	}
}

// readEvents takes the events that are on one line.
func (d *reader) readEvents(r *record) {
	batch := d.events.batch
	n := 1
	for n < len(batch) && batch[n].Order == r.order && batch[n].Time == r.time {
		n++
	}
	r.cpu = batch[0].CPU
	r.pairs = batch[:n:n]
	d.events.batch = batch[n:]
}

// readState takes a state. One without an end lasts until the next, or to the end of the trace.
func (d *reader) readState(r *record) {
	s := d.states.take()
	r.cpu = s.CPU
	r.state = s.Value
	switch {
	case s.End >= 0:
		r.end = s.End
	case d.states.more():
		r.end = d.states.batch[0].Begin
	default:
		r.end = d.end
	}
}

func (d *reader) err() error {
	return cmp.Or(d.states.cursor.Err(), d.events.cursor.Err(), d.sends.cursor.Err())
}
