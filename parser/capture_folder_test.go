package parser_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

func oneOperator(rank int) string { return kinetoFile(rank, onHost("cpu_op", "a", 100, 10, "")) }

func TestFolderOfRanks(t *testing.T) {
	tr := mustOpenRanks(t,
		"a.json", oneOperator(3), "a.json.gz", gzipped(t, oneOperator(3)),
		"b.JSON.zst", zstded(t, oneOperator(0)),
		"c.json.tmp", strings.TrimSuffix(oneOperator(1), "]}"),
		"d.json.tmp", `{"distributedInfo": {"rank": 2}, "traceEvents": [{"ph"`,
		"e.json", `{"deviceProperties": [`, "f.json", "",
		"clang.json", eventList(plainSlice("Source", 0, 1)),
		"config.json", `{"batch": 8}`, "notes.txt", oneOperator(3), "._a.json", oneOperator(3), "more/f.json", oneOperator(3),
	)
	wantLines(t, tr.Names[trace.Task], "rank 0", "rank 1", "rank 3")
	wantLines(t, tr.Files, "run", "run/a.json", "run/b.JSON.zst", "run/c.json.tmp", "run/clang.json", "run/d.json.tmp", "run/e.json", "run/f.json")
	var warnings []string
	for _, warning := range tr.Warnings {
		warnings = append(warnings, filepath.ToSlash(warning))
	}
	wantLines(t, warnings,
		"run/c.json.tmp:3: the file is cut short after an event; what comes before is kept",
		"run/clang.json: is left out, since it is no profiler's capture like the others; it can be opened by itself",
		"run/d.json.tmp:1: the file is cut short within an event; what comes before is kept",
		"run/e.json:1: the file is cut short outside its list of events; file left out",
		"run/f.json: is empty; file left out")
}

func TestRanksThatFilesDoNotTell(t *testing.T) {
	named := func(name string) string { return eventList(onHost("cpu_op", name, 100, 10, "")) }
	tr := mustOpenRanks(t, "w10.json", named("ten"), "w9.json", named("nine"), "Rank_1.json", named("one"), "rank-7.json", named("seven"))
	wantLines(t, tr.Names[trace.Task], "rank 0", "rank 1", "rank 2", "rank 7")
	for thread, name := range []string{"nine", "one", "ten", "seven"} {
		wantLines(t, outline(t, tr, thread), name+" 0-10")
	}
}

func TestFoldersThatAreNoCapture(t *testing.T) {
	_, err := openRanks(t, "step5.json", oneOperator(1), "step9.json", oneOperator(1))
	wantError(t, err, "run: step5.json and step9.json are both of rank 1")
	_, err = openRanks(t, "config.json", "{}", "r.nsys-rep", "NVIDIA")
	wantError(t, err, "nsys export -t sqlite --include-json true run/r.nsys-rep")
	_, err = parser.OpenFS(t.Context(), folderOf("r.nsys-rep", "NVIDIA", "r.sqlite", ""), "run/r.nsys-rep", parser.Options{})
	wantError(t, err, "open its export, run/r.sqlite")
	_, err = openRanks(t, "config.json", "{}", "logs/a.json", "{}", "node1/a.json", oneOperator(0))
	wantError(t, err, "run/node1 has one: open that")
	_, err = openRanks(t, "config.json", "{}")
	wantError(t, err, "run/config.json: is JSON, but no trace")

	tr := mustOpenRanks(t, "a.json", oneOperator(0), "t.prv", header+aState)
	wantLines(t, []string{tr.Path}, "run/t.prv")
}

func TestGroupLargerThanTheCaptureShowsMissingRanks(t *testing.T) {
	onGPU := func(device, groupSize int) string {
		args := fmt.Sprintf(`"device": %d, "stream": 7, "Collective name": "allreduce", "Process Group Name": "0", "Group size": %d`, device, groupSize)
		return onStream("kernel", "ncclKernel", 100, 10, args)
	}
	for groupSize, want := range map[int]string{2: "Profiler's capture", 8: "Profiler's capture of 8 ranks"} {
		tr := mustOpenJSON(t, eventList(onGPU(0, groupSize), onGPU(1, groupSize)))
		wantLines(t, tr.Names[trace.Application], want)
	}
}

// allReduces returns a rank whose collectives end at some microseconds after a begin.
func allReduces(rank, begin int, ends ...int) string {
	var events []string
	for _, end := range ends {
		events = append(events, onStream("kernel", "ncclKernel_AllReduce", begin+end-100, 100, ""))
	}
	return kinetoFile(rank, events...)
}

