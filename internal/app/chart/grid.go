package chart

import (
	"image"
	"image/color"
	"math"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/timeline"
)

// A grid is a chart being painted as numbers.
type grid struct {
	*Chart
	ink.Pen
	Layout
	line   int // the height of a row
	totals []analyzer.Total
}

func (c *Chart) grid(pen ink.Pen, first image.Point, scrolls bool) Layout {
	g := &grid{Chart: c, Pen: pen, line: pen.LineHeight() + pen.Px(2)}
	g.layOut(first)
	if !scrolls && g.columns[len(g.columns)-1] > g.Cells.Max.X {
		g.Sight.Max.X = max(g.Sight.Min.X, g.Sight.Max.X-1)
		g.columns = g.columns[:max(1, len(g.columns)-1)]
	}
	g.body()
	g.header()
	g.footer()
	if scrolls {
		g.scrollBars()
	}
	return g.Layout
}

// A grid shows allTotals if there is room for them and for so many rows. Otherwise
// it shows those that give the efficiencies.
const minRowsBesideTotals = 8

var (
	allTotals        = []analyzer.Total{analyzer.Sum, analyzer.Average, analyzer.Maximum, analyzer.Minimum, analyzer.StDev, analyzer.AverageOverMaximum}
	efficiencyTotals = []analyzer.Total{analyzer.Average, analyzer.Maximum, analyzer.AverageOverMaximum}
)

// layOut places the header and the cells, from the cell first on.
func (g *grid) layOut(first image.Point) {
	area := g.Pen.Area
	size := g.Size()
	lines := area.Dy()/g.line - 1
	if g.View.Table.Look.OnlyTotals {
		size.Y = 0
	}
	g.totals = g.allTotals()
	if lines < min(size.Y, minRowsBesideTotals)+len(allTotals) && !g.isTotals() {
		count := max(0, min(len(efficiencyTotals), lines-1))
		g.totals = efficiencyTotals[:count]
	}
	rows := max(0, min(size.Y, lines-len(g.totals)))
	labelWidth := min(g.LabelWidth(size.Y, g.rowLabel), area.Dx()/2)
	if g.isTotals() {
		labelWidth = g.nameWidth()
	}
	left := area.Min.X + max(labelWidth, g.Width("Maximum")+g.Px(16))
	g.Header = image.Rect(left, area.Min.Y, area.Max.X-g.Px(6), area.Min.Y+g.line)
	g.Cells = image.Rect(left, g.Header.Max.Y, g.Header.Max.X, g.Header.Max.Y+rows*g.line)
	g.Labels = image.Rect(area.Min.X, g.Cells.Min.Y, left, g.Cells.Max.Y)

	g.Last = image.Pt(size.X-1, size.Y-rows)
	room := g.Cells.Dx() - g.columnWidth(g.Last.X)
	for g.Last.X > 0 && room >= g.columnWidth(g.Last.X-1) {
		g.Last.X--
		room -= g.columnWidth(g.Last.X)
	}
	g.Sight.Min = image.Pt(max(0, min(first.X, g.Last.X)), max(0, min(first.Y, g.Last.Y)))
	g.Sight.Max = g.Sight.Min.Add(image.Pt(0, rows))
	g.columns = []int{left}
	for x := left; x < g.Cells.Max.X && g.Sight.Max.X < size.X; g.Sight.Max.X++ {
		x += g.columnWidth(g.Sight.Max.X)
		g.columns = append(g.columns, x)
	}
	for row := range rows + 1 {
		g.rows = append(g.rows, g.Cells.Min.Y+row*g.line)
	}
}

// nameWidth returns the room for the names of a profile's rows: what they need of what the columns leave.
func (g *grid) nameWidth() int {
	const maxMeasured, maxWidth = 200, 480
	needed := 0
	for position := range min(g.Size().Y, maxMeasured) {
		needed = max(needed, g.Width(g.rowLabel(position)))
	}
	left := g.Pen.Area.Dx() - g.Px(6)
	for column := range g.Size().X {
		left -= g.columnWidth(column)
	}
	return min(needed+g.Px(16), g.Px(maxWidth), max(left, g.Pen.Area.Dx()/2))
}

// largest returns the largest magnitude in a column.
func (c *Chart) largest(column int) float64 {
	totals := &c.Sheet.Totals[column]
	return max(math.Abs(totals[analyzer.Maximum]), math.Abs(totals[analyzer.Minimum]))
}

func (g *grid) columnWidth(column int) int {
	width := min(g.Width(g.columnLabel(column)), g.Px(170))
	for _, total := range []analyzer.Total{analyzer.Sum, analyzer.Average, analyzer.Maximum, analyzer.Minimum, analyzer.StDev} {
		width = max(width, g.Width(g.cellText(column, g.Sheet.Totals[column][total])))
	}
	if g.View.Table.Look.Bars {
		width = max(width, g.Px(100))
	}
	return max(width, g.Px(40)) + g.Px(20)
}

