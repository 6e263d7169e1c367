package ranks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/prvlens/prvlens/internal/base/slurm"
)

// A Step names a Slurm job, and perhaps one of its steps.
type Step struct {
	Job  string
	Step string // empty for the whole job
}

// stepID matches "4711" and "4711.0", also for a task of an array or a part of a heterogeneous job.
var stepID = regexp.MustCompile(`^(\d+(?:[_+]\d+)?)(?:\.(\d+))?$`)

// Locate returns the job that a user means by a Slurm id, or else by a PID. Where
// Slurm has started the ranks, the job is nil, and the step says where to ask for them.
func Locate(ctx context.Context, id string, pid int) (*Job, Step, error) {
	if id != "" {
		step, err := ParseStep(id)
		return nil, step, err
	}
	job, err := Under(pid)
	if srun, isSrun := errors.AsType[*SrunError](err); isSrun {
		step, err := StepOfSrun(ctx, srun.PID)
		return nil, step, err
	}
	return job, Step{}, err
}

// ParseStep reads JOB or JOB.STEP.
func ParseStep(id string) (Step, error) {
	match := stepID.FindStringSubmatch(id)
	if match == nil {
		return Step{}, fmt.Errorf("%q is no Slurm job; write it as 4711, or 4711.0 for one step", id)
	}
	return Step{Job: match[1], Step: match[2]}, nil
}

func (s Step) String() string {
	if s.Step == "" {
		return s.Job
	}
	return s.Job + "." + s.Step
}

// Contains reports whether other is the same step, or lies in the job that s names.
func (s Step) Contains(other Step) bool {
	return s.Job == other.Job && (s.Step == "" || s.Step == other.Step)
}

// An Allocation is a Slurm job of the user's that is running.
type Allocation struct {
	// Job is its plain number, as the ranks know it. A task of an array has one of its own.
	Job   string
	Name  string
	Nodes int
	// NodeList is as Slurm writes it, such as n[1-3], and Elapsed likewise.
	NodeList, Elapsed string
}

// A queueEntry is a job of any user, in any state.
type queueEntry struct {
	Allocation
	uid   int
	state string
}

// Allocations returns the user's running Slurm jobs. It returns none where there is no Slurm.
func Allocations(ctx context.Context) (running []Allocation, _ error) {
	if _, err := exec.LookPath("squeue"); err != nil {
		return nil, nil
	}
	// Without --all, squeue leaves out the jobs of hidden partitions.
	entries, err := readQueue(ctx, fmt.Sprint("--user=", os.Geteuid()), "--states=RUNNING", "--all")
	for _, entry := range entries {
		running = append(running, entry.Allocation)
	}
	return running, err
}

// FindAllocation returns a job, if it is the user's and is running.
func FindAllocation(ctx context.Context, job string) (*Allocation, error) {
	if runtime.GOOS != "linux" {
		return nil, ErrNeedsLinux
	}
	entries, err := readQueue(ctx, "--jobs="+job, "--states=all")
	if err != nil && !strings.Contains(err.Error(), "Invalid job id") {
		return nil, err
	}
	// The number of an array is also that of one of its tasks.
	if i := slices.IndexFunc(entries, func(e queueEntry) bool { return e.Job == job }); i >= 0 {
		entries = entries[i : i+1]
	}
	switch {
	case len(entries) == 0:
		return nil, fmt.Errorf("there is no job %s in Slurm's queue", job)
	case entries[0].uid != os.Geteuid():
		return nil, fmt.Errorf("job %s belongs to %s, and prvlens looks only into your own jobs; run it as that user", job, userName(entries[0].uid))
	case entries[0].state != "RUNNING":
		return nil, fmt.Errorf("job %s is not running: its state is %s", job, entries[0].state)
	}
	return &entries[0].Allocation, nil
}

