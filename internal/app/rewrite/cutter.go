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
	KeepEvents   bool // keep the events that begin a state across From, and the events in a state across To

	RemoveFirstStates, RemoveLastStates bool // drop the states that cross a bound

	MaxSize int64 // end the range where the text reaches about so many bytes
}

// Write writes the cut.
func (c Cutter) Write(ctx context.Context, tr *trace.Trace, path string) error {
	c.BreakStates = c.BreakStates && !c.OriginalTime
	c.KeepEvents = c.KeepEvents && !c.BreakStates
	if c.From < 0 || c.From > c.To {
		return fmt.Errorf("the range from %d to %d is empty", c.From, c.To)
	}
	chosen, err := threadsOfTasks(&tr.Objects, c.Tasks)
	if err != nil {
		return err
	}
	p := &cutterPlan{Cutter: c, labels: &tr.Labels, chosen: chosen}
	if c.MaxSize > 0 {
		if err := p.fitSize(ctx, tr); err != nil {
			return err
		}
	}
	first, last, err := p.measure(ctx, tr)
	if err != nil {
		return err
	}
	p.closing = last
	if !c.RemoveLastStates {
		p.closing = max(last, p.To)
	}
	j := p.job(tr)
	if !c.OriginalTime {
		p.offset = first
		j.info.End = last - first
	}
	j.note = cutNote(tr.Path, p.offset, c.From, p.To)
	return j.write(ctx, path)
}

// A cutterPlan is what the editors of all threads share.
type cutterPlan struct {
	Cutter
	labels *trace.Labels
	chosen []bool // by thread

	offset  int64 // what is subtracted from every time
	closing int64 // the time of the closing events; 0 while it is not known
}

func (p *cutterPlan) job(tr *trace.Trace) *job {
	j := newToolJob(tr)
	if !p.KeepEvents {
		j.from, j.to = p.From, p.To
	}
	j.editor = func(thread int) editor {
		return &cutterEditor{cutterPlan: p, thread: thread, entry: noTime, until: p.To, waiting: p.RemoveFirstStates}
	}
	return j
}

var errSizeReached = errors.New("the size is reached")

// fitSize ends the range at the record that reaches the size.
func (p *cutterPlan) fitSize(ctx context.Context, tr *trace.Trace) error {
	var line []byte
	lines := newFormatter(&tr.Info)
	bytesLeft := p.MaxSize
	to := p.To
	err := stream{lanes: p.job(tr).lanes(ctx)}.merge(ctx, func(r *record) error {
		time := r.time
		if !p.OriginalTime {
			r.move(p.From, never, -p.From)
		}
		line = lines.append(line[:0], r)
		bytesLeft -= int64(len(line))
		if bytesLeft <= 0 {
			to = min(max(time, p.From), to)
			return errSizeReached
		}
		return nil
	})
	p.To = to
	if errors.Is(err, errSizeReached) {
		return nil
	}
	return err
}

// measure returns the earliest and the latest time that is kept, which the header needs.
func (p *cutterPlan) measure(ctx context.Context, tr *trace.Trace) (first, last int64, err error) {
	j := p.job(tr)
	types := tr.Select(everyType)
	firsts := make([]int64, len(p.chosen))
	lasts := make([]int64, len(p.chosen))
	err = semantic.EachRow(ctx, len(p.chosen), func(ctx context.Context, thread int) error {
		l := j.lane(ctx, thread, types)
		kept := period{begin: never, end: 0}
		for r := l.head(); r != nil; r = l.head() {
			first, last := r.extent()
			kept = period{min(kept.begin, first), max(kept.end, last)}
			l.pop()
		}
		firsts[thread] = kept.begin
		lasts[thread] = kept.end
		return l.err
	})
	if err != nil {
		return 0, 0, err
	}
	first = slices.Min(firsts)
	if first == never {
		return 0, 0, errNothingKept
	}
	return first, slices.Max(lasts), nil
}

// A cutterEditor keeps the records of one thread that paramedir's cutter would.
type cutterEditor struct {
	*cutterPlan
	thread int
	cpu    uint32 // of the last event record

	entry   int64 // the one time before the range at which events are kept, or noTime
	until   int64 // the last time at which events are kept
	waiting bool  // no events are kept until a state has been

	types    []openType // in the order of their first events
	openings int        // how often a type has left depth 0
}

// An openType follows the events of one type, in order to close them.
type openType struct {
	id          uint32
	counter     bool
	neverClosed bool // the .pcf lists the type, and names none of its values
	depth       int  // how many values are open; a 0 closes none of a counter's
	opened      int  // which of the thread's openings took it from depth 0
}

func (c *cutterEditor) edit(r *record, out *lane) {
	if !c.keep(r) {
		return
	}
	if r.kind == eventKind && c.closing > 0 {
		c.follow(r)
	}
	r.move(c.offset, never, -c.offset)
	out.put(r)
}

func (c *cutterEditor) keep(r *record) bool {
	switch r.kind {
	case messageKind:
		return c.keepMessage(r)
	case stateKind:
		return c.chosen[c.thread] && c.keepState(r)
	}
	hasBegun := r.time >= c.From || r.time == c.entry
	return c.chosen[c.thread] && !c.waiting && hasBegun && r.time <= c.until
}

func (c *cutterEditor) keepMessage(r *record) bool {
	m := r.message
	isChosen := c.chosen[m.From] || c.chosen[m.To]
	first := min(r.time, m.LogicalRecv)
	last := max(r.time, m.PhysicalSend, m.PhysicalRecv)
	return isChosen && c.From <= first && last <= c.To
}

// keepState also clips the state, and notes which events go with it.
func (c *cutterEditor) keepState(r *record) bool {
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
		c.entry = r.time
		c.until = max(c.until, r.end)
	}
	c.waiting = false
	return true
}

// follow notes what an event record opens and closes. It sets a counter's
// first value to 0, as that covers time before the cut.
func (c *cutterEditor) follow(r *record) {
	c.cpu = r.cpu
	for i := range r.pairs {
		e := &r.pairs[i]
		at := 0
		for at < len(c.types) && c.types[at].id != e.Type {
			at++
		}
		isNew := at == len(c.types)
		if isNew {
			c.types = append(c.types, c.newOpenType(e.Type))
		}
		t := &c.types[at]
		switch {
		case e.Value != 0 && t.depth == 0:
			c.openings++
			t.depth = 1
			t.opened = c.openings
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

func (c *cutterEditor) newOpenType(id uint32) openType {
	const firstCounter, lastCounter = 42000000, 49999999 // as paramedir has them
	label, listed := c.labels.Types[id]
	counter := listed && firstCounter <= id && id <= lastCounter
	return openType{id: id, counter: counter, neverClosed: listed && !counter && len(label.Values) == 0}
}

// finish closes the types that are still open, the innermost first, and then the counters.
func (c *cutterEditor) finish(out *lane) {
	slices.SortFunc(c.types, func(a, b openType) int { return cmp.Compare(a.opened, b.opened) })
	var open, counters []trace.Event
	for _, t := range c.types {
		if t.depth > 0 && t.counter {
			counters = append(counters, trace.Event{Type: t.id})
		} else if t.depth > 0 && !t.neverClosed {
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
