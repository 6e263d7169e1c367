package recording

import (
	"fmt"
	"regexp"
	"slices"
	"syscall"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/raw"
	"github.com/prvlens/prvlens/parser/internal/emit"
)

// A row writes the states and events of one stream.
type row struct {
	*writer
	emit.Row
	thread *thread
	rank   *raw.Process
	sites  map[siteKey]*site

	now        int64
	role       role
	visits     []visit
	state      uint32
	stateBegin int64
	hasEnded   bool // Its last record says so.
	wasStopped bool // Its file could not grow.
	// sampledUntil is the time up to which the last sample shows a helper running, or 0.
	sampledUntil int64

	isSumming, hasSummed bool
	totals               []raw.Record
}

// A role says what a thread does outside its visits.
type role uint8

const (
	helper role = iota // It is seen to run only by its samples.
	leader             // It computes, as the first thread does.
	worker             // It waits for OpenMP to give it work.
)

type visit struct {
	*site
	node  int
	scope string // of the innermost region or task
}

func newRow(w *writer, t *thread) *row {
	r := &row{writer: w, Row: emit.NewRow(&w.out, t.row, w.cpus[t.row]), thread: t, rank: w.ranks[t.process.task], sites: map[siteKey]*site{}}
	if t.isFirst {
		r.role = leader
		r.state = extrae.StateNotCreated
	}
	return r
}

func (r *row) scope() string {
	if len(r.visits) == 0 {
		return ""
	}
	return r.visits[len(r.visits)-1].scope
}

// setState ends the state before. An idle thread gets no record, since Paraver reads a gap as Idle.
func (r *row) setState(time int64, state uint32) {
	if state == r.state {
		return
	}
	if r.stateBegin < time && r.state != extrae.StateIdle {
		r.AddState(r.stateBegin, time, r.state)
	}
	r.state = state
	r.stateBegin = max(r.stateBegin, time)
}

// updateState gives the thread the state of its innermost visit.
func (r *row) updateState() {
	switch {
	case len(r.visits) > 0:
		r.setState(r.now, r.visits[len(r.visits)-1].state)
	case r.role == leader && !r.hasEnded:
		r.setState(r.now, extrae.StateRunning)
	default:
		r.setState(r.now, extrae.StateIdle)
	}
}

// advance moves to the time of a record.
func (r *row) advance(time int64) {
	r.now = max(r.now, time)
	if r.sampledUntil != 0 && r.now > r.sampledUntil+r.rank.Period {
		r.setState(r.sampledUntil, extrae.StateIdle)
		r.sampledUntil = 0
	}
	if r.state == extrae.StateNotCreated {
		r.AddEvent(r.now, extrae.Application, extrae.Begin)
		r.updateState()
	}
}

// addLine writes some types and values. They get a line of their own, unless they are the first of their time.
func (r *row) addLine(pairs []int64) {
	if len(pairs) > 0 {
		r.EndLine()
		r.AddPairs(r.now, pairs...)
	}
}

func (r *row) apply(record *raw.Record, time int64) {
	if record.Kind == raw.Window {
		r.addWindow(time)
		return
	}
	r.advance(time)
	r.hasEnded = false
	switch record.Kind {
	case raw.Enter, raw.FunctionEnter:
		r.stopSumming()
		r.enter(record.Node)
	case raw.Leave:
		r.leaveUpTo(func(v visit) bool { return v.class != raw.Frame })
	case raw.FunctionLeave:
		r.leaveFunction(record.Node)
	case raw.Sample:
		r.addSample(record.Node)
	case raw.Counters:
		r.addCounters(record.Numbers)
	case raw.Usage:
		r.addLine([]int64{extrae.ResidentMemory, record.Numbers[0], extrae.BytesRead, record.Numbers[1], extrae.BytesWritten, record.Numbers[2]})
	case raw.Summing:
		r.startSumming()
	case raw.Total:
		r.totals = append(r.totals, *record)
	case raw.ThreadEnd:
		r.endThread()
	case raw.Stopped:
		r.wasStopped = true
		r.stopped = append(r.stopped, fmt.Errorf("rank %d could write no more: %w", r.thread.process.task, syscall.Errno(record.Numbers[0])))
		r.leaveAll()
		r.setState(r.now, extrae.StateTracingDisabled)
	}
}

// takeRole tells what a thread is from the first thing that it enters.
func (r *row) takeRole(class raw.Class) {
	switch {
	case r.role != helper:
	case class == raw.Share:
		r.role = worker
	case class == raw.MPI || class == raw.Region || class == raw.Frame:
		r.role = leader
	}
}

func (r *row) enter(node int) { r.enterSite(r.siteOf(node, false), node) }

func (r *row) enterSite(s *site, node int) {
	const maxDepth = 1 << 20
	if len(r.visits) == maxDepth {
		return
	}
	r.takeRole(s.class)
	r.sampledUntil = 0
	v := visit{site: s, node: node, scope: s.scope}
	if v.scope == "" {
		v.scope = r.scope()
	}
	r.visits = append(r.visits, v)
	r.addLine(s.entry)
	r.updateState()
}

