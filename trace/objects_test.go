package trace_test

import (
	"strings"
	"testing"

	"github.com/prvlens/prvlens/trace"
)

var objects = trace.Objects{FirstTask: []int{0, 2, 3}, FirstThread: []int{0, 2, 3, 5}, FirstCPU: []int{0, 1, 1, 3}, TaskNode: []int{0, 2, 2}}

func TestNames(t *testing.T) {
	for level, want := range [trace.NumLevels]string{
		trace.Thread:      "THREAD 1.1.1, THREAD 1.1.2, THREAD 1.2.1, THREAD 2.1.1, THREAD 2.1.2",
		trace.Task:        "TASK 1.1, TASK 1.2, TASK 2.1",
		trace.Application: "APPL 1, APPL 2",
		trace.Workload:    "WORKLOAD",
		trace.CPU:         "CPU 1.1, CPU 3.1, CPU 3.2",
		trace.Node:        "NODE 1, NODE 2, NODE 3",
		trace.System:      "SYSTEM",
	} {
		var names []string
		for row := range objects.Count(trace.Level(level)) {
			names = append(names, objects.Name(trace.Level(level), row))
		}
		if got := strings.Join(names, ", "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWithinAndContainingAgree(t *testing.T) {
	for coarse := trace.Thread; coarse <= trace.System; coarse++ {
		for fine := trace.Thread; fine <= trace.System; fine++ {
			if !coarse.Contains(fine) {
				continue
			}
			for row := range objects.Count(fine) {
				parent := objects.Containing(fine, row, coarse)
				if first, end := objects.Within(coarse, parent, fine); row < first || row >= end {
					t.Errorf("%v %d is in %v %d, which holds %d to %d", fine, row, coarse, parent, first, end)
				}
			}
		}
	}
}

func TestRowOf(t *testing.T) {
	for level, want := range [trace.NumLevels]int{3, 2, 1, 0, 1, 2, 0} {
		if got := objects.RowOf(trace.Level(level), 3, 2); got != want {
			t.Errorf("%v: got the row %d, want %d", trace.Level(level), got, want)
		}
	}
	if got := objects.RowOf(trace.System, 3, 0); got != -1 {
		t.Errorf("a record without a CPU is in the row %d", got)
	}
}

func TestNoResourceModel(t *testing.T) {
	o := trace.Objects{FirstTask: []int{0, 1}, FirstThread: []int{0, 1}}
	if n := o.Count(trace.CPU) + o.Count(trace.Node) + o.Count(trace.System); n != 0 {
		t.Errorf("got %d resources", n)
	}
}

func TestLevelNames(t *testing.T) {
	for level := trace.Thread; level <= trace.System; level++ {
		if got, ok := trace.ParseLevel(level.String()); !ok || got != level {
			t.Errorf("%v reads as %v", level, got)
		}
	}
	if _, ok := trace.ParseLevel(trace.Level(-1).String()); ok {
		t.Error("an unknown level was read")
	}
}

func TestConversionsRoundOnce(t *testing.T) {
	// Multiplying by 0.001 would give 0.009000000000000001.
	if got := trace.Nanoseconds.To(trace.Microseconds).Of(9); got != 0.009 {
		t.Errorf("9 ns are %v us", got)
	}
	if got := trace.Hours.To(trace.Milliseconds).Of(2); got != 7.2e6 {
		t.Errorf("2 h are %v ms", got)
	}
}
