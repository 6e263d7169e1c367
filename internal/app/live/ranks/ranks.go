// Package ranks finds the processes of the user's running MPI jobs, and the nodes of a Slurm job.
//
// It only reads /proc and asks Slurm, so the job needs no preparation. A rank is a process that has
// MPI's code and whose launcher has left its number in its environment. Both are needed, since a
// wrapper script inherits the variables. Processes of other users are never returned, even to root.
package ranks

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// ErrNeedsLinux is the error on any other system.
var ErrNeedsLinux = errors.New("a running job is looked into only on Linux; from here, name its host, as HOST:PID or HOST:ID")

// A Rank is one process of a job.
type Rank struct {
	Number int // in MPI_COMM_WORLD
	PID    int
	// Started is when the process began, in ticks since the boot. It tells the rank from a later process with its PID.
	Started uint64
}

// A Job is what one launch has on this node.
type Job struct {
	// Key tells the job from others, and is the same on all its nodes where the launcher allows.
	Key string
	// Launcher is the PID of mpirun, or of whatever has started the ranks of this node.
	Launcher int
	// Slurm has the job and the step that the ranks run in, if any.
	Slurm Step
	// Program is the path of the lowest rank's executable, and Command its arguments.
	Program string
	Command []string
	// Size is the number of ranks on all nodes, or 0 if the launcher does not tell.
	Size  int
	Ranks []Rank // ascending
	// Recording is the folder that prvlens record writes for the job, if any.
	Recording string
	// Hidden, unless empty, says that the kernel hides some processes of the launch, which may be ranks. Only [Under] sets it.
	Hidden string
}

// All returns the user's jobs that have ranks on this node, the oldest first.
func All() ([]Job, error) {
	table, err := readTable()
	if err != nil {
		return nil, err
	}
	return table.jobs(func(*process) bool { return true }), nil
}

// InSlurm returns the user's jobs that have ranks on this node within a Slurm job, or within one step of it.
func InSlurm(step Step) ([]Job, error) {
	jobs, err := All()
	return slices.DeleteFunc(jobs, func(j Job) bool { return !step.Contains(j.Slurm) }), err
}

// Under returns the job of a launcher, or of a script that has started one.
// For srun, whose ranks are not its descendants, the error is an [*SrunError].
func Under(pid int) (*Job, error) {
	table, err := readTable()
	if err != nil {
		return nil, err
	}
	top := table[pid]
	switch {
	case top == nil:
		return nil, fmt.Errorf("there is no process %d on %s", pid, Hostname())
	case !top.isOwn():
		return nil, fmt.Errorf("process %d belongs to %s, and prvlens looks only into your own jobs; run it as that user", pid, userName(top.uid()))
	}
	if number, isNumbered := top.rank(); isNumbered && top.hasMPI() {
		return nil, table.oneRankError(top, number)
	}
	isWithin := func(p *process) bool { return table.descends(p, top) }
	jobs := table.jobs(isWithin)
	switch len(jobs) {
	case 0:
		return nil, table.noRanksError(top, isWithin)
	case 1:
		jobs[0].Hidden = table.describeHidden(isWithin)
		return &jobs[0], nil
	}
	var launchers []string
	for _, job := range jobs {
		launchers = append(launchers, strconv.Itoa(job.Launcher))
	}
	return nil, fmt.Errorf("process %d has started %d MPI jobs; give the PID of one launcher: %s", pid, len(jobs), strings.Join(launchers, ", "))
}

// An SrunError says that a process is srun, or has started it. [StepOfSrun] finds its step.
type SrunError struct{ PID int }

func (e *SrunError) Error() string {
	return fmt.Sprintf("process %d is srun, whose ranks are started by Slurm; give the job with --job", e.PID)
}

func (t table) oneRankError(p *process, number int) error {
	whole := fmt.Sprintf("its launcher's PID, %d", t.launcherOf(p).pid)
	if step := p.slurmStep(); step.Job != "" {
		whole = "--job " + step.String()
	}
	return fmt.Errorf("process %d is only rank %d of a job; give %s", p.pid, number, whole)
}

func (t table) noRanksError(top *process, isWithin func(*process) bool) error {
	for _, pid := range slices.Sorted(maps.Keys(t)) {
		if p := t[pid]; p.name == "srun" && p.isOwn() && isWithin(p) {
			return &SrunError{PID: t.outermostNamed(p).pid}
		}
	}
	if hidden := t.describeHidden(isWithin); hidden != "" {
		return fmt.Errorf("no MPI ranks of process %d (%s) can be seen; %s", top.pid, top.name, hidden)
	}
	return fmt.Errorf("process %d (%s) has no MPI ranks on %s; give the PID of mpirun or mpiexec, on a node where its ranks run",
		top.pid, top.name, Hostname())
}

// describeHidden returns "" unless the kernel hides any of some processes.
func (t table) describeHidden(isChosen func(*process) bool) string {
	for _, pid := range slices.Sorted(maps.Keys(t)) {
		if p := t[pid]; isChosen(p) && p.isHidden() {
			return fmt.Sprintf("the kernel hides process %d (%s) from you; its program must be readable, "+
				"have no set-ID bit or capabilities, and not turn off PR_SET_DUMPABLE", pid, p.name)
		}
	}
	return ""
}

// jobs groups the ranks among some processes.
func (t table) jobs(isChosen func(*process) bool) []Job {
	byKey := map[string][]*process{}
	for _, p := range t {
		if isChosen(p) && p.isOwn() && t.isRank(p) {
			key := t.keyOf(p)
			byKey[key] = append(byKey[key], p)
		}
	}
	var jobs []Job
	for key, processes := range byKey {
		jobs = append(jobs, t.newJob(key, processes))
	}
	slices.SortFunc(jobs, func(a, b Job) int {
		return cmp.Or(cmp.Compare(a.Ranks[0].Started, b.Ranks[0].Started), cmp.Compare(a.Launcher, b.Launcher))
	})
	return jobs
}

func (t table) newJob(key string, processes []*process) Job {
	var ranks []Rank
	for _, p := range processes {
		number, _ := p.rank()
		ranks = append(ranks, Rank{Number: number, PID: p.pid, Started: p.started})
	}
	slices.SortFunc(ranks, func(a, b Rank) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Started, b.Started), cmp.Compare(a.PID, b.PID))
	})
	// A later process with the same number is a daemon that the rank has left.
	ranks = slices.CompactFunc(ranks, func(a, b Rank) bool { return a.Number == b.Number })
	first := t[ranks[0].PID]
	return Job{
		Key: key, Launcher: t.launcherOf(first).pid, Slurm: first.slurmStep(),
		Program: first.executable(), Command: first.command(),
		Size: first.worldSize(), Ranks: ranks, Recording: first.variable("PRVLENS_RECORD_FOLDER"),
	}
}

// IsRunning reports whether the rank's process is still there.
func (r Rank) IsRunning() bool {
	p, err := readProcess(r.PID)
	return err == nil && p.started == r.Started
}

func readTable() (table, error) {
	if runtime.GOOS != "linux" {
		return nil, ErrNeedsLinux
	}
	return readProcesses()
}
