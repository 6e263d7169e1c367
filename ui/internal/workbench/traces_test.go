//go:build linux

package workbench

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

func TestTraceOpensWithFourLinkedViews(t *testing.T) {
	for _, scale := range []float32{1, 2} {
		r := start(t, t.TempDir(), scale, engine.DemoPath)
		equal(t, "views", r.names(), []string{useful, calls, mpiProfile, histogram})
		equal(t, "window", r.window.Canvas().Size(), fyne.NewSize(1280, 720))
		for _, name := range []string{useful, calls} {
			p := r.timelinePane(name)
			equal(t, name+" columns", p.Picture().Frame.Columns, p.Plot.Dx())
			equal(t, name+" left edge", p.Plot.Min.X, r.workspace().overview.Plot.Min.X)
		}
		for _, name := range []string{mpiProfile, histogram} {
			equal(t, name+" rows", len(r.tablePane(name).Chart.Sheet.Rows), 16)
		}
		r.quit(false)
	}
}

func TestWelcomeOpensTheDemo(t *testing.T) {
	r := start(t, t.TempDir(), 1)
	for _, task := range []string{"Open a trace…", "Record a program…", "Attach to a job…"} {
		_, isOffered := r.user.Find(kit.Padded(task))
		equal(t, task, isOffered, true)
	}
	r.press("  Open the demo  ")
	equal(t, "title", r.window.Title(), "stencil.prv – prvlens")
}

func TestWhatFewNeedStaysOutOfTheWay(t *testing.T) {
	r := start(t, t.TempDir(), 1, lateSender)
	isInFileMenu := func(label string) bool {
		return slices.ContainsFunc(r.menus.bar.Items[0].Items, func(item *fyne.MenuItem) bool { return item.Label == label })
	}
	equal(t, "Next Trace, with one trace", isInFileMenu("Next Trace"), false)
	equal(t, "tabs at first", len(r.workspace().front.tabs), 3)
	r.keys("1")
	equal(t, "tabs after the diagnosis", len(r.workspace().front.tabs), 2+len(panels()))
	r.model.OpenFiles([]string{lateSender})
	equal(t, "Next Trace, with two", isInFileMenu("Next Trace"), true)
}

func TestOpenUnloadAndRecent(t *testing.T) {
	r := demo(t)
	r.keys("Ctrl+O")
	r.enter(lateSender)
	equal(t, "traces", len(r.model.Traces), 2)
	equal(t, "current", r.trace().Path, lateSender)
	r.keys("Ctrl+Next")
	equal(t, "current", r.trace().Path, engine.DemoPath)
	r.keys("Ctrl+W", "Ctrl+W")
	equal(t, "traces", len(r.model.Traces), 0)

	r.click(middle(r.welcome.fileList.Surface, r.welcome.fileList.Line(0)))
	equal(t, "reopened", r.trace().Path, lateSender)
	r.keys("Ctrl+W", "Ctrl+O", "Down", "Return")
	equal(t, "recent of the picker", r.trace().Path, lateSender)
}

func TestPickerRefusesAMissingFile(t *testing.T) {
	r := start(t, t.TempDir(), 1)
	r.keys("Ctrl+O")
	r.enter(r.path("none.prv"))
	equal(t, "traces", len(r.model.Traces), 0)
	equal(t, "picker stays", r.canvas.Overlays().Top() != nil, true)
}

func TestBadTraceIsReported(t *testing.T) {
	r := start(t, t.TempDir(), 1)
	r.keys("Ctrl+O")
	r.enter(r.write("bad.prv", "hello\n"))
	equal(t, "traces", len(r.model.Traces), 0)
	contains(t, "welcome", r.welcome.trouble.Text, "bad.prv:1:")
}

func TestLoadingCanBeCancelled(t *testing.T) {
	r := start(t, t.TempDir(), 1)
	if err := syscall.Mkfifo(r.path("slow.prv"), 0o600); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.OpenFile(r.path("slow.prv"), os.O_RDWR, 0) // a trace that never comes
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	r.model.OpenFiles([]string{pipe.Name()})
	contains(t, "status", r.status.task.title, "Loading slow.prv")
	r.trace().Status.Work.What = "Computing a view"
	contains(t, "status while a view is computed", r.status.currentTask().title, "Loading slow.prv")
	r.user.Move(fyne.NewPos(0, 0))
	r.click(r.user.Centre(r.status.cancel))
	equal(t, "traces", len(r.model.Traces), 0)
}

func TestInformationListsWarnings(t *testing.T) {
	r := start(t, t.TempDir(), 1)
	r.keys("Ctrl+O")
	r.enter(r.write("damaged.prv", "#Paraver (01/01/2026 at 00:00):100_ns:1(1):1:1(1:1)\n1:1:1:1:1:0:100:1\n1:1:1:1:1:oops\n"))
	contains(t, "notice", r.model.Notice.Text, "damaged.prv:3")
	r.keys("Ctrl+I")
	r.press("  Copy  ")
	contains(t, "information", r.app.Clipboard().Content(), "Threads\t1", "Warning\t", "damaged.prv:3")
}

func TestBrowserActions(t *testing.T) {
	r := demo(t)
	r.selectView(calls)
	r.keys("Ctrl+D", "F2")
	r.enter("Mine")
	equal(t, "clone", r.named("Mine").Window, r.named(calls).Window)
	r.keys("Alt+Up")
	equal(t, "order", r.names(), []string{useful, "Mine", mpiProfile, histogram, calls})

	r.click(within(r.browser.Surface, r.line("Mine"), 0.07, 0.5))
	equal(t, "timelines on screen", len(r.workspace().timelines.Objects), 2)
	r.user.RightClick(middle(r.browser.Surface, r.line("Mine")))
	r.press("Delete")
	equal(t, "views", len(r.names()), 4)
	r.keys("Ctrl+Z")
	equal(t, "back, and still hidden", r.named("Mine").Hidden, true)
}

