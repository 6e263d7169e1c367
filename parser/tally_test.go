package parser_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
)

// A tally counts some slices and sums their durations.
type tally struct{ count, duration int64 }

func (t *tally) add(other tally) {
	t.count += other.count
	t.duration += other.duration
}

func wantNear(t *testing.T, what string, got, want tally, nanoseconds int64) {
	t.Helper()
	if got.count != want.count || max(got.duration-want.duration, want.duration-got.duration) > nanoseconds {
		t.Errorf("%s: got %d in %d ns, want %d in %d ns", what, got.count, got.duration, want.count, want.duration)
	}
}

// eachSliceOf visits the slices of some event types on all rows.
func eachSliceOf(t *testing.T, tr *trace.Trace, types []uint32, visit func(thread int, entry trace.Event, end int64)) {
	for _, eventType := range types {
		chosen := tr.Select(func(other uint32) bool { return other == eventType })
		for thread := range tr.Count(trace.Thread) {
			var open []trace.Event
			check(t, each(tr.Events(t.Context(), thread, 0, chosen), func(e trace.Event) {
				if e.Value != 0 {
					open = append(open, e)
					return
				}
				visit(thread, open[len(open)-1], e.Time)
				open = open[:len(open)-1]
			}))
		}
	}
}

// talliesOf returns the slices of some event types by their labels.
func talliesOf(t *testing.T, tr *trace.Trace, types ...uint32) map[string]tally {
	tallies := map[string]tally{}
	eachSliceOf(t, tr, types, func(_ int, entry trace.Event, end int64) {
		label := tr.Labels.Types[entry.Type].Values[entry.Value]
		sum := tallies[label]
		sum.add(tally{1, end - entry.Time})
		tallies[label] = sum
	})
	return tallies
}

func totalOf(t *testing.T, tr *trace.Trace, types ...uint32) (total tally) {
	for _, part := range talliesOf(t, tr, types...) {
		total.add(part)
	}
	return total
}

func openGPUSample(t *testing.T, file string) *trace.Trace {
	return mustOpenPath(t, tracetest.Shared(t, "public/gpu/"+file))
}

// keyRows returns the fields of each line of an answer key, without the heading.
func keyRows(t *testing.T, name string) (rows [][]string) {
	text, err := os.ReadFile(tracetest.Shared(t, "public/gpu/keys/"+name))
	check(t, err)
	for line := range strings.Lines(strings.TrimRight(string(text), "\r\n")) {
		rows = append(rows, strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
	}
	return rows[1:]
}

// keyNumber reads a field of an answer key. An empty one is 0.
func keyNumber(t *testing.T, field string) int64 {
	if field == "" {
		return 0
	}
	number, err := strconv.ParseInt(field, 10, 64)
	check(t, err)
	return number
}

// countKeys returns what other tools have counted in a file, by kind.
func countKeys(t *testing.T, file string) map[string]tally {
	keys := map[string]tally{}
	for _, row := range keyRows(t, "counts.tsv") {
		if row[0] == file {
			keys[row[1]] = tally{keyNumber(t, row[2]), keyNumber(t, row[3])}
		}
	}
	if len(keys) == 0 {
		t.Fatalf("counts.tsv has nothing on %s", file)
	}
	return keys
}
