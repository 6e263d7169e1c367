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
	old, t := w.subject, w.trace()
	if w.subject = (subject{trace: t}); t != nil {
		w.subject.views = t.Views
	}
	if old.trace != t || slices.ContainsFunc(old.views, func(v model.View) bool { return t.View(v.ID) == nil }) {
		w.endInput()
	}
}

// endInput takes what has been typed in a field, and closes the dialogs, of all windows.
func (w *Workbench) endInput() {
	canvases := []fyne.Canvas{w.window.Canvas()}
	for _, d := range w.desks {
		for _, p := range d.panes {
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
