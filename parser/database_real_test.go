package parser_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
)

var (
	kernelTypes  = []uint32{extrae.Kernel, extrae.CommunicationKernel}
	runtimeTypes = []uint32{extrae.RuntimeCall, extrae.NestedRuntimeCall}
)

// tablesOf returns what a trace has of each table of its database.
func tablesOf(t *testing.T, tr *trace.Trace) map[string]tally {
	sets := talliesOf(t, tr, extrae.Copy)["[CUDA memset]"]
	copies := totalOf(t, tr, extrae.Copy)
	return map[string]tally{
		"=kernels":                        totalOf(t, tr, kernelTypes...),
		"=nccl kernels":                   totalOf(t, tr, extrae.CommunicationKernel),
		"CUPTI_ACTIVITY_KIND_KERNEL":      totalOf(t, tr, kernelTypes...),
		"CUPTI_ACTIVITY_KIND_GRAPH_TRACE": totalOf(t, tr, extrae.Graph),
		"CUPTI_ACTIVITY_KIND_MEMCPY":      {copies.count - sets.count, copies.duration - sets.duration},
		"CUPTI_ACTIVITY_KIND_MEMSET":      sets,
		"CUPTI_ACTIVITY_KIND_RUNTIME":     totalOf(t, tr, runtimeTypes...),
		"NVTX_EVENTS":                     totalOf(t, tr, extrae.Range, extrae.NCCLRange, extrae.PointToPoint, extrae.OtherCall),
		"OSRT_API":                        totalOf(t, tr, extrae.LibraryCall),
		"rocpd_kernel_dispatch":           totalOf(t, tr, kernelTypes...),
		"rocpd_region":                    totalOf(t, tr, runtimeTypes...),
	}
}

func TestDatabasesHaveTheirKeys(t *testing.T) {
	for _, file := range []string{
		"nsys-graph-pdl/benchmark.sqlite.gz", "nsys-graph-pdl/graph.sqlite.gz", "nsys-nccl-2-nodes/rank0.sqlite.gz", "nsys-nccl-2-nodes/rank4.sqlite.gz",
		"nsys-nccl-2gpu/mfu_2gpu.sqlite.gz", "nsys-saxpy-mpi/rank0.sqlite.gz", "rocpd-gemm/28_results.db.gz",
	} {
		t.Run(file, func(t *testing.T) {
			tr := openGPUSample(t, file)
			keys := countKeys(t, file)
			for table, got := range tablesOf(t, tr) {
				want, isListed := keys[table]
				if !isListed {
					continue
				}
				// A few rows of no length only say that the profiler has started or stopped.
				const maxNotes = 3
				if notes := want.count - got.count; table == "OSRT_API" && notes > 0 && notes <= maxNotes {
					want.count -= notes
				}
				wantNear(t, table, got, want, 0)
			}
			var unions []string
			for _, row := range keyRows(t, "device-unions.tsv") {
				if row[0] == file {
					unions = append(unions, strings.Join(row[2:7], " "))
				}
			}
			if len(unions) > 0 {
				wantLines(t, deviceUnions(t, tr), unions...)
			}
		})
	}
}

// deviceUnions returns the span of each task's work, and the unions of all, computation, NCCL and copies. As in the keys, graphs do not count.
func deviceUnions(t *testing.T, tr *trace.Trace) (lines []string) {
	for task := range tr.Count(trace.Task) {
		first, end := tr.Within(trace.Task, task, trace.Thread)
		union := func(types ...uint32) (length, span int64) {
			var all []trace.Span
			eachSliceOf(t, tr, types, func(thread int, entry trace.Event, exit int64) {
				if first <= thread && thread < end {
					all = append(all, trace.Span{From: entry.Time, To: exit})
				}
			})
			slices.SortFunc(all, func(a, b trace.Span) int { return cmp.Compare(a.From, b.From) })
			var covered int64
			for _, s := range all {
				length += max(0, s.To-max(s.From, covered))
				covered = max(covered, s.To)
				span = covered - all[0].From
			}
			return length, span
		}
		busy, span := union(extrae.Kernel, extrae.CommunicationKernel, extrae.Copy)
		compute, _ := union(extrae.Kernel)
		nccl, _ := union(extrae.CommunicationKernel)
		copies, _ := union(extrae.Copy)
		lines = append(lines, fmt.Sprint(span, busy, compute, nccl, copies))
	}
	return lines
}

func TestNsightsOwnSummaries(t *testing.T) {
	tr := openGPUSample(t, "nsys-nccl-2gpu")
	longSuffix := regexp.MustCompile(`_v\d{5}$`) // NVIDIA's summary takes off only the shorter ones.
	for summary, types := range map[string][]uint32{"api": runtimeTypes, "gpu_kern": kernelTypes, "gpu_mem_time": {extrae.Copy}} {
		got := talliesOf(t, tr, types...)
		rows := keyRows(t, "nsys-nccl-2gpu/mfu_2gpu-cuda_"+summary+"_sum.tsv")
		if len(got) != len(rows) {
			t.Errorf("%s: got %d names, want %d", summary, len(got), len(rows))
		}
		for _, row := range rows {
			name := longSuffix.ReplaceAllString(row[len(row)-1], "")
			wantNear(t, name, got[name], tally{keyNumber(t, row[2]), keyNumber(t, row[1])}, 0)
		}
	}
}

func TestRecordedMPIOfNsight(t *testing.T) {
	tr := mustOpenPath(t, tracetest.Shared(t, "recorded/nsys-mpi-4"))
	wantLines(t, tr.Warnings)
	// In each of 10 rounds, 4 ranks send twice around a ring, and 2 send within their halves.
	if tr.Counts.Messages != 100 {
		t.Errorf("got %d messages, want 100", tr.Counts.Messages)
	}
	var collectives, others tally
	for rank := range 4 {
		keys := countKeys(t, fmt.Sprintf("../../recorded/nsys-mpi-4/rank%d.sqlite.gz", rank))
		collectives.add(keys["MPI_COLLECTIVES_EVENTS"])
		others.add(keys["MPI_OTHER_EVENTS"])
	}
	wantNear(t, "collectives", totalOf(t, tr, extrae.Collective), collectives, 0)
	wantNear(t, "others", totalOf(t, tr, extrae.OtherCall), others, 0)
	if late := waited(t, tr)["late-sender"]; slices.Index(late, slices.Max(late)) != 3 {
		t.Errorf("the rank after the slow one does not wait most: %v", late)
	}
}
