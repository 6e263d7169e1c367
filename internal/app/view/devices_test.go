package view_test

import (
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

func TestACaptureOpensOnItsDevices(t *testing.T) {
	s := load(t, tracetest.Capture(t, 2))
	want := "gpu-activity kernels-and-calls call-stack allocated-memory kernel-profile gpu-profile"
	if got := strings.Join(names(view.Defaults(s.Info)), " "); got != want {
		t.Errorf("it opens with %s, want %s", got, want)
	}
	if offered := names(view.Offers(s.Info)); slices.Contains(offered, "message-matrix") {
		t.Errorf("launches pass for messages: %q", offered)
	}
}

func TestViewsHaveOnlyTheRowsThatHoldSomething(t *testing.T) {
	s := load(t, tracetest.Capture(t, 2))
	for name, want := range map[string][]int{
		"gpu-activity":      nil,
		"kernels-and-calls": {0, 1, 2, 4, 5, 6},
		"kernels":           {1, 2, 5, 6},
		"copy-sizes":        {2, 6},
		"allocated-memory":  {3, 7},
		"event(63200000)":   {3, 7},
		"call-stack":        {0, 4},
		"useful-duration":   {0, 4},
		"states":            {0, 1, 2, 4, 5, 6},
	} {
		if got := named(t, name, s.Info).Rows; !slices.Equal(got, want) {
			t.Errorf("%s has the rows %v, want %v", name, got, want)
		}
	}
}

func TestTablesOfDevices(t *testing.T) {
	s := load(t, tracetest.Capture(t, 2))
	const header = "name,time,share,count,mean,shortest,longest\n"
	for name, want := range map[string]string{
		"kernel-profile": header + `"` + tracetest.AddKernel + `",0.6,50,4,0.15,0.1,0.2` + "\n" +
			"ncclDevKernel_AllReduce,0.4,33.333333333333336,2,0.2,0.2,0.2\n" +
			`"` + tracetest.FillKernel + `",0.2,16.666666666666668,2,0.1,0.1,0.1` + "\n",
		"kernels-by-range":    header + "(in no range),0.6,50,4,0.15,0.1,0.2\nforward,0.6,50,4,0.15,0.1,0.2\n",
		"kernels-by-operator": header + "(in no operator),0.6,50,4,0.15,0.1,0.2\naten::add,0.6,50,4,0.15,0.1,0.2\n",
		"copy-profile":        "name,time,share,count,mean,bytes,bandwidth\n[CUDA memcpy Host-to-Device],0.1,100,2,0.05,8000,80000000000\n",
		"slice-profile":       "name,time,share,count,mean\naten::add,0.5,62.5,2,0.25\nforward,0.3,37.5,2,0.15\n",
		"gpu-profile":         "object,Idle,Computing,Communicating,Overlap,Copying\nrank 0,40,35,15,5,5\n",
	} {
		v := named(t, name, s.Info)
		if got := numbers(t, s, v); !strings.HasPrefix(got, want) {
			t.Errorf("%s is\n%s\nwant\n%s", name, got, want)
		}
		if got := numbers(t, s, saveAndLoad(t, s.Info, v)[0]); !strings.HasPrefix(got, want) {
			t.Errorf("%s comes back from a cfg as\n%s", name, got)
		}
	}
}

func TestAProfileCoversItsRange(t *testing.T) {
	s := load(t, tracetest.Capture(t, 1))
	v := named(t, "copy-profile", s.Info)
	v.SetRange(925, 1000)
	if got := numbers(t, s, v); !strings.Contains(got, ",0.025,100,1,0.025,2000,") {
		t.Errorf("half of the copy is\n%s", got)
	}
}

func TestPeopleReadShortNames(t *testing.T) {
	s := load(t, tracetest.Capture(t, 1))
	v := named(t, "kernel-profile", s.Info)
	var text strings.Builder
	if err := s.WriteNumbers(t.Context(), &text, &v, export.Text); err != nil {
		t.Fatal(err)
	}
	const short = "vectorized_elementwise_kernel<FillFunctor>"
	if !strings.Contains(text.String(), short+" ") {
		t.Errorf("the text is\n%s", &text)
	}
	kernels := named(t, "kernels", s.Info)
	if got := kernels.Describer(s.Info)(2); got != short {
		t.Errorf("the legend has %q", got)
	}
	if got := numbers(t, s, kernels.As(view.Histogram)); !strings.Contains(got, tracetest.FillKernel) {
		t.Errorf("the CSV of a profile has changed a name:\n%s", got)
	}
}

func TestOnlyTheTimelineOfLaunchesDrawsThem(t *testing.T) {
	s := load(t, tracetest.Capture(t, 1))
	for name, want := range map[string]int{"states": 0, "kernels-and-calls": 5} {
		v := saveAndLoad(t, s.Info, named(t, name, s.Info))[0]
		v.Style.Messages = true
		if got := must(s.Marks(t.Context(), &v.View, image.Pt(500, 100))).InView; got != want {
			t.Errorf("%s has %d lines, want %d", name, got, want)
		}
	}
}

func TestAViewFindsItsRowsInAnotherTrace(t *testing.T) {
	small, large := load(t, tracetest.Capture(t, 1)), load(t, tracetest.Capture(t, 3))
	v := named(t, "copy-sizes", small.Info)
	ported, _, err := v.Port(small.Info, large.Info)
	if want := []int{2, 6, 10}; err != nil || !slices.Equal(ported.Rows, want) {
		t.Errorf("the rows are %v, want %v: %v", ported.Rows, want, err)
	}
}

func TestStreamsWithOnlyStates(t *testing.T) {
	path := write(t, "states.prv", "#Paraver (01/02/2020 at 10:00):1000_ns:1(1):1:1(2:1)\n1:1:1:1:1:0:1000:1\n1:1:1:1:2:100:400:1\n1:1:1:1:2:400:500:17\n")
	writeBeside(t, path, ".row", "LEVEL THREAD SIZE 2\nTHREAD 1.1.1\nCUDA-D1.S1-node\n")
	s := load(t, path)
	if got := strings.Join(names(view.Defaults(s.Info)), " "); got != "gpu-activity states gpu-profile" {
		t.Errorf("it opens with %s", got)
	}
	if got := numbers(t, s, named(t, "gpu-profile", s.Info)); !strings.HasPrefix(got, "object,Idle,Computing,Copying\nTASK 1.1,60,30,10\n") {
		t.Errorf("the profile is\n%s", got)
	}
	if facts := must(s.CountedFacts(t.Context())); facts.Kernels != 1 || facts.KernelTime != 300 {
		t.Errorf("it has %+v", facts.DeviceWork)
	}
}

func TestInfoCountsKernelsAndLaunches(t *testing.T) {
	facts := must(load(t, tracetest.Capture(t, 2)).CountedFacts(t.Context()))
	if facts.Kernels != 8 || facts.KernelTime != 1200 || facts.Launches != 10 || facts.Messages != 0 {
		t.Errorf("it has %+v and %d messages", facts.DeviceWork, facts.Messages)
	}
}

func TestABriefCallShowsAndCanBePicked(t *testing.T) {
	s := load(t, tracetest.Capture(t, 1))
	v := named(t, "kernels-and-calls", s.Info)
	frame := must(s.Exact(t.Context(), &v.View, image.Pt(10, 30))).Frame // A call fills a fifth of a pixel.
	details := must(s.Inspect(t.Context(), &v.View, frame.Probe(&v.View, 0, 280)))
	if got := v.Describe(s.Info, details); got != "cudaLaunchKernel" || details.Burst.Begin != 200 {
		t.Errorf("the pixel has %s, at %d", got, details.Burst.Begin)
	}
}

func TestSizesHaveUnits(t *testing.T) {
	s := load(t, tracetest.Capture(t, 1))
	for name, want := range map[string]string{"allocated-memory": "4 kB", "copy-sizes": "4 kB", "event(9101)": "4,000"} {
		v := named(t, name, s.Info)
		if got := v.Describer(s.Info)(4000); got != want {
			t.Errorf("%s writes %s, want %s", name, got, want)
		}
	}
}
