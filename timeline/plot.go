package timeline

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"sync"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/trace"
)

// A plot is the geometry of the area that holds the data.
type plot struct {
	ink.Pen
	palette *palette
	span    trace.Span
	flagged bool
}

// Plot paints the data, with its messages and flags.
func (pic *Picture) Plot(pen ink.Pen) {
	if pen.Area.Empty() {
		return
	}
	pen.Fill(pen.Area, pen.Theme.Plot)
	style := &pic.View.Style
	pl := plot{Pen: pen, palette: pic.palette(pen.Theme), flagged: style.Flags}
	pl.span.From, pl.span.To = pic.View.Range(pic.Info)
	if pic.View.Stacked {
		if s := pic.Stack; s != nil && s.Spread != nil {
			pl.spread(s.Spread, &s.Grid)
		} else if s != nil {
			pl.stack(s)
		}
		return
	}
	if m := pic.Marks; m != nil && m.Tints != nil && pic.View.IsTinted() {
		pl.tinted(m, newPalette(&pic.View.DotColors.Style, m.Tints.Legend, pic.Info.Labels.Colors, pen.Theme))
	} else if pic.Frame != nil && pic.View.Unfolded {
		pl.unfold(pic.Frame, pic.Calls)
	} else if pic.Frame != nil {
		pl.frame(pic.Frame, style.Colors)
	}
	if pic.Marks != nil && style.Flags {
		pl.flags(pic.Marks)
	}
	if pic.Marks != nil && style.Messages {
		pl.messages(pic.Marks)
	}
	if pic.Marks != nil && pic.View.Trail != 0 && style.Colors != FusedLines {
		pl.trail(pic.Marks)
	}
	if pic.Frame != nil && !style.Colors.showsHeights() && !pic.View.Unfolded {
		pl.names(pic.Frame, sync.OnceValue(pic.describer))
	}
}

// names writes the value of each burst that is large enough into it.
func (pl *plot) names(f *Frame, describer func() func(float64) string) {
	if f.Rows > f.Bands || pl.Area.Dy() < f.Bands*pl.Px(ink.TextSize) {
		return
	}
	edges := pl.edges(&f.Grid)
	for band, runs := range f.Runs {
		box := pl.bar(band, f.Bands)
		box.Min.X = edges[0]
		for _, run := range runs {
			box.Max.X = edges[run.End]
			if c := pl.palette.color(run.Value); c != ink.Blank && run.Value != 0 {
				pl.Name(box, c, func() string { return describer()(run.Value) })
			}
			box.Min.X = box.Max.X
		}
	}
}

func (pl *plot) frame(f *Frame, mode ColorMode) {
	edges := pl.edges(&f.Grid)
	row := make([]color.RGBA, pl.Area.Dx())
	for band, runs := range f.Pale {
		area := pl.bar(band, f.Bands)
		pl.colors(row, edges, runs)
		for x, c := range row {
			if c != ink.Blank {
				row[x] = ink.Mix(pl.Theme.Plot, c, 0.45)
			}
		}
		pl.Stripes(area.Min.Y, area.Max.Y, row)
	}
	for band, runs := range f.Runs {
		area := pl.bar(band, f.Bands)
		switch mode {
		case FunctionLine:
			pl.steps(area, edges, runs, pl.Theme.Accent)
		case FusedLines:
			pl.steps(pl.Area, edges, runs, pl.palette.code(uint64(band+1)))
		case Punctual:
			pl.dots(area, edges, runs)
		default:
			pl.colors(row, edges, runs)
			pl.Stripes(area.Min.Y, area.Max.Y, row)
		}
	}
}

func (pl *plot) x(t int64) float64 {
	return float64(pl.Area.Min.X) + float64(t-pl.span.From)*float64(pl.Area.Dx())/float64(pl.span.Duration())
}

// edges returns where each column of a grid begins, and where the last ends.
func (pl *plot) edges(g *Grid) []int {
	left, right := pl.x(g.From), pl.x(g.To)
	edges := make([]int, g.Columns+1)
	for i := range edges {
		x := math.Round(left + (right-left)*float64(i)/float64(g.Columns))
		edges[i] = int(max(float64(pl.Area.Min.X), min(x, float64(pl.Area.Max.X))))
	}
	return edges
}

// lane returns the part of the plot that belongs to one of some bands.
func (pl *plot) lane(band, bands int) image.Rectangle {
	area := pl.Area
	area.Min.Y = pl.Area.Min.Y + band*pl.Area.Dy()/bands
	area.Max.Y = pl.Area.Min.Y + (band+1)*pl.Area.Dy()/bands
	return area
}

// bar returns a band's lane without the gap above it, in which flags stand.
func (pl *plot) bar(band, bands int) image.Rectangle {
	area := pl.lane(band, bands)
	height := pl.Area.Dy() / bands
	switch {
	case pl.flagged && height >= minFlagHeight:
		area.Min.Y += min(height/4+1, pl.Px(7))
	case height >= pl.Px(4):
		area.Min.Y += max(pl.Px(1), min(height/10, pl.Px(3)))
	}
	return area
}

// colors fills row with the colour of each pixel of a band.
func (pl *plot) colors(row []color.RGBA, edges []int, runs []Run) {
	clear(row)
	left := edges[0]
	for _, run := range runs {
		if right := edges[run.End]; right > left {
			c := pl.palette.color(run.Value)
			for x := left; x < right; x++ {
				row[x-pl.Area.Min.X] = c
			}
			left = right
		}
	}
}

// y returns the top of a mark of some thickness for a value.
func (pl *plot) y(area image.Rectangle, v float64, thickness int) int {
	return area.Max.Y - thickness - int(pl.palette.height(v)*float64(max(0, area.Dy()-thickness)))
}

