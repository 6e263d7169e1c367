//go:build linux

package workbench

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/ui/internal/calltree"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// tab clicks the tab of a panel, and returns its pane.
func (r *rig) tab(id model.Panel) pane.Pane {
	front := r.workspace().front
	if !r.workspace().hasAllPanels && id != model.DiagnosisPanel {
		r.tab(model.DiagnosisPanel)
	}
	i := slices.IndexFunc(front.tabs, func(t tab) bool { return t.panel == id })
	r.click(middle(front.strip.Surface, front.strip.Area(i)))
	return r.workspace().panels[id]
}

func (r *rig) clickParagraph(p *pane.Prose, part string) {
	r.t.Helper()
	i := slices.IndexFunc(p.Paragraphs, func(para pane.Paragraph) bool { return strings.Contains(para.Lead+para.Text, part) })
	if i < 0 {
		r.t.Fatalf("no paragraph has %q: %+v", part, p.Paragraphs)
	}
	r.click(middle(p.Surface, p.Area(i)))
}

func TestFindingLeadsToItsWorstInstances(t *testing.T) {
	r := start(t, t.TempDir(), 1, lateSender)
	d := r.tab("diagnosis").(*pane.Diagnosis)
	report := d.Report
	for _, want := range report.Findings[0].Worst[:2] {
		r.clickParagraph(d.Findings, "rank 3 waits 499.6 ms in MPI_Recv (late-sender.c:24) for rank 2")
		pick := r.trace().Pick
		span := r.span(useful)
		equal(t, "marked", [2]int64{int64(pick.Row), pick.Burst.From}, [2]int64{3, want.From})
		equal(t, "zoomed around it", span.From < want.From && want.To < span.To && span.Duration() < 4*(want.To-want.From), true)
	}
	equal(t, "the list stays", r.trace().Panel == "diagnosis" && d.Report == report, true)

	r.click(r.user.Centre(d.Bar.Control("Over")))
	r.press("visible range")
	report = d.Report
	equal(t, "seconds covered", report.To-report.From < 0.2, true)
	r.clickParagraph(d.Findings, "rank 3 waits")
	equal(t, "the list stays under the pointer", d.Report, report)
}

func TestWaitsAndCriticalPathOnTimelines(t *testing.T) {
	r := start(t, t.TempDir(), 1, lateSender)
	r.tab("diagnosis")
	r.repaints(useful, "the critical path", func() { r.press("Draw the critical path") })
	trail := r.picture(r.named(useful)).Marks.Trail
	equal(t, "the row of the path in mid-run", trail[len(trail)/2+20], 2)
	r.press("Show the waits", "Show the waits")
	equal(t, "views", len(r.names()), 5)
	equal(t, "commonest wait", r.legend()[0], "Late sender")
}

func TestAPanelThatIsAskedForEarlyLeavesTheTablesTheirPlaces(t *testing.T) {
	r := start(t, t.TempDir(), 1)
	r.model.OpenFiles([]string{lateSender})
	r.trace().Panel = model.DiagnosisPanel // as after a recording
	r.settle()
	equal(t, "panel", r.trace().Panel, model.DiagnosisPanel)
	equal(t, "table aside", r.trace().Aside, r.named(histogram).ID)
}

