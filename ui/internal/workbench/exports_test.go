//go:build linux

package workbench

import (
	"image/png"
	"strings"
	"testing"
)

func (r *rig) export(name string) string {
	r.t.Helper()
	r.keys("Ctrl+E")
	r.enter(r.path(name))
	return r.read(name)
}

func TestWhatIsInFrontIsExported(t *testing.T) {
	r := demo(t)
	for key, want := range map[string]string{"1": "Load balance", "2": "Call tree: ", "3": "Lines of ", "4": "Where each is", "5": "Causes waiting"} {
		r.keys(key)
		contains(t, "panel "+key, r.export(key+".svg"), want, "stencil.prv.zst")
		equal(t, "lines of its CSV", strings.Count(r.export(key+".csv"), "\n") > 1, true)
		r.keys("Ctrl+C")
		contains(t, "its text", r.app.Clipboard().Content(), want)
	}
	r.keys("2")
	r.press("Flame graph")
	contains(t, "flame graph", r.export("flame.svg"), "Flame graph: ", ">main<")
	contains(t, "as PDF", r.export("flame.pdf"), "%PDF")

	r.click(r.plot(calls, 0.5, 0.5))
	contains(t, "the timeline that was clicked since", r.export("calls.svg"), calls, "MPI_Allreduce")
}

func TestAllTimelinesMakeOneFigure(t *testing.T) {
	r := demo(t)
	r.keys("Ctrl+E")
	r.user.Type(r.path("all.svg"))
	r.click(r.beside("What"))
	r.press("All timelines", "  Save  ")
	contains(t, "figure", r.read("all.svg"), useful, calls, "stencil.prv.zst")
}

func TestAFigureFitsItsTable(t *testing.T) {
	r := demo(t)
	r.selectView(mpiProfile)
	contains(t, "table", r.export("table.svg"), ">Rank 0<", ">Rank 15<", ">Avg/Max<")
	picture, err := png.DecodeConfig(strings.NewReader(r.export("table.png")))
	equal(t, "it is no wider than its columns", err == nil && picture.Width < 2*picture.Height, true)

	r.keys("Ctrl+E")
	r.keys("Return")
	contains(t, "the next file in that folder and format", r.read("MPI-profile.png"), "PNG")
}

func TestCopyGivesTheNumbersOfATable(t *testing.T) {
	r := demo(t)
	r.selectView(mpiProfile)
	r.keys("Ctrl+C")
	contains(t, "all cells", r.app.Clipboard().Content(), "\tMPI_Allreduce", "\nRank 15\t", "\nTotal\t")

	p := r.tablePane(mpiProfile)
	r.click(within(p.Surface, p.Layout.Cells, 0.02, 0.02))
	r.keys("Ctrl+C")
	equal(t, "lines of one selected cell", strings.Count(r.app.Clipboard().Content(), "\n"), 2)
}

func TestReportHasTheUsersWork(t *testing.T) {
	r := demo(t)
	r.keys("=")
	r.enter("useful_duration / 1000")
	r.user.Move(r.plot(calls, 0.5, 0.5))
	r.keys("T")
	r.enter("the slow exchange")
	r.keys("Ctrl+Shift+P")
	r.user.Type(r.path("report"))
	r.click(r.beside("Title"))
	r.user.Type("My study")
	r.press("  Save  ")
	contains(t, "report", r.read("report.html"), "<h1>My study</h1>", "the slow exchange", "useful_duration / 1000", ">Findings<")
	_, own, _ := strings.Cut(r.read("report.html"), "views and notes")
	equal(t, "the untouched first views are the user's", strings.Contains(own, "MPI profile"), false)
	equal(t, "the title stays", r.model.ReportText.Title, "My study")
}
