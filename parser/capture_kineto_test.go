package parser_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

// trainingStep has what PyTorch writes of one step, in no order.
func trainingStep() []string {
	return []string{
		onStream("kernel", "gemm", 130, 20, `"device": 1, "stream": 7, "correlation": 5, "grid": [4, 2, 1], "block": [64, 1, 1], "shared memory": 400`),
		`{"ph": "X", "cat": "cpu_op", "name": "backward", "pid": 10, "tid": 9, "ts": 150, "dur": 10}`,
		onHost("cuda_runtime", "cudaLaunchKernel", 112, 4, `"correlation": 5, "cbid": 211`),
		onHost("cuda_driver", "cuLaunchKernel", 113, 2, `"correlation": 6`),
		onHost("cpu_op", "aten::mm", 110, 10, `"External id": 3, "Input Dims": [[2, 3]], "Ev Idx": 1`),
		onHost("user_annotation", "ProfilerStep#4", 100, 100, ""),
		onHost("user_annotation", "forward", 110, 10, ""),
		onHost("cuda_runtime", "cudaMemcpyAsync", 160, 5, `"correlation": 8`),
		onStream("gpu_memcpy", "Memcpy DtoH (Device -> Pageable)", 159, 3, `"correlation": 8, "bytes": 4096`),
		onHost("cuda_runtime", "cudaStreamSynchronize", 170, 20, `"correlation": 9`),
		onStream("cuda_sync", "Stream Sync", 171, 18, `"correlation": 9`),
		onStream("gpu_user_annotation", "forward", 130, 20, ""),
		`{"ph": "s", "cat": "ac2g", "name": "ac2g", "id": 5, "pid": 10, "tid": 10, "ts": 112}`,
		`{"ph": "f", "cat": "ac2g", "name": "ac2g", "id": 5, "pid": 1, "tid": 7, "ts": 130, "bp": "e"}`,
		`{"ph": "X", "cat": "Trace", "name": "PyTorch Profiler (0)", "pid": "Spans", "tid": "PyTorch Profiler", "ts": 1, "dur": 999}`,
		`{"ph": "i", "name": "Record Window End", "pid": "", "tid": "", "ts": 1000}`,
		`{"ph": "i", "name": "[memory]", "pid": 10, "tid": 10, "ts": 111, "args": {"Device Type": 1, "Device Id": 1, "Bytes": 8, "Total Allocated": 24, "Total Reserved": 64}}`,
		`{"ph": "M", "name": "thread_name", "pid": 10, "tid": "10", "args": {"name": "thread 10 (python)"}}`,
		`{"ph": "M", "name": "thread_name", "pid": 1, "tid": 7, "args": {"name": "stream 7 "}}`,
	}
}

func TestKinetoStep(t *testing.T) {
	tr := mustOpenJSON(t, kinetoFile(2, trainingStep()...))
	wantLines(t, tr.Warnings)
	wantLines(t, tr.Names[trace.Application], "Profiler's capture of 4 ranks")
	wantLines(t, tr.Names[trace.Thread], "rank 2, thread 10 (python)", "rank 2, thread 9", "rank 2, GPU 1 stream 7", "rank 2, counters")
	const host, helper, stream, counters = 0, 1, 2, 3

	wantLines(t, outline(t, tr, host), "ProfilerStep 0-100", " forward 10-20", "  aten::mm 10-20", "   cudaLaunchKernel 12-16",
		"    cuLaunchKernel 13-15", " cudaMemcpyAsync 60-65", " cudaStreamSynchronize 70-90")
	wantLines(t, eventsOf(t, tr, host, extrae.NestedRuntimeCall, extrae.NestedRuntimeCall), "13000 63100001=cuLaunchKernel", "15000 63100001=0")
	wantLines(t, eventsOf(t, tr, host, extrae.Step, extrae.Step), "0 63100040=5", "100000 63100040=0")
	wantLines(t, statesOf(t, tr, host), "0-12000 Running", "12000-16000 Configuring accelerator", "16000-60000 Running",
		"60000-65000 Memory transfer", "65000-70000 Running", "70000-90000 Synchronization", "90000-100000 Running")
	wantLines(t, statesOf(t, tr, helper), "50000-60000 Running")
	wantLines(t, argumentsOf(t, tr, host), `{"Input Dims":[[2, 3]]}`)

	wantLines(t, outline(t, tr, stream), "gemm 30-50", "[CUDA memcpy Device-to-Host] 59-62")
	wantLines(t, statesOf(t, tr, stream), "30000-50000 Running", "59000-62000 Memory transfer")
	wantLines(t, eventsOf(t, tr, stream, extrae.FirstDimension, extrae.FirstDimension+3), "30000 9101=4", "30000 9102=2", "30000 9103=1", "30000 9104=64")
	wantLines(t, eventsOf(t, tr, stream, extrae.LaunchOperator, extrae.LaunchRange),
		"30000 63100010=aten::mm", "30000 63100011=forward", "50000 63100010=0", "50000 63100011=0", "59000 63100011=ProfilerStep", "62000 63100011=0")
	wantLines(t, argumentsOf(t, tr, stream), `{"shared memory":400}`, `{"name":"Memcpy DtoH (Device -> Pageable)"}`)
	// The copy seems to begin before its call, and still has its link.
	wantLines(t, messagesOf(t, tr), "3:0:1:1:1:12000:12000:0:1:1:3:30000:30000:0:55001", "3:0:1:1:1:60000:60000:0:1:1:3:59000:59000:4096:55002")

	const first = extrae.FirstCaptureCounter
	wantLines(t, []string{tr.Labels.Types[first].Label, tr.Labels.Types[first+1].Label}, "GPU 1 memory allocated (bytes)", "GPU 1 memory reserved (bytes)")
	wantLines(t, eventsOf(t, tr, counters, first, first+1), "11000 63200000=24", "11000 63200001=64")
}

