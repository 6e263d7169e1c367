package parser_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

// nsysIDs replaces P7 by the global id of process 7, and T7 by that of its first thread.
var nsysIDs = strings.NewReplacer("P7", "(7 << 24)", "T7", "((7 << 24) + 7)", "P8", "(8 << 24)", "T8", "((8 << 24) + 8)", "T9", "((9 << 24) + 9)")

func nsysTable(heading string, rows ...string) string {
	return nsysIDs.Replace(sqlTable(heading, rows...))
}

// nsysStrings numbers some texts from 1.
func nsysStrings(texts ...string) string {
	var rows []string
	for i, text := range texts {
		rows = append(rows, fmt.Sprintf("%d, '%s'", i+1, text))
	}
	return sqlTable("StringIds(id INTEGER PRIMARY KEY, value)", rows...)
}

// nsysDevices has two processes that use the same correlations, and a launcher. Its columns are in no usual order.
func nsysDevices() []string {
	return []string{
		nsysStrings("cudaLaunchKernel_v7000", "gemm(float *)", "ncclDevKernel_AllReduce_Sum", "cuMemcpyHtoD_v2", "poll", "python", "secret", "fread"),
		nsysTable("TARGET_INFO_SYSTEM_ENV(name, value)", "'Environment', 'TOKEN=secret'"),
		nsysTable("TARGET_INFO_CUDA_DEVICE(gpuId, cudaId, pid)", "3, 0, 7", "2, 0, 8"),
		nsysTable("ThreadNames(nameId, globalTid)", "6, T7", "7, T9"),
		nsysTable("CUPTI_ACTIVITY_KIND_RUNTIME(nameId, end, start, globalTid, correlationId)", "4, 40, 30, T7, 2", "1, 0, -10, T7, 1", "1, 9, 5, T8, 1"),
		nsysTable("CUPTI_ACTIVITY_KIND_KERNEL(start, end, newColumn, deviceId, streamId, correlationId, globalPid, demangledName, gridX)",
			"10, 20, 'x', 0, 7, 1, P7, 2, 64", "15, 25, 'x', 0, 9, 1, P8, 3, 1"),
		nsysTable("CUPTI_ACTIVITY_KIND_MEMCPY(start, end, streamId, correlationId, globalPid, bytes, copyKind)", "32, 38, 7, 2, P7, 512, 1"),
		nsysTable("CUPTI_ACTIVITY_KIND_MEMSET(start, end, streamId, globalPid, bytes)", "50, 51, 7, P7, 8"),
		nsysTable("CUPTI_ACTIVITY_KIND_GRAPH_TRACE(start, end, streamId, globalPid, graphId)", "60, 70, 7, P7, 4"),
		nsysTable("OSRT_API(start, end, globalTid, nameId)", "33, 35, T7, 8", "42, 44, T7, 8", "0, 50, T7 + 5, 5", "0, 90, T9, 5"),
		nsysTable("TARGET_INFO_GPU_METRICS(typeId, metricId, metricName)", "(1 << 48) + 3, 0, 'SMs Active'"),
		nsysTable("GPU_METRICS(timestamp, typeId, metricId, value)", "10, (1 << 48) + 3, 0, 80"),
		nsysTable("CUDA_GPU_MEMORY_USAGE_EVENTS(start, globalPid, deviceId, bytes, memKind, memoryOperationType)",
			"30, P7, 0, 100, 2, 1", "10, P7, 0, 100, 2, 0", "20, P7, 0, 50, 2, 0", "25, P7, 0, 999, 1, 0"),
	}
}

