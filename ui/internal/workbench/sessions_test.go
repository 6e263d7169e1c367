//go:build linux

package workbench

import (
	"os"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

func (r *rig) renameView(name string) {
	r.keys("F2")
	r.enter(name)
}

// copyTrace puts a copy of a trace of the repository in the rig's folder, as run.prv.
func (r *rig) copyTrace(stem string) string {
	for _, suffix := range []string{".prv", ".pcf"} {
		text, err := os.ReadFile(tracetest.Path(stem + suffix))
		if err != nil {
			r.t.Fatal(err)
		}
		r.write("run"+suffix, string(text))
	}
	return r.path("run.prv")
}

func TestSessionComesBack(t *testing.T) {
	r := start(t, t.TempDir(), 1, lateSender, engine.DemoPath)
	r.zoomTo(calls, 0.25, 0.5)
	r.renameView("Mine")
	r.keys("Ctrl+Shift+S")
	r.enter(r.path("work"))
	names := r.names()
	span := r.span("Mine")
	check := func(r *rig) {
		t.Helper()
		equal(t, "traces", len(r.model.Traces), 2)
		equal(t, "views", r.names(), names)
		equal(t, "range", r.span(useful), span)
		equal(t, "selected", r.view().Name, "Mine")
		equal(t, "table aside", r.trace().Aside, r.named(histogram).ID)
	}
	r.quit(false)

	r = start(t, r.folder, 1)
	equal(t, "traces after a clean end", len(r.model.Traces), 0)
	r.press("  Restore the last session  ")
	check(r)
	r.quit(true)

	r = start(t, r.folder, 1)
	check(r)
	r.quit(false)

	check(start(t, t.TempDir(), 1, r.path("work.prvlens")))
}

func TestSessionKeepsTheLayout(t *testing.T) {
	r := start(t, t.TempDir(), 1, lateSender)
	d := r.tab("diagnosis").(*pane.Diagnosis)
	r.click(r.user.Centre(d.Bar.Control("Over")))
	r.press("visible range")
	r.window.Resize(fyne.NewSize(1100, 700))
	r.split.SetOffset(0.3)
	r.sidebar.SetOffset(0.5)
	r.workspace().split.SetOffset(0.4)
	r.workspace().sideBySide.SetOffset(0.45)
	r.quit(true)

	r = start(t, r.folder, 1)
	equal(t, "size", r.window.Canvas().Size(), fyne.NewSize(1100, 700))
	splitters := []float64{r.split.Offset, r.sidebar.Offset, r.workspace().split.Offset, r.workspace().sideBySide.Offset}
	equal(t, "splitters", splitters, []float64{0.3, 0.5, 0.4, 0.45})
	equal(t, "panel", r.trace().Panel, "diagnosis")
	equal(t, "its range", r.trace().PanelSettings.Findings, model.VisibleRange)
}

func TestARestartWithTheSameArgumentsOffersTheCrashedSession(t *testing.T) {
	r := demo(t)
	r.renameView("Mine")
	r.quit(true)

	r = start(t, r.folder, 1, engine.DemoPath)
	contains(t, "notice", r.model.Notice.Text, "Recent Sessions")
	r.keys("Ctrl+Shift+R")
	r.enter("abruptly")
	equal(t, "first view", r.names()[0], "Mine")
}

func TestASecondWindowLeavesALiveSessionAlone(t *testing.T) {
	first := demo(t)
	first.await("the autosave", func() bool { return len(model.New(first.folder, fyne.Do).RecentSessions()) > 0 })

	second := start(t, first.folder, 1)
	equal(t, "traces", len(second.model.Traces), 0)
	equal(t, "offer to restore", second.welcome.restore.Visible(), false)
	equal(t, "listed as", describeSession(second.welcome.sessions[0]), "4 views, unchanged · open in another window")
}

func TestClosingATraceIsUndone(t *testing.T) {
	r := demo(t)
	r.renameView("Mine")
	r.keys("Ctrl+W", "Ctrl+Z")
	equal(t, "first view", r.names()[0], "Mine")
	r.keys("Ctrl+W")
	r.press("  Reopen the closed trace  ")
	r.keys("Ctrl+W")
	r.quit(false)

	r = start(t, r.folder, 1)
	list := r.welcome.sessionList
	r.click(middle(list.Surface, list.Line(0)))
	equal(t, "first view in the next window", r.names()[0], "Mine")
}

func TestATraceThatIsAwayCanBeTriedAgain(t *testing.T) {
	r := start(t, t.TempDir(), 1)
	path := r.copyTrace("testdata/traces/late-sender")
	r.keys("Ctrl+O")
	r.enter(path)
	r.renameView("Mine")
	r.quit(true)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}

	r = start(t, r.folder, 1)
	contains(t, "the strip", r.offline.text.Text, "run.prv")
	r.copyTrace("testdata/traces/late-sender")
	r.press("Try again")
	equal(t, "first view", r.names()[0], "Mine")
}

func TestAFailingAutosaveIsShownUntilItWorks(t *testing.T) {
	r := start(t, t.TempDir(), 1)
	obstacle := r.write("autosave", "a file in the place of the folder")
	r.press("  Open the demo  ")
	r.renameView("Mine")
	r.await("the warning", func() bool { return strings.Contains(r.status.unsaved, "not being saved") })

	r.keys("Ctrl+Q")
	equal(t, "stopped", r.driver.Stopped(), false)
	r.press("  Cancel  ")

	if err := os.Remove(obstacle); err != nil {
		t.Fatal(err)
	}
	r.await("the warning to go", func() bool { return r.status.unsaved == "" })
}

func TestSessionTime(t *testing.T) {
	now := time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	equal(t, "today", sessionTime(now.Add(-time.Hour), now), "today 11:00")
	equal(t, "this year", sessionTime(now.AddDate(0, 0, -1), now), "Tue 3 Mar 12:00")
	equal(t, "earlier", sessionTime(now.AddDate(-1, 0, 0), now), "4 Mar 2025 12:00")
}
