package nsys

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/prvlens/prvlens/parser/internal/capture"
	"github.com/prvlens/prvlens/parser/internal/sqlite"
)

// A global id has a thread in its lowest bits, a process in as many above those, and the machine in the rest.
const (
	idBits = 24
	idMask = 1<<idBits - 1
)

// processOf returns the part of a thread's or a process's global id that all of the process share.
func processOf(global int64) int64 { return global >> idBits }

type process struct {
	*capture.Process
	pid int64
	// mpiRank is capture.UnknownRank outside MPI. A file may hold several jobs, one after the other.
	mpiRank, job int
	// gpus is the set of those that it has given work to.
	gpus     map[int]bool
	counters *capture.Row
}

type deviceID struct{ pid, device int64 }

type streamID struct{ process, device, stream int64 }

func (r *reader) process(global int64) *process {
	p := r.processes[processOf(global)]
	if p == nil {
		pid := processOf(global) & idMask
		p = &process{Process: r.file.NewProcess(pid), pid: pid, mpiRank: capture.UnknownRank, gpus: map[int]bool{}}
		r.processes[processOf(global)] = p
	}
	return p
}

func (r *reader) thread(global int64) *capture.Row {
	row := r.threads[global]
	if row == nil {
		p := r.process(global)
		row = r.file.NewThread(p.Process, global&idMask)
		row.IsFirst = row.ID == p.pid
		r.threads[global] = row
	}
	return row
}

func (r *reader) stream(global, device, stream int64) *capture.Row {
	id := streamID{processOf(global), device, stream}
	row := r.streams[id]
	if row == nil {
		p := r.process(global)
		gpu := r.gpu(p, device)
		p.gpus[gpu] = true
		row = r.file.NewStream(p.Process, gpu, stream)
		r.streams[id] = row
	}
	return row
}

func (r *reader) counters(p *process) *capture.Row {
	if p.counters == nil {
		p.counters = r.file.NewCounters(p.Process)
	}
	return p.counters
}

// readGPUs reads how each process numbers the GPUs, since CUDA_VISIBLE_DEVICES changes that.
func (r *reader) readGPUs() {
	var id deviceID
	var gpu int64
	columns := []sqlite.Column{sqlite.IntOr("pid", &id.pid, 0), sqlite.IntOr("cudaId", &id.device, 0), sqlite.IntOr("gpuId", &gpu, -1)}
	r.db.Scan("TARGET_INFO_CUDA_DEVICE", columns, func() {
		if gpu >= 0 {
			r.gpus[id] = int(sqlite.Unsigned(gpu))
		}
	})
}

// gpu returns the physical number of a process's device, or the process's own if the file is too old to tell.
func (r *reader) gpu(p *process, device int64) int {
	if gpu, known := r.gpus[deviceID{p.pid, device}]; known {
		return gpu
	}
	return int(sqlite.Unsigned(device))
}

// readThreadNames reads names that may cover the whole host. Only those of threads with records are used.
func (r *reader) readThreadNames() {
	var thread, name int64
	r.db.Scan("ThreadNames", []sqlite.Column{sqlite.IntOr("globalTid", &thread, 0), sqlite.IntOr("nameId", &name, -1)}, func() {
		r.threadNames[thread] = r.texts[name]
	})
}

// sortedProcesses returns the processes in the order of their ids.
func (r *reader) sortedProcesses() []*process {
	var sorted []*process
	for _, id := range slices.Sorted(maps.Keys(r.processes)) {
		sorted = append(sorted, r.processes[id])
	}
	return sorted
}

// finishProcesses names the threads, and orders the processes that have no rank.
func (r *reader) finishProcesses() {
	for global, row := range r.threads {
		if name := r.threadNames[global]; name != "" {
			row.Name = fmt.Sprintf("thread %d (%.64s)", row.ID, name)
		}
	}
	// A process without a GPU is likely a helper. Others follow their GPUs, as a launcher's local ranks do.
	sorted := r.sortedProcesses()
	slices.SortStableFunc(sorted, func(a, b *process) int { return cmp.Compare(a.firstGPU(), b.firstGPU()) })
	for position, p := range sorted {
		p.ID = int64(position)
	}
}

// firstGPU returns the lowest number of a process's GPUs, or one above all.
func (p *process) firstGPU() int {
	first := math.MaxInt
	for gpu := range p.gpus {
		first = min(first, gpu)
	}
	return first
}
