package kit

import (
	"image"
	"image/color"
	"math"
	"weak"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// A Surface is a widget that its owner paints with a pen. All its coordinates
// are pixels of the screen.
type Surface struct {
	widget.BaseWidget
	Pointer

	Paint func(ink.Pen)
	Least fyne.Size // the minimum size

	raster  *canvas.Raster
	overlay *fyne.Container
	boxes   []*canvas.Rectangle
	tag     *canvas.Text
	tagBox  *canvas.Rectangle
	scale   float32
	// pixels is weak, since Fyne's cache of renderers keeps a surface long after it has left the screen.
	pixels weak.Pointer[image.RGBA]
}

// NewSurface returns a surface that paint fills, after each Refresh or resize.
func NewSurface(paint func(ink.Pen)) *Surface {
	s := &Surface{Paint: paint, scale: 1, tag: canvas.NewText("", nil), tagBox: canvas.NewRectangle(nil)}
	s.raster = canvas.NewRaster(s.render)
	s.raster.ScaleMode = canvas.ImageScalePixels
	s.overlay = container.NewWithoutLayout()
	s.tagBox.StrokeWidth = 1
	s.tagBox.Hidden = true
	s.tag.Hidden = true
	s.ExtendBaseWidget(s)
	return s
}

// CreateRenderer implements [fyne.Widget].
func (s *Surface) CreateRenderer() fyne.WidgetRenderer {
	tag := container.NewWithoutLayout(s.tagBox, s.tag)
	return widget.NewSimpleRenderer(container.NewStack(s.raster, s.overlay, tag))
}

// MinSize implements [fyne.CanvasObject].
func (s *Surface) MinSize() fyne.Size { return s.Least }

type fontKey struct {
	fyne.Resource
	scale float32
}

// fonts holds the fonts in use, each of which caches its glyphs.
var fonts = map[fontKey]*ink.Font{}

func (s *Surface) font(file fyne.Resource) *ink.Font {
	key := fontKey{file, s.scale}
	if fonts[key] == nil {
		font, err := ink.NewFont(file.Content(), float64(s.scale))
		if err != nil {
			panic(err) // The font is built into Fyne, so it always parses.
		}
		fonts[key] = font
	}
	return fonts[key]
}

// Monospace returns the font for a pen that writes code.
func (s *Surface) Monospace() *ink.Font { return s.font(theme.DefaultTextMonospaceFont()) }

func (s *Surface) render(width, height int) image.Image {
	if c := s.Canvas(); c != nil {
		// Canvas.Scale leaves out the desktop's own scaling, so the scale is measured.
		x, _ := c.PixelCoordinateForPosition(fyne.NewPos(1000, 0))
		s.scale = float32(x) / 1000
	}
	pixels := s.pixels.Value()
	if bounds := image.Rect(0, 0, width, height); pixels == nil || pixels.Rect != bounds {
		pixels = image.NewRGBA(bounds)
		s.pixels = weak.Make(pixels)
	}
	pen := ink.OnImage(pixels, Colors(), s.font(theme.DefaultTextFont()))
	pen.Clear()
	s.Paint(pen)
	return pixels
}

// Pixels returns the image that is being painted, for what a pen cannot draw.
func (s *Surface) Pixels() *image.RGBA { return s.pixels.Value() }

// Px returns the pixels of a length that is given for scale 1.
func (s *Surface) Px(length int) int {
	return max(1, int(math.Round(float64(s.scale)*float64(length))))
}

// Units converts a number of pixels to Fyne's units.
func (s *Surface) Units(pixels int) float32 { return float32(pixels) / s.scale }

// unscaled converts a pixel to Fyne's units.
func (s *Surface) unscaled(p image.Point) fyne.Position {
	return fyne.NewPos(float32(p.X)/s.scale, float32(p.Y)/s.scale)
}

// Canvas returns the canvas of the surface's window.
func (s *Surface) Canvas() fyne.Canvas { return fyne.CurrentApp().Driver().CanvasForObject(s) }

// OnCanvas returns where a pixel is in the window.
func (s *Surface) OnCanvas(p image.Point) fyne.Position {
	return fyne.CurrentApp().Driver().AbsolutePositionForObject(s).Add(s.unscaled(p))
}

func (s *Surface) pixel(p fyne.Position) image.Point {
	return image.Pt(int(math.Round(float64(p.X*s.scale))), int(math.Round(float64(p.Y*s.scale))))
}

// A Box is a rectangle that lies over the painting.
type Box struct {
	Area image.Rectangle
	Fill color.NRGBA
}

// SetBoxes replaces the boxes. That is far cheaper than painting again, so it
// suits what follows the pointer.
func (s *Surface) SetBoxes(boxes []Box) {
	for len(s.boxes) < len(boxes) {
		box := canvas.NewRectangle(nil)
		s.boxes = append(s.boxes, box)
		s.overlay.Add(box)
	}
	for i, r := range s.boxes {
		var b Box
		if i < len(boxes) {
			b = boxes[i]
		}
		size := s.unscaled(b.Area.Size())
		r.Move(s.unscaled(b.Area.Min))
		r.Resize(fyne.NewSize(size.X, size.Y))
		if hidden := b.Area.Empty(); r.FillColor != b.Fill || r.Hidden != hidden {
			r.FillColor = b.Fill
			r.Hidden = hidden
			r.Refresh()
		}
	}
}

// SetTag shows a text beside a pixel. An empty text hides the tag.
func (s *Surface) SetTag(text string, beside image.Point) {
	if text == "" && s.tag.Hidden {
		return
	}
	const gap, margin = 14, 4
	colors := Colors()
	s.tag.Text = text
	s.tag.Color = colors.Text
	s.tag.TextSize = ink.TextSize
	s.tag.Hidden = text == ""
	s.tagBox.FillColor = colors.Page
	s.tagBox.StrokeColor = colors.Faint
	s.tagBox.Hidden = s.tag.Hidden

	size := s.tag.MinSize().AddWidthHeight(2*margin, 2)
	at := s.unscaled(beside).AddXY(gap, gap)
	if at.X+size.Width > s.Size().Width {
		at.X = max(0, at.X-2*gap-size.Width)
	}
	if at.Y+size.Height > s.Size().Height {
		at.Y = max(0, at.Y-2*gap-size.Height/2)
	}
	s.tagBox.Move(at)
	s.tagBox.Resize(size)
	s.tag.Move(at.AddXY(margin, 1))
	s.tag.Resize(s.tag.MinSize())
	s.tagBox.Refresh()
	s.tag.Refresh()
}
