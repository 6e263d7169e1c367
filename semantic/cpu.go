package semantic

import (
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/base/minheap"
	"github.com/prvlens/prvlens/trace"
)

// A cpuFunction is a function of the CPU's active thread, or else a fold over
// all the threads that are on it.
type cpuFunction struct {
	ofActive func(s *setting, x float64) float64

	fold   fold
	finish finish
}

const notInParaver = " Paraver 4.11 does not have it."

var cpuFunctions = []entry[cpuFunction]{
	def("Active Thd", keptKind, "The value of the thread that runs on the CPU.",
		cpuFunction{ofActive: func(_ *setting, x float64) float64 { return x }}).passing(),
	def("Active Thd Sign", NumberKind, "1 if the value of the running thread is not 0.",
		cpuFunction{ofActive: func(_ *setting, x float64) float64 { return when(x != 0, 1) }}),
	def("Active Thd Val", keptKind, "The value of the running thread, if it is listed.",
		cpuFunction{ofActive: func(s *setting, x float64) float64 { return when(s.listed(x), x) }}, valuesParam).passing(),
	def("Active Thd Val Sign", NumberKind, "1 if the value of the running thread is listed.",
		cpuFunction{ofActive: func(s *setting, x float64) float64 { return when(s.listed(x), 1) }}, valuesParam),

	def("Adding", NumberKind, "The sum of the threads whose burst began on the CPU."+notInParaver,
		cpuFunction{fold: sum, finish: asFolded}),
	def("AddingSign", NumberKind, "1 if the sum of those threads is positive."+notInParaver,
		cpuFunction{fold: sum, finish: isPositive}),
	def("Average", NumberKind, "The mean of those threads."+notInParaver,
		cpuFunction{fold: sum, finish: mean}),
	def("Maximum", keptKind, "The largest of those threads, or 0 if that is larger."+notInParaver,
		cpuFunction{fold: largest, finish: atLeastZero}),
	def("Minimum", keptKind, "The smallest of those threads."+notInParaver,
		cpuFunction{fold: smallest, finish: asFolded}),
}

// cpuPlan computes the CPU level from the composed rows of threads, whose
// function has the given cut set.
func cpuPlan(f entry[cpuFunction], s *setting, cuts cutSet, threadRows plan) plan {
	allTypes := s.trace.Select(func(uint32) bool { return true })
	cuttingTypes := s.trace.Select(func(uint32) bool { return false })
	if cuts.events {
		cuttingTypes = s.filter.Selection()
	}
	return func(r *run, row int, from int64) stream {
		cpu := uint32(row + 1)
		threads := r.trace.ThreadsOn(cpu)
		if f.impl.ofActive == nil {
			return foldResidents(r, f.impl, cpu, threads, threadRows, from)
		}
		types := allTypes
		kinds := ^trace.PointKind(0)
		if len(threads) == 1 { // The owner never changes, so other records do nothing.
			types = cuttingTypes
			kinds = cuts.points
		}
		stride := r.trace.End
		for _, thread := range threads {
			stride = min(stride, r.trace.Stride(thread))
		}
		active := openCuts(r, from, stride, 0, func(start int64) cutter {
			c := &cpuCutter{run: r, cpu: cpu, threads: threads, threadRows: threadRows, owner: nobody, inMidTrace: start > 0}
			c.rows = make([]*reader, len(threads))
			for i, thread := range threads {
				c.records = append(c.records, openRecords(r, s, cuts, thread, start, types, kinds))
				c.queue.Push(c.nextTime(i), int64(i), int32(i))
			}
			return c.cut
		})
		return &mapper{in: active, value: func(b *Burst) float64 { return f.impl.ofActive(s, b.Value) }}
	}
}

const (
	nobody = -1
	never  = math.MaxInt64
)

// A cpuCutter follows the records that carry one CPU. The row has an owner. It
// is cut by the thread function's cutting records, and by any state or event of
// another thread, and then shows the burst of the thread that did it.
type cpuCutter struct {
	run        *run
	cpu        uint32
	threadRows plan

	// These lists have an entry for each member, which is a thread that is ever on the CPU.
	threads []int
	records []*records
	rows    []*reader // opened when first needed

	queue minheap.Heap[int32] // the members, by the time of their next record

	owner      int
	inMidTrace bool
	instant    []memberRecord // the records of one time
	taken      int            // how many of those have been handled
	shown      Burst          // the owner's burst at the last cut
}