func TestClocksAreLinedUpByCollectives(t *testing.T) {
	reference := allReduces(0, 1e6, 100, 10_000, 20_000)
	for name, c := range map[string]struct {
		other string
		want  string // its first kernel
		moved bool
	}{
		"ahead":        {allReduces(1, 1e6+5000, 102, 10_000, 19_999), "2-102", true},
		"far behind":   {allReduces(1, 0, 102, 10_000, 19_999), "2-102", true},
		"in agreement": {allReduces(1, 1e6+7, 100, 10_000, 20_000), "7-107", false},
		"unsteady":     {allReduces(1, 1e6+5000, 100, 11_000, 22_000), "5000-5100", false},
		"other count":  {allReduces(1, 1e6+5000, 100, 10_000, 20_000, 30_000), "5000-5100", false},
	} {
		t.Run(name, func(t *testing.T) {
			tr := mustOpenRanks(t, "a.json", reference, "b.json", c.other)
			wantLines(t, outline(t, tr, 3)[:1], "ncclKernel_AllReduce "+c.want)
			if told := strings.Contains(fmt.Sprint(tr.Warnings), "the clocks of 1 of 2 files were moved"); told != c.moved {
				t.Errorf("got the warnings %q", tr.Warnings)
			}
		})
	}
}

func TestClockBases(t *testing.T) {
	based := func(rank int, base string) string {
		return strings.TrimSuffix(oneOperator(rank), "}") + `, "baseTimeNanoseconds": ` + base + "}"
	}
	tr := mustOpenRanks(t, "a.json", based(0, "1711964646000000001"), "b.json", based(1, "1711964646000003002"),
		"cut.json", strings.TrimSuffix(oneOperator(2), "]}"))
	wantLines(t, outline(t, tr, 1), "a 3.001-13.001")
	wantLines(t, outline(t, tr, 2), "a 0-10")

	tr = mustOpenRanks(t, "a.json", based(0, "1711964646000000000"), "b.json", based(1, "1711964656000010000"))
	wantLines(t, tr.Warnings, "run: a.json ends 10 s before b.json begins: they are of different runs or steps, or their clocks differ")
}

// manyLaunches returns a rank that launches kernels of many names, and lists them backwards.
func manyLaunches(rank, count int) string {
	var events []string
	for i := count; i > 0; i-- {
		correlation := fmt.Sprint(`"correlation": `, i)
		events = append(events,
			onHost("cpu_op", fmt.Sprint("op", i%7+rank), 10*i, 8, fmt.Sprint(`"size": `, i%1000+rank)),
			onHost("cuda_runtime", "cudaLaunchKernel", 10*i+1, 2, correlation),
			onStream("kernel", fmt.Sprint("kernel", i%11+rank), 10*i+5, 4+i%9, correlation))
	}
	return kinetoFile(rank, events...)
}

func TestCaptureThatIsSortedOnDiskIsTheSame(t *testing.T) {
	files := []string{"a.json", manyLaunches(0, 2000), "b.json", manyLaunches(1, 2000), "c.json", manyLaunches(2, 2000)}
	want := records(t, mustOpenRanks(t, files...))
	defer func(size int) { paged.BatchSize = size }(paged.BatchSize)
	paged.BatchSize = 100
	tr := mustOpenRanks(t, files...)
	wantLines(t, records(t, tr), want...)
	if tr.Counts.Messages != 6000 {
		t.Errorf("got %d launches, want 6000", tr.Counts.Messages)
	}
}

