package parser_test

import (
	"fmt"
	"testing"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
)

// These tests check that the translated records say what the program did.

func openTestArchive(t *testing.T, name string) *trace.Trace {
	t.Helper()
	tr := mustOpenPath(t, tracetest.Path("testdata/otf2/"+name))
	wantLines(t, tr.Warnings)
	return tr
}

func TestMessagesOffMPIAreKept(t *testing.T) {
	wantLines(t, messagesOf(t, openTestArchive(t, "flow")), "3:1:1:1:1:1000000:1000000:2:1:2:1:5000000:5000000:0:7")

	// Outside MPI a rank is a thread, so two threads of one process do not share a channel.
	a := newArchive(false, 3)
	a.define(defGroup, 7, text(""), byte(0), 3, locationID(0, 0), locationID(0, 1), locationID(0, 2), allRanks, noParadigm, 0)
	a.define(defCommunicator, 7, text("flows"), 7, nothing)
	a.event(locationID(0, 0), 10, evSend, 2, 7, 0, 100)
	a.event(locationID(0, 1), 20, evSend, 2, 7, 0, 200)
	a.event(locationID(0, 2), 30, evRecv, 1, 7, 0, 200)
	a.event(locationID(0, 2), 40, evRecv, 0, 7, 0, 100)
	tr := a.open(t)
	wantLines(t, tr.Warnings)
	wantLines(t, messagesOf(t, tr), "3:1:1:1:1:10:10:3:1:1:3:40:40:100:0", "3:2:1:1:2:20:20:3:1:1:3:30:30:200:0")
	wantLines(t, []string{fmt.Sprint(tr.Communicators)}, "[{0 1 [0]}]")
}

func TestEachMetricModeDescribesItsInterval(t *testing.T) {
	// The thread runs from 10 to 90, and samples 5, 7 and 12 at the times 20, 40 and 70.
	levelsAhead := []string{"20 43001000=5", "40 43001000=7", "70 43001000=12"}
	levelsBehind := []string{"10 43001000=5", "20 43001000=7", "40 43001000=12", "70 43001000=0"}
	differences := []string{"20 42001000=0", "40 42001000=2", "70 42001000=5"}
	amountsBehind := []string{"20 42001000=5", "40 42001000=7", "70 42001000=12"}
	amountsAhead := []string{"20 42001000=0", "40 42001000=5", "70 42001000=7", "90 42001000=12"}
	for _, test := range []struct {
		name string
		mode byte
		want []string
	}{
		{"accumulated start", 0x00, differences},
		{"accumulated point", 0x10, differences},
		{"accumulated last", 0x20, amountsBehind},
		{"accumulated next", 0x30, amountsAhead},
		{"absolute point", 0x11, levelsAhead},
		{"absolute last", 0x21, levelsBehind},
		{"absolute next", 0x31, levelsAhead},
		{"relative point", 0x12, amountsBehind},
		{"relative last", 0x22, amountsBehind},
		{"relative next", 0x32, amountsAhead},
	} {
		t.Run(test.name, func(t *testing.T) {
			a := newArchive(false, 1)
			a.define(defMember, 0, text("m"), text(""), byte(0), test.mode, unsignedValue, byte(1), 0, text(""))
			a.define(defClass, 0, byte(1), 0, byte(0))
			main := a.region("main", userCode, roleFunction, 0)
			a.event(0, 10, evEnter, main)
			a.event(0, 20, evMetric, 0, byte(1), unsignedValue, 5)
			a.event(0, 40, evMetric, 0, byte(1), unsignedValue, 7)
			a.event(0, 70, evMetric, 0, byte(1), unsignedValue, 12)
			a.event(0, 90, evLeave, main)
			wantLines(t, eventsOf(t, a.open(t), 0, 42000000, 43999999), test.want...)
		})
	}
	wantLines(t, eventsOf(t, openTestArchive(t, "metric-last"), 0, 43001000, 43001000),
		"0 43001000=100000000", "10000000 43001000=10000000", "100000000 43001000=0")
}

