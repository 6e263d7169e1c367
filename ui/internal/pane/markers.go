package pane

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// A MarkerBar is the strip above the timelines that shows the notes of the markers in sight.
type MarkerBar struct {
	*kit.Surface
	Plot image.Rectangle

	env     *Env
	trace   *model.Trace
	view    *model.View
	markers []figure.Mark
}

// NewMarkerBar returns the bar of a trace. A click on a marker calls edit.
func (e *Env) NewMarkerBar(t *model.Trace, edit func(figure.Mark)) *MarkerBar {
	b := &MarkerBar{env: e, trace: t}
	b.Surface = kit.NewSurface(b.paint)
	b.Least = fyne.NewSize(200, 19)
	b.OnClick = func(at image.Point) {
		if m, found := b.markerAt(at); found {
			edit(m)
		}
	}
	b.OnHover = func(at image.Point) {
		if m, found := b.markerAt(at); found {
			e.hint(m.When(t.Clock(), t.Info()), m.Label, "Click to change or delete it.")
		} else {
			e.hint()
		}
	}
	return b
}

// Sync follows a change of the model.
func (b *MarkerBar) Sync() {
	if b.view != b.trace.Timeline() || !slices.Equal(b.markers, b.trace.Markers) {
		b.view = b.trace.Timeline()
		b.markers = b.trace.Markers
		b.Refresh()
	}
}

func (b *MarkerBar) axis() axis { return axis{Span: b.trace.Covered(model.VisibleRange), plot: b.Plot} }

// markerAt returns the marker whose beginning or note is at a pixel.
func (b *MarkerBar) markerAt(at image.Point) (_ figure.Mark, found bool) {
	a := b.axis()
	inSight := figure.MarksIn(b.markers, a.Span)
	if len(inSight) == 0 || at == kit.Outside {
		return figure.Mark{}, false
	}
	for _, m := range slices.Backward(inSight) {
		if a.x(m.From) <= at.X+b.Px(4) {
			return m, true
		}
	}
	return inSight[0], true
}

func (b *MarkerBar) paint(pen ink.Pen) {
	left := b.env.gutter(pen, b.trace, b.trace.DockedTimelines()...)
	b.Plot = image.Rect(left, 0, pen.Area.Max.X-pen.Px(rightMargin), pen.Area.Max.Y)
	pen.TextBefore(left-pen.Px(8), pen.Middle(), pen.Theme.Faint, pen.Fit("Markers", left-pen.Px(10)))
	shown := b.axis().Span
	figure.PaintMarkLabels(pen.In(b.Plot), shown, figure.MarksIn(b.markers, shown))
}

// markerBoxes returns a line through the plot for each end of a marker.
func (p *Timeline) markerBoxes() (boxes []kit.Box) {
	a := p.axis()
	for _, m := range figure.MarksIn(p.trace.Markers, a.Span) {
		for _, time := range []int64{m.From, m.To} {
			line := a.area(trace.Span{From: time, To: time})
			boxes = append(boxes, outline(line, p.Px(1), kit.Colors().Page)...)
			boxes = append(boxes, kit.Box{Area: line, Fill: kit.Veil(kit.Colors().Text, 1)})
		}
	}
	return boxes
}

// CursorTime returns the time of a trace that is under the pointer, if any is.
func (e *Env) CursorTime(t *model.Trace) (_ int64, found bool) {
	return e.cursor.time, e.cursor.trace == t
}
