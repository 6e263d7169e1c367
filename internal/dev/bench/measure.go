package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A result is what a run of a program took, and what it wrote.
type result struct {
	wall, cpu float64  // seconds
	peak      float64  // resident MB; 0 if the system does not tell
	outputs   []string // a digest for each cfg
}

// measure runs a command with its output going nowhere.
func measure(cmd *exec.Cmd) (result, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	resetOwnPeak()
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return result{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	state := cmd.ProcessState
	return result{
		wall: time.Since(start).Seconds(),
		cpu:  (state.UserTime() + state.SystemTime()).Seconds(),
		peak: peakBytes(state) / 1e6,
	}, nil
}

// median gives the median times of some runs, and their highest peak.
func median(runs int, run func() (result, error)) (all result, _ error) {
	var walls, cpus []float64
	for range runs {
		r, err := run()
		if err != nil {
			return all, err
		}
		walls = append(walls, r.wall)
		cpus = append(cpus, r.cpu)
		all.peak = max(all.peak, r.peak)
		all.outputs = r.outputs
	}
	slices.Sort(walls)
	slices.Sort(cpus)
	all.wall = walls[runs/2]
	all.cpu = cpus[runs/2]
	return all, nil
}

// output runs a command, and returns what it printed. Its error includes all of that.
func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s%s", cmd, err, out, exit.Stderr)
	}
	return string(out), err
}

func (b *bench) cache() string { return filepath.Join(b.scratch, "cache") }

// cacheEnv gives prvlens a cache of its own that keeps any index.
func (b *bench) cacheEnv() []string {
	return append(os.Environ(), "PRVLENS_CACHE="+b.cache(), "PRVLENS_CACHE_SIZE=1TB")
}

// clearIndexes removes all indexes, and reads the trace so that its text is in the page cache.
func (b *bench) clearIndexes(t traceFile) error {
	return errors.Join(os.RemoveAll(b.cache()), copyFile(io.Discard, t.path))
}

// apply has a program apply cfgs to a trace. It takes paramedir's arguments after its own.
func (b *bench) apply(ctx context.Context, t traceFile, cfgs []string, program string, args ...string) (result, error) {
	home, err := os.MkdirTemp(b.scratch, "home-") // An empty home has no preferences.
	if err != nil {
		return result{}, err
	}
	args = append(args, t.path)
	for i, cfg := range cfgs {
		args = append(args, cfg, fmt.Sprintf("out%d.csv", i))
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = home
	cmd.Env = append(b.cacheEnv(), "HOME="+home)
	r, err := measure(cmd)
	if err != nil {
		return r, err
	}
	for i, cfg := range cfgs {
		digest := sha256.New()
		if err := copyFile(digest, filepath.Join(home, fmt.Sprintf("out%d.csv", i))); err != nil {
			return r, fmt.Errorf("%s wrote nothing for %s: %w", program, cfg, err)
		}
		r.outputs = append(r.outputs, string(digest.Sum(nil)))
	}
	return r, os.RemoveAll(home)
}

// fromText measures prvlens without an index.
func (b *bench) fromText(ctx context.Context, t traceFile, cfgs ...string) (result, error) {
	return median(b.runs, func() (result, error) {
		if err := b.clearIndexes(t); err != nil {
			return result{}, err
		}
		return b.apply(ctx, t, cfgs, b.program, "paramedir")
	})
}

// fromIndex measures prvlens after a run that left an index.
func (b *bench) fromIndex(ctx context.Context, t traceFile, cfgs ...string) (result, error) {
	return median(b.runs, func() (result, error) { return b.apply(ctx, t, cfgs, b.program, "paramedir") })
}

// peerResult measures paramedir, once for each job. Without it, the result is zero.
func (b *bench) peerResult(ctx context.Context, t traceFile, cfgs ...string) (result, error) {
	key := t.path + strings.Join(cfgs, "")
	if r, done := b.peerResults[key]; done || b.peer == "" || t.shape == tooWideForPeer {
		return r, nil
	}
	r, err := median(b.peerRuns, func() (result, error) {
		if err := copyFile(io.Discard, t.path); err != nil {
			return result{}, err
		}
		return b.apply(ctx, t, cfgs, b.peer)
	})
	b.peerResults[key] = r
	return r, err
}
