package semantic

import "github.com/prvlens/prvlens/trace"

var (
	valuesParam = param("Values", 1)
	factorParam = param("Factor", 1)
)

var eventFunctions = []entry[threadFunction]{
	def("Last Evt Type", EventTypeKind, "The type of the last event.",
		ofEvent(func(c *eventCall) float64 { return float64(c.open.Type) })),
	def("Last Evt Val", EventValueKind, "The value of the last event.",
		ofEvent((*eventCall).value)).passing(),
	def("Last Evt Val w/o Bursts", EventValueKind, "The last event value that was not 0.",
		ofEvent(func(c *eventCall) float64 {
			if v := c.value(); v != 0 {
				c.lastNotZero = v
			}
			return c.lastNotZero
		})).passing().withHistory(),
	def("Next Evt Type", EventTypeKind, "The type of the next event.",
		ofNextEvent(func(c *eventCall) float64 { return float64(c.next.Type) })),
	def("Next Evt Val", EventValueKind, "The value of the next event, which for a counter describes this interval.",
		ofNextEvent(func(c *eventCall) float64 { return c.valueOf(c.next) })).passing(),
	def("Avg Next Evt Val", NumberKind, "The value of the next event, times a factor, over the time between the events.",
		ofNextEvent(func(c *eventCall) float64 { return quotient(c.filter.Value(c.next)*c.first, c.interval()) }), factorParam),
	def("Avg Last Evt Val", NumberKind, "The value of the last event, times a factor, over the time between the events.",
		betweenEvents(func(c *eventCall) float64 { return quotient(c.value()*c.first, c.interval()) }), factorParam),
	def("Given Evt Val", EventValueKind, "The value of the last event, if it is listed.",
		ofEvent(func(c *eventCall) float64 { return when(c.listed(c.value()), c.value()) }), valuesParam).passing(),
	def("In Evt Val", NumberKind, "1 if the value of the last event is listed.",
		ofEvent(func(c *eventCall) float64 { return when(c.listed(c.value()), 1) }), valuesParam).masking(),
	def("Not In Evt Val", NumberKind, "1 if the value of the last event is not listed.",
		ofEvent(func(c *eventCall) float64 { return when(!c.listed(c.value()), 1) }), valuesParam).masking(),
	def("In Evt Range", NumberKind, "1 if the value of the last event lies in a range, both ends included.",
		ofEvent(func(c *eventCall) float64 { return when(c.isBetweenParams(c.value()), 1) }),
		param("Minimum", 0), param("Maximum", 1)).masking(),
	def("Int. Between Evt", TimeKind, "The time from the last event to the next.",
		betweenEvents((*eventCall).interval)),
	def("Event Bytes", SizeKind, "The bytes sent and received between the last event and the next.",
		betweenEvents(func(c *eventCall) float64 { return c.bytes(trace.Sends | trace.Receives) })),
	def("Event Sent Bytes", SizeKind, "The bytes sent between the last event and the next.",
		betweenEvents(func(c *eventCall) float64 { return c.bytes(trace.Sends) })),
}

// An eventCall is a function of events at work on one thread.
type eventCall struct {
	*setting
	open, next  *trace.Event // next is nil after the last
	lastNotZero float64
	traffic     traffic
}

// valueOf returns the value of an event, or its code.
func (c *eventCall) valueOf(e *trace.Event) float64 {
	if c.book != nil {
		return c.book.encode(e)
	}
	return c.filter.Value(e)
}

func (c *eventCall) isBetweenParams(x float64) bool {
	if n, ok := c.integer(x); ok && len(c.params[0]) > 0 && len(c.params[1]) > 0 {
		return c.compare(n, 0, 0) >= 0 && c.compare(n, 1, 0) <= 0
	}
	return c.number(0) <= x && x <= c.number(1)
}

func (c *eventCall) value() float64    { return c.valueOf(c.open) }
func (c *eventCall) interval() float64 { return c.toUnit.Of(c.next.Time - c.open.Time) }

// ofEvent makes a function of the event that opens a burst.
func ofEvent(value func(*eventCall) float64) threadFunction {
	return ofEvents(eventFunction{value: value})
}

// betweenEvents makes a function that also needs the next event, and is 0 without one.
func betweenEvents(value func(*eventCall) float64) threadFunction {
	return ofEvents(eventFunction{value: value, needsNext: true})
}

