package view_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/rewrite"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/trace"
)

// pytorch begins with two slices at once. Its times are microseconds.
const pytorch = `{"schemaVersion": 1, "distributedInfo": {"rank": 3, "world_size": 8}, "traceEvents": [
{"ph": "X", "cat": "user_annotation", "name": "forward[0]", "pid": 9, "tid": 9, "ts": 1000, "dur": 100, "args": {"batch": 32}},
{"ph": "X", "cat": "cpu_op", "name": "aten::zero_", "pid": 9, "tid": 9, "ts": 1000, "dur": 10, "args": {"note": "early"}},
{"ph": "X", "cat": "cpu_op", "name": "aten::mm", "pid": 9, "tid": 9, "ts": 1020, "dur": 60, "args": {"note": "a \"b\""}},
{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": 9, "ts": 1050, "dur": 5, "args": {"correlation": 1}},
{"ph": "X", "cat": "kernel", "name": "void blas::gemm<float>(float*)", "pid": 0, "tid": 7, "ts": 1060, "dur": 30,
 "args": {"device": 0, "stream": 7, "correlation": 1, "occupancy": 75}}
]}`

func rewritten(t *testing.T, s *engine.Snapshot, cut *rewrite.CutOptions) *engine.Snapshot {
	path := filepath.Join(t.TempDir(), "result.prv")
	if err := s.Rewrite(t.Context(), path, cut); err != nil {
		t.Fatal(err)
	}
	return load(t, path)
}

// visit returns the slice with a name that a thread is in at a time, and its text.
func visit(t *testing.T, s *engine.Snapshot, thread int, time int64, name string) (_ *engine.Visit, text string) {
	t.Helper()
	q := engine.VisitQuestion{Thread: thread, Span: trace.Span{From: time, To: time + 1}, Name: name, IsPiece: thread == 0}
	v := must(s.Visit(t.Context(), q))
	if v == nil {
		t.Fatalf("thread %d is not in %s at %d", thread, name, time)
	}
	for _, each := range v.Texts {
		text += each
	}
	return v, text
}

func TestSlicesThatBeginWithTheTraceAreKept(t *testing.T) {
	s := load(t, write(t, "rank.json", pytorch))
	const want = "name,time,share,count,mean\naten::mm,60,60,1,60\nforward[0],30,30,1,30\naten::zero_,10,10,1,10\n"
	if got := numbers(t, s, named(t, "slice-profile", s.Info)); got != want {
		t.Errorf("the profile is\n%s", got)
	}
}

func TestAConvertedCaptureOpensTheSameWay(t *testing.T) {
	s := load(t, write(t, "rank.json", pytorch))
	converted := rewritten(t, s, nil)
	if got, want := names(view.Defaults(converted.Info)), names(view.Defaults(s.Info)); !slices.Equal(got, want) {
		t.Errorf("it opens with %q, want %q", got, want)
	}
	for _, name := range []string{"kernels-and-calls", "kernels-by-operator", "gpu-profile", "slices"} {
		if got, want := numbers(t, converted, named(t, name, converted.Info)), numbers(t, s, named(t, name, s.Info)); got != want {
			t.Errorf("%s is\n%s\nwant\n%s", name, got, want)
		}
	}
	kernel, text := visit(t, converted, 1, 60_000, "")
	wantLinks := []engine.Link{{Kind: trace.LinkLaunch, Thread: 0, Time: 50_000, Name: "cudaLaunchKernel"}}
	if !strings.Contains(text, `"occupancy"`) || !slices.Equal(kernel.Links, wantLinks) {
		t.Errorf("the kernel has %s and %+v", text, kernel.Links)
	}
}

func TestACutBeginsWithTheOpenSlicesAndTheirArguments(t *testing.T) {
	s := load(t, write(t, "rank.json", pytorch))
	cut := rewritten(t, s, &rewrite.CutOptions{From: 70_000, To: 95_000})
	for name, want := range map[string]string{"forward[0]": `"batch"`, "aten::mm": `"a \"b\""`} {
		if _, text := visit(t, cut, 0, 5_000, name); !strings.Contains(text, want) {
			t.Errorf("%s has %s", name, text)
		}
	}
	if got := numbers(t, cut, named(t, "kernels-by-operator", cut.Info)); !strings.Contains(got, "aten::mm,20,100,1,") {
		t.Errorf("the kernels are\n%s", got)
	}
	for _, labels := range cut.Info.Labels.Types {
		for _, label := range labels.Values {
			if strings.Contains(label, "early") {
				t.Errorf("the cut has %s, of a slice before it", label)
			}
		}
	}
}
