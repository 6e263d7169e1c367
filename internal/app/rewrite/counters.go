package rewrite

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/prvlens/prvlens/trace"
)

// Counters are paramedir's software counters. They replace a thread's events by
// periodic counts and sums, and drop messages and the states other than Running.
type Counters struct {
	// With ByInterval, a thread reports at the begin of each Running state that
	// ends at least Interval after its last report. Without, it reports at both
	// ends of each Running state that lasts at least MinBurst.
	ByInterval         bool
	Interval, MinBurst int64

	Count, Sum []TypeRule
	Global     bool       // one count for a type, not one for each value
	Keep       []TypeRule // copied unchanged

	// These three apply only with ByInterval.
	RemoveStates bool
	SumUseful    bool // report the time in Running as an event, in place of the states
	OnlyInBursts bool // leave out the events outside Running
}

const (
	runningState    = 1
	usefulType      = 1  // the event type that reports the time in Running
	finalReportLead = 10 // how long before the trace's end the final report is
)

// Write writes the summarised trace.
func (c Counters) Write(ctx context.Context, tr *trace.Trace, path string) error {
	j := newToolJob(tr)
	j.info.Labels = c.labels(&tr.Labels)
	j.relabelled = true
	j.editor = func(thread int) editor {
		return &counterEditor{
			Counters: &c,
			thread:   thread,
			final:    max(0, tr.End-finalReportLead),
			due:      noTime,
			burst:    noPeriod,
		}
	}
	return j.write(ctx, path)
}

// countType returns the type that reports the count of an event, if it has one.
// The numbers are those that paramedir chooses.
func (c *Counters) countType(id uint32, value int64) (_ uint32, ok bool) {
	base := int64(id/10000 + id%10000)
	if c.Global {
		return uint32(base + 20000), true
	}
	base = (base + 10000) * 1000
	return uint32(base + value), value > 0 && value <= math.MaxUint32-base
}

func (c *Counters) labels(old *trace.Labels) trace.Labels {
	labels := trace.Labels{States: old.States, Colors: old.Colors, Types: map[uint32]trace.EventType{}}
	for id, t := range old.Types {
		inRule := func(rule TypeRule) bool { return rule.has(int64(id)) }
		if slices.ContainsFunc(c.Keep, inRule) {
			labels.Types[id] = t
		} else if slices.ContainsFunc(c.Sum, inRule) {
			labels.Types[id] = trace.EventType{Label: t.Label, Precision: t.Precision}
		}
		if c.Global && slices.ContainsFunc(c.Count, inRule) {
			counter, _ := c.countType(id, 0)
			labels.Types[counter] = trace.EventType{Label: t.Label + "_counter"}
			continue
		}
		for value, label := range t.Values {
			if counter, ok := c.countType(id, value); ok && matches(c.Count, &trace.Event{Type: id, Value: value}) {
				labels.Types[counter] = trace.EventType{Label: label + "_counter"}
			}
		}
	}
	if c.SumUseful && c.ByInterval {
		labels.Types[usefulType] = trace.EventType{Label: "Useful time"}
	}
	return labels
}

// A counterEditor replaces the events of one thread by their counts and sums.
type counterEditor struct {
	*Counters
	thread int

	sums, counts tally
	useful       int64  // the time in Running since the last report
	burst        period // the last Running state

	// These three are used with ByInterval.
	reported int64    // the time of the last report
	final    int64    // the time of the report that ends the trace
	late     []record // the records that must follow the final report

	// Without ByInterval, due is the end of the last state until that has been reported, and then noTime.
	due int64
}

// A tally holds counters in the order in which they were met.
type tally struct {
	events []trace.Event
	place  map[uint32]int // the position in events, by type
}

func (t *tally) add(id uint32, n int64) {
	at, met := t.place[id]
	if !met {
		if t.place == nil {
			t.place = map[uint32]int{}
		}
		at = len(t.events)
		t.place[id] = at
		t.events = append(t.events, trace.Event{Type: id})
	}
	t.events[at].Value += n
}

func (c *counterEditor) edit(r *record, out *lane) {
	if c.due != noTime && r.time > c.due {
		c.reportDue(out)
	}
	switch {
	case r.kind == eventKind:
		c.events(r, out)
	case r.kind == stateKind && c.ByInterval:
		c.stateByInterval(r, out)
	case r.kind == stateKind:
		c.stateByBurst(r, out)
	}
}

func (c *counterEditor) stateByInterval(r *record, out *lane) {
	if r.state != runningState {
		return
	}
	if r.end-c.reported >= c.Interval {
		c.reported = r.time
		c.report(r.time, out)
	}
	c.burst = period{r.time, r.end}
	if c.SumUseful {
		c.useful += r.end - r.time
	} else if !c.RemoveStates {
		c.put(r, out)
	}
}

func (c *counterEditor) stateByBurst(r *record, out *lane) {
	isLongBurst := r.state == runningState && r.end-r.time >= c.MinBurst
	if c.MinBurst != 0 && !isLongBurst {
		return
	}
	if c.due == r.time {
		c.due = noTime // one report serves the end of the last state and the begin of this one
	}
	c.report(r.time, out)
	c.due = max(c.due, r.end)
	out.put(r)
}

func (c *counterEditor) events(r *record, out *lane) {
	inBurst := c.burst.begin < r.time && r.time <= c.burst.end
	isCounted := inBurst || !c.ByInterval || !c.OnlyInBursts
	for i := range r.pairs {
		e := &r.pairs[i]
		if matches(c.Keep, e) {
			c.put(eventRecord(c.thread, r.cpu, r.time, r.pairs[i:i+1]...), out)
			continue
		}
		if !isCounted || e.Value == 0 {
			continue
		}
		if matches(c.Sum, e) {
			c.sums.add(e.Type, e.Value)
		}
		if matches(c.Count, e) {
			counter, ok := c.countType(e.Type, e.Value)
			if !ok {
				out.err = fmt.Errorf("the value %d of type %d cannot have a counter of its own; use global counters", e.Value, e.Type)
			}
			c.counts.add(counter, 1)
		}
	}
}

// put passes a record on, but holds back one that comes after the final report.
func (c *counterEditor) put(r *record, out *lane) {
	if !c.ByInterval || r.time <= c.final {
		out.put(r)
		return
	}
	held := *r
	held.pairs = slices.Clone(r.pairs)
	c.late = append(c.late, held)
}

func (c *counterEditor) reportDue(out *lane) {
	c.report(c.due, out)
	c.due = noTime
}

// report puts a record for each counter, and resets them.
func (c *counterEditor) report(time int64, out *lane) {
	events := slices.Concat(c.sums.events, c.counts.events)
	if c.useful > 0 {
		events = append(events, trace.Event{Type: usefulType, Value: c.useful})
		c.useful = 0
	}
	for i := range events {
		c.put(eventRecord(c.thread, 0, time, events[i:i+1]...), out)
	}
	for _, counters := range [][]trace.Event{c.sums.events, c.counts.events} {
		for i := range counters {
			counters[i].Value = 0
		}
	}
}

func (c *counterEditor) finish(out *lane) {
	if c.ByInterval {
		c.report(max(c.final, c.reported), out)
	} else if c.due != noTime {
		c.reportDue(out)
	}
	slices.SortStableFunc(c.late, func(a, b record) int { return cmp.Compare(a.time, b.time) })
	for i := range c.late {
		out.put(&c.late[i])
	}
}
