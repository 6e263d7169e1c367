// Bench measures prvlens on large traces and prints the figures of
// docs/performance.md. If Paraver's paramedir is on PATH, it is measured in the
// same run, since times drift from one day to the next.
//
//	go run ./internal/dev/bench [flags] TRACES CFGS
//
// TRACES is a folder for the benchmark traces; those that it lacks are made.
// CFGS is the cfgs folder of a Paraver installation.
//
//	go run ./internal/dev/bench captures [flags] FOLDER
//
// This measures a capture of PyTorch's profiler, beside Holistic Trace Analysis.
// FOLDER is filled with a made-up one, unless it has a capture.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
)

// A bench is one run of the command.
type bench struct {
	traces, cfgs   string
	groups, shapes []string
	large          string // the shape that is also measured at ten times its size
	countersFrom   string
	megabytes      int64
	plainGB, zstGB int64 // the sizes of the largest traces, or 0
	runs, peerRuns int
	peer           string // the path of paramedir, or empty if there is none

	out         io.Writer
	root        string // the repository's folder
	scratch     string
	program     string
	peerResults map[string]result // by trace and cfgs
	differs     []string          // the outputs that differ from paramedir's
}

func main() {
	log.SetFlags(0)
	run, err := parseCommand(os.Args[1:], os.Stderr)
	if err != nil {
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err = run(ctx, os.Stdout)
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

// parseCommand returns what the command line asks for.
func parseCommand(args []string, stderr io.Writer) (run func(context.Context, io.Writer) error, _ error) {
	if len(args) > 0 && args[0] == "captures" {
		c, err := parseCaptureArgs(args[1:], stderr)
		return c.run, err
	}
	b, err := parseArgs(args, stderr)
	return b.run, err
}

// parseArgs reads the command line, and explains any error on stderr.
func parseArgs(args []string, stderr io.Writer) (*bench, error) {
	b := &bench{peerResults: map[string]result{}}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		_, _ = fmt.Fprintln(stderr, "usage: go run ./internal/dev/bench [flags] TRACES CFGS")
		flags.PrintDefaults()
	}
	var groupNames, shapeNames []string
	for _, g := range groups {
		groupNames = append(groupNames, g.name)
	}
	for _, s := range shapes {
		shapeNames = append(shapeNames, s.name)
	}
	choose(flags, &b.groups, "rows", groupNames)
	choose(flags, &b.shapes, "traces", shapeNames)
	flags.StringVar(&b.large, "large", "", "also measure this `trace` at ten times its size, and remove that file afterwards")
	flags.StringVar(&b.countersFrom, "counters-from", "", "a small `trace` with hardware counters, from which to make counters.prv")
	flags.Int64Var(&b.megabytes, "mb", 1000, "the size of the traces that are made")
	flags.Int64Var(&b.plainGB, "gb", 0, "also measure the counters at this `size`, and remove that file afterwards")
	flags.Int64Var(&b.zstGB, "zst-gb", 0, "the same, for this `size` of text kept as .prv.zst")
	flags.IntVar(&b.runs, "runs", 3, "give the median of this many runs")
	flags.IntVar(&b.peerRuns, "peer-runs", 1, "the same for paramedir; 0 leaves it out")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if err := b.takeFolders(flags.Args(), shapeNames); err != nil {
		_, _ = fmt.Fprintln(stderr, err)
		flags.Usage()
		return nil, err
	}
	return b, nil
}

// takeFolders checks the flags, and takes the folders from the arguments that follow them.
func (b *bench) takeFolders(args, shapeNames []string) (err error) {
	switch {
	case len(args) != 2:
		return errors.New("want a folder of traces and a folder of cfgs")
	case b.runs < 1 || b.megabytes < 1:
		return errors.New("-runs and -mb must be at least 1")
	case b.large != "" && !slices.Contains(shapeNames, b.large):
		return fmt.Errorf("-large must be one of %s", strings.Join(shapeNames, ","))
	case (b.large == "counters" || b.plainGB > 0 || b.zstGB > 0) && b.countersFrom == "":
		return errors.New("-large counters, -gb and -zst-gb need -counters-from")
	}
	b.traces, err = filepath.Abs(args[0])
	if err != nil {
		return err
	}
	b.cfgs, err = filepath.Abs(args[1])
	return err
}

// choose declares a flag that takes some of all names.
func choose(flags *flag.FlagSet, chosen *[]string, name string, all []string) {
	*chosen = all
	flags.Func(name, "measure only these `names` of "+strings.Join(all, ","), func(list string) error {
		*chosen = strings.Split(list, ",")
		for _, c := range *chosen {
			if !slices.Contains(all, c) {
				return fmt.Errorf("%q is not among them", c)
			}
		}
		return nil
	})
}

func (b *bench) run(ctx context.Context, out io.Writer) (err error) {
	b.out = out
	if err := os.MkdirAll(b.traces, 0o750); err != nil {
		return err
	}
	// The scratch folder lies beside the traces, since the temporary folder may be in memory.
	b.scratch, err = os.MkdirTemp(b.traces, "scratch-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	if err := b.findPrograms(ctx); err != nil {
		return err
	}

	b.printHead()
	defer b.printFoot() // The large traces may fill the disk, and what was measured before them still holds.
	for _, g := range groups {
		for _, name := range g.shapes {
			if !slices.Contains(b.groups, g.name) || !slices.Contains(b.shapes, name) {
				continue
			}
			t, err := b.trace(ctx, name)
			if err == nil {
				err = g.measure(b, ctx, t)
			}
			if err != nil {
				return fmt.Errorf("%s on %s: %w", g.name, name, err)
			}
		}
	}
	if b.large != "" {
		if err := b.tenfold(ctx); err != nil {
			return fmt.Errorf("ten times %s: %w", b.large, err)
		}
	}
	for i, gigabytes := range []int64{b.plainGB, b.zstGB} {
		if gigabytes <= 0 {
			continue
		}
		if err := b.atSize(ctx, gigabytes, []string{".prv", ".prv.zst"}[i]); err != nil {
			return fmt.Errorf("%d GB: %w", gigabytes, err)
		}
	}
	return nil
}

// findPrograms builds prvlens and looks for the peer.
func (b *bench) findPrograms(ctx context.Context) error {
	module, err := output(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}"))
	if err != nil {
		return err
	}
	b.root = strings.TrimSpace(module)
	b.program = filepath.Join(b.scratch, "prvlens.exe")
	if _, err := output(exec.CommandContext(ctx, "go", "build", "-C", b.root, "-o", b.program, ".")); err != nil {
		return err
	}
	if path, err := exec.LookPath("paramedir"); err == nil && b.peerRuns > 0 {
		b.peer = path
	}
	return nil
}
