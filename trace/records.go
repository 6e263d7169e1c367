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

// A PointKind says which of a message's times a [Point] stands for. Each kind is
// a bit, so a PointKind can also hold a set of kinds.
type PointKind uint8

// A thread sees all four times of a message. The two times of its own side are
// plain records, and the two times of its partner's side are called echoes.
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
// message: the later of the two receive records, or the physical record on a tie.
func (p Point) IsArrival() bool {
	if p.Message.LogicalRecv > p.Message.PhysicalRecv {
		return p.Kind == LogicalRecv
	}
	return p.Kind == PhysicalRecv
}

// Place returns the point's place among the records that its thread has at the same time.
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

// A Place orders the records that a thread has at the same time. The top three bits
// hold the rank of the record's kind, and the other bits its order in the file.
type Place uint32

// The ranks of the kinds of record, in order. At any one time, the end of a state
// comes before all other records, and the beginning of a state after them.
const (
	PlaceStateEnd Place = (iota + 1) << orderBits
	rankPhysicalRecv
	rankLogicalSend
	rankPhysicalSend
	rankEvent
	PlaceStateBegin
)

// The low bits of a Place hold the record's order in the file.
const (
	orderBits = 29
	orderMask = 1<<orderBits - 1
)

// PlaceOf returns an event's place among the records that its thread has at the same time.
func PlaceOf(e *Event) Place { return rankEvent | Place(e.Order)&orderMask }

func comparePoints(a, b Point) int {
	if a.Time != b.Time {
		return cmp.Compare(a.Time, b.Time)
	}
	return cmp.Or(cmp.Compare(a.Place(), b.Place()), cmp.Compare(a.Kind, b.Kind))
}

// appendPoints appends the records of m that are of the given kinds and not before from.
func appendPoints(dst []Point, m *Message, kinds PointKind, from int64) []Point {
	// kindOf holds the kind that each of the four times has for the thread that holds m.
	kindOf := [4]PointKind{LogicalSendEcho, PhysicalSendEcho, LogicalRecv, PhysicalRecv}
	if m.Outgoing {
		kindOf = [4]PointKind{LogicalSend, PhysicalSend, LogicalRecvEcho, PhysicalRecvEcho}
	}
	for i, time := range [4]int64{m.LogicalSend, m.PhysicalSend, m.LogicalRecv, m.PhysicalRecv} {
		if kindOf[i]&kinds != 0 && time >= from {
			dst = append(dst, Point{Time: time, Message: m, Kind: kindOf[i]})
		}
	}
	return dst
}

// MessagesNear yields batches of the messages that a thread sends or receives,
// in no order. The batches include every message that is under way at some time
// between from and to, and may include others. Each batch overwrites the batch before.
func (t *Trace) MessagesNear(ctx context.Context, thread int, from, to int64) iter.Seq2[[]Message, error] {
	return t.messagesIn(ctx, thread, func(b store.Block) bool { return b.Max >= from && b.Min <= to })
}

// MessagesOnce is like MessagesNear, but over spans that tile all of the time,
// it yields each message exactly once: near its begin.
func (t *Trace) MessagesOnce(ctx context.Context, thread int, s Span) iter.Seq2[[]Message, error] {
	return t.messagesIn(ctx, thread, func(b store.Block) bool { return b.Min >= s.From && b.Min < s.To })
}

func (t *Trace) messagesIn(ctx context.Context, thread int, isWanted func(store.Block) bool) iter.Seq2[[]Message, error] {
	return func(yield func([]Message, error) bool) {
		var messages []Message
		for _, block := range t.store.Thread(thread).Messages {
			if !isWanted(block) {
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
