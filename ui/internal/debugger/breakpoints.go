package debugger

import (
	"fmt"
	"image"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/numberset"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A breakpointsPanel lists the breakpoints, and takes new ones as text.
type breakpointsPanel struct {
	w       *Window
	content fyne.CanvasObject
	list    *kit.List
	entry   *kit.Entry
	shown   []debug.Breakpoint
}

func newBreakpointsPanel(w *Window) *breakpointsPanel {
	p := &breakpointsPanel{w: w}
	p.list = kit.NewList(p.paintRow)
	p.list.Empty = "Click a line's number in the source to set a breakpoint."
	p.list.OnLine = func(i int, at image.Point) {
		b := p.shown[i]
		if at.X < p.list.Px(24) {
			w.deleteBreakpoint(b.ID)
		} else if b.Line > 0 {
			w.openFile(b.File, b.Line)
			w.sync()
		}
	}
	p.list.OnLineMenu = func(i int, _ image.Point) { w.editBreakpoint(p.shown[i]) }
	w.hintOn(p.list, func(int, image.Point) string {
		return "Click to show its line, click the dot to remove it, or right-click to change it"
	})
	p.entry = w.newEntry("Break at FILE:LINE or a function, such as: solve if step > 100", p.add)
	p.content = container.NewBorder(nil, p.entry, nil, nil, p.list.Surface)
	return p
}

func (p *breakpointsPanel) add(text string) {
	b, err := debug.ParseBreakpoint(text, p.w.file)
	if err != nil {
		p.w.report(err)
		return
	}
	p.w.setBreakpoint(b, func(err error) {
		p.w.reportAny(err)
		if err == nil {
			p.entry.SetText("")
		}
	})
}

func (p *breakpointsPanel) sync() {
	p.shown = p.w.state.Breakpoints
	p.list.Length = len(p.shown)
	p.list.Refresh()
}

func (p *breakpointsPanel) paintRow(pen ink.Pen, i int) {
	b := p.shown[i]
	paintDot(pen, pen.Px(13), b)
	pen.TextBefore(pen.Px(44), pen.Middle(), pen.Theme.Faint, fmt.Sprint(b.ID))
	x := pen.Text(pen.Px(54), pen.Middle(), pen.Theme.Text, pen.FitStart(b.String(), pen.Area.Dx()-pen.Px(64)))
	if b.Line > 0 && b.Function != "" {
		pen.Text(x+pen.Px(12), pen.Middle(), pen.Theme.Faint, b.Function)
	}
}

// editBreakpoint asks for the condition and the ranks of a breakpoint, which need not be set yet.
func (w *Window) editBreakpoint(b debug.Breakpoint) {
	canvas := w.window.Canvas()
	condition, ranks := kit.NewEntry("always"), kit.NewEntry("all")
	condition.Replace(b.Condition)
	ranks.Replace(numberset.Format(b.Ranks))
	var dialog *kit.Dialog
	finish := func(err error) {
		dialog.Report(err)
		if err == nil {
			dialog.Close()
		}
	}
	confirm := func() {
		changed := b
		changed.Condition = strings.TrimSpace(condition.Text)
		changed.Ranks = nil
		if text := strings.TrimSpace(ranks.Text); text != "" && text != "all" {
			chosen, err := w.state.Choose(text)
			if err != nil {
				finish(err)
				return
			}
			changed.Ranks = chosen
		}
		w.setBreakpoint(changed, finish)
	}
	condition.OnKey = kit.DialogKeys(canvas, confirm)
	ranks.OnKey = condition.OnKey
	form := container.NewVBox(widget.NewLabel("Stop only if this holds, in the program's language"), condition, widget.NewLabel("On these ranks"), ranks)
	place := debug.Breakpoint{File: b.File, Line: b.Line, Function: b.Function}
	dialog = kit.NewDialog(canvas, "Breakpoint at "+place.String(), form, fyne.NewSize(480, 0),
		kit.Answer{Text: "Cancel", Do: func() { dialog.Close() }}, kit.Answer{Text: "Set", Do: confirm})
	canvas.Focus(condition)
}