func (r *row) leave() {
	last := len(r.visits) - 1
	r.addLine(r.visits[last].exit)
	r.visits = r.visits[:last]
	r.updateState()
}

// leaveUpTo leaves the innermost visit of some sort, and the functions inside it that a jump or an exception has left.
func (r *row) leaveUpTo(isWanted func(visit) bool) {
	for len(r.visits) > 0 {
		wanted := isWanted(r.visits[len(r.visits)-1])
		r.leave()
		if wanted {
			return
		}
	}
}

func (r *row) leaveAll() { r.leaveUpTo(func(visit) bool { return false }) }

// leaveFunction passes over the exit from a function whose entry was not recorded.
func (r *row) leaveFunction(node int) {
	const maxSearched = 1024
	for _, v := range slices.Backward(r.visits[max(0, len(r.visits)-maxSearched):]) {
		if v.class != raw.Frame {
			return
		}
		if v.node == node {
			r.leaveUpTo(func(v visit) bool { return v.node == node })
			return
		}
	}
}

func (r *row) addSample(node int) {
	s := r.siteOf(node, true)
	if r.role == helper && len(r.visits) == 0 && len(s.entry) > 0 && s.class != raw.Sleep {
		r.setState(max(0, r.now-r.rank.Period/2), extrae.StateRunning)
		r.sampledUntil = r.now + r.rank.Period/2 + 1
	}
	if r.state == extrae.StateRunning {
		r.addLine(s.entry)
	}
}

func (r *row) addCounters(increments [4]int64) {
	switch {
	case r.rank.Counters != "hardware":
		r.addLine([]int64{extrae.TaskClock, increments[0], extrae.PageFaults, increments[1]})
	case !r.hasSummed: // A reading of a whole window would give the computation the instructions of MPI.
		r.addLine([]int64{extrae.Instructions, increments[0], extrae.Cycles, increments[1]})
	}
}

func (r *row) addCall(c *call) {
	r.advance(c.enter)
	r.hasEnded = false
	r.stopSumming()
	r.enter(c.site)
	if c.collective != nil {
		r.describeCollective(c)
	}
	if partners := c.partners(); partners != 0 && r.tellsPartners(c) {
		r.AddPairs(r.now, extrae.Partners, partners)
	}
	if c.misses > 0 {
		r.AddPairs(r.now, extrae.CallCount, c.misses)
	}
	if c.misses > 0 && pollsUnrecorded(r.thread.Nodes[c.site].Name) {
		r.AddPairs(r.now, extrae.Partners, extrae.UnknownPartners)
	}
	for _, started := range c.started {
		r.addLine([]int64{extrae.RequestAge, r.now - started})
	}
	if c.isOpen {
		for _, task := range r.thread.process.awaited(c, r.state == extrae.StateWaiting) {
			r.addLine([]int64{extrae.Awaited, int64(task) + 1})
		}
	}
	r.advance(c.exit)
	if !c.isOpen {
		r.leave()
	}
}

// pollsUnrecorded matches the tests after which no record tells what they have waited for.
var pollsUnrecorded = regexp.MustCompile(`^MPI_(Parrived|Win_test|Request_get_status_\w+)$`).MatchString

// tellsPartners reports whether a call's details say all about them. A wait has none if its requests were null.
func (r *row) tellsPartners(c *call) bool {
	if c.isOpen || c.misses > 0 {
		return false
	}
	return r.state == extrae.StateWaiting || slices.ContainsFunc(c.details, func(d raw.Record) bool {
		return d.Kind == raw.Send || d.Kind == raw.Receive || d.Kind == raw.Collective
	})
}

func (r *row) describeCollective(c *call) {
	isRoot, sent, received := c.collective.Numbers[0], c.collective.Numbers[1], c.collective.Numbers[2]
	if sent > 0 && received > 0 {
		r.AddPairs(r.now, extrae.BytesSent, sent-1, extrae.BytesReceived, received-1)
	}
	if isRoot == 1 {
		r.AddPairs(r.now, extrae.IsRoot, 1)
	}
	if c.communicator != nil {
		r.AddPairs(r.now, extrae.Communicator, r.player.ids.of(c.communicator))
	}
}

// endThread leaves the row to the next thread, which may have another role.
func (r *row) endThread() {
	r.stopSumming()
	r.hasEnded = true
	r.leaveAll()
	r.updateState()
	r.sampledUntil = 0
	if r.thread.isFirst {
		r.AddEvent(r.now, extrae.Application, 0)
	} else {
		r.role = helper
	}
}

// finish ends the row. A thread that has not ended stays as it was last seen up to the end of the
// trace, so a job that hung shows in the calls that it hung in.
func (r *row) finish(end int64) {
	switch {
	case r.sampledUntil != 0:
		end = min(end, r.sampledUntil)
	case r.wasStopped:
	case r.rank.HasFinalized() || r.isSumming || r.thread.Damage != nil:
		r.leaveAll()
		end = r.now
	}
	r.setState(end, extrae.StateIdle)
	r.EndLine()
}