func TestMPICallsHaveExtraesNumbers(t *testing.T) {
	a := newArchive(false, 1)
	var want []string
	for i, call := range extrae.MPICalls {
		a.visit(0, i, i, a.region(call.Name, mpi, roleFunction, 0))
		want = append(want, fmt.Sprintf("%d %d=%s", i, call.Type, call.Name), fmt.Sprintf("%d %d=0", i, call.Type))
	}
	a.visit(0, 500, 501, a.region("MPI_Init_thread", mpi, roleFunction, 0))
	a.visit(0, 510, 511, a.region("MPI_Rget", mpi, roleFunction, 0))
	want = append(want, "500 50000003=MPI_Init", "501 50000003=0", "510 50000004=MPI_Rget", "511 50000004=0")
	wantLines(t, eventsOf(t, a.open(t), 0, 50000001, 50000005), want...)

	types := openTestArchive(t, "call-values").Labels.Types
	wantLines(t, []string{types[50000004].Values[69], types[50000003].Values[39], types[50000001].Values[117], types[50000002].Values[155], types[50000005].Values[141]},
		"MPI_Win_start", "MPI_Test", "MPI_Send_init", "MPI_Iallreduce", "MPI_File_open")
}

func TestSamplerIsNoThread(t *testing.T) {
	tr := openTestArchive(t, "sampler")
	wantLines(t, tr.Names[trace.Thread], "P, T1", "METRICS P, T0")
	wantLines(t, statesOf(t, tr, 0), "0-20000000 Running")
	wantLines(t, statesOf(t, tr, 1))
	wantLines(t, eventsOf(t, tr, 1, 0, 99999999), "0 43001000=1000000", "100000000 43001000=1000000")
}

func TestWorkerIsIdleBetweenTasks(t *testing.T) {
	a := newArchive(false, 1)
	task := a.region("build_tree", userCode, roleTask, 0)
	a.visit(0, 0, 10, task)
	a.visit(0, 50, 60, task)
	wantLines(t, statesOf(t, a.open(t), 0), "0-10 Running", "50-60 Running")
}

func TestStreamRunsOnlyInKernels(t *testing.T) {
	tr := openTestArchive(t, "gpu-idle")
	wantLines(t, tr.Names[trace.Thread][:2], "MPI Rank 0, Master thread", "STREAM MPI Rank 0, CUDA[0:7]")
	wantLines(t, statesOf(t, tr, 1), "0-1000000 Not created", "500000000-510000000 Running")
	wantLines(t, eventsOf(t, tr, 1, 60000019, 60000019), "500000000 60000019=kernel", "510000000 60000019=0")

	// A stream that is alone in its process is no main thread.
	a := newArchive(false, 0)
	a.define(defLocation, 0, text("queue"), gpuStream, 1, 0)
	a.visit(0, 0, 10, a.region("cudaSolve", cuda, roleFunction, 0))
	a.visit(0, 20, 30, a.region("[CUDA memcpy HtoD]", cuda, roleFunction, 0))
	tr = a.open(t)
	wantLines(t, tr.Names[trace.Thread], "STREAM Rank 0, queue")
	wantLines(t, statesOf(t, tr, 0), "0-10 Running", "20-30 Memory transfer")
	wantLines(t, eventsOf(t, tr, 0, extrae.DeviceCall, extrae.DeviceCall))
}

func TestStateAndEventOfEachKindOfRegion(t *testing.T) {
	for _, test := range []struct {
		name           string
		paradigm, role byte
		state          string
		construct      string // It is the event, other than those of a function, that the entry writes.
	}{
		{"cudaDeviceSynchronize", cuda, roleWrapper, "Synchronization", "63900001=Wait"},
		{"DEVICE SYNCHRONIZE", cuda, roleImplicitBarrier, "Synchronization", "63900001=Wait"},
		{"cuMemcpyHtoD_v2", cuda, roleFunction, "Memory transfer", "63900001=Transfer"},
		{"cudaMalloc", cuda, roleAllocate, "Others", "63900001=Other"},
		{"hipLaunchKernel", userCode, roleFunction, "Others", "63900001=Other"},
		{"hipSolver", compiled, roleFunction, "Running", ""},
		{"synchronize_halo", userCode, roleFunction, "Running", ""},
		{"fwrite", noParadigm, roleFileIO, "I/O", ""},
		{"!$omp atomic @a.c:1", openMP, roleAtomic, "Synchronization", ""},
		{"!$omp critical @a.c:1", openMP, roleCritical, "Synchronization", "60000007=Lock"},
		{"!$omp ordered @a.c:1", openMP, roleOrdered, "Synchronization", "60000033=Waiting to enter"},
		{"!$omp taskwait @a.c:1", openMP, roleTaskWait, "Synchronization", "60000022=Begin"},
		{"!$omp taskwait @a.c:2", openMP, roleBarrier, "Synchronization", "60000022=Begin"},
		{"!$omp taskgroup @a.c:1", openMP, roleBarrier, "Synchronization", "60000025=End"},
		{"!$omp barrier @a.c:1", openMP, roleBarrier, "Synchronization", "60000005=Begin"},
		{"TRACE BUFFER FLUSH", measuring, roleArtificial, "I/O", "40000003=Begin"},
		{"MEASUREMENT OFF", userCode, roleArtificial, "Tracing Disabled", "40000012=0"},
	} {
		t.Run(test.name, func(t *testing.T) {
			a := newArchive(false, 1)
			a.visit(0, 0, 10, a.region(test.name, test.paradigm, test.role, 0))
			tr := a.open(t)
			wantLines(t, statesOf(t, tr, 0), "0-10 "+test.state)
			construct := ""
			for _, line := range eventsOf(t, tr, 0, extrae.Flush, extrae.DeviceCall) {
				if line[0] == '0' && line != "0 60000019="+test.name {
					construct += line[len("0 "):]
				}
			}
			if construct != test.construct {
				t.Errorf("the entry writes %q, want %q", construct, test.construct)
			}
		})
	}
	wantLines(t, statesOf(t, openTestArchive(t, "acc-wait"), 0)[2:3], "100000000-997000000 Synchronization")
	wantLines(t, statesOf(t, openTestArchive(t, "io-metadata"), 0)[2:3], "100000000-997000000 I/O")
}