func TestNsightDevices(t *testing.T) {
	tr := openDatabase(t, nsysDevices()...)
	wantLines(t, tr.Warnings, "t.sqlite: processes that call only the C library, as a launcher does, are left out: 1")
	wantLines(t, tr.Names[trace.Thread], "rank 0, thread 8", "rank 0, GPU 2 stream 9",
		"rank 1, thread 7 (python)", "rank 1, thread 12", "rank 1, GPU 3 stream 7", "rank 1, counters")
	const nccl, host, helper, stream, counters = 1, 2, 3, 4, 5
	wantLines(t, eventsOf(t, tr, nccl, extrae.Kernel, extrae.CommunicationKernel), "25 63000007=ncclDevKernel_AllReduce_Sum", "35 63000007=0")
	wantLines(t, eventsOf(t, tr, host, extrae.RuntimeCall, extrae.RuntimeCall),
		"0 63000000=cudaLaunchKernel", "10 63000000=0", "40 63000000=cuMemcpyHtoD_v2", "50 63000000=0")
	wantLines(t, statesOf(t, tr, host), "0-10 Configuring accelerator", "10-40 Running", "40-50 Memory transfer", "50-52 Running", "52-54 I/O")
	wantLines(t, statesOf(t, tr, helper))
	wantLines(t, eventsOf(t, tr, stream, extrae.Copy, extrae.Graph),
		"20 63000006=gemm(float *)", "30 63000006=0",
		"42 63000001=[CUDA memcpy Host-to-Device]", "42 63000002=512", "48 63000001=0",
		"60 63000001=[CUDA memset]", "60 63000002=8", "61 63000001=0",
		"70 63000008=Graph 4", "80 63000008=0")
	wantLines(t, eventsOf(t, tr, stream, extrae.FirstDimension, extrae.Registers), "20 9101=64")
	wantLines(t, messagesOf(t, tr),
		"3:0:1:1:1:15:15:0:1:1:2:25:25:0:55001", "3:0:1:2:1:0:0:0:1:2:3:20:20:0:55001", "3:0:1:2:1:40:40:0:1:2:3:42:42:512:55002")

	const first = extrae.FirstCaptureCounter
	wantLines(t, []string{tr.Labels.Types[first].Label, tr.Labels.Types[first+1].Label}, "GPU 3 SMs Active", "GPU 3 memory allocated (bytes)")
	wantLines(t, eventsOf(t, tr, counters, first, first), "20 63200000=80")
	wantLines(t, eventsOf(t, tr, counters, first+1, first+1), "20 63200001=100", "30 63200001=150", "40 63200001=50")
	if strings.Contains(fmt.Sprint(tr.Info), "secret") {
		t.Error("the trace tells of the recording host")
	}
}

const nvtxHeading = "NVTX_EVENTS(start, end, eventType, globalTid, domainId, text, textId, jsonText)"

func nsysRanges() []string {
	return []string{
		nsysStrings("cudaLaunchKernel", "ncclDevKernel_SendRecv", "registered"),
		nsysTable("ANALYSIS_DETAILS(duration)", "300"),
		nsysTable(nvtxHeading,
			"0, 100, 59, T7, 0, 'step 4', NULL, NULL",
			"1, 5, 59, T7, 0, 'aten::mm, seq = 3, op_id = 17, sizes = [[2, 2]]', NULL, NULL",
			"10, 50, 59, T7, 0, 'nccl:all_to_all, op_id = 18', NULL, NULL",
			"11, 12, 59, T7, 1, 'ncclGroupStart', NULL, NULL",
			`13, 14, 59, T7, 1, 'ncclSend', NULL, '{"NCCL communicator ID":17375506680932366216,"Message size [bytes]":100}'`,
			`15, 16, 59, T7, 1, 'ncclRecv', NULL, '{"NCCL communicator ID":17375506680932366216,"Message size [bytes]":7}'`,
			`17, 18, 59, T7, 1, 'ncclSend', NULL, '{"NCCL communicator ID":17375506680932366216,"Message size [bytes]":20}'`,
			"20, 40, 59, T7, 1, 'ncclGroupEnd', NULL, NULL",
			"60, 70, 60, T7, 2, NULL, 3, NULL",
			"80, NULL, 34, T7, 0, 'saved', NULL, NULL",
			"100, 200, 59, T7, 0, 'step 5', NULL, NULL",
			"210, NULL, 59, T7, 0, 'open', NULL, NULL",
			"2230197967334, 2230245433293, 59, T7, 0, 'on another clock', NULL, NULL",
			"-900, NULL, 75, T7, 2, 'solver', NULL, NULL",
			"-900, NULL, 39, T7, 0, 'main loop', NULL, NULL"),
		nsysTable("CUPTI_ACTIVITY_KIND_RUNTIME(start, end, globalTid, correlationId, nameId)", "25, 30, T7, 1, 1"),
		nsysTable("CUPTI_ACTIVITY_KIND_KERNEL(start, end, correlationId, globalPid, shortName)", "35, 90, 1, P7, 2"),
	}
}

