package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A machine of few cores cannot show the wall time that tasks and cores save, so these rows count CPU time.

const (
	taskCount  = 8
	largeCores = 64
)

// tasks measures how the work of prvlens index divides among tasks, for a trace as text and in frames.
func (b *bench) tasks(ctx context.Context, t traceFile) error {
	if err := b.divideIndex(ctx, t); err != nil || t.shape != "counters" {
		return err
	}
	frames := traceFile{path: filepath.Join(b.scratch, "frames.prv.zst"), label: t.label + " as `.prv.zst`"}
	if _, err := measure(b.prvlens(ctx, "convert", t.path, "-o", frames.path)); err != nil {
		return err
	}
	return errors.Join(b.divideIndex(ctx, frames), os.Remove(frames.path))
}

func (b *bench) divideIndex(ctx context.Context, t traceFile) error {
	read, err := b.fromScratch(t, func() (result, error) { return b.command(ctx, "info", t, "--jobs=1") })
	if err != nil {
		return err
	}
	single, err := b.fromScratch(t, func() (result, error) { return b.indexWithoutTables(ctx, t) })
	if err != nil {
		return err
	}
	busiest, err := b.fromScratch(t, func() (result, error) { return b.busiestTask(ctx, t) })
	if err != nil {
		return err
	}
	joining, err := median(b.runs, func() (result, error) { return b.command(ctx, "info", t, "--jobs=1") })
	if err != nil {
		return err
	}
	b.print(alone("Index and summaries: CPU of the busiest task", t, busiest.cpu, "s").
		beside("one process "+figure(single.cpu, "s"), busiest.cpu*taskCount/single.cpu, "its even share"))
	b.print(alone("Starting and joining the parts: CPU", t, joining.cpu*1e3, "ms").
		beside("first read "+figure(read.cpu, "s"), read.cpu/joining.cpu, "less"))
	return nil
}

// fromScratch gives the median of some runs, each of which starts without an index.
func (b *bench) fromScratch(t traceFile, run func() (result, error)) (result, error) {
	return median(b.runs, func() (result, error) {
		if err := b.clearIndexes(t); err != nil {
			return result{}, err
		}
		return run()
	})
}

// indexWithoutTables measures one process at the work that tasks do. Unlike them, it also adds up
// the first tables. That is all that is left to do after the tasks, so it is measured there and subtracted.
func (b *bench) indexWithoutTables(ctx context.Context, t traceFile) (result, error) {
	all, err := b.command(ctx, "index", t, "--jobs=1")
	if err := errors.Join(err, b.clearIndexes(t)); err != nil {
		return result{}, err
	}
	_, tasksErr := b.busiestTask(ctx, t)
	opening, openErr := b.command(ctx, "info", t, "--jobs=1")
	tables, err := b.command(ctx, "index", t, "--jobs=1")
	return result{cpu: all.cpu - (tables.cpu - opening.cpu)}, errors.Join(tasksErr, openErr, err)
}

// busiestTask runs prvlens index as srun would, with one core for each task.
func (b *bench) busiestTask(ctx context.Context, t traceFile) (result, error) {
	times := make([]float64, taskCount)
	var job errgroup.Group
	for task := range times {
		cmd := b.prvlens(ctx, "index", t.path, "--jobs=1")
		cmd.Env = append(cmd.Env, fmt.Sprint("SLURM_PROCID=", task), fmt.Sprint("SLURM_STEP_NUM_TASKS=", taskCount))
		job.Go(func() error {
			r, err := measure(cmd)
			times[task] = r.cpu
			return err
		})
	}
	err := job.Wait()
	return result{cpu: slices.Max(times)}, err
}

// cores measures how much work is added by dividing some commands among the cores of a large node.
func (b *bench) cores(ctx context.Context, t traceFile) error {
	out := filepath.Join(b.scratch, "rewritten.prv")
	defer os.Remove(out)
	for _, args := range [][]string{{"info", t.path}, {"convert", t.path, "-o", out}} {
		on := func(cores int) (result, error) {
			return b.fromScratch(t, func() (result, error) {
				cmd := b.prvlens(ctx, append(args, fmt.Sprint("--jobs=", cores))...)
				cmd.Env = append(cmd.Env, fmt.Sprint("GOMAXPROCS=", cores))
				return measure(cmd)
			})
		}
		one, err := on(1)
		if err != nil {
			return err
		}
		many, err := on(largeCores)
		if err != nil {
			return err
		}
		r := alone(fmt.Sprintf("`%s` from text: CPU as on %d cores", args[0], largeCores), t, many.cpu, "s")
		r.ours += ", " + figure(many.peak, "MB")
		b.print(r.beside("on one "+figure(one.cpu, "s"), many.cpu/one.cpu, "as much"))
	}
	return nil
}
