package producer

import (
	"reflect"
	"testing"

	"github.com/prvlens/prvlens/trace"
)

func labelled(eventType uint32, label string, values map[int64]string) *trace.Labels {
	return &trace.Labels{Types: map[uint32]trace.EventType{eventType: {Label: label, Values: values}}}
}

func TestRoles(t *testing.T) {
	for _, c := range []struct {
		eventType uint32
		label     string
		role      trace.Role
		detail    Detail
	}{
		{50000002, "", trace.RoleMPICall, NoDetail},
		{25, "MPI function of the RUNNING thread", trace.RoleMPICall, NoDetail},
		{25, "DPOPS_512", trace.RoleNone, NoDetail},
		{11, "nOS-V task type of the RUNNING thread", trace.RoleTask, RuntimeTask},
		{8000000, "", trace.RoleTask, RuntimeTask},
		{60018, "OpenMP executed task", trace.RoleTask, OpenMPTask},
		{60018, "My solver's phase", trace.RoleNone, NoDetail},
		{63000007, "NCCL kernel", trace.RoleKernel, Communication},
		{63000008, "CUDA Graphs Exec name", trace.RoleKernel, Graph},
		{63000008, "CUDA stream", trace.RoleNone, NoDetail},
		{63100002, "Operator", trace.RoleFunction, Operator},
		{63100002, "My phase", trace.RoleNone, NoDetail},
		{63100040, "Step", trace.RoleIteration, NoDetail},
		{9600, "NVTX ranges", trace.RoleFunction, UserFunction},
		{63000007, "CUDA kernel source code line", trace.RoleNone, NoDetail},
		{63000001, "CUDA library call", trace.RoleDeviceCall, NoDetail},
		{63000001, "CUDA memcpy kernel", trace.RoleCopy, NoDetail},
		{42000059, "", trace.RoleCounter, Cycles},
		{42000060, "Total cycles (Total cycles)", trace.RoleCounter, Cycles},
		{42000060, "PAPI_LST_INS [L/S completed]", trace.RoleCounter, NoDetail},
		{43000050, "Absolute PAPI_TOT_INS", trace.RoleNone, NoDetail},
		{50000301, "Elapsed time in MPI_Iprobe", trace.RoleArgument, TimeInPolls},
		{50000301, "Elapsed time outside MPI_Iprobe", trace.RoleNone, NoDetail},
		{1000, "Iteration", trace.RoleIteration, NoDetail},
		{7, "Time step", trace.RoleIteration, NoDetail},
		{3, "ITER_TIME_SEC", trace.RoleNone, NoDetail},
	} {
		got := Lookup(labelled(c.eventType, c.label, nil), c.eventType)
		if got.Role != c.role || got.Detail != c.detail {
			t.Errorf("%d %q has role %d and detail %d, want %d and %d", c.eventType, c.label, got.Role, got.Detail, c.role, c.detail)
		}
	}
}

func TestLevelsOfAStack(t *testing.T) {
	third := Lookup(new(trace.Labels), 70000003)
	if third.Level != 2 || third.LineType != 80000003 {
		t.Errorf("got %+v", third)
	}
}

func TestKindsOfRows(t *testing.T) {
	names := []string{"THREAD 1.1.1", "CUDA-D2.S1-node", "GPU_3fa9.1", "STREAM rank 0 CUDA[1:7]", "Metrics GPU3", "METRICS power"}
	info := &trace.Info{Objects: trace.Objects{FirstTask: []int{0, 1}, FirstThread: []int{0, len(names)}}}
	info.Names[trace.Thread] = names
	Describe(info)
	want := []trace.Row{
		{Kind: trace.HostThread},
		{Kind: trace.DeviceStream, Device: 2},
		{Kind: trace.DeviceStream},
		{Kind: trace.DeviceStream, Device: 1},
		{Kind: trace.MetricsOnly, Device: 3},
		{Kind: trace.MetricsOnly},
	}
	if !reflect.DeepEqual(info.Rows, want) {
		t.Errorf("got %v, want %v", info.Rows, want)
	}
	if kind := LinkKind(info, &trace.Message{From: 0, To: 1}); kind != trace.LinkLaunch {
		t.Errorf("a message to a stream is of kind %d", kind)
	}
}

