//go:build linux

package workbench

import (
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"

	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/model"
)

const (
	gpuActivity     = "GPU activity"
	kernelsAndCalls = "Kernels and calls"
	callStack       = "Call stack"
)

func openCapture(t *testing.T, ranks int) *rig {
	r := start(t, t.TempDir(), 1, tracetest.Capture(t, ranks))
	r.settle()
	return r
}

// clickRow clicks a timeline in the middle of a row, at a part of the time in sight.
func (r *rig) clickRow(name string, row int, x float64) {
	v := r.named(name)
	r.click(r.plot(name, x, (float64(v.Position(row))+0.5)/float64(v.NumRows(r.trace().Info()))))
}

func TestAKernelShowsItsArgumentsAndLeadsToItsLaunch(t *testing.T) {
	r := openCapture(t, 2)
	r.clickRow(kernelsAndCalls, 5, 0.5)
	text := r.whatWhereText()
	contains(t, "What/Where", text, "vectorized_elementwise_kernel<CUDAFunctor_add>, for 100 ns", "Grid\t64 × 2 × 1\n", "queued\t0\n",
		"stream name\tmain\n", "Range that launched it\tforward", "Launched by\tcudaLaunchKernel, on rank 1, python, 150 ns earlier", tracetest.AddKernel)
	equal(t, "lines about grids", strings.Count(text, "Grid"), 1)

	panel := r.workspace().whatWhere
	line := slices.IndexFunc(panel.Lines, func(l model.Line) bool { return l.Other != nil })
	equal(t, "the whole name takes several rows", panel.List.Length > len(panel.Lines), true)
	r.click(middle(panel.List.Surface, panel.List.Line(line)))
	equal(t, "the host", r.trace().Pick.Row, 4)
	equal(t, "the call", r.trace().Pick.Burst, trace.Span{From: 300, To: 320})
	contains(t, "What/Where", r.whatWhereText(), "Launches\tvectorized_elementwise_kernel<CUDAFunctor_add>, on rank 1, GPU 1 stream 7")

	r.keys("j")
	equal(t, "the stream", r.trace().Pick.Row, 5)
	equal(t, "the kernel", r.trace().Pick.Burst, trace.Span{From: 450, To: 550})
}

func TestAnOperatorShowsItsArgumentsAndKernels(t *testing.T) {
	r := openCapture(t, 1)
	innermost, _ := view.Builtin(view.Slices, r.trace().Info())
	r.trace().Add(innermost)
	r.settle()
	r.clickRow("Slices", 0, 0.45) // the piece of the range after the operator
	contains(t, "What/Where", r.whatWhereText(), "forward, for 400 ns")
	r.clickRow("Slices", 0, 0.35)
	contains(t, "What/Where", r.whatWhereText(), "aten::add, for 250 ns", "Input Dims\t[[4,8]]")
	equal(t, "launches", strings.Count(r.whatWhereText(), "Launches"), 2)
	r.keys("j")
	equal(t, "the view of the kernel", r.trace().Pick.View, r.named(kernelsAndCalls).ID)
	equal(t, "the first kernel", r.trace().Pick.Burst, trace.Span{From: 250, To: 450})
}

func TestLinkedViewsStayOnTheSameRanks(t *testing.T) {
	r := openCapture(t, 3)
	r.trace().ShowRows(r.named(gpuActivity).ID, []int{1})
	equal(t, "rows of the kernels", r.named(kernelsAndCalls).Rows, []int{4, 5, 6})
	equal(t, "rows of the profile", r.named("Kernel profile").Rows, []int{5, 6})
	equal(t, "rows of the memory", r.named("Allocated memory").Rows, []int{7})

	r.selectView(kernelsAndCalls)
	r.keys("Down")
	equal(t, "the next rows, without the counters", r.named(kernelsAndCalls).Rows, []int{5, 6, 8})
	equal(t, "their ranks", r.named(gpuActivity).Rows, []int{1, 2})
	r.command("All Rows")
	equal(t, "all rows of the memory", r.named("Allocated memory").Rows, []int{3, 7, 11})
}

func TestAClickBringsARankIntoTheDetailedViews(t *testing.T) {
	r := openCapture(t, 20)
	equal(t, "rank 19 is among the first rows", r.named(kernelsAndCalls).Position(77) >= 0, false)
	r.clickRow(gpuActivity, 19, 0.3)
	equal(t, "rows of the kernels", r.named(kernelsAndCalls).Rows, []int{76, 77, 78})
	equal(t, "rows of the call stack", r.named(callStack).Rows, []int{76})
	equal(t, "rows of the profile", len(r.named("Kernel profile").Rows), 40)
}

func TestAKernelOfTheProfileShowsInATimeline(t *testing.T) {
	r := openCapture(t, 1)
	table := r.tablePane("Kernel profile")
	lines := table.Chart.Lines(image.Rectangle{Max: table.Chart.Size()}, true)
	equal(t, "the second line", lines[2], []string{"ncclDevKernel_AllReduce", "200 ns", "33.3%", "1", "200 ns", "200 ns", "200 ns"})
	equal(t, "the total", lines[4], []string{"Total", "600 ns", "100.0%", "4", "", "", ""})

	r.click(middle(table.Surface, table.Layout.Area(image.Rect(0, 1, 1, 2))))
	picture := r.timelinePane("Selected in Kernel profile").Picture()
	equal(t, "values", len(picture.Legend.Values), 1) // The first computing kernel has the same number.
	equal(t, "its name", picture.View.Describer(picture.Info)(picture.Legend.Values[0]), "ncclDevKernel_AllReduce")
}

func TestASessionKeepsTheRowsFollowingAClick(t *testing.T) {
	r := openCapture(t, 20)
	r.keys("Ctrl+Shift+S")
	r.enter(r.path("run.prvlens"))
	restored := start(t, t.TempDir(), 1, r.path("run.prvlens"))
	restored.settle()
	restored.clickRow(gpuActivity, 19, 0.3)
	equal(t, "rows of the kernels", restored.named(kernelsAndCalls).Rows, []int{76, 77, 78})
	equal(t, "the kind of the profile", restored.named("Kernel profile").Kind, view.Totals)
}

func TestAFolderOfRanksOpensByDropAndFromTheRecentFiles(t *testing.T) {
	r := start(t, t.TempDir(), 1)
	folder := r.path("run.1")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for rank := range 2 {
		const text = `{"distributedInfo": {"rank": %d}, "traceEvents": [{"ph": "X", "cat": "cpu_op", "name": "add", "pid": 1, "tid": 1, "ts": 5, "dur": 3}]}`
		r.write(fmt.Sprintf("run.1/rank%d.json", rank), fmt.Sprintf(text, rank))
	}
	r.openDropped(fyne.Position{}, []fyne.URI{storage.NewFileURI(folder)})
	r.settle()
	equal(t, "views", r.names(), []string{"Slices", callStack, "Slice profile"})
	r.keys("Ctrl+W", "Ctrl+O", "Down", "Return")
	equal(t, "ranks", r.trace().Info().Count(trace.Task), 2)
}

func TestTheProfileOfACutHasAllRanks(t *testing.T) {
	r := openCapture(t, 20)
	r.keys("Ctrl+X")
	r.enter(r.path("part.prv"))
	r.await("the cut", func() bool { return len(r.model.Traces) == 2 && len(r.trace().Views) > 0 })
	r.settle()
	equal(t, "rows of the profile", len(r.named("Kernel profile").Rows), 40)
	r.clickRow(gpuActivity, 19, 0.3)
	equal(t, "rows of the kernels", r.named(kernelsAndCalls).Rows, []int{76, 77, 78})
}
