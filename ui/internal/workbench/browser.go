package workbench

import (
	"fmt"
	"image"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// The browser lists the traces, each with its views.
type browser struct {
	*kit.List
	bench *Workbench
	lines []entry
}

// An entry is a line of the browser.
type entry struct {
	trace       *model.Trace
	view        int // 0 for the trace itself
	name, aside string
	on          bool // the view is shown, or the trace is the current one
	unrestored  bool // the line stands for a view that could not be restored
}

const (
	sidebarWidth = 270
	checkColumn  = 32 // a click left of this shows or hides a view
)

func newBrowser(w *Workbench) *browser {
	b := &browser{bench: w}
	b.List = kit.NewList(b.paintLine)
	b.Least = fyne.NewSize(sidebarWidth, 3*kit.LineHeight)
	b.OnLine = func(line int, at image.Point) {
		e := b.lines[line]
		b.choose(e)
		switch {
		case e.unrestored:
			w.perform(w.act.unrestored)
		case e.view != 0 && at.X < b.Px(checkColumn):
			w.perform(w.act.hide)
		}
	}
	b.OnLineMenu = func(line int, at image.Point) {
		e := b.lines[line]
		b.choose(e)
		if e.view != 0 {
			w.viewMenu(b.Surface, at, pane.Spot{Row: pane.NoRow})
		} else {
			w.popUp(b.Surface, at, []*action{w.act.addView, w.act.loadCfg, w.act.saveCfg, nil, w.act.information, w.act.close})
		}
	}
	return b
}

func (b *browser) choose(e entry) {
	if e.view == 0 {
		b.bench.model.Show(e.trace)
	} else {
		e.trace.Select(e.view)
	}
}

func (b *browser) sync() {
	var lines []entry
	marked := -1
	m := b.bench.model
	for _, t := range m.Traces {
		lines = append(lines, entry{trace: t, name: t.Name(), aside: traceRemark(t), on: t == m.Current})
		for i := range t.Views {
			v := &t.Views[i]
			if t == m.Current && v.ID == t.Selected {
				marked = len(lines)
			}
			lines = append(lines, entry{trace: t, view: v.ID, name: v.Name, aside: viewRemark(v), on: !v.Hidden})
		}
		for _, v := range t.Unrestored {
			lines = append(lines, entry{trace: t, name: v.Name, aside: "not restored", unrestored: true})
		}
	}
	if marked != b.Marked || !slices.Equal(lines, b.lines) {
		b.lines = lines
		b.Length = len(lines)
		b.Marked = marked
		b.Refresh()
	}
}

func traceRemark(t *model.Trace) string {
	switch {
	case t.Offline() != nil && t.Host() == "":
		return "not open"
	case t.Offline() != nil:
		return "offline"
	case t.Status.Note != "":
		return "waiting"
	case t.Status.Loading():
		return "loading"
	}
	return t.Clock().Duration(t.Info().End)
}

func viewRemark(v *model.View) string {
	switch {
	case v.Detached:
		return "window"
	case v.IsTable():
		return "table"
	case v.Group == 0:
		return "not linked"
	case v.Group != model.MainGroup:
		return fmt.Sprint("group ", v.Group)
	}
	return ""
}

func (b *browser) paintLine(pen ink.Pen, line int) {
	e := b.lines[line]
	nameColor := pen.Theme.Faint
	if e.on {
		nameColor = pen.Theme.Text
	}
	asideColor := pen.Theme.Faint
	x := pen.Px(8)
	switch {
	case e.unrestored:
		x = pen.Px(checkColumn)
		asideColor = pen.Theme.Warning
	case e.view == 0:
		pen.Fill(pen.Area, ink.Mix(pen.Theme.Page, pen.Theme.Text, 0.07))
	default:
		x = kit.CheckBox(pen, pen.Px(14), e.on)
	}
	end := pen.TextBefore(pen.Area.Max.X-pen.Px(8), pen.Middle(), asideColor, e.aside) - pen.Px(8)
	pen.Text(x, pen.Middle(), nameColor, pen.Fit(e.name, end-x))
}
