package run

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A capture may lack the groups of NCCL's and gloo's collectives, and each rank's begins at
// another moment. So order alone would mismatch them. The members' next calls of one
// operation are matched only if their times agree. Otherwise the earliest are passed over.

// A series is the collectives of one operation in one group.
type series struct {
	op           Op
	communicator int32
	kind         producer.CollectiveKind
}

// key orders the series.
func (s series) key() int64 { return int64(s.communicator)<<16 | int64(s.op)<<8 | int64(s.kind) }

func seriesOf(c *Call) series { return series{op: c.Op, communicator: c.communicator, kind: c.kind} }

// endSpread is by how many nanoseconds the members of a small collective may end apart, clocks included.
const endSpread = 100_000

// matchByTimes matches the collectives of other libraries than MPI.
func (l *linker) matchByTimes(ctx context.Context) error {
	parties := l.parties()
	ofParty := make([]map[series]queue, len(parties))
	err := semantic.EachRow(ctx, len(parties), func(_ context.Context, i int) error {
		ofParty[i] = l.seriesQueues(parties[i])
		return nil
	})
	if err != nil {
		return err
	}
	all := map[series][]queue{}
	for _, queues := range ofParty {
		for s, q := range queues {
			all[s] = append(all[s], q)
		}
	}
	matched := newCollectivesBuilder(l.Scratch)
	for _, s := range slices.SortedFunc(maps.Keys(all), func(a, b series) int { return cmp.Compare(a.key(), b.key()) }) {
		if err := ctx.Err(); err != nil {
			return err
		}
		l.matchSeries(s, all[s], matched)
	}
	l.matched = append(l.matched, matched.finish())
	return nil
}

// parties returns the threads that may be one member of a collective: a device's streams, or a task's threads on the host.
func (l *linker) parties() [][]int {
	var parties [][]int
	for _, gpu := range l.Devices {
		parties = append(parties, gpu.Streams)
	}
	for task := range l.Count(trace.Task) {
		var threads []int
		first, end := l.Within(trace.Task, task, trace.Thread)
		for thread := first; thread < end; thread++ {
			if l.Threads[thread].makes(HostCollective) {
				threads = append(threads, thread)
			}
		}
		if threads != nil {
			parties = append(parties, threads)
		}
	}
	return parties
}

func (l *linker) seriesQueues(threads []int) map[series]queue {
	draft := l.Scratch.Scratch()
	defer draft.Close()
	byEntry := paged.NewSorter[Member](draft, nil)
	for _, thread := range threads {
		if !l.Threads[thread].makes(HostCollective, DeviceCollective) {
			continue
		}
		for i, c := range l.Threads[thread].Calls.All() {
			if c.Op == HostCollective || c.Op == DeviceCollective {
				byEntry.Add(Member{Call: *c, Thread: int32(thread), Position: int32(i)})
			}
		}
	}
	bySeries := paged.NewSorter(draft, func(m *Member) int64 { return seriesOf(&m.Call).key() })
	for m := range byEntry.Sorted() {
		bySeries.Add(*m)
	}
	calls := bySeries.List(l.Scratch)
	queues := map[series]queue{}
	for i, m := range calls.All() {
		q, known := queues[seriesOf(&m.Call)]
		if !known {
			q = queue{task: l.Threads[m.Thread].Task, calls: calls, first: i}
		}
		q.end = i + 1
		queues[seriesOf(&m.Call)] = q
	}
	return queues
}

func (l *linker) matchSeries(s series, queues []queue, matched *collectivesBuilder) {
	tasks := make([]int, len(queues))
	for i, q := range queues {
		tasks[i] = q.task
		l.Gaps.UnmatchedCalls += int64(q.len())
	}
	if len(queues) < 2 {
		return
	}
	group := int32(len(l.Groups))
	l.Groups = append(l.Groups, newGroup(tasks))
	isComplete := !slices.ContainsFunc(queues, func(q queue) bool { return q.len() != queues[0].len() })
	c := Collective{Op: s.op}
	for !slices.ContainsFunc(queues, func(q queue) bool { return q.len() == 0 }) {
		c.Calls = c.Calls[:0]
		for i := range queues {
			c.Calls = append(c.Calls, *queues[i].at(0))
		}
		switch {
		case l.timesAgree(s, &c):
			c.Group, c.Inferred = group, false
		case s.kind.IsRooted() && isComplete:
			c.Group, c.Inferred = None, true // Its members need not be in it at once, so only the order can tell.
		default:
			passOverEarliest(queues, &c)
			continue
		}
		matched.add(&c)
		l.Gaps.MatchedCalls += int64(len(queues))
		l.Gaps.UnmatchedCalls -= int64(len(queues))
		for i := range queues {
			queues[i].first++
		}
	}
}

// timesAgree reports whether all members are in a collective at once. Where the trace does not name
// a GPU's group, they must also end together, as two groups may well be at work at the same time.
func (l *linker) timesAgree(s series, c *Collective) bool {
	var lastExit int64
	firstExit, shortest := int64(math.MaxInt64), int64(math.MaxInt64)
	for i := range c.Calls {
		m := &c.Calls[i]
		firstExit = min(firstExit, m.Exit)
		lastExit = max(lastExit, m.Exit)
		shortest = min(shortest, m.Span().Duration())
	}
	if c.violation() > l.ticks(launchLatency) {
		return false
	}
	isNamed := s.op == HostCollective || s.communicator != noCommunicator
	return isNamed || lastExit-firstExit <= shortest+l.ticks(endSpread)
}

// passOverEarliest drops the call that ends first, and all others that end before some member has entered.
func passOverEarliest(queues []queue, c *Collective) {
	lastEntry := slices.MaxFunc(c.Calls, func(a, b Member) int { return cmp.Compare(a.Enter, b.Enter) }).Enter
	firstExit := slices.MinFunc(c.Calls, func(a, b Member) int { return cmp.Compare(a.Exit, b.Exit) }).Exit
	for i := range queues {
		if exit := c.Calls[i].Exit; exit == firstExit || exit < lastEntry {
			queues[i].first++
		}
	}
}
