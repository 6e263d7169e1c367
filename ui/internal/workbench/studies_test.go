//go:build linux

package workbench

import (
	"path/filepath"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

func (r *rig) titles() (titles []string) {
	for _, w := range r.driver.Driver().AllWindows()[1:] {
		titles = append(titles, w.Title())
	}
	return titles
}

func TestStudiesOpenInTheirOwnWindows(t *testing.T) {
	r := start(t, t.TempDir(), 1)
	series := tracetest.Series(t)
	r.command("Scaling Study")
	r.enter(series + separator)
	r.command("Compare Runs")
	r.enter(lateSender)
	r.enter(series + separator)
	r.keys("Ctrl+O")
	r.enter(r.write("profile.cubex", ""))
	equal(t, "windows", r.titles(), []string{"Scaling study – prvlens", "Comparison – prvlens", "profile.cubex – prvlens"})
	equal(t, "recent files", r.model.Prefs.Recent, []string{r.path("profile.cubex")})
	equal(t, "traces", len(r.model.Traces), 0)

	r.driver.User(r.driver.Driver().AllWindows()[1]).Key(fyne.KeyW, fyne.KeyModifierControl)
	r.settle()
	equal(t, "windows after Ctrl+W", r.titles(), []string{"Comparison – prvlens", "profile.cubex – prvlens"})
}

func TestOpenAnArchive(t *testing.T) {
	r := start(t, t.TempDir(), 1)
	r.keys("Ctrl+O")
	r.user.Type(filepath.Join(tracetest.Path("testdata/otf2/late-sender"), "eztrace_log.o"))
	r.await("the folder's files", func() bool {
		r.user.Key("Return", 0) // Until they are listed, this only says that there is no such file.
		return len(r.model.Traces) > 0
	})
	r.settle()
	equal(t, "views", r.names()[:2], []string{useful, calls})
}
