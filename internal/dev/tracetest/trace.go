// Package tracetest makes traces and windows for tests. All that is random
// follows from a seed, so a failure can be repeated.
package tracetest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/trace"
)

// The event types of the traces made here.
const (
	Call     = 50000001 // values 1 to 5, each closed by a 0
	Function = 60000019 // values 0 to 4, in any order
	Counter  = 42000050 // values from -2 up, some on the lines of the others
)

// A Trace is a list of records that can be opened with any size of block.
type Trace struct {
	Info  trace.Info
	lines []line
}

// A line is a state, an event line or a message, as in a .prv file.
type line struct {
	time    int64
	thread  int
	cpu     uint32
	end     int64 // when a state ends
	state   uint32
	pairs   []int64
	message *trace.Message
}

// Open returns the trace in blocks of about so many words. A state takes 3 and a
// message 8, so 1 gives each record a block of its own.
func (t *Trace) Open(blockSize int) *trace.Trace {
	builder := store.NewBuilder(new(store.Memory), t.Info.Count(trace.Thread), blockSize)
	w := builder.NewWriter()
	for _, l := range t.lines {
		switch {
		case l.message != nil:
			w.Message(l.message)
		case l.pairs != nil:
			w.Events(l.thread, l.cpu, l.time, l.pairs)
		default:
			w.State(l.thread, l.cpu, l.time, l.end, l.state)
		}
	}
	w.Stage()
	if err := w.Flush(); err != nil {
		panic(err) // A write to memory cannot fail.
	}
	records, err := builder.Snapshot()
	if err != nil {
		panic(err)
	}
	return trace.New(t.Info, records)
}

// String returns the trace as a .prv file.
func (t *Trace) String() string {
	var b strings.Builder
	o := &t.Info.Objects
	children := func(first []int, i int) int { return first[i+1] - first[i] }
	var nodes []string
	for node := range o.Count(trace.Node) {
		nodes = append(nodes, fmt.Sprint(children(o.FirstCPU, node)))
	}
	fmt.Fprintf(&b, "#Paraver (01/02/2020 at 10:00):%d_ns:%d(%s):%d", t.Info.End, len(nodes), strings.Join(nodes, ","), o.Count(trace.Application))
	for app := range o.Count(trace.Application) {
		var tasks []string
		for task := o.FirstTask[app]; task < o.FirstTask[app+1]; task++ {
			tasks = append(tasks, fmt.Sprintf("%d:%d", children(o.FirstThread, task), o.TaskNode[task]+1))
		}
		fmt.Fprintf(&b, ":%d(%s)", len(tasks), strings.Join(tasks, ","))
	}
	object := func(cpu uint32, thread int) string {
		return fmt.Sprint(cpu, ":", strings.ReplaceAll(o.ID(trace.Thread, thread), ".", ":"))
	}
	for _, l := range t.lines {
		m := l.message
		switch {
		case m != nil:
			fmt.Fprintf(&b, "\n3:%s:%d:%d:%s:%d:%d:%d:%d", object(m.FromCPU, int(m.From)), m.LogicalSend, m.PhysicalSend,
				object(m.ToCPU, int(m.To)), m.LogicalRecv, m.PhysicalRecv, m.Size, m.Tag)
		case l.pairs != nil:
			fmt.Fprintf(&b, "\n2:%s:%d", object(l.cpu, l.thread), l.time)
			for _, n := range l.pairs {
				fmt.Fprint(&b, ":", n)
			}
		default:
			fmt.Fprintf(&b, "\n1:%s:%d:%d:%d", object(l.cpu, l.thread), l.time, l.end, l.state)
		}
	}
	return b.String() + "\n"
}

func (t *Trace) sort() {
	slices.SortStableFunc(t.lines, func(a, b line) int { return cmp.Compare(a.time, b.time) })
}

// A random makes the random choices that follow from a seed.
type random struct{ *rand.Rand }

func newRandom(seed, stream uint64) random { return random{rand.New(rand.NewPCG(seed, stream))} }

func (r random) oneIn(n int) bool { return r.IntN(n) == 0 }

func pick[T any](r random, choices ...T) T { return choices[r.IntN(len(choices))] }

// firstChildren returns the first child of each of n parents, which have 1 to maxChildren children.
func (r random) firstChildren(n, maxChildren int) []int {
	first := []int{0}
	for i := range n {
		first = append(first, first[i]+1+r.IntN(maxChildren))
	}
	return first
}

