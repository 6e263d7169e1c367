package parser_test

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

func mustOpenPath(t testing.TB, path string) *trace.Trace {
	t.Helper()
	tr, err := parser.Open(t.Context(), path, parser.Options{})
	check(t, err)
	t.Cleanup(func() { check(t, tr.Close()) })
	return tr
}

// visitCounts has the entries and exits of calls and functions, and the messages.
type visitCounts struct{ entries, exits, messages int }

func visits(t *testing.T, tr *trace.Trace) (counts visitCounts) {
	regions := tr.Select(func(t uint32) bool {
		return extrae.PointToPoint <= t && t <= extrae.FileCall || t == extrae.UserFunction
	})
	for thread := range tr.Count(trace.Thread) {
		check(t, each(tr.Events(t.Context(), thread, 0, regions), func(e trace.Event) {
			if e.Value != 0 {
				counts.entries++
			} else {
				counts.exits++
			}
		}))
	}
	counts.messages = int(tr.Counts.Messages)
	return counts
}

// waited returns the seconds that each rank spends in each pattern of waiting.
func waited(t *testing.T, tr *trace.Trace) map[string][]float64 {
	a, err := diagnosis.Analyze(t.Context(), tr)
	check(t, err)
	report, err := a.Report(t.Context(), a.Whole())
	check(t, err)
	seconds := map[string][]float64{}
	for _, w := range report.Waits {
		seconds[w.Pattern] = w.ByRank
	}
	return seconds
}

func TestRecordedArchive(t *testing.T) {
	tr := mustOpenPath(t, tracetest.Path("testdata/otf2/late-sender/eztrace_log.otf2"))
	wantLines(t, tr.Warnings)
	if got := visits(t, tr); got != (visitCounts{entries: 202, exits: 202, messages: 20}) {
		t.Errorf("got %v entries, exits and messages", got)
	}
	if late := waited(t, tr)["late-sender"]; math.Abs(late[3]-0.5) > 0.001 || slices.Max(late[:3]) > 0.001 {
		t.Errorf("the ranks wait %v s for late senders", late)
	}
}

func TestArchiveWithoutCompletionsSaysSo(t *testing.T) {
	warnings := strings.Join(mustOpenPath(t, tracetest.Path("testdata/otf2/unaided")).Warnings, "\n")
	for _, want := range []string{"MPI_IRECV record) is missing for 30 non-blocking receives", "no receive is recorded for 30 sends", "no common clock"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("want %q among the warnings:\n%s", want, warnings)
		}
	}
}

func TestArchivesCountAsOTF2PrintDoes(t *testing.T) {
	if _, err := exec.LookPath("otf2-print"); err != nil {
		t.Skip("otf2-print is not installed")
	}
	for _, folder := range []string{"public/otf2", "recorded/otf2"} {
		anchors, err := filepath.Glob(filepath.Join(tracetest.Shared(t, folder), "*", "*.otf2"))
		check(t, err)
		for _, anchor := range anchors {
			t.Run(filepath.Base(filepath.Dir(anchor)), func(t *testing.T) {
				text, err := exec.CommandContext(t.Context(), "otf2-print", anchor).Output()
				check(t, err)
				count := func(kind string) int { return bytes.Count(text, []byte("\n"+kind+" ")) }
				want := visitCounts{entries: count("ENTER"), exits: count("LEAVE"), messages: count("MPI_RECV") + count("MPI_IRECV")}
				if got := visits(t, mustOpenPath(t, anchor)); got != want || want.entries == 0 {
					t.Errorf("got %v entries, exits and messages, want %v", got, want)
				}
			})
		}
	}
}

func TestPlantedWaitsOfArchives(t *testing.T) {
	table, err := os.ReadFile(tracetest.Shared(t, "recorded/expected.tsv"))
	check(t, err)
	found := map[string]map[string][]float64{}
	for line := range strings.Lines(string(table)) {
		fields := strings.Split(line, "\t")
		path := fields[0]
		pattern := fields[1]
		if filepath.Ext(path) != ".otf2" {
			continue
		}
		if found[path] == nil {
			found[path] = waited(t, mustOpenPath(t, tracetest.Shared(t, "recorded/"+path)))
		}
		rank, err := strconv.Atoi(fields[2])
		check(t, err)
		want, err := strconv.ParseFloat(fields[4], 64)
		check(t, err)
		var got float64
		if byRank := found[path][pattern]; byRank != nil {
			got = byRank[rank]
		}
		if math.Abs(got-want) > 0.001 {
			t.Errorf("%s: %s on rank %d is %.4f s, want %.4f", path, pattern, rank, got, want)
		}
	}
	if len(found) == 0 {
		t.Error("the table names no archive")
	}
}