type memberRecord struct {
	record
	member int
}

// nextTime moves a member to its next record on the CPU and returns its time.
func (c *cpuCutter) nextTime(member int) int64 {
	for rs := c.records[member]; rs.next(); {
		if rs.record.cpu == c.cpu {
			return rs.record.time
		}
	}
	return never
}

// gather reads all the records of the next time, and reports whether there are any.
func (c *cpuCutter) gather() bool {
	if c.queue.Len() == 0 || c.queue.Head().Key == never {
		return false
	}
	c.instant = c.instant[:0]
	c.taken = 0
	now := c.queue.Head().Key
	for c.queue.Head().Key == now {
		member := int(c.queue.Head().Value)
		c.instant = append(c.instant, memberRecord{record: c.records[member].record, member: member})
		c.queue.ReplaceHead(c.nextTime(member), int64(member))
	}
	beginFollows := false
	for i, rec := range slices.Backward(c.instant) {
		if rec.yieldsToBegin && beginFollows {
			c.instant[i].cuts = false
		}
		beginFollows = beginFollows || rec.begins
	}
	return true
}

func (c *cpuCutter) cut(dst []Burst) []Burst {
	for len(dst) < cap(dst) {
		if c.taken == len(c.instant) && !c.gather() {
			if expiry, ok := c.expiry(c.run.trace.End); ok {
				dst = push(dst, expiry, 0, c.cpu, 0)
			}
			break
		}
		rec := &c.instant[c.taken]
		if expiry, ok := c.expiry(rec.time); ok {
			dst = push(dst, expiry, 0, c.cpu, 0)
			continue
		}
		c.taken++
		if c.owner == nobody && (!c.inMidTrace || rec.isData) {
			// In mid-trace it is unknown whether this record cuts. If that matters, the row is opened earlier.
			c.owner = rec.member
		}
		if rec.cuts || rec.isData && rec.member != c.owner {
			c.owner = rec.member
			b := c.ownersBurst(rec.time)
			dst = push(dst, rec.time, when(b.cpu == c.cpu, b.Value), c.cpu, rec.place)
			c.shown = b
		}
	}
	return dst
}

// ownersBurst returns the owner's burst that covers a time.
func (c *cpuCutter) ownersBurst(time int64) Burst {
	time = min(time, c.run.trace.End-1)
	if c.rows[c.owner] == nil {
		c.rows[c.owner] = read(c.threadRows(c.run, c.threads[c.owner], time))
	}
	return *c.rows[c.owner].skipTo(time).burst()
}

// expiry returns the time, if it is before limit, at which a Timer ends the burst shown.
func (c *cpuCutter) expiry(limit int64) (time int64, ok bool) {
	shown := c.shown
	if shown.End == 0 || shown.End >= min(limit, c.run.trace.End) {
		return 0, false
	}
	c.shown = Burst{}
	return shown.End, c.ownersBurst(shown.End).place == 0
}

// residents is the aggregate of the threads whose burst began on one CPU. The
// others have the value NaN.
type residents struct {
	*tree
	finish  finish
	present []bool
	count   int
}

func foldResidents(r *run, f cpuFunction, cpu uint32, threads []int, threadRows plan, from int64) stream {
	return openGroup(r, from, len(threads),
		func(n int) aggregate {
			return &residents{tree: newTree(f.fold, n), finish: f.finish, present: make([]bool, n)}
		},
		func(i int, from int64) stream {
			return &mapper{in: threadRows(r, threads[i], from), value: func(b *Burst) float64 {
				if b.cpu != cpu {
					return math.NaN()
				}
				return b.Value
			}}
		})
}

func (a *residents) set(i int, value float64) {
	if a.present[i] {
		a.count--
	}
	a.present[i] = !math.IsNaN(value)
	if a.present[i] {
		a.count++
	} else {
		value = a.neutral
	}
	a.tree.set(i, value)
}

func (a *residents) value() float64 { return when(a.count > 0, a.finish(a.tree.value(), a.count)) }
