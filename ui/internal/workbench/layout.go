package workbench

import (
	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/ui/internal/model"
)

// syncLayout gives the window the layout of a session that has just been opened.
func (w *Workbench) syncLayout() {
	l := w.model.Layout
	if l == w.layout {
		return
	}
	w.layout = l
	w.window.Resize(fyne.NewSize(l.Width, l.Height))
	w.split.SetOffset(l.Sidebar)
	w.sidebar.SetOffset(l.Browser)
}

// noteLayout copies the window's size and splitters to the model, and reports
// whether they have moved. Fyne sends no event when the user drags them.
func (w *Workbench) noteLayout() (moved bool) {
	size := w.window.Canvas().Size()
	w.layout = model.WindowLayout{
		Width:   size.Width,
		Height:  size.Height,
		Sidebar: w.split.Offset,
		Browser: w.sidebar.Offset,
	}
	moved = w.layout != w.model.Layout
	w.model.Layout = w.layout
	for t, ws := range w.workspaces {
		l := model.TraceLayout{Timelines: ws.Offset, Tabs: ws.sideBySide.Offset}
		moved = moved || l != t.Layout
		t.Layout = l
	}
	return moved
}
