package recording

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/minheap"
	"github.com/prvlens/prvlens/internal/base/raw"
	"github.com/prvlens/prvlens/internal/base/raw/communicators"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/trace"
)

// The recorder sends no messages of its own, since those can hang a job. So the nodes' real
// clocks give a first alignment, and the run itself bounds what is left: no message arrives
// before it is sent, and nobody leaves a barrier before all have entered. The ranks of one
// node share a clock, and are never moved against each other.

// A clock turns the monotonic times of a node into those of the trace.
type clock struct {
	start      int64 // the monotonic time at which the trace begins, as the node's real clock has it
	correction line
}

// A line is a correction that grows with time.
type line struct{ offset, drift float64 }

func (l line) at(time int64) float64 { return l.offset + l.drift*float64(time) }

// inverse returns the correction that takes the corrected times back.
func (l line) inverse() line {
	return line{offset: -l.offset / (1 + l.drift), drift: -l.drift / (1 + l.drift)}
}

// then returns one correction for this one followed by another.
func (l line) then(next line) line {
	return line{offset: l.offset + next.offset + next.drift*l.offset, drift: l.drift + next.drift + next.drift*l.drift}
}

func (c clock) convert(monotonic int64) int64 {
	time := monotonic - c.start
	return min(max(0, time+int64(c.correction.at(time))), store.LatestTime/2)
}

// startClocks aligns the nodes by their real clocks.
func (j *job) startClocks() {
	j.origin = slices.MinFunc(j.present(), func(a, b *raw.Process) int { return cmp.Compare(a.Start.Real, b.Start.Real) }).Start.Real
	j.clocks = make([]clock, j.objects.Count(trace.Node))
	earliest := map[int]int64{}
	for task, p := range j.ranks {
		node := j.objects.TaskNode[task]
		if start, found := earliest[node]; p != nil && (!found || p.Start.Monotonic < start) {
			earliest[node] = p.Start.Monotonic
			j.clocks[node].start = p.Start.Monotonic - (p.Start.Real - j.origin)
		}
	}
}

// alignClocks plays a job of several nodes, and corrects their clocks by what that shows.
func (j *job) alignClocks(ctx context.Context) error {
	if len(j.clocks) == 1 {
		return nil
	}
	s := &survey{job: j, bounds: map[nodePair]*bounds{}, meetings: map[meetingKey]*meeting{}, met: map[meetingKey]int{}}
	pl, err := newPlayer(j, s)
	for more := true; more && err == nil; {
		more, err = pl.playBatch()
		err = cmp.Or(err, ctx.Err())
	}
	if err != nil {
		return err
	}
	j.correct(s.bounds)
	return nil
}

// A tie says how the clock of one node follows from that of another.
type tie struct {
	node       int
	correction line
	error      float64 // how far off it may still be
}

// correct ties each node to the first, along the pairs whose bounds are the tightest.
func (j *job) correct(byPair map[nodePair]*bounds) {
	neighbours := make([][]tie, len(j.clocks))
	for _, pair := range slices.SortedFunc(maps.Keys(byPair), func(a, b nodePair) int { return slices.Compare(a[:], b[:]) }) {
		correction, err := byPair[pair].fit()
		neighbours[pair[0]] = append(neighbours[pair[0]], tie{pair[1], correction, err})
		neighbours[pair[1]] = append(neighbours[pair[1]], tie{pair[0], correction.inverse(), err})
	}
	isTied := make([]bool, len(j.clocks))
	var worst float64
	var next minheap.Heap[tie]
	for next.Push(0, 0, tie{}); next.Len() > 0; {
		t := next.Pop().Value
		if isTied[t.node] {
			continue
		}
		isTied[t.node] = true
		j.clocks[t.node].correction = t.correction
		worst = max(worst, t.error)
		for _, n := range neighbours[t.node] {
			sum := tie{n.node, n.correction.then(t.correction), t.error + n.error}
			next.Push(int64(min(sum.error, store.LatestTime)), int64(n.node), sum)
		}
	}
	if !slices.Contains(isTied, false) && !math.IsInf(worst, 1) {
		j.clockError = new(int64(worst))
	}
	j.restart()
}

// restart moves all clocks alike, so that the trace begins with its first process again.
func (j *job) restart() {
	first := math.Inf(1)
	for task, p := range j.ranks {
		if c := j.clocks[j.objects.TaskNode[task]]; p != nil {
			time := p.Start.Monotonic - c.start
			first = min(first, float64(time)+c.correction.at(time))
		}
	}
	for node := range j.clocks {
		j.clocks[node].correction.offset -= first
	}
	j.origin += int64(first)
}

// A nodePair has the lower node first.
type nodePair [2]int

// A survey listens for what must come before what, on different nodes.
type survey struct {
	*job
	bounds   map[nodePair]*bounds
	meetings map[meetingKey]*meeting // those that not all members have come to
	met      map[meetingKey]int      // by communicator and task: how many it has come to
}

type meetingKey struct {
	communicator *communicators.Communicator
	number       int
}

// A meeting is a collective that nobody leaves before all have entered.
type meeting struct {
	members int
	// byNode has the time from the last entry to the first exit.
	byNode map[int]trace.Span
}

func (s *survey) nodeOf(row int32) int {
	return s.objects.TaskNode[s.objects.Containing(trace.Thread, int(row), trace.Task)]
}

func (s *survey) record(*thread, *raw.Record) {}

func (s *survey) message(m *trace.Message) {
	s.precede(s.nodeOf(m.From), m.LogicalSend, s.nodeOf(m.To), m.PhysicalRecv)
}

// isMeeting reports whether a collective is one. Without bytes, all but a barrier may return at once.
func isMeeting(name string, collective *raw.Record) bool {
	name = strings.TrimSuffix(name, "_c")
	hasBytes := collective.Numbers[2] > 1
	return name == "MPI_Barrier" || hasBytes && (name == "MPI_Allreduce" || name == "MPI_Allgather" || name == "MPI_Alltoall")
}

func (s *survey) call(t *thread, c *call) {
	if c.communicator == nil || c.isOpen || !isMeeting(t.Nodes[c.site].Name, c.collective) {
		return
	}
	own := meetingKey{c.communicator, t.process.task}
	key := meetingKey{c.communicator, s.met[own]}
	s.met[own]++
	m := s.meetings[key]
	if m == nil {
		m = &meeting{byNode: map[int]trace.Span{}}
		s.meetings[key] = m
	}
	node := s.objects.TaskNode[t.process.task]
	times, found := m.byNode[node]
	if !found {
		times.To = c.exit
	}
	m.byNode[node] = trace.Span{From: max(times.From, c.enter), To: min(times.To, c.exit)}
	m.members++
	if m.members < len(c.communicator.Group().Tasks) {
		return
	}
	delete(s.meetings, key)
	first := slices.Min(slices.Collect(maps.Keys(m.byNode)))
	for other, times := range m.byNode {
		s.precede(first, m.byNode[first].From, other, times.To)
		s.precede(other, times.From, first, m.byNode[first].To)
	}
}

// precede notes that a time of one node cannot come after a time of another.
func (s *survey) precede(causeNode int, cause int64, effectNode int, effect int64) {
	if causeNode == effectNode {
		return
	}
	pair := nodePair{min(causeNode, effectNode), max(causeNode, effectNode)}
	if s.bounds[pair] == nil {
		s.bounds[pair] = new(bounds)
	}
	if causeNode < effectNode {
		s.bounds[pair].lower.add(point{time: effect, value: cause - effect})
	} else {
		s.bounds[pair].upper.add(point{time: cause, value: cause - effect})
	}
}
