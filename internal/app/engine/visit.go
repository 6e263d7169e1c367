package engine

import (
	"context"
	"slices"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// A Visit is one slice of a run on GPUs or of a profiler's trace, such as a kernel or the call that launched it.
type Visit struct {
	trace.Span
	Name string
	// Arguments has the events that came with its entry, and Texts the strings that some of them stand for.
	Arguments []trace.Event
	Texts     map[int64]string

	Links     []Link
	MoreLinks bool
}

// A Link leads from a visit to its launch, to the work that it launched, or along a profiler's arrow.
type Link struct {
	Kind     trace.LinkKind
	Outgoing bool
	// The remaining fields describe the other end.
	Thread int
	Time   int64
	Name   string // of the slice that begins there; may be empty
}

// A VisitQuestion names a slice of a thread.
type VisitQuestion struct {
	Thread int
	Span   trace.Span
	// Name tells apart the slices that begin at once. On a stream any name will do.
	Name string
	// IsPiece says that the span may be only a part of the slice, between two that are inside it.
	IsPiece bool
}

// Visit returns a slice with its arguments and links, or nil if there is none.
func (s *Snapshot) Visit(ctx context.Context, q VisitQuestion) (*Visit, error) {
	if s.Info.TypesByThread == nil {
		return nil, nil
	}
	return askVisit(s, ctx, q)
}

var askVisit = aboutTrace("visit", "Looking at a slice", func(l *localTrace, ctx context.Context, q VisitQuestion) (*Visit, error) {
	if q.Thread < 0 || q.Thread >= l.trace.Count(trace.Thread) {
		return nil, nil
	}
	return newVisitor(l.trace).visit(ctx, q)
})

// A visitor reads single slices of a trace.
type visitor struct {
	*trace.Trace
	all      trace.Selection
	nestings map[uint32]trace.Nesting
}

func newVisitor(tr *trace.Trace) *visitor {
	return &visitor{Trace: tr, all: tr.Select(func(uint32) bool { return true }), nestings: producer.Nestings(&tr.Info)}
}

func (r *visitor) visit(ctx context.Context, q VisitQuestion) (_ *Visit, err error) {
	v := &Visit{Span: q.Span}
	if q.IsPiece {
		v.Span, err = r.wholeSlice(ctx, q)
		if err != nil {
			return nil, err
		}
	}
	events, err := r.eventsAt(ctx, q.Thread, v.From)
	isStream := r.Kind(q.Thread) == trace.DeviceStream
	entry := slices.IndexFunc(events, func(e trace.Event) bool { return r.isEntry(e) && r.isNamed(e.Type, e.Value, q.Name) })
	if entry < 0 && isStream {
		entry = r.deviceEntry(events)
	}
	if err != nil || entry < 0 || r.Role(events[entry].Type) == trace.RoleMPICall { // That has messages, and no links.
		return nil, err
	}
	v.Name = r.Labels.Types[events[entry].Type].Values[events[entry].Value]
	v.Arguments = r.argumentsOf(events, entry)
	v.Texts, err = producer.Texts(r.Trace, v.Arguments)
	if err != nil {
		return nil, err
	}
	return v, r.addLinks(ctx, v, q.Thread)
}

func (r *visitor) isEntry(e trace.Event) bool {
	return e.Value != 0 && r.nestings[e.Type] >= trace.Nested
}

// isNamed reports whether a value has a name, as the trace's labels or as the call stacks write it.
func (r *visitor) isNamed(eventType uint32, value int64, name string) bool {
	if r.Labels.Types[eventType].Values[value] == name {
		return true
	}
	function, _ := producer.FunctionName(&r.Labels, eventType, value)
	return function == name
}

// deviceEntry returns the position of the entry of a kernel, a copy or a call to a GPU, or else -1.
func (r *visitor) deviceEntry(events []trace.Event) int {
	roles := []trace.Role{trace.RoleKernel, trace.RoleCopy, trace.RoleDeviceCall}
	return slices.IndexFunc(events, func(e trace.Event) bool { return r.isEntry(e) && slices.Contains(roles, r.Role(e.Type)) })
}

// wholeSlice returns the innermost slice of the name that holds a piece, or else the piece.
func (r *visitor) wholeSlice(ctx context.Context, q VisitQuestion) (trace.Span, error) {
	nested := r.Select(func(t uint32) bool { return r.nestings[t] == trace.Nested })
	for edge, err := range r.Slices(ctx, q.Thread, nested, func(uint32) trace.Nesting { return trace.Nested }) {
		if err != nil {
			return q.Span, err
		}
		endsLater := edge.Time > q.Span.From && (edge.Kind == trace.Leave || edge.Kind == trace.Abandon)
		if endsLater && edge.Begin <= q.Span.From && r.isNamed(edge.Type, edge.Value, q.Name) {
			return trace.Span{From: edge.Begin, To: edge.Time}, nil
		}
		if endsLater && edge.Depth == 0 {
			break
		}
	}
	return q.Span, nil
}

func (r *visitor) eventsAt(ctx context.Context, thread int, time int64) ([]trace.Event, error) {
	cursor := r.Events(ctx, thread, time, r.all)
	batch := cursor.Next() // The events of one time come in one batch.
	return slices.DeleteFunc(batch, func(e trace.Event) bool { return e.Time != time }), cursor.Err()
}

// argumentsOf returns the events of one time that belong to an entry: those from its line up to the line of the next.
func (r *visitor) argumentsOf(events []trace.Event, entry int) (arguments []trace.Event) {
	line := events[entry].Order
	first := slices.IndexFunc(events, func(e trace.Event) bool { return e.Order == line })
	end := len(events)
	if next := slices.IndexFunc(events[entry:], func(e trace.Event) bool { return e.Order != line && r.isEntry(e) }); next >= 0 {
		end = slices.IndexFunc(events, func(e trace.Event) bool { return e.Order == events[entry+next].Order })
	}
	for _, e := range events[first:max(first, end)] {
		_, hasNames := r.Labels.Types[e.Type].Values[0]
		endsSomething := e.Value == 0 && (hasNames || e.Order != line || r.Role(e.Type) == trace.RoleArgument)
		if r.nestings[e.Type] == trace.Attached && !endsSomething {
			arguments = append(arguments, e)
		}
	}
	return arguments
}

// addLinks adds the links that begin or end during a visit.
func (r *visitor) addLinks(ctx context.Context, v *Visit, thread int) error {
	const maxLinks = 100
	end := max(v.To, v.From+1)
	points := r.Points(ctx, thread, v.From, trace.LogicalSend|trace.Receives)
	for batch := points.Next(); batch != nil && batch[0].Time < end; batch = points.Next() {
		for _, p := range batch {
			m := p.Message
			link := Link{Kind: producer.LinkKind(&r.Info, m), Outgoing: p.Kind == trace.LogicalSend, Thread: int(m.From), Time: m.LogicalSend}
			if p.Time >= end || link.Kind == trace.LinkMessage || !link.Outgoing && !p.IsArrival() {
				continue
			}
			if len(v.Links) == maxLinks {
				v.MoreLinks = true
				return nil
			}
			if link.Outgoing {
				link.Thread = int(m.To)
				link.Time = m.Arrival()
			}
			if err := r.nameLink(ctx, &link); err != nil {
				return err
			}
			v.Links = append(v.Links, link)
		}
	}
	return points.Err()
}

func (r *visitor) nameLink(ctx context.Context, link *Link) error {
	events, err := r.eventsAt(ctx, link.Thread, link.Time)
	entry := r.deviceEntry(events)
	if entry < 0 {
		entry = slices.IndexFunc(events, r.isEntry)
	}
	if entry >= 0 {
		link.Name = r.Labels.Types[events[entry].Type].Values[events[entry].Value]
	}
	return err
}
