// Package inspect says where the ranks of a running job are. It is what prvlens stacks and File > Attach show.
//
// It finds the job, has an agent on each of its nodes take several looks, and merges those. For a
// launcher's PID the one agent is this process. For a Slurm job the agents are tasks of srun, and
// talk on its standard streams. A job on another host is inspected by the engine there.
package inspect

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/live/pending"
	"github.com/prvlens/prvlens/internal/app/live/ranks"
)

// These are the looks that tell stuck from slow, unless the user asks for others.
const (
	DefaultLooks    = 3
	DefaultInterval = 500 * time.Millisecond
)

// A Target names a job, by its launcher or as Slurm does.
type Target struct {
	Host string // empty for this one
	PID  int
	Job  string // JOB or JOB.STEP
}

// Name returns "job 4711" or "process 812".
func (t Target) Name() string {
	if t.Job == "" {
		return fmt.Sprint("process ", t.PID)
	}
	return "job " + t.Job
}

func (t Target) String() string {
	if t.Host == "" {
		return t.Name()
	}
	return t.Name() + " on " + t.Host
}

// ParsePID reads the PID of a launcher.
func ParsePID(text string) (int, error) {
	pid, err := strconv.Atoi(text)
	if err != nil || pid < 1 {
		return 0, fmt.Errorf("%q is no PID; give the number of the job's mpirun or srun", text)
	}
	return pid, nil
}

// A Request asks for some looks at a job.
type Request struct {
	Target
	Looks    int
	Interval time.Duration
}

// Inspect looks at a job, on whichever host it is.
func Inspect(ctx context.Context, r Request) (*Report, error) {
	host := r.Host
	r.Host = ""
	return askInspect(ctx, host, r)
}

var askInspect = engine.AboutHost("stacks", inspectHere)

func inspectHere(ctx context.Context, r Request) (*Report, error) {
	job, err := find(ctx, r.Target)
	if err != nil {
		return nil, err
	}
	defer job.agents.close()
	var recording *pending.Job
	var recordingErr error
	if job.Recording != "" {
		recording, recordingErr = pending.Open(ctx, job.Recording, job.pids)
	}
	begin := time.Now()
	h, err := job.watch(ctx, r)
	if err != nil {
		return nil, err
	}
	var recorded *pending.Result
	if recording != nil {
		// A call that was open for less may only have been on its way.
		if err := sleep(ctx, DefaultInterval-time.Since(begin)); err != nil {
			return nil, err
		}
		recorded, recordingErr = recording.Judge(ctx, h)
	}
	report := newReport(job, h, recorded)
	if recordingErr != nil {
		report.note("The recording cannot say who waits for whom: %v.", recordingErr)
	}
	if len(report.Groups) == 0 && report.Recorded == nil {
		return nil, h.failure(recordingErr)
	}
	report.Verdict = verdict(report)
	return report, ctx.Err()
}

// A liveJob is a job on all the nodes that have answered.
type liveJob struct {
	ranks.Job // as the first of them has it
	agents    agents
	pids      map[int]int    // by rank
	hosts     map[int]string // by rank
	// silentNodes counts those that have not answered.
	silentNodes int
	isLocal     bool
}

func find(ctx context.Context, t Target) (*liveJob, error) {
	job, step, err := ranks.Locate(ctx, t.Job, t.PID)
	if err != nil {
		return nil, err
	}
	if job == nil {
		return findInSlurm(ctx, step)
	}
	live := &liveJob{agents: &agent{jobs: []ranks.Job{*job}}, isLocal: true}
	live.add(ranks.Hostname(), *job)
	return live, nil
}

// add adds the part that one node has.
func (j *liveJob) add(host string, part ranks.Job) {
	if j.pids == nil {
		j.Job = part
		j.pids = map[int]int{}
		j.hosts = map[int]string{}
	}
	if j.Slurm.Step == "" {
		j.Slurm = part.Slurm // Under mpirun, the ranks of the first node may be in no step.
	}
	for _, r := range part.Ranks {
		j.pids[r.Number] = r.PID
		j.hosts[r.Number] = host
	}
}

func findInSlurm(ctx context.Context, step ranks.Step) (*liveJob, error) {
	allocation, err := ranks.FindAllocation(ctx, step.Job)
	if err != nil {
		return nil, err
	}
	step.Job = allocation.Job
	tasks, err := startAgents(ctx, allocation)
	if err != nil {
		return nil, err
	}
	replies, err := tasks.ask(ctx, order{FindIn: allocation.Job})
	var job *liveJob
	if err == nil {
		job, err = chooseJob(step, replies)
	}
	if err != nil {
		tasks.close()
		return nil, err
	}
	job.agents = tasks
	job.silentNodes = allocation.Nodes - len(replies)
	return job, nil
}

// chooseJob returns the one MPI job that the nodes have found in a step.
func chooseJob(step ranks.Step, replies []reply) (*liveJob, error) {
	all := map[string]*liveJob{}
	chosen := map[string]*liveJob{}
	for _, r := range replies {
		for _, part := range r.Jobs {
			if all[part.Key] == nil {
				all[part.Key] = new(liveJob)
			}
			all[part.Key].add(r.Host, part)
			if step.Contains(part.Slurm) {
				chosen[part.Key] = all[part.Key]
			}
		}
	}
	jobs := slices.Collect(maps.Values(chosen))
	switch len(jobs) {
	case 0:
		return nil, fmt.Errorf("job %s has no MPI ranks now, on any of the %s that answered", step, count(len(replies), "node"))
	case 1:
		return jobs[0], nil
	}
	var choices []string
	for _, j := range jobs {
		choice := "--job " + j.Slurm.String()
		if j.Slurm.Step == "" {
			choice = fmt.Sprintf("PID %d on %s", j.Launcher, j.hosts[j.Ranks[0].Number])
		}
		choices = append(choices, fmt.Sprintf("%s for %s", choice, programName(j.Program)))
	}
	slices.Sort(choices)
	return nil, fmt.Errorf("job %s runs %d MPI programs; give %s", step, len(jobs), strings.Join(choices, ", or "))
}

// watch takes the looks. Each begins an interval after the one before, or at once if that took longer.
func (j *liveJob) watch(ctx context.Context, r Request) (*history, error) {
	h := newHistory(j.pids)
	var last time.Time
	for range max(1, r.Looks) {
		if err := sleep(ctx, time.Until(last.Add(r.Interval))); err != nil {
			return nil, err
		}
		last = time.Now()
		replies, err := j.agents.ask(ctx, order{LookAt: j.Key})
		if err != nil {
			return nil, err
		}
		h.add(last, replies)
	}
	return h, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
