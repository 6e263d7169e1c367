package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/prvlens/prvlens/internal/base/parserhook"
	"github.com/prvlens/prvlens/internal/base/prvtext"
)

// These scripts ask Holistic Trace Analysis for what prvlens info and prvlens diagnose do, or less.
const (
	htaLoad = `
import sys
from hta.trace_analysis import TraceAnalysis
analysis = TraceAnalysis(trace_dir=sys.argv[1], include_last_profiler_step=True)
`
	htaBreakdown = htaLoad + `
analysis.get_temporal_breakdown(visualize=False)
analysis.get_comm_comp_overlap(visualize=False)
`
)

// A captureBench measures the folder of a profiler's capture.
type captureBench struct {
	bench
	folder string
	ranks  int
	python string
}

func parseCaptureArgs(args []string, stderr io.Writer) (*captureBench, error) {
	c := new(captureBench)
	flags := flag.NewFlagSet("bench captures", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		_, _ = fmt.Fprintln(stderr, "usage: go run ./internal/dev/bench captures [flags] FOLDER")
		flags.PrintDefaults()
	}
	flags.Int64Var(&c.megabytes, "mb", 1000, "the size of the capture that is made")
	flags.IntVar(&c.ranks, "ranks", 32, "its number of ranks")
	flags.IntVar(&c.runs, "runs", 3, "give the median of this many runs; 0 only makes the capture")
	flags.IntVar(&c.peerRuns, "peer-runs", 1, "the same for Holistic Trace Analysis")
	flags.StringVar(&c.python, "python", "", "the `program` that can import hta; without it, only prvlens is measured")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if flags.NArg() != 1 || c.megabytes < 1 || c.ranks < 1 {
		flags.Usage()
		return nil, errors.New("want one folder, and a size and ranks of at least 1")
	}
	var err error
	c.folder, err = filepath.Abs(flags.Arg(0))
	return c, err
}

func (c *captureBench) run(ctx context.Context, out io.Writer) (err error) {
	c.out = out
	if !parserhook.IsCapture(c.folder) {
		if err := writeCapture(ctx, c.folder, c.ranks, c.megabytes*1e6); err != nil {
			return err
		}
	}
	if c.runs < 1 {
		return nil
	}
	c.scratch, err = os.MkdirTemp(filepath.Dir(c.folder), "scratch-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(c.scratch)) }()
	if err := c.findPrograms(ctx); err != nil {
		return err
	}
	files, size, err := unpackedSize(c.folder)
	if err != nil {
		return err
	}
	t := traceFile{path: c.folder, label: fmt.Sprintf("%s of JSON in %d files", figure(float64(size)/1e6, "MB"), files)}
	c.printHead()
	if err := c.measureAll(ctx, t, size); err != nil {
		return err
	}
	c.printFoot()
	return nil
}

func (c *captureBench) measureAll(ctx context.Context, t traceFile, size int64) error {
	opened, err := c.beside(ctx, t, "Open", "info", htaLoad)
	if err != nil {
		return err
	}
	c.print(alone("JSON for each second of CPU time", t, float64(size)/1e6/opened.cpu, "MB"))
	again, err := median(c.runs, func() (result, error) { return c.command(ctx, "info") })
	if err != nil {
		return err
	}
	c.print(timed("Open again", t, again))
	_, err = c.beside(ctx, t, "Open and diagnose", "diagnose", htaBreakdown)
	return err
}

// beside prints the row of a command without an index, and of the peer's script.
func (c *captureBench) beside(ctx context.Context, t traceFile, title, command, script string) (result, error) {
	ours, err := median(c.runs, func() (result, error) {
		if err := os.RemoveAll(c.cache()); err != nil {
			return result{}, err
		}
		return c.command(ctx, command)
	})
	if err != nil {
		return result{}, err
	}
	var peer result
	if c.python != "" && c.peerRuns > 0 {
		peer, err = median(c.peerRuns, func() (result, error) {
			return measure(exec.CommandContext(ctx, c.python, "-c", script, c.folder))
		})
		if err != nil {
			return result{}, err
		}
	}
	c.print(faster(title, t, ours, "HTA", peer))
	return ours, nil
}

func (c *captureBench) command(ctx context.Context, name string) (result, error) {
	cmd := exec.CommandContext(ctx, c.program, name, c.folder)
	cmd.Env = c.cacheEnv()
	return measure(cmd)
}

// unpackedSize reads all files of a capture, which also brings them into the page cache.
func unpackedSize(folder string) (files int, size int64, _ error) {
	paths, err := parserhook.Files(folder)
	if err != nil {
		return 0, 0, err
	}
	for _, path := range paths[1:] {
		length, err := unpackedLength(path)
		if err != nil {
			return 0, 0, err
		}
		size += length
	}
	return len(paths) - 1, size, nil
}

func unpackedLength(path string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	content, err := prvtext.NewReader(file)
	if err != nil {
		return 0, err
	}
	defer content.Close()
	return io.Copy(io.Discard, content)
}
