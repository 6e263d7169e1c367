package workbench

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/ui/internal/kit"
)

// offline is the strip above a trace that gives no answers. It is no dialog, so
// that the views stay in sight and can still be saved.
type offline struct {
	*fyne.Container
	bench                    *Workbench
	text                     *widget.Label
	settings, install, retry *widget.Button
}

func newOffline(w *Workbench) *offline {
	o := &offline{bench: w, text: &widget.Label{Importance: widget.WarningImportance, Wrapping: fyne.TextWrapWord}}
	o.install = widget.NewButton(installLabel, func() {
		w.canvas = w.window.Canvas()
		w.install(w.trace().Host(), w.trace().Offline(), nil)
	})
	o.retry = widget.NewButton("", func() { w.perform(w.act.reconnect) })
	o.retry.Importance = widget.HighImportance
	o.settings = widget.NewButton("Connection…", func() {
		w.canvas = w.window.Canvas()
		w.askHost(w.trace().Host(), nil, nil)
	})
	buttons := container.NewCenter(container.NewHBox(o.settings, o.install, o.retry))
	o.Container = container.NewPadded(container.NewBorder(nil, nil, nil, buttons, o.text))
	o.Hide()
	return o
}

// sync reports whether the strip has changed.
func (o *offline) sync() bool {
	var text string
	var canInstall, isRemote bool
	if o.bench.isOffline() {
		t := o.bench.trace()
		text, canInstall = explain(t.Offline())
		isRemote = t.Host() != ""
	}
	if text == o.text.Text {
		return false
	}
	o.text.SetText(text)
	if isRemote {
		o.retry.SetText("Reconnect")
	} else {
		o.retry.SetText("Try again")
	}
	kit.SetVisible(o.settings, isRemote)
	kit.SetVisible(o.install, canInstall)
	kit.SetVisible(o.Container, text != "")
	return true
}

func (w *Workbench) isOffline() bool { return w.anyTrace() && w.trace().Offline() != nil }
