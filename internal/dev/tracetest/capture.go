package tracetest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/producer"
)

// These are the names of the kernels that [Capture] computes with.
const (
	AddKernel = "void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float>, std::array<char*, 3ul> >" +
		"(int, at::native::CUDAFunctor_add<float>, std::array<char*, 3ul>)"
	FillKernel = "void at::native::vectorized_elementwise_kernel<4, at::native::FillFunctor<float[2]>, std::array<char*, 1ul> >" +
		"(int, at::native::FillFunctor<float[2]>, std::array<char*, 1ul>)"
)

var captureValues = map[uint32][]string{
	extrae.Kernel:              {AddKernel, FillKernel},
	extrae.CommunicationKernel: {"ncclDevKernel_AllReduce"},
	extrae.Copy:                {"[CUDA memcpy Host-to-Device]"},
	extrae.RuntimeCall:         {"cudaLaunchKernel", "cudaMemcpyAsync"},
	extrae.Operator:            {"aten::add"},
	extrae.LaunchOperator:      {"aten::add"},
	extrae.Range:               {"forward"},
	extrae.LaunchRange:         {"forward"},
	extrae.Arguments:           {`{"queued":0,"stream name":"main"}`, `{"Input Dims":[[4,8]]}`},
}

// Capture writes a .prv like one that was converted from a profiler's capture, and returns its path.
// Each rank has a host thread, a stream that computes, one that communicates and copies, and counters:
//
//	host      forward 100-500, in it aten::add 150-400, calls at 200, 300, 520, 560 and 600, of 20 ns each
//	stream 7  AddKernel 250-450 and 450-550, FillKernel 600-700
//	stream 9  all-reduce 650-850, a copy of 4,000 bytes 900-950
func Capture(t testing.TB, ranks int) string {
	const rowsPerRank = 4
	tasks := strings.Join(slices.Repeat([]string{fmt.Sprint(rowsPerRank, ":1")}, ranks), ",")
	prv := fmt.Sprintf("#Paraver (01/01/2026 at 00:00):1000_ns:1(1):1:%d(%s)\n", ranks, tasks)
	row := fmt.Sprintf("LEVEL APPL SIZE 1\n%s\n\nLEVEL TASK SIZE %d\n", producer.CaptureName(ranks), ranks)
	threads := fmt.Sprintf("\nLEVEL THREAD SIZE %d\n", rowsPerRank*ranks)
	for rank := range ranks {
		name := producer.RankName(rank)
		prv += rankRecords(rank + 1)
		row += name + "\n"
		threads += producer.HostThreadName(name, "python") + "\n"
		threads += producer.StreamName(name, rank, 7) + "\n" + producer.StreamName(name, rank, 9) + "\n"
		threads += producer.CountersName(name) + "\n"
	}
	pcf := fmt.Sprintf("EVENT_TYPE\n0 %d GPU memory allocated (bytes)\n\n", extrae.FirstCaptureCounter)
	for _, eventType := range slices.Sorted(maps.Keys(producer.CaptureLabels)) {
		pcf += fmt.Sprintf("EVENT_TYPE\n0 %d %s\nVALUES\n", eventType, producer.CaptureLabels[eventType])
		for i, label := range captureValues[eventType] {
			pcf += fmt.Sprintf("%d %s\n", i+1, label)
		}
		pcf += "\n"
	}
	stem := filepath.Join(t.TempDir(), "capture")
	for suffix, text := range map[string]string{".prv": prv, ".pcf": pcf, ".row": row + threads} {
		if err := os.WriteFile(stem+suffix, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return stem + ".prv"
}

func rankRecords(task int) string {
	const host, computes, communicates, counters = 1, 2, 3, 4
	var text strings.Builder
	events := func(thread, time int, pairs ...int) {
		fmt.Fprintf(&text, "2:0:1:%d:%d:%d", task, thread, time)
		for _, n := range pairs {
			fmt.Fprint(&text, ":", n)
		}
		text.WriteString("\n")
	}
	slice := func(thread, begin, end int, pairs ...int) {
		events(thread, begin, pairs...)
		events(thread, end, pairs[0], 0)
	}
	launch := func(call, time, stream, begin, end, state int, pairs ...int) {
		slice(host, time, time+20, extrae.RuntimeCall, call)
		slice(stream, begin, end, pairs...)
		fmt.Fprintf(&text, "1:0:1:%d:%d:%d:%d:%d\n", task, stream, begin, end, state)
		fmt.Fprintf(&text, "3:0:1:%d:%d:%d:%[3]d:0:1:%[1]d:%[4]d:%[5]d:%[5]d:0:%[6]d\n", task, host, time, stream, begin, extrae.KernelLaunchTag)
	}
	fmt.Fprintf(&text, "1:0:1:%d:%d:0:1000:%d\n", task, host, extrae.StateRunning)
	slice(host, 100, 500, extrae.Range, 1)
	slice(host, 150, 400, extrae.Operator, 1, extrae.Arguments, 2)
	add := []int{
		extrae.Kernel, 1, extrae.FirstDimension, 64, extrae.FirstDimension + 1, 2, extrae.FirstDimension + 2, 1,
		extrae.LaunchOperator, 1, extrae.LaunchRange, 1, extrae.Arguments, 1,
	}
	launch(1, 200, computes, 250, 450, extrae.StateRunning, add...)
	events(computes, 450, extrae.LaunchOperator, 0, extrae.LaunchRange, 0)
	launch(1, 300, computes, 450, 550, extrae.StateRunning, add...)
	events(computes, 550, extrae.LaunchOperator, 0, extrae.LaunchRange, 0)
	launch(1, 520, computes, 600, 700, extrae.StateRunning, extrae.Kernel, 2)
	launch(1, 560, communicates, 650, 850, extrae.StateGroupCommunication, extrae.CommunicationKernel, 1, extrae.CopyBytes, 512)
	launch(2, 600, communicates, 900, 950, extrae.StateMemoryTransfer, extrae.Copy, 1, extrae.CopyBytes, 4000)
	events(counters, 150, extrae.FirstCaptureCounter, 1024)
	events(counters, 700, extrae.FirstCaptureCounter, 256)
	return text.String()
}
