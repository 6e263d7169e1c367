package glyph

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// phases is the number of places a glyph can take within a pixel.
const phases = 3

type maskKey struct {
	glyph glyph
	size  float32
	phase int
}

// mask returns the coverage of a glyph whose origin is at 0, 0.
func (f *Font) mask(g glyph, size float32, phase int) *image.Alpha {
	return cached(f.masks, maskKey{g, size, phase}, func() *image.Alpha {
		outline, err := g.face.LoadGlyph(&f.buf, g.index, em, nil)
		if err != nil || len(outline) == 0 {
			return &image.Alpha{}
		}
		return rasterize(outline, func(p fixed.Point26_6) (x, y float32) {
			x = ems(p.X)*size + float32(phase)/phases
			y = -f.fit(-ems(p.Y), size) // In an outline, as on screen, y grows downwards.
			return x, y
		})
	})
}

// fit maps a height in ems to pixels, making the x-height and cap height whole.
func (f *Font) fit(height, size float32) float32 {
	if height <= 0 || f.xHeight <= 0 || f.capHeight <= f.xHeight {
		return height * size
	}
	// Rounding leans upwards: small letters read better a little large.
	x := float32(math.Floor(float64(f.xHeight*size + 0.6)))
	caps := max(x, float32(math.Round(float64(f.capHeight*size))))
	switch {
	case height <= f.xHeight:
		return height / f.xHeight * x
	case height <= f.capHeight:
		return x + (height-f.xHeight)/(f.capHeight-f.xHeight)*(caps-x)
	}
	return caps + (height-f.capHeight)*size
}

func rasterize(outline sfnt.Segments, toPixels func(fixed.Point26_6) (x, y float32)) *image.Alpha {
	bounds := outline.Bounds()
	x0, y0 := toPixels(bounds.Min)
	x1, y1 := toPixels(bounds.Max)
	mask := image.NewAlpha(image.Rect(int(x0)-1, int(y0)-1, int(x1)+1, int(y1)+1))
	z := vector.NewRasterizer(mask.Rect.Dx(), mask.Rect.Dy())
	for _, s := range outline {
		var x, y [3]float32
		for i, p := range s.Args {
			x[i], y[i] = toPixels(p)
			x[i] -= float32(mask.Rect.Min.X)
			y[i] -= float32(mask.Rect.Min.Y)
		}
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			z.ClosePath()
			z.MoveTo(x[0], y[0])
		case sfnt.SegmentOpLineTo:
			z.LineTo(x[0], y[0])
		case sfnt.SegmentOpQuadTo:
			z.QuadTo(x[0], y[0], x[1], y[1])
		case sfnt.SegmentOpCubeTo:
			z.CubeTo(x[0], y[0], x[1], y[1], x[2], y[2])
		}
	}
	z.ClosePath()
	z.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	for i, a := range mask.Pix {
		mask.Pix[i] = tone[a]
	}
	return mask
}

// tone thickens thin strokes a little, and keeps to 16 shades: the eye does not
// miss the others, and each colour in a frame costs two requests.
var tone = func() (t [256]uint8) {
	const (
		gamma   = 0.85
		darkest = 15
	)
	for a := range t {
		shade := math.Round(darkest * math.Pow(float64(a)/255, gamma))
		t[a] = uint8(shade) * (255 / darkest)
	}
	return t
}()

// blendMask blends ink into dst through a mask. It does the work of draw.DrawMask,
// whose overhead would outweigh so few pixels.
func blendMask(dst *image.RGBA, mask *image.Alpha, at image.Point, ink color.RGBA) {
	r := mask.Rect.Add(at).Intersect(dst.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		out := dst.Pix[dst.PixOffset(r.Min.X, y):]
		covers := mask.Pix[mask.PixOffset(r.Min.X-at.X, y-at.Y):][:r.Dx()]
		for x, cover := range covers {
			if cover == 0 {
				continue
			}
			a := uint32(cover)
			keep := 255 - a*uint32(ink.A)/255
			for i, c := range [4]uint8{ink.R, ink.G, ink.B, ink.A} {
				out[4*x+i] = uint8(min(255, (uint32(c)*a+uint32(out[4*x+i])*keep)/255))
			}
		}
	}
}
