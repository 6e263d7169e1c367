package rewrite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Cutter cuts as paramedir's does. Unlike [Cut], it does not carry events
// into the range, and closes those that are open at its end.
type Cutter struct {
	From, To int64
	Tasks    Ranges

	OriginalTime bool // keep times; overrides BreakStates
	BreakStates  bool // clip states; overrides KeepEvents
	KeepEvents   bool // keep those that begin a state across From, and those in a state across To

	RemoveFirstStates, RemoveLastStates bool // drop the states that cross a bound

	MaxSize int64 // end the range where the text reaches about so many bytes
}

// Write writes the cut.
func (c Cutter) Write(ctx context.Context, tr *trace.Trace, path string) (err error) {
	c.BreakStates = c.BreakStates && !c.OriginalTime
	c.KeepEvents = c.KeepEvents && !c.BreakStates
	if c.From < 0 || c.From > c.To {
		return fmt.Errorf("the range from %d to %d is empty", c.From, c.To)
	}
	p := &chop{Cutter: c, labels: &tr.Labels}
	if p.chosen, err = threadsOfTasks(&tr.Objects, c.Tasks); err != nil {
		return err
	}
	if c.MaxSize > 0 {
		if err := p.fitSize(ctx, tr); err != nil {
			return err
		}
	}
	first, last, err := p.measure(ctx, tr)
	if err != nil {
		return err
	}
	if p.closing = last; !c.RemoveLastStates {
		p.closing = max(last, p.To)
	}
	j := p.job(tr)
	if !c.OriginalTime {
		p.offset, j.info.End = first, last-first
	}
	j.note = cutNote(tr.Path, p.offset, c.From, p.To)
	return j.write(ctx, path)
}

// A chop is what the editors of all threads share.
type chop struct {
	Cutter
	labels *trace.Labels
	chosen []bool

	offset  int64
	closing int64 // the time of the closing events; 0 while it is not known
}

func (p *chop) job(tr *trace.Trace) *job {
	j := newToolJob(tr)
	if !p.KeepEvents {
		j.from, j.to = p.From, p.To
	}
	j.editor = func(thread int) editor {
		return &chopEditor{chop: p, thread: thread, entry: -1, until: p.To, waiting: p.RemoveFirstStates}
	}
	return j
}

var errFull = errors.New("the size is reached")

// fitSize ends the range at the record that reaches the size.
func (p *chop) fitSize(ctx context.Context, tr *trace.Trace) error {
	var line []byte
	lines, left, to := newFormatter(&tr.Info), p.MaxSize, p.To
	err := merge(ctx, p.job(tr).lanes(ctx), nil, func(r *record) error {
		time := r.time
		if !p.OriginalTime {
			r.move(p.From, never, -p.From)
		}
		line = lines.append(line[:0], r)
		if left -= int64(len(line)); left <= 0 {
			to = min(max(time, p.From), to)
			return errFull
		}
		return nil
	})
	if p.To = to; err == errFull {
		return nil
	}
	return err
}

// measure returns the earliest and the latest time that is kept, which the header needs.
func (p *chop) measure(ctx context.Context, tr *trace.Trace) (first, last int64, err error) {
	j, types := p.job(tr), tr.Select(everyType)
	firsts, lasts := make([]int64, len(p.chosen)), make([]int64, len(p.chosen))
	err = semantic.EachRow(ctx, len(p.chosen), func(ctx context.Context, thread int) error {
		l, low, high := j.lane(ctx, thread, types), int64(never), int64(0)
		for r := l.head(); r != nil; r = l.head() {
			first, last := r.extent()
			low, high = min(low, first), max(high, last)
			l.pop()
		}
		firsts[thread], lasts[thread] = low, high
		return l.err
	})
	if first, last = slices.Min(firsts), slices.Max(lasts); err == nil && first == never {
		err = errNothingKept
	}
	return first, last, err
}

type chopEditor struct {
	*chop
	thread       int
	cpu          uint32
	entry, until int64 // events are kept at the first time, and from the range's begin to the second
	waiting      bool  // for the first state that is kept

	types []openType // by their first event
	count int        // of openings so far
}

// An openType follows the events of one type, in order to close them.
type openType struct {
	id            uint32
	counter, mute bool // the latter is never closed
	depth         int  // of a counter: its values other than 0
	opened        int  // when it left depth 0
}

func (c *chopEditor) edit(r *record, out *lane) {
	switch m := r.message; {
	case r.kind == messageKind:
		if !c.chosen[m.From] && !c.chosen[m.To] || min(r.time, m.LogicalRecv) < c.From || max(m.PhysicalSend, m.PhysicalRecv) > c.To || r.time > c.To {
			return
		}
	case !c.chosen[c.thread]:
		return
	case r.kind == stateKind:
		if !c.keepState(r) {
			return
		}
	case c.waiting || r.time < c.From && r.time != c.entry || r.time > c.until:
		return
	case c.closing > 0:
		c.follow(r)
	}
	r.move(c.offset, never, -c.offset)
	out.put(r)
}

func (c *chopEditor) keepState(r *record) bool {
	switch {
	case r.time > c.To:
		c.until = min(c.until, c.To)
		return false
	case r.end <= c.From, c.RemoveFirstStates && r.time < c.From:
		return false
	case c.RemoveLastStates && r.end > c.To:
		c.until = min(c.until, r.time)
		return false
	case c.BreakStates:
		r.move(c.From, c.To, 0)
	case c.KeepEvents:
		c.entry, c.until = r.time, max(c.until, r.end)
	}
	c.waiting = false
	return true
}

// follow notes what an event record opens and closes. It sets a counter's
// first value to 0, as that covers time before the cut.
func (c *chopEditor) follow(r *record) {
	c.cpu = r.cpu
	for i := range r.pairs {
		e := &r.pairs[i]
		at := 0
		for at < len(c.types) && c.types[at].id != e.Type {
			at++
		}
		isNew := at == len(c.types)
		if isNew {
			label, listed := c.labels.Types[e.Type]
			counter := listed && 42000000 <= e.Type && e.Type <= 49999999
			c.types = append(c.types, openType{id: e.Type, counter: counter, mute: listed && !counter && len(label.Values) == 0})
		}
		t := &c.types[at]
		switch {
		case e.Value != 0 && t.depth == 0:
			c.count++
			t.depth, t.opened = 1, c.count
		case e.Value != 0:
			t.depth++
		case t.depth > 0 && !t.counter:
			t.depth--
		}
		if isNew && t.counter {
			e.Value = 0
		}
	}
}

func (c *chopEditor) finish(out *lane) {
	slices.SortFunc(c.types, func(a, b openType) int { return cmp.Compare(a.opened, b.opened) })
	var open, counters []trace.Event
	for _, t := range c.types {
		if t.depth > 0 && t.counter {
			counters = append(counters, trace.Event{Type: t.id})
		} else if t.depth > 0 && !t.mute {
			open = append(open, trace.Event{Type: t.id})
		}
	}
	slices.Reverse(open)
	for _, pairs := range [][]trace.Event{open, counters} {
		if len(pairs) > 0 {
			out.put(eventRecord(c.thread, c.cpu, c.closing-c.offset, pairs...))
		}
	}
}
