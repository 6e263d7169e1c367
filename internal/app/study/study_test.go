package study

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/cubex"
	"github.com/prvlens/prvlens/internal/app/diagnosis/efficiency"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
)

func TestMain(m *testing.M) { tracetest.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, it Iterations, paths ...string) []*Run {
	t.Helper()
	runs, err := Load(t.Context(), paths, Choice{Iterations: it}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.IsNaN(got) || math.Abs(got-want) > tolerance {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

func function(s *Scaling, name string) Function {
	return s.Functions[slices.IndexFunc(s.Functions, func(f Function) bool { return f.Name == name })]
}

func TestFitIsExtraPs(t *testing.T) {
	sizes := []float64{2, 4, 8, 16, 32}
	values := []float64{10.9, 13.1, 19.4, 36.2, 74.5}
	m := fit(sizes, values)
	if len(terms) != 42 || m.text(false) != "0.254 log2(p)^2 p^(2/3) + 10.4" {
		t.Errorf("got %s from %d terms", m.text(false), len(terms))
	}
	near(t, "the constant", m.constant, 10.42683, 1e-5)
	if got := fit(sizes, []float64{3, 3, 3, 3, 3}).text(true); got != "3 / p" {
		t.Errorf("a constant over p is %s", got)
	}
	near(t, "the serial fraction", serialFraction([]float64{1, 2, 4}, []float64{10, 5.5, 3.25}), 0.1, 1e-9)
}

func TestStatistics(t *testing.T) {
	i := meanOf([]float64{9, 10, 11}).interval()
	near(t, "the interval's end", i.High, 10+4.303/math.Sqrt(3), 1e-3)
	d := difference([]float64{1, 2, 3}, []float64{2, 4, 6, 8})
	near(t, "Welch's degrees of freedom", d.degrees, 4/(1.0/18+25.0/27), 1e-9)
	if meanOf([]float64{1}).interval() != nil || ratio([]float64{1}, []float64{2}) != nil {
		t.Error("single runs have an interval")
	}
	if got := holm([]float64{0.04, 0.01, 0.03}); !slices.Equal(got, []bool{false, true, false}) {
		t.Errorf("Holm lets %v stand", got)
	}
	if got := fmt.Sprint(outliers([]float64{1, 1.001, 1.1}), outliers([]float64{1, 1.001, 1.002, 1.003, 1.1})); got != "[] [4]" {
		t.Errorf("the outliers are %s", got)
	}
}

func TestScaling(t *testing.T) {
	folder := tracetest.Series(t)
	tracetest.Program{Ranks: 8, Slow: []int{5}}.Write(t, folder, "slow-rank")
	tracetest.Program{Ranks: 16, Slow: []int{0, 1, 2, 3}}.Write(t, folder, "slow-node")
	s := Scale(load(t, Iterations{Event: 1000}, folder, filepath.Join(folder, "p01-r0.prv")), Whole, Guess, 100)
	for i, p := range s.Points {
		ranks := float64(p.Ranks)
		near(t, "the median", p.Seconds, 0.08+1.28/ranks+0.008*ranks, 0.001)
		near(t, "the speed-up", p.Speedup, 1.368/p.Seconds, 1e-9)
		if p.Count != []int{3, 3, 3, 4, 4}[i] {
			t.Errorf("size %d has %d runs", p.Ranks, p.Count)
		}
	}
	for name, want := range map[string]struct {
		trend   string
		seconds float64
	}{"serial": {"serial", 0.08}, "shared": {"scales", 0.0128}, "growing": {"grows", 0.8}} {
		f := function(s, name)
		near(t, name+" on 100", f.Predicted, want.seconds, 0.1*want.seconds)
		if f.Trend != want.trend {
			t.Errorf("%s %s", name, f.Trend)
		}
	}
	if s.Functions[0].Name != "growing" || len(s.Odd) != 2 || *s.Odd[0].Rank != 5 || s.Odd[0].Function != "shared" || s.Odd[1].Node != "NODE 1" {
		t.Errorf("got %s first, and the odd runs %+v", s.Functions[0].Name, s.Odd)
	}
	near(t, "weak speed-up on 2", Scale(s.Runs(), Whole, Weak, 0).Points[1].Speedup, 2*1.368/0.736, 1e-9)
	for format, want := range map[string]string{"png": "PNG", "svg": "Speed-up", "pdf": "%PDF"} {
		var out bytes.Buffer
		if err := s.Charts().Write(&out, ink.Page{Format: format, Size: image.Pt(600, 200), Theme: ink.Light}); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: %v, or no %q", format, err, want)
		}
	}
}

func TestIterations(t *testing.T) {
	path := tracetest.Program{Ranks: 2}.Write(t, t.TempDir(), "run")
	for text, iterations := range map[string]float64{"": 4, "2-3": 2, "3-": 2, "-1": 1, "4": 1} {
		it := Iterations{Event: 1000}
		if err := it.ParseRange(text); err != nil {
			t.Fatal(err)
		}
		near(t, "the time of "+text, load(t, it, path)[0].Seconds, 0.184*iterations, 1e-9)
	}
	for want, it := range map[string]Iterations{"no events of type 7": {Event: 7}, "no iteration 9": {Event: 1000, First: 9}} {
		if _, err := Load(t.Context(), []string{path}, Choice{Iterations: it}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRunsTakeThePlaceOfTheSystem(t *testing.T) {
	folder := t.TempDir()
	p := Unite(load(t, Iterations{}, tracetest.Program{Ranks: 2}.Write(t, folder, "a"), tracetest.Program{Ranks: 8}.Write(t, folder, "b")))
	b := p.FirstLook()
	b.Panes[profile.Calls] = profile.Pane{Selected: []int{slices.IndexFunc(p.Trees[profile.Calls], func(n profile.Node) bool { return n.Name == "shared" })}}
	for maximum, want := range map[bool][2]float64{false: {1.28, 1.28}, true: {0.64, 0.16}} {
		b.Maximum = maximum
		for i, row := range p.Browse(b)[profile.System][1:] {
			near(t, row.Name, row.Value, want[i], 1e-9)
		}
	}
}

func TestCompare(t *testing.T) {
	repeats := func(slow []int, noises ...float64) []*Run {
		folder := t.TempDir()
		for i, noise := range noises {
			tracetest.Program{Ranks: 4, Noise: noise, Slow: slow}.Write(t, folder, fmt.Sprint("r", i))
		}
		return load(t, Iterations{}, folder)
	}
	usual := repeats(nil, -0.01, 0, 0.01)
	c := Compare(usual, repeats([]int{2}, -0.01, 0, 0.01), Whole)
	near(t, "the change", c.Change, 0.24/0.433, 1e-9)
	if c.Noise != Beyond || c.Regression(0.05) == nil || c.Regression(0.6) != nil {
		t.Errorf("got %+v", c)
	}
	if w, f := c.Waits[0], c.Functions[1]; w.Name != "Wait at barrier" || w.Noise != Beyond || f.Name != "shared" || math.Abs(f.Difference-0.08) > 1e-9 {
		t.Errorf("got %+v and %+v", w, f)
	}
	if c := Compare(usual, repeats(nil, -0.2, 0.1, 0.4), Whole); c.Noise != Within || c.Change < 0.05 || c.Regression(0.05) != nil || !strings.Contains(c.Verdict, "not distinguishable") {
		t.Errorf("got %+v", c)
	}
	if c := Compare(usual[:1], repeats(nil, 0.5), Whole); c.Noise != Unknown || c.Regression(0.05) == nil {
		t.Errorf("got %+v", c)
	}
	usual[1].RankNode[3] = "elsewhere"
	if c := Compare(usual, usual, Whole); len(c.Warnings) != 1 || c.Noise != Within {
		t.Errorf("got %+v", c)
	}
}

func TestSeriesAreComparedSizeBySize(t *testing.T) {
	series := func(noiseBySize map[int]float64) []*Run {
		folder := t.TempDir()
		for ranks, noise := range noiseBySize {
			tracetest.Program{Ranks: ranks, Noise: noise}.Write(t, folder, fmt.Sprint("p", ranks))
		}
		return load(t, Iterations{}, folder)
	}
	before := series(map[int]float64{2: 0, 4: 0, 8: 0})
	after := series(map[int]float64{2: 0.5, 4: -0.5})
	c := Compare(before, after, Whole)
	if len(c.Sizes) != 2 || c.A.Runs[0].Ranks != 4 || c.B.Runs[0].Ranks != 4 || c.Noise != Unknown {
		t.Fatalf("got %+v", c)
	}
	if !strings.HasPrefix(c.Verdict, "At the largest size, 4, B is 1.") || !strings.HasSuffix(c.Verdict, "At size 2, B takes longer.") {
		t.Error(c.Verdict)
	}
	if want := []string{"Only A has runs of size 8, so those are left out."}; !slices.Equal(c.Warnings, want) {
		t.Errorf("the warnings are %q", c.Warnings)
	}
	if slower := c.Regression(0.05); slower == nil || slower.Ranks != 2 {
		t.Errorf("the regression is %+v", slower)
	}

	c = Compare(series(map[int]float64{8: 0}), after, Whole)
	if c.B.Runs[0].Ranks != 4 || c.Warnings[0] != "A is of size 8, and B of size 4." {
		t.Errorf("without a size in common, got %+v", c)
	}
}

func TestLoadTellsHowFarEachRunIs(t *testing.T) {
	folder := t.TempDir()
	tracetest.Program{Ranks: 2}.Write(t, folder, "p2")
	tracetest.Program{Ranks: 4}.Write(t, folder, "p4")
	var steps []string
	_, err := Load(t.Context(), []string{folder}, Choice{}, func(p Progress) {
		steps = append(steps, fmt.Sprint(p.Done, "/", p.Total, " ", filepath.Base(p.Path), " ", p.Status.Loading()))
	})
	check(t, err)
	want := []string{"0/2 p2.prv true", "0/2 p2.prv false", "1/2 p4.prv true", "1/2 p4.prv false"}
	if got := slices.Compact(steps); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOneSizeClaimsNoSpeedUp(t *testing.T) {
	folder := t.TempDir()
	tracetest.Program{Ranks: 2}.Write(t, folder, "p2")
	heading := Scale(load(t, Iterations{}, folder), FocusIfAlike, Guess, 0).Heading()
	if !strings.HasPrefix(heading, "There are runs of only one size, 2,") || strings.Contains(heading, "speed-up") {
		t.Error(heading)
	}
}

func TestVerdictsSayThatRanksSharedCores(t *testing.T) {
	folder := t.TempDir()
	tracetest.Program{Ranks: 2}.Write(t, folder, "p2")
	tracetest.Program{Ranks: 4}.Write(t, folder, "p4")
	runs := load(t, Iterations{}, folder)
	if heading := Scale(runs, Whole, Strong, 0).Heading(); strings.Contains(heading, "shared cores") {
		t.Error(heading)
	}
	runs[1].job = &trace.Job{Ranks: slices.Repeat([]trace.Hardware{{Host: "n1", Cores: []int{0, 1}}}, 4)}
	for _, heading := range []string{Scale(runs, Whole, Strong, 0).Heading(), Compare(runs[1:], runs[1:], Whole).Heading()} {
		if !strings.Contains(heading, "shared cores") || strings.Contains(heading, "Amdahl") {
			t.Error(heading)
		}
	}
}

func TestRecordedSeries(t *testing.T) {
	s := Scale(load(t, Iterations{}, tracetest.Shared(t, "recorded/scaling")), Whole, Guess, 0)
	got := fmt.Sprint(function(s, "serial_part").Trend, " ", function(s, "parallel_part").Trend, " ", function(s, "growing_part").Trend)
	if got != "serial scales grows" || len(s.Odd) != 1 || filepath.Base(s.Odd[0].Path) != "p08-r4-slow.prv" || *s.Odd[0].Rank != 5 {
		t.Errorf("got %s, and %+v", got, s.Odd)
	}
}

func TestPOPTableOfEPOCH(t *testing.T) {
	folders, err := filepath.Glob(filepath.Join(tracetest.Shared(t, "public/traces"), "mpi-epoch-*"))
	check(t, err)
	text, err := os.ReadFile(tracetest.Shared(t, "conformance/public/epoch-pop-table.csv"))
	check(t, err)
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = ';'
	reader.FieldsPerRecord = -1
	table, err := reader.ReadAll()
	check(t, err)
	sizes := len(table[0]) - 1
	if sizes == 0 || len(folders) != sizes {
		t.Fatalf("got %d runs, want %d", len(folders), sizes)
	}
	points := Scale(load(t, Iterations{}, folders...), Whole, Guess, 0).Points
	if len(points) != sizes {
		t.Fatalf("got %d sizes, want %d", len(points), sizes)
	}
	for i, p := range points {
		f := p.POP
		for line, got := range []float64{
			100 * *f.Parallel, 100 * *f.LoadBalance, 100 * *f.Communication, 100 * *f.Serialisation, 100 * *f.Transfer, 100 * *f.Computation,
			100 * *f.Global, 100 * *f.IPCScaling, 100 * *f.Instructions, 100 * *f.Frequency, p.Speedup, *f.IPC, *f.GHz,
		} {
			want, err := strconv.ParseFloat(table[1+line][1+i], 64)
			check(t, err)
			near(t, table[1+line][0], got, want, 0.1)
		}
	}
}

func loadCube(t *testing.T, name string) *Run {
	t.Helper()
	return load(t, Iterations{}, tracetest.Path("testdata/cube/"+name+".cubex"))[0]
}

func TestOnlyUsefulTimeOfHostThreadsCounts(t *testing.T) {
	for name, want := range map[string]struct {
		ranks, threads    int
		parallel, balance float64
	}{
		"plain":            {ranks: 4, threads: 4, parallel: 0.6, balance: 0.6},
		"metric-locations": {ranks: 4, threads: 4, parallel: 0.6, balance: 0.6},
		"cuda-2":           {ranks: 2, threads: 2, parallel: 0.09, balance: 1},
		"tasks":            {ranks: 1, threads: 2, parallel: 0.9, balance: 9 / 9.5},
	} {
		r := loadCube(t, name)
		if r.Ranks != want.ranks || r.Threads != want.threads {
			t.Errorf("%s has %d ranks and %d threads", name, r.Ranks, r.Threads)
		}
		near(t, name+"'s time", r.Seconds, 10, 1e-9)
		near(t, name+"'s parallel efficiency", *r.Efficiency.Parallel, want.parallel, 1e-9)
		near(t, name+"'s load balance", *r.Efficiency.LoadBalance, want.balance, 1e-9)
	}
}

func TestStreamsAreNoThreadsOfARun(t *testing.T) {
	r := load(t, Iterations{}, tracetest.Path("testdata/otf2/gpu-idle"))[0]
	if r.Ranks != 2 || r.Threads != 2 {
		t.Errorf("got %d ranks, %d threads and the times %v", r.Ranks, r.Threads, r.times)
	}
	near(t, "main on rank 1", r.times["main"][1], 0.997, 1e-9)
	near(t, "the kernel of rank 1", r.times["kernel"][1], 0.01, 1e-9)
	pop := Scale([]*Run{r}, Whole, Guess, 0).Points[0].POP
	near(t, "the global efficiency of the GPUs", *pop.Devices.Global, 0.01, 1e-9)
}

func TestTaskTimeCountsOnce(t *testing.T) {
	runs := []*Run{loadCube(t, "tasks")}
	functions := Compare(runs, runs, Whole).Functions
	total := 0.0
	for _, d := range functions {
		total += d.A
	}
	near(t, "the time of the mean thread", total, 9.5, 1e-9)
	near(t, "the time of the task on both threads", sum(runs[0].times["!$omp task @a.c:9"]), 16, 1e-9)
}

// runsOf returns runs of one thread that take some seconds.
func runsOf(lengths ...float64) (runs []*Run) {
	for _, length := range lengths {
		runs = append(runs, &Run{Ranks: 1, Threads: 1, Seconds: length, threads: []cubex.Thread{{}}})
	}
	return runs
}

func TestVerdictGivesALargeChangeAsAFactor(t *testing.T) {
	for _, test := range []struct {
		a, b        []*Run
		claim, tail string
	}{
		{runsOf(3.78), runsOf(1), "B is 3.78 times as fast as A: ", "the noise is unknown."},
		{runsOf(1), runsOf(3.78), "B takes 3.78 times as long as A: ", "the noise is unknown."},
		{runsOf(1.05), runsOf(1), "B is 5.0% faster than A: ", "the noise is unknown."},
		{runsOf(1), runsOf(1.05), "B is 5.0% slower than A: ", "the noise is unknown."},
		{runsOf(3.96, 4, 4.04), runsOf(0.99, 1, 1.01), "B is 4.00 times as fast as A: ", "(95% interval 3.91 to 4.09 times)."},
	} {
		got := Compare(test.a, test.b, Whole).Verdict
		if !strings.HasPrefix(got, test.claim) || !strings.HasSuffix(got, test.tail) {
			t.Errorf("got %q, want %q ... %q", got, test.claim, test.tail)
		}
	}
}

func TestModelThatDoesNotFitIsWithheld(t *testing.T) {
	var runs []*Run
	for i, erratic := range []float64{1, 0.01, 2, 0.02, 0.5} {
		threads := 1 << i
		times := map[string][]float64{"erratic": {erratic}, "steady": {1}}
		runs = append(runs, &Run{Ranks: threads, Threads: threads, Seconds: 1 + erratic, Efficiency: new(efficiency.Result), times: times})
	}
	s := Scale(runs, Whole, Strong, 0)
	if !function(s, "steady").Fits || function(s, "erratic").Fits || !strings.Contains(fmt.Sprint(s.Warnings), "No model fits 1 function within 20%") {
		t.Errorf("got %+v and the warnings %q", s.Functions, s.Warnings)
	}
	if line := s.Models(2).Lines[2]; line[0] != "erratic" || line[3] != "unknown" || line[4] != "none fits" {
		t.Errorf("the second model is shown as %q", line)
	}
}

func TestSeriesOfCubeProfiles(t *testing.T) {
	s := Scale(load(t, Iterations{}, tracetest.Shared(t, "public/cubex/scaling-ranks")), Whole, Guess, 0)
	if len(s.Points) != 3 || s.Points[2].Ranks != 512 || function(s, "compute_row_sums").Trend != "scales" || s.Points[0].POP.Transfer != nil {
		t.Errorf("got %+v", s)
	}
	if waits := load(t, Iterations{}, tracetest.Shared(t, "public/cubex/scalasca-btmz-8x4/scout.cubex"))[0].waits; waits["MPI Late Sender"]+waits["Late Sender"] <= 0 {
		t.Errorf("the wait states are %v", waits)
	}
}

func TestFocusOfEPOCHLeavesOutItsStartUp(t *testing.T) {
	folder := tracetest.Shared(t, "public/traces")
	runs := load(t, Iterations{}, filepath.Join(folder, "mpi-epoch-1-gz"), filepath.Join(folder, "mpi-epoch-16-gz"))
	whole := Scale(runs, Whole, Guess, 0).Points[1]
	near(t, "the efficiency of the whole run", whole.Efficiency, 0.585, 0.001)
	near(t, "that of the focus", whole.Focus.Efficiency, 0.938, 0.01)
	near(t, "its IPC scalability", *whole.Focus.POP.IPCScaling, 0.992, 0.005)
	if s := Scale(runs, FocusIfAlike, Guess, 0); s.Points[1].Efficiency != whole.Focus.Efficiency || !strings.Contains(s.Heading(), "10 iterations") {
		t.Errorf("got %s", s.Heading())
	}
}

func TestUnlikeFocusesAreComparedOnlyOnRequest(t *testing.T) {
	folder := t.TempDir()
	a := tracetest.Program{Ranks: 2}.Write(t, folder, "a")
	b := tracetest.Program{Ranks: 2}.Write(t, folder, "b")
	runs := load(t, Iterations{}, a, b)
	if c := Compare(runs[:1], runs[1:], FocusIfAlike); !strings.Contains(c.Part, "4 iterations") || c.A.Seconds >= runs[0].Seconds {
		t.Errorf("got %q, over %v s", c.Part, c.A.Seconds)
	}
	runs[1].focus.iterations++
	for part, want := range map[Part]float64{FocusIfAlike: runs[0].Seconds, Focus: runs[0].focus.Seconds} {
		if c := Compare(runs[:1], runs[1:], part); c.A.Seconds != want || !strings.Contains(fmt.Sprint(c.Warnings), "4 to 5 iterations") {
			t.Errorf("got %v s and %q, want %v s", c.A.Seconds, c.Warnings, want)
		}
	}
}

func TestLoopsOfDifferentLengthsAreComparedByIteration(t *testing.T) {
	a, b := runsOf(3.5), runsOf(5)
	a[0].focus = &Run{Seconds: 3, iterations: 3}
	b[0].focus = &Run{Seconds: 4.5, iterations: 6}
	if got := Compare(a, b, FocusIfAlike).Verdict; !strings.HasSuffix(got, "But B has 6 iterations and A has 3; one takes 750 ms against 1 s.") {
		t.Error(got)
	}
}

func TestMovedFocusIsStudied(t *testing.T) {
	path := tracetest.Program{Ranks: 2}.Write(t, t.TempDir(), "run")
	found := load(t, Iterations{}, path)[0].focus
	half := trace.Span{From: found.Span.From, To: found.Span.From + found.Span.Duration()/2}
	runs, err := Load(t.Context(), []string{path}, Choice{Focus: map[string]trace.Span{path: half}}, nil)
	check(t, err)
	near(t, "the time", Scale(runs, FocusIfAlike, Strong, 0).Points[0].Seconds, found.Seconds/2, 1e-6)
}

func TestSummaryOfOneProfile(t *testing.T) {
	s := loadCube(t, "plain").Summary()
	if !strings.Contains(s.Verdict, "compute 60.0% of the time") || s.Efficiency.Transfer != nil || len(s.Sections()) == 0 {
		t.Errorf("got %+v", s)
	}
}
