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
	isOrphaned := !p.selected.Empty() && p.env.dragged != p && !p.trace.ShowsSelection(p.id)
	if isOrphaned { // The timeline of the selected cells was deleted or undone.
		p.selected = image.Rectangle{}
		p.mark()
	}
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
