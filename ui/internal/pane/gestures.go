package pane

import (
	"fmt"
	"image"
	"math"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// A gesture is a drag over a timeline.
type gesture struct {
	start axis            // the axis at the press
	rows  trace.Span      // the rows in sight at the press
	area  image.Rectangle // what the drag has marked
	moved bool            // the drag has panned the view
	// height, unless 0, is that of the pane when its lower edge was pressed.
	height float32
}

func (p *Timeline) listen() {
	p.hover.Compute = inspect
	p.hover.Done = p.showHover
	p.OnPress = func(image.Point) { p.trace.Select(p.id) }
	p.OnHover = p.onHover
	p.OnClick = p.onClick
	if p.env.Menu != nil {
		p.OnMenu = p.onMenu
	}
	p.OnDrag = p.onDrag
	p.OnWheel = p.onWheel
}

func (p *Timeline) onClick(at image.Point) {
	switch value := p.valueAt(at); {
	case value != nil:
		p.trace.ToggleHighlight(p.id, *value)
	case at.In(p.legend) && p.env.Legend != nil && !p.view().Unfolded:
		p.env.Legend(p.Surface)
	case at.In(p.Plot) && p.hasRows():
		place := p.probeAt(at)
		p.trace.Inspect(model.Pick{
			View:    p.id,
			Row:     place.Row,
			Span:    trace.Span{From: place.From, To: place.To},
			Shown:   place.Shown,
			IsShown: place.IsShown,
			Pixel:   p.axis().between(at.X, at.X+1).Duration(),
			Call:    p.callAt(at),
		})
	}
}

func (p *Timeline) onMenu(at image.Point) {
	spot := Spot{Row: NoRow, Value: p.valueAt(at)}
	if at.In(p.Labels) && p.hasRows() {
		spot.Row = p.view().Row(p.position(at.Y))
	}
	p.onHover(kit.Outside)
	p.env.Menu(p.Surface, at, spot)
}

// onWheel zooms time at the pointer: with Ctrl also the rows, and over the
// labels only those. Sideways, it pans.
func (p *Timeline) onWheel(at image.Point, right, up float64) {
	speed := p.env.Model.Prefs.ScrollSpeed
	factor := math.Pow(wheelZoom, up*speed)
	onLabels := at.In(p.Labels)
	z := model.Zoom{Gesture: "wheel"}
	if !onLabels {
		a := p.axis()
		scaled := model.Scaled(a.Span, factor, a.part(at.X))
		z.Span = model.Shifted(scaled, right*speed*wheelPan)
	}
	// Rows are too few to follow the parts of a notch that a trackpad sends.
	var rowNotches int
	if p.movesRows(at, kit.Mods()) {
		rowNotches = p.rowWheel.Add(up)
	}
	z.SetRows = rowNotches != 0
	if z.SetRows {
		rows := p.trace.RowSpan(p.view())
		factor = math.Pow(wheelZoom, float64(rowNotches)*speed)
		if factor < 1 { // rounding must not keep a few rows from shrinking
			factor = min(factor, 1-1/float64(rows.Duration()))
		}
		middleOfRow := (float64(p.position(at.Y)) + 0.5) / float64(p.numRows())
		z.Rows = p.trace.RowsIn(p.view(), model.Scaled(rows, factor, middleOfRow))
	}
	p.trace.Zoom(p.id, z)
	p.SetTag("", at)
}

// movesRows reports whether a gesture acts on the rows. It does over the labels, and with Ctrl.
func (p *Timeline) movesRows(at image.Point, mods fyne.KeyModifier) bool {
	return p.hasRows() && (at.In(p.Labels) || holds(mods, control))
}

func (p *Timeline) onDrag(d kit.Drag) {
	if p.gesture == nil {
		p.gesture = &gesture{start: p.axis(), rows: p.trace.RowSpan(p.view())}
		if p.isOnEdge(d.From) {
			p.gesture.height = p.Size().Height
		}
		p.env.dragged = p
		p.env.moveCursor(cursor{})
	}
	g := p.gesture
	if d.Ended {
		p.endGesture()
	}
	switch {
	case g.height > 0:
		p.env.Resize(p.trace, p.id, g.height+p.Units(d.To.Y-d.From.Y))
	case d.From.In(p.Header) && p.isMovable() && !isClick(p.Surface, d):
		p.env.hint("Drop it on another timeline to move it there.")
		if d.Ended {
			p.env.hint()
			p.env.Drop(p.trace, p.id, p.Units(d.To.Y))
		}
	case d.From.In(p.Header) || isClick(p.Surface, d) && !g.moved:
		g.area = image.Rectangle{}
		if d.Ended && isClick(p.Surface, d) {
			p.onClick(d.From)
		}
	case holds(d.Mods, fyne.KeyModifierShift):
		p.pan(g, d)
	default:
		p.sweep(g, d)
	}
	p.mark()
}

// isMovable reports whether the pane is one of a stack, in which it can be resized and moved.
func (p *Timeline) isMovable() bool { return p.env.Resize != nil && !p.view().Detached }

// isOnEdge reports whether a pixel is on the edge that resizes the pane.
func (p *Timeline) isOnEdge(at image.Point) bool {
	return p.isMovable() && at.Y >= p.Plot.Max.Y-p.Px(1)
}

func (p *Timeline) endGesture() {
	p.gesture = nil
	p.env.dragged = nil
	p.SetTag("", kit.Outside)
}

func (p *Timeline) abandon() {
	p.Abandon()
	if p.gesture.moved {
		p.trace.Zoom(p.id, model.Zoom{Span: p.gesture.start.Span, Gesture: "pan"})
	}
	p.endGesture()
	p.mark()
}

// pan moves time with the pointer, and with Ctrl or over the labels the rows.
func (p *Timeline) pan(g *gesture, d kit.Drag) {
	by := d.From.Sub(d.To)
	z := model.Zoom{Gesture: "pan", SetRows: p.movesRows(d.From, d.Mods)}
	if !d.From.In(p.Labels) {
		z.Span = model.Shifted(g.start.Span, float64(by.X)/float64(p.Plot.Dx()))
	}
	if z.SetRows {
		z.Rows = p.trace.RowsIn(p.view(), model.Shifted(g.rows, float64(by.Y)/float64(p.Plot.Dy())))
	}
	g.moved = true
	p.trace.Zoom(p.id, z)
}

// sweep marks the time and rows that a drag covers, and at its end applies the tool to them.
func (p *Timeline) sweep(g *gesture, d kit.Drag) {
	var z model.Zoom
	var tag string
	tool := p.env.Tool
	if d.From.In(p.Ruler) {
		tool = Measure
	}
	g.area = p.Plot
	// An upright drag marks no time: nobody means to zoom to one pixel.
	isUpright := isClick(p.Surface, kit.Drag{From: image.Pt(d.From.X, 0), To: image.Pt(d.To.X, 0)})
	if isUpright && !p.movesRows(d.From, d.Mods) {
		g.area = image.Rectangle{}
		return
	}
	if !d.From.In(p.Labels) && !isUpright {
		z.Span = g.start.between(d.From.X, d.To.X)
		g.area = g.start.area(z.Span)
		tag = p.trace.Clock().Duration(z.Duration())
	}
	first, end := p.position(min(d.From.Y, d.To.Y)), p.position(max(d.From.Y, d.To.Y))+1
	z.SetRows = tool != Measure && p.movesRows(d.From, d.Mods)
	if z.SetRows {
		g.area = g.area.Intersect(p.lanes(first, end))
		tag = fmt.Sprintf("%s  %d rows", tag, end-first)
	}
	if !d.Ended {
		p.SetTag(tag, d.To)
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
