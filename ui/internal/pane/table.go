package pane

import (
	"cmp"
	"context"
	"image"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/chart"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/trace"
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
	table   kit.Future[tableQuestion, tableAnswer]
	chart   kit.Future[chartQuestion, *chart.Chart]
	raster  kit.Future[rasterQuestion, *chart.Raster]
	answers int // counts the tables that have come
	charts  int // counts the charts that have been made of them

	first                   image.Point // the first cell in sight
	wheelColumns, wheelRows kit.Steps
	selected, hovered       image.Rectangle // in cells, not in pixels
	dragSelects             bool            // a drag on a heat map selects cells, and does not zoom
}

type tableQuestion struct {
	Snapshot *engine.Snapshot
	View     view.View
}

type tableAnswer struct {
	table   *analyzer.Table
	ranking []float64 // gives the header the colours of the timeline
}

func askTable(ctx context.Context, q tableQuestion) (answer tableAnswer, err error) {
	answer.table, err = q.Snapshot.Table(ctx, &q.View)
	if err == nil && q.View.Kind == view.Histogram {
		answer.ranking, err = q.Snapshot.Ranking(ctx, &q.View.View)
	}
	return answer, err
}

// A chartQuestion and a rasterQuestion start with a number, which spares comparing all cells.
type (
	chartQuestion struct {
		Answer int
		Table  tableAnswer
		Info   *trace.Info
		View   view.View
	}
	rasterQuestion struct {
		Number int
		Chart  *chart.Chart
		Size   image.Point
	}
)