// Random returns a small trace in nanoseconds with every awkward feature: uneven
// tasks, idle threads, migration, gaps, empty states, many records of one time,
// records at both ends, late senders and messages that go backwards.
func Random(seed uint64) *Trace {
	r := newRandom(seed, 1)
	t := &Trace{Info: trace.Info{Path: "random.prv", Unit: trace.Nanoseconds, Labels: labels()}}
	o := &t.Info.Objects
	o.FirstTask = r.firstChildren(1+r.IntN(2), 3)
	o.FirstThread = r.firstChildren(o.Count(trace.Task), 3)
	o.FirstCPU = r.firstChildren(1+r.IntN(3), 3)
	for range o.Count(trace.Task) {
		o.TaskNode = append(o.TaskNode, r.IntN(o.Count(trace.Node)))
	}
	// With few ticks, many records fall at the same time.
	ticks := pick[int64](r, 12, 60, 1000)
	tick := pick[int64](r, 1, 1000)
	t.Info.End = ticks * tick
	moment := func() int64 { return r.Int64N(ticks+1) * tick }
	later := func(time int64) int64 { return min(t.Info.End, time+r.Int64N(2+ticks/10)*tick) }
	migrates := r.oneIn(2)
	cpuOf := func(thread int) uint32 {
		if migrates && r.oneIn(4) {
			return uint32(r.IntN(o.Count(trace.CPU) + 1))
		}
		return uint32(thread%o.Count(trace.CPU) + 1)
	}

	threads := o.Count(trace.Thread)
	for thread := range threads {
		if thread > 0 && r.oneIn(10) {
			continue
		}
		for time := pick(r, 0, later(0)); time < t.Info.End; {
			end := later(time)
			cpu := cpuOf(thread)
			state := pick[uint32](r, 1, 1, 1, 0, 2, 3, 4, 5)
			t.lines = append(t.lines, line{time: time, thread: thread, cpu: cpu, end: end, state: state})
			time = pick(r, end, end, end, later(end))
		}
		event := func(time int64, pairs ...int64) {
			if r.oneIn(2) {
				pairs = append(pairs, Counter, r.Int64N(1000)-2)
			}
			t.lines = append(t.lines, line{time: time, thread: thread, cpu: cpuOf(thread), pairs: pairs})
		}
		for time := later(0); time < t.Info.End; time = later(time + tick) {
			event(time, Call, 1+r.Int64N(5))
			time = later(time)
			event(time, Call, 0)
		}
		for range r.IntN(20) {
			event(moment(), Function, pick[int64](r, 0, 0, 1, 2, 3, 4))
		}
		for range r.IntN(8) {
			to := r.IntN(threads)
			m := &trace.Message{From: int32(thread), To: int32(to), FromCPU: cpuOf(thread), ToCPU: cpuOf(to), LogicalSend: moment()}
			m.PhysicalSend = later(m.LogicalSend)
			m.Size = pick[int64](r, 0, 64, 512, 4096)
			m.Tag = r.Int64N(4)
			m.PhysicalRecv = pick(r, later(m.PhysicalSend), later(m.PhysicalSend), moment())
			m.LogicalRecv = pick(r, m.PhysicalRecv, later(m.LogicalSend), later(m.PhysicalRecv))
			t.lines = append(t.lines, line{time: m.PhysicalSend, message: m})
		}
	}
	t.sort()
	return t
}

// Ring returns the trace of a regular program, for tests of scale and for
// benchmarks. In each step, every task computes and then sends to the next one.
// Each task has one thread and one CPU.
func Ring(tasks, steps int) *Trace {
	const period = 100_000
	r := newRandom(0, 2)
	t := &Trace{Info: trace.Info{Path: "ring.prv", Unit: trace.Nanoseconds, End: int64(steps) * period, Labels: labels()}}
	o := &t.Info.Objects
	o.FirstTask = []int{0, tasks}
	o.FirstCPU = []int{0, tasks}
	o.TaskNode = make([]int, tasks)
	for task := range tasks + 1 {
		o.FirstThread = append(o.FirstThread, task)
	}
	for task := range tasks {
		cpu := uint32(task + 1)
		next := (task + 1) % tasks
		for begin := int64(0); begin < t.Info.End; begin += period {
			call := begin + period/2 + r.Int64N(period/3)
			end := begin + period
			t.lines = append(t.lines,
				line{time: begin, thread: task, cpu: cpu, end: call, state: 1},
				line{time: call, thread: task, cpu: cpu, end: end, state: 4},
				line{time: call, thread: task, cpu: cpu, pairs: []int64{Call, 1 + r.Int64N(5), Counter, 2 * (call - begin)}},
				line{time: call, message: &trace.Message{
					From: int32(task), To: int32(next), FromCPU: cpu, ToCPU: uint32(next + 1), Size: 1024,
					LogicalSend: call, PhysicalSend: call, LogicalRecv: end - 100, PhysicalRecv: end - 10,
				}},
				line{time: end, thread: task, cpu: cpu, pairs: []int64{Call, 0, Counter, 100}})
		}
	}
	return t
}

func labels() trace.Labels {
	return trace.Labels{
		States: map[uint32]string{0: "Idle", 1: "Running", 3: "Waiting a message", 4: "Blocking Send"},
		Types: map[uint32]trace.EventType{
			Call:     {Label: "Call", Values: map[int64]string{0: "Outside", 1: "Send", 2: "Recv", 3: "Wait", 4: "Barrier", 5: "Reduce"}},
			Function: {Label: "Function", Values: map[int64]string{0: "End", 1: "main", 2: "solve [solve(int)]"}},
			Counter:  {Label: "Instructions"},
		},
	}
}
