package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const workerCount = 8

// timedSrun stands in for srun. It runs its command here, and notes that command's CPU time.
const timedSrun = `#!/bin/bash
while [[ $1 == --* ]]; do shift; done
TIMEFORMAT='%3U %3S'
{ time "$@"; } 2>>"${0%/*}/times"
`

// workers measures how the work of some commands divides among workers. A machine with
// fewer cores than workers cannot show the wall time that they save, so it counts CPU time.
func (b *bench) workers(ctx context.Context, t traceFile) error {
	for _, c := range []struct {
		title     string
		args      []string
		isIndexed bool
	}{
		{"MPI profile from text", []string{"table", t.path, "mpi-profile"}, false},
		{"Histogram from the index", []string{"table", t.path, "useful-histogram"}, true},
		{"Diagnosis from the index", []string{"diagnose", t.path}, true},
	} {
		prepare := func() error {
			err := b.clearIndexes(t)
			if err == nil && c.isIndexed {
				_, err = measure(b.prvlens(ctx, "info", t.path))
			}
			return err
		}
		if err := b.divide(ctx, c.title, t, prepare, c.args); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) prvlens(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.program, args...)
	cmd.Env = b.cacheEnv()
	return cmd
}

// divide prints the CPU time of the busiest worker and of the engine, beside that of one process without workers.
func (b *bench) divide(ctx context.Context, title string, t traceFile, prepare func() error, args []string) error {
	single, err := median(b.runs, func() (result, error) {
		if err := prepare(); err != nil {
			return result{}, err
		}
		return measure(b.prvlens(ctx, append(args, "--jobs=1")...))
	})
	if err != nil {
		return err
	}
	var busiest, own []float64
	for range b.runs {
		if err := prepare(); err != nil {
			return err
		}
		engine, workers, err := b.withWorkers(ctx, args)
		if err != nil {
			return err
		}
		busiest = append(busiest, slices.Max(workers))
		own = append(own, engine)
	}
	slices.Sort(busiest)
	slices.Sort(own)
	worker, engine := busiest[b.runs/2], own[b.runs/2]
	reference := "one process " + figure(single.cpu, "s")
	b.print(alone(title+": CPU of the busiest worker", t, worker, "s").beside(reference, worker*workerCount/single.cpu, "its even share"))
	b.print(alone(title+": CPU of the engine", t, engine, "s").beside(reference, engine/single.cpu, "as much"))
	return nil
}

// withWorkers runs a command as if in a job with one core for each worker, and returns the seconds of CPU time.
func (b *bench) withWorkers(ctx context.Context, args []string) (engine float64, workers []float64, _ error) {
	folder, err := os.MkdirTemp(b.scratch, "slurm-")
	if err != nil {
		return 0, nil, err
	}
	if err := os.WriteFile(filepath.Join(folder, "srun"), []byte(timedSrun), 0o700); err != nil {
		return 0, nil, err
	}
	cmd := b.prvlens(ctx, append(args, "--jobs=1", fmt.Sprint("--workers=", workerCount))...)
	cmd.Env = append(cmd.Env, "PATH="+folder+":"+os.Getenv("PATH"), "LC_ALL=C", "SLURM_JOB_ID=1", fmt.Sprint("SLURM_JOB_CPUS_PER_NODE=", workerCount))
	all, err := measure(cmd)
	if err != nil {
		return 0, nil, err
	}
	times, err := os.ReadFile(filepath.Join(folder, "times"))
	if err != nil {
		return 0, nil, err
	}
	engine = all.cpu
	for line := range strings.Lines(string(times)) {
		var user, system float64
		if _, err := fmt.Sscan(line, &user, &system); err != nil {
			return 0, nil, fmt.Errorf("a worker says: %s", line)
		}
		workers = append(workers, user+system)
		engine -= user + system
	}
	return engine, workers, nil
}
