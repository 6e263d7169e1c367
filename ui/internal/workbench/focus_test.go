//go:build linux

package workbench

import (
	"slices"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// onFocusBar returns the place of a time on the bar of the focus.
func (r *rig) onFocusBar(time int64) fyne.Position {
	bar := r.workspace().focus
	return within(bar.Surface, bar.Plot, float64(time)/float64(r.trace().Info().End), 0.5)
}

func TestFocusSnapsToIterationsAndStaysInTheSession(t *testing.T) {
	r := start(t, t.TempDir(), 1, lateSender)
	d := r.tab("diagnosis").(*pane.Diagnosis)
	found := r.trace().Focus.Found
	equal(t, "the diagnosis is of the focus", d.Report.OfFocus, true)

	inFourth := model.TimeAt(found.Iteration(3), 0.3)
	r.drag(0, r.onFocusBar(found.To-1), r.onFocusBar(inFourth))
	want := trace.Span{From: found.From, To: found.Boundaries[3]}
	equal(t, "the focus", r.trace().Focus.Span(), want)
	contains(t, "its name", r.trace().Focus.Name(), "iterations 1-3 of")
	equal(t, "the end of the diagnosis", int64(d.Report.To*1e9+0.5), want.To)

	r.drag(0, r.onFocusBar(found.Boundaries[1]), r.onFocusBar(model.TimeAt(found.Iteration(2), 0.1)))
	want = trace.Span{From: found.Boundaries[1], To: found.Boundaries[4]}
	equal(t, "moved by an iteration", r.trace().Focus.Span(), want)
	r.keys("Z")
	equal(t, "in sight", r.span(useful), want)

	r.trace().SetScope(r.named(mpiProfile).ID, model.FocusRange)
	r.quit(true)
	r = start(t, r.folder, 1)
	equal(t, "after a restart", r.trace().Focus.Span(), want)
	r.command("Reset Focus")
	equal(t, "the table that follows it", r.span(mpiProfile), found.Span)

	r.selectView(mpiProfile)
	r.choose("Linked", "to group 1")
	r.trace().MoveFocus(found.Iteration(0))
	equal(t, "the range once the table is linked again", r.span(mpiProfile), want)
}

func TestRegionLeadsToItsBurstsAndSource(t *testing.T) {
	r := start(t, t.TempDir(), 1, lateSender)
	regions := r.tab("regions").(*pane.Regions)
	first := within(regions.List.Surface, regions.List.Line(0), 0.5, 0.5)
	r.click(first)
	v := r.named("Regions")
	contains(t, "the region that stands out", v.Names[v.Highlight[0]], "late-sender.c:")
	equal(t, "it has bursts", slices.Contains(r.legend(), v.Names[v.Highlight[0]]), true)
	r.click(first)
	equal(t, "the rank of its longest burst", r.trace().Pick.Row, 2)
	r.click(middle(regions.List.Surface, regions.SourceLink(0)))
	equal(t, "the source", r.trace().Panel == model.SourcePanel && r.trace().PanelSettings.Line.File == "late-sender.c", true)
}

func TestDotOfTheScatterLeadsToItsBurst(t *testing.T) {
	folder := t.TempDir()
	r := &rig{t: t, folder: folder}
	path := r.write("counted.prv", `#Paraver (01/02/2020 at 10:00):1000_ns:1(1):1:1(1:1)
1:1:1:1:1:0:400:1
1:1:1:1:1:400:500:5
1:1:1:1:1:500:1000:1
2:1:1:1:1:400:50000002:8:42000050:800:42000059:400
2:1:1:1:1:500:50000002:0:42000050:1:42000059:1
2:1:1:1:1:1000:42000050:250:42000059:500
`)
	r = start(t, folder, 1, path)
	scatter := r.tab("regions").(*pane.Regions).Scatter
	r.settle()
	r.user.Move(scatter.OnCanvas(scatter.Dots()[1]))
	contains(t, "the hint", r.status.hint, "250 instructions at IPC 0.50")
	r.click(scatter.OnCanvas(scatter.Dots()[1]))
	equal(t, "the picked time", r.trace().Pick.From, 500)
}

func TestScalingOfTheOpenTraces(t *testing.T) {
	folder := t.TempDir()
	r := start(t, folder, 1, tracetest.Program{Ranks: 2}.Write(t, folder, "a"), tracetest.Program{Ranks: 4}.Write(t, folder, "b"))
	r.command("Scaling Study")
	r.enter("open traces")
	equal(t, "windows", r.titles(), []string{"Scaling study – prvlens"})
}
