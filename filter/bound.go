package filter

import (
	"slices"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// A Bound is a filter prepared for the records of one trace.
type Bound struct {
	filter    Filter
	info      *trace.Info
	level     trace.Level
	toUnit    trace.Conversion
	selection trace.Selection
	// scales holds the factor of each selected event type that has a precision.
	scales map[uint32]float64
}

// Bind prepares f for a window of the given level and time unit on a trace.
func (f Filter) Bind(tr *trace.Trace, level trace.Level, unit trace.Unit) *Bound {
	b := &Bound{
		filter: f, info: &tr.Info, level: level, toUnit: tr.Unit.To(unit),
		selection: tr.Select(f.MayPassType), scales: map[uint32]float64{},
	}
	for _, t := range tr.EventTypes {
		if label := tr.Labels.Types[t]; label.Precision != 0 && f.MayPassType(t) {
			b.scales[t] = label.Scale()
		}
	}
	return b
}

// Selection returns the event types that may pass.
func (b *Bound) Selection() trace.Selection { return b.selection }

// Value returns the value of a selected event, scaled by the precision of its type.
func (b *Bound) Value(e *trace.Event) float64 {
	if len(b.scales) > 0 {
		if scale, ok := b.scales[e.Type]; ok {
			return float64(e.Value) * scale
		}
	}
	return float64(e.Value)
}

// Event reports whether an event passes.
func (b *Bound) Event(e *trace.Event) bool {
	f := &b.filter
	typePasses := f.Type.Passes(float64(e.Type))
	if len(f.Value.Values) == 0 || decides(typePasses, f.TypeOrValue) {
		return typePasses
	}
	// An unscaled value is compared as an integer, since a float64 may round it.
	if len(f.Value.Exact) > 0 && b.scales[e.Type] == 0 {
		return f.Value.PassesInteger(e.Value)
	}
	return f.Value.Passes(b.Value(e))
}

// Keep removes the events that do not pass. The events must be of the types in
// [Bound.Selection], so only a test of values can reject them.
func (b *Bound) Keep(events []trace.Event) []trace.Event {
	if len(b.filter.Value.Values) == 0 {
		return events
	}
	return slices.DeleteFunc(events, func(e trace.Event) bool { return !b.Event(&e) })
}

// Logical reports whether logical message records pass.
func (b *Bound) Logical() bool { return !b.filter.NoLogical }

// Physical reports whether physical message records pass.
func (b *Bound) Physical() bool { return b.filter.Physical }

// These sets group the kinds of message record. An echo goes with the record that it mirrors.
const (
	logicalKinds  = trace.LogicalSend | trace.LogicalRecv | trace.LogicalSendEcho | trace.LogicalRecvEcho
	physicalKinds = trace.PhysicalSend | trace.PhysicalRecv | trace.PhysicalSendEcho | trace.PhysicalRecvEcho
	dataArrives   = trace.PhysicalRecv | trace.PhysicalRecvEcho
)

// Kinds returns the kinds of message record that may pass.
func (b *Bound) Kinds() (kinds trace.PointKind) {
	if b.Logical() {
		kinds |= logicalKinds | dataArrives
	}
	if b.Physical() {
		kinds |= physicalKinds
	}
	return kinds
}

// Point reports whether a message record passes.
func (b *Bound) Point(p trace.Point) bool {
	// The arrival of the data is a logical record only for a receive that waited for it.
	if !b.Physical() && p.Kind&dataArrives != 0 && p.Message.LogicalRecv > p.Message.PhysicalRecv {
		return false
	}
	return p.Kind&b.Kinds() != 0 && b.Message(p.Message)
}

// Message reports whether a message passes the tests that do not depend on
// which of the message's records is being filtered.
func (b *Bound) Message(m *trace.Message) bool {
	f := &b.filter
	if f.NoLaunches && producer.LinkKind(b.info, m) != trace.LinkMessage {
		return false
	}
	if f.NoIntraNode || f.NoInterNode {
		withinNode := b.node(m.FromCPU) == b.node(m.ToCPU)
		if withinNode && f.NoIntraNode || !withinNode && f.NoInterNode {
			return false
		}
	}
	fromPasses := b.partnerPasses(f.From, m.From, m.FromCPU)
	if decides(fromPasses, f.FromOrTo) {
		return fromPasses
	}
	if !b.partnerPasses(f.To, m.To, m.ToCPU) {
		return false
	}
	tagPasses := f.Tag.Passes(float64(m.Tag))
	if decides(tagPasses, f.TagOrSize) {
		return tagPasses
	}
	size := float64(m.Size)
	if !f.Size.Passes(size) {
		return false
	}
	if f.Bandwidth.Op == All {
		return true
	}
	bandwidth := size / b.toUnit.Of(b.FlightTime(m))
	return f.Bandwidth.Passes(bandwidth)
}

// decides reports whether the first of two tests makes the second needless: the first
// passes and the tests are joined by "or", or it fails and they are joined by "and".
func decides(firstPasses, joinedByOr bool) bool { return firstPasses == joinedByOr }

// FlightTime returns the time from a message's send record to its receive record, using
// the logical or physical records as the filter selects. The time may be zero or negative.
func (b *Bound) FlightTime(m *trace.Message) int64 {
	switch {
	case b.Logical() && m.LogicalRecv > m.PhysicalRecv:
		return m.LogicalRecv - m.LogicalSend
	case b.Physical():
		return m.PhysicalRecv - m.PhysicalSend
	}
	return m.PhysicalRecv - m.LogicalSend
}

// partnerPasses reports whether a message's sender or receiver passes a test.
func (b *Bound) partnerPasses(t Test, thread int32, cpu uint32) bool {
	if t.Op == All {
		return true
	}
	row := b.info.RowOf(b.level, int(thread), cpu)
	return t.Passes(float64(row + 1)) // A filter numbers objects from 1.
}

// node returns the node of a CPU. As in Paraver, CPU 0 (no CPU) counts as part of the first node.
func (b *Bound) node(cpu uint32) int { return max(0, b.info.RowOf(trace.Node, 0, cpu)) }