func TestNsightRanges(t *testing.T) {
	tr := openDatabase(t, nsysRanges()...)
	wantLines(t, tr.Warnings, "t.sqlite: NVTX ranges that begin long after the recording has ended are left out: 1")
	wantLines(t, tr.Names[trace.Thread], "rank 0, thread 7 (main loop)", "rank 0, GPU 0 stream 0")
	wantLines(t, eventsOf(t, tr, 0, extrae.Range, extrae.Range+extrae.RangeStep),
		"0 9600=step 4", "1 9600=aten::mm", "5 9600=0", "10 9600=nccl:all_to_all", "50 9600=0", "60 9700=registered", "70 9700=0",
		"100 9600=0", "100 9600=step 5", "200 9600=0", "210 9600=open", "300 9600=0")
	wantLines(t, eventsOf(t, tr, 0, extrae.Step, extrae.Instant), "0 63100040=5", "80 63100041=saved", "100 63100040=6", "200 63100040=0")
	if label, role := tr.Labels.Types[9700].Label, tr.Role(9700); label != "NVTX ranges of solver" || role != trace.RoleFunction {
		t.Errorf("the domain is %q, with the role %v", label, role)
	}
	wantNear(t, "NCCL's ranges", totalOf(t, tr, extrae.NCCLRange), tally{5, 24}, 0)
	wantLines(t, eventsOf(t, tr, 1, extrae.CollectiveName, extrae.CollectiveName), "35 63100020=alltoall")
	wantLines(t, eventsOf(t, tr, 1, extrae.Communicator, extrae.CopyBytes), "35 50100004=1", "35 63000002=120")
}

func TestRangesThatDoNotCountUpAreNoSteps(t *testing.T) {
	tr := openDatabase(t, nsysStrings("x"), nsysTable("NVTX_EVENTS(start, end, eventType, globalTid, text)",
		"0, 1, 59, T7, 'step 1'", "1, 2, 59, T7, 'step 2'", "2, 3, 59, T7, 'step 1'"))
	wantLines(t, eventsOf(t, tr, 0, extrae.Step, extrae.Step))
	wantNear(t, "ranges", totalOf(t, tr, extrae.Range), tally{3, 3}, 0)
}

func TestOldExportHasMPIAsRanges(t *testing.T) {
	tr := openDatabase(t, nsysStrings("MPI_Recv"), nsysTable(nvtxHeading,
		"0, NULL, 75, T7, 1, 'MPI', NULL, NULL", "0, NULL, 39, T7, 0, 'MPI Rank 5', NULL, NULL", "10, 30, 59, T7, 1, NULL, 1, NULL"))
	wantLines(t, tr.Names[trace.Task], "rank 5")
	wantLines(t, eventsOf(t, tr, 0, extrae.PointToPoint, extrae.PointToPoint), "0 50000001=MPI_Recv", "20 50000001=0")
	wantLines(t, statesOf(t, tr, 0), "0-20 Waiting a message")
}

