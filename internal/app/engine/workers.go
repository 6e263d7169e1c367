package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"

	"github.com/prvlens/prvlens/internal/app/engine/internal/crew"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/internal/base/slurm"
	"github.com/prvlens/prvlens/internal/base/store/cache"
	"github.com/prvlens/prvlens/internal/base/wire"
	"github.com/prvlens/prvlens/internal/base/workers"
)

// A Worker is what a user sees of an engine that works for another.
type Worker = crew.State

// hired has the workers of the whole program.
var hired struct {
	sync.Mutex
	crew *crew.Crew // nil if there are none
}

// StartWorkers starts engines as steps of the Slurm job that this one runs in, and returns
// at once. They share the work on all large traces of this machine, until [Disconnect].
func StartWorkers(count int) error {
	steps, err := slurm.Steps(count)
	if err != nil {
		return err
	}
	dial := func(ctx context.Context, number int) (*remote.Link, error) {
		settings := remote.Settings{Launch: steps[number].Launcher, Jobs: steps[number].Cores}
		dialer := remote.Dialer{Host: fmt.Sprint("worker ", number+1), Settings: settings, Build: Build()}
		return dialer.DialHere(ctx, slurm.WithoutOptions(os.Environ()))
	}
	replaceCrew(crew.Start(count, crew.Recruiter{Dial: dial, Greet: greet}))
	return nil
}

// replaceCrew ends the workers that there were. The new crew may be nil.
func replaceCrew(c *crew.Crew) {
	hired.Lock()
	old := hired.crew
	hired.crew = c
	hired.Unlock()
	if old != nil {
		old.Close()
	}
}

func currentCrew() *crew.Crew {
	hired.Lock()
	defer hired.Unlock()
	return hired.crew
}

// greet checks that a worker sees the cache folder. One that does not would read the whole trace for itself.
func greet(ctx context.Context, link *remote.Link) (crew.Greeting, error) {
	draft, err := cache.Folders()[0].Create()
	if err != nil {
		return crew.Greeting{}, fmt.Errorf("workers need a cache folder: %w", err)
	}
	defer draft.Close()
	return greetCall.send(ctx, link, draft.Name(), noParts)
}

var greetCall = declare("greet", func(_ context.Context, _ *server, draft string, _ partFunc) (crew.Greeting, error) {
	node, _ := os.Hostname() // It is only shown.
	if _, err := os.Stat(draft); err != nil {
		return crew.Greeting{}, errors.New(node + " does not see the cache folder; set PRVLENS_CACHE to one that all nodes share")
	}
	return crew.Greeting{Node: node, Cores: runtime.GOMAXPROCS(0)}, nil
})

// withWorkers returns a context whose computations about a trace use the workers, if there are any.
// The zero traceID is for computations that need no open trace.
func withWorkers(ctx context.Context, id traceID) context.Context {
	if c := currentCrew(); c != nil {
		return workers.With(ctx, team{crew: c, trace: id})
	}
	return ctx
}

// A team is the crew at work on one trace.
type team struct {
	crew  *crew.Crew
	trace traceID
	// hasUnevenJobs says that a job which takes longer than the others is no sign of a stall.
	hasUnevenJobs bool
}

// Size implements [workers.Team].
func (t team) Size() int { return t.crew.Size() }

// Run implements [workers.Team].
func (t team) Run(ctx context.Context, jobs []*workers.Job) [][]byte {
	defer cache.Folders()[0].Refresh()
	task := progress.Start(ctx)
	defer task.End()
	calls := make([]crew.Job, len(jobs))
	for i, job := range jobs {
		follow := follower(task, len(jobs))
		calls[i] = func(ctx context.Context, link *remote.Link) ([]byte, error) {
			return jobCall.send(ctx, link, assignment{Trace: t.trace, Job: job}, follow)
		}
	}
	return t.crew.Run(ctx, calls, !t.hasUnevenJobs)
}

// follower returns a function that adds the progress of one of some jobs to a task. Two workers may report to it.
func follower(task *progress.Task, jobs int) partFunc {
	var mu sync.Mutex
	var reached float64
	return func(part []byte) error {
		done, err := wire.Decode[float64](part)
		mu.Lock()
		defer mu.Unlock()
		if done > reached {
			task.Add((done - reached) / float64(jobs))
			reached = done
		}
		return err
	}
}
