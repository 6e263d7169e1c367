package view_test

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis/devices"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/trace"
)

// rankFile returns a file of PyTorch's profiler whose host is traced from one microsecond to another.
func rankFile(rank, from, to int, events ...string) string {
	host := fmt.Sprintf(`{"ph": "X", "cat": "cpu_op", "name": "train", "pid": 9, "tid": 9, "ts": %d, "dur": %d}`, from, to-from)
	return fmt.Sprintf(`{"distributedInfo": {"rank": %d}, "traceEvents": [%s]}`, rank, strings.Join(append(events, host), ","))
}

func kernelOn(device, from, to int) string {
	return fmt.Sprintf(`{"ph": "X", "cat": "kernel", "name": "gemm", "pid": %d, "tid": 7, "ts": %d, "dur": %d}`, device, from, to-from)
}

// launches returns one launch in each microsecond from some on.
func launches(from, count int) string {
	var events []string
	for time := from; time < from+count; time++ {
		events = append(events, fmt.Sprintf(`{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": 9, "ts": %d, "dur": 0.5}`, time))
	}
	return strings.Join(events, ",")
}

// wantShares checks the percentages of the last GPU in the profile, in a cfg of that, and in the diagnosis.
func wantShares(t *testing.T, s *engine.Snapshot, idle, notTraced float64) {
	t.Helper()
	v := named(t, "gpu-profile", s.Info)
	got := numbers(t, s, v)
	want := fmt.Sprintf(",%v,%v,%v\n", idle, 100-idle-notTraced, notTraced)
	if !strings.HasPrefix(got, "object,Idle,Computing,Not traced\n") || !strings.Contains(got, want) {
		t.Errorf("the profile is\n%swant a row with %s", got, want)
	}
	if loaded := numbers(t, s, saveAndLoad(t, s.Info, v)[0]); loaded != got {
		t.Errorf("it comes back from a cfg as\n%s", loaded)
	}
	uses := must(s.Diagnose(t.Context(), trace.Span{To: s.Info.End})).Devices.ByDevice
	shares := uses[len(uses)-1].Time
	if math.Round(100*shares.Idle()) != idle || math.Round(100*shares[devices.NotTraced]) != notTraced {
		t.Errorf("the diagnosis has %v", shares)
	}
}

func TestTimeThatIsNotTracedIsNotIdle(t *testing.T) {
	for name, c := range map[string]struct {
		file            string
		idle, notTraced float64
	}{
		"a late start":          {rankFile(1, 140, 200, kernelOn(0, 150, 190)), 20, 40},
		"work outside the host": {rankFile(1, 130, 160, kernelOn(0, 110, 120), kernelOn(0, 170, 180)), 50, 30},
		"work after the host":   {rankFile(1, 110, 130, kernelOn(0, 170, 180)), 60, 30},
		"a full buffer":         {rankFile(1, 100, 200, launches(101, 1), kernelOn(0, 110, 150), launches(160, 10)), 10, 50},
		"a few more launches":   {rankFile(1, 100, 190, launches(101, 1), kernelOn(0, 110, 150), launches(160, 9)), 50, 10},
		"two GPUs":              {rankFile(1, 140, 200, kernelOn(0, 150, 190), kernelOn(1, 150, 160)), 50, 40},
	} {
		t.Run(name, func(t *testing.T) {
			path := write(t, "a.json", rankFile(0, 100, 200, kernelOn(0, 100, 200)))
			writeBeside(t, path, ".b.json", c.file)
			wantShares(t, load(t, filepath.Dir(path)), c.idle, c.notTraced)
		})
	}
}

func TestTimeWithTracingOffIsNotIdle(t *testing.T) {
	path := write(t, "off.prv", "#Paraver (01/02/2020 at 10:00):1000_ns:1(1):1:1(2:1)\n"+
		"1:1:1:1:1:0:500:1\n1:1:1:1:2:100:400:1\n1:1:1:1:1:500:700:14\n1:1:1:1:1:700:1000:1\n")
	writeBeside(t, path, ".row", "LEVEL THREAD SIZE 2\nTHREAD 1.1.1\nCUDA-D1.S1-node\n")
	wantShares(t, load(t, path), 50, 20)
}
