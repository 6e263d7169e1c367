// Package glyph measures and draws text from cached glyphs.
//
// Fyne shapes every new string and rasterizes its outlines each time, which is
// too slow for a table of numbers. Latin, Greek and Cyrillic need no more than
// advances and pair kerning, so those are drawn here, and the rest is left to Fyne.
//
// Advances are never rounded, so a string has one width at every scale, and
// glyphs are placed to a third of a pixel to keep the spacing even. Sharpness
// comes from the other axis: outlines are stretched until the baseline, the
// x-height and the cap height all lie between pixels.
package glyph

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"sync"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

const (
	// em is the size at which outlines and metrics are read.
	em = fixed.Int26_6(1 << 14)
	// maxCached bounds each of a Font's caches, which is emptied when full.
	maxCached = 1 << 13
)

// A Font is a typeface and its fallbacks. Its methods may be called concurrently.
type Font struct {
	Ascent, Height float32 // a line's measures, in ems

	faces              []*sfnt.Font
	xHeight, capHeight float32

	mu     sync.Mutex
	buf    sfnt.Buffer
	glyphs map[rune]glyph
	kerns  map[[2]sfnt.GlyphIndex]float32
	masks  map[maskKey]*image.Alpha
}

type glyph struct {
	face    *sfnt.Font // nil if the rune is left to Fyne
	index   sfnt.GlyphIndex
	advance float32
}

// Parse reads font files. A rune comes from the first that has it.
func Parse(main []byte, fallbacks ...[]byte) (*Font, error) {
	f := &Font{
		glyphs: map[rune]glyph{},
		kerns:  map[[2]sfnt.GlyphIndex]float32{},
		masks:  map[maskKey]*image.Alpha{},
	}
	for _, file := range append([][]byte{main}, fallbacks...) {
		face, err := sfnt.Parse(file)
		if err != nil {
			return nil, fmt.Errorf("reading font: %w", err)
		}
		f.faces = append(f.faces, face)
	}
	m, err := f.faces[0].Metrics(&f.buf, em, font.HintingNone)
	if err != nil {
		return nil, fmt.Errorf("reading font metrics: %w", err)
	}
	f.Ascent = ems(m.Ascent)
	f.Height = ems(m.Height)
	f.xHeight = f.top('x')
	f.capHeight = f.top('H')
	return f, nil
}

// Width returns the width of text in ems, or false if it needs a real shaper.
func (f *Font) Width(text string) (float32, bool) {
	return f.layOut(text, func(glyph, float32) {})
}

// Draw draws text, size pixels to the em, from a point on its baseline.
func (f *Font) Draw(dst *image.RGBA, text string, at image.Point, size float32, ink color.RGBA) {
	f.layOut(text, func(g glyph, x float32) {
		thirds := int(math.Round(float64(x * size * phases)))
		pen := at.Add(image.Pt(thirds/phases, 0))
		maxWidth := int(2 * size)
		if pen.X+maxWidth >= dst.Rect.Min.X && pen.X-maxWidth <= dst.Rect.Max.X {
			blendMask(dst, f.mask(g, size, thirds%phases), pen, ink)
		}
	})
}

// layOut calls place with each glyph of text and its offset in ems.
func (f *Font) layOut(text string, place func(glyph, float32)) (width float32, ok bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var previous glyph
	for _, r := range text {
		g := f.glyph(r)
		if g.face == nil {
			return 0, false
		}
		if g.face == f.faces[0] && previous.face == g.face {
			width += f.kern(previous.index, g.index)
		}
		place(g, width)
		width += g.advance
		previous = g
	}
	return width, true
}

func (f *Font) glyph(r rune) glyph {
	return cached(f.glyphs, r, func() glyph {
		if !standsAlone(r) {
			return glyph{}
		}
		for _, face := range f.faces {
			index, err := face.GlyphIndex(&f.buf, r)
			if err != nil || index == 0 {
				continue
			}
			if advance, err := face.GlyphAdvance(&f.buf, index, em, font.HintingNone); err == nil {
				return glyph{face: face, index: index, advance: ems(advance)}
			}
		}
		return glyph{}
	})
}

func (f *Font) kern(left, right sfnt.GlyphIndex) float32 {
	return cached(f.kerns, [2]sfnt.GlyphIndex{left, right}, func() float32 {
		k, _ := f.faces[0].Kern(&f.buf, left, right, em, font.HintingNone) // zero for an unlisted pair
		return ems(k)
	})
}

// top returns the height of a letter in ems, or 0 if there is none.
func (f *Font) top(r rune) float32 {
	g := f.glyph(r)
	if g.face == nil {
		return 0
	}
	bounds, _, _ := g.face.GlyphBounds(&f.buf, g.index, em, font.HintingNone)
	return ems(-bounds.Min.Y)
}

// standsAlone reports whether r looks the same whatever its neighbours.
func standsAlone(r rune) bool {
	return unicode.IsGraphic(r) && !unicode.IsMark(r) &&
		unicode.In(r, unicode.Latin, unicode.Common, unicode.Greek, unicode.Cyrillic)
}

func ems(v fixed.Int26_6) float32 { return float32(v) / float32(em) }

// cached returns the value of a key, which it computes and stores if the cache lacks it.
func cached[K comparable, V any](cache map[K]V, key K, compute func() V) V {
	v, ok := cache[key]
	if !ok {
		if len(cache) >= maxCached {
			clear(cache)
		}
		v = compute()
		cache[key] = v
	}
	return v
}
