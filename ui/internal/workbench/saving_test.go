//go:build linux

package workbench

import (
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

func TestSaveAndLoadACfg(t *testing.T) {
	r := demo(t)
	r.keys("=")
	r.enter("useful_duration / 1000")
	want := r.picture(r.view()).Legend
	r.keys("Ctrl+S")
	r.enter(mpiProfile)
	r.press("  Done  ")
	r.user.Type(r.path("mine"))
	r.click(r.beside("Description"))
	r.user.Type("Two views")
	r.press("  Save  ")
	file, err := cfg.Load(r.path("mine.cfg"))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "description", strings.TrimSpace(file.Description), "Two views")

	r.keys("Ctrl+L")
	r.enter(r.path("mine.cfg"))
	equal(t, "loaded", r.names()[5:], []string{"useful_duration / 1000 2", mpiProfile + " 2"})
	equal(t, "values", r.picture(r.named("useful_duration / 1000 2")).Legend.Max, want.Max)

	r.command("Preferences")
	r.fill(r.beside("Cfg folders"), r.folder)
	r.press("  Done  ")
	r.keys("Ctrl+N")
	r.enter("mine")
	equal(t, "views with those of the user's folder", len(r.names()), 9)
}

func TestReplacingAFileTakesTwoPresses(t *testing.T) {
	r := demo(t)
	r.write("old.csv", "precious")
	r.keys("Ctrl+Shift+E")
	r.enter(r.path("old.csv"))
	equal(t, "after one", r.read("old.csv"), "precious")
	r.keys("Return")
	contains(t, "after two", r.read("old.csv"), "object,begin_ns,duration_ns,value,label")
}

func TestNoDialogSavesOverAFileOfAnOpenTrace(t *testing.T) {
	r := start(t, t.TempDir(), 1)
	r.keys("Ctrl+O")
	r.enter(r.copyTrace("testdata/traces/late-sender"))
	labels := r.read("run.pcf")
	for name, open := range map[string]func(){
		"link.prvlens": func() { r.keys("Ctrl+Shift+S") },
		"link.csv":     func() { r.keys("Ctrl+Shift+E") },
		"link.png":     func() { r.keys("Ctrl+E") },
		"link.cfg": func() {
			r.keys("Ctrl+S")
			r.press("  Done  ")
		},
	} {
		if err := os.Symlink("run.pcf", r.path(name)); err != nil {
			t.Fatal(err)
		}
		open()
		r.enter(r.path(name))
		r.keys("Return")
		equal(t, "the dialog stays for "+name, r.canvas.Overlays().Top() != nil, true)
		r.keys("Escape")
		equal(t, "labels after saving "+name, r.read("run.pcf"), labels)
	}
}

func TestExports(t *testing.T) {
	r := demo(t)
	r.selectView(mpiProfile)
	r.keys("Ctrl+Shift+E")
	r.enter(r.path("table"))
	contains(t, "CSV", r.read("table.csv"), "MPI_Allreduce", "THREAD 1.16.1")

	r.selectView(calls)
	for name, want := range map[string]string{"a.svg": "MPI_Allreduce", "a.pdf": "%PDF"} {
		r.keys("Ctrl+E")
		r.enter(r.path(name))
		contains(t, name, r.read(name), want)
	}
	r.keys("Ctrl+E")
	r.user.Type(r.path("a.png"))
	r.fill(r.beside("Size in pixels"), "900x300")
	r.press("  Save  ")
	picture, err := png.DecodeConfig(strings.NewReader(r.read("a.png")))
	equal(t, "PNG", []any{picture.Width, picture.Height, err}, []any{900, 300, nil})
}

func TestPreferencesPersist(t *testing.T) {
	r := demo(t)
	r.command("Preferences")
	r.press("as the desktop", "light", "automatic", "ms")
	r.click(r.beside("Scroll speed"))
	r.press("2×")
	r.fill(r.beside("Gradient to"), "#ff0000")
	r.press("  Done  ")
	want := r.model.Prefs
	r.quit(false)

	r = start(t, r.folder, 1, engine.DemoPath)
	equal(t, "preferences", r.model.Prefs, want)
	equal(t, "page", r.user.Capture().RGBAAt(200, 190), ink.Light.Page)
	equal(t, "gradient", kit.Colors().High, ink.RGB(0xff0000))
	contains(t, "toolbar", r.toolbar.visible, " ms")
	r.user.Wheel(r.plot(calls, 0, 0.5), 0, 1)
	r.shows(r.span(calls), 0, 0.64)
}

func TestCutOpensWithTheSameViews(t *testing.T) {
	r := demo(t)
	r.keys("=")
	r.enter("useful_duration / 1000")
	r.keys("H")
	r.zoomTo(calls, 0.25, 0.5)
	names := r.names()
	span := r.span(calls)
	r.keys("Ctrl+X")
	r.enter(r.path("part.prv.zst"))
	equal(t, "trace", r.trace().Path, r.path("part.prv.zst"))
	equal(t, "its length", r.trace().Info().End, span.Duration())
	equal(t, "views", r.names(), names)
	equal(t, "table aside", r.trace().Aside, r.named(histogram).ID)
	r.shows(r.span(calls), 0, 1)
}