func TestKinetoAsUsersSaveIt(t *testing.T) {
	plain := kinetoFile(2, trainingStep()...)
	backwards := trainingStep()
	slices.Reverse(backwards)
	want := mustOpenJSON(t, plain)
	for name, content := range map[string]string{
		"crlf.json":       strings.ReplaceAll(plain, "\n", "\r\n"),
		"blank.json":      "\n\n" + strings.ReplaceAll(plain, "\n", "\n\n\t") + "\n\n",
		"bom.json":        "\ufeff" + plain,
		"line.json":       strings.ReplaceAll(plain, "\n", ""),
		"capitals.JSON":   strings.NewReplacer(`"kernel"`, `"Kernel"`, `"cpu_op"`, `"CPU_OP"`, "traceEvents", "TraceEvents").Replace(plain),
		"t.json.gz":       gzipped(t, plain),
		"t.json.zst":      zstded(t, plain),
		"unpacked.gz":     plain,
		"no suffix":       plain,
		"rank-after.json": `{"traceEvents": ` + eventList(trainingStep()...) + `, "source": "] } \" [", "distributedInfo": {"world_size": 4, "rank": 2}}`,
		"backwards.json":  kinetoFile(2, backwards...),
	} {
		t.Run(name, func(t *testing.T) {
			tr, err := openNamed(t, name, content)
			check(t, err)
			wantLines(t, tr.Warnings)
			wantLines(t, tr.Names[trace.Thread], want.Names[trace.Thread]...)
			for thread := range tr.Count(trace.Thread) {
				wantLines(t, outline(t, tr, thread), outline(t, want, thread)...)
				wantLines(t, argumentsOf(t, tr, thread), argumentsOf(t, want, thread)...)
			}
		})
	}
}

func TestKinetoOf2021(t *testing.T) {
	memory := `{"ph": "i", "name": "[memory]", "pid": 10, "tid": 10, "ts": %d, "args": {"Device Type": 0, "Device Id": -1, "Bytes": %d}}`
	tr := mustOpenJSON(t, eventList(
		onHost("Operator", "ProfilerStep#1", 1623142623460100, 50, `"External id": 1`),
		onHost("Runtime", "cudaPeekAtLastError", 1623142623460110, 0, `"correlation": 2`),
		onHost("Runtime", "cudaMemsetAsync", 1623142623460110, 4, `"correlation": 3`),
		`{"ph": "X", "cat": "Memset", "name": "Memset (Device)", "pid": 0, "tid": "stream 7", "ts": 1623142623460120, "dur": 1, "args": {"correlation": 3}}`,
		fmt.Sprintf(memory, 1623142623460130, -4), fmt.Sprintf(memory, 1623142623460120, 10),
	))
	wantLines(t, tr.Names[trace.Thread], "rank 0, thread 10", "rank 0, GPU 0 stream 7", "rank 0, counters")
	wantLines(t, outline(t, tr, 0), "ProfilerStep 0-50", " cudaPeekAtLastError 10-10", " cudaMemsetAsync 10-14")
	wantLines(t, outline(t, tr, 1), "[CUDA memset] 20-21")
	wantLines(t, eventsOf(t, tr, 2, extrae.FirstCaptureCounter, extrae.FirstCaptureCounter), "20000 63200000=10", "30000 63200000=6")
	wantLines(t, []string{tr.Date}, "08/06/2021 at 08:57")
}

func TestRowOfADeviceIsNotTheMainThread(t *testing.T) {
	tr := mustOpenJSON(t, kinetoFile(0,
		`{"ph": "X", "cat": "cuda_profiler_range", "name": "gemm", "pid": 0, "tid": 0, "ts": 5, "dur": 1}`, onHost("cpu_op", "a", 1, 2, ""),
	))
	wantLines(t, tr.Names[trace.Thread], "rank 0, thread 10", "rank 0, thread 0")
}

