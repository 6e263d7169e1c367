package debug

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/debug/node"
	"github.com/prvlens/prvlens/internal/app/live/ranks"
)

// attach starts the gdbs of a job that runs.
func (s *session) attach(ctx context.Context) error {
	processes, err := findRanks(ctx, s.job)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(processes, func(p node.Process) bool { return s.chosen.Has(p.Rank) }) {
		return fmt.Errorf("--ranks %s chooses none of the %d ranks that were found", s.job.Ranks, len(processes))
	}
	s.change(func() {
		for _, p := range processes {
			s.admit(p)
		}
		if missing := s.expected - len(s.ranks); missing > 0 {
			s.warn(fmt.Sprintf("%d of the chosen ranks were not found. They have ended, or run on other nodes, which --job reaches.", missing))
		}
		s.expected = len(s.ranks)
	})
	return nil
}

func findRanks(ctx context.Context, job Job) ([]node.Process, error) {
	found, step, err := ranks.Locate(ctx, job.Slurm, job.PID)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return findInSlurm(ctx, step)
	}
	return node.ProcessesOf(*found), nil
}

// findInSlurm asks each node of a job for its ranks.
func findInSlurm(ctx context.Context, step ranks.Step) (processes []node.Process, _ error) {
	allocation, err := ranks.FindAllocation(ctx, step.Job)
	if err != nil {
		return nil, err
	}
	step.Job = allocation.Job
	find, err := node.Words(node.Find, step.String())
	if err != nil {
		return nil, err
	}
	var stderr strings.Builder
	cmd := allocation.AgentCommand(ctx, find...)
	cmd.Stderr = &stderr
	listing, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("srun could not look at the nodes of job %s (%w): %s", step, err, strings.TrimSpace(stderr.String()))
	}
	for line := range strings.Lines(string(listing)) {
		if p, found := node.Announced(node.Find, line); found {
			processes = append(processes, p)
		}
	}
	if len(processes) == 0 {
		return nil, fmt.Errorf("job %s runs no MPI ranks at the moment", step)
	}
	if slices.ContainsFunc(processes, func(p node.Process) bool { return p.Key != processes[0].Key }) {
		return nil, fmt.Errorf("job %s runs several MPI programs; name the step of one, as in --job %s.0", step, step.Job)
	}
	return processes, nil
}
