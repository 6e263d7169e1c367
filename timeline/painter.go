package timeline

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/prvlens/prvlens/trace"
)

// A Picture is all that is known about a view. The last three parts may be
// missing, and the frame and marks may be of another range or size: they are
// then stretched.
type Picture struct {
	Info *trace.Info
	View *View

	Legend *Legend
	Frame  *Frame
	Marks  *Marks
}

func (pic *Picture) palette(t *Theme) *palette {
	return newPalette(&pic.View.Style, cmp.Or(pic.Legend, &Legend{}), &pic.Info.Labels, t.Plot)
}

// A Painter paints the parts of a timeline, each filling the image that it is
// given. It serves one goroutine.
type Painter struct {
	Theme Theme
	scale float64
	face  font.Face
}

const textSize = 12

// NewPainter returns a painter that enlarges text and lines by scale. It writes
// in the given TrueType font, or in a default one if that is nil.
func NewPainter(theme Theme, scale float64, ttf []byte) (*Painter, error) {
	if ttf == nil {
		ttf = goregular.TTF
	}
	parsed, err := opentype.Parse(ttf)
	if err != nil {
		return nil, fmt.Errorf("reading the font: %w", err)
	}
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: textSize * scale, DPI: 72, Hinting: font.HintingFull})
	return &Painter{Theme: theme, scale: scale, face: face}, err
}

// px scales a length.
func (p *Painter) px(length int) int { return max(1, int(math.Round(float64(length)*p.scale))) }

func (p *Painter) lineHeight() int { return p.px(textSize + 4) }

func (p *Painter) width(text string) int { return font.MeasureString(p.face, text).Ceil() }

// text writes from x on, centred on y, and returns where it ended.
func (p *Painter) text(dst *image.RGBA, x, y int, c color.RGBA, text string) int {
	d := font.Drawer{Dst: dst, Src: image.NewUniform(c), Face: p.face, Dot: fixed.P(x, y+p.px(textSize)*3/8)}
	d.DrawString(text)
	return d.Dot.X.Ceil()
}

// fit shortens a text to a width by cutting out its middle, since names often
// differ only at their end.
func (p *Painter) fit(text string, width int) string {
	runes := []rune(text)
	for keep := min(len(runes)-1, width/p.px(3)); keep > 0 && p.width(text) > width; keep-- {
		text = string(runes[:keep-keep/2]) + "…" + string(runes[len(runes)-keep/2:])
	}
	return text
}

func fill(dst *image.RGBA, r image.Rectangle, c color.RGBA) {
	if r = r.Intersect(dst.Rect); r.Empty() {
		return
	}
	first := pixels(dst, r.Min.Y, r.Min.X, r.Max.X)
	paintSpan(first, c)
	for y := r.Min.Y + 1; y < r.Max.Y; y++ {
		copy(pixels(dst, y, r.Min.X, r.Max.X), first)
	}
}

func pixels(img *image.RGBA, y, from, to int) []byte {
	return img.Pix[img.PixOffset(from, y):img.PixOffset(to, y)]
}

func paintSpan(span []byte, c color.RGBA) {
	pixel := [4]byte{c.R, c.G, c.B, c.A}
	for ; len(span) >= 4; span = span[4:] {
		*(*[4]byte)(span) = pixel
	}
}

// line draws a smooth line, of which the part outside dst may be any length.
func (p *Painter) line(dst *image.RGBA, x0, y0, x1, y1 float64, c color.RGBA, opacity float64) {
	steep := math.Abs(y1-y0) > math.Abs(x1-x0)
	low, high := dst.Rect.Min.X, dst.Rect.Max.X
	if steep {
		x0, y0, x1, y1, low, high = y0, x0, y1, x1, dst.Rect.Min.Y, dst.Rect.Max.Y
	}
	if x0 > x1 {
		x0, y0, x1, y1 = x1, y1, x0, y0
	}
	slope, thickness := (y1-y0)/max(x1-x0, 1e-9), float64(p.px(1))
	for x := math.Floor(max(x0, float64(low))); x < min(x1, float64(high)); x++ {
		top := y0 + slope*(x+0.5-x0) - thickness/2
		for y := math.Floor(top); y < top+thickness; y++ {
			at := image.Pt(int(x), int(y))
			if steep {
				at = image.Pt(at.Y, at.X)
			}
			if at.In(dst.Rect) {
				dst.SetRGBA(at.X, at.Y, mix(dst.RGBAAt(at.X, at.Y), c, opacity*(min(y+1, top+thickness)-max(y, top))))
			}
		}
	}
}