func TestTaskInABarrierRuns(t *testing.T) {
	tr := openTestArchive(t, "task-barrier")
	wantLines(t, statesOf(t, tr, 0), "0-10000000 Running", "10000000-20000000 Running", "20000000-80000000 Running", "80000000-100000000 Running")
	wantLines(t, statesOf(t, tr, 1), "0-10000000 Running", "10000000-40000000 Running", "40000000-100000000 Synchronization")
	wantLines(t, eventsOf(t, tr, 1, 60000001, 60000099),
		"0 60000018=!$omp parallel @a.c:1", "10000000 60000018=0", "10000000 60000023=!$omp task @a.c:5", "40000000 60000023=0")
}

func TestOnlyTheLastBarrierOfARegionIsItsJoin(t *testing.T) {
	const tasks = 20000 // The join is longer than the window in which a file is read.
	a := newArchive(false, 1)
	parallel := a.region("parallel", openMP, roleParallel, 0)
	loop := a.region("for", openMP, roleLoop, 0)
	barrier := a.region("implicit barrier", openMP, roleImplicitBarrier, 0)
	task := a.region("task", openMP, roleTask, 0)
	a.event(0, 0, evEnter, parallel)
	a.event(0, 10, evEnter, loop)
	a.visit(0, 20, 30, barrier)
	a.event(0, 30, evLeave, loop)
	a.event(0, 40, evEnter, loop)
	a.event(0, 50, evEnter, barrier)
	for i := range tasks {
		a.visit(0, 100+2*i, 101+2*i, task)
	}
	a.event(0, 50000, evLeave, barrier)
	a.event(0, 50001, evLeave, loop)
	a.event(0, 50002, evLeave, parallel)
	tr := a.open(t)
	wantLines(t, tr.Warnings)
	wantLines(t, eventsOf(t, tr, 0, 60000016, 60000019), "0 60000018=parallel",
		"10 60000019=for", "20 60000016=Join (w wait)", "30 60000016=0", "30 60000019=0",
		"40 60000019=for", "50 60000019=0", "50 60000018=0")
	if got := len(eventsOf(t, tr, 0, 60000023, 60000023)); got != 2*tasks {
		t.Errorf("got %d events of tasks, want %d", got, 2*tasks)
	}
}

func TestCreatorDoesNotVisitAThreadsFunction(t *testing.T) {
	a := newArchive(false, 2)
	created := locationID(0, 1)
	a.visit(0, 0, 10, a.region("pthread_create", pthreads, roleThreadCreate, 0))
	a.event(created, 5, evThreadBegin, 0, 1)
	a.visit(created, 6, 50, a.region("work", userCode, roleFunction, 0))
	a.event(created, 51, evThreadEnd, 0, 1)
	tr := a.open(t)
	wantLines(t, eventsOf(t, tr, 0, 60000018, 60000023), "0 60000019=pthread_create", "10 60000019=0")
	wantLines(t, eventsOf(t, tr, 1, 60000018, 60000023), "6 60000019=work", "50 60000019=0")
	wantLines(t, statesOf(t, tr, 1), "0-5 Not created", "5-51 Running")
}
