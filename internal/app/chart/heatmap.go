package chart

import (
	"image"
	"image/color"
	"math"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/timeline"
)

// colors returns a picture whose palette is that of the cells.
func (c *Chart) colors() *timeline.Picture {
	style := c.View.Table.Look.Style
	if style.Colors != timeline.AlternativeGradient {
		style.Colors = timeline.NotNullGradient
	}
	if c.isWeighted() && style.Gradient == timeline.Linear {
		style.Gradient = timeline.Logarithmic
	}
	return &timeline.Picture{Info: c.info, View: &timeline.View{Style: style}, Legend: &c.legend}
}

// heatMap paints every cell. Of those that share a pixel, the largest shows.
func (c *Chart) heatMap(pen ink.Pen) Layout {
	area := pen.Area
	size := c.Size()
	left, right := area.Min.X+min(pen.LabelWidth(size.Y, c.rowLabel), area.Dx()/3), area.Max.X-pen.Px(6)
	key := image.Rect(left, area.Max.Y-pen.LineHeight()-pen.Px(4), right, area.Max.Y)
	note := image.Rect(area.Min.X, key.Min.Y+pen.Px(4), right, key.Max.Y)
	if c.leftOut != "" {
		key = key.Sub(image.Pt(0, note.Dy()))
	}
	l := Layout{Sight: image.Rectangle{Max: size}}
	l.Cells = image.Rectangle{image.Pt(left, area.Min.Y+pen.AxisHeight()), image.Pt(right, key.Min.Y)}
	if l.Cells.Empty() {
		return Layout{}
	}
	l.columns = divide(left, right, size.X)
	l.rows = divide(l.Cells.Min.Y, l.Cells.Max.Y, size.Y)

	pen.In(image.Rect(left, area.Min.Y, right, l.Cells.Min.Y)).Axis(c.ticks(pen.Font, l.columns))
	pen.In(image.Rect(area.Min.X, l.Cells.Min.Y, left, l.Cells.Max.Y)).RowLabels(size.Y, c.rowLabel)
	c.paintCells(pen.In(l.Cells))
	key.Min.X = c.colors().ScaleBar(pen.In(key), c.Quantity)
	if name := c.axisName(); key.Dx() > min(pen.Width(name), pen.Px(120))+pen.Px(16) {
		pen.In(key).Heading("", name)
	}
	if c.leftOut != "" {
		pen.In(note).Heading("", c.leftOut)
	}
	return l
}

// divide returns the edges of n equal parts.
func divide(from, to, n int) []int {
	edges := make([]int, n+1)
	for i := range edges {
		edges[i] = from + i*(to-from)/n
	}
	return edges
}

// A Raster has the value that a heat map shows at each pixel.
type Raster struct {
	Size  image.Point
	bands []band
}

// A band is some lines of pixels that look alike.
type band struct {
	top, bottom int
	values      []float64
}

// Rasterize gives each pixel the largest of its cells. It visits all cells.
func (c *Chart) Rasterize(size image.Point) *Raster {
	r := &Raster{Size: size}
	columns := divide(0, size.X, c.Size().X)
	rows := divide(0, size.Y, c.Size().Y)
	values := make([]float64, size.X)
	for position, row := range c.order {
		for _, cell := range c.Sheet.Row(row) {
			from := min(columns[cell.Column], len(values)-1)
			for x := from; x < max(from+1, columns[cell.Column+1]); x++ {
				if math.Abs(cell.Value) > math.Abs(values[x]) {
					values[x] = cell.Value
				}
			}
		}
		if top, bottom := rows[position], rows[position+1]; top < bottom {
			r.bands = append(r.bands, band{top: top, bottom: bottom, values: values})
			values = make([]float64, size.X)
		}
	}
	return r
}

// IsLarge reports whether visiting all cells takes longer than a frame may.
func (c *Chart) IsLarge() bool {
	const largeCells = 200_000
	return len(c.Table.Planes) > 0 && len(c.Table.Planes[c.Plane].Cells) > largeCells
}

func (c *Chart) paintCells(pen ink.Pen) {
	pen.Fill(pen.Area, pen.Theme.Plot)
	rasterOf := c.RasterOf
	if rasterOf == nil {
		rasterOf = c.Rasterize
	}
	raster := rasterOf(pen.Area.Size())
	if raster == nil {
		pen.Remark(pen.Theme.Faint, "Drawing…")
		return
	}
	colorOf := c.colors().Colors(pen.Theme)
	stripes := make([]color.RGBA, pen.Area.Dx())
	for _, b := range raster.bands {
		for x, value := range b.values {
			if x == 0 || value != b.values[x-1] {
				stripes[x] = colorOf(value)
			} else {
				stripes[x] = stripes[x-1]
			}
		}
		pen.Stripes(pen.Area.Min.Y+b.top, pen.Area.Min.Y+b.bottom, stripes)
	}
}

// ticks marks round values on an axis of bins, and else names columns.
func (c *Chart) ticks(font *ink.Font, edges []int) (ticks []ink.Tick) {
	columns := c.Sheet.Columns
	look := &c.View.Table.Look
	if !c.hasBins() || look.Vertical || look.Sort || look.Reverse || look.HideEmpty {
		room := font.LabelWidth(len(columns), c.columnLabel)
		step := int(ink.Step(float64(room*len(columns)) / float64(max(1, edges[len(columns)]-edges[0]))))
		for column := 0; column < len(columns); column += step {
			ticks = append(ticks, ink.Tick{X: (edges[column] + edges[column+1]) / 2, Label: font.Fit(c.columnLabel(column), room)})
		}
		return ticks
	}
	low, high := columns[0].Low, columns[len(columns)-1].High
	column := 0
	values := ink.RoundValues(low, high, c.View.Table.LogBins, (edges[len(columns)]-edges[0])/font.Px(90))
	if len(values) < 2 { // One tick is no scale. Steps of a fifth of the range give at least two.
		values = ink.RoundValues(low, high, c.View.Table.LogBins, 5)
	}
	for _, value := range values {
		for column < len(columns)-1 && columns[column].High <= value {
			column++
		}
		h := columns[column]
		part := max(0, min(1, (value-h.Low)/max(h.High-h.Low, math.SmallestNonzeroFloat64)))
		ticks = append(ticks, ink.Tick{X: edges[column] + int(part*float64(edges[column+1]-edges[column])), Label: c.describe(value)})
	}
	return ticks
}

// axisName says what the columns are.
func (c *Chart) axisName() string {
	name := c.View.Table.ControlName
	switch {
	case c.View.Table.Look.Vertical:
		name = c.Table.Level.String()
	case c.Table.Partners:
		name = "partner"
	case c.View.Table.LogBins:
		name += ", in logarithmic bins"
	}
	return "columns: " + name
}
