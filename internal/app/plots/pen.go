package plots

import (
	"cmp"
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// Paint paints the drawing with a pen, so that it can be part of a document.
func (d Drawing) Paint(pen ink.Pen) {
	const manyPixels = 1000
	scale := float64(pen.Px(manyPixels)) / manyPixels
	canvas := &penCanvas{pen: pen, scale: scale}
	width, height := vg.Length(float64(pen.Area.Dx())/scale), vg.Length(float64(pen.Area.Dy())/scale)
	if err := d(draw.NewCanvas(canvas, width, height), pen.Theme); err != nil {
		pen.Remark(pen.Theme.Warning, err.Error())
	}
}

// A penCanvas is a [vg.Canvas] for what our plots are made of: straight lines,
// boxes, small dots and text. It turns nothing.
type penCanvas struct {
	penState
	pen   ink.Pen
	scale float64
	saved []penState
}

type penState struct {
	color  color.RGBA
	width  vg.Length
	dashes []vg.Length
	origin vg.Point
}

func (c *penCanvas) SetLineWidth(width vg.Length)                { c.width = width }
func (c *penCanvas) SetLineDash(dashes []vg.Length, _ vg.Length) { c.dashes = dashes }
func (c *penCanvas) Translate(by vg.Point)                       { c.origin = c.origin.Add(by) }
func (c *penCanvas) Push()                                       { c.saved = append(c.saved, c.penState) }
func (c *penCanvas) Rotate(float64)                              {}
func (c *penCanvas) Scale(_, _ float64)                          {}
func (c *penCanvas) DrawImage(vg.Rectangle, image.Image)         {}

func (c *penCanvas) Pop() {
	c.penState = c.saved[len(c.saved)-1]
	c.saved = c.saved[:len(c.saved)-1]
}

func (c *penCanvas) SetColor(shade color.Color) {
	c.color = color.RGBAModel.Convert(cmp.Or(shade, color.Color(color.Black))).(color.RGBA)
}

// at returns the place of a point in pixels, which count from the top.
func (c *penCanvas) at(p vg.Point) (x, y float64) {
	p = p.Add(c.origin)
	return float64(c.pen.Area.Min.X) + float64(p.X)*c.scale, float64(c.pen.Area.Max.Y) - float64(p.Y)*c.scale
}

func (c *penCanvas) pixel(p vg.Point) image.Point {
	x, y := c.at(p)
	return image.Pt(int(math.Round(x)), int(math.Round(y)))
}

func (c *penCanvas) Stroke(path vg.Path) {
	for i := 1; i < len(path) && c.width > 0; i++ {
		if path[i].Type == vg.LineComp {
			c.dashed(path[i-1].Pos, path[i].Pos)
		}
	}
}

func (c *penCanvas) dashed(from, to vg.Point) {
	length := vg.Length(math.Hypot(float64(to.X-from.X), float64(to.Y-from.Y)))
	on, period := length, length
	if len(c.dashes) == 2 {
		on, period = c.dashes[0], c.dashes[0]+c.dashes[1]
	}
	along := func(distance vg.Length) vg.Point { return from.Add(to.Sub(from).Scale(min(distance, length) / length)) }
	for begin := vg.Length(0); begin < length; begin += period {
		var s ink.Segment
		s.X0, s.Y0 = c.at(along(begin))
		s.X1, s.Y1 = c.at(along(begin + on))
		c.pen.Line(s, c.color, 1)
	}
}

// Fill fills the box around a path.
func (c *penCanvas) Fill(path vg.Path) {
	var box image.Rectangle
	for _, part := range path {
		if part.Type != vg.CloseComp {
			radius := vg.Point{X: max(part.Radius, 0.5), Y: max(part.Radius, 0.5)}
			box = box.Union(image.Rectangle{Min: c.pixel(part.Pos.Sub(radius)), Max: c.pixel(part.Pos.Add(radius))}.Canon())
		}
	}
	c.pen.Fill(box, c.color)
}

// FillString centres a text where the plot's own font would have had it.
func (c *penCanvas) FillString(face font.Face, baseline vg.Point, text string) {
	middle := c.pixel(baseline.Add(vg.Point{X: face.Width(text) / 2, Y: ink.TextSize * 3.0 / 8}))
	c.pen.Text(middle.X-c.pen.Width(text)/2, middle.Y, c.color, text)
}
