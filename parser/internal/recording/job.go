package recording

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/prvlens/prvlens/internal/base/raw"
	"github.com/prvlens/prvlens/parser/internal/emit"
	"github.com/prvlens/prvlens/trace"
)

// A job is the processes of a recording that become the tasks of the trace.
type job struct {
	fsys    fs.FS
	command string
	// ranks has the process of each task, or nil for a rank that has left no files.
	ranks   []*raw.Process
	leftOut int // processes of the recording
	// mayBeMixed is set if one of those may be a rank of the same job as one of the tasks.
	mayBeMixed bool

	objects trace.Objects
	cpus    []uint32 // by row

	clocks     []clock // by node
	origin     int64   // the real time at which the trace begins
	clockError *int64
}

func newJob(fsys fs.FS, r *raw.Recording) (*job, error) {
	if len(r.Processes) == 0 {
		return nil, errors.New("no process has been recorded")
	}
	j := &job{fsys: fsys, command: r.Command}
	if err := j.chooseRanks(r.Processes); err != nil {
		return nil, err
	}
	j.addObjects()
	j.startClocks()
	return j, nil
}

// chooseRanks takes the first job of MPI, since a script may start several. Without one, it takes all programs.
func (j *job) chooseRanks(processes []*raw.Process) error {
	first := slices.IndexFunc(processes, func(p *raw.Process) bool { return p.Size > 0 })
	if first < 0 {
		j.ranks = withoutShells(processes)
		return nil
	}
	size := processes[first].Size
	const maxMissing = 1024 // for each that is there
	if size > maxMissing*len(processes) {
		return fmt.Errorf("only %d of %d ranks have been recorded", len(processes), size)
	}
	j.ranks = make([]*raw.Process, size)
	var lastInit int64 // the real time at which the last task so far has left MPI_Init
	for _, p := range processes {
		switch {
		case p.Size == size && j.ranks[p.Rank] == nil:
			j.ranks[p.Rank] = p
			lastInit = max(lastInit, p.Start.Real+(p.Before.Time-p.Start.Monotonic))
		case p.Size == size && p.Start == j.ranks[p.Rank].Start && p.PID == j.ranks[p.Rank].PID: // One is a copy of the other's facts, under another name.
			if len(p.Streams) > len(j.ranks[p.Rank].Streams) {
				j.ranks[p.Rank] = p
			}
		case p.Size > 0: // The others are shells and tools around the job.
			j.leftOut++
			j.mayBeMixed = j.mayBeMixed || p.Size == size && p.Start.Real < lastInit
		}
	}
	return nil
}

// withoutShells leaves out those, which only wait for the other processes, unless there are no others.
func withoutShells(processes []*raw.Process) []*raw.Process {
	shells := []string{"sh", "bash", "dash", "zsh", "ksh", "csh", "tcsh"}
	others := slices.DeleteFunc(slices.Clone(processes), func(p *raw.Process) bool { return slices.Contains(shells, path.Base(p.Program)) })
	if len(others) == 0 {
		return processes
	}
	return others
}

// present returns the ranks that have been recorded.
func (j *job) present() []*raw.Process {
	return slices.DeleteFunc(slices.Clone(j.ranks), func(p *raw.Process) bool { return p == nil })
}

// unfinished counts the ranks that are still running, or were killed.
func (j *job) unfinished() (count int) {
	for _, p := range j.present() {
		if !p.HasFinalized() {
			count++
		}
	}
	return count
}

func (j *job) addObjects() {
	o := &j.objects
	o.FirstTask = []int{0, len(j.ranks)}
	o.FirstThread = []int{0}
	nodes := map[string]int{}
	for task, p := range j.ranks {
		node, threads := 0, 1
		if p != nil {
			if _, isKnown := nodes[p.Host]; !isKnown {
				nodes[p.Host] = len(nodes)
				o.Names[trace.Node] = append(o.Names[trace.Node], p.Host)
			}
			node = nodes[p.Host]
			threads = max(1, len(p.Streams))
		}
		o.TaskNode = append(o.TaskNode, node)
		o.FirstThread = append(o.FirstThread, o.FirstThread[task]+threads)
	}
	j.cpus = emit.AddCPUs(o, len(nodes))
}

// describe tells of the job, up to a time of the trace.
func (j *job) describe(end int64) *trace.Job {
	first := j.present()[0]
	format := func(since int64) string { return time.Unix(0, j.origin+since).UTC().Format(time.RFC3339) }
	version, _, _ := strings.Cut(first.MPI, ",") // The rest tells how it was built.
	d := &trace.Job{
		Command: j.command, ID: first.Job, MPI: strings.Join(strings.Fields(version), " "),
		Begin: format(0), End: format(end), ClockError: j.clockError,
	}
	loads := j.otherLoads()
	for _, p := range j.ranks {
		var h trace.Hardware
		if p != nil {
			h = trace.Hardware{Host: p.Host, CPU: p.CPU, Cores: p.Cores, Threads: 1 + p.Workers, OtherLoad: loads[p.Host]}
		}
		d.Ranks = append(d.Ranks, h)
	}
	return d
}

// otherLoads returns how many cores of each host were busy with other things than the job.
// It lacks the hosts on which a rank has not ended, or was too brief for the kernel's ticks.
func (j *job) otherLoads() map[string]*float64 {
	const shortest = 300 * time.Millisecond
	byHost := map[string][]*raw.Process{}
	for _, p := range j.present() {
		byHost[p.Host] = append(byHost[p.Host], p)
	}
	loads := map[string]*float64{}
	for host, ranks := range byHost {
		if slices.ContainsFunc(ranks, func(p *raw.Process) bool { return p.After.Time-p.Before.Time < int64(shortest) }) {
			continue
		}
		var busy float64
		for _, p := range ranks {
			elapsed := float64(p.After.Time - p.Before.Time)
			busy += float64(p.After.Node-p.Before.Node) / elapsed / float64(len(ranks))
			busy -= float64(p.After.Own-p.Before.Own) / elapsed
		}
		loads[host] = new(float64(int(100*max(0, busy))) / 100)
	}
	return loads
}
