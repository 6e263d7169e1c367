package diagnosis

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"gonum.org/v1/gonum/floats"

	"github.com/prvlens/prvlens/internal/app/diagnosis/costs"
	"github.com/prvlens/prvlens/internal/app/diagnosis/devices"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// Each script has some steps of one length, in microseconds.
const steps, stepLength = 4, 100_000

// inSteps has each step written from its begin.
func inSteps(write func(r *rankScript, at int64)) func(*rankScript) {
	return func(r *rankScript) {
		for step := range steps {
			at := int64(step) * stepLength
			r.step(step, at, at+stepLength)
			write(r, at)
		}
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

func firstFinding(t *testing.T, r *Report, pattern string) Finding {
	t.Helper()
	if r.Healthy || len(r.Findings) == 0 || r.Findings[0].Pattern != pattern {
		t.Fatalf("want %s first; the verdict is %q, and the findings are %+v", pattern, r.Verdict, r.Findings)
	}
	return r.Findings[0]
}

func TestStreamsOfExtraeAreOneBusyGPU(t *testing.T) {
	r := whole(t, openCase(t, "cuda-4streams"))
	near(t, "the GPUs' efficiency", *r.Devices.Parallel, 0.96, 0.005)
	near(t, "the host's time in calls", r.Time[run.Device], 0.97, 0.01)
	near(t, "MPI's efficiency", *r.Efficiency.MPI.Parallel, 0.99, 0.01)
	near(t, "the product of the host's factors", *r.Efficiency.MPI.Parallel**r.Efficiency.Offload, *r.Efficiency.Parallel, 0.002)
	if !r.Healthy || len(r.Devices.ByDevice) != 2 {
		t.Errorf("got %q, and %d devices", r.Verdict, len(r.Devices.ByDevice))
	}
}

func TestIdleGPUIsNotHealthy(t *testing.T) {
	r := whole(t, open(t, tracetest.Path("testdata/otf2/gpu-idle")))
	near(t, "the GPUs' efficiency", *r.Devices.Parallel, 0.01, 0.001)
	if r.Healthy {
		t.Error(r.Verdict)
	}
}

func TestWhyAGPUIsIdle(t *testing.T) {
	for _, c := range []struct {
		pattern string
		share   devices.Share
		want    float64
		words   []string
		write   func(r *rankScript, at int64)
	}{
		{"gpu-late-launch", devices.LateLaunch, 0.6, []string{"in load_batch"}, func(r *rankScript, at int64) {
			r.inRange("load_batch", at+10, at+60_000)
			r.kernel("gemm", at+60_000, at+60_010, at+99_900)
			r.synchronize(at+60_020, at+99_910)
		}},
		{"gpu-small-kernels", devices.SmallKernels, 0.95, []string{"short gaps", "only 5 µs"}, func(r *rankScript, at int64) {
			for launch := at + 10; launch < at+stepLength; launch += 100 {
				r.kernel("add", launch, launch+10, launch+15)
			}
		}},
		{"gpu-synchronisation", devices.Synchronisation, 0.19, []string{"cudaStreamSynchronize (from aten::item)"}, func(r *rankScript, at int64) {
			for launch := at + 10; launch < at+stepLength; launch += 5000 {
				r.kernel("gemm", launch, launch+10, launch+4010)
				r.operator(mainThread, "aten::item", launch+15, launch+4030)
				r.synchronize(launch+20, launch+4020)
			}
		}},
		{"gpu-other-stream", devices.OtherStream, 0.2, []string{"another stream"}, func(r *rankScript, at int64) {
			const works, length, pause = 500, 160, 40
			for i := range int64(works) {
				begin := at + 20 + i*(length+pause)
				r.work("kernel", "stage", mainThread, computeStream+int(i%2), at+1+i*(launchLength+1), begin, begin+length)
			}
			r.synchronize(at+4000, at+99_990)
		}},
		{"gpu-copies", devices.Copying, 0.5, []string{"only copying", "(from aten::to)"}, func(r *rankScript, at int64) {
			r.operator(mainThread, "aten::to", at+5, at+20)
			r.work("gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", mainThread, computeStream, at+10, at+20, at+50_000)
			r.kernel("gemm", at+30, at+50_002, at+99_900)
			r.synchronize(at+40, at+99_910)
		}},
	} {
		t.Run(c.pattern, func(t *testing.T) {
			r := ofFocus(t, onOneGPU(t, inSteps(c.write)))
			near(t, c.share.Key(), r.Devices.Time[c.share], c.want, 0.02)
			f := firstFinding(t, r, c.pattern)
			near(t, "the gain", *f.Gain, c.want, 0.06)
			wantText(t, f.Text+" "+f.Why, c.words...)
		})
	}
}

func TestOneSlowLaunchIsToldFromGapsInEachStep(t *testing.T) {
	r := ofFocus(t, onOneGPU(t, func(r *rankScript) {
		r.step(0, 0, stepLength)
		r.slice("cuda_runtime", "cudaLaunchKernel", mainThread, mainThread, 10, 80_000, nil)
		r.kernel("gemm", 80_010, 80_020, stepLength)
	}))
	wantText(t, firstFinding(t, r, "gpu-late-launch").Why, "the launch itself is slow", "A single gap has 100%")

	r = ofFocus(t, onOneGPU(t, inSteps(func(r *rankScript, at int64) { r.kernel("gemm", at+60_000, at+60_010, at+99_900) })))
	if why := firstFinding(t, r, "gpu-late-launch").Why; strings.Contains(why, "single gap") || strings.Contains(why, "slow") {
		t.Error(why)
	}
}

func TestLateLaunchNamesTheWaitThatKeepsTheHostBehind(t *testing.T) {
	r := ofFocus(t, onOneGPU(t, inSteps(func(r *rankScript, at int64) {
		r.kernel("add", at+10, at+20, at+1000)
		r.kernel("gemm", at+20_000, at+20_010, at+99_900)
		r.operator(mainThread, "aten::item", at+20_015, at+99_920)
		r.synchronize(at+20_020, at+99_910)
	})))
	wantText(t, firstFinding(t, r, "gpu-late-launch").Why, "cannot launch ahead", "in cudaStreamSynchronize (from aten::item)")
}

func TestGapsAmongStreamsThatTakeTurnsAreAGain(t *testing.T) {
	const works, length, pause, first = 300, 2, 4, 2000
	const end = first + works*(length+pause)
	a := onOneGPU(t, func(r *rankScript) {
		for i := range int64(works) {
			begin := first + i*(length+pause)
			r.work("kernel", "stage", mainThread, computeStream+int(i%3), i*(launchLength+1), begin, begin+length)
		}
		r.synchronize(first-100, end)
	})
	near(t, "the gain", *firstFinding(t, ofFocus(t, a), "gpu-small-kernels").Gain, 2.0/3, 0.03)
}

// startingLate has rank 1 begin its trace some steps after rank 0. Both keep their GPUs busy.
func startingLate(by int64) func(*rankScript) {
	return func(r *rankScript) {
		at := int64(r.rank) * by * stepLength
		r.inRange("train", at, at+steps*stepLength)
		r.kernel("gemm", at+10, at+20, at+steps*stepLength)
	}
}

func TestTimeOutsideARanksTraceIsNotIdle(t *testing.T) {
	r := whole(t, capture(t, 2, []int{0, 1}, startingLate(1)))
	near(t, "the idle time", r.Devices.Time.Idle(), 0, 0.001)
	near(t, "that of one GPU", float64(r.Devices.ByDevice[1].Idle), 0, 1e5)
	wantText(t, r.Verdict, "Another 20% is not traced")

	r = whole(t, capture(t, 2, []int{0, 1}, startingLate(20)))
	wantText(t, r.Verdict, "cannot be judged", "different runs or steps")
}

func TestLaunchesWithoutWorkEndTheTraceOfAGPU(t *testing.T) {
	r := ofFocus(t, onOneGPU(t, inSteps(func(r *rankScript, at int64) {
		for launch := at + 10; launch < at+stepLength; launch += 5000 {
			if at < (steps-1)*stepLength {
				r.kernel("gemm", launch, launch+10, launch+4990)
			} else {
				r.slice("cuda_runtime", "cudaLaunchKernel", mainThread, mainThread, launch, launch+launchLength, nil)
			}
		}
	})))
	near(t, "the time that is not traced", r.Devices.Time[devices.NotTraced], 1.0/steps, 0.001)
	if r.Healthy || len(r.Findings) > 0 {
		t.Errorf("got %q, and %+v", r.Verdict, r.Findings)
	}
}

// lateRank has rank 2 come 40 ms after the others to each step's all-reduce.
func lateRank(onHost bool) func(*rankScript) {
	return inSteps(func(r *rankScript, at int64) {
		loaded, computed := at+10_000, at+50_000
		if r.rank == 2 {
			computed += 40_000
			if onHost {
				loaded += 40_000
			}
		}
		r.inRange("load_batch", at+10, loaded)
		r.kernel("gemm", loaded, loaded+10, computed)
		r.allReduce(loaded+20, computed+5, at+99_000)
		r.synchronize(loaded+30, at+99_010)
	})
}

func TestLateRankIsFollowedBack(t *testing.T) {
	for cause, words := range map[string][]string{
		"load_batch": {"Rank 2 spends longer on the host", "in load_batch"},
		"gemm":       {"Rank 2 computes longer on the GPU", "in gemm"},
	} {
		t.Run(cause, func(t *testing.T) {
			a := capture(t, 4, []int{0, 1, 2, 3}, lateRank(cause == "load_batch"))
			r := ofFocus(t, a)
			f := firstFinding(t, r, "late-rank-gpu")
			wantText(t, f.Why, words...)
			wantText(t, r.Verdict, "mostly for rank 2")
			if *f.CauseRank != 2 || !slices.Equal(f.Ranks, []int{0, 1, 3}) || *r.Focus.Iterations != steps {
				t.Errorf("got %+v", f)
			}
			near(t, "the gain", *f.Gain, 0.4, 0.01)
			near(t, "the waiting of rank 0", r.WaitingByRank[0], steps*0.04, 0.001)
			near(t, "that of its GPU", float64(r.Devices.ByDevice[0].Waiting), steps*40e6, 1e6)

			// The critical path goes from the late rank's host to its GPU.
			onPath := map[string]float64{}
			for _, function := range r.Critical {
				onPath[function.Name] = function.Share
			}
			near(t, "the path's share of both", onPath["load_batch"]+onPath["gemm"], 0.9, 0.01)
			if onPath[cause] < 0.49 {
				t.Errorf("the critical path has %v", onPath)
			}
		})
	}
}

func TestHiddenWaitingIsNoLoss(t *testing.T) {
	r := ofFocus(t, capture(t, 2, []int{0, 1}, inSteps(func(r *rankScript, at int64) {
		r.kernel("gemm", at+10, at+20, at+99_000)
		r.allReduce(at+20+int64(r.rank)*40_000, at+30+int64(r.rank)*40_000, at+50_000)
		r.synchronize(at+60_000, at+99_010)
	})))
	use := r.Devices.ByDevice[0]
	if !r.Healthy || use.Overlap != use.Communication || use.Waiting != steps*40e6 {
		t.Errorf("got %q, and %+v", r.Verdict, use)
	}
}

func TestCollectivesThatDoNotOverlapAreNotMatched(t *testing.T) {
	// The capture of rank 9 lacks the first step, so order alone would match each call with the one before.
	a := capture(t, 128, []int{5, 9}, inSteps(func(r *rankScript, at int64) {
		switch {
		case r.rank == 5:
			r.allReduce(at+10, at+20, at+50_000)
		case at > 0:
			r.allReduce(at+30_010, at+30_020, at+50_000)
		}
	}))
	r := whole(t, a)
	near(t, "the waiting of rank 5", r.WaitingByRank[5], (steps-1)*0.03, 1e-6)
	if r.WaitingByRank[9] != 0 || r.Devices.ByDevice[1].Rank != 9 || r.Healthy {
		t.Errorf("got %q, and %v", r.Verdict, r.WaitingByRank)
	}
	wantText(t, strings.Join(r.Notes, "\n"), "2 of 128 ranks", "1 of the 7 calls")
	for _, f := range r.Findings {
		if f.Pattern == "late-rank-gpu" {
			wantText(t, f.Text, "rank 5 waits", "for rank 9")
		}
	}
}

func TestHelperDoesTheMainThreadsWork(t *testing.T) {
	r := ofFocus(t, onOneGPU(t, inSteps(func(r *rankScript, at int64) {
		r.operator(mainThread, "aten::ones_like", at+10, at+100)
		r.operator(helperThread, "SlowBackward", at+150, at+80_000)
		r.operator(helperThread, "MmBackward", at+80_010, at+80_100)
		r.work("kernel", "gemm", helperThread, computeStream, at+80_050, at+80_060, at+99_000)
		r.synchronize(at+80_200, at+99_010)
	})))
	wantText(t, firstFinding(t, r, "gpu-late-launch").Why, "in SlowBackward")
	near(t, "the host's computation", r.Time[run.Useful], 0.81, 0.01)
	if r.Critical[0].Name != "SlowBackward" {
		t.Errorf("the critical path is %+v", r.Critical)
	}
}

func TestLateRankOfGloo(t *testing.T) {
	r := ofFocus(t, open(t, tracetest.Path("testdata/traces/kineto-gloo-4")))
	f := firstFinding(t, r, "late-rank")
	wantText(t, f.Why, "load_batch")
	if *f.CauseRank != 2 || r.Devices != nil {
		t.Errorf("got %+v", f)
	}
	// Rank 2 sleeps 100 ms longer in each of four steps.
	near(t, "the waiting of rank 0", r.WaitingByRank[0], 0.4, 0.02)
	near(t, "the share of waiting", r.Time[run.Waiting], 0.45, 0.05)
}

func TestWithoutARangeGPUsAreJudgedFromTheirFirstWork(t *testing.T) {
	a := onOneGPU(t, func(r *rankScript) {
		r.step(0, 0, stepLength)
		r.kernel("gemm", 60_000, 60_010, 99_900)
	})
	r := must(a.Report(t.Context(), NoRange))
	near(t, "the efficiency while the GPU is active", *r.Devices.Parallel, 1, 1e-9)
	near(t, "that over the step", *r.Focus.Efficiency.Devices.Parallel, 0.4, 0.01)
	wantText(t, r.Verdict, "from the first work of a GPU to the last")
	if r.Healthy {
		t.Error(r.Verdict)
	}
}

// writeAtRandom writes what no profiler should: work before its launch, slices that cross, and ranks that disagree.
func writeAtRandom(r *rankScript, random *rand.Rand) {
	span := func() (from, to int64) {
		from = random.Int64N(stepLength)
		return from, from + random.Int64N(1<<random.IntN(16))
	}
	r.step(0, 0, stepLength)
	for range random.IntN(60) {
		from, to := span()
		launch := max(0, from+20-random.Int64N(1<<random.IntN(16)))
		thread := mainThread + random.IntN(2)
		switch random.IntN(7) {
		case 0:
			r.allReduce(launch, from, to)
		case 1:
			r.work("gpu_memcpy", "Memcpy DtoH", thread, computeStream, launch, from, to)
		case 2:
			r.synchronize(from, to)
		case 3:
			r.operator(thread, "aten::mm", from, to)
		case 4:
			r.slice("user_annotation", "gloo:all_reduce", mainThread, thread, from, to, nil)
		default:
			r.work("kernel", "gemm", thread, computeStream+random.IntN(3), launch, from, to)
		}
	}
}

func TestAnyCaptureIsAccountedFor(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		a := capture(t, 3, []int{0, 1, 2}, func(r *rankScript) { writeAtRandom(r, random) })
		s := trace.Span{From: random.Int64N(a.End / 2), To: a.End - random.Int64N(a.End/2)}
		r := must(a.Report(t.Context(), s))
		near(t, fmt.Sprint("the host's shares, with the seed ", seed), floats.Sum(r.Time[:]), 1, 1e-9)
		for _, use := range r.Devices.ByDevice {
			near(t, fmt.Sprint("a GPU's shares, with the seed ", seed), floats.Sum(use.Time[:]), 1, 1e-9)
			near(t, "its idle time", use.Time.Idle(), float64(use.Idle)/float64(s.Duration()), 1e-9)
			if slices.Min(use.Time[:]) < 0 || use.Waiting > use.Communication || use.Busy < use.Compute+use.Communication-use.Overlap {
				t.Errorf("the seed %d gives %+v", seed, use)
			}
		}
		var onPath float64
		for _, function := range r.Critical {
			onPath += function.Share
		}
		if onPath > 1+1e-9 {
			t.Errorf("the seed %d gives a critical path of %v of the range", seed, onPath)
		}
		must(costs.Of(t.Context(), a.Analysis, s))
		must(a.At(t.Context(), s.From))
	}
}

// Nsight Systems shows the calls of the C library in which both threads sleep.
func TestMainThreadThatIsBlockedForItsHelper(t *testing.T) {
	const records = `#Paraver (01/01/2026 at 00:00):100000:0:1:1(3:1)
1:0:1:1:1:0:100:1
1:0:1:1:1:100:90100:5
1:0:1:1:1:90100:100000:1
2:0:1:1:1:100:66400000:1
2:0:1:1:1:90100:66400000:0
2:0:1:1:2:0:66400000:1
2:0:1:1:2:150:66400000:0:9600:1
1:0:1:1:2:150:90050:1
2:0:1:1:2:90000:63000000:1
2:0:1:1:2:90010:63000000:0
2:0:1:1:2:90050:9600:0:66400000:1
2:0:1:1:2:100000:66400000:0
3:0:1:1:2:90000:90000:0:1:1:3:90020:90020:0:55001
2:0:1:1:3:90020:63000006:1
2:0:1:1:3:100000:63000006:0
`
	labels := ""
	for _, line := range []string{"66400000 OS Runtime Calls\nVALUES\n1 pthread_cond_wait", "9600 NVTX ranges\nVALUES\n1 backward",
		"63000000 CUDA library call\nVALUES\n1 cudaLaunchKernel", "63000006 CUDA kernel\nVALUES\n1 gemm"} {
		labels += "EVENT_TYPE\n0 " + line + "\n\n"
	}
	const names = "LEVEL APPL SIZE 1\nProfiler's capture\n\nLEVEL THREAD SIZE 3\nmain\nautograd\nrank 0, GPU 0 stream 7\n"
	files := fstest.MapFS{"t.prv": {Data: []byte(records)}, "t.pcf": {Data: []byte(labels)}, "t.row": {Data: []byte(names)}}
	r := whole(t, must(Analyze(t.Context(), must(parser.OpenFS(t.Context(), files, "t.prv", parser.Options{})))))
	wantText(t, firstFinding(t, r, "gpu-late-launch").Why, "in backward")
	if len(r.Findings) > 1 || r.Time[run.Waiting] > 0 {
		t.Errorf("the waiting is %v, and the findings are %+v", r.Time[run.Waiting], r.Findings)
	}
}

func TestMPIInACaptureThatLacksRanksMayBeWaiting(t *testing.T) {
	records := "#Paraver (01/01/2026 at 00:00):1000:0:1:2(1:1,1:1)\n"
	for task := 1; task <= 2; task++ {
		records += fmt.Sprintf("1:0:1:%[1]d:1:0:100:1\n1:0:1:%[1]d:1:100:1000:13\n2:0:1:%[1]d:1:100:50000002:10\n2:0:1:%[1]d:1:1000:50000002:0\n", task)
	}
	const labels = "EVENT_TYPE\n0 50000002 MPI Collective Comm\nVALUES\n10 MPI_Allreduce\n"
	for ranks, share := range map[int]run.Share{2: run.Transfer, 4: run.Unknown} {
		names := fmt.Sprintf("LEVEL APPL SIZE 1\nProfiler's capture of %d ranks\n", ranks)
		files := fstest.MapFS{"t.prv": {Data: []byte(records)}, "t.pcf": {Data: []byte(labels)}, "t.row": {Data: []byte(names)}}
		r := whole(t, must(Analyze(t.Context(), must(parser.OpenFS(t.Context(), files, "t.prv", parser.Options{})))))
		near(t, share.Key(), r.Time[share], 0.9, 1e-9)
		if strings.HasSuffix(r.Verdict, "The capture has only 2 of 4 ranks.") != (ranks == 4) {
			t.Error(r.Verdict)
		}
	}
}
