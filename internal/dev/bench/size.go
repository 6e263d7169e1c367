package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// These rows are in reads: the time of the first open of the same trace, in the same run.

// command measures prvlens on a trace, with the cache as it is.
func (b *bench) command(ctx context.Context, name string, t traceFile, args ...string) (result, error) {
	cmd := exec.CommandContext(ctx, b.program, append([]string{name, t.path}, args...)...)
	cmd.Env = b.cacheEnv()
	return measure(cmd)
}

// firstRead measures the first open of a trace, which leaves its index.
func (b *bench) firstRead(ctx context.Context, t traceFile, runs int) (result, error) {
	return median(runs, func() (result, error) {
		if err := b.clearIndexes(t); err != nil {
			return result{}, err
		}
		return b.command(ctx, "info", t)
	})
}

func inReads(measure string, t traceFile, ours, read result) row {
	r := timed(measure, t, ours)
	r.ratio = fmt.Sprintf("%.3f reads (CPU %.3f)", ours.wall/read.wall, ours.cpu/read.cpu)
	return r
}

// A step is a command that finds the cache as the steps before it have left it.
type step struct {
	measure, command string
	args             []string
}

var diagnosisSteps = []step{
	{"Diagnosis from the index", "diagnose", nil},
	{"Diagnosis of 1 % after that", "diagnose", []string{"--from", "50%", "--to", "51%"}},
}

func (b *bench) printSteps(ctx context.Context, t traceFile, read result, steps []step) error {
	for _, s := range steps {
		ours, err := b.command(ctx, s.command, t, s.args...)
		if err != nil {
			return err
		}
		b.print(inReads(s.measure, t, ours, read))
	}
	return nil
}

func (b *bench) diagnose(ctx context.Context, t traceFile) error {
	read, err := b.firstRead(ctx, t, b.runs)
	if err != nil {
		return err
	}
	b.print(timed("First read", t, read))
	return b.printSteps(ctx, t, read, diagnosisSteps)
}

// atSize makes the trace with counters at a size, and measures all that is kept of it.
func (b *bench) atSize(ctx context.Context, gigabytes int64, extension string) error {
	t, err := b.traceAt(ctx, "counters", filepath.Join(b.scratch, "large"+extension), gigabytes*1e9)
	if err != nil {
		return err
	}
	defer os.Remove(t.path)
	t.label = fmt.Sprintf("%d GB `%s`", gigabytes, extension)
	read, err := b.firstRead(ctx, t, 1)
	if err != nil {
		return err
	}
	b.print(timed("First read", t, read))
	err = b.printSteps(ctx, t, read, []step{
		{"`mpi-profile` from the index", "table", []string{"mpi-profile"}},
		{"`mpi-profile` of 13 to 77 % after that", "table", []string{"mpi-profile", "--from", "13%", "--to", "77%"}},
		{"Mean of `parallelism` from the index", "table", []string{"parallelism", "--stats", "mean"}},
		{"Picture of `parallelism` from the index", "image", []string{"parallelism", "-o", filepath.Join(b.scratch, "parallelism.png")}},
	})
	if err != nil {
		return err
	}
	if err := b.window(ctx, t, read); err != nil {
		return err
	}
	return b.printSteps(ctx, t, read, diagnosisSteps)
}

// window runs the benchmark of the real window.
func (b *bench) window(ctx context.Context, t traceFile, read result) error {
	text, err := b.goBench(ctx, "LargeTrace", "./ui", t)
	if err != nil {
		return err
	}
	for _, m := range []metric{
		{"first-timelines-ms", "Window after `prvlens index`: timelines show", "ms"},
		{"first-rest-ms", "Window after `prvlens index`: all is exact", "ms"},
		{"reopen-rest-ms", "Window reopened: all is exact", "ms"},
		{"half-rest-ms", "Zoom to half: all is exact", "ms"},
		{"narrow-rest-ms", "Zoom to 1 %: all is exact", "ms"},
		{"reopen-peak-MB", "Window and zooms, memory", "MB"},
	} {
		figure, found := m.in(text)
		if !found {
			continue // There is no Xvfb.
		}
		r := alone(m.measure, t, figure, m.unit)
		if m.unit == "ms" {
			r.ratio = fmt.Sprintf("%.3f reads", figure/1e3/read.wall)
		}
		b.print(r)
	}
	return nil
}
