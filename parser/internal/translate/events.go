package translate

import (
	"container/heap"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser/internal/otf2"
)

// A process merges its locations in time, since any of its threads may complete
// a request that another has made.
type process struct {
	*translation
	task      int
	threads   []thread
	locations earliest[*location] // that have events left

	posted      []*end          // in that order
	requests    map[uint64]*end // that are not complete
	collectives map[uint64]entry
	met         map[*communicator]bool // in a barrier
}

// A location reads the events of a thread, or metrics that are shown on one.
type location struct {
	*otf2.Stream
	*thread
	metricsOnly bool
	readings    map[*counter]int64
}

func (p *process) tick() uint64  { return p.locations[0].Time }
func (l *location) tick() uint64 { return l.Time }

// step translates the process's next event.
func (p *process) step() error {
	l := p.locations[0]
	time, ok := p.nanoseconds(l.Time)
	if !ok {
		return l.Damaged("an event's time is too large")
	}
	var err error
	if !l.metricsOnly {
		err = l.apply(l.advance(time))
	} else if l.Kind == otf2.Metric {
		err = l.measure(time)
	}
	if err != nil {
		return err
	}
	before := l.Offset()
	if err := l.Next(); err != nil {
		return err
	}
	if p.read += l.Offset() - before; l.Kind == otf2.End {
		heap.Pop(&p.locations)
	} else if len(p.locations) > 1 {
		heap.Fix(&p.locations, 0)
	}
	return nil
}

func (p *process) finish() {
	for i := range p.threads {
		p.threads[i].finish()
	}
	p.release(0)
	for _, e := range p.requests {
		if !e.outgoing {
			p.flaws.incomplete++
		}
	}
}

func (l *location) apply(time int64) error {
	switch l.Kind {
	case otf2.Enter, otf2.Leave:
		return l.visit(l.regions[l.ID], l.Kind == otf2.Enter)
	case otf2.ContextEnter, otf2.ContextLeave, otf2.ContextSample:
		return l.applyContext(l.contexts[l.ID])
	case otf2.Metric:
		return l.measure(time)
	case otf2.Send, otf2.Isend, otf2.Recv, otf2.Irecv, otf2.IrecvRequest, otf2.IsendComplete, otf2.RequestCancelled:
		l.applyMessage()
	case otf2.CollectiveEnd, otf2.CollectiveRequest, otf2.CollectiveComplete:
		l.applyCollective()
	case otf2.Fork, otf2.Join:
		if l.Paradigm == otf2.OpenMP {
			return l.visit(forked, l.Kind == otf2.Fork)
		}
	case otf2.TeamBegin, otf2.TeamEnd:
		return l.visit(inTeam, l.Kind == otf2.TeamBegin)
	case otf2.AcquireLock, otf2.ReleaseLock:
		if l.Paradigm == otf2.OpenMP {
			l.lock(l.Kind == otf2.AcquireLock)
		}
	case otf2.ThreadBegin, otf2.ThreadEnd:
		l.alive = l.Kind == otf2.ThreadBegin
		l.settle()
	case otf2.MeasurementOnOff:
		l.off = l.Off
		l.settle()
	case otf2.BufferFlush:
		until, ok := l.nanoseconds(l.Until)
		if !ok {
			return l.Damaged("a flush ends at a time that is too large")
		}
		l.flush(until)
	case otf2.ParameterInt, otf2.ParameterUnsigned:
		if eventType, defined := l.parameters[l.ID]; defined {
			l.event(time, eventType, int64(l.Values[0]))
		}
	default:
		l.flaws.skipped[l.Kind]++
	}
	return nil
}

// deepest bounds the stack of a thread whose regions are never left.
const deepest = 1 << 20

func (l *location) visit(r *region, enters bool) error {
	switch {
	case r == nil:
		return l.Damaged("an event names region %d, which is not defined", l.ID)
	case !enters:
		l.leave(r)
	case len(l.stack) == deepest:
		return l.Damaged("regions nest deeper than %d", deepest)
	default:
		l.enter(r)
	}
	return nil
}

// applyContext serves a trace whose stacks were unwound.
func (l *location) applyContext(f *frameLabel) error {
	switch {
	case f == nil && l.Kind == otf2.ContextSample:
		return nil // the unwinder lost its way
	case f == nil:
		return l.Damaged("an event names calling context %d, which is not defined", l.ID)
	case l.Kind == otf2.ContextSample:
		l.writeStack(f, extrae.Sample, extrae.SampleLine)
		return nil
	}
	isCall := f.region.isCall && !l.inCall
	err := l.visit(f.region, l.Kind == otf2.ContextEnter)
	if isCall && l.Kind == otf2.ContextEnter {
		l.writeStack(f.parent, extrae.Caller, extrae.CallerLine)
	}
	return err
}

func (l *location) writeStack(f *frameLabel, functions, lines int64) {
	for level := int64(0); f != nil && level < stackLevels; f, level = f.parent, level+1 {
		l.event(l.now, functions+level, f.function)
		if f.line != 0 {
			l.event(l.now, lines+level, f.line)
		}
	}
}

// An entry is the start of a call.
type entry struct {
	*thread
	time int64
}

// applyCollective describes a collective on the line that entered it, though
// OTF2 does so only as it ends.
func (l *location) applyCollective() {
	const barrier, firstManaging = 0, 17
	at := entry{l.thread, l.callTime()}
	switch l.Kind {
	case otf2.CollectiveRequest:
		if l.collectives == nil {
			l.collectives = map[uint64]entry{}
		}
		l.collectives[l.Request] = at
		return
	case otf2.CollectiveComplete:
		at = l.collectives[l.Request]
		delete(l.collectives, l.Request)
	}
	c := l.communicators[l.ID]
	if l.Operation >= firstManaging || at.thread == nil {
		return
	}
	at.event(at.time, extrae.BytesSent, int64(l.Bytes))
	at.event(at.time, extrae.BytesReceived, int64(l.Received))
	switch {
	case c == nil:
		l.flaws.strangers++
		return
	case c.isSelf():
		at.event(at.time, extrae.Communicator, l.firstSelf+int64(l.task))
	default:
		at.event(at.time, extrae.Communicator, c.id)
	}
	const rootIsSelf = otf2.Undefined - 1 // on an intercommunicator
	if l.Peer == rootIsSelf || l.Peer != otf2.Undefined && c.peer(l.task, l.Peer) == l.task {
		at.event(at.time, extrae.IsRoot, 1)
	}
	if l.Operation == barrier && l.Kind == otf2.CollectiveEnd && !l.IsCorrected() && !c.isSelf() && c.other == nil && !l.met[c] {
		if l.met == nil {
			l.met = map[*communicator]bool{}
		}
		l.met[c] = true
		l.flaws.meet(c, l.now)
	}
}
