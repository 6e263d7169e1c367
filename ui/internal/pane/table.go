package pane

import (
	"context"
	"image"
	"math"
	"reflect"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/chart"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// A Table is the pane of an analyzer.
type Table struct {
	*kit.Surface
	Bar *kit.Form
	// Chart, unless nil, is what was last painted, and Layout says where.
	Chart  *chart.Chart
	Layout chart.Layout

	env     *Env
	trace   *model.Trace
	id      int
	shown   shown
	whole   *fyne.Container
	caption *kit.Surface
	table   kit.Future[tableQuestion, *analyzer.Table]

	first             image.Point
	turned            [2]float64      // what the wheel has added to first, below a cell
	selected, hovered image.Rectangle // cells
	dragSelects       bool            // on a heat map, where it would zoom
}

type tableQuestion struct {
	Snapshot *engine.Snapshot
	View     view.View
}

func newTable(env *Env, t *model.Trace, id int) *Table {
	p := &Table{env: env, trace: t, id: id, Bar: kit.NewBar(env.Model.Report)}
	p.Surface, p.caption = kit.NewSurface(p.paint), kit.NewSurface(p.paintCaption)
	p.Least = fyne.NewSize(200, 60)
	p.whole = container.NewBorder(container.NewStack(p.caption, p.Bar.Container), nil, nil, nil, p.Surface)
	p.table.Rest = rest
	p.table.Compute = func(ctx context.Context, q tableQuestion) (*analyzer.Table, error) {
		return q.Snapshot.Table(ctx, &q.View)
	}
	p.table.Done = p.update
	p.OnPress = func(image.Point) { t.Select(id) }
	p.OnMenu = func(at image.Point) { env.Menu(p.Surface, at, Spot{Row: -1}) }
	p.OnHover, p.OnClick, p.OnDrag, p.OnWheel = p.onHover, p.onClick, p.onDrag, p.onWheel
	return p
}

// Object implements [Pane].
func (p *Table) Object() fyne.CanvasObject { return p.whole }

// Sync implements [Pane].
func (p *Table) Sync() {
	if p.shown.update(p.env, p.trace, p.id) {
		p.update()
	}
}

// Busy implements [Pane].
func (p *Table) Busy() bool { return p.table.Busy() }

// Stop implements [Pane].
func (p *Table) Stop() { p.table.Stop() }

// update arranges the last table as the view now wants it.
func (p *Table) update() {
	before := p.Chart
	if v := p.table.Question.View; !p.table.Ready || p.table.Err != nil {
		p.Chart = nil
	} else {
		v.Name, v.Table.Look = p.shown.view.Name, p.shown.view.Table.Look
		if p.Chart == nil || p.Chart.Table != p.table.Answer || !reflect.DeepEqual(p.Chart.View, &v) {
			p.Chart, p.selected = chart.New(p.trace.Info(), &v, p.table.Answer), image.Rectangle{}
		}
	}
	if p.Chart != before { // the pointer may move before the next painting
		p.Layout, p.hovered = chart.Layout{}, image.Rectangle{}
	}
	p.Bar.Set(p.fields())
	p.caption.Refresh()
	p.Refresh()
}

func (p *Table) paint(pen ink.Pen) {
	p.Layout = chart.Layout{}
	if !p.trace.Snapshot().Complete { // half a trace would give wrong numbers
		pen.Remark(pen.Theme.Faint, "The table follows once the trace has loaded.")
		return
	}
	v := p.shown.view.View
	v.Name, v.Group, v.Table.Look = "", 0, view.Look{}
	switch p.table.Ask(tableQuestion{p.trace.Snapshot(), v}); {
	case p.Chart != nil:
		area := pen.Area
		area.Min.X += pen.Px(4)
		p.Layout = p.Chart.Paint(pen.In(area), p.first)
		p.first = p.Layout.Sight.Min
	case p.table.Busy():
		pen.Remark(pen.Theme.Faint, "Computing…")
	default:
		pen.Remark(pen.Theme.Warning, p.table.Err.Error())
	}
	p.mark()
}

func (p *Table) paintCaption(pen ink.Pen) {
	if p.Chart != nil {
		right := pen.Area.Max.X - pen.Px(rightMargin)
		room := right - pen.Px(int(p.Bar.End())+8)
		caption := p.Chart.Caption(p.trace.Clock())
		if pen.Width(caption) > room { // the bar tells the range
			caption, _, _ = strings.Cut(caption, " · ")
		}
		pen.TextBefore(right, pen.Middle(), pen.Theme.Faint, pen.FitStart(caption, room))
	}
}

// mark outlines the chosen cells, and dims numbers that are out of date.
func (p *Table) mark() {
	boxes := append(band(p.Layout.Area(p.selected), p.Px(1)), kit.Box{Area: p.Layout.Area(p.hovered), Fill: kit.Veil(kit.Colors().Text, 0.15)})
	if p.table.Slow() {
		boxes = append(boxes, kit.Box{Area: p.Layout.Cells, Fill: kit.Veil(kit.Colors().Page, 0.55)})
	}
	p.SetBoxes(boxes)
}

func cellsBetween(a, b image.Point) image.Rectangle {
	r := image.Rectangle{a, b}.Canon()
	r.Max = r.Max.Add(image.Pt(1, 1))
	return r
}

func (p *Table) onHover(at image.Point) {
	cell, inside := p.Layout.At(at)
	p.hovered = image.Rectangle{}
	switch {
	case inside && p.Chart.IsEmpty(cell):
		p.env.hint(append(p.Chart.Describe(cell), "Shift+drag over cells to see them in a timeline.")...)
	case inside:
		p.hovered = cellsBetween(cell, cell)
		p.env.hint(append(p.Chart.Describe(cell), "Click or Shift+drag to see these in a timeline.")...)
	case at.In(p.Layout.Header):
		p.env.hint(p.Chart.Sheet.Columns[cell.X].Label, "Click to sort the rows by it.")
	default:
		p.env.hint()
	}
	p.mark()
}

func (p *Table) onClick(at image.Point) {
	cell, inside := p.Layout.At(at)
	if inside && !p.Chart.IsEmpty(cell) {
		p.showBursts(cellsBetween(cell, cell))
	} else if at.In(p.Layout.Header) {
		p.sortBy(p.Chart.Sheet.Columns[cell.X].Label)
	}
}

// sortBy goes round: falling, rising, and the trace's own order.
func (p *Table) sortBy(column string) {
	p.trace.Edit(p.id, func(v *model.View) {
		switch look := &v.Table.Look; {
		case look.OrderBy != column:
			look.OrderBy, look.Ascending = column, false
		case !look.Ascending:
			look.Ascending = true
		default:
			look.OrderBy, look.Ascending = "", false
		}
	})
}

func (p *Table) showBursts(cells image.Rectangle) {
	p.trace.ShowSelection(p.id, p.Chart.Bursts(cells))
	p.selected = cells
	p.mark()
}

func (p *Table) onDrag(d kit.Drag) {
	from, inside := p.Layout.At(d.From)
	to, _ := p.Layout.At(d.To)
	if p.env.dragged = nil; isClick(p.Surface, d) && d.Ended {
		p.onClick(d.From)
		return
	}
	if !inside {
		p.dragScrollBar(d)
		return
	}
	cells := cellsBetween(from, to)
	_, _, hasLimits := p.Chart.Limits(cells)
	zooms := hasLimits && p.Chart.IsMap() && !p.dragSelects && !holds(d.Mods, fyne.KeyModifierShift)
	if zooms && !holds(d.Mods, control) && !p.Chart.View.Table.Look.Vertical {
		cells.Min.Y, cells.Max.Y = 0, p.Chart.Size().Y
	}
	switch {
	case !d.Ended:
		p.selected, p.env.dragged = cells, p
		p.mark()
	case zooms:
		p.zoom(cells)
	default:
		p.showBursts(cells)
	}
}

func (p *Table) abandon() {
	p.Abandon()
	p.selected = image.Rectangle{}
	p.mark()
}

// zoom spreads some cells of a heat map over all of it.
func (p *Table) zoom(cells image.Rectangle) {
	const bins = 200
	low, high, _ := p.Chart.Limits(cells)
	rows, someRows := p.Chart.Bursts(cells).Rows, cells.Dy() < p.Chart.Size().Y
	p.trace.Edit(p.id, func(v *model.View) {
		if v.Table.Columns = (analyzer.Scale{Min: low, Max: high, Count: bins}); someRows {
			v.SetRows(rows)
		}
	})
}

func (p *Table) dragScrollBar(d kit.Drag) {
	cells, last := p.Layout.Cells, p.Layout.Last
	switch {
	case cells.Empty():
	case d.From.X >= cells.Max.X:
		p.Scroll(image.Pt(0, (d.To.Y-cells.Min.Y)*(last.Y+1)/cells.Dy()-p.first.Y))
	case d.From.Y >= cells.Max.Y:
		p.Scroll(image.Pt((d.To.X-cells.Min.X)*(last.X+1)/cells.Dx()-p.first.X, 0))
	}
}

func (p *Table) onWheel(_ image.Point, right, up float64) {
	speed := p.env.Model.Prefs.ScrollSpeed
	columns, x := math.Modf(p.turned[0] + right*speed)
	rows, y := math.Modf(p.turned[1] - 3*up*speed)
	p.turned = [2]float64{x, y}
	p.Scroll(image.Pt(int(columns), int(rows)))
}

// Scroll moves a grid by some columns and rows, as far as it goes.
func (p *Table) Scroll(by image.Point) {
	p.first, p.hovered = p.first.Add(by), image.Rectangle{}
	p.Refresh()
}
