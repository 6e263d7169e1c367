package paint

import (
	"cmp"
	"image"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/prvlens/prvlens/ui/internal/x11/scene"
)

// flatten appends the item that draws a node, if it draws anything itself.
func (p *Painter) flatten(n scene.Node) {
	clip := image.Rectangle{p.point(n.Clip.Min), p.point(n.Clip.Max)}.Intersect(p.frame.Rect)
	if clip.Empty() {
		return
	}
	var it item
	switch o := n.Object.(type) {
	case *canvas.Rectangle:
		it = p.rectangle(o, n.Pos)
	case *canvas.Circle:
		it = p.circle(o, n.Pos)
	case *canvas.Line:
		it = p.line(o, n.Pos)
	case *canvas.Text:
		it = p.text(o, n.Pos, clip)
	case *canvas.Raster, *canvas.Image, *canvas.LinearGradient, *canvas.RadialGradient, *canvas.Arc, *canvas.Polygon:
		at := p.point(n.Pos)
		size := p.point(fyne.NewPos(o.Size().Components()))
		if frame := (image.Rectangle{at, at.Add(size)}); frame.Overlaps(clip) {
			it = p.picture(o, size).at(at)
		}
	}
	it.bounds = it.bounds.Intersect(clip)
	if !it.bounds.Empty() {
		p.items = append(p.items, it)
	}
}

func (p *Painter) rectangle(o *canvas.Rectangle, pos fyne.Position) item {
	size := o.Size()
	if o.Aspect > 0 {
		fitted := fyne.NewSize(min(size.Width, size.Height*o.Aspect), min(size.Height, size.Width/o.Aspect))
		pos = centre(fitted, pos, size)
		size = fitted
	}
	b := box{rect: p.rect(pos, size), fill: rgba(o.FillColor), stroke: rgba(o.StrokeColor), border: p.thickness(o.StrokeWidth)}
	radii := [4]float32{o.TopLeftCornerRadius, o.TopRightCornerRadius, o.BottomLeftCornerRadius, o.BottomRightCornerRadius}
	for i, r := range radii {
		b.radii[i] = cmp.Or(r, o.CornerRadius) * p.scale
	}
	return b.item()
}

func (p *Painter) circle(o *canvas.Circle, pos fyne.Position) item {
	size := fyne.NewSquareSize(min(o.Size().Width, o.Size().Height))
	const r = canvas.RadiusMaximum
	return box{
		rect:   p.rect(centre(size, pos, o.Size()), size),
		fill:   rgba(o.FillColor),
		stroke: rgba(o.StrokeColor),
		border: p.thickness(o.StrokeWidth),
		radii:  [4]float32{r, r, r, r},
	}.item()
}

func (p *Painter) line(o *canvas.Line, pos fyne.Position) item {
	origin := pos.Subtract(o.Position())
	s := segment{
		from:  p.point(origin.Add(o.Position1)),
		to:    p.point(origin.Add(o.Position2)),
		width: p.thickness(o.StrokeWidth),
		ink:   rgba(o.StrokeColor),
	}
	if s.width == 0 || s.from == s.to {
		return item{}
	}
	// A level or upright line is drawn as a rectangle.
	r := image.Rectangle{s.from, s.to}.Canon()
	switch {
	case r.Dx() == 0:
		r.Min.X -= s.width / 2
		r.Max.X = r.Min.X + s.width
	case r.Dy() == 0:
		r.Min.Y -= s.width / 2
		r.Max.Y = r.Min.Y + s.width
	default:
		return item{s, r.Inset(-s.width)}
	}
	return item{flat(s.ink), r}
}

func (p *Painter) point(pos fyne.Position) image.Point {
	return image.Pt(Pixels(pos.X, p.scale), Pixels(pos.Y, p.scale))
}

// rect rounds edges, so that neighbours meet, but gives a hairline the same
// thickness wherever it lies.
func (p *Painter) rect(pos fyne.Position, size fyne.Size) image.Rectangle {
	const hairline = 2
	r := image.Rectangle{p.point(pos), p.point(pos.Add(size))}
	if size.Width <= hairline {
		r.Max.X = r.Min.X + p.thickness(size.Width)
	}
	if size.Height <= hairline {
		r.Max.Y = r.Min.Y + p.thickness(size.Height)
	}
	return r
}

// thickness converts a width to pixels, of which any width above 0 gets at least one.
func (p *Painter) thickness(v float32) int {
	if v <= 0 {
		return 0
	}
	return max(1, round(v*p.scale))
}

func round(v float32) int { return int(math.Round(float64(v))) }

// centre returns the position that centres size in the area that begins at pos.
func centre(size fyne.Size, pos fyne.Position, within fyne.Size) fyne.Position {
	return pos.AddXY((within.Width-size.Width)/2, (within.Height-size.Height)/2)
}
