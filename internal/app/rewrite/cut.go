package rewrite

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/prvlens/prvlens/trace"
)

// CutOptions chooses a part of a trace. Its zero value chooses all.
type CutOptions struct {
	From, To  int64 // in the trace's unit; a To of 0 means the end
	KeepTimes bool  // do not move From to time 0

	// Tasks count from 1 in each application; none means all. The others stay
	// in the header, so that ranks keep their numbers.
	Tasks Ranges

	Filter
}

// Cut writes a part of a trace to path, in a format that [Files] lists.
//
// The result is exactly the range, and its views show what the trace's show
// there. For that, states are clipped, each thread starts with the events that
// were in force, and a hardware counter's reading across an edge is divided in
// proportion to time. A message is kept if it is sent and arrives in the range,
// and either end is in a chosen task.
func Cut(ctx context.Context, tr *trace.Trace, path string, opts CutOptions) error {
	j, err := newCutJob(ctx, tr, opts)
	if err != nil {
		return err
	}
	return j.write(ctx, path)
}

func newCutJob(ctx context.Context, tr *trace.Trace, opts CutOptions) (*job, error) {
	if opts.To == 0 || opts.To > tr.End {
		opts.To = tr.End
	}
	if opts.From < 0 || opts.From >= opts.To {
		return nil, fmt.Errorf("the range from %d to %d %v is empty", opts.From, opts.To, tr.Unit)
	}
	chosen, err := threadsOfTasks(&tr.Objects, opts.Tasks)
	if err != nil {
		return nil, err
	}
	c := &cut{CutOptions: opts, info: &tr.Info, chosen: chosen, reachesEnd: opts.To == tr.End}
	if !opts.KeepTimes {
		c.offset = opts.From
	}
	found, err := findEdges(ctx, tr, c)
	if err != nil {
		return nil, err
	}
	j := newJob(tr)
	j.from, j.to = opts.From, opts.To
	j.info.End = opts.To - c.offset
	j.note = cutNote(tr.Path, c.offset, opts.From, opts.To)
	j.editor = func(thread int) editor { return &cutEditor{cut: c, edges: found[thread], thread: thread} }
	return j, nil
}

// cutNote returns the comment by which Paraver traces a cut to its source.
func cutNote(source string, offset, from, to int64) string {
	if absolute, err := filepath.Abs(source); err == nil {
		source = absolute
	}
	return fmt.Sprintf(`#%s:CUTTER:ORIGINAL:"%s":%d:%d:%d`, time.Now().Format("20060102150405"), oneLine(source), offset, from, to)
}

// A cut is what the editors of all threads share.
type cut struct {
	CutOptions
	info       *trace.Info
	offset     int64  // what is subtracted from every time
	chosen     []bool // by thread
	reachesEnd bool   // the range reaches the trace's end, after which messages may still arrive
}

// A cutEditor keeps the records of one thread that lie in a cut.
type cutEditor struct {
	*cut
	edges
	thread int
}

func (c *cutEditor) edit(r *record, out *lane) {
	c.putInForce(r.time, out)
	to := c.To
	switch {
	case r.kind == messageKind:
		if c.reachesEnd {
			to = never
		}
		m := r.message
		isChosen := c.chosen[m.From] || c.chosen[m.To]
		if !isChosen || m.PhysicalRecv < c.From || m.PhysicalRecv > to {
			return
		}
	case !c.chosen[c.thread]:
		return
	case r.kind == stateKind && r.time < r.end && (r.end == c.From || r.time == c.To):
		return // it only touches the range
	case r.kind == eventKind:
		if r.time == c.first.end {
			c.first.divide(c.info, r.pairs, c.From, c.To)
		}
		if r.time == c.From && c.replacesStart {
			return
		}
		if r.time == c.From {
			r.pairs = slices.DeleteFunc(r.pairs, c.isStacked)
		}
	}
	c.put(r, to, out)
}

func (c *cutEditor) put(r *record, to int64, out *lane) {
	if c.keep(r) {
		r.move(c.From, to, -c.offset)
		out.put(r)
	}
}

// putInForce puts the events that are in force at the start, if they are due by a time.
// Paraver sees only the last of a type's events at time 0, so stacks begin at 1.
func (c *cutEditor) putInForce(time int64, out *lane) {
	if c.carried != nil {
		c.putLines(c.carried, c.From, out)
		c.carried = nil
	}
	if c.stacked != nil && time > c.From {
		c.putLines(c.stacked, max(c.From, c.offset+1), out)
		c.stacked = nil
	}
}

// putLines puts events at a time, with a record for each line that they came from.
func (c *cutEditor) putLines(events []trace.Event, time int64, out *lane) {
	for len(events) > 0 {
		n := 1
		for n < len(events) && events[n].Order == events[0].Order {
			n++
		}
		c.put(eventRecord(c.thread, events[0].CPU, time, events[:n]...), c.To, out)
		events = events[n:]
	}
}

func (c *cutEditor) isStacked(e trace.Event) bool {
	return slices.ContainsFunc(c.stacked, func(s trace.Event) bool { return s.Type == e.Type })
}

func (c *cutEditor) finish(out *lane) {
	c.putInForce(never, out)
	c.putLines(c.lastReading, c.To, out)
}
