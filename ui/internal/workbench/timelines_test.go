//go:build linux

package workbench

import (
	"image/color"
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/editor"
	"github.com/prvlens/prvlens/ui/internal/model"
)

const (
	ctrl  = fyne.KeyModifierControl
	shift = fyne.KeyModifierShift
)

func TestZoomPanUndo(t *testing.T) {
	r := demo(t)
	r.repaints(calls, "zooming a linked view", func() { r.zoomTo(useful, 0.2, 0.6) })
	r.shows(r.span(calls), 0.2, 0.6)
	covered := r.tablePane(mpiProfile).Chart.Table.Range
	equal(t, "range of the profile", trace.Span{From: covered.From, To: covered.To}, r.span(calls))

	r.drag(shift, r.plot(calls, 0.75, 0.5), r.plot(calls, 0.25, 0.5))
	r.shows(r.span(useful), 0.4, 0.8)
	r.keys("Ctrl+U")
	r.shows(r.span(useful), 0.2, 0.6)
	r.keys("Ctrl+U", "Ctrl+R", "Ctrl+R")
	r.shows(r.span(useful), 0.4, 0.8)
	r.keys("0")
	r.user.Wheel(r.plot(calls, 0.25, 0.5), 0, 1)
	r.shows(r.span(useful), 0.05, 0.85)
}

func TestEscapeAbandonsADrag(t *testing.T) {
	r := demo(t)
	r.user.Move(r.plot(calls, 0.2, 0.5))
	r.user.Press(desktop.MouseButtonPrimary)
	r.user.Move(r.plot(calls, 0.4, 0.5))
	r.keys("Escape")
	r.user.Release(desktop.MouseButtonPrimary)
	r.shows(r.span(calls), 0, 1)
}

func TestKeyboardNavigation(t *testing.T) {
	r := demo(t)
	r.keys("W")
	r.shows(r.span(calls), 1.0/6, 5.0/6)
	r.keys("D")
	r.shows(r.span(calls), 1.0/6+0.1, 5.0/6+0.1)
	r.keys("Left", "Home")
	r.shows(r.span(calls), 0, 2.0/3)
	r.keys("End")
	r.shows(r.span(calls), 1.0/3, 1)
	r.keys("S", "]")
	r.shows(r.span(calls), 0, 1)
	equal(t, "selected", r.view().Name, calls)
}

func TestOverviewMovesTheRange(t *testing.T) {
	r := demo(t)
	o := r.workspace().overview
	r.drag(0, within(o.Surface, o.Plot, 0.1, 0.5), within(o.Surface, o.Plot, 0.3, 0.5))
	r.shows(r.span(calls), 0.1, 0.3)
	r.drag(0, within(o.Surface, o.Plot, 0.2, 0.5), within(o.Surface, o.Plot, 0.7, 0.5))
	r.shows(r.span(calls), 0.6, 0.8)
}

func TestGroupsCopyAndPaste(t *testing.T) {
	r := demo(t)
	r.selectView(calls)
	r.keys("L")
	r.drag(ctrl, r.plot(calls, 0.5, 0.02), r.plot(calls, 0.75, 0.2))
	r.shows(r.span(useful), 0, 1)
	r.keys("Ctrl+C")
	r.selectView(useful)
	r.command("Paste: Duration")
	r.shows(r.span(useful), 0, 0.25)
	r.keys("Ctrl+V")
	r.shows(r.span(useful), 0.5, 0.75)
	equal(t, "rows", r.named(useful).Rows, []int{0, 1, 2, 3})

	largest := r.picture(r.view()).Legend.Max
	r.keys("Ctrl+C", "Ctrl+D")
	r.command("Paste: Scale")
	equal(t, "scale", r.view().Style.Max, largest)

	r.choose("Linked", "to group 2")
	r.selectView(calls)
	r.choose("Linked", "to group 2")
	r.keys("0")
	r.shows(r.span(useful+" 2"), 0, 1)
	r.shows(r.span(useful), 0.5, 0.75)
}

func TestZoomIntoNewView(t *testing.T) {
	r := demo(t)
	r.keys("N")
	r.zoomTo(calls, 0.5, 0.6)
	r.shows(r.span(calls+" zoomed"), 0.5, 0.6)
	r.shows(r.span(calls), 0, 1)
}

