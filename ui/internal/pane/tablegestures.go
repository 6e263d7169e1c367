package pane

import (
	"image"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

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
