package main

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// redraw runs the engine's benchmark of panning and zooming.
func (b *bench) redraw(ctx context.Context, t traceFile) error {
	if err := b.clearIndexes(t); err != nil {
		return err
	}
	text, err := b.goBench(ctx, "Redraw", "./internal/app/engine", t)
	if err != nil {
		return err
	}
	rows := redrawRows(text, t)
	if len(rows) == 0 {
		return fmt.Errorf("the benchmark reported no frame times:\n%s", text)
	}
	for _, r := range rows {
		b.print(r)
	}
	return nil
}

// goBench runs one benchmark of a package on a trace, and returns what it prints.
func (b *bench) goBench(ctx context.Context, name, pkg string, t traceFile) (string, error) {
	cmd := exec.CommandContext(ctx, "go", "test", "-timeout", "0", "-run", "^$", "-bench", name, pkg)
	cmd.Dir = b.root
	cmd.Env = append(b.cacheEnv(), "PRVLENS_BENCH_TRACE="+t.path)
	return output(cmd)
}

// A metric is a figure that a benchmark reports.
type metric struct{ key, measure, unit string }

// in finds the figure in the output of go test, in which each unit follows its figure.
func (m metric) in(text string) (figure float64, found bool) {
	words := strings.Fields(text)
	i := slices.Index(words, m.key)
	if i < 1 {
		return 0, false
	}
	figure, err := strconv.ParseFloat(words[i-1], 64)
	return figure, err == nil
}

func (b *bench) redrawIfChosen(ctx context.Context, t traceFile) error {
	if !slices.Contains(b.groups, "redraw") {
		return nil
	}
	return b.redraw(ctx, t)
}

var coresSuffix = regexp.MustCompile(`-\d+$`)

// redrawRows reads the output of go test.
func redrawRows(text string, t traceFile) (rows []row) {
	metrics := []metric{
		{"first-picture-ms", "First picture", "ms"},
		{"p99-ms", "Draft of a pan or zoom", "ms"},
		{"peak-MB", "Open and zoom, memory", "MB"},
	}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		for _, m := range metrics {
			figure, found := m.in(line)
			if !found {
				continue
			}
			// A sub-benchmark is named like BenchmarkRedraw/states-2, where 2 is GOMAXPROCS.
			if _, variant, ok := strings.Cut(words[0], "/"); ok {
				m.measure += " (" + coresSuffix.ReplaceAllString(variant, "") + ")"
			}
			rows = append(rows, alone(m.measure, t, figure, m.unit))
		}
	}
	return rows
}
