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
	cmd := exec.CommandContext(ctx, "go", "test", "-timeout", "0", "-run", "^$", "-bench", "Redraw", "./internal/app/engine")
	cmd.Dir = b.root
	cmd.Env = append(b.cacheEnv(), "PRVLENS_BENCH_TRACE="+t.path)
	text, err := output(cmd)
	if err != nil {
		return err
	}
	rows := redrawRows(text, t)
	if len(rows) == 0 {
		return fmt.Errorf("%s reported no frame times:\n%s", cmd, text)
	}
	for _, r := range rows {
		b.print(r)
	}
	return nil
}

func (b *bench) redrawIfChosen(ctx context.Context, t traceFile) error {
	if !slices.Contains(b.groups, "redraw") {
		return nil
	}
	return b.redraw(ctx, t)
}

var coresSuffix = regexp.MustCompile(`-\d+$`)

// redrawRows reads the output of go test, in which each unit follows its figure.
func redrawRows(text string, t traceFile) (rows []row) {
	metrics := []struct{ key, measure, unit string }{
		{"first-picture-ms", "First picture", "ms"},
		{"p99-ms", "Draft of a pan or zoom", "ms"},
		{"peak-MB", "Open and zoom, memory", "MB"},
	}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		for _, m := range metrics {
			i := slices.Index(words, m.key)
			if i < 1 {
				continue
			}
			figure, err := strconv.ParseFloat(words[i-1], 64)
			if err != nil {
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
