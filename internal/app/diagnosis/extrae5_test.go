package diagnosis

import (
	"strconv"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

func focusOf(t *testing.T, a *Analysis) *Report {
	t.Helper()
	return must(a.Report(t.Context(), a.Focus.Span))
}

// timeOfRank returns the seconds that a rank spends on a share within the focus.
func timeOfRank(a *Analysis, rank int, share run.Share) float64 {
	var time int64
	for step, part := range a.Threads[a.FirstThread[rank]].During(a.Focus.Span) {
		if step.Share() == share {
			time += part.Duration()
		}
	}
	return a.seconds(time)
}

func TestPlantedFaultsOfCurrentExtrae(t *testing.T) {
	var a *Analysis
	var r *Report
	table := readTable(t, "recorded/extrae5/expected.tsv", '\t')[1:]
	if len(table) == 0 {
		t.Fatal("the table is empty")
	}
	for i, line := range table {
		if i == 0 || line[0] != table[i-1][0] {
			a = open(t, tracetest.Shared(t, "recorded/extrae5/"+line[0]))
			r = focusOf(t, a)
		}
		rank, _ := strconv.Atoi(line[2]) // Some quantities are of no rank.
		quantities := map[string]func() float64{
			"wait_s":                   func() float64 { return r.WaitingByRank[rank] },
			"polling_s":                func() float64 { return totalOf(r, "polling").ByRank[rank] },
			"io_s":                     func() float64 { return timeOfRank(a, rank, run.InputOutput) },
			"flush_s":                  func() float64 { return timeOfRank(a, rank, run.Tracing) },
			"parallel_efficiency":      func() float64 { return *r.Efficiency.Parallel },
			"loop_parallel_efficiency": func() float64 { return *r.Focus.Efficiency.Parallel },
			"loop_from_s":              func() float64 { return r.From },
			"loop_to_s":                func() float64 { return r.To },
			"iterations":               func() float64 { return float64(*r.Focus.Iterations) },
			"phase_begin_line":         func() float64 { return float64(*r.Regions[0].Begin.Line) },
			"phase_end_line":           func() float64 { return float64(*r.Regions[0].End.Line) },
			"imbalanced_line":          func() float64 { return float64(*r.Regions[0].Begin.Line) },
		}
		want := must(strconv.ParseFloat(line[3], 64))
		tolerance := max(0.003, 0.02*want)
		if strings.HasSuffix(line[1], "_line") {
			tolerance = 0
		}
		near(t, strings.Join(line[:3], " "), quantities[line[1]](), want, tolerance)
	}
}

// The true gain is the planted delay of an iteration over its length, unless ranks that take no part are as slow.
func TestGainIsThatOfMendingThePlantedFault(t *testing.T) {
	for name, want := range map[string]float64{
		"extrae5/late-alltoallv":     50.0 / (50 + 50),
		"extrae5/late-fence":         45.0 / (55 + 45),
		"extrae5/late-file":          60.0 / (40 + 60),
		"extrae5/late-iallreduce":    40.0 / (60 + 40),
		"extrae5/late-split":         60.0 / (40 + 60),
		"extrae5/two-phases-cpp":     40.0 / (60 + 40),
		"extrae5/omp-loop-imbalance": 40.0 / (60 + 40),
		"extrae5/task-wait-new":      60.0 / (40 + 60),
		"extrae5/burst-mode":         40.0 / (60 + 40),
		"extrae5/all-write":          50.0 / (50 + 50),
		"extrae5/flush":              4 * 15.0 / (60 + 4*15),
		"extrae5/late-probe":         0,
		"wait-at-barrier":            40.0 / (20 + 40),
		"late-broadcast":             30.0 / (20 + 30),
		"serial-chain":               0.75,
	} {
		r := focusOf(t, open(t, tracetest.Shared(t, "recorded/"+name)))
		near(t, name, *r.Findings[0].Gain, want, 0.035)
	}
}

func TestFocusOfEPOCH(t *testing.T) {
	a := open(t, tracetest.Shared(t, "public/traces/mpi-epoch-16-gz"))
	r := focusOf(t, a)
	near(t, "the begin", r.From, 1.130, 0.01)
	near(t, "the end", r.To, 2.290, 0.01)
	if a.Focus.Iterations() != 10 || !r.Healthy || !strings.Contains(r.Outlier.Text, "ranks 1, 8 spend longer computing") {
		t.Errorf("%s: %s %+v", a.Focus.Reason, r.Verdict, r.Outlier)
	}
}
