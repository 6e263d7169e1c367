//go:build linux

package workbench

import (
	"testing"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/x11"
)

// typeIn replaces the text of a setting, and leaves the caret in it.
func (r *rig) typeIn(label, text string) {
	r.click(r.field(label))
	r.keys("Ctrl+A", "BackSpace")
	r.user.Type(text)
}

// detach gives a view its own window, and returns someone who works there.
func (r *rig) detach(name string) *x11.User {
	r.selectView(name)
	r.press("View", "Own Window")
	return r.driver.User(r.workspace().panes[r.view().ID].window)
}

func TestAnActionFirstTakesWhatHasBeenTyped(t *testing.T) {
	r := demo(t)
	r.typeIn("Name", "Mine")
	r.keys("Ctrl+D")
	equal(t, "views", r.names(), []string{"Mine", calls, mpiProfile, histogram, "Mine 2"})
}

func TestTypingStaysWithItsView(t *testing.T) {
	r := demo(t)
	other := r.detach(calls)
	r.selectView(useful)
	r.typeIn("Name", "Mine")
	other.Click(r.plot(calls, 0.5, 0.5))
	r.keys("Return")
	equal(t, "views", r.names(), []string{"Mine", calls, mpiProfile, histogram})
}

func TestUnloadingWhileTyping(t *testing.T) {
	r := demo(t)
	r.typeIn("From", "10%")
	r.keys("Ctrl+W")
	r.press("  Open the demo  ")
	r.shows(r.span(useful), 0, 1)
	equal(t, "focus", r.window.Canvas().Focused(), nil)
}

func TestADialogGoesWithWhatItIsAbout(t *testing.T) {
	for name, remove := range map[string]func(*rig, *x11.User){
		"unloaded from another window": func(_ *rig, other *x11.User) { other.Key(fyne.KeyW, fyne.KeyModifierControl) },
		"failed to load":               func(r *rig, _ *x11.User) { r.model.Unload(r.trace()) },
		"default view withdrawn":       func(r *rig, _ *x11.User) { r.trace().Delete(r.named(calls).ID) },
	} {
		t.Run(name, func(t *testing.T) {
			r := demo(t)
			other := r.detach(useful)
			r.selectView(calls)
			r.command("Legend")
			r.enter("MPI_Allreduce")
			r.click(r.beside("Colour"))
			r.keys("Ctrl+A")
			r.user.Type("#123456")
			remove(r, other)
			r.settle()
			equal(t, "dialogs", len(r.window.Canvas().Overlays().List()), 0)
		})
	}
}

func TestFoldingForgetsThePickedRow(t *testing.T) {
	r := demo(t)
	r.click(r.plot(useful, 0.5, 0.01))
	r.user.Move(r.plot(useful, 0.6, 0.99))
	r.settle()
	contains(t, "hint", r.status.hint, "THREAD")
	r.keys("<")
	equal(t, "pick", r.trace().Pick, model.Pick{})
	equal(t, "hint", r.status.hint, "")
}

func TestRowsThatAViewNoLongerHasAreIgnored(t *testing.T) {
	r := demo(t)
	r.keys("<")
	r.trace().ShowRows(r.view().ID, []int{9, 10}) // as a picker in another window would
	r.trace().GoTo(r.view().ID, 9, 0)
	r.settle()
	equal(t, "rows", r.view().Rows, nil)
	equal(t, "pick", r.trace().Pick, model.Pick{})
}
