package raw

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/base/numberset"
)

// A Process is one that was recorded. Its times are nanoseconds on its node's monotonic clock.
type Process struct {
	Path    string // of its facts
	Streams []StreamFile

	Host, CPU, Program string
	PID, Job, MPI      string
	// Rank and Size are those in MPI_COMM_WORLD. Size is 0 if the process has not started MPI.
	Rank, Size int
	// IsConcurrent is set if MPI lets several of its threads make calls at once.
	IsConcurrent bool

	Start  Moment
	HasEnd bool // It has exited in good order.

	// Cores has those that its first thread or a worker of OpenMP may run on, ascending.
	Cores   []int
	Workers int
	// Before and After enclose the part of the run in which all ranks are there. After is zero if it never came.
	Before, After Load

	Period int64 // between samples
	// Counters is "hardware", "software" or empty.
	Counters string
}

// A StreamFile has the records of one thread, or of several that ran one after another.
type StreamFile struct {
	Path    string
	IsFirst bool // It is that of the thread in which the recording began.
}

// A Moment is one time on both of a node's clocks.
type Moment struct{ Monotonic, Real int64 }

// A Load has the CPU time that a whole node and one process had used by some time.
type Load struct{ Time, Node, Own int64 }

// maxTime leaves room to add and subtract times. It is the year 2116 on the real clock.
const maxTime = 1 << 62

func readProcess(fsys fs.FS, path string) (*Process, error) {
	p := &Process{Path: path}
	texts := map[string]*string{
		"host": &p.Host, "pid": &p.PID, "cpu": &p.CPU, "program": &p.Program, "job": &p.Job, "mpi": &p.MPI,
		"counters": &p.Counters,
	}
	var rank, size int64
	numbers := map[string][]*int64{
		"rank":        {&rank, &size},
		"start":       {&p.Start.Monotonic, &p.Start.Real},
		"period":      {&p.Period},
		"load_before": {&p.Before.Time, &p.Before.Node, &p.Before.Own},
		"load_after":  {&p.After.Time, &p.After.Node, &p.After.Own},
	}
	var ownCores, workerCores []int
	err := readLines(fsys, path, "facts", func(key, value string) (err error) {
		switch {
		case texts[key] != nil:
			*texts[key] = value
		case key == "load_after" && p.HasFinalized(): // The first is that of MPI_Finalize.
		case numbers[key] != nil:
			return scanNumbers(key, value, numbers[key])
		case key == "cores":
			ownCores, err = parseCores(value)
		case key == "worker_cores":
			p.Workers++
			var cores []int
			cores, err = parseCores(value)
			workerCores = numberset.Union(workerCores, cores)
		case key == "threads":
			p.IsConcurrent = value == "multiple"
		case key == "end":
			p.HasEnd = true
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	const maxRanks = 1 << 22
	if size > maxRanks || size > 0 && rank >= size {
		return nil, fmt.Errorf("%s: no job has a rank %d of %d", path, rank, size)
	}
	p.Rank = int(rank)
	p.Size = int(size)
	p.Cores = numberset.Union(ownCores, workerCores)
	return p, nil
}

// HasFinalized reports whether the process has left MPI_Finalize, or else has exited in good order.
func (p *Process) HasFinalized() bool { return p.After != Load{} }

// LacksStatus reports whether the receive of a call ends with a status that says nothing. MPICH, and
// so the MPIs made from it, leaves in that of MPI_Isendrecv whatever an earlier request had there.
func (p *Process) LacksStatus(call string) bool {
	return strings.HasPrefix(call, "MPI_Isendrecv") && !strings.HasPrefix(p.MPI, "Open MPI")
}

func scanNumbers(key, text string, numbers []*int64) error {
	targets := make([]any, len(numbers))
	for i, number := range numbers {
		targets[i] = number
	}
	_, err := fmt.Sscan(text, targets...)
	if err != nil || slices.ContainsFunc(numbers, func(n *int64) bool { return *n < 0 || *n >= maxTime }) {
		return fmt.Errorf("%s needs %d whole numbers that are not negative, and has %.60q", key, len(numbers), text)
	}
	return nil
}

// parseCores reads a mask in which each hexadecimal digit has four cores, the lowest first.
func parseCores(mask string) (cores []int, _ error) {
	const maxDigits = 1024
	for i := range min(len(mask), maxDigits) {
		bits, err := strconv.ParseUint(mask[i:i+1], 16, 4)
		if err != nil {
			return nil, fmt.Errorf("the cores need hexadecimal digits, and have %.60q", mask)
		}
		for bit := range 4 {
			if bits&(1<<bit) != 0 {
				cores = append(cores, 4*i+bit)
			}
		}
	}
	return cores, nil
}
