package crew

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/prvlens/prvlens/internal/app/remote"
)

// A Job is called with the link of the worker that is to do it.
type Job func(context.Context, *remote.Link) ([]byte, error)

// MinPatience is the least time after which a job is given to a second worker. Tests lower it.
var MinPatience = 3 * time.Second

const (
	// slowness is how many times as long as the others a job must take to be given to a second worker.
	slowness = 2
	// maxAttempts keeps a job that kills its workers from killing them all.
	maxAttempts = 3
)

// Run gives each job to a worker, and returns the results. That of a job is nil if it fails,
// or if no worker is left for it.
//
// The job of a worker that dies goes to another. If the jobs are even, one that takes much longer than the rest is
// also given to a worker that has finished, and the first result counts. That needs no
// guess at why a node is slow, and costs only time that would have been idle.
func (c *Crew) Run(ctx context.Context, jobs []Job, areEven bool) [][]byte {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	d := &deal{crew: c, ctx: ctx, jobs: jobs, idle: c.able(), results: make([][]byte, len(jobs)), attempts: make([]int, len(jobs))}
	d.ended = make(chan *attempt, maxAttempts*len(jobs))
	for job := range jobs {
		d.waiting = append(d.waiting, job)
	}
	for d.handOut(); len(d.running) > 0; d.handOut() {
		select {
		case <-ctx.Done():
			return d.results
		case a := <-d.ended:
			d.finish(a)
		case <-time.After(MinPatience / 4):
			if areEven && d.longest > 0 {
				d.repeatOverdue()
			}
		}
	}
	return d.results
}

// A deal is the running of some jobs.
type deal struct {
	crew *Crew
	ctx  context.Context
	jobs []Job

	waiting  []int // jobs
	idle     []*worker
	running  []*attempt // the oldest first
	ended    chan *attempt
	attempts []int // by job
	results  [][]byte
	longest  time.Duration // of the attempts that have succeeded
}

// An attempt is one worker's try at a job.
type attempt struct {
	job     int
	worker  *worker
	started time.Time
	cancel  context.CancelFunc

	result []byte
	err    error
}

// handOut starts the jobs that wait. They and the workers keep their order, so
// that a worker gets the same rows again, which its node has read before.
func (d *deal) handOut() {
	for len(d.waiting) > 0 && len(d.idle) > 0 {
		d.start(d.waiting[0])
		d.waiting = d.waiting[1:]
	}
}

func (d *deal) start(job int) {
	ctx, cancel := context.WithCancel(d.ctx)
	a := &attempt{job: job, worker: d.idle[0], started: time.Now(), cancel: cancel}
	d.idle = d.idle[1:]
	d.running = append(d.running, a)
	d.attempts[job]++
	go func() {
		defer cancel()
		a.result, a.err = a.worker.do(ctx, func(link *remote.Link) ([]byte, error) { return d.jobs[job](ctx, link) })
		d.ended <- a
	}()
}

func (d *deal) repeatOverdue() {
	patience := max(MinPatience, slowness*d.longest)
	for _, a := range slices.Clone(d.running) {
		isOverdue := time.Since(a.started) > patience && len(d.attemptsAt(a.job)) == 1
		if isOverdue && len(d.idle) > 0 && d.attempts[a.job] < maxAttempts {
			d.start(a.job)
		}
	}
}

func (d *deal) attemptsAt(job int) []*attempt {
	return slices.DeleteFunc(slices.Clone(d.running), func(a *attempt) bool { return a.job != job })
}

func (d *deal) finish(a *attempt) {
	if !slices.Contains(d.running, a) {
		return // Another was first.
	}
	d.running = slices.DeleteFunc(d.running, func(other *attempt) bool { return other == a })
	rivals := d.attemptsAt(a.job)
	if errors.Is(a.err, errLost) {
		if len(rivals) == 0 && d.attempts[a.job] < maxAttempts {
			d.waiting = append(d.waiting, a.job)
		}
		return
	}
	d.idle = append(d.idle, a.worker)
	if a.err != nil {
		d.attempts[a.job] = maxAttempts // A rival may still succeed, and else the job is left undone.
		return
	}
	d.results[a.job] = a.result
	d.longest = max(d.longest, time.Since(a.started), time.Nanosecond)
	d.running = slices.DeleteFunc(d.running, func(other *attempt) bool { return other.job == a.job })
	for _, rival := range rivals {
		rival.cancel()
		if rival.started.Before(a.started) {
			d.crew.setAside(rival.worker)
		} else {
			d.idle = append(d.idle, rival.worker)
		}
	}
}
