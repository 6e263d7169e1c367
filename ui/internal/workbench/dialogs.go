package workbench

import (
	"slices"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// A subject is what an open dialog may be about: a trace, and any of its views.
type subject struct {
	trace *model.Trace
	views []model.View
}

// syncDialogs closes the dialogs once their subject has changed under them, as
// another window or the loading of a trace can make it.
func (w *Workbench) syncDialogs() {
	old := w.subject
	t := w.trace()
	w.subject = subject{trace: t}
	if t != nil {
		w.subject.views = t.Views
	}
	hasGone := func(v model.View) bool { return t.View(v.ID) == nil }
	if old.trace != t || slices.ContainsFunc(old.views, hasGone) {
		w.endInput()
	}
}

// endInput applies what has been typed in a field and closes the dialogs, in all windows.
func (w *Workbench) endInput() {
	canvases := []fyne.Canvas{w.window.Canvas()}
	for _, ws := range w.workspaces {
		for _, p := range ws.panes {
			if p.window != nil {
				canvases = append(canvases, p.window.Canvas())
			}
		}
	}
	for _, c := range canvases {
		c.Unfocus()
		for kit.CloseTop(c) {
			c.Unfocus()
		}
	}
}
