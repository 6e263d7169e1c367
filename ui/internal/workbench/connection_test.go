//go:build linux

package workbench

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote/remotetest"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

const there = remotetest.Host + ":"

// otherHost returns a home with runs/run.prv.
func otherHost(t *testing.T) (home string) {
	home = remotetest.Start(t)
	t.Cleanup(engine.Disconnect)
	remotetest.Script(t, filepath.Join(home, "runs", "late-sender.c"), "// on the cluster")
	placeRun(t, home, "testdata/traces/late-sender")
	return home
}

func placeRun(t *testing.T, home, name string) {
	for _, suffix := range []string{".prv", ".pcf"} {
		link := filepath.Join(home, "runs", "run"+suffix)
		_ = os.Remove(link)
		if err := os.Symlink(tracetest.Path(name+suffix), link); err != nil {
			t.Fatal(err)
		}
	}
}

func TestBrowseAHost(t *testing.T) {
	otherHost(t)
	r := start(t, t.TempDir(), 1)
	r.press("  Open on a cluster…  ")
	r.enter(remotetest.Host)
	r.enter(there + "runs")
	r.user.Type("run.prv")
	r.keys("Return")
	equal(t, "the path", r.trace().Path, there+"runs/run.prv")
	equal(t, "the title", r.window.Title(), "run.prv on me@cluster – prvlens")

	s := r.tab(model.SourcePanel).(*pane.Source)
	r.press("Source folder…")
	r.keys("Return")
	equal(t, "the source", s.Lines[1].Text, "// on the cluster")
	equal(t, "the local source folder", r.model.Prefs.SourceFolder, "")

	views := len(r.trace().Views)
	r.keys("Ctrl+L")
	r.enter(there + tracetest.Path("assets/views/General/states.cfg"))
	r.await("the cfg", func() bool { return len(r.trace().Views) > views })

	r.keys("Ctrl+Shift+S")
	r.enter(r.path("far"))
	r.keys("Ctrl+W")
	r.command("Disconnect")
	equal(t, "still connected", isConnected(), false)
	again := start(t, t.TempDir(), 1, r.path("far.prvlens"))
	equal(t, "the session's views", len(again.names()), views+1)
	equal(t, "its path", again.trace().Path, there+"runs/run.prv")
}

func TestALostLinkKeepsTheViews(t *testing.T) {
	home := otherHost(t)
	r := start(t, t.TempDir(), 1, there+"runs/run.prv")
	r.zoomTo(useful, 0.25, 0.5)
	span := r.span(useful)
	names := r.names()
	before := r.pixels(calls)
	drop := func() {
		remotetest.Crash(t, home)
		r.await("the loss", r.isOffline)
		r.settle()
	}
	drop()
	contains(t, "the strip", r.offline.text.Text, "me@cluster: the connection was lost")
	equal(t, "the picture", r.timelinePane(calls).Picture().Frame != nil, true)
	r.press("Reconnect")
	equal(t, "the strip", r.offline.Visible(), false)
	equal(t, "the range", r.span(useful), span)
	equal(t, "the views", r.names(), names)
	equal(t, "the same picture", string(r.pixels(calls)) == string(before), true)
	equal(t, "undo", r.trace().CanUndo(), true)

	drop()
	placeRun(t, home, "testdata/conformance/traces/tiny")
	r.press("Reconnect")
	contains(t, "the notice", r.model.Notice.Text, "has changed")
	equal(t, "the views of another run", r.names(), names)
}

func TestCopyingToAnotherProcessorAsksForTheArchive(t *testing.T) {
	home := otherHost(t)
	if err := os.Remove(filepath.Join(home, "bin", "prvlens")); err != nil {
		t.Fatal(err)
	}
	forArm := remotetest.PoseAsArm(t, home)
	r := start(t, t.TempDir(), 1, there+"runs/run.prv")
	contains(t, "the strip", r.offline.text.Text, "-linux-arm64.tar.gz")
	remotetest.Archive(t, r.path("wrong.tar.gz"), remotetest.Self(t))
	remotetest.Archive(t, r.path("right.tar.gz"), forArm)
	r.press(installLabel)
	r.enter(r.path("wrong.tar.gz"))
	equal(t, "offline", r.isOffline(), true)
	r.press("  " + installLabel + "  ")
	r.enter(r.path("right.tar.gz"))
	equal(t, "the threads", r.trace().Snapshot().Facts().Threads, 4)
}

func TestTheOfferToCopyTheProgram(t *testing.T) {
	home := otherHost(t)
	if err := os.Remove(filepath.Join(home, "bin", "prvlens")); err != nil {
		t.Fatal(err)
	}
	r := start(t, t.TempDir(), 1, there+"runs/run.prv")
	contains(t, "the strip", r.offline.text.Text, "prvlens was not found")
	r.press(installLabel)
	equal(t, "the threads", r.trace().Snapshot().Facts().Threads, 4)
}
