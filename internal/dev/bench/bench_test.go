package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEnlargedTraceIsCopiesOfItsSeed(t *testing.T) {
	const (
		copies = 3
		size   = 8e6
	)
	for _, name := range []string{"late-sender.prv", "hybrid.prv.gz"} {
		s, err := readSeed(t.Context(), tracetest.Path("testdata/traces/"+name))
		check(t, err)
		var text bytes.Buffer
		check(t, s.enlarge(t.Context(), &text, copies, size))
		tr, err := parser.OpenFS(t.Context(), fstest.MapFS{"t.prv": {Data: text.Bytes()}, "t.pcf": {}}, "t.prv", parser.Options{})
		check(t, err)

		repeats := tr.End / s.End
		n := copies * repeats
		want := trace.Counts{States: n * s.Counts.States, Events: n * s.Counts.Events, Messages: n * s.Counts.Messages}
		if tr.Counts != want || len(tr.Warnings) > 0 || repeats < 2 || text.Len() > 1.05*size {
			t.Errorf("%s: %d bytes, %d repeats with %v and the warnings %q; want %v", name, text.Len(), repeats, tr.Counts, tr.Warnings, want)
		}
		states := func(thread int) (all []trace.State) {
			c := tr.States(t.Context(), thread, 0)
			for batch := c.Next(); batch != nil; batch = c.Next() {
				all = append(all, batch...)
			}
			return all
		}
		first := states(0)
		last := states((copies - 1) * s.Count(trace.Thread))
		isOnOtherCPU := func(a, b trace.State) bool {
			return a.Begin == b.Begin && a.End == b.End && int(b.CPU-a.CPU) == (copies-1)*s.Count(trace.CPU)
		}
		reachesLastRepeat := first[len(first)-1].Begin >= (repeats-1)*s.End
		if !slices.EqualFunc(first, last, isOnOtherCPU) || !reachesLastRepeat {
			t.Errorf("%s: the last copy is not the first on other CPUs, up to the last repeat", name)
		}
	}
}

func TestRedrawRows(t *testing.T) {
	got := redrawRows("goos: linux\nBenchmarkRedraw/mpi-calls-2 \t 1\t 5 ns/op\t 3.5 first-picture-ms\t 61 p99-ms\nPASS\n", traceFile{shape: "long", label: "long"})
	want := []row{
		{measure: "First picture (mpi-calls)", trace: "long", ours: "3.50 ms"},
		{measure: "Draft of a pan or zoom (mpi-calls)", trace: "long", ours: "61.0 ms"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestRatioNeedsBothFigures(t *testing.T) {
	for peer, want := range map[float64]string{0: "", 19: "9.50 x faster"} {
		if got := faster("", traceFile{}, result{wall: 2}, "", result{wall: peer}).ratio; got != want {
			t.Errorf("2 s beside %v s: got %q, want %q", peer, got, want)
		}
	}
}

func TestWrongCalls(t *testing.T) {
	for _, args := range []string{"", "a", "-rows none a b", "-runs 0 a b", "-large none a b", "-large counters a b"} {
		if _, err := parseArgs(strings.Fields(args), io.Discard); err == nil {
			t.Errorf("%q was accepted", args)
		}
	}
}

func TestWholeRun(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the program")
	}
	traces, cfgs := t.TempDir(), t.TempDir()
	profile, err := os.ReadFile(tracetest.Path("assets/views/MPI/mpi-profile.cfg"))
	check(t, err)
	b, err := parseArgs(append(strings.Fields("-mb 12 -runs 1 -peer-runs 0 -rows profile,gzip -traces counters"), "-counters-from", tracetest.Path("assets/demo/stencil.prv.zst"), traces, cfgs), io.Discard)
	check(t, err)
	check(t, os.MkdirAll(filepath.Dir(b.mpiStats()), 0o700))
	check(t, os.WriteFile(b.mpiStats(), profile, 0o600))

	var table strings.Builder
	check(t, b.run(t.Context(), &table))
	for _, want := range []string{"| MPI profile from text | counters | ", "| MPI profile from the index | counters | ", "| Index size | counters | ", "`.prv.gz` | counters | "} {
		if !strings.Contains(table.String(), want) {
			t.Errorf("no %q in\n%s", want, &table)
		}
	}
	left, err := filepath.Glob(filepath.Join(traces, "*"))
	check(t, err)
	if base := filepath.Join(traces, "counters"); !slices.Equal(left, []string{base + ".pcf", base + ".prv", base + ".prv.gz"}) {
		t.Errorf("the run left %q", left)
	}
}

func TestJitteredTraceIsSoundAndOfItsSize(t *testing.T) {
	const size = 4 * jitterIterationSize
	var text bytes.Buffer
	check(t, writeJitter(t.Context(), &text, size))
	tr, err := parser.OpenFS(t.Context(), fstest.MapFS{"t.prv": {Data: text.Bytes()}, "t.pcf": {}}, "t.prv", parser.Options{})
	check(t, err)
	want := trace.Counts{States: 4 * 6 * jitterRanks, Events: 4 * 6 * jitterRanks, Messages: 4 * jitterRanks}
	if tr.Counts != want || len(tr.Warnings) > 0 || text.Len() < 0.7*size || text.Len() > 1.1*size {
		t.Errorf("%d bytes with %v and the warnings %q; want %v", text.Len(), tr.Counts, tr.Warnings, want)
	}
}

func TestMadeUpCaptureIsSoundAndOfItsSize(t *testing.T) {
	const ranks, steps = 3, 4
	folder := filepath.Join(t.TempDir(), "capture")
	check(t, writeCapture(t.Context(), folder, ranks, ranks*steps*stepBytes))
	files, size, err := unpackedSize(folder)
	check(t, err)
	if ratio := float64(size) / (ranks * steps * stepBytes); files != ranks || ratio < 0.95 || ratio > 1.05 {
		t.Errorf("got %d bytes in %d files", size, files)
	}
	tr, err := parser.OpenFS(t.Context(), os.DirFS(folder), ".", parser.Options{})
	check(t, err)
	const launches = ranks * steps * (2*layersPerStep + 2)
	if tr.Counts.Messages != launches || tr.Count(trace.Thread) != 4*ranks || len(tr.Warnings) > 0 {
		t.Errorf("got %v on the rows %q, and the warnings %q", tr.Counts, tr.Names[trace.Thread], tr.Warnings)
	}
}
