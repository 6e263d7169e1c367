package capture

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// layOut gives each row its thread, and returns the objects of the trace.
func (r *run) layOut() trace.Objects {
	var tasks, threads []string
	firstThread := []int{0}
	for _, p := range r.processes {
		task := r.taskName(p)
		tasks = append(tasks, task)
		r.orderRows(p)
		for i, row := range p.rows {
			if i > 0 && row.kind == counters && p.rows[i-1].kind == counters {
				row.thread = p.rows[i-1].thread
				continue
			}
			row.thread = len(threads)
			name := row.nameIn(task)
			threads = append(threads, name)
			for lane := 2; lane <= len(row.lanes); lane++ {
				threads = append(threads, producer.LaneName(name, lane))
			}
		}
		firstThread = append(firstThread, len(threads))
	}
	objects := trace.Objects{FirstTask: []int{0, len(tasks)}, FirstThread: firstThread}
	objects.Names[trace.Application] = []string{r.applicationName()}
	objects.Names[trace.Task] = tasks
	objects.Names[trace.Thread] = threads
	return objects
}

func (r *run) applicationName() string {
	if r.onlySlices {
		return producer.SlicesName
	}
	return producer.CaptureName(r.worldSize())
}

// worldSize returns the number of ranks in the job as far as it is known, or 0. Where no file
// tells it, a group may show that ranks are missing. NCCL counts GPUs, and one process may have several.
func (r *run) worldSize() int {
	var told, largestGroup, places int
	for _, f := range r.files {
		told = max(told, f.WorldSize)
		for _, group := range f.groups {
			largestGroup = max(largestGroup, group.Size)
		}
	}
	for _, p := range r.processes {
		places += max(1, p.countGPUs())
	}
	if told == 0 && largestGroup > places {
		return largestGroup
	}
	return told
}

func (p *Process) countGPUs() int {
	gpus := map[int]bool{}
	for _, row := range p.rows {
		if row.kind == stream {
			gpus[row.Device] = true
		}
	}
	return len(gpus)
}

func (r *run) taskName(p *Process) string {
	if !r.onlySlices {
		return producer.RankName(p.Rank)
	}
	return cmp.Or(printable(p.Name), fmt.Sprint("process ", p.ID))
}

func (row *Row) nameIn(task string) string {
	switch row.kind {
	case stream:
		return producer.StreamName(task, row.Device, row.ID)
	case counters:
		return producer.CountersName(task)
	}
	return producer.HostThreadName(task, cmp.Or(printable(row.Name), fmt.Sprint("thread ", row.ID)))
}

// orderRows sorts the rows of a process, with its main thread first. A rank without one gets an empty one.
func (r *run) orderRows(p *Process) {
	slices.SortStableFunc(p.rows, func(a, b *Row) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.Device, b.Device), cmp.Compare(a.ID, b.ID))
	})
	if p.rows[0].kind != hostThread {
		if !r.onlySlices {
			p.rows = slices.Insert(p.rows, 0, &Row{Process: p, Name: "host"})
		}
		return
	}
	best := 0
	for i, row := range p.rows {
		if row.kind == hostThread && compareClaims(row, p.rows[best]) > 0 {
			best = i
		}
	}
	main := p.rows[best]
	main.isMain = true
	copy(p.rows[1:], p.rows[:best])
	p.rows[0] = main
}

// compareClaims orders threads by how likely each is the main one.
func compareClaims(a, b *Row) int {
	return cmp.Or(
		cmp.Compare(a.steps, b.steps), compareBools(a.IsHost, b.IsHost), compareBools(a.IsFirst, b.IsFirst), cmp.Compare(a.launches, b.launches),
	)
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
