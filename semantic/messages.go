package semantic

import (
	"math"
	"slices"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/trace"
)

// senderSide has all the records that a sender sees of its messages, and receiverSide those of a receiver.
const (
	senderSide   = trace.Sends | trace.LogicalRecvEcho | trace.PhysicalRecvEcho
	receiverSide = trace.Receives | trace.LogicalSendEcho | trace.PhysicalSendEcho
)

var divisorParam = param("Divisor", 1)

var messageFunctions = []entry[threadFunction]{
	def("Last Tag", NumberKind, "The tag of the last message received.",
		ofPoints(trace.PhysicalRecv, func(c *pointCall) float64 { return float64(c.Message.Tag) })),
	def("Last Size", SizeKind, "The size of the last message received."+notInParaver,
		ofPoints(trace.PhysicalRecv, size)),
	def("Comm Size", SizeKind, "The size of the last message sent or received.",
		ofPoints(trace.Sends|trace.Receives, size)),
	def("Comm Partner", threadKind, "The thread that the last message was sent to.",
		ofPoints(trace.Sends, func(c *pointCall) float64 { return float64(c.Message.To + 1) })),
	def("Comm Recv. Partner", threadKind, "The thread that the next message comes from.",
		ofPoints(trace.Receives, (*pointCall).nextSender)),
	def("Last Send Dur.", TimeKind, "The time from the last send to the arrival of its message.",
		ofPoints(trace.LogicalSend, func(c *pointCall) float64 { return c.toUnit.Of(c.Message.Arrival() - c.Time) })),
	def("Last Send Size", SizeKind, "The size of the last message sent.",
		ofPoints(trace.LogicalSend, size)),
	def("Next Recv Dur.", TimeKind, "The time from the last receive to the sending of the next message received.",
		ofPoints(trace.LogicalRecv, (*pointCall).untilNextIsSent)),

	def("Number Of Sends", NumberKind, "The messages sent so far.", sent(one)).withHistory(),
	def("Number Of Send Bytes", SizeKind, "The bytes sent so far.", sent(size)).withHistory(),
	def("Number Of Receives", NumberKind, "The messages received so far.", received(one)).withHistory(),
	def("Number Of Receive Bytes", SizeKind, "The bytes received so far.", received(size)).withHistory(),

	def("Send Messages in Transit", NumberKind, "The messages that have left this thread and not arrived.",
		inTransit(senderSide, one)).withHistory(),
	def("Recv Messages in Transit", NumberKind, "The messages that are on their way to this thread.",
		inTransit(receiverSide, one)).withHistory(),
	def("Send Bytes in Transit", SizeKind, "The bytes that have left this thread and not arrived.",
		inTransit(senderSide, size)).withHistory(),
	def("Recv Bytes in Transit", SizeKind, "The bytes that are on their way to this thread.",
		inTransit(receiverSide, size)).withHistory(),
	def("Send BandWidth", BandwidthKind, "The summed rates of the messages that have left this thread and not arrived.",
		ofPoints(senderSide, (*pointCall).bandwidth), divisorParam).withHistory(),
	def("Recv BandWidth", BandwidthKind, "The summed rates of the messages that are on their way to this thread.",
		ofPoints(receiverSide, (*pointCall).bandwidth), divisorParam).withHistory(),
	def("Recv Negative Messages", NumberKind, "The messages that have arrived but, by the clocks, not left yet.",
		backward(one)).withHistory(),
	def("Recv Negative Bytes", SizeKind, "The bytes that have arrived but, by the clocks, not left yet.",
		backward(size)).withHistory(),
}

// A pointCall is a function of message records at work on one thread.
type pointCall struct {
	*setting
	trace.Point // the record that opens the burst

	run    *run
	thread int
	ahead  *peeker[trace.Point] // receives, unfiltered

	total    float64
	totalLow float64 // the low half of a total of rates; see bandwidth
}

func one(*pointCall) float64    { return 1 }
func size(c *pointCall) float64 { return float64(c.Message.Size) }

// ofPoints makes a function that the message records of some kinds cut.
func ofPoints(kinds trace.PointKind, value func(*pointCall) float64) threadFunction {
	open := func(r *run, s *setting, thread int, start int64) cutter {
		points := passingPoints(r, s, thread, start, kinds)
		c := &pointCall{setting: s, run: r, thread: thread}
		return func(dst []Burst) []Burst {
			for p := points.peek(); p != nil && len(dst) < cap(dst); p = points.peek() {
				c.Point = *p
				points.drop()
				dst = push(dst, c.Time, value(c), c.Message.CPU(), c.Place())
			}
			return dst
		}
	}
	return threadFunction{cuts: cutSet{points: kinds}, open: open}
}

