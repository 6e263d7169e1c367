package cli

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

func TestScalingCommand(t *testing.T) {
	folder := tracetest.Series(t)
	chart := filepath.Join(t.TempDir(), "chart.svg")
	type result struct {
		Points []struct{ Processes, Runs, Seconds, Speedup float64 }
	}
	p := jsonOutput[result](t, "scaling", folder, "--iteration-event", "1000", "--iterations", "2-3", "--chart", chart).Points[2]
	if p.Processes != 4 || p.Runs != 3 || math.Abs(p.Seconds-0.216) > 1e-9 || math.Abs(p.Speedup-1.368/0.432) > 1e-9 {
		t.Errorf("got %+v", p)
	}
	if text, _ := os.ReadFile(chart); !strings.Contains(string(text), "ideal") {
		t.Error("the chart has no legend")
	}
	if text := output(t, "scaling", folder, "--extrapolate", "1024"); !strings.Contains(text, "on 1024 threads (an extrapolation)") {
		t.Error(text)
	}
	if records := csvOutput(t, "scaling", folder); len(records) != 6 || records[5][0] != "16" {
		t.Errorf("got %v", records)
	}
	if r := call("scaling", t.TempDir()); r.status != failure || !strings.Contains(r.stderr, "holds no traces") {
		t.Errorf("got %+v", r)
	}
}

func TestCompareAsARegressionCheck(t *testing.T) {
	folder := t.TempDir()
	before := tracetest.Program{Ranks: 2}.Write(t, folder, "before")
	after := tracetest.Program{Ranks: 2, Noise: 0.1}.Write(t, folder, "after")
	for limit, want := range map[string]int{"5%": failure, "10%": success, "much": wrongCall} {
		if r := call("compare", before, after, "--fail-over", limit); r.status != want || want != wrongCall && !strings.Contains(r.stdout, "B is 8.7% slower") {
			t.Errorf("%s: got %+v", limit, r)
		}
	}
	if r := csvOutput(t, "compare", after, before)[2]; r[1] != "shared" || !strings.HasPrefix(r[4], "-0.06") {
		t.Errorf("got %v", r)
	}
}
