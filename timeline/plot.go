package timeline

import (
	"image"
	"image/color"
	"math"
)

// A plot is the geometry of the area that holds the data.
type plot struct {
	*Painter
	dst      *image.RGBA
	palette  *palette
	from, to int64
	flagged  bool
}

// Plot paints the data of a picture, with its messages and flags.
func (p *Painter) Plot(dst *image.RGBA, pic *Picture) {
	fill(dst, dst.Rect, p.Theme.Plot)
	pl := plot{Painter: p, dst: dst, palette: pic.palette(&p.Theme), flagged: pic.View.Style.Flags}
	pl.from, pl.to = pic.View.Range(pic.Info)
	if dst.Rect.Empty() {
		return
	}
	if f := pic.Frame; f != nil {
		edges := pl.edges(&f.Grid)
		for band, runs := range f.Runs {
			area := pl.bar(band, f.Bands)
			switch pic.View.Style.Colors {
			case FunctionLine:
				pl.steps(area, edges, runs, p.Theme.Text)
			case FusedLines:
				pl.steps(dst.Rect, edges, runs, pl.palette.code(uint64(band+1)))
			case Punctual:
				pl.dots(area, edges, runs)
			default:
				pl.colors(area, edges, runs)
			}
		}
	}
	if m := pic.Marks; m != nil {
		if pic.View.Style.Flags {
			pl.flags(m)
		}
		if pic.View.Style.Messages {
			pl.messages(m)
		}
	}
}

func (pl *plot) x(t int64) float64 {
	return float64(pl.dst.Rect.Min.X) + float64(t-pl.from)*float64(pl.dst.Rect.Dx())/float64(pl.to-pl.from)
}

// edges returns where each column of a grid begins, and where the last ends.
func (pl *plot) edges(g *Grid) []int {
	left, right := pl.x(g.From), pl.x(g.To)
	edges := make([]int, g.Columns+1)
	for i := range edges {
		x := math.Round(left + (right-left)*float64(i)/float64(g.Columns))
		edges[i] = int(max(float64(pl.dst.Rect.Min.X), min(x, float64(pl.dst.Rect.Max.X))))
	}
	return edges
}

// lane returns the part of an area that belongs to one of some bands.
func lane(area image.Rectangle, band, bands int) image.Rectangle {
	top, height := area.Min.Y, area.Dy()
	area.Min.Y, area.Max.Y = top+band*height/bands, top+(band+1)*height/bands
	return area
}

// bar returns a band's lane without the gap above it, in which flags stand.
func (pl *plot) bar(band, bands int) image.Rectangle {
	area, height := lane(pl.dst.Rect, band, bands), pl.dst.Rect.Dy()/bands
	switch {
	case pl.flagged && height >= flagRoom:
		area.Min.Y += min(height/4+1, pl.px(7))
	case height >= pl.px(4):
		area.Min.Y += max(pl.px(1), min(height/10, pl.px(3)))
	}
	return area
}

func (pl *plot) colors(area image.Rectangle, edges []int, runs []Run) {
	if area.Empty() {
		return
	}
	top, left := pixels(pl.dst, area.Min.Y, area.Min.X, area.Max.X), edges[0]
	for _, run := range runs {
		if right := edges[run.End]; right > left {
			if c := pl.palette.color(run.Value); c != blank {
				paintSpan(top[4*(left-area.Min.X):4*(right-area.Min.X)], c)
			}
			left = right
		}
	}
	for y := area.Min.Y + 1; y < area.Max.Y; y++ {
		copy(pixels(pl.dst, y, area.Min.X, area.Max.X), top)
	}
}

// y returns the top of a mark of some thickness for a value.
func (pl *plot) y(area image.Rectangle, v float64, thickness int) int {
	return area.Max.Y - thickness - int(pl.palette.height(v)*float64(max(0, area.Dy()-thickness)))
}

func (pl *plot) zeroLine(area image.Rectangle) {
	if pl.palette.low < 0 && pl.palette.high > 0 {
		y := pl.y(area, 0, pl.px(1))
		for x := area.Min.X; x < area.Max.X; x += pl.px(8) {
			fill(pl.dst, image.Rect(x, y, x+pl.px(4), y+pl.px(1)), pl.Theme.Faint)
		}
	}
}

func (pl *plot) steps(area image.Rectangle, edges []int, runs []Run, c color.RGBA) {
	pl.zeroLine(area)
	thickness, left, before := pl.px(1), edges[0], 0
	for i, run := range runs {
		right, y := edges[run.End], pl.y(area, run.Value, thickness)
		fill(pl.dst, image.Rect(left, y, right, y+thickness), c)
		if i > 0 && left > area.Min.X {
			fill(pl.dst, image.Rect(left, min(y, before), left+thickness, max(y, before)+thickness), c)
		}
		left, before = right, y
	}
}

func (pl *plot) dots(area image.Rectangle, edges []int, runs []Run) {
	pl.zeroLine(area)
	size := pl.px(2)
	for _, dot := range runs {
		if x := edges[dot.End-1]; x < edges[dot.End] && pl.palette.low <= dot.Value && dot.Value <= pl.palette.high {
			y := pl.y(area, dot.Value, size)
			fill(pl.dst, image.Rect(x, y, x+size, y+size), dotColor)
		}
	}
}

func (pl *plot) flags(m *Marks) {
	edges := pl.edges(&m.Grid)
	for position, flags := range m.Flags {
		top, foot := lane(pl.dst.Rect, position, m.Rows).Min.Y+1, pl.bar(position, m.Rows).Min.Y
		for column, flagged := range flags {
			if x := edges[column]; flagged && x < edges[column+1] {
				fill(pl.dst, image.Rect(x, top, x+pl.px(1), foot), pl.Theme.Flag)
				fill(pl.dst, image.Rect(x, top, x+pl.px(3), (top+foot)/2), pl.Theme.Flag)
			}
		}
	}
}

func (pl *plot) messages(m *Marks) {
	opacity := 0.95
	if len(m.Lines) < m.InView {
		opacity = 0.55
	}
	height := float64(pl.dst.Rect.Dy()) / float64(m.Rows)
	y := func(position int32, depth float64) float64 {
		return float64(pl.dst.Rect.Min.Y) + (float64(position)+depth)*height
	}
	for _, l := range m.Lines {
		from, to, c := y(l.From, 0.55), y(l.To, 0.55), pl.Theme.Message
		if l.From == l.To {
			from, to = y(l.From, 0.2), y(l.To, 0.9)
		}
		if l.Physical {
			c = pl.Theme.PhysicalLine
		}
		pl.line(pl.dst, pl.x(l.Sent), from, pl.x(l.Received), to, c, opacity)
	}
}
