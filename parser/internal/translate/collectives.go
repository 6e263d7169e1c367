package translate

import (
	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser/internal/otf2"
)

// A callStart is where and when an MPI call was entered.
type callStart struct {
	thread *thread
	time   int64
}

func (s callStart) event(eventType, value int64) { s.thread.AddEvent(s.time, eventType, value) }

// applyCollective translates an event of a collective. Extrae describes a
// collective at its entry, and OTF2 only as it ends.
func (l *location) applyCollective() {
	start := callStart{thread: l.thread, time: l.callTime()}
	switch l.Kind {
	case otf2.CollectiveRequest:
		if l.collectives == nil {
			l.collectives = map[uint64]callStart{}
		}
		l.collectives[l.Request] = start
	case otf2.CollectiveComplete:
		if requested, found := l.collectives[l.Request]; found {
			delete(l.collectives, l.Request)
			l.describeCollective(requested)
		}
	case otf2.CollectiveEnd:
		l.describeCollective(start)
		if l.Operation == otf2.BarrierOperation && !l.IsCorrected() {
			l.noteBarrierExit()
		}
	}
}

// describeCollective writes the sizes, the communicator and the root of the collective that ends.
func (l *location) describeCollective(start callStart) {
	c := l.communicators[l.ID]
	if l.Operation >= otf2.FirstManagingOperation || c != nil && !c.isMPI() {
		return
	}
	start.event(extrae.BytesSent, int64(l.Bytes))
	start.event(extrae.BytesReceived, int64(l.Received))
	switch {
	case c == nil:
		l.warnings.unknownPeers++
		return
	case c.isSelf():
		start.event(extrae.Communicator, l.firstSelf+int64(l.task))
	default:
		start.event(extrae.Communicator, c.id)
	}
	if l.Peer == otf2.RootIsSelf || l.Peer != otf2.Undefined && c.peer(l.task, l.Peer) == l.task {
		start.event(extrae.IsRoot, 1)
	}
}

// noteBarrierExit records when the process leaves a communicator's first barrier.
func (l *location) noteBarrierExit() {
	c := l.communicators[l.ID]
	if c == nil || !c.isMPI() || c.isSelf() || c.isInter() || l.passedBarrier[c] {
		return
	}
	if l.passedBarrier == nil {
		l.passedBarrier = map[*communicator]bool{}
	}
	l.passedBarrier[c] = true
	l.warnings.addBarrierExit(c.id, l.now)
}
