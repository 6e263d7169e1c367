package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/prvlens/prvlens/internal/base/store/cache"
)

// groups are the rows of the table, in its order.
var groups = []struct {
	name    string
	shapes  []string
	measure func(*bench, context.Context, traceFile) error
}{
	{"profile", []string{"counters", "long", "wide", "huge", "jitter"}, (*bench).profile},
	{"five", []string{"counters"}, (*bench).fiveCfgs},
	{"parallelism", []string{"wide"}, (*bench).parallelism},
	{"diagnose", []string{"counters", "long", "wide", "huge", "jitter"}, (*bench).diagnose},
	{"tasks", []string{"counters", "wide", "jitter"}, (*bench).tasks},
	{"cores", []string{"counters", "wide"}, (*bench).cores},
	{"workers", []string{"counters", "jitter"}, (*bench).workers},
	{"tools", []string{"counters"}, (*bench).tools},
	{"gzip", []string{"counters"}, (*bench).gzip},
	{"cancel", []string{"wide"}, (*bench).cancel},
	{"redraw", []string{"counters", "wide", "huge"}, (*bench).redraw},
}

func (b *bench) mpiStats() string { return filepath.Join(b.cfgs, "mpi", "analysis", "mpi_stats.cfg") }

// printComparison prints the cost of a job beside paramedir's, and compares their tables.
func (b *bench) printComparison(ctx context.Context, measure string, t traceFile, ours result, cfgs ...string) error {
	peer, err := b.peerResult(ctx, t, cfgs...)
	if err != nil {
		return err
	}
	b.print(faster(measure, t, ours, "paramedir", peer))
	for i, digest := range peer.outputs {
		if digest != ours.outputs[i] {
			b.differs = append(b.differs, filepath.Base(cfgs[i])+" on "+t.label)
		}
	}
	return nil
}

func (b *bench) profile(ctx context.Context, t traceFile) error {
	first, err := b.fromText(ctx, t, b.mpiStats())
	if err != nil {
		return err
	}
	again, err := b.fromIndex(ctx, t, b.mpiStats())
	if err != nil {
		return err
	}
	if err := b.printComparison(ctx, "MPI profile from text", t, first, b.mpiStats()); err != nil {
		return err
	}
	if err := b.printComparison(ctx, "MPI profile from the index", t, again, b.mpiStats()); err != nil {
		return err
	}
	entries, err := cache.Folder{Path: b.cache()}.Entries()
	var size int64
	for _, e := range entries { // On many cores, the index is in parts.
		size += e.Size
	}
	b.print(smaller("Index size", t, float64(size)/1e6, "text", float64(t.size)/1e6))
	return err
}

func (b *bench) fiveCfgs(ctx context.Context, t traceFile) error {
	cfgs := []string{b.mpiStats(), filepath.Join(b.cfgs, "mpi", "analysis", "connectivity.cfg")}
	for _, name := range []string{"2dh_useful_duration.cfg", "2dc_ud_ipc.cfg", "3dc_instr_ipc_useful.cfg"} {
		cfgs = append(cfgs, filepath.Join(b.cfgs, "General", "analysis", name))
	}
	ours, err := b.fromText(ctx, t, cfgs...)
	if err != nil {
		return err
	}
	return b.printComparison(ctx, "Five cfgs from text", t, ours, cfgs...)
}

func (b *bench) parallelism(ctx context.Context, t traceFile) error {
	cfg := filepath.Join(b.root, "internal", "dev", "bench", "parallelism.cfg")
	ours, err := b.fromText(ctx, t, cfg)
	if err != nil {
		return err
	}
	return b.printComparison(ctx, "Parallelism from text", t, ours, cfg)
}

func (b *bench) gzip(ctx context.Context, t traceFile) error {
	t, err := gzipped(t)
	if err != nil {
		return err
	}
	ours, err := b.fromText(ctx, t, b.mpiStats())
	if err != nil {
		return err
	}
	inflating, err := median(b.runs, func() (result, error) { return measure(exec.CommandContext(ctx, "gzip", "-dc", t.path)) })
	if err != nil && !errors.Is(err, exec.ErrNotFound) {
		return err
	}
	b.print(faster("MPI profile from `.prv.gz`", t, ours, "`gzip -dc`", inflating))
	return nil
}

// cancel interrupts a profile at moments spread over its run, and gives the
// longest wait for the program's end.
func (b *bench) cancel(ctx context.Context, t traceFile) error {
	const moments = 8
	if err := b.clearIndexes(t); err != nil {
		return err
	}
	whole, err := b.apply(ctx, t, []string{b.mpiStats()}, b.program, "paramedir")
	if err != nil {
		return err
	}
	var longest time.Duration
	for i := range moments {
		if err := b.clearIndexes(t); err != nil {
			return err
		}
		cmd := exec.CommandContext(ctx, b.program, "paramedir", t.path, b.mpiStats(), "cancelled")
		cmd.Dir = b.scratch
		cmd.Env = b.cacheEnv()
		if err := cmd.Start(); err != nil {
			return err
		}
		fraction := (float64(i) + 0.5) / moments
		time.Sleep(time.Duration(fraction * whole.wall * float64(time.Second)))
		start := time.Now()
		err := cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait() // An interrupted program exits with a failure.
		if err != nil && !errors.Is(err, os.ErrProcessDone) {
			return err
		}
		longest = max(longest, time.Since(start))
	}
	b.print(alone("Interrupt to exit, longest", t, longest.Seconds()*1e3, "ms"))
	return ctx.Err()
}

// tenfold measures how time and memory grow with the trace.
func (b *bench) tenfold(ctx context.Context) error {
	small, err := b.trace(ctx, b.large)
	if err != nil {
		return err
	}
	large, err := b.traceAt(ctx, b.large, filepath.Join(b.scratch, "tenfold.prv"), 10*small.size)
	if err != nil {
		return err
	}
	defer os.Remove(large.path)
	large.label += " x 10"
	before, err := b.fromText(ctx, small, b.mpiStats())
	if err != nil {
		return err
	}
	after, err := b.fromText(ctx, large, b.mpiStats())
	if err != nil {
		return err
	}
	b.print(slower("MPI profile from text", large, after, small.label, before))
	return b.redrawIfChosen(ctx, large)
}