func TestKernelsOfAGraphOverlap(t *testing.T) {
	tr := mustOpenJSON(t, kinetoFile(0,
		onHost("cuda_runtime", "cudaGraphLaunch", 1, 2, `"correlation": 5`),
		onStream("kernel", "a", 11, 10, `"correlation": 5`),
		onStream("kernel", "b", 19, 10, `"correlation": 5`),
		onStream("kernel", "c", 21, 1, `"correlation": 5`),
	))
	wantLines(t, tr.Names[trace.Thread], "rank 0, thread 10", "rank 0, GPU 1 stream 7", "rank 0, GPU 1 stream 7, lane 2")
	wantLines(t, outline(t, tr, 1), "a 10-20", "c 20-21")
	wantLines(t, outline(t, tr, 2), "b 18-28")
	if tr.Counts.Messages != 3 || tr.Kind(2) != trace.DeviceStream {
		t.Errorf("got %d launches and a lane of kind %v", tr.Counts.Messages, tr.Kind(2))
	}
}

func TestRangeDisplacesTheFrameThatBeginsIt(t *testing.T) {
	tr := mustOpenJSON(t, kinetoFile(0,
		onHost("python_function", "train", 1, 100, ""),
		onHost("python_function", "__enter__", 11, 4, ""),
		onHost("user_annotation", "forward", 13, 50, ""),
		onHost("python_function", "__exit__", 61, 4, ""),
	))
	wantLines(t, outline(t, tr, 0), "train 0-100", " forward 12-62")
	wantLines(t, outline(t, tr, 1), "__enter__ 10-14", "__exit__ 60-64")
	wantLines(t, statesOf(t, tr, 1))
}

func TestCollectives(t *testing.T) {
	described := `"Collective name": "_allgather_base", "In msg nelems": 10, "Out msg nelems": 20, "dtype": "BFloat16", ` +
		`"Group size": 3, "Process Group Name": "5", "Process Group Ranks": "[3, 2, 0]", "Seq": 9`
	events := []string{
		onStream("kernel", "ncclDevKernel_Generic", 1, 1, described),
		onHost("user_annotation", "nccl:all_to_all", 2, 3, ""),
		onHost("cuda_runtime", "cudaLaunchKernel", 3, 1, `"correlation": 1`),
		onStream("kernel", "ncclKernel_SendRecv_RING(ncclWork*)", 6, 1, `"correlation": 1`),
		onStream("kernel", "ncclKernel_Broadcast_RING(ncclWork*)", 8, 1, ""),
		onStream("kernel", "deep_ep::dispatch", 10, 1, ""),
		onHost("user_annotation", "gloo:all_reduce", 12, 3, ""),
	}
	files := []string{"a.json", kinetoFile(3, events...), "b.json", kinetoFile(0, events...)}
	tr := mustOpenRanks(t, files...)
	wantLines(t, eventsOf(t, tr, 1, extrae.CollectiveName, extrae.CollectiveNumber),
		"0 63100020=allgather", "0 63100021=3", "0 63100022=9", "5000 63100020=alltoall", "7000 63100020=broadcast")
	wantLines(t, eventsOf(t, tr, 1, extrae.CopyBytes, extrae.CopyBytes), "0 63000002=40")
	wantLines(t, []string{fmt.Sprint(tr.Communicators)}, "[{0 1 [1 0]}]")
	wantLines(t, eventsOf(t, tr, 0, extrae.HostCollective, extrae.CollectiveName), "11000 63100003=gloo:all_reduce", "11000 63100020=allreduce", "14000 63100003=0")
	wantLines(t, eventsOf(t, tr, 1, extrae.Kernel, extrae.Kernel), "9000 63000006=deep_ep::dispatch", "10000 63000006=0")

	t.Setenv("PRVLENS_COMMUNICATION_KERNELS", "dispatch|combine")
	wantLines(t, eventsOf(t, mustOpenRanks(t, files...), 1, extrae.Kernel, extrae.Kernel))
	t.Setenv("PRVLENS_COMMUNICATION_KERNELS", "(")
	_, err := openRanks(t, files...)
	wantError(t, err, "PRVLENS_COMMUNICATION_KERNELS: error parsing regexp")
}

func TestGroupWithItsRanksInQuotes(t *testing.T) {
	const onDemand = `{"traceEvents": %s, "distributedInfo": {"rank": %d, "pg_config": [{"pg_name": "0", "pg_size": 2, "ranks": "[1, 0]"}]}}`
	events := eventList(onStream("kernel", "ncclKernel_AllReduce", 1, 1, ""))
	tr := mustOpenRanks(t, "a.json", fmt.Sprintf(onDemand, events, 0), "b.json", fmt.Sprintf(onDemand, events, 1))
	wantLines(t, []string{fmt.Sprint(tr.Communicators)}, "[{0 1 [1 0]}]")
}

func TestKernelAtTimeZeroIsLeftOut(t *testing.T) {
	tr := mustOpenJSON(t, kinetoFile(0, onStream("kernel", "lost", 0, 5, ""), onStream("kernel", "a", 4458676522690, 5, "")))
	wantLines(t, tr.Warnings, "t.json: events at time 0, long before all others, are left out: 1")
	wantLines(t, outline(t, tr, 1), "a 0-5")

	tr = mustOpenJSON(t, kinetoFile(0, onStream("kernel", "first", 0, 5, ""), onStream("kernel", "a", 900, 5, "")))
	wantLines(t, outline(t, tr, 1), "first 0-5", "a 900-905")
}
