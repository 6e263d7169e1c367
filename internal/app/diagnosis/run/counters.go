package run

import (
	"context"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// Counts is what the hardware counters say of some computation.
type Counts struct {
	Instructions, Cycles float64
	Time                 float64 // in which both counters ran
}

// Add adds other counts to these.
func (c *Counts) Add(other Counts) {
	c.Instructions += other.Instructions
	c.Cycles += other.Cycles
	c.Time += other.Time
}

// Counters reads the instructions and cycles of a run.
type Counters struct {
	run          *Run
	selection    trace.Selection
	instructions map[uint32]bool
}

// Counters returns the reader of the run's counters, or nil if it has none that count its computation.
// Those of a task runtime's worker do not count the process that runs the task.
func (r *Run) Counters() *Counters {
	c := &Counters{run: r, instructions: map[uint32]bool{}}
	cycles := map[uint32]bool{}
	for _, eventType := range r.TypesOf(trace.RoleCounter) {
		switch producer.Lookup(&r.Labels, eventType).Detail {
		case producer.Instructions:
			c.instructions[eventType] = true
		case producer.Cycles:
			cycles[eventType] = true
		}
	}
	if len(c.instructions) == 0 || len(cycles) == 0 || r.TaskRuntime {
		return nil
	}
	c.selection = r.trace.Select(func(eventType uint32) bool { return c.instructions[eventType] || cycles[eventType] })
	return c
}

// Spread spreads each reading of a thread evenly over the time since the one
// before, and reports the part of each step that computes during a span.
func (c *Counters) Spread(ctx context.Context, thread int, s trace.Span, report func(step *Step, part trace.Span, counts Counts)) error {
	t := &c.run.Threads[thread]
	start := max(0, t.Clock.Recorded(s.From)-2*c.run.trace.Stride(thread))
	previous := t.Life().From
	previousIsKnown := start <= previous
	cursor := c.run.trace.Events(ctx, thread, start, c.selection)
	steps := t.spreaderAt(s.From)
	for events := cursor.Next(); events != nil && previous < s.To; events = cursor.Next() {
		for len(events) > 0 {
			interval := trace.Span{From: previous, To: t.Clock.Corrected(events[0].Time)}
			var reading Counts
			reading, events = c.takeReading(events)
			if previousIsKnown && reading.Instructions > 0 && reading.Cycles > 0 {
				steps.spread(reading, interval, s, report)
			}
			previous = interval.To
			previousIsKnown = true
		}
	}
	return cursor.Err()
}

// takeReading sums the first events, which have one time, and returns the rest.
func (c *Counters) takeReading(events []trace.Event) (Counts, []trace.Event) {
	var reading Counts
	time := events[0].Time
	for ; len(events) > 0 && events[0].Time == time; events = events[1:] {
		if c.instructions[events[0].Type] {
			reading.Instructions += float64(events[0].Value)
		} else {
			reading.Cycles += float64(events[0].Value)
		}
	}
	return reading, events
}

// A spreader is at one step of a thread.
type spreader struct {
	step  Step
	later paged.Cursor[Step]
}

func (t *Thread) spreaderAt(time int64) *spreader {
	p := &spreader{later: t.Steps.From(max(0, t.StepAt(time)))}
	if first := p.later.Peek(); first != nil {
		p.step = *first
		p.later.Drop()
	}
	return p
}

// spread divides one reading among the steps, and stays at the last of them.
func (p *spreader) spread(reading Counts, interval, s trace.Span, report func(*Step, trace.Span, Counts)) {
	wanted := interval.Clip(s)
	for next := p.later.Peek(); next != nil && p.step.Time < wanted.To; next = p.later.Peek() {
		part := trace.Span{From: p.step.Time, To: next.Time}.Clip(wanted)
		if part.Duration() > 0 && p.step.Activity.IsUseful() {
			share := float64(part.Duration()) / float64(interval.Duration())
			report(&p.step, part, Counts{Instructions: share * reading.Instructions, Cycles: share * reading.Cycles, Time: float64(part.Duration())})
		}
		if next.Time > wanted.To {
			return
		}
		p.step = *next
		p.later.Drop()
	}
}
