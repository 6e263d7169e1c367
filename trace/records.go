package trace

import (
	"cmp"
	"context"
	"iter"

	"github.com/prvlens/prvlens/internal/base/store"
)

type (
	// A State is an interval that a thread spends in one state.
	State = store.State
	// An Event is one type:value pair of an event line.
	Event = store.Event
	// A Message is a message as one of its two threads holds it.
	Message = store.Message
)

// A PointKind says which of a message's times a [Point] stands for. Kinds are
// bits, so that a set of them is their union.
type PointKind uint8

// A thread sees the two records of its own side of a message, and an echo of
// each of the other side's.
const (
	LogicalSend PointKind = 1 << iota
	PhysicalSend
	LogicalRecv
	PhysicalRecv
	LogicalSendEcho
	PhysicalSendEcho
	LogicalRecvEcho
	PhysicalRecvEcho

	Sends    = LogicalSend | PhysicalSend
	Receives = LogicalRecv | PhysicalRecv
)

// A Point is one of the times of a message, as a record of one thread.
type Point struct {
	Time    int64
	Message *Message
	Kind    PointKind
}

// IsArrival reports whether p is the moment at which the receiver has the
// message: the later of its two receive records, and the physical one on a tie.
func (p Point) IsArrival() bool {
	if p.Message.LogicalRecv > p.Message.PhysicalRecv {
		return p.Kind == LogicalRecv
	}
	return p.Kind == PhysicalRecv
}

// Place returns the point's place among the thread's records of its time.
func (p Point) Place() Place {
	rank := rankEvent
	switch p.Kind {
	case PhysicalRecv:
		rank = rankPhysicalRecv
	case LogicalSend:
		rank = rankLogicalSend
	case PhysicalSend, PhysicalSendEcho, PhysicalRecvEcho:
		rank = rankPhysicalSend
	}
	return rank | Place(p.Message.Order)&orderMask
}

// A Place orders the records that a thread has at one time: by the rank of
// their kind, then as in the file.
type Place uint32

// The places of state records, which enclose all others.
const (
	PlaceStateEnd Place = (iota + 1) << 29
	rankPhysicalRecv
	rankLogicalSend
	rankPhysicalSend
	rankEvent
	PlaceStateBegin

	orderMask = 1<<29 - 1
)

// PlaceOf returns an event's place among the thread's records of its time.
func PlaceOf(e *Event) Place { return rankEvent | Place(e.Order)&orderMask }

func comparePoints(a, b Point) int {
	if a.Time != b.Time {
		return cmp.Compare(a.Time, b.Time)
	}
	return cmp.Or(cmp.Compare(a.Place(), b.Place()), cmp.Compare(a.Kind, b.Kind))
}

// appendPoints appends the records of m that are of the given kinds and not before from.
func appendPoints(dst []Point, m *Message, kinds PointKind, from int64) []Point {
	seen := [4]PointKind{LogicalSendEcho, PhysicalSendEcho, LogicalRecv, PhysicalRecv}
	if m.Outgoing {
		seen = [4]PointKind{LogicalSend, PhysicalSend, LogicalRecvEcho, PhysicalRecvEcho}
	}
	for i, time := range [4]int64{m.LogicalSend, m.PhysicalSend, m.LogicalRecv, m.PhysicalRecv} {
		if seen[i]&kinds != 0 && time >= from {
			dst = append(dst, Point{Time: time, Message: m, Kind: seen[i]})
		}
	}
	return dst
}

// MessagesNear yields batches of the messages that a thread sends or receives,
// in no order. They include every message that is under way at some time
// between from and to. A batch is valid until the next.
func (t *Trace) MessagesNear(ctx context.Context, thread int, from, to int64) iter.Seq2[[]Message, error] {
	return func(yield func([]Message, error) bool) {
		var messages []Message
		for _, block := range t.store.Threads[thread].Messages {
			if block.Max < from || block.Min > to {
				continue
			}
			err := ctx.Err()
			if err == nil {
				messages, err = t.store.AppendMessages(messages[:0], thread, block)
			}
			if !yield(messages, err) || err != nil {
				return
			}
		}
	}
}
