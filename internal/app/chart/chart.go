// Package chart paints tables: as a grid of numbers with pinned headers and
// totals, or as a heat map. Only what is in sight costs time, so a table may
// have any number of rows.
package chart

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// A Chart is one plane of a table, arranged as its view says. Places in it are
// points: X counts columns and Y rows, as they are shown.
type Chart struct {
	View  *view.View
	Table *analyzer.Table
	Sheet *analyzer.Sheet
	Plane int // its position in the table

	// RasterOf, if set, stands in for [Chart.Rasterize]. It returns nil until it has a raster of the size.
	RasterOf func(size image.Point) *Raster

	// Ranking is that of the control window's values, for the colours of the header; see [timeline.Picture].
	Ranking []float64

	leftOut  string // says which columns the map lacks
	info     *trace.Info
	order    []int // the sheet's rows from the top
	legend   timeline.Legend
	describe func(float64) string // writes a value of the control window
}

// New arranges a table.
func New(info *trace.Info, v *view.View, table *analyzer.Table) *Chart {
	c := &Chart{View: v, Table: table, info: info, describe: v.Describer(info)}
	look := &v.Table.Look
	if look.HasPlane {
		c.Plane = table.PlaneAt(look.Plane)
	}
	if c.isWeighted() {
		c.trimNoise()
	}
	layout := look.Layout
	if c.isTotals() {
		layout = analyzer.Layout{}
	}
	c.Sheet = c.Table.Sheet(c.Plane, layout)
	low, high := math.Inf(1), math.Inf(-1)
	for row := range c.Sheet.Rows {
		c.order = append(c.order, row)
		for _, cell := range c.Sheet.Row(row) {
			if cell.Value != 0 && !math.IsNaN(cell.Value) && !math.IsInf(cell.Value, 0) {
				low, high = min(low, cell.Value), max(high, cell.Value)
			}
		}
	}
	if low <= high {
		c.legend = timeline.Legend{Min: low, Max: high, Values: []float64{high}}
	}
	if column := c.orderColumn(); column >= 0 {
		keys := make([]float64, len(c.order))
		for row := range keys {
			keys[row], _ = c.Sheet.At(row, column)
			if !look.Ascending {
				keys[row] = -keys[row]
			}
		}
		slices.SortStableFunc(c.order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	}
	return c
}

// orderColumn returns the column that orders the rows, or -1.
func (c *Chart) orderColumn() int {
	by := c.View.Table.Look.OrderBy
	return slices.IndexFunc(c.Sheet.Columns, func(h analyzer.Heading) bool { return by != "" && h.Label == by })
}

// Size returns the number of columns and rows.
func (c *Chart) Size() image.Point { return image.Pt(len(c.Sheet.Columns), len(c.order)) }

// Row returns the head of the row at a position from the top.
func (c *Chart) Row(position int) analyzer.Heading { return c.Sheet.Rows[c.order[position]] }

// IsMap reports whether the chart is a heat map.
func (c *Chart) IsMap() bool { return c.View.Table.Look.PixelMap && c.View.Kind == view.Histogram }

// hasBins reports whether the table's own columns are ranges of values.
func (c *Chart) hasBins() bool {
	return c.View.Kind == view.Histogram && !c.Table.Partners && !c.Table.ColumnBins.Whole()
}

func (c *Chart) rowLabel(position int) string {
	if c.isTotals() {
		return c.info.Labels.Short(c.Row(position).Label)
	}
	return c.label(c.Row(position), c.View.Table.Look.Vertical)
}

func (c *Chart) columnLabel(column int) string {
	if c.isTotals() {
		return c.totalsLabel(column)
	}
	return c.label(c.Sheet.Columns[column], !c.View.Table.Look.Vertical)
}

func (c *Chart) label(h analyzer.Heading, isValue bool) string {
	if isValue && c.hasBins() {
		return c.describe(h.Low) + " – " + c.describe(h.High)
	}
	if !isValue || c.Table.Partners {
		return c.View.RowLabel(c.info, int(h.Index))
	}
	return strings.Join(strings.Fields(c.info.Labels.Short(h.Label)), " ")
}

// unit returns the unit in which the numbers are written, and its size in the
// table's unit. A time is written in the unit that suits the largest.
func (c *Chart) unit() (symbol string, size float64) {
	own := c.View.Window.TimeUnit()
	if c.Table.Unit != own.String() {
		return c.Table.Unit, 1
	}
	unit := own
	for unit < trace.Seconds && c.legend.Max*float64(own) >= 10_000*float64(unit) {
		unit *= 1000
	}
	return strings.Replace(unit.String(), "u", "µ", 1), float64(unit / own)
}

// number writes a value of the table, with decimals that line up in a column
// whose largest value is given.
func (c *Chart) number(value, largest float64) string {
	_, size := c.unit()
	value /= size
	largest = math.Abs(largest / size)
	switch {
	case math.IsNaN(value):
		return ""
	case largest >= 1e15 || largest < 0.01 && value != 0 && c.Table.Unit != "%":
		return fmt.Sprintf("%.3g", value)
	case largest >= 1e5 || value == math.Trunc(value) && largest == math.Trunc(largest) && c.Table.Unit != "%":
		return semantic.Thousands(value, 0)
	}
	return semantic.Thousands(value, 2)
}

// cellText writes a value of a column.
func (c *Chart) cellText(column int, value float64) string {
	if c.isTotals() {
		return c.totalsText(column, value)
	}
	return c.number(value, c.largest(column))
}

// Quantity writes a value of the table with its unit.
func (c *Chart) Quantity(value float64) string {
	if unit := c.View.Window.TimeUnit(); c.Table.Unit == unit.String() {
		return timeline.Clock{Unit: trace.Nanoseconds}.Duration(int64(math.Round(value * float64(unit))))
	}
	return strings.TrimSpace(timeline.FormatNumber(value) + " " + c.Table.Unit)
}

// Describe says what a cell is, and holds.
func (c *Chart) Describe(cell image.Point) []string {
	if c.isTotals() { // The whole name may be too long for the line, so it comes last.
		value, _ := c.Sheet.At(c.order[cell.Y], cell.X)
		return []string{c.columnLabel(cell.X) + " " + c.totalsText(cell.X, value), c.Row(cell.Y).Label}
	}
	text := "empty"
	if value, ok := c.Sheet.At(c.order[cell.Y], cell.X); ok {
		text = c.Quantity(value)
	}
	return []string{c.rowLabel(cell.Y), c.columnLabel(cell.X), text}
}

// IsEmpty reports whether nothing fell into a cell.
func (c *Chart) IsEmpty(cell image.Point) bool {
	_, ok := c.Sheet.At(c.order[cell.Y], cell.X)
	return !ok
}

// Caption says what the numbers are, and which time they cover.
func (c *Chart) Caption(clock timeline.Clock) string {
	var parts []string
	if c.View.Kind == view.Histogram {
		what := c.Table.Statistic
		if data := c.View.Table.Data; data.Window != nil {
			what += " of " + data.Name
		}
		if symbol, _ := c.unit(); symbol != "" && symbol != "%" && !c.IsMap() {
			what += " (" + symbol + ")"
		}
		parts = append(parts, what)
	}
	if c.isTotals() {
		parts = append(parts, "Sums over "+english.Plural(c.View.NumRows(c.info), "row", ""))
	}
	if planes := c.Table.Planes; c.Plane < len(planes) && planes[c.Plane].Label != "" {
		parts = append(parts, planes[c.Plane].Label)
	}
	span := clock.Span(c.Table.Range.From, cmp.Or(c.Table.Range.To, c.info.End))
	if c.View.From >= c.View.To {
		span = "whole trace"
	}
	return strings.Join(append(parts, span), " · ")
}

// A Layout tells where a chart was painted.
type Layout struct {
	Header, Cells image.Rectangle
	Labels        image.Rectangle // of the rows of a grid
	// Sight is the cells that are at least partly in sight, and Last the furthest
	// that its corner can be scrolled.
	Sight image.Rectangle
	Last  image.Point

	columns, rows []int // the edges of the cells in sight
}

// At returns the cell that is nearest to a pixel, and whether it holds it.
func (l *Layout) At(p image.Point) (cell image.Point, inside bool) {
	find := func(edges []int, x int) int {
		i, _ := slices.BinarySearch(edges, x+1)
		return max(0, min(i, len(edges)-1)-1)
	}
	cell = l.Sight.Min.Add(image.Pt(find(l.columns, p.X), find(l.rows, p.Y)))
	return cell, p.In(l.Area(l.Sight))
}

// Area returns the pixels of some cells, as far as they are in sight.
func (l *Layout) Area(cells image.Rectangle) image.Rectangle {
	cells = cells.Intersect(l.Sight).Sub(l.Sight.Min)
	if cells.Empty() {
		return image.Rectangle{}
	}
	return image.Rect(l.columns[cells.Min.X], l.rows[cells.Min.Y], l.columns[cells.Max.X], l.rows[cells.Max.Y]).Intersect(l.Cells)
}

// Paint paints the chart. A grid starts at the cell first.
func (c *Chart) Paint(pen ink.Pen, first image.Point) Layout { return c.paint(pen, first, true) }

func (c *Chart) paint(pen ink.Pen, first image.Point, scrolls bool) Layout {
	// Most cells are negligible, so the low end of the gradient is paler than a timeline's.
	theme := *pen.Theme
	theme.Low = ink.Mix(theme.Plot, theme.Low, 0.55)
	if c.isWeighted() {
		theme.Low = ink.Mix(pen.Theme.Plot, pen.Theme.Low, 0.2)
		theme.High = pen.Theme.Accent
	}
	pen.Theme = &theme
	switch size := c.Size(); {
	case size.X == 0 || size.Y == 0 || len(c.Table.Planes) == 0 || len(c.Table.Planes[c.Plane].Cells) == 0:
		pen.Remark(pen.Theme.Faint, "No value falls in this table's range and columns.")
		return Layout{}
	case c.IsMap():
		return c.heatMap(pen)
	}
	return c.grid(pen, first, scrolls)
}

// Page paints the chart with its title, and says what did not fit.
func (c *Chart) Page(pen ink.Pen) {
	pen.Clear()
	area := pen.Area.Inset(pen.Px(8))
	title := area
	title.Max.Y = area.Min.Y + pen.LineHeight()
	area.Min.Y = min(area.Max.Y, title.Max.Y+pen.Px(6))
	caption := tracefile.ShortName(c.info.Path) + " · " + c.Caption(timeline.Clock{Unit: c.info.Unit})
	l := c.paint(pen.In(area), image.Point{}, false)
	if l.Last.Y > 0 {
		caption += fmt.Sprintf(" · %d of %d rows", l.Sight.Dy(), c.Size().Y)
	}
	if !l.Header.Empty() && l.Sight.Dx() < c.Size().X {
		caption += fmt.Sprintf(" · %d of %d columns", l.Sight.Dx(), c.Size().X)
	}
	pen.In(title).Heading(c.View.Name, caption)
}
