package parser_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
)

// jsonSamples returns the files that counts.tsv lists in the folders with some prefix.
func jsonSamples(t *testing.T, prefix string) (files []string) {
	for _, row := range keyRows(t, "counts.tsv") {
		if strings.HasPrefix(path.Base(path.Dir(row[0])), prefix) {
			files = append(files, row[0])
		}
	}
	if len(files) == 0 {
		t.Fatalf("counts.tsv has no folder %s", prefix)
	}
	return slices.Compact(files)
}

func sumOfKeys(keys map[string]tally, kinds ...string) (sum tally) {
	for _, kind := range kinds {
		sum.add(keys[kind])
	}
	return sum
}

func TestKinetoFilesHaveTheirKeys(t *testing.T) {
	for _, file := range jsonSamples(t, "kineto-") {
		t.Run(file, func(t *testing.T) {
			tr := openGPUSample(t, file)
			wantLines(t, tr.Warnings)
			keys := countKeys(t, file)
			for _, c := range []struct {
				types []uint32
				kinds []string
			}{
				{kernelTypes, []string{"=kernels"}},
				{[]uint32{extrae.CommunicationKernel}, []string{"=nccl kernels"}},
				{[]uint32{extrae.Copy}, []string{"X:gpu_memcpy", "X:gpu_memset", "X:Memcpy", "X:Memset"}},
				{runtimeTypes, []string{"X:cuda_runtime", "X:cuda_driver", "X:Runtime"}},
				{[]uint32{extrae.Operator, extrae.Range, extrae.HostCollective}, []string{"X:cpu_op", "X:Operator", "X:user_annotation"}},
				{[]uint32{extrae.UserFunction}, []string{"X:python_function", "X:overhead"}},
			} {
				wantNear(t, c.kinds[0], totalOf(t, tr, c.types...), sumOfKeys(keys, c.kinds...), 0)
			}
			wantNear(t, "memset", talliesOf(t, tr, extrae.Copy)["[CUDA memset]"], sumOfKeys(keys, "X:gpu_memset", "X:Memset"), 0)
			for _, row := range keyRows(t, "device-unions.tsv") {
				if row[0] == file {
					wantLines(t, deviceUnions(t, tr), strings.Join(row[2:7], " "))
				}
			}
		})
	}
}

func TestOtherJSONFilesHaveTheirKeys(t *testing.T) {
	for _, file := range jsonSamples(t, "json-") {
		t.Run(file, func(t *testing.T) {
			tr := openGPUSample(t, file)
			keys := countKeys(t, file)
			got := totalOf(t, tr, extrae.UserFunction)
			want := sumOfKeys(keys, "X", "B", "b")
			if want.count > keys["X"].count {
				want.duration = got.duration // The keys have no durations of begins and ends.
			}
			wantNear(t, "slices", got, want, 0)

			var instants int64
			for thread := range tr.Count(trace.Thread) {
				instants += int64(len(eventsOf(t, tr, thread, extrae.Instant, extrae.Instant)))
			}
			wantNear(t, "instants", tally{count: instants}, sumOfKeys(keys, "i", "I", "R"), 0)
			wantNear(t, "flows", tally{count: tr.Counts.Messages}, sumOfKeys(keys, "t", "f"), 0)
		})
	}
}

func TestRanksWithOneClockAreLeftAlone(t *testing.T) {
	tr := openGPUSample(t, "kineto-dlrm-8")
	wantLines(t, tr.Warnings)
	span := trace.Span{From: tr.End}
	eachSliceOf(t, tr, []uint32{extrae.Kernel, extrae.CommunicationKernel, extrae.Copy}, func(_ int, entry trace.Event, end int64) {
		span = trace.Span{From: min(span.From, entry.Time), To: max(span.To, end)}
	})
	wantLines(t, []string{fmt.Sprint(tr.Count(trace.Task), span.To-span.From)}, strings.Join(keyRows(t, "pop-device.tsv")[0][1:3], " "))
}

func TestRecordedGloo(t *testing.T) {
	tr := mustOpenPath(t, tracetest.Path("testdata/captures/gloo-4"))
	wantLines(t, tr.Warnings)
	wantLines(t, []string{fmt.Sprint(tr.Communicators)}, "[{0 1 [0 1 2 3]}]")
	inCollectives := make([]int64, tr.Count(trace.Task))
	eachSliceOf(t, tr, []uint32{extrae.HostCollective}, func(thread int, entry trace.Event, end int64) {
		inCollectives[tr.Containing(trace.Thread, thread, trace.Task)] += end - entry.Time
	})
	wantLines(t, []string{fmt.Sprint(inCollectives)}, "[421870405 439339655 44916828 435121405]")
	if steps := eventsOf(t, tr, 0, extrae.Step, extrae.Step); len(steps) != 5 {
		t.Errorf("the main thread has %q, want four steps and their end", steps)
	}
}