// passingPoints returns a thread's message records of some kinds that pass the filter.
func passingPoints(r *run, s *setting, thread int, start int64, kinds trace.PointKind) *peeker[trace.Point] {
	return &peeker[trace.Point]{
		run: r, cursor: r.trace.Points(r.ctx, thread, start, kinds&s.filter.Kinds()),
		keep: func(points []trace.Point) []trace.Point {
			return slices.DeleteFunc(points, func(p trace.Point) bool { return !s.filter.Point(p) })
		},
	}
}

// laterReceive returns the first wanted receive record that follows the current one, or nil.
func (c *pointCall) laterReceive(wanted func(*trace.Point) bool) *trace.Point {
	if c.ahead == nil {
		c.ahead = &peeker[trace.Point]{run: c.run, cursor: c.trace.Points(c.run.ctx, c.thread, c.Time, trace.Receives)}
	}
	for {
		p := c.ahead.peek()
		if p == nil || follows(p, &c.Point) && wanted(p) {
			return p
		}
		c.ahead.drop()
	}
}

func follows(p, other *trace.Point) bool {
	return p.Time > other.Time || p.Time == other.Time && p.Place() > other.Place()
}

func (c *pointCall) nextSender() float64 {
	// The arrival counts, and on a tie the logical record.
	p := c.laterReceive(func(p *trace.Point) bool {
		return (p.Kind == trace.LogicalRecv) == (p.Message.LogicalRecv >= p.Message.PhysicalRecv)
	})
	if p == nil {
		return 0
	}
	return float64(p.Message.From + 1)
}

func (c *pointCall) untilNextIsSent() float64 {
	p := c.laterReceive(func(*trace.Point) bool { return true })
	if p == nil {
		return 0
	}
	return c.toUnit.Of(p.Message.LogicalSend - c.Time)
}

// summing makes a function that adds up the changes that its records make.
func summing(kinds trace.PointKind, change func(*pointCall) float64) threadFunction {
	return ofPoints(kinds, func(c *pointCall) float64 {
		c.total += change(c)
		return c.total
	})
}

func sent(weight func(*pointCall) float64) threadFunction { return summing(trace.Sends, weight) }

func received(weight func(*pointCall) float64) threadFunction {
	return summing(trace.Receives, func(c *pointCall) float64 {
		return when(c.filter.Physical() && c.Kind == trace.PhysicalRecv || lands(c.filter, c.Point), weight(c))
	})
}

func inTransit(side trace.PointKind, weight func(*pointCall) float64) threadFunction {
	return summing(side, func(c *pointCall) float64 { return when(!c.isBackward(), c.direction()*weight(c)) })
}

func backward(weight func(*pointCall) float64) threadFunction {
	return summing(receiverSide, func(c *pointCall) float64 { return when(c.isBackward(), -c.direction()*weight(c)) })
}

// bandwidth sums whole multiples of 1e-12, so that it comes back to exactly 0.
// They outgrow an integer and a float alike, and are summed in two halves.
func (c *pointCall) bandwidth() float64 {
	const half = 1 << 40
	if flight := c.filter.FlightTime(c.Message); flight != 0 && !c.isBackward() {
		duration := c.toUnit.Of(max(flight, -flight))
		rate := math.Trunc(quotient(size(c), c.first) / duration * 1e12)
		high := math.Trunc(rate / half)
		c.total += c.direction() * high
		c.totalLow += c.direction() * (rate - high*half)
	}
	return (c.total*half + c.totalLow) * 1e-12
}

// direction is 1 where the message departs, -1 where it lands, and else 0.
func (c *pointCall) direction() float64 {
	return when(departs(c.filter, c.Point), 1) - when(lands(c.filter, c.Point), 1)
}

// isBackward reports whether the message lands no later than it departs.
func (c *pointCall) isBackward() bool {
	if c.filter.Logical() {
		return c.Message.Arrival() <= c.Message.LogicalSend
	}
	return c.Message.PhysicalRecv <= c.Message.PhysicalSend
}

// departs reports whether p, or the record it echoes, starts its message's journey.
func departs(f *filter.Bound, p trace.Point) bool {
	if f.Logical() {
		return p.Kind&(trace.LogicalSend|trace.LogicalSendEcho) != 0
	}
	return p.Kind&(trace.PhysicalSend|trace.PhysicalSendEcho) != 0
}

// lands reports whether p, or the record it echoes, ends its message's journey.
func lands(f *filter.Bound, p trace.Point) bool {
	if f.Logical() && p.Message.LogicalRecv > p.Message.PhysicalRecv {
		return p.Kind&(trace.LogicalRecv|trace.LogicalRecvEcho) != 0
	}
	return p.Kind&(trace.PhysicalRecv|trace.PhysicalRecvEcho) != 0
}