func TestFunctionNames(t *testing.T) {
	for label, want := range map[string]string{
		"main ": "main",
		"__libc_s..all_main [__libc_start_call_main]": "__libc_start_call_main",
		"Solver::step [Solver::step(int, double*)]":   "Solver::step(int, double*)",
		"Grid [void Grid<3>::relax(double (&) [3])]":  "void Grid<3>::relax(double (&) [3])",
		"__deck_M..ead_deck [__deck_MOD_read_deck]":   "deck::read_deck",
		"__ocean_MOD_advance._omp_fn.0":               "ocean::advance._omp_fn.0",
		"ocean_mp_advance_":                           "ocean::advance",
		"_QMoceanPadvance":                            "ocean::advance",
		"_ZN6Solver4stepEi":                           "Solver::step(int)",
		"phase [2]":                                   "phase [2]",
		"?? ":                                         "",
		"_NOT_Found":                                  "",
	} {
		got, resolved := FunctionName(labelled(1, "", map[int64]string{5: label}), 1, 5)
		if !resolved {
			got = ""
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", label, got, want)
		}
	}
}

func TestSourceLines(t *testing.T) {
	for label, want := range map[string]Line{
		"24 (solve.c, app)": {File: "solve.c", Number: 24},
		"24 (solve.c)":      {File: "solve.c", Number: 24},
		"7 (a_v..e.c, app) [7 (a_very_long_name.c, app)]":    {File: "a_very_long_name.c", Number: 7},
		"solve.c:24 [/my src/solve.c:24, /bin/app]":          {File: "solve.c", Number: 24, Folder: "/my src/"},
		"a_very_l..ame.c:7 [/src/a_very_long_name.c:7, app]": {File: "a_very_long_name.c", Number: 7, Folder: "/src/"},
		"solve.c:24": {File: "solve.c", Number: 24},
		"Unresolved:0 [/home/me/src/Unresolved:0, /home/a.out]": {},
		"??:3 [??:3, app]": {},
		"0 (_NOT_Found)":   {},
	} {
		if got := SourceLine(labelled(1, "", map[int64]string{5: label}), 1, 5); got != want {
			t.Errorf("%q gives %#v, want %#v", label, got, want)
		}
	}
}

func TestNamesOfACapture(t *testing.T) {
	task := RankName(34)
	stream := StreamName(task, 2, 7)
	info := &trace.Info{Objects: trace.Objects{FirstTask: []int{0, 1}, FirstThread: []int{0, 4}}}
	info.Names[trace.Application] = []string{CaptureName(128)}
	info.Names[trace.Task] = []string{task}
	info.Names[trace.Thread] = []string{HostThreadName(task, "python"), stream, LaneName(stream, 2), CountersName(task)}
	Describe(info)
	want := []trace.Row{{}, {Kind: trace.DeviceStream, Device: 2}, {Kind: trace.DeviceStream, Device: 2}, {Kind: trace.MetricsOnly}}
	if !reflect.DeepEqual(info.Rows, want) {
		t.Errorf("got the rows %v, want %v", info.Rows, want)
	}
	if ranks, isCapture := Capture(&info.Objects); ranks != 128 || !isCapture {
		t.Errorf("Capture gives %d and %v", ranks, isCapture)
	}
	if rank := RankOf(&info.Objects, 0); rank != 34 {
		t.Errorf("got rank %d", rank)
	}
	if IsLane(&info.Objects, 1) || !IsLane(&info.Objects, 2) {
		t.Error("only the third row is a lane")
	}
}
