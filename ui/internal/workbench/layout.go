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

func (w *Workbench) toggleSidebar() {
	w.model.Layout.HidesSidebar = !w.model.Layout.HidesSidebar
	w.layout = w.model.Layout
}

// withSidebar returns the main area, with the sidebar unless that is hidden.
func (w *Workbench) withSidebar() fyne.CanvasObject {
	if w.model.Layout.HidesSidebar {
		return w.split.Trailing
	}
	return w.split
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

		HidesSidebar: w.model.Layout.HidesSidebar,
	}
	moved = w.layout != w.model.Layout
	w.model.Layout = w.layout
	for t, ws := range w.workspaces {
		l := model.TraceLayout{Timelines: ws.split.Offset, Tabs: ws.sideBySide.Offset, IsFolded: t.Layout.IsFolded}
		moved = moved || l != t.Layout
		t.Layout = l
	}
	return moved
}
