package parser_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

// rocpdSession returns the tables of one process, whose rank is the length of their suffix.
func rocpdSession(suffix string) []string {
	table := func(name, columns string, rows ...string) string {
		return sqlTable(fmt.Sprintf("rocpd_%s%s(id INTEGER PRIMARY KEY, %s)", name, suffix, columns), rows...)
	}
	return []string{
		table("string", "string", "1, 'HIP_RUNTIME_API_EXT'", "2, 'hipLaunchKernel'", "3, 'MARKER_CORE_RANGE_API'", "4, 'roctxThreadRangeA'", "5, 'hipMemcpy'",
			"6, 'RCCL_API'", "7, 'ncclAllReduce'"),
		table("info_process", "pid, environment", fmt.Sprintf(`1, 500, '{"TOKEN":"secret","LOCAL_RANK":"9","PMI_RANK":"%d"}'`, len(suffix))),
		table("info_thread", "pid, tid, name", "1, 1, 500, NULL"),
		table("info_agent", "type, type_index", "0, 'CPU', 0", "2, 'GPU', 0", "3, 'GPU', 1"),
		table("info_kernel_symbol", "kernel_name, display_name", "1, '_Z4gemmv.kd', 'gemm()'"),
		table("event", "category_id, stack_id, extdata", `1, 3, 1, '{"message":"forward"}'`, "2, 1, 2, '{}'", "3, 1, 3, '{}'", "4, 0, 2, '{}'", "5, 0, 3, '{}'",
			"6, 6, 4, '{}'"),
		table("region", "pid, tid, start, end, name_id, event_id", "1, 1, 1, 1010, 1020, 2, 2", "2, 1, 1, 1030, 1060, 5, 3", "3, 1, 1, 1000, 1100, 4, 1",
			"4, 1, 1, 1070, 1080, 7, 6"),
		table("kernel_dispatch", "pid, agent_id, kernel_id, stream_id, start, end, grid_size_x, workgroup_size_x, event_id", "1, 1, 3, 1, 0, 1025, 1040, 1024, 256, 4"),
		table("memory_copy", "pid, start, end, src_agent_id, dst_agent_id, size, stream_id, event_id", "1, 1, 1045, 1055, 3, 0, 64, 0, 5"),
	}
}

func TestRocpdSessions(t *testing.T) {
	tr := openDatabase(t, slices.Concat(rocpdSession("_a"), rocpdSession("_bcd"))...)
	wantLines(t, tr.Warnings)
	wantLines(t, tr.Names[trace.Thread], "rank 2, thread 500", "rank 2, GPU 1 stream 0", "rank 4, thread 500", "rank 4, GPU 1 stream 0")
	wantLines(t, eventsOf(t, tr, 0, extrae.Range, extrae.Range), "0 9600=forward", "100 9600=0")
	wantLines(t, eventsOf(t, tr, 0, extrae.NCCLRange, extrae.NCCLRange), "70 9500=ncclAllReduce", "80 9500=0")
	wantLines(t, statesOf(t, tr, 0), "0-10 Running", "10-20 Configuring accelerator", "20-30 Running", "30-60 Memory transfer", "60-100 Running")
	wantLines(t, eventsOf(t, tr, 1, extrae.Copy, extrae.Graph),
		"25 63000006=gemm()", "40 63000006=0", "45 63000001=[CUDA memcpy Device-to-Host]", "45 63000002=64", "55 63000001=0")
	wantLines(t, eventsOf(t, tr, 1, extrae.FirstDimension, extrae.Registers), "25 9101=4", "25 9104=256")
	wantLines(t, messagesOf(t, tr),
		"3:0:1:1:1:10:10:0:1:1:2:25:25:0:55001", "3:0:1:1:1:30:30:0:1:1:2:45:45:64:55002",
		"3:0:1:2:1:10:10:0:1:2:2:25:25:0:55001", "3:0:1:2:1:30:30:0:1:2:2:45:45:64:55002")
	if strings.Contains(fmt.Sprint(tr.Info), "secret") {
		t.Error("the trace has the process's environment")
	}
}

func TestRocpdRangeIsNoLaunch(t *testing.T) {
	tr := openDatabase(t, append(rocpdSession("_a"), "DELETE FROM rocpd_region_a WHERE id < 3;", "UPDATE rocpd_event_a SET stack_id = 1 WHERE id IN (4, 5);")...)
	wantLines(t, messagesOf(t, tr))
}

func TestRocpdRangesAreNamedAsThoseOfNVTX(t *testing.T) {
	tr := openDatabase(t, append(rocpdSession("_a"),
		`INSERT INTO rocpd_event_a VALUES (7, 3, 7, '{"message":"step 4"}'), (8, 3, 8, '{"message":"aten::mm, seq = 3, op_id = 17, sizes = [[2]]"}')`,
		"INSERT INTO rocpd_region_a VALUES (7, 1, 1, 1100, 1200, 4, 7), (8, 1, 1, 1110, 1120, 4, 8)")...)
	wantLines(t, eventsOf(t, tr, 0, extrae.Range, extrae.Range)[2:4], "100 9600=step 4", "110 9600=aten::mm")
	wantLines(t, eventsOf(t, tr, 0, extrae.Step, extrae.Step), "100 63100040=5", "200 63100040=0")
	wantLines(t, argumentsOf(t, tr, 0), `{"sizes":"[[2]]"}`)
}

func TestRocpdWarnsOfKernelsThatRanOneAtATime(t *testing.T) {
	tr := openDatabase(t, append(rocpdSession("_a"), "INSERT INTO rocpd_string_a VALUES (0, 'KERNEL_DISPATCH');",
		sqlTable("rocpd_pmc_event_a(id INTEGER PRIMARY KEY, event_id)", "1, 4"))...)
	if len(tr.Warnings) != 1 || !strings.Contains(tr.Warnings[0], "one kernel at a time") {
		t.Errorf("got the warnings %q", tr.Warnings)
	}
}