func TestMeasure(t *testing.T) {
	r := demo(t)
	r.keys("Ctrl+T")
	r.zoomTo(calls, 0.25, 0.5)
	r.shows(r.trace().Region, 0.25, 0.5)
	r.shows(r.span(calls), 0, 1)
	contains(t, "toolbar", r.toolbar.measured, r.trace().Clock().Duration(r.trace().Region.Duration()))
	r.keys("F")
	r.shows(r.span(calls), 0.225, 0.525)
	r.keys("Escape")
	equal(t, "toolbar", r.toolbar.measured, "")
}

func TestTypedRangeAndUnits(t *testing.T) {
	r := demo(t)
	r.fill(r.field("From"), "500ms")
	r.fill(r.field("To"), "1.5 s")
	equal(t, "range", r.span(calls), trace.Span{From: 500e6, To: 1500e6})
	r.fill(r.field("To"), "soon")
	contains(t, "notice", r.model.Notice.Text, "soon")
	r.command("Time Unit: ms")
	contains(t, "toolbar", r.toolbar.visible, "500 ms")
}

func TestPlayback(t *testing.T) {
	r := demo(t)
	tool := func(a *action) { r.click(r.user.Centre(r.toolbar.tools[a])) }
	tool(r.act.stepForward)
	tool(r.act.stepForward)
	r.shows(r.span(calls), 0.1, 0.2)
	tool(r.act.toEnd)
	tool(r.act.stepBack)
	r.shows(r.span(calls), 0.8, 0.9)
	tool(r.act.toStart)
	r.user.Type(" ")
	r.await("motion", func() bool { return r.span(calls).From > 0 })
	r.user.Type(" ")
	equal(t, "playing", r.player.isPlaying(), false)

	r.press("1×", "8×")
	equal(t, "speed", r.player.speed, 8)
	r.keys("End", "Shift+Left")
	r.user.Type(" ")
	r.await("the end", func() bool { return !r.player.isPlaying() })
	r.shows(r.span(calls), 0.9, 1)
}

func TestRows(t *testing.T) {
	r := demo(t)
	label := func(y float64) fyne.Position { return r.plot(calls, 0, y).SubtractXY(30, 0) }
	r.drag(0, label(0.27), label(0.48))
	equal(t, "zoomed rows", r.named(useful).Rows, []int{4, 5, 6, 7})
	r.keys("Down")
	equal(t, "moved rows", r.named(useful).Rows, []int{5, 6, 7, 8})

	r.user.RightClick(label(0.6))
	r.press("Pin to the Top")
	r.keys("Next")
	equal(t, "first row", r.view().Row(0), 7)
	r.user.RightClick(label(0.05))
	r.press("Rename Row…")
	r.enter("slow one")
	equal(t, "name in the table", r.tablePane(mpiProfile).Chart.Sheet.Rows[0].Label, "slow one")
	r.user.RightClick(label(0.05))
	r.press("Pin to the Top")

	r.keys("R")
	r.user.Type(`1\.[23]\.1$`)
	r.press("  Those listed  ", "  Done  ")
	equal(t, "picked rows", r.view().Rows, []int{1, 2})
	r.keys("R")
	r.user.Type("rank 3")
	r.press("  Those listed  ", "  Done  ")
	equal(t, "rows picked by their labels", r.view().Rows, []int{3, 13})
	r.keys("Shift+Home")
	equal(t, "all rows", r.view().Rows, nil)
}

func TestSortRows(t *testing.T) {
	r := demo(t)
	r.command("Sort Rows")
	r.enter("nonzero_time") // of useful duration, which is the profile's first column
	sheet := r.tablePane(mpiProfile).Chart.Sheet
	first, _ := sheet.At(0, 0)
	last, _ := sheet.At(15, 0)
	equal(t, "rows", len(r.view().Rows), 16)
	equal(t, "the first row computes most", first > last, true)
	r.command("Sort Rows")
	r.enter("Name")
	equal(t, "rows by name, where 2 is before 10", r.view().Rows, nil)
}

func TestLevels(t *testing.T) {
	r := start(t, t.TempDir(), 1, hybrid)
	r.keys("<")
	equal(t, "folded", r.view().Window.Level, trace.Task)
	r.keys(">")
	equal(t, "unfolded", r.view().Window.Level, trace.Thread)
	for l := range trace.Level(trace.NumLevels) {
		r.choose("Level", editor.LevelName(l))
		equal(t, l.String()+" rows", r.picture(r.view()).Frame.Rows, r.trace().Info().Count(l))
	}
}