func (pl *plot) zeroLine(area image.Rectangle) {
	if pl.palette.low < 0 && pl.palette.high > 0 {
		y := pl.y(area, 0, pl.Px(1))
		for x := area.Min.X; x < area.Max.X; x += pl.Px(8) {
			pl.Fill(image.Rect(x, y, x+pl.Px(4), y+pl.Px(1)), pl.Theme.Faint)
		}
	}
}

// steps paints a row as a step line.
func (pl *plot) steps(area image.Rectangle, edges []int, runs []Run, c color.RGBA) {
	pl.zeroLine(area)
	thickness := pl.Px(1)
	left := edges[0]
	before := 0
	for i, run := range runs {
		right := edges[run.End]
		y := pl.y(area, run.Value, thickness)
		if run.Value > pl.palette.high || run.Value < pl.palette.low {
			pl.Fill(image.Rect(left, y-thickness, right, y+2*thickness).Intersect(area), pl.Theme.Warning)
		} else {
			pl.Fill(image.Rect(left, y, right, y+thickness), c)
		}
		if i > 0 && left > area.Min.X {
			pl.Fill(image.Rect(left, min(y, before), left+thickness, max(y, before)+thickness), c)
		}
		left = right
		before = y
	}
}

func (pl *plot) dots(area image.Rectangle, edges []int, runs []Run) {
	pl.zeroLine(area)
	for _, run := range runs {
		pl.dot(area, edges[run.End-1:], run.Value, dotColor)
	}
}

// tinted paints dots in the colours of another view, and faintly where that is blank.
func (pl *plot) tinted(m *Marks, tints *palette) {
	edges := pl.edges(&m.Grid)
	for position, dots := range m.Tints.Dots {
		area := pl.bar(m.band(position), m.Bands)
		pl.zeroLine(area)
		for _, d := range dots {
			pl.dot(area, edges[d.Column:], d.Value, cmp.Or(tints.color(d.Tint), pl.Theme.Faint))
		}
	}
}

// dot paints a dot in the column between the first two edges.
func (pl *plot) dot(area image.Rectangle, edges []int, v float64, c color.RGBA) {
	if x, size := edges[0], pl.Px(2); x < edges[1] && pl.palette.low <= v && v <= pl.palette.high {
		y := pl.y(area, v, size)
		pl.Fill(image.Rect(x, y, x+size, y+size), c)
	}
}

func (pl *plot) stack(s *Stack) {
	edges := pl.edges(&s.Grid)
	perRow := float64(pl.Area.Dy()) / float64(s.Rows)
	below := make([]float64, s.Columns)
	y := func(rows float64) int { return pl.Area.Max.Y - int(math.Round(rows*perRow)) }
	for layer, v := range s.Values {
		c := pl.Theme.Faint
		if !math.IsNaN(v) {
			c = pl.palette.color(v)
		}
		pl.fillColumns(c, s.Columns, func(column int) image.Rectangle {
			bottom := y(below[column])
			below[column] += s.Counts[layer][column]
			return image.Rect(edges[column], y(below[column]), edges[column+1], bottom)
		})
	}
}

// fillColumns fills an area in each column, from left to right. It joins
// neighbours of equal height, which keeps vector files small.
func (pl *plot) fillColumns(c color.RGBA, columns int, areaOf func(column int) image.Rectangle) {
	var joined image.Rectangle
	for column := range columns {
		area := areaOf(column)
		if column > 0 && area.Min.Y == joined.Min.Y && area.Max.Y == joined.Max.Y {
			joined.Max.X = area.Max.X
		} else {
			pl.Fill(joined, c)
			joined = area
		}
	}
	pl.Fill(joined, c)
}

// flags paints a pennant for each event, or where they crowd a quiet dotted line.
func (pl *plot) flags(m *Marks) {
	edges := pl.edges(&m.Grid)
	crowded := m.crowded()
	for position, flags := range m.Flags {
		top := pl.lane(position, m.Rows).Min.Y + 1
		foot := pl.bar(position, m.Rows).Min.Y
		for column, flagged := range flags {
			switch x := edges[column]; {
			case !flagged || x == edges[column+1]:
			case crowded:
				pl.Fill(image.Rect(x, foot-pl.Px(1), edges[column+1], foot), ink.Mix(pl.Theme.Plot, pl.Theme.Flag, 0.4))
			default:
				pl.Fill(image.Rect(x, top, x+pl.Px(1), foot), pl.Theme.Flag)
				pl.Fill(image.Rect(x, top, x+pl.Px(3), (top+foot+1)/2), pl.Theme.Flag)
			}
		}
	}
}

func (pl *plot) messages(m *Marks) {
	opacity := 0.9
	if len(m.Lines) < m.InView {
		opacity = 0.3
	} else if len(m.Lines) > pl.Area.Dx()/pl.Px(8) {
		opacity = 0.55
	}
	height := float64(pl.Area.Dy()) / float64(m.Rows)
	y := func(position int32, depth float64) float64 {
		return float64(pl.Area.Min.Y) + (float64(position)+depth)*height
	}
	for _, l := range m.Lines {
		from, to := y(l.From, 0.55), y(l.To, 0.55)
		c := pl.Theme.Message
		if l.From == l.To {
			from, to = y(l.From, 0.2), y(l.To, 0.9)
		}
		if l.Physical {
			c = pl.Theme.PhysicalLine
		}
		pl.Line(ink.Segment{X0: pl.x(l.Sent), Y0: from, X1: pl.x(l.Received), Y1: to}, c, opacity)
	}
}
