package pane

import (
	"image"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// A FocusBar is the strip below the overview that shows the focus, and moves it.
type FocusBar struct {
	*kit.Surface
	Plot image.Rectangle

	env     *Env
	trace   *model.Trace
	shown   shownFocus
	dragged trace.Span // where the drag has put the focus so far
}

// shownFocus is all that the painting depends on.
type shownFocus struct {
	span      trace.Span
	name      string
	searching bool
	timelines *model.View // the first, which changes whenever the width of the labels may
}

// NewFocusBar returns the bar of a trace.
func (e *Env) NewFocusBar(t *model.Trace) *FocusBar {
	b := &FocusBar{env: e, trace: t}
	b.Surface = kit.NewSurface(b.paint)
	b.Least = fyne.NewSize(200, 18)
	b.OnClick = b.onClick
	b.OnDrag = b.onDrag
	b.OnHover = b.onHover
	return b
}

// Sync follows a change of the model.
func (b *FocusBar) Sync() {
	f := &b.trace.Focus
	now := shownFocus{span: f.Span(), name: f.Name(), searching: f.IsSearching(), timelines: b.trace.Timeline()}
	if now != b.shown {
		b.shown = now
		b.Refresh()
	}
}

func (b *FocusBar) axis() axis { return axis{Span: b.trace.Whole(), plot: b.Plot} }

func (b *FocusBar) onClick(image.Point) {
	if !model.IsEmpty(b.trace.Focus.Span()) {
		b.trace.ShowFocus()
		return
	}
	b.trace.FindFocus()
	b.Sync()
}

func (b *FocusBar) onHover(at image.Point) {
	switch f := &b.trace.Focus; {
	case !at.In(b.Plot):
		b.env.hint()
	case f.Found == nil:
		b.env.hint("Drag to choose the part of the run that the diagnosis judges.")
	case model.IsEmpty(f.Moved):
		b.env.hint("The focus is "+f.Found.Reason, "Click to zoom to it. Drag it or its ends; with Shift they do not snap to iterations.")
	default:
		b.env.hint("The focus is where you moved it", "Diagnose > Reset Focus brings back "+f.Found.Reason+".")
	}
}

// onDrag moves an end of the focus, or all of it, or beside it marks a new one. The
// model hears only of the end of the drag, since each move starts a diagnosis.
func (b *FocusBar) onDrag(d kit.Drag) {
	b.env.dragged = nil
	if isClick(b.Surface, d) {
		b.dragged = trace.Span{}
		if d.Ended {
			b.onClick(d.From)
		}
		return
	}
	span := b.draggedTo(d)
	if !holds(d.Mods, fyne.KeyModifierShift) {
		span = b.trace.Focus.Snapped(span)
	}
	if d.Ended {
		b.dragged = trace.Span{}
		b.trace.MoveFocus(span)
	} else {
		b.dragged = span
		b.env.dragged = b
	}
	b.Refresh()
}

func (b *FocusBar) draggedTo(d kit.Drag) trace.Span {
	a := b.axis()
	span := b.trace.Focus.Span()
	area := a.area(span)
	reach := min(b.Px(8), area.Dx()/3)
	isNear := func(x int) bool { return x-b.Px(6) <= d.From.X && d.From.X <= x+b.Px(6) }
	between := func(fixed int64) trace.Span {
		moved := a.time(d.To.X)
		return trace.Span{From: min(fixed, moved), To: max(fixed, moved, min(fixed, moved)+1)}
	}
	switch {
	case model.IsEmpty(span):
	case area.Min.X+reach <= d.From.X && d.From.X < area.Max.X-reach:
		by := a.time(d.To.X) - a.time(d.From.X)
		return model.Within(trace.Span{From: span.From + by, To: span.To + by}, a.To)
	case isNear(area.Max.X):
		return between(span.From)
	case isNear(area.Min.X):
		return between(span.To)
	}
	return a.between(d.From.X, d.To.X)
}

func (b *FocusBar) abandon() {
	b.Abandon()
	b.dragged = trace.Span{}
	b.Refresh()
}

func (b *FocusBar) paint(pen ink.Pen) {
	left := b.env.gutter(pen, b.trace, b.trace.DockedTimelines()...)
	b.Plot = image.Rect(left, 0, pen.Area.Max.X-pen.Px(rightMargin), pen.Area.Max.Y-pen.Px(2))
	pen = pen.In(b.Plot)
	f := b.trace.Focus
	if !model.IsEmpty(b.dragged) {
		f.Moved = b.dragged
	}
	if model.IsEmpty(f.Span()) {
		pen.Text(b.Plot.Min.X, pen.Middle(), pen.Theme.Faint, b.whyNone())
		return
	}
	area := b.axis().area(f.Span())
	pen.Fill(area, ink.Mix(pen.Theme.Page, pen.Theme.Accent, 0.28))
	b.paintIterations(pen)
	for _, x := range []int{area.Min.X, area.Max.X - pen.Px(2)} {
		pen.Fill(image.Rect(x, area.Min.Y, x+pen.Px(2), area.Max.Y), pen.Theme.Accent)
	}

	// The name goes beside the focus if it can, since it would hide the iterations.
	name := f.Name()
	margin := pen.Px(8)
	width := pen.Width(name) + 2*margin
	switch {
	case area.Min.X-b.Plot.Min.X >= width:
		pen.TextBefore(area.Min.X-margin, pen.Middle(), pen.Theme.Text, name)
	case b.Plot.Max.X-area.Max.X >= width:
		pen.Text(area.Max.X+margin, pen.Middle(), pen.Theme.Text, name)
	default:
		label := image.Rect(area.Min.X+pen.Px(2), area.Min.Y, area.Min.X+width, area.Max.Y)
		pen.Fill(label.Intersect(area), ink.Mix(pen.Theme.Page, pen.Theme.Accent, 0.28))
		pen.Text(area.Min.X+margin, pen.Middle(), pen.Theme.Text, name)
	}
}

func (b *FocusBar) whyNone() string {
	switch f := &b.trace.Focus; {
	case !b.trace.Snapshot().Complete:
		return ""
	case f.IsSearching():
		return "Looking for the focus…"
	case f.Err != nil:
		return "No focus: " + f.Err.Error()
	}
	return "Click to find the focus, the main loop of the run."
}

// paintIterations marks their boundaries, unless they are too close to tell apart.
func (b *FocusBar) paintIterations(pen ink.Pen) {
	found := b.trace.Focus.Found
	if found == nil || found.Iterations()*pen.Px(4) > b.axis().area(found.Span).Dx() {
		return
	}
	for _, boundary := range found.Boundaries {
		tick := b.axis().area(trace.Span{From: boundary, To: boundary})
		pen.Fill(tick, ink.Mix(pen.Theme.Page, pen.Theme.Accent, 0.6))
	}
}