func TestUnfoldingUndoesFoldingWhereRanksHaveOneThread(t *testing.T) {
	r := demo(t)
	r.keys("<")
	r.keys(">")
	equal(t, "level", r.view().Window.Level, trace.Thread)
}

func TestColourAndDrawModes(t *testing.T) {
	r := demo(t)
	r.page("Drawing")
	for mode, name := range editor.ColorModes {
		r.repaints(useful, name, func() { r.choose("Paint as", name) })
		equal(t, "mode", r.view().Style.Colors, timeline.ColorMode(mode))
	}
	r.selectView(calls)
	for _, mode := range editor.DrawModes {
		r.command("Draw Mode: " + mode.String())
		contains(t, "caption", r.picture(r.view()).Caption(), mode.String())
	}
	r.zoomTo(calls, 0.5, 0.6)
	for _, key := range []string{"M", "E", "K"} {
		r.repaints(calls, key, func() { r.keys(key) })
	}
	equal(t, "stacked rows", r.picture(r.view()).Stack.Rows, 16)
}

func TestScale(t *testing.T) {
	r := demo(t)
	r.page("Drawing")
	smallest := r.picture(r.view()).Legend.Min
	r.repaints(useful, "a lower maximum", func() { r.fill(r.field("Maximum"), "5000") })
	equal(t, "scale", [2]float64{r.view().Style.Min, r.view().Style.Max}, [2]float64{smallest, 5000})
}

func TestLegend(t *testing.T) {
	r := demo(t)
	p := r.timelinePane(calls)
	first := p.Swatches[0]
	r.repaints(calls, "highlighting", func() { r.click(middle(p.Surface, first.Area)) })
	equal(t, "highlighted", r.view().Highlight, []float64{first.Value})

	r.command("Legend…")
	r.enter(first.Label)
	r.fill(r.beside("Colour"), "#123456")
	r.fill(r.beside("Colour").SubtractXY(0, 27), "Waiting")
	r.press("  Done  ")
	equal(t, "colour", p.Swatches[0].Color, color.RGBA{0x12, 0x34, 0x56, 0xff})
	equal(t, "name", p.Swatches[0].Label, "Waiting")
}

func TestEventTypesOfAView(t *testing.T) {
	r := demo(t)
	r.selectView(calls)
	r.click(r.field("Event types"))
	r.enter("collective")
	equal(t, "filter", r.named("MPI Collective Comm").Window.Filter.Type.Values, []float64{50000002})
}

func TestFind(t *testing.T) {
	r := demo(t)
	r.selectView(calls)
	r.keys("Ctrl+F")
	r.enter("MPI_Allreduce")
	first := r.trace().Pick
	contains(t, "What/Where", r.workspace().whatWhere.Lines[0].Text, "MPI_Allreduce")
	r.keys("F3")
	contains(t, "What/Where", r.workspace().whatWhere.Lines[0].Text, "MPI_Allreduce")
	equal(t, "the next is later", r.trace().Pick.From > first.From, true)
	r.keys("Shift+F3")
	equal(t, "the one before", r.trace().Pick, first)
	r.keys("Shift+F3")
	contains(t, "notice", r.model.Notice.Text, "no earlier MPI_Allreduce")

	r.keys("Ctrl+F")
	r.enter("By number")
	r.enter("1000:7")
	isIt := func(l model.Line) bool { return l.Name == "Iteration" && l.Text == "7" }
	equal(t, "the event is listed", slices.ContainsFunc(r.workspace().whatWhere.Lines, isIt), true)
}

func TestABlankPictureOfValuesSaysWhy(t *testing.T) {
	r := demo(t)
	lit := func(formula string) bool {
		r.keys("=")
		r.enter(formula)
		img := r.user.Capture()
		from := r.plot(formula, 0.1, 0.5)
		to := r.plot(formula, 0.9, 0.5)
		line := img.Pix[img.PixOffset(int(from.X), int(from.Y)):img.PixOffset(int(to.X), int(from.Y))]
		return !slices.Equal(line[4:], line[:len(line)-4])
	}
	equal(t, "a remark without values", lit("useful * 0"), false)
	equal(t, "a remark on brief values", lit("useful * (useful_duration < 0.5)"), true)
	r.repaints(r.view().Name, "the draw mode maximum", func() { r.command("maximum") })
}