// nsysRank returns the export of one of two ranks. Rank 1's clock starts 1000 ns later. Communicator 2
// has the ranks in reverse, and 3 is its duplicate. No ids tell that, as in older exports.
func nsysRank(rank int) []string {
	const (
		messages    = "MPI_P2P_EVENTS(start, end, textId, commHandle, remoteRank, tag, size, requestHandle, globalTid)"
		requests    = "MPI_START_WAIT_EVENTS(start, end, textId, requestHandle, globalTid)"
		collectives = "MPI_COLLECTIVES_EVENTS(start, end, textId, commHandle, rootRank, size, recvSize, globalTid)"
	)
	tables := []string{
		nsysStrings("MPI_Isend", "MPI_Irecv", "MPI_Waitall", "MPI_Sendrecv", "MPI_Bcast", "MPI_Send_init", "MPI_Start", "MPI_Recv", "MPI_Init"),
		nsysTable("TARGET_INFO_SESSION_START_TIME(utcEpochNs)", fmt.Sprint(1700000000000000000+1000*rank)),
		nsysTable("MPI_RANKS(globalTid, rank)", fmt.Sprint("T7, ", rank)),
		nsysTable("MPI_COMMUNICATORS(rank, timestamp, commHandle, parentHandle, localRank, size, groupRoot, groupRootUid)",
			fmt.Sprintf("%d, -3, 1, 0, %[1]d, 2, NULL, NULL", rank),
			fmt.Sprintf("%d, -2, 2, 1, %d, 2, 1, 0", rank, 1-rank),
			fmt.Sprintf("%d, -1, 3, 2, NULL, NULL, NULL, NULL", rank)),
	}
	if rank == 0 {
		return append(tables,
			nsysTable("MPI_OTHER_EVENTS(start, end, textId, globalTid)", "0, 10, 9, T7"),
			nsysTable(messages,
				"1010, 1011, 1, 1, 1, 7, 100, 50, T7", "1012, 1013, 1, 1, 1, 8, 200, 51, T7",
				"1100, 1100, 4, 1, 1, 9, 300, NULL, T7", "1100, 1110, 4, 1, NULL, NULL, 0, NULL, T7",
				"1200, 1201, 6, 3, 0, 9, 400, 52, T7"),
			nsysTable(requests, "1020, 1030, 3, 50, T7", "1020, 1030, 3, 51, T7", "1210, 1211, 7, 52, T7"),
			nsysTable(collectives, "1300, 1310, 5, 2, 1, 16, 8, T7"))
	}
	return append(tables,
		nsysTable(messages,
			"0, 1, 2, 1, 0, 8, 999, 60, T7", "2, 3, 2, 1, -1, NULL, 999, 61, T7",
			"105, 105, 4, 1, NULL, NULL, 0, NULL, T7", "105, 115, 4, 1, 0, 9, 300, NULL, T7",
			"200, 220, 8, 3, 1, 9, 400, NULL, T7"),
		nsysTable(requests, "5, 40, 3, 61, T7", "5, 40, 3, 60, T7"),
		nsysTable(collectives, "290, 312, 5, 2, 1, 0, 8, T7"))
}

func TestNsightMessagesAcrossFiles(t *testing.T) {
	folder := t.TempDir()
	writeDatabase(t, filepath.Join(folder, "b.sqlite"), nsysRank(0)...)
	writeDatabase(t, filepath.Join(folder, "a.sqlite"), nsysRank(1)...)
	writeDatabase(t, filepath.Join(folder, "results.db"), "CREATE TABLE losses(step, loss)")
	tr := mustOpenPath(t, folder)
	wantLines(t, tr.Warnings, folder+": receives from any source, whose sender is not recorded, are paired with the earliest send that fits: 1")
	wantLines(t, messagesOf(t, tr),
		"3:0:1:1:1:1010:1011:0:1:2:1:1002:1040:100:7", "3:0:1:1:1:1012:1013:0:1:2:1:1000:1040:200:8",
		"3:0:1:1:1:1100:1100:0:1:2:1:1105:1115:300:9", "3:0:1:1:1:1210:1211:0:1:2:1:1200:1220:400:9")
	wantLines(t, statesOf(t, tr, 1), "1000-1001 Immediate Receive", "1001-1002 Running", "1002-1003 Immediate Receive", "1003-1005 Running",
		"1005-1040 Wait/WaitAll", "1040-1105 Running", "1105-1115 Send Receive", "1115-1200 Running", "1200-1220 Waiting a message",
		"1220-1290 Running", "1290-1312 Group Communication")
	wantLines(t, eventsOf(t, tr, 0, extrae.RequestAge, extrae.RequestAge), "1020 50100101=10", "1020 50100101=8")
	wantLines(t, eventsOf(t, tr, 0, extrae.BytesSent, extrae.IsRoot), "1300 50100003=1", "1300 50100001=8", "1300 50100002=8")
	if !slices.ContainsFunc(tr.Communicators, func(c trace.Communicator) bool { return slices.Equal(c.Tasks, []int{1, 0}) }) {
		t.Errorf("no communicator has the ranks in reverse: %v", tr.Communicators)
	}
}

