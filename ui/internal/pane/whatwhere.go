package pane

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"reflect"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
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
	details kit.Future[probe, burstAnswer]
	slice   kit.Future[sliceQuestion, sliceAnswer]
	rows    []model.Line  // the lines as they are painted, with long ones on several rows
	widths  *columnWidths // nil until the lines are measured
}

type sliceQuestion struct {
	Snapshot *engine.Snapshot
	Thread   int
	Near     trace.Span
	Call     float64
}

// A burstAnswer and a sliceAnswer have a visit if the pick is a kernel, or another slice with links and arguments.
type (
	burstAnswer struct {
		*timeline.Details
		visit *engine.Visit
	}
	sliceAnswer struct {
		*diagnosis.Slice
		visit *engine.Visit
	}
)

func askBurst(ctx context.Context, q probe) (a burstAnswer, err error) {
	a.Details, err = inspect(ctx, q)
	v := &q.Of.View
	if err != nil || a.Burst.Value == 0 || v.Window.Level != trace.Thread {
		return a, err
	}
	info := q.Of.Snapshot.Info
	name, _ := semantic.NewLabeler(v.Drawn(info), info).Name(a.Burst.Value)
	a.visit, err = q.Of.Snapshot.Visit(ctx, engine.VisitQuestion{
		Thread: a.Row, Span: trace.Span{From: a.Burst.Begin, To: a.Burst.End}, Name: name, IsPiece: view.IsStacked(&v.Window),
	})
	return a, err
}

func askSlice(ctx context.Context, q sliceQuestion) (a sliceAnswer, err error) {
	a.Slice, err = q.Snapshot.Slice(ctx, q.Thread, q.Near, q.Call)
	if err == nil && a.Slice != nil {
		a.visit, err = q.Snapshot.Visit(ctx, engine.VisitQuestion{Thread: q.Thread, Span: a.Span, Name: a.Function})
	}
	return a, err
}

// columnWidths holds the widths of the list and of its columns.
type columnWidths struct{ all, time, name, text int }

// NewWhatWhere returns the panel of a trace, with some buttons after its own settings.
func (e *Env) NewWhatWhere(t *model.Trace, buttons ...kit.Field) *WhatWhere {
	w := &WhatWhere{env: e, trace: t, buttons: buttons, Bar: kit.NewBar(e.Model.Refuse)}
	w.List = kit.NewList(w.paintLine)
	w.List.OnLine = func(line int, _ image.Point) {
		if other := w.rows[line].Other; other != nil {
			t.Follow(*other)
		}
	}
	w.details.Compute = askBurst
	w.details.Done = func() {
		if w.details.Err == nil && !w.details.Busy() {
			t.Picked(trace.Span{From: w.details.Answer.Burst.Begin, To: w.details.Answer.Burst.End}, w.details.Answer.visit)
		}
		w.Sync()
		w.List.ScrollTo(0)
	}
	w.slice.Compute = askSlice
	w.slice.Done = func() {
		if w.slice.Answer.Slice != nil && !w.slice.Busy() {
			t.Picked(w.slice.Answer.Span, w.slice.Answer.visit)
		}
		w.Sync()
		w.List.ScrollTo(0)
	}
	w.Container = container.NewBorder(w.Bar.Container, nil, nil, nil, w.List.Surface)
	return w
}

// Busy reports whether the answer is still to come.
func (w *WhatWhere) Busy() bool { return w.details.Busy() || w.slice.Busy() }

// Stop abandons the question of a panel that is no longer wanted.
func (w *WhatWhere) Stop() {
	w.details.Stop()
	w.slice.Stop()
}

// Sync follows a change of the model.
func (w *WhatWhere) Sync() {
	t := w.trace
	settings := w.env.Model.Prefs.Details
	w.Bar.Set(append(w.fields(settings), w.buttons...))
	var lines []model.Line
	empty := "Click a timeline to see what happened there."
	switch v := t.View(t.Pick.View); {
	case v == nil:
		w.Stop()
	case v.Unfolded:
		w.details.Stop()
		lines, empty = w.sliceLines(v, settings)
	default:
		w.slice.Stop()
		lines, empty = w.burstLines(v, settings)
	}
	if w.Busy() {
		return
	}
	if !reflect.DeepEqual(lines, w.Lines) || empty != w.List.Empty {
		w.Lines = lines
		w.widths = nil
		w.rows = lines
		w.List.Length = len(w.rows)
		w.List.Empty = empty
		w.List.Refresh()
	}
}