func TestCallTree(t *testing.T) {
	r := start(t, t.TempDir(), 1, lateSender)
	c := r.tab("callTree").(*pane.CallTree).Browser
	line := func(axis profile.Axis, name string) int {
		t.Helper()
		i := slices.IndexFunc(c.Trees[axis].Rows, func(row profile.Row) bool { return row.Name == name })
		if i < 0 {
			t.Fatalf("no %s among %+v", name, c.Trees[axis].Rows)
		}
		return i
	}
	value := func(axis profile.Axis, name string) float64 { return c.Trees[axis].Rows[line(axis, name)].Value }
	choose := func(axis profile.Axis, name string) {
		r.click(within(c.Trees[axis].Surface, c.Trees[axis].Line(line(axis, name)), 0.9, 0.5))
	}
	metrics := c.Trees[profile.Metrics]
	all := value(profile.Metrics, "Time")
	r.click(middle(metrics.Surface, metrics.Handle(0)))
	equal(t, "exclusive time", value(profile.Metrics, "Time"), 0)
	choose(profile.Metrics, "MPI")
	r.press("Flat")
	equal(t, "first function", c.Trees[profile.Calls].Rows[0].Name, "MPI_Recv")
	choose(profile.Calls, "MPI_Recv")
	r.click(r.user.Centre(c.Trees[profile.System].Bar.Control("System")))
	r.press("% of peers' maximum")
	equal(t, "the rank that waits", value(profile.System, "rank 3"), 100)

	r.press("Flame graph")
	i := slices.IndexFunc(c.Flame.Bars, func(b calltree.FlameBar) bool { return b.Name == "MPI_Recv" })
	bar := c.Flame.Bars[i]
	r.click(middle(c.Flame.Surface, bar.Area))
	equal(t, "selected by the flame graph", r.trace().PanelSettings.Browser.Panes[profile.Calls].Selected, []int{bar.Node})
	equal(t, "widened", c.Flame.Bars[len(c.Flame.Bars)-1].Area.Dx() > bar.Area.Dx(), true)

	r.trace().EditPanels(func(s *model.PanelSettings) { s.Profile = model.VisibleRange })
	r.zoomTo(calls, 0.25, 0.5)
	equal(t, "follows the zoom", value(profile.Metrics, "Computation") < all/3, true)
}

func TestSource(t *testing.T) {
	r := start(t, t.TempDir(), 1, lateSender)
	r.clickParagraph(r.tab("diagnosis").(*pane.Diagnosis).Findings, "where the time is lost")
	s := r.workspace().panels[model.SourcePanel].(*pane.Source)
	marked := s.Lines[s.List.Marked]
	equal(t, "the line that waits", marked.Number == 24 && marked.Waiting > 0.49 && marked.Text == "", true)

	if err := os.Mkdir(r.path("src"), 0o700); err != nil {
		t.Fatal(err)
	}
	r.write("src/late-sender.c", "\ufeff"+strings.Repeat("// …\r\n", 23)+"MPI_Recv(here);\r\n")
	r.press("Source folder…")
	r.enter(r.folder)
	equal(t, "its text", s.Lines[s.List.Marked].Text, "MPI_Recv(here);")
	equal(t, "the first line", s.Lines[0].Text, "// …")
}

func TestSourceHasTheProfileOfTheCallTree(t *testing.T) {
	r := start(t, t.TempDir(), 1, lateSender)
	r.tab("callTree")
	source := r.workspace().panels[model.SourcePanel].(*pane.Source)
	source.Sync()
	equal(t, "it has lines without asking again", len(source.Lines) > 0, true)
}

func TestMomentFollowsThePointer(t *testing.T) {
	r := start(t, t.TempDir(), 1, lateSender)
	worst := r.tab("diagnosis").(*pane.Diagnosis).Report.Findings[0].Worst[0]
	m := r.tab(model.MomentPanel).(*pane.Moment)
	r.click(r.plot(useful, float64(worst.From+worst.To)/2/float64(r.trace().Info().End), 0.1))
	r.clickParagraph(m.Prose, "rank 3 waits in MPI_Recv (late-sender.c:24) for rank 2")
	equal(t, "the one waited for", r.trace().Pick.Row, 2)
	r.user.Move(r.plot(useful, 0.001, 0.1))
	r.settle()
	equal(t, "at the start", slices.ContainsFunc(m.Prose.Paragraphs, func(p pane.Paragraph) bool { return strings.Contains(p.Text, "MPI_Recv") }), false)
}

func TestSpreadOfRows(t *testing.T) {
	r := openTwoTasks(t) // whose bursts at first last 1000 and 400 ns
	r.repaints(useful, "the spread", func() { r.keys("B") })
	r.user.Move(r.plot(useful, 0.2, 0.5))
	contains(t, "status", r.status.hint, "minimum 400 ns", "mean 700 ns", "maximum 1 µs")
}