func TestIndexOfACapture(t *testing.T) {
	const launches = 3000
	parser.TreatAsLarge(t)
	s := newEmptySite(t)
	s.path = t.TempDir()
	for rank := range 2 {
		content := strings.TrimSuffix(manyLaunches(rank, launches), "}")
		check(t, os.WriteFile(filepath.Join(s.path, fmt.Sprint(rank, ".json")), []byte(content), 0o600))
	}
	ctx, cancel := context.WithCancel(t.Context())
	_, err := parser.Open(ctx, s.path, parser.Options{Progress: func(_, _ int64) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("a cancelled open gave %v", err)
	}

	var partials int
	first, err := parser.Open(t.Context(), s.path, parser.Options{Partial: func(*trace.Trace) { partials++ }})
	check(t, err)
	defer first.Close()
	check(t, os.WriteFile(filepath.Join(s.path, "report.json"), []byte(`{"verdict": "fine"}`), 0o600))
	again, parsed := s.open()
	if parsed || partials == 0 {
		t.Fatalf("parsed again: %v; partial traces: %d", parsed, partials)
	}
	wantLines(t, []string{fmt.Sprint(again.Info)}, fmt.Sprint(first.Info))
	want, _ := digest(t.Context(), first)
	got, err := digest(t.Context(), again)
	check(t, err)
	if got != want {
		t.Error("the index has other records")
	}
	secondHost, _ := again.Within(trace.Task, 1, trace.Thread)
	wantLines(t, argumentsOf(t, again, secondHost)[:2], `{"size":2}`, `{"size":3}`)

	t.Setenv("PRVLENS_COMMUNICATION_KERNELS", "kernel")
	changed, _ := s.open()
	if total := totalOf(t, changed, extrae.CommunicationKernel); total.count != 2*launches {
		t.Errorf("%d kernels communicate under the new rule", total.count)
	}
}

// inCycle returns a rank's file with some operators, which begin at a time in milliseconds and are named after that.
func inCycle(rank, milliseconds, operators int) string {
	var events []string
	for i := range operators {
		events = append(events, onHost("cpu_op", fmt.Sprint("at ", milliseconds), 1000*milliseconds+100*rank+10*i, 10, ""))
	}
	return kinetoFile(rank, events...)
}

func TestOneCycleOfAFolderIsRead(t *testing.T) {
	twoCycles := []string{"a1.json", inCycle(0, 10, 9), "a2.json", inCycle(0, 20, 9), "b1.json", inCycle(1, 10, 9), "b2.json", inCycle(1, 20, 9)}
	ofOtherRun := strings.NewReplacer(`"pid": 10`, `"pid": 11`).Replace
	shifted := strings.NewReplacer(`"traceEvents"`, `"baseTimeNanoseconds": 9000000, "traceEvents"`).Replace
	withoutRank := strings.NewReplacer("distributedInfo", "deviceProperties").Replace
	for name, c := range map[string]struct {
		files  []string
		chosen string
		ranks  int
		want   string // the operator of each rank
		notice string
	}{
		"the last": {twoCycles, "", 2, "at 20",
			"run: has 2 cycles of the profiler; only cycle 2 is read (the last), which has a2.json; set PRVLENS_CYCLE to a number from 1 to 2 for another"},
		"a chosen one":    {twoCycles, "1", 2, "at 10", "only cycle 1 is read, which has a1.json"},
		"a killed job":    {slices.Concat(twoCycles, []string{"b3.json", inCycle(1, 30, 9)}), "", 2, "at 20", "cycle 2 is read (the last seems cut short)"},
		"the loop's rest": {slices.Concat(twoCycles, []string{"a3.json", inCycle(0, 30, 1), "b3.json", inCycle(1, 30, 1)}), "", 2, "at 20", "cut short"},
		"a smaller run":   {slices.Concat(twoCycles, []string{"0.json", ofOtherRun(inCycle(0, 900, 1))}), "", 1, "at 900", "cycle 3 is read (the last)"},
		"a larger run whose new rank starts first": {
			slices.Concat(twoCycles, []string{"x.json", inCycle(2, 899, 9), "y.json", inCycle(0, 900, 9), "z.json", inCycle(1, 900, 9)}), "2", 2, "at 20", "has 3 cycles",
		},
		"clocks that differ": {
			[]string{"a1.json", inCycle(0, 10, 1), "a2.json", inCycle(0, 20, 1), "b1.json", shifted(inCycle(1, 10, 1)), "b2.json", shifted(inCycle(1, 20, 1))},
			"", 2, "at 20", "has 2 cycles",
		},
		"a single process": {
			[]string{"node_10.1700.pt.trace.json", withoutRank(inCycle(0, 10, 1)), "node_10.1800.pt.trace.json", withoutRank(inCycle(0, 20, 1))}, "", 1, "at 20", "has 2 cycles",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("PRVLENS_CYCLE", c.chosen)
			tr := mustOpenRanks(t, c.files...)
			if tr.Count(trace.Task) != c.ranks || len(tr.Warnings) == 0 || !strings.Contains(tr.Warnings[0], c.notice) {
				t.Fatalf("got %d ranks, and the warnings %q", tr.Count(trace.Task), tr.Warnings)
			}
			for thread := range c.ranks {
				if got := outline(t, tr, thread)[0]; !strings.HasPrefix(got, c.want+" ") {
					t.Errorf("rank %d begins with %s", thread, got)
				}
			}
		})
	}
	t.Setenv("PRVLENS_CYCLE", "3")
	_, err := openRanks(t, twoCycles...)
	wantError(t, err, `run: has the cycles 1 to 2, but PRVLENS_CYCLE is "3"`)
}