func TestMessagesOfAMissingRankAreCounted(t *testing.T) {
	tr := openDatabase(t, nsysRank(0)...)
	wantLines(t, tr.Warnings, "t.sqlite: sends and receives of ranks that the capture lacks have no messages: 4")
	wantLines(t, messagesOf(t, tr))
}

func TestCancelledReceiveTakesNoMessage(t *testing.T) {
	tr := openDatabase(t, nsysStrings("MPI_Irecv", "MPI_Wait", "MPI_Send", "MPI_Recv"),
		nsysTable("MPI_RANKS(globalTid, rank)", "T7, 0", "T8, 1"),
		nsysTable("MPI_COMMUNICATORS(rank, commHandle, localRank, size)", "0, 1, 0, 2", "1, 1, 1, 2"),
		nsysTable("MPI_P2P_EVENTS(start, end, textId, commHandle, remoteRank, tag, size, requestHandle, globalTid)",
			"0, 1, 1, 1, 0, 5, 8, 60, T8", "10, 30, 4, 1, 0, 5, 8, NULL, T8", "20, 21, 3, 1, 1, 5, 8, NULL, T7"),
		nsysTable("MPI_START_WAIT_EVENTS(start, end, textId, requestHandle, globalTid)", "2, 3, 2, 60, T8"))
	wantLines(t, messagesOf(t, tr), "3:0:1:1:1:20:21:0:1:2:1:10:30:8:5")
	wantLines(t, tr.Warnings, "t.sqlite: sends and receives whose other end is not recorded have no messages: 1")
}

func TestNsightCallsToLibraries(t *testing.T) {
	const heading = "(start, end, globalTid, nameId)"
	tr := openDatabase(t,
		nsysStrings("cublasSgemm_v2", "cudnnConvolutionForward", "Wait", "Enqueue Upload", "Enqueue Launch"),
		nsysTable("CUBLAS_EVENTS"+heading, "0, 10, T7, 1"),
		nsysTable("CUDNN_EVENTS"+heading, "20, 30, T7, 2"),
		nsysTable("CUPTI_ACTIVITY_KIND_OPENACC_OTHER"+heading, "40, 50, T7, 3"),
		nsysTable("CUPTI_ACTIVITY_KIND_OPENACC_DATA"+heading, "50, 60, T7, 4"),
		nsysTable("CUPTI_ACTIVITY_KIND_OPENACC_LAUNCH"+heading, "60, 70, T7, 5"))
	wantLines(t, eventsOf(t, tr, 0, extrae.Operator, extrae.Operator),
		"0 63100002=cublasSgemm_v2", "10 63100002=0", "20 63100002=cudnnConvolutionForward", "30 63100002=0")
	wantLines(t, eventsOf(t, tr, 0, extrae.OpenACCCall, extrae.OpenACCLaunch), "40 66000000=Wait", "50 66000000=0",
		"50 66000001=Enqueue Upload", "60 66000001=0", "60 66000002=Enqueue Launch", "70 66000002=0")
	wantLines(t, statesOf(t, tr, 0), "0-40 Running", "40-50 Synchronization", "50-60 Configuring accelerator", "60-70 Configuring accelerator")
}