func TestOwnWindowStaysLinked(t *testing.T) {
	r := demo(t)
	r.selectView(calls)
	r.press("View", "Own Window")
	other := r.driver.User(r.workspace().panes[r.view().ID].window)
	other.Drag(r.plot(calls, 0.25, 0.5), r.plot(calls, 0.5, 0.5))
	r.shows(r.span(useful), 0.25, 0.5)
	other.Key(fyne.KeyU, fyne.KeyModifierControl)
	r.shows(r.span(useful), 0, 1)
	other.Close()
	equal(t, "timelines back in the main window", len(r.workspace().timelines.Objects), 2)
	equal(t, "stopped", r.driver.Stopped(), false)
}

func TestApplyToAnotherTrace(t *testing.T) {
	r := start(t, t.TempDir(), 1, lateSender, engine.DemoPath)
	r.keys("Ctrl+N")
	r.enter("Message matrix")
	r.command("Apply to Another")
	r.enter("late")
	equal(t, "current", r.trace().Path, lateSender)
	equal(t, "rows", len(r.tablePane("Message matrix").Chart.Sheet.Rows), r.trace().Info().Count(0))
}

func TestViewsAreOfferedByContents(t *testing.T) {
	has := func(r *rig, category string) bool {
		for _, item := range r.offers() {
			if item.Aside == category {
				return true
			}
		}
		return false
	}
	r := start(t, t.TempDir(), 1, engine.DemoPath, hybrid)
	equal(t, "OpenMP for a hybrid trace", has(r, "OpenMP"), true)
	r.keys("Ctrl+Next")
	equal(t, "OpenMP for an MPI trace", has(r, "OpenMP"), false)
	equal(t, "MPI for an MPI trace", has(r, "MPI"), true)
}

func TestDerive(t *testing.T) {
	r := demo(t)
	r.selectView(calls)
	r.command("Derive")
	r.enter(useful)
	r.enter("maximum")
	equal(t, "operation", r.view().Window.Derived.Operation, "maximum")
	equal(t, "largest value", r.picture(r.view()).Legend.Max, r.picture(r.named(useful)).Legend.Max)
}

func TestFormula(t *testing.T) {
	r := demo(t)
	r.press("Formula")
	r.enter("useful_duration *")
	equal(t, "views after a bad formula", len(r.names()), 4)
	r.enter(" 2")
	equal(t, "colours", r.view().Style.Colors, timeline.NotNullGradient)
	largest := r.picture(r.named(useful)).Legend.Max
	equal(t, "largest value", r.picture(r.view()).Legend.Max, 2*largest)

	r.fill(r.field("Formula"), "useful_duration * 4")
	equal(t, "largest value", r.picture(r.named("useful_duration * 4")).Legend.Max, 4*largest)
}

func TestEveryActionRunsInEveryState(t *testing.T) {
	r := demo(t)
	for _, state := range []func(){
		func() { r.click(r.plot(calls, 0.5, 0.5)) },
		func() { r.selectView(mpiProfile) },
		func() {
			for len(r.trace().Views) > 0 {
				r.trace().Delete(r.trace().Views[0].ID)
			}
		},
	} {
		state()
		saved := *r.trace()
		for a := range r.menus.all() {
			if a.run != nil && !slices.Contains([]*action{r.act.quit, r.act.close, r.act.openDemo}, a) {
				r.run(a, nil)
				r.user.Key(fyne.KeyEscape, 0)
				r.await("a reload", func() bool { return r.trace().Snapshot() != nil && r.trace().Snapshot().Complete })
				equal(t, "trouble after "+a.name, r.model.Notice.Trouble, false)
				r.trace().Views = saved.Views
				r.trace().Selected = saved.Selected
				r.trace().Inspect(saved.Pick)
				r.trace().Select(saved.Selected)
			}
		}
	}
}

func TestEveryNamedActionIsMade(t *testing.T) {
	named := reflect.ValueOf(start(t, t.TempDir(), 1).act)
	for i := range named.NumField() {
		if named.Field(i).IsNil() {
			t.Errorf("no menu makes the action %s", named.Type().Field(i).Name)
		}
	}
}

func TestNoKeyOrNameServesTwoActions(t *testing.T) {
	r := start(t, t.TempDir(), 1)
	taken := map[string]string{}
	count := 0
	for a, parent := range r.menus.all() {
		for _, key := range append(strings.Fields(a.keys), filepath.Join(parent.name, a.name)) {
			if taken[key] != "" {
				t.Errorf("%s serves both %s and %s", key, taken[key], a.name)
			}
			taken[key] = a.name
		}
		if a.run != nil {
			count++
		}
	}
	equal(t, "actions on the shortcut sheet", len(r.items(func(*action) bool { return true })), count)
	r.keys("F1")
	r.enter("Open Demo")
	equal(t, "done from the sheet", r.trace().Path, engine.DemoPath)
	equal(t, "notice", r.model.Notice, model.Notice{})
}

func TestPickerOpensAFolderOfRanks(t *testing.T) {
	folder := tracetest.Path("testdata/captures/gloo-4")
	r := start(t, t.TempDir(), 1)
	r.keys("Ctrl+O")
	r.enter(folder)
	r.await("the folder's files", func() bool {
		r.user.Key("Return", 0) // Until they are listed, this only enters the folder again.
		return len(r.model.Traces) > 0
	})
	r.settle()
	equal(t, "opened", r.trace().Path, folder)
	r.keys("Ctrl+W", "Ctrl+O", "Down", "Return")
	equal(t, "recent of the picker", r.trace().Path, folder)
}
