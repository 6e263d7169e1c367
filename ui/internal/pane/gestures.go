package pane

import (
	"fmt"
	"image"
	"math"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// A gesture is a drag over a timeline.
type gesture struct {
	start axis       // as it was at the press
	rows  model.Span // likewise
	area  image.Rectangle
	moved bool // it has panned the view
}

func (p *Timeline) listen() {
	p.hover.Compute, p.hover.Done = inspect, p.showHover
	p.OnPress = func(image.Point) { p.trace.Select(p.id) }
	p.OnHover, p.OnClick, p.OnMenu, p.OnDrag, p.OnWheel = p.onHover, p.onClick, p.onMenu, p.onDrag, p.onWheel
}

func (p *Timeline) onClick(at image.Point) {
	switch value := p.valueAt(at); {
	case value != nil:
		p.trace.ToggleHighlight(p.id, *value)
	case at.In(p.key):
		p.env.Legend(p.Surface)
	case at.In(p.Plot) && p.hasRows():
		place := p.probeAt(at)
		p.trace.Inspect(model.Pick{
			View: p.id, Row: place.Row, Span: model.Span{From: place.From, To: place.To}, Shown: place.Shown, IsShown: place.IsShown,
			Pixel: p.axis().between(at.X, at.X+1).Length(),
		})
	}
}

func (p *Timeline) onMenu(at image.Point) {
	spot := Spot{Row: -1, Value: p.valueAt(at)}
	if at.In(p.Labels) && p.hasRows() {
		spot.Row = p.view().Row(p.position(at.Y))
	}
	p.onHover(kit.Outside)
	p.env.Menu(p.Surface, at, spot)
}

// onWheel zooms time at the pointer: with Ctrl also the rows, and over the
// labels only those. Sideways, it pans.
func (p *Timeline) onWheel(at image.Point, right, up float64) {
	speed, a := p.env.Model.Prefs.ScrollSpeed, p.axis()
	factor, onLabels := math.Pow(0.8, up*speed), at.In(p.Labels)
	z := model.Zoom{Gesture: "wheel"}
	if !onLabels {
		z.Span = a.Scaled(factor, a.part(at.X)).Shifted(right * speed / 10)
	}
	if z.SetRows = up != 0 && p.hasRows() && (onLabels || holds(kit.Mods(), control)); z.SetRows {
		rows := p.trace.RowSpan(p.view())
		if factor < 1 { // rounding must not keep a few rows from shrinking
			factor = min(factor, 1-1/float64(rows.Length()))
		}
		z.Rows = p.trace.RowsIn(p.view(), rows.Scaled(factor, (float64(p.position(at.Y))+0.5)/float64(p.numRows())))
	}
	p.trace.Zoom(p.id, z)
	p.SetTag("", at)
}

func (p *Timeline) onDrag(d kit.Drag) {
	if p.gesture == nil {
		p.gesture, p.env.dragged = &gesture{start: p.axis(), rows: p.trace.RowSpan(p.view())}, p
		p.env.moveCursor(cursor{})
	}
	g := p.gesture
	if d.Ended {
		p.endGesture()
	}
	switch {
	case d.From.In(p.Header) || isClick(p.Surface, d) && !g.moved:
		if g.area = (image.Rectangle{}); d.Ended && isClick(p.Surface, d) {
			p.onClick(d.From)
		}
	case holds(d.Mods, fyne.KeyModifierShift):
		p.pan(g, d)
	default:
		p.sweep(g, d)
	}
	p.mark()
}

func (p *Timeline) endGesture() {
	p.gesture, p.env.dragged = nil, nil
	p.SetTag("", kit.Outside)
}

func (p *Timeline) abandon() {
	if p.Abandon(); p.gesture.moved {
		p.trace.Zoom(p.id, model.Zoom{Span: p.gesture.start.Span, Gesture: "pan"})
	}
	p.endGesture()
	p.mark()
}

// pan moves time with the pointer, and with Ctrl or over the labels the rows.
func (p *Timeline) pan(g *gesture, d kit.Drag) {
	by, onLabels := d.From.Sub(d.To), d.From.In(p.Labels)
	z := model.Zoom{Gesture: "pan"}
	if !onLabels {
		z.Span = g.start.Shifted(float64(by.X) / float64(p.Plot.Dx()))
	}
	if z.SetRows = p.hasRows() && (onLabels || holds(d.Mods, control)); z.SetRows {
		z.Rows = p.trace.RowsIn(p.view(), g.rows.Shifted(float64(by.Y)/float64(p.Plot.Dy())))
	}
	g.moved = true
	p.trace.Zoom(p.id, z)
}

// sweep marks the time and rows that a drag covers, and at its end applies the tool to them.
func (p *Timeline) sweep(g *gesture, d kit.Drag) {
	var z model.Zoom
	var what string
	onLabels, tool := d.From.In(p.Labels), p.env.Tool
	if d.From.In(p.Ruler) {
		tool = Measure
	}
	if g.area = p.Plot; !onLabels {
		z.Span = g.start.between(d.From.X, d.To.X)
		g.area, what = g.start.area(z.Span), p.trace.Clock().Duration(z.Length())
	}
	first, end := p.position(min(d.From.Y, d.To.Y)), p.position(max(d.From.Y, d.To.Y))+1
	if z.SetRows = tool != Measure && p.hasRows() && (onLabels || holds(d.Mods, control)); z.SetRows {
		g.area, what = g.area.Intersect(p.lanes(first, end)), fmt.Sprintf("%s  %d rows", what, end-first)
	}
	if !d.Ended {
		p.SetTag(what, d.To)
		return
	}
	if z.SetRows {
		z.Rows = p.trace.RowsAt(p.view(), first, end)
	}
	p.env.Arm(Zoom)
	switch tool {
	case Measure:
		p.trace.Measure(z.Span)
	case ZoomIntoNew:
		p.trace.ZoomIntoNew(p.id, z)
	default:
		p.trace.Zoom(p.id, z)
	}
}
