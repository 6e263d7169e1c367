package cli

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

// lateSender has rank 3 wait half a second for rank 2.
var lateSender = tracetest.Path("testdata/traces/late-sender.prv")

func isHalf(text string) bool {
	seconds, _ := strconv.ParseFloat(text, 64)
	return math.Abs(seconds-0.5) < 0.002
}

func TestDiagnose(t *testing.T) {
	if text := output(t, "diagnose", lateSender); !strings.Contains(text, "rank 3 waits 499.6 ms in MPI_Recv (late-sender.c:24) for rank 2") {
		t.Error(text)
	}
	type report struct {
		Efficiency map[string]float64
		Waits      []struct {
			Pattern string
			Seconds float64
			ByRank  []float64 `json:"by_rank"`
		}
	}
	r := jsonOutput[report](t, "diagnose", lateSender)
	if w := r.Waits[0]; w.Pattern != "late-sender" || math.Abs(w.Seconds-0.5) > 0.002 || !slices.Equal(w.ByRank, []float64{0, 0, 0, w.Seconds}) {
		t.Errorf("got %+v", w)
	}
	if e := r.Efficiency; e["parallel"] < 0.8 || math.Abs(e["load_balance"]*e["serialisation"]*e["transfer"]-e["parallel"]) > 1e-9 || e["communication"] == 0 {
		t.Errorf("got %v", e)
	}
	if half := jsonOutput[report](t, "diagnose", lateSender, "--from", "50%").Waits[0].Seconds; math.Abs(half-0.25) > 0.01 {
		t.Errorf("the second half has %v s", half)
	}
	if records := csvOutput(t, "diagnose", lateSender); !slices.ContainsFunc(records, func(r []string) bool {
		return slices.Equal(r[:3], []string{"wait", "late-sender", "3"}) && isHalf(r[3])
	}) {
		t.Errorf("got %v", records)
	}
	if text := output(t, "diagnose", lateSender, "--at", "200ms"); !strings.Contains(text, "rank 3 waits in MPI_Recv (late-sender.c:24) for rank 2") {
		t.Error(text)
	}
}

func TestCallTree(t *testing.T) {
	records := csvOutput(t, "profile", lateSender, "--metric", "Late-Sender")
	last := records[len(records)-1]
	if strings.Join(records[0], ",") != "call_path,inclusive_sum,exclusive_sum,inclusive_max" || !strings.HasPrefix(last[0], "main/step/") ||
		!strings.HasSuffix(last[0], "/MPI_Recv") || !isHalf(last[1]) || !isHalf(last[2]) || !isHalf(last[3]) || records[1][2] != "0" {
		t.Errorf("got %v", records)
	}
	if got := jsonOutput[struct{ Paths []callPath }](t, "profile", lateSender, "--metric", "late-sender").Paths; len(got) != len(records)-1 {
		t.Errorf("got %v", got)
	}
	path := filepath.Join(t.TempDir(), "run.pb.gz")
	output(t, "profile", lateSender, "--format", "pprof", "-o", path)
	written, _ := os.ReadFile(path)
	if p, err := profile.ParseData(written); err != nil || p.SampleType[0].Type != "time" {
		t.Errorf("got %v and %v", p, err)
	}
}

func TestWaitsAsAView(t *testing.T) {
	var waited float64
	for _, r := range csvOutput(t, "table", lateSender, "waits") {
		if ns, _ := strconv.ParseFloat(r[2], 64); r[4] == "Late sender" {
			waited += ns
		}
	}
	if math.Abs(waited-0.5e9) > 2e6 {
		t.Errorf("the timeline has %v ns of late sender", waited)
	}
	// A formula may mix the diagnosis with the trace's own events.
	if r := csvOutput(t, "table", lateSender, "(waits == 1) * sign(mpi_calls)", "--stats", "s=nonzero_time/1e6")[4]; !isHalf(r[1]) {
		t.Errorf("got %v", r)
	}
	for flag, want := range map[string]string{"--critical-path": "Critical path", "--spread": "mean and maximum"} {
		path := filepath.Join(t.TempDir(), "out.svg")
		output(t, "image", lateSender, "useful-duration", flag, "-o", path)
		if text, _ := os.ReadFile(path); !strings.Contains(string(text), want) {
			t.Errorf("%s: no %q in the picture", flag, want)
		}
	}
}

func TestWrongDiagnoses(t *testing.T) {
	for want, args := range map[string][]string{
		"no metric":           {"profile", "absent.prv", "--metric", "speed"},
		"overwrite the input": {"profile", lateSender, "-o", lateSender},
		"not a time":          {"diagnose", "absent.prv", "--at", "soon"},
		"after the end":       {"diagnose", lateSender, "--at", "1h"},
		"not before the end":  {"diagnose", lateSender, "--from", "1h"},
	} {
		if r := call(args...); r.status != wrongCall || !strings.Contains(r.stderr, want) {
			t.Errorf("%q: got %+v, want %q", args, r, want)
		}
	}
}
