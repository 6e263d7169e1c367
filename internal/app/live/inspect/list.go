package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/live/ranks"
)

// A Listing has the user's running jobs.
type Listing struct {
	Jobs []Running
	// Warning says why Slurm's may be missing.
	Warning string
}

// A Running is a job that can be inspected.
type Running struct {
	Target
	Description string
}

// List returns the user's Slurm jobs, and the MPI jobs that run on a host itself.
func List(ctx context.Context, host string) (*Listing, error) {
	listing, err := askList(ctx, host, struct{}{})
	if err != nil {
		return nil, err
	}
	for i := range listing.Jobs {
		listing.Jobs[i].Host = host
	}
	return listing, nil
}

// Unlisted returns what a number may name on a host, as a PID or as a Slurm job, unless the listing has that.
func (l *Listing) Unlisted(host, number string) (targets []Target) {
	if pid, err := ParsePID(number); err == nil {
		targets = append(targets, Target{Host: host, PID: pid})
	}
	if _, err := ranks.ParseStep(number); err == nil {
		targets = append(targets, Target{Host: host, Job: number})
	}
	return slices.DeleteFunc(targets, func(t Target) bool {
		return slices.ContainsFunc(l.Jobs, func(job Running) bool { return job.Target == t })
	})
}

var askList = engine.AboutHost("running jobs", listHere)

func listHere(ctx context.Context, _ struct{}) (*Listing, error) {
	const slurmTimeout = 5 * time.Second
	local, err := ranks.All()
	if err != nil {
		return nil, err
	}
	listing := new(Listing)
	ctx, cancel := context.WithTimeout(ctx, slurmTimeout)
	defer cancel()
	allocations, err := ranks.Allocations(ctx)
	if err != nil {
		listing.Warning = "Slurm's jobs are not listed: " + err.Error()
	}
	for _, a := range allocations {
		description := fmt.Sprintf("%s on %s, running for %s", a.Name, a.NodeList, a.Elapsed)
		listing.Jobs = append(listing.Jobs, Running{Target: Target{Job: a.Job}, Description: description})
	}
	for _, job := range local {
		if !slices.ContainsFunc(allocations, func(a ranks.Allocation) bool { return a.Job == job.Slurm.Job }) {
			description := count(len(job.Ranks), "rank") + " of " + strings.Join(job.Command, " ")
			listing.Jobs = append(listing.Jobs, Running{Target: Target{PID: job.Launcher}, Description: description})
		}
	}
	return listing, nil
}
