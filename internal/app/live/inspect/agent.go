package inspect

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/prvlens/prvlens/internal/app/live/ranks"
	"github.com/prvlens/prvlens/internal/app/live/snapshot"
	"github.com/prvlens/prvlens/internal/app/live/stack"
)

// agents stands for those on all nodes of a job.
type agents interface {
	// ask gives all the same order, and returns the replies of those that answer.
	ask(context.Context, order) ([]reply, error)
	close()
}

// An order asks for the MPI jobs within a Slurm job, or for a look at the one that has a key.
type order struct {
	Number         int
	FindIn, LookAt string
}

// A reply is a node's answer to the order with its number.
type reply struct {
	Number int
	Host   string
	Jobs   []ranks.Job
	// Stacks has each stack once, since most ranks are alike.
	Stacks []stack.Stack
	Ranks  []rankReply
}

// A rankReply is one look at a rank.
type rankReply struct {
	Rank      int
	Threads   []int // positions in Stacks, with that of the first thread first
	State     snapshot.State
	IsRunning bool
	Variables uint64
	Pause     time.Duration
	Problem   string
}

// An agent looks at the ranks of the node that it runs on.
type agent struct {
	jobs   []ranks.Job
	reader snapshot.Reader
}

func (a *agent) ask(ctx context.Context, o order) ([]reply, error) {
	r, err := a.answer(ctx, o)
	return []reply{r}, err
}

func (a *agent) close() {}

func (a *agent) answer(ctx context.Context, o order) (r reply, err error) {
	r = reply{Number: o.Number, Host: ranks.Hostname()}
	if o.FindIn != "" {
		a.jobs, err = ranks.InSlurm(ranks.Step{Job: o.FindIn})
		r.Jobs = a.jobs
	} else if i := slices.IndexFunc(a.jobs, func(j ranks.Job) bool { return j.Key == o.LookAt }); i >= 0 {
		err = a.look(ctx, a.jobs[i].Ranks, &r)
	}
	return r, err
}

func (a *agent) look(ctx context.Context, all []ranks.Rank, r *reply) error {
	var numbers, pids []int
	for _, rank := range all {
		if rank.IsRunning() { // Its PID may by now be another's.
			numbers = append(numbers, rank.Number)
			pids = append(pids, rank.PID)
		} else {
			r.Ranks = append(r.Ranks, rankReply{Rank: rank.Number, Problem: snapshot.ErrEnded.Error()})
		}
	}
	processes, err := a.reader.Look(ctx, pids)
	positions := map[string]int{}
	for i, p := range processes {
		if p.Err != nil {
			r.Ranks = append(r.Ranks, rankReply{Rank: numbers[i], Problem: p.Err.Error()})
			continue
		}
		seen := rankReply{Rank: numbers[i], State: p.State, IsRunning: p.IsRunning, Variables: p.Variables, Pause: p.Pause}
		for _, frames := range slices.Insert(p.Others, 0, p.Main) {
			key := frames.Key()
			if _, isKnown := positions[key]; !isKnown {
				positions[key] = len(r.Stacks)
				r.Stacks = append(r.Stacks, frames)
			}
			seen.Threads = append(seen.Threads, positions[key])
		}
		r.Ranks = append(r.Ranks, seen)
	}
	return err
}

// endOfReply follows each reply. srun may break long lines, so the end of a line cannot serve.
const endOfReply = "\x1e"

// ServeAgent is the agent on a node of a Slurm job. It answers orders until its input ends.
func ServeAgent(ctx context.Context, in io.Reader, out io.Writer) error {
	var a agent
	orders := json.NewDecoder(in)
	for {
		var o order
		if err := orders.Decode(&o); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		r, err := a.answer(ctx, o)
		if err != nil {
			return err
		}
		for _, job := range a.jobs {
			flushRecording(job)
		}
		text, err := json.Marshal(r)
		if err != nil {
			return err
		}
		if _, err := out.Write(append(text, endOfReply+"\n"...)); err != nil {
			return err
		}
	}
}
