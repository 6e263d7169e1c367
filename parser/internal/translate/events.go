package translate

import (
	"github.com/prvlens/prvlens/internal/base/minheap"
	"github.com/prvlens/prvlens/parser/internal/emit"
	"github.com/prvlens/prvlens/parser/internal/otf2"
)

// A process merges its locations in time, since any of its threads may complete
// a request that another has made.
type process struct {
	*translation
	task    int
	threads []thread
	// locations holds the locations that have events left.
	locations minheap.Heap[*location]

	posted emit.Queue
	// requests holds the endpoints of the requests that are not complete.
	requests map[uint64]*emit.Endpoint
	// collectives holds the starts of the non-blocking collectives that are not complete.
	collectives map[uint64]callStart
	// passedBarrier has the communicators whose first barrier the process has left.
	passedBarrier map[*communicator]bool
}

// A location reads the events of a thread, or metrics that are shown on one.
type location struct {
	*otf2.Stream
	*thread
	onlyMetrics bool
	// samples holds the last sample of each counter.
	samples map[*counter]sample
}

// heapKey maps a tick to a signed number of the same order.
func heapKey(tick uint64) int64 { return int64(tick - 1<<63) }

// step translates the process's next event.
func (p *process) step() error {
	head := p.locations.Head()
	l := head.Value
	time, ok := p.nanoseconds(l.Time)
	if !ok {
		return l.Damaged("an event's time is too large")
	}
	if err := l.apply(time); err != nil {
		return err
	}
	before := l.Offset()
	if err := l.Next(); err != nil {
		return err
	}
	p.bytesRead += l.Offset() - before
	if l.Kind == otf2.End {
		l.finishCounters(time)
		p.locations.Pop()
	} else {
		p.locations.ReplaceHead(heapKey(l.Time), head.Tie)
	}
	return nil
}

func (p *process) finish() {
	for i := range p.threads {
		p.threads[i].finish()
	}
	p.posted.MatchAll(&p.matcher)
	for _, e := range p.requests {
		if !e.Outgoing {
			p.warnings.incomplete++
		}
	}
}

// apply translates the event that the location has just read.
func (l *location) apply(time int64) error {
	if l.onlyMetrics {
		if l.Kind == otf2.Metric {
			return l.applyMetric(time)
		}
		return nil
	}
	l.advance(time)
	switch l.Kind {
	case otf2.Enter, otf2.Leave:
		return l.visit(l.regions[l.ID], l.Kind == otf2.Enter)
	case otf2.ContextEnter, otf2.ContextLeave, otf2.ContextSample:
		return l.applyContext()
	case otf2.Metric:
		return l.applyMetric(l.now)
	case otf2.Send, otf2.Isend, otf2.Recv, otf2.Irecv, otf2.IrecvRequest, otf2.IsendComplete, otf2.RequestCancelled:
		l.applyMessage()
	case otf2.CollectiveEnd, otf2.CollectiveRequest, otf2.CollectiveComplete:
		l.applyCollective()
	case otf2.Put, otf2.Get, otf2.TransferComplete:
		l.applyTransfer()
	case otf2.Fork, otf2.Join:
		if l.Paradigm == otf2.OpenMP {
			return l.visit(forkRegion, l.Kind == otf2.Fork)
		}
	case otf2.TeamBegin, otf2.TeamEnd:
		return l.visit(teamRegion, l.Kind == otf2.TeamBegin)
	case otf2.AcquireLock:
		if l.Paradigm == otf2.OpenMP {
			l.acquireLock()
		}
	case otf2.ReleaseLock:
		if l.Paradigm == otf2.OpenMP {
			l.releaseLock()
		}
	case otf2.ThreadBegin, otf2.ThreadEnd:
		l.runsOutsideRegions = l.isMaster() || l.Kind == otf2.ThreadBegin && l.kind == hostRow
		l.updateState()
	case otf2.MeasurementOnOff:
		l.switchMeasurement(l.Off)
	case otf2.BufferFlush:
		end, ok := l.nanoseconds(l.Until)
		if !ok {
			return l.Damaged("a flush ends at a time that is too large")
		}
		l.flush(end)
	case otf2.ParameterInt, otf2.ParameterUnsigned:
		if eventType, defined := l.parameters[l.ID]; defined {
			l.AddEvent(l.now, eventType, int64(l.Values[0]))
		}
	default:
		l.warnings.skipped[l.Kind]++
	}
	return nil
}

// maxDepth bounds the stack of a thread whose regions are never left.
const maxDepth = 1 << 20

// visit enters or leaves a region.
func (l *location) visit(r *region, enters bool) error {
	if r == nil {
		return l.Damaged("an event names region %d, which is not defined", l.ID)
	}
	if l.kind == streamRow && r.onStream != nil {
		r = r.onStream
	}
	switch {
	case r.kind == measurementOff:
		l.switchMeasurement(enters)
	case !enters:
		l.leave(r)
	case len(l.stack) == maxDepth:
		return l.Damaged("regions nest deeper than %d", maxDepth)
	case r.kind == implicitBarrier && l.barrierEndsRegion():
		l.enterJoin(r)
	default:
		l.enter(r)
	}
	return nil
}
