package efficiency

import (
	"container/heap"
	"context"
	"sort"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// eagerLimit is the size from which a send waits for its receive.
const eagerLimit = 32 << 10

// A player replays one thread.
type player struct {
	*run.Thread
	first, next, end int     // of its calls in the span
	entered          []int64 // the ideal time at which it entered each
	received         []run.Message

	inCall bool
	due    int64 // the real time of its next entry or exit
	saved  int64 // how far its ideal time is ahead of that
}

type replayer struct {
	*run.Run
	span    run.Span
	players []player
	queue   queue
	latest  map[int32]int64 // the latest ideal entry into each collective so far
}

// replay returns how long a span would take on a network that costs nothing, or
// -1 if the trace does not tell. Computation keeps its length, and a call lasts
// only until those that it depends on have been entered.
//
// Entries and exits are replayed in their real order, and a call depends only on
// what had really been entered by its exit. So the replay cannot deadlock,
// whatever the clocks say or a cut has lost, and never outlasts the run.
func replay(ctx context.Context, r *run.Run, s run.Span) (float64, error) {
	if !r.HasMPI() || r.LacksMessages() {
		return -1, nil
	}
	x := &replayer{Run: r, span: s, players: make([]player, len(r.Threads)), latest: map[int32]int64{}}
	for i := range x.players {
		if p := &x.players[i]; p.start(&r.Threads[i], s) {
			x.queue = append(x.queue, p)
		}
	}
	heap.Init(&x.queue)
	for n := 0; len(x.queue) > 0; n++ {
		if n%4096 == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		if x.play(x.queue[0]) {
			heap.Fix(&x.queue, 0)
		} else {
			heap.Pop(&x.queue)
		}
	}
	var longest int64
	for i := range x.players {
		if p := &x.players[i]; len(p.Calls) > 0 {
			longest = max(longest, min(p.Life().To, s.To)-p.saved-s.From)
		}
	}
	return float64(longest), nil
}

func (p *player) start(t *run.Thread, s run.Span) (hasCalls bool) {
	p.Thread = t
	p.first = sort.Search(len(t.Calls), func(i int) bool { return t.Calls[i].Exit > s.From })
	p.next, p.end = p.first, sort.Search(len(t.Calls), func(i int) bool { return t.Calls[i].Enter >= s.To })
	if p.first >= p.end {
		return false
	}
	p.entered, p.due = make([]int64, 0, p.end-p.first), max(t.Calls[p.first].Enter, s.From)
	p.received = t.Received[sort.Search(len(t.Received), func(i int) bool { return int(t.Received[i].Done) >= p.first }):]
	return true
}

// play replays a thread's next entry or exit, and reports whether it has another.
func (x *replayer) play(p *player) bool {
	c, now := &p.Calls[p.next], p.due
	if p.inCall = !p.inCall; p.inCall {
		p.entered, p.due = append(p.entered, now-p.saved), min(c.Exit, x.span.To)
		if c.Op >= run.Barrier && c.Link >= 0 {
			x.latest[c.Link] = max(x.latest[c.Link], now-p.saved)
		}
		return true
	}
	p.saved = now - max(p.entered[p.next-p.first], x.released(p, c))
	if p.next++; p.next < p.end {
		p.due = p.Calls[p.next].Enter
	}
	return p.next < p.end
}

// released returns the ideal time from which nothing holds a call back.
func (x *replayer) released(p *player, c *run.Call) (time int64) {
	for ; len(p.received) > 0 && int(p.received[0].Done) <= p.next; p.received = p.received[1:] {
		time = max(time, x.entry(p.received[0].Sender))
	}
	switch {
	case c.Link < 0:
	case c.Op == run.AllToOne && c.Role&(run.IsRoot|run.Receives) == 0: // only the root waits
	case c.Op >= run.Barrier:
		time = max(time, x.latest[c.Link])
	case c.Op == run.SyncSend || p.Posts[c.Link].Size >= eagerLimit:
		time = max(time, x.entry(p.Posts[c.Link].Ref))
	}
	return time
}

// entry returns the ideal time at which a call was entered, or 0 if that is not in the replay so far.
func (x *replayer) entry(ref run.Ref) int64 {
	p := &x.players[ref.Thread]
	if i := int(ref.Call) - p.first; 0 <= i && i < len(p.entered) {
		return p.entered[i]
	}
	return 0
}

// A queue orders players by what is due, entries before the exits of the same time.
type queue []*player

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(p any)   { *q = append(*q, p.(*player)) }

func (q queue) Less(i, j int) bool {
	return q[i].due < q[j].due || q[i].due == q[j].due && !q[i].inCall && q[j].inCall
}

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
