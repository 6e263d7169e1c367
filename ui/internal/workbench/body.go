package workbench

import (
	"cmp"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// syncBody fills the window with the start screen, a running job or the current trace.
func (w *Workbench) syncBody() {
	title := "prvlens"
	switch t := w.trace(); {
	case t == nil && w.attached != nil:
		title = w.attached.Target.String() + " – prvlens"
		kit.SetObjects(w.body, w.attached.Container)
	case t == nil:
		kit.SetObjects(w.body, w.welcome.Container)
	case t.Snapshot() == nil:
		text := cmp.Or(t.Status.Note, "Opening "+t.Name()) + "…"
		if t.Offline() != nil {
			text = t.Name() + " is not open. Its views stay in the session until you close it."
		}
		kit.SetObjects(w.centre, w.placeholder.saying(text))
		kit.SetObjects(w.body, w.overAttached(w.withSidebar()))
	default:
		title = t.Name() + " – prvlens"
		if t.Host() != "" {
			title = t.Name() + " on " + t.Host() + " – prvlens"
		}
		kit.SetObjects(w.centre, w.workspaces[t].Container)
		kit.SetObjects(w.body, w.overAttached(w.withSidebar()))
	}
	if w.offline.sync() {
		w.main.Refresh()
		w.main.Layout.Layout(w.main.Objects, w.main.Size()) // wrapped text knows its height only once it has a width
	}
	if w.window.Title() != title {
		w.window.SetTitle(title)
	}
}

func remark(text string) *kit.Surface {
	return kit.NewSurface(func(pen ink.Pen) { pen.Remark(pen.Theme.Faint, text) })
}

// A placeholder stands in for a trace that has nothing to show yet.
type placeholder struct {
	text    string
	surface *kit.Surface
}

// saying makes a new surface only for a new text, as it is called at each step of the loading.
func (p *placeholder) saying(text string) *kit.Surface {
	if text != p.text {
		p.text = text
		p.surface = remark(text)
	}
	return p.surface
}
