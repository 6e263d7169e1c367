package hardware_test

import (
	"slices"
	"testing"

	"github.com/prvlens/prvlens/internal/base/hardware"
	"github.com/prvlens/prvlens/trace"
)

func rank(host string, threads int, cores ...int) trace.Hardware {
	return trace.Hardware{Host: host, CPU: "X", Cores: cores, Threads: threads}
}

func TestCautions(t *testing.T) {
	busy, other := rank("a", 1, 0), rank("b", 1, 0)
	busy.OtherLoad = new(3.0)
	other.CPU = "Y"
	for want, ranks := range map[string][]trace.Hardware{
		"":                             {rank("a", 1, 0, 1), rank("a", 1, 0, 1), rank("b", 2, 0, 1), {}},
		"On a, 2 ranks shared core 4.": {rank("a", 1, 4), rank("a", 1, 4), rank("a", 1, 0, 1, 2, 3)},
		"On a, 4 threads of 1 rank shared cores 0-1, 8, and likewise on 1 other node.": {rank("a", 4, 0, 1, 8), rank("b", 4, 0)},
		"Other programs kept 3.0 cores of a busy.":                                     {busy},
		"The ranks ran on unlike CPUs: X and Y.":                                       {rank("a", 1, 0), other},
	} {
		got := hardware.Cautions(&trace.Job{Ranks: ranks, ClockError: new(int64(5000))})
		if want == "" && len(got) > 0 || want != "" && !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestClocksThatNothingChecksGetACaution(t *testing.T) {
	job := &trace.Job{Ranks: []trace.Hardware{rank("a", 1, 0), rank("b", 1, 0)}}
	if len(hardware.Cautions(job)) != 1 || len(hardware.Disturbances(job)) != 0 || len(hardware.Cautions(nil)) != 0 {
		t.Errorf("got %q", hardware.Cautions(job))
	}
}
