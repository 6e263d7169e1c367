package parser_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// wantCounts checks both what a trace says it has and what its cursors give.
func wantCounts(t *testing.T, path string, want trace.Counts) *trace.Trace {
	t.Helper()
	t.Setenv("PRVLENS_CACHE", t.TempDir())
	tr, err := parser.Open(t.Context(), path, parser.Options{})
	check(t, err)
	defer func() { check(t, tr.Close()) }()
	var read trace.Counts
	all := tr.Select(func(uint32) bool { return true })
	for thread := range tr.Count(trace.Thread) {
		check(t, each(tr.States(t.Context(), thread, 0), func(trace.State) { read.States++ }))
		check(t, each(tr.Events(t.Context(), thread, 0, all), func(trace.Event) { read.Events++ }))
		check(t, each(tr.Points(t.Context(), thread, 0, trace.PhysicalRecv), func(trace.Point) { read.Messages++ }))
	}
	if tr.Counts != want || read != want {
		t.Errorf("%s: counted %v and read %v, want %v", path, tr.Counts, read, want)
	}
	return tr
}

func TestPublicTraces(t *testing.T) {
	folder := tracetest.Shared(t, "public")
	table, err := os.ReadFile(filepath.Join(folder, "counts.tsv"))
	check(t, err)
	counts := map[string]trace.Counts{}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		var name string
		var c trace.Counts
		_, err := fmt.Sscan(line, &name, &c.States, &c.Events, &c.Messages)
		check(t, err)
		counts[filepath.Join(folder, name)] = c
	}
	paths, err := filepath.Glob(filepath.Join(folder, "traces", "*", "*.prv*"))
	check(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if want, sound := counts[path]; sound {
				warnings := strings.Join(wantCounts(t, path, want).Warnings, "\n")
				// COMPSs appends the records of its workers to those of Extrae.
				if strings.Contains(warnings, unsorted) != strings.Contains(path, "compss") || strings.Contains(warnings, ".pcf:") {
					t.Errorf("got the warnings %s", warnings)
				}
				return
			}
			_, err := parser.Open(t.Context(), path, parser.Options{})
			wantError(t, err, path)
		})
	}
}

func TestRecordedTraces(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(tracetest.Shared(t, "recorded"), "*", "*.prv"))
	check(t, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		check(t, err)
		var want trace.Counts
		for line := range strings.Lines(string(text)) {
			switch line[0] {
			case '1':
				want.States++
			case '2':
				want.Events += int64(strings.Count(line, ":")-5) / 2
			case '3':
				want.Messages++
			}
		}
		wantLines(t, wantCounts(t, path, want).Warnings)
	}
}
