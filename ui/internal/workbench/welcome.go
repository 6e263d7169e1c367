package workbench

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// welcome is what the window shows while no trace is open.
type welcome struct {
	*fyne.Container
	bench   *Workbench
	restore *widget.Button
	trouble *widget.Label
	list    *kit.List
	recent  []string
}

func newWelcome(w *Workbench) *welcome {
	p := &welcome{bench: w, trouble: &widget.Label{Importance: widget.WarningImportance, Wrapping: fyne.TextWrapWord}}
	button := func(text, action string) *widget.Button {
		return widget.NewButton("  "+text+"  ", func() { w.perform(action) })
	}
	open := button("Open a trace…", "Open…")
	open.Importance = widget.HighImportance
	p.restore = button("Restore the last session", "Restore Last Session")
	p.list = kit.NewList(p.paintLine)
	p.list.Least = fyne.NewSize(560, 12*kit.LineHeight)
	p.list.OnLine = func(line int, _ image.Point) {
		w.model.Say("")
		w.model.OpenFiles(p.recent[line : line+1])
	}
	p.Container = container.NewCenter(container.NewVBox(
		&widget.Label{Text: "prvlens", SizeName: theme.SizeNameHeadingText, TextStyle: fyne.TextStyle{Bold: true}},
		widget.NewLabel("Opens Paraver traces and their cfgs, OTF2 archives and Cube profiles."),
		container.NewPadded(container.NewHBox(open, button("Open on a cluster…", "Open Remote…"), button("Open the demo", "Open Demo"), p.restore)),
		p.trouble, p.list.Surface,
	))
	return p
}

func (p *welcome) sync() {
	m := p.bench.model
	kit.SetVisible(p.restore, m.HasLastSession())
	var trouble string
	if m.Notice.Trouble {
		trouble = m.Notice.Text
	}
	if p.trouble.Text != trouble {
		p.trouble.SetText(trouble)
		p.Refresh()
	}
	if !slices.Equal(p.recent, m.Prefs.Recent) {
		p.recent, p.list.Length = m.Prefs.Recent, len(m.Prefs.Recent)
		p.list.Refresh()
	}
}

func (p *welcome) paintLine(pen ink.Pen, line int) {
	folder, name := remote.SplitName(p.recent[line])
	x := pen.Text(pen.Px(4), pen.Middle(), pen.Theme.Accent, pen.Fit(name, pen.Area.Dx()/2)) + pen.Px(12)
	pen.Text(x, pen.Middle(), pen.Theme.Faint, pen.Fit(folder, pen.Area.Max.X-x))
}