func readQueue(ctx context.Context, filters ...string) (entries []queueEntry, _ error) {
	// The name comes last, since it may have any character.
	const format, columns = "--format=%A|%U|%T|%D|%N|%M|%j", 7
	listing, err := askSlurm(ctx, "squeue", append(filters, "--noheader", format)...)
	for line := range strings.Lines(listing) {
		fields := strings.SplitN(strings.TrimSpace(line), "|", columns)
		if len(fields) < columns {
			continue
		}
		uid, uidErr := strconv.Atoi(fields[1])
		if uidErr != nil {
			continue
		}
		nodes, _ := strconv.Atoi(fields[3]) // A job that waits may have a range.
		job := Allocation{Job: fields[0], Nodes: nodes, NodeList: fields[4], Elapsed: fields[5], Name: fields[6]}
		entries = append(entries, queueEntry{Allocation: job, uid: uid, state: fields[2]})
	}
	return entries, err
}

var srunOfStep = regexp.MustCompile(`(?s)StepId=(\S+).*?SrunHost:Pid=([^\s:]*):(\d+)`)

// StepOfSrun returns the step that an srun on this node has started.
func StepOfSrun(ctx context.Context, pid int) (Step, error) {
	allocations, err := Allocations(ctx)
	if err != nil {
		return Step{}, err
	}
	for _, a := range allocations {
		listing, _ := askSlurm(ctx, "scontrol", "show", "step", a.Job) // The job may just have ended.
		for paragraph := range strings.SplitSeq(listing, "\n\n") {
			match := srunOfStep.FindStringSubmatch(paragraph)
			if match != nil && withoutDomain(match[2]) == Hostname() && match[3] == strconv.Itoa(pid) {
				step, err := ParseStep(match[1])
				return Step{Job: a.Job, Step: step.Step}, err
			}
		}
	}
	return Step{}, fmt.Errorf("process %d is srun, and Slurm shows no running step of it; it may still wait for its nodes", pid)
}

// AgentCommand returns the srun that runs a command once on each node of the job, beside what runs there.
// All copies get its standard input. Their lines come whole, and each opens with its task's number and ": ".
// The end of ctx ends them.
func (a *Allocation) AgentCommand(ctx context.Context, command ...string) *exec.Cmd {
	nodes := strconv.Itoa(a.Nodes)
	options := []string{
		"--jobid=" + a.Job, "--overlap", "--nodes=" + nodes, "--ntasks=" + nodes, "--ntasks-per-node=1",
		"--job-name=prvlens", "--mpi=none", "--cpu-bind=none", "--chdir=/", "--export=ALL", "--input=all", "--label", "--quiet",
	}
	cmd := exec.CommandContext(ctx, "srun", append(options, command...)...)
	cmd.Env = slurm.WithoutOptions(os.Environ())
	// On SIGTERM srun ends its tasks, which it could not do if it were killed.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	return cmd
}

// NodeCommand returns the srun that runs a command on one host of a job, with its standard streams unchanged.
func NodeCommand(ctx context.Context, job, host string, command ...string) *exec.Cmd {
	cmd := (&Allocation{Job: job, Nodes: 1}).AgentCommand(ctx, command...)
	cmd.Args[slices.Index(cmd.Args, "--label")] = "--nodelist=" + nodeName(ctx, host)
	return cmd
}

// nodeName returns Slurm's name for a host. A site may give it another than the host's own, and a step takes only that.
func nodeName(ctx context.Context, host string) string {
	listing, _ := askSlurm(ctx, "scontrol", "show", "aliases", host) // srun will tell what is wrong.
	names := strings.Fields(listing)
	if len(names) != 1 {
		return host
	}
	return names[0]
}

func askSlurm(ctx context.Context, program string, args ...string) (string, error) {
	const timeout = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = slurm.WithoutOptions(os.Environ())
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	switch {
	case err == nil:
		return string(output), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%s has no %s on its PATH, so Slurm cannot be asked; without Slurm, give the PID of the job's launcher", Hostname(), program)
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s has not answered: %w", program, ctx.Err())
	}
	lines := strings.Split(strings.TrimSpace(stderr.String()), "\n") // The last has the conclusion.
	return "", fmt.Errorf("%s failed (%w): %s", program, err, lines[len(lines)-1])
}