// eachColumn calls paint for each column in sight, with a pen for its part of a line.
func (g *grid) eachColumn(top int, paint func(column int, cell image.Rectangle, pen ink.Pen)) {
	pen := g.In(image.Rect(g.Cells.Min.X, top, g.Cells.Max.X, top+g.line))
	for i := range g.Sight.Dx() {
		paint(g.Sight.Min.X+i, image.Rect(g.columns[i], top, g.columns[i+1], top+g.line), pen)
	}
}

// writeNumber writes all of a number or an ellipsis: a part would mislead, and so would a blank.
func writeNumber(pen ink.Pen, cell image.Rectangle, text string) {
	right := min(cell.Max.X-pen.Px(7), pen.Area.Max.X)
	if right-pen.Width(text) <= cell.Min.X {
		text = "…"
	}
	if right-pen.Width(text) > cell.Min.X {
		pen.TextBefore(right, pen.Middle(), pen.Theme.Text, text)
	}
}

func (g *grid) rowHead(top int, c color.RGBA, text string) {
	g.TextBefore(g.Cells.Min.X-g.Px(8), top+g.line/2, c, g.Fit(text, g.Cells.Min.X-g.Pen.Area.Min.X-g.Px(12)))
}

func (g *grid) body() {
	look := &g.View.Table.Look
	colorOf := g.colors().Colors(g.Theme)
	shorten := g.Shortener(g.Size().Y, g.rowLabel, g.Cells.Min.X-g.Pen.Area.Min.X-g.Px(12))
	for i := range g.Sight.Dy() {
		position := g.Sight.Min.Y + i
		g.rowHead(g.rows[i], g.Theme.Text, shorten(g.rowLabel(position)))
		g.eachColumn(g.rows[i], func(column int, cell image.Rectangle, pen ink.Pen) {
			value, exists := g.Sheet.At(g.order[position], column)
			inner := cell
			largest := g.largest(column)
			inner.Max = inner.Max.Sub(image.Pt(g.Px(1), g.Px(1)))
			pen.Fill(inner, g.Theme.Plot)
			switch {
			case !exists:
				return
			case (look.Bars || g.isTotals() && g.Sheet.Columns[column].Label == view.TotalShare) && largest > 0:
				inner.Max.X = inner.Min.X + int(float64(inner.Dx())*min(1, math.Abs(value)/largest))
				pen.Fill(inner, ink.Mix(g.Theme.Plot, g.Theme.Accent, 0.45))
			case look.Colored && g.View.Kind == view.Histogram && value != 0 && colorOf(value) != ink.Blank:
				pen.Fill(inner, ink.Mix(g.Theme.Plot, colorOf(value), 0.3))
			}
			writeNumber(pen, cell, g.cellText(column, value))
		})
	}
}

func (g *grid) header() {
	look := &g.View.Table.Look
	ordered := g.orderColumn()
	control := g.controlColors(g.Theme)
	hasCodes := look.ColoredHeader && !look.Vertical && !g.Table.Partners && !g.isTotals() && g.View.Style.Colors == timeline.Code
	g.eachColumn(g.Header.Min.Y, func(column int, cell image.Rectangle, pen ink.Pen) {
		c := g.Theme.Text
		if column == ordered {
			c = g.Theme.Accent
		}
		right := min(cell.Max.X-g.Px(7), pen.Area.Max.X)
		pen.TextBefore(right, pen.Middle()-g.Px(2), c, g.Fit(g.columnLabel(column), right-cell.Min.X-g.Px(7)))
		if hasCodes {
			pen.Fill(image.Rect(cell.Min.X, cell.Max.Y-g.Px(3), cell.Max.X-g.Px(1), cell.Max.Y-g.Px(1)), control(g.Sheet.Columns[column].Low))
		}
	})
}

func (g *grid) footer() {
	top := g.Cells.Max.Y
	g.Fill(image.Rect(g.Pen.Area.Min.X, top, min(g.Cells.Max.X, g.columns[len(g.columns)-1]), top+g.Px(1)), g.Theme.Rule)
	for _, total := range g.totals {
		g.rowHead(top, g.Theme.Faint, total.String())
		g.eachColumn(top, func(column int, cell image.Rectangle, pen ink.Pen) {
			writeNumber(pen, cell, g.total(column, total))
		})
		top += g.line
	}
}

// scrollBars shows which part is in sight, if not all is.
func (g *grid) scrollBars() {
	thumb := func(first, last, seen, start, length int) (from, to int) {
		size := max(g.Px(16), length*seen/(last+seen))
		from = start + (length-size)*first/last
		return from, from + size
	}
	area := g.Pen.Area
	c := ink.Mix(g.Theme.Page, g.Theme.Faint, 0.6)
	if g.Last.Y > 0 {
		top, bottom := thumb(g.Sight.Min.Y, g.Last.Y, g.Sight.Dy(), g.Cells.Min.Y, g.Cells.Dy())
		g.Fill(image.Rect(area.Max.X-g.Px(4), top, area.Max.X, bottom), c)
	}
	if g.Last.X > 0 {
		left, right := thumb(g.Sight.Min.X, g.Last.X, g.Sight.Dx(), g.Cells.Min.X, g.Cells.Dx())
		g.Fill(image.Rect(left, area.Max.Y-g.Px(3), right, area.Max.Y), c)
	}
}
