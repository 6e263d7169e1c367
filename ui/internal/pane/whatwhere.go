package pane

import (
	"cmp"
	"fmt"
	"image"
	"reflect"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// WhatWhere tells what is at the picked place.
type WhatWhere struct {
	*fyne.Container
	Bar   *kit.Form
	List  *kit.List
	Lines []model.Line

	env     *Env
	trace   *model.Trace
	buttons []kit.Field
	details kit.Future[probe, *timeline.Details]
	columns [2]int // the widths of times and names; 0 until they are measured
}

// NewWhatWhere returns the panel of a trace, with some buttons after its own settings.
func (e *Env) NewWhatWhere(t *model.Trace, buttons ...kit.Field) *WhatWhere {
	w := &WhatWhere{env: e, trace: t, buttons: buttons, Bar: kit.NewBar(e.Model.Report)}
	w.List = kit.NewList(w.paintLine)
	w.List.OnLine = func(line int, _ image.Point) {
		if other := w.Lines[line].Other; other != nil {
			t.GoTo(t.Pick.View, other.Row, other.Time)
		}
	}
	w.details.Compute = inspect
	w.details.Done = func() {
		if w.details.Err == nil && !w.details.Busy() {
			t.Picked(model.Span{From: w.details.Answer.Burst.Begin, To: w.details.Answer.Burst.End})
		}
		w.Sync()
		w.List.ScrollTo(0)
	}
	w.Container = container.NewBorder(w.Bar.Container, nil, nil, nil, w.List.Surface)
	return w
}

// Busy reports whether the answer is still to come.
func (w *WhatWhere) Busy() bool { return w.details.Busy() }

// Stop abandons the question of a panel that is no longer wanted.
func (w *WhatWhere) Stop() { w.details.Stop() }

// Sync follows a change of the model.
func (w *WhatWhere) Sync() {
	t, settings := w.trace, w.env.Model.Prefs.Details
	w.Bar.Set(append(w.fields(settings), w.buttons...))
	var lines []model.Line
	empty := "Click a timeline to see what happened there."
	if v := t.View(t.Pick.View); v == nil {
		w.details.Stop()
	} else {
		values := timeline.View{Window: v.Window, Style: timeline.Style{Colors: v.Style.Colors, TimeMode: v.Style.TimeMode}}
		switch w.details.Ask(probe{settings.Probe(t.Pick), ask(t.Snapshot(), values, image.Point{})}); {
		case w.details.Busy():
			return
		case w.details.Err != nil:
			empty = w.details.Err.Error()
		default:
			lines, empty = settings.Lines(t, v, w.details.Answer), "There is nothing of what is switched on above."
		}
	}
	if !reflect.DeepEqual(lines, w.Lines) || empty != w.List.Empty {
		w.Lines, w.List.Length, w.List.Empty, w.columns = lines, len(lines), empty, [2]int{}
		w.List.Refresh()
	}
}

func (w *WhatWhere) fields(d model.Details) []kit.Field {
	save := func() { w.env.Model.EditPrefs(func(p *model.Prefs) { p.Details = d }) }
	check := func(label string, on *bool) kit.Field {
		return kit.Check(label, *on, func(checked bool) { *on = checked; save() })
	}
	return []kit.Field{
		check("Value", &d.Value), check("Events", &d.Events), check("Messages", &d.Messages), check("Whole burst", &d.WholeBurst),
		kit.OneOf("Within", []int{0, 1, 2, 5, 10, 25}, func(n int) string { return fmt.Sprint(n, " px") }, d.Width,
			func(n int) { d.Width = n; save() }).If(!d.WholeBurst),
		kit.OneOf("As", []string{"", "numbers", "hex"}, func(f string) string { return cmp.Or(f, "labels") },
			d.Format, func(f string) { d.Format = f; save() }),
	}
}

func (w *WhatWhere) paintLine(pen ink.Pen, i int) {
	if w.columns[1] == 0 {
		for _, l := range w.Lines {
			w.columns = [2]int{max(w.columns[0], pen.Width(l.Time)), max(w.columns[1], pen.Width(l.Name))}
		}
	}
	line, y, c := w.Lines[i], pen.Middle(), pen.Theme.Text
	if line.Other != nil {
		c = pen.Theme.Accent
	}
	x, nameWidth := pen.Px(8)+w.columns[0], min(w.columns[1], pen.Area.Dx()/3)
	pen.TextBefore(x, y, pen.Theme.Faint, line.Time)
	x += pen.Px(14)
	pen.Text(x, y, c, pen.Fit(line.Name, nameWidth))
	x += nameWidth + pen.Px(14)
	pen.Text(x, y, pen.Theme.Text, pen.FitStart(line.Text, pen.Area.Max.X-x-pen.Px(8)))
}
