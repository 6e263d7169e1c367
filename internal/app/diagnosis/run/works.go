package run

import (
	"cmp"
	"context"
	"slices"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// A work is a kernel or a copy on a stream.
type work struct {
	trace.Span
	// The label of eventType and value names it. A work that is only a state has neither.
	value     int64
	eventType uint32

	communicator int32
	kind         producer.CollectiveKind
	activity     Activity
}

var unnamedWork = map[Activity]string{InKernel: "(unnamed kernel)", InGraph: "(graph)", InDeviceCollective: "(communication)", Copying: "(copy)"}

// name returns what the views call the work.
func (w *work) name(labels *trace.Labels) string {
	label, labelled := labels.Types[w.eventType].Values[w.value]
	if !labelled {
		return unnamedWork[w.activity]
	}
	if short, has := labels.ShortNames[label]; has {
		return short
	}
	name, _ := producer.FunctionName(labels, w.eventType, w.value)
	return name
}

// A streamSource says how the streams of a trace record their work. Some have events for it, and others only states.
type streamSource struct {
	events   trace.Selection
	meanings map[uint32]*producer.Type
	// ofState has the activity of each sort of work that has no events.
	ofState map[producer.Work]Activity
}

func newStreamSource(tr *trace.Trace) streamSource {
	s := streamSource{meanings: map[uint32]*producer.Type{}}
	s.ofState = map[producer.Work]Activity{producer.KernelWork: InKernel, producer.CommunicationWork: InDeviceCollective, producer.CopyWork: Copying}
	for _, eventType := range tr.EventTypes {
		meaning := producer.Lookup(&tr.Labels, eventType)
		switch {
		case meaning.Role == trace.RoleKernel:
			delete(s.ofState, producer.KernelWork)
			delete(s.ofState, producer.CommunicationWork)
		case meaning.Role == trace.RoleCopy:
			delete(s.ofState, producer.CopyWork)
		case !slices.Contains([]producer.Detail{producer.Communicator, producer.CollectiveName}, meaning.Detail):
			continue
		}
		s.meanings[eventType] = &meaning
	}
	s.events = tr.Select(func(eventType uint32) bool { return s.meanings[eventType] != nil })
	return s
}

func (s *streamSource) meaningOf(eventType uint32) *producer.Type { return s.meanings[eventType] }

var activityOfKernel = map[producer.Detail]Activity{producer.Communication: InDeviceCollective, producer.Graph: InGraph}

// readWorks returns those of a stream, in time order and without overlap.
func (r *reader) readWorks(ctx context.Context, stream int, draft *paged.Store) (paged.List[work], error) {
	sorter := paged.NewSorter[work](draft, nil)
	if err := r.addWorkOfEvents(ctx, stream, sorter); err != nil {
		return paged.List[work]{}, err
	}
	if err := r.addWorkOfStates(ctx, stream, sorter); err != nil {
		return paged.List[work]{}, err
	}
	works := paged.NewBuilder[work](draft)
	for next := range sorter.Sorted() {
		w := *next
		if last := works.Last(); last != nil && w.From < last.To {
			w.To = max(w.To, last.To)
			last.To = w.From
		}
		works.Add(w)
	}
	return works.List(), nil
}

func (r *reader) addWorkOfEvents(ctx context.Context, stream int, works *paged.Sorter[work]) error {
	source := &r.streams
	var open []work
	nesting := func(eventType uint32) trace.Nesting { return source.meanings[eventType].Nesting }
	for edge, err := range r.run.trace.Slices(ctx, stream, source.events, nesting) {
		switch {
		case err != nil:
			return err
		case edge.Kind == trace.Enter:
			open = append(open, r.beginWork(edge))
		case edge.Kind == trace.Leave || edge.Kind == trace.Abandon:
			w := open[len(open)-1]
			open = open[:len(open)-1]
			w.To = edge.Time
			works.Add(w)
		}
	}
	return nil
}

func (r *reader) beginWork(edge *trace.Edge) work {
	meaning := r.streams.meanings[edge.Type]
	w := work{Span: trace.Span{From: edge.Time}, eventType: edge.Type, value: edge.Value, activity: Copying}
	if meaning.Role == trace.RoleKernel {
		w.activity = cmp.Or(activityOfKernel[meaning.Detail], InKernel)
	}
	if w.activity == InDeviceCollective {
		w.communicator, w.kind = r.describeLibraryCollective(edge, r.streams.meaningOf)
	}
	return w
}

func (r *reader) addWorkOfStates(ctx context.Context, stream int, works *paged.Sorter[work]) error {
	if len(r.streams.ofState) == 0 {
		return nil
	}
	for bursts, err := range r.states.Bursts(ctx, stream, 0, r.run.End) {
		if err != nil {
			return err
		}
		for _, b := range bursts {
			if activity := r.streams.ofState[producer.WorkOf(uint32(b.Value))]; activity != Absent && b.Begin < b.End {
				works.Add(work{Span: trace.Span{From: b.Begin, To: b.End}, activity: activity, communicator: noCommunicator})
			}
		}
	}
	return nil
}
