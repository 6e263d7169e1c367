package run

import (
	"context"
	"sort"
	"sync"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Call is one to MPI.
type Call struct {
	Enter, Exit int64
	Site        Site
	// Link is the position of a collective in the run's list, or of a blocking
	// send's post in its thread's. It is -1 if there is none.
	Link int32

	communicator int32
	Op           Op
	Open         bool // the trace ends in it
	Role         Role
}

// A Ref is a call of some thread.
type Ref struct{ Thread, Call int32 }

// Call returns the call that a ref stands for.
func (r *Run) Call(ref Ref) *Call { return &r.Threads[ref.Thread].Calls[ref.Call] }

// A Message ties the call that sent it to the one that completed its receive.
type Message struct {
	Size   int64
	Sender Ref
	// Post and Done are calls of the receiver.
	Post, Done int32
}

// A Post is the call that made a receiver ready for a message.
type Post struct {
	Ref
	Size int64
}

// callAt returns the position of the call that holds a time, or -1. Where one
// call ends as the next begins, it takes the later if entering is set.
func (t *Thread) callAt(time int64, entering bool) int32 {
	i := sort.Search(len(t.Calls), func(i int) bool { return t.Calls[i].Exit >= time })
	if entering && i+1 < len(t.Calls) && t.Calls[i].Enter < time && t.Calls[i+1].Enter == time {
		i++
	}
	if i == len(t.Calls) || t.Calls[i].Enter > time {
		return -1
	}
	return int32(i)
}

func (r *Run) linkMessages(ctx context.Context, tr *trace.Trace) error {
	var mu sync.Mutex
	err := semantic.EachRow(ctx, len(r.Threads), func(ctx context.Context, thread int) error {
		var gaps Gaps
		cursor := tr.Points(ctx, thread, 0, trace.PhysicalRecv)
		for points := cursor.Next(); points != nil; points = cursor.Next() {
			for _, p := range points {
				r.link(&r.Threads[thread], p.Message, &gaps)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		r.Gaps.add(gaps)
		return cursor.Err()
	})
	for receiver := range r.Threads {
		for _, m := range r.Threads[receiver].Received {
			sender := &r.Threads[m.Sender.Thread]
			if c := r.Call(m.Sender); c.Op == Send || c.Op == SyncSend || c.Op == SendReceive {
				c.Link, sender.Posts = int32(len(sender.Posts)), append(sender.Posts, Post{Ref{int32(receiver), m.Post}, m.Size})
			}
		}
	}
	return err
}

func (r *Run) link(receiver *Thread, record *trace.Message, gaps *Gaps) {
	gaps.violation(record.LogicalSend - record.PhysicalRecv)
	m := Message{Size: max(0, record.Size), Done: receiver.callAt(record.PhysicalRecv, false)}
	m.Sender = Ref{record.From, r.Threads[record.From].callAt(record.LogicalSend, true)}
	if m.Sender.Call < 0 || m.Done < 0 {
		gaps.LooseMessages++
		return
	}
	// A non-blocking receive is recorded as it returns.
	if m.Post = receiver.callAt(record.LogicalRecv, false); m.Post < 0 || record.LogicalRecv >= receiver.Calls[m.Done].Enter {
		m.Post = m.Done
	}
	receiver.Received = append(receiver.Received, m)
}
