package run

import (
	"context"
	"math"
	"sync"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

const (
	// smallestRendezvous is the size from which some MPI libraries hold a send until its receive is posted.
	smallestRendezvous = 4 << 10
	// idealRendezvous is that size on the ideal network, as POP's tools assume it.
	idealRendezvous = 32 << 10
)

// A messageLinker finds the calls at the ends of messages, for one thread after another.
type messageLinker struct {
	*linker
	near          []int32 // by thread: the call that was found last
	linked, loose int64
}

// linkMessages gives each call the needs that follow from its messages.
func (l *linker) linkMessages(ctx context.Context) error {
	if !l.HasMPI() {
		return nil
	}
	task := progress.Start(ctx)
	defer task.End()
	linkers := sync.Pool{New: func() any { return &messageLinker{linker: l, near: make([]int32, len(l.Threads))} }}
	var linked, loose atomic.Int64
	slabs := l.Slabs(trace.Span{From: math.MinInt64, To: math.MaxInt64})
	for _, slab := range slabs {
		err := semantic.EachRow(ctx, len(l.Threads), func(ctx context.Context, thread int) error {
			m := linkers.Get().(*messageLinker)
			defer linkers.Put(m)
			m.linked, m.loose = 0, 0
			err := m.linkThread(ctx, thread, slab)
			linked.Add(m.linked)
			loose.Add(m.loose)
			task.Add(1 / float64(len(slabs)) / float64(len(l.Threads)))
			return err
		})
		if err != nil {
			return err
		}
	}
	l.Gaps.Messages = linked.Load()
	l.Gaps.LooseMessages = loose.Load()
	return nil
}

func (l *messageLinker) linkThread(ctx context.Context, thread int, slab trace.Span) error {
	for messages, err := range l.trace.MessagesOnce(ctx, thread, slab) {
		if err != nil {
			return err
		}
		for i := range messages {
			m := &messages[i]
			switch {
			case producer.LinkKind(l.Info, m) != trace.LinkMessage:
			case m.Outgoing:
				l.linkSend(m)
			case l.linkReceive(m):
				l.linked++
			default:
				l.loose++
			}
		}
	}
	return nil
}

func (l *messageLinker) callAt(thread int32, time int64, entering bool) int {
	return l.Threads[thread].recordedCallAt(time, entering, &l.near[thread])
}

// linkReceive reports whether both ends of a message lie in calls.
func (l *messageLinker) linkReceive(m *trace.Message) bool {
	sent := l.callAt(m.From, m.LogicalSend, true)
	done := l.callAt(m.To, m.PhysicalRecv, false)
	if sent == None || done == None {
		return false
	}
	l.explained[m.To].add(done)
	send := l.Threads[m.From].Calls.At(sent)
	need := Need{Call: int64(done), Time: send.Enter, Size: max(0, m.Size), From: m.From, FromSite: send.Site, IsMessage: true, Inherent: true}
	if l.Threads[m.To].Calls.At(done).Op.Pattern() == LateSender {
		need.Pattern = LateSender
	}
	l.newNeeds[m.To].Add(need)
	return true
}

// linkSend notes that a send needs its receive to be posted, if it may.
func (l *messageLinker) linkSend(m *trace.Message) {
	sent := l.callAt(m.From, m.LogicalSend, true)
	if sent == None {
		return
	}
	l.explained[m.From].add(sent)
	op := l.Threads[m.From].Calls.At(sent).Op
	synchronous := op == SyncSend || op == StartSyncSend
	switch {
	case op == Send || synchronous:
	case (op == StartSend || op == SendReceive) && m.Size >= smallestRendezvous:
	default:
		return
	}
	post := l.postOf(m)
	if post == None {
		return
	}
	posted := l.Threads[m.To].Calls.At(post).Enter
	inherent := synchronous || m.Size >= idealRendezvous
	l.newNeeds[m.From].Add(Need{Call: int64(sent), Time: posted, From: m.To, Pattern: LateReceiver, Inherent: inherent})
}

// postOf returns the call that made the receiver ready for a message, or None.
func (l *messageLinker) postOf(m *trace.Message) int {
	done := l.callAt(m.To, m.PhysicalRecv, false)
	if done == None || m.LogicalRecv >= l.Threads[m.To].Calls.At(done).Enter {
		return done
	}
	// A non-blocking receive is recorded as it returns.
	if post := l.callAt(m.To, m.LogicalRecv, false); post != None {
		return post
	}
	return done
}