// burstLines returns the lines about the picked burst, and what to say if there are none.
func (w *WhatWhere) burstLines(v *model.View, settings model.Details) (_ []model.Line, empty string) {
	t := w.trace
	values := timeline.View{Window: v.Window, Style: timeline.Style{Colors: v.Style.Colors, TimeMode: v.Style.TimeMode}}
	w.details.Ask(probe{Place: settings.Probe(t.Pick), Of: newQuestion(t.Snapshot(), values, image.Point{})})
	switch {
	case w.details.Busy():
		return nil, ""
	case w.details.Err != nil:
		return nil, w.details.Err.Error()
	}
	const switchedOff = "There is nothing of what is switched on above."
	answer := w.details.Answer
	if answer.visit != nil {
		return settings.VisitLines(t, v, answer.Details, answer.visit), switchedOff
	}
	return settings.Lines(t, v, answer.Details), switchedOff
}

// sliceLines does the same for the picked visit of a function.
func (w *WhatWhere) sliceLines(v *model.View, settings model.Details) (_ []model.Line, empty string) {
	t := w.trace
	w.slice.Ask(sliceQuestion{Snapshot: t.Snapshot(), Thread: t.Pick.Row, Near: t.Pick.Span, Call: t.Pick.Call})
	switch {
	case w.slice.Busy():
		return nil, ""
	case w.slice.Err != nil:
		return nil, w.slice.Err.Error()
	case w.slice.Answer.Slice == nil:
		return nil, "Click a function in the call stack."
	}
	return settings.SliceLines(t, v, w.slice.Answer.Slice, w.slice.Answer.visit), ""
}

func (w *WhatWhere) fields(d model.Details) []kit.Field {
	save := func() { w.env.Model.EditPrefs(func(p *model.Prefs) { p.Details = d }) }
	check := func(label string, on *bool) kit.Field {
		return kit.Check(label, *on, func(checked bool) {
			*on = checked
			save()
		})
	}
	widthName := func(pixels int) string { return fmt.Sprint(pixels, " px") }
	within := kit.OneOf("Within", []int{0, 1, 2, 5, 10, 25}, widthName, d.Width, func(pixels int) {
		d.Width = pixels
		save()
	})
	formatName := func(format string) string { return cmp.Or(format, "labels") }
	as := kit.OneOf("As", []string{"", "numbers", "hex"}, formatName, d.Format, func(format string) {
		d.Format = format
		save()
	})
	return []kit.Field{
		check("Value", &d.Value),
		check("Events", &d.Events),
		check("Messages", &d.Messages),
		check("Whole burst", &d.WholeBurst),
		within.If(!d.WholeBurst),
		as,
	}
}

// measure finds the widths of the columns, and continues on further rows the lines that ask for it.
func (w *WhatWhere) measure(pen ink.Pen) {
	c := &columnWidths{all: pen.Area.Dx()}
	for _, l := range w.Lines {
		c.time = max(c.time, pen.Width(l.Time))
		c.name = max(c.name, pen.Width(l.Name))
	}
	c.name = min(c.name, c.all/3)
	c.text = c.all - c.time - c.name - pen.Px(2*8+2*14)
	w.widths = c
	w.rows = nil
	for _, line := range w.Lines {
		for line.Wraps {
			end := rowEnd(pen.Font, line.Text, c.text)
			if end == 0 || end == len(line.Text) {
				break
			}
			rest := model.Line{Text: line.Text[end:], Wraps: true}
			line.Text = line.Text[:end]
			w.rows = append(w.rows, line)
			line = rest
		}
		w.rows = append(w.rows, line)
	}
	w.List.Length = len(w.rows)
}

// rowEnd returns how many bytes of a text fit in a width: up to a space or a comma in their second half, if there is one.
func rowEnd(font *ink.Font, text string, width int) int {
	const maxRow = 2000 // spares measuring all of a huge text for each of its rows
	start := text[:min(len(text), maxRow)]
	fitted := font.FitStart(start, width)
	if fitted == start {
		return len(start)
	}
	fitted = strings.TrimSuffix(fitted, "…")
	if pause := strings.LastIndexAny(fitted, " ,"); pause > len(fitted)/2 {
		return pause + 1
	}
	return len(fitted)
}

func (w *WhatWhere) paintLine(pen ink.Pen, i int) {
	if w.widths == nil || w.widths.all != pen.Area.Dx() {
		w.measure(pen)
	}
	if i >= len(w.rows) { // The list has become wider, and so shorter.
		return
	}
	line := w.rows[i]
	nameColor := pen.Theme.Text
	if line.Other != nil {
		nameColor = pen.Theme.Accent
	}
	x, y := pen.Px(8)+w.widths.time, pen.Middle()
	pen.TextBefore(x, y, pen.Theme.Faint, line.Time)
	x += pen.Px(14)
	pen.Text(x, y, nameColor, pen.Fit(line.Name, w.widths.name))
	x += w.widths.name + pen.Px(14)
	pen.Text(x, y, pen.Theme.Text, pen.FitStart(line.Text, w.widths.text))
}