func newTable(env *Env, t *model.Trace, id int) *Table {
	p := &Table{env: env, trace: t, id: id, Bar: kit.NewBar(env.Model.Refuse)}
	p.Surface = kit.NewSurface(p.paint)
	p.caption = kit.NewSurface(p.paintCaption)
	p.Least = fyne.NewSize(200, 60)
	p.whole = container.NewBorder(container.NewStack(p.caption, p.Bar.Container), nil, nil, nil, p.Surface)
	p.table.Rest = debounce
	p.table.Compute = askTable
	p.table.Done = func() {
		p.answers++
		p.update()
	}
	p.chart.Compute = func(_ context.Context, q chartQuestion) (*chart.Chart, error) {
		c := chart.New(q.Info, &q.View, q.Table.table)
		c.Ranking = q.Table.ranking
		return c, nil
	}
	p.chart.Done = func() { p.show(p.chart.Answer) }
	p.raster.Compute = func(_ context.Context, q rasterQuestion) (*chart.Raster, error) {
		return q.Chart.Rasterize(q.Size), nil
	}
	p.raster.Done = p.Refresh
	p.OnPress = func(image.Point) { t.Select(id) }
	p.OnMenu = func(at image.Point) { env.Menu(p.Surface, at, Spot{Row: NoRow}) }
	p.OnHover = p.onHover
	p.OnClick = p.onClick
	p.OnDrag = p.onDrag
	p.OnWheel = p.onWheel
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
func (p *Table) Busy() bool { return p.table.Busy() || p.chart.Busy() || p.raster.Busy() }

// Stop implements [Pane].
func (p *Table) Stop() {
	p.table.Stop()
	p.chart.Stop()
	p.raster.Stop()
}

// update arranges the last table as the view now wants it.
func (p *Table) update() {
	if !p.table.Ready || p.table.Err != nil {
		p.chart.Stop()
		p.show(nil)
		return
	}
	v := p.table.Question.View
	v.Name = p.shown.view.Name
	v.Table.Look = p.shown.view.Table.Look
	p.chart.Ask(chartQuestion{Answer: p.answers, Table: p.table.Answer, Info: p.trace.Info(), View: v})
	p.show(p.Chart)
}

// rasterOf returns the pixels of a large heat map, once they have been computed.
func (p *Table) rasterOf(size image.Point) *chart.Raster {
	q := rasterQuestion{Number: p.charts, Chart: p.Chart, Size: size}
	p.raster.Ask(q)
	if p.raster.Question != q {
		return nil
	}
	return p.raster.Answer
}

// show makes a chart the one that is painted.
func (p *Table) show(c *chart.Chart) {
	if c != p.Chart {
		p.Chart = c
		p.charts++
		p.selected = image.Rectangle{}
		// The pointer may move before the next painting.
		p.Layout = chart.Layout{}
		p.hovered = image.Rectangle{}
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
	// These settings do not change the numbers, so they stay out of the question.
	v.Name = ""
	v.Group = 0
	v.Table.Look = view.Look{}
	p.table.Ask(tableQuestion{Snapshot: p.trace.Snapshot(), View: v})
	switch {
	case p.Chart != nil:
		area := pen.Area
		area.Min.X += pen.Px(4)
		painted := *p.Chart
		if painted.IsLarge() {
			painted.RasterOf = p.rasterOf
		}
		p.Layout = painted.Paint(pen.In(area), p.first)
		p.first = p.Layout.Sight.Min
	case p.Busy():
		pen.Remark(pen.Theme.Faint, "Computing…")
	default:
		pen.Remark(pen.Theme.Warning, explain(cmp.Or(p.table.Err, p.chart.Err)))
	}
	p.mark()
}

func (p *Table) paintCaption(pen ink.Pen) {
	if p.Chart != nil {
		right := pen.Area.Max.X - pen.Px(rightMargin)
		room := right - pen.Px(int(p.Bar.End())+8)
		caption := p.Chart.Caption(p.trace.Clock())
		if pen.Width(caption) > room || !p.shown.view.Detached { // The strip of tabs tells the range.
			caption, _, _ = strings.Cut(caption, " · ")
		}
		pen.TextBefore(right, pen.Middle(), pen.Theme.Faint, pen.FitStart(caption, room))
	}
}

// mark outlines the chosen cells, and dims numbers that are out of date.
func (p *Table) mark() {
	boxes := append(band(p.Layout.Area(p.selected), p.Px(1)), kit.Box{Area: p.Layout.Area(p.hovered), Fill: kit.Veil(kit.Colors().Text, 0.15)})
	if p.table.Slow() || p.chart.Slow() {
		boxes = append(boxes, kit.Box{Area: p.Layout.Cells, Fill: kit.Veil(kit.Colors().Page, 0.55)})
	}
	p.SetBoxes(boxes)
}

func cellsBetween(a, b image.Point) image.Rectangle {
	r := image.Rectangle{Min: a, Max: b}.Canon()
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
	case at.In(p.Layout.Labels) && p.Chart.View.Kind == view.Totals:
		p.env.hint(p.Chart.Row(cell.Y).Label)
	default:
		p.env.hint()
	}
	p.mark()
}

func (p *Table) onClick(at image.Point) {
	cell, inside := p.Layout.At(at)
	if inside && !p.Chart.IsEmpty(cell) {
		p.showBursts(cellsBetween(cell, cell))
	} else if at.In(p.Layout.Labels) && p.Chart.View.Kind == view.Totals {
		p.showBursts(cellsBetween(image.Pt(0, cell.Y), image.Pt(p.Chart.Size().X-1, cell.Y)))
	} else if at.In(p.Layout.Header) {
		p.sortBy(p.Chart.Sheet.Columns[cell.X].Label)
	}
}

// sortBy moves to the next order of the rows: falling, rising, and then the trace's own.
func (p *Table) sortBy(column string) {
	p.trace.Edit(p.id, func(v *model.View) {
		switch look := &v.Table.Look; {
		case look.OrderBy != column:
			look.OrderBy = column
			look.Ascending = false
		case !look.Ascending:
			look.Ascending = true
		default:
			look.OrderBy = ""
			look.Ascending = false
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
	p.env.dragged = nil
	if isClick(p.Surface, d) && d.Ended {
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
		cells.Min.Y = 0
		cells.Max.Y = p.Chart.Size().Y
	}
	switch {
	case !d.Ended:
		p.selected = cells
		p.env.dragged = p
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
	rows := p.Chart.Bursts(cells).Rows
	someRows := cells.Dy() < p.Chart.Size().Y
	p.trace.Edit(p.id, func(v *model.View) {
		v.Table.Columns = analyzer.Scale{Min: low, Max: high, Count: bins}
		if someRows {
			v.SetRows(rows)
		}
	})
}

func (p *Table) dragScrollBar(d kit.Drag) {
	cells := p.Layout.Cells
	last := p.Layout.Last
	switch {
	case cells.Empty():
	case d.From.X >= cells.Max.X:
		row := (d.To.Y - cells.Min.Y) * (last.Y + 1) / cells.Dy()
		p.Scroll(image.Pt(0, row-p.first.Y))
	case d.From.Y >= cells.Max.Y:
		column := (d.To.X - cells.Min.X) * (last.X + 1) / cells.Dx()
		p.Scroll(image.Pt(column-p.first.X, 0))
	}
}

func (p *Table) onWheel(_ image.Point, right, up float64) {
	const rowsPerStep = 3
	speed := p.env.Model.Prefs.ScrollSpeed
	columns := p.wheelColumns.Add(right * speed)
	rows := p.wheelRows.Add(-rowsPerStep * up * speed)
	p.Scroll(image.Pt(columns, rows))
}

// Scroll moves a grid by some columns and rows, as far as it goes.
func (p *Table) Scroll(by image.Point) {
	p.first = p.first.Add(by)
	p.hovered = image.Rectangle{}
	p.Refresh()
}