// ofNextEvent is like betweenEvents, but has a value before the first event too.
func ofNextEvent(value func(*eventCall) float64) threadFunction {
	return ofEvents(eventFunction{value: value, needsNext: true, beforeFirst: true})
}

// An eventFunction is a thread function that events cut.
type eventFunction struct {
	value                  func(*eventCall) float64
	needsNext, beforeFirst bool
}

func ofEvents(f eventFunction) threadFunction {
	return threadFunction{cuts: cutSet{events: true}, open: f.open}
}

func (f eventFunction) open(r *run, s *setting, thread int, start int64) cutter {
	c := &eventCutter{
		eventFunction: f,
		call:          eventCall{setting: s, traffic: traffic{run: r, thread: thread}},
		events:        peeker[trace.Event]{run: r, cursor: r.trace.Events(r.ctx, thread, start, s.filter.Selection()), keep: s.filter.Keep},
		holding:       f.beforeFirst && start == 0, // The zero Event stands in for one at time 0.
	}
	return c.cut
}

// An eventCutter opens a burst at each event, once it has seen the next.
type eventCutter struct {
	eventFunction
	call    eventCall
	events  peeker[trace.Event]
	held    trace.Event // the last event seen, whose burst is still to open
	holding bool
}

func (c *eventCutter) cut(dst []Burst) []Burst {
	call := &c.call
	for len(dst) < cap(dst) {
		if c.events.peek() == nil {
			return c.cutLast(dst)
		}
		if !c.holding {
			c.held = *c.events.peek()
			c.holding = true
			c.events.drop()
			continue
		}
		events := c.events.rest[:min(len(c.events.rest), cap(dst)-len(dst))]
		bursts := dst[len(dst) : len(dst)+len(events)]
		open := &c.held
		for i := range events {
			call.open, call.next = open, &events[i]
			bursts[i] = Burst{Begin: open.Time, Value: c.value(call), cpu: open.CPU, place: trace.PlaceOf(open)}
			open = &events[i]
		}
		c.held = *open
		c.events.rest = c.events.rest[len(events):]
		dst = dst[:len(dst)+len(events)]
	}
	return dst
}

// cutLast opens the burst of the thread's last event.
func (c *eventCutter) cutLast(dst []Burst) []Burst {
	if !c.holding {
		return dst
	}
	c.call.open = &c.held
	c.call.next = nil
	c.holding = false
	var value float64
	if !c.needsNext {
		value = c.value(&c.call)
	}
	return push(dst, c.held.Time, value, c.held.CPU, trace.PlaceOf(&c.held))
}

// traffic follows a thread's messages from one event to the next.
type traffic struct {
	run    *run
	thread int
	points *peeker[trace.Point]

	sendsOnly bool

	// left and arrived are the bytes of the messages at the very time of the latest event.
	time          int64
	left, arrived float64
}

// bytes sums the messages of the given kinds that belong to the current burst.
// A send at the time of an event belongs after it, an arrival before it.
func (c *eventCall) bytes(kinds trace.PointKind) float64 {
	t := &c.traffic
	if t.points == nil {
		t.points = passingPoints(t.run, c.setting, t.thread, c.open.Time, kinds)
		t.sendsOnly = kinds == trace.Sends
		c.followTo(c.open.Time)
	}
	sum := t.left
	if c.next.Time > t.time {
		between := c.followTo(c.next.Time)
		sum += between + t.arrived
	}
	return sum
}

// followTo reads the points up to a time, and returns the bytes of those before it.
func (c *eventCall) followTo(time int64) (before float64) {
	t := &c.traffic
	t.time = time
	t.left = 0
	t.arrived = 0
	both := c.filter.Logical() && c.filter.Physical()
	for p := t.points.peek(); p != nil && p.Time <= time; p = t.points.peek() {
		size := float64(p.Message.Size)
		switch {
		case p.Time < time:
			// With both kinds on, Event Bytes leaves out records that would repeat another.
			repeats := p.Kind == trace.PhysicalSend || p.Kind == trace.LogicalRecv && !p.IsArrival()
			before += when(!both || !repeats || t.sendsOnly, size)
		case departs(c.filter, *p):
			t.left += size
		case lands(c.filter, *p):
			t.arrived += size
		}
		t.points.drop()
	}
	return before
}
