package ink

import (
	"fmt"
	"image"
	"image/draw"
	"math"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// TextSize is the height of text at scale 1, in pixels.
const TextSize = 12

// A Font measures text and lengths at one scale.
type Font struct {
	ttf   []byte
	scale float64
	face  font.Face

	style    Style
	variants map[variantKey]*Font

	// Rasterizing a glyph takes far longer than copying it, and every frame has hundreds.
	advances map[rune]fixed.Int26_6
	glyphs   map[glyphKey]*image.Alpha
}

type glyphKey struct {
	rune
	offset fixed.Int26_6 // the origin's place within a pixel
}

// NewFont prepares a TrueType font, or a default one if ttf is nil.
func NewFont(ttf []byte, scale float64) (*Font, error) {
	if ttf == nil {
		ttf = goregular.TTF
	}
	parsed, err := opentype.Parse(ttf)
	if err != nil {
		return nil, fmt.Errorf("reading the font: %w", err)
	}
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: TextSize * scale, DPI: 72})
	if err != nil {
		return nil, fmt.Errorf("reading the font: %w", err)
	}
	return &Font{
		ttf:      ttf,
		scale:    scale,
		face:     face,
		variants: map[variantKey]*Font{},
		advances: map[rune]fixed.Int26_6{},
		glyphs:   map[glyphKey]*image.Alpha{},
	}, nil
}

// Px scales a length.
func (f *Font) Px(length int) int { return max(1, int(math.Round(float64(length)*f.scale))) }

// LineHeight returns the distance between lines of text.
func (f *Font) LineHeight() int { return f.Px(TextSize + 4) }

// Width returns the width of a text.
func (f *Font) Width(text string) int {
	var width fixed.Int26_6
	for _, r := range text {
		width += f.advance(r)
	}
	return width.Ceil()
}

// Fit shortens a text to a width by cutting out its middle, since names often
// differ only at their end. It returns "" if too little would be left.
func (f *Font) Fit(text string, width int) string {
	if f.Width(text) <= width {
		return text
	}
	runes := []rune(text)
	narrowest := f.Px(3)
	for keep := min(len(runes)-1, width/narrowest); keep > 1; keep-- {
		tail := keep / 2
		short := string(runes[:keep-tail]) + "…" + string(runes[len(runes)-tail:])
		if f.Width(short) <= width {
			return short
		}
	}
	return ""
}

// FitStart is like [Font.Fit] for a sentence, of which it keeps the start.
func (f *Font) FitStart(text string, width int) string {
	if f.Width(text) <= width {
		return text
	}
	room := fixed.I(width) - f.advance('…')
	for i, r := range text {
		room -= f.advance(r)
		if room >= 0 {
			continue
		}
		if i == 0 {
			return ""
		}
		return text[:i] + "…"
	}
	return ""
}

func (f *Font) advance(r rune) fixed.Int26_6 {
	advance, known := f.advances[r]
	if !known {
		advance, _ = f.face.GlyphAdvance(visible(r))
		f.advances[r] = advance
	}
	return advance
}

// glyph returns the mask of a rune that is drawn at x, relative to the pixel that holds x.
func (f *Font) glyph(r rune, x fixed.Int26_6) *image.Alpha {
	const quarterPixels = 0b110000 // the highest two of the six bits of a fraction
	key := glyphKey{r, x & quarterPixels}
	mask, known := f.glyphs[key]
	if !known {
		bounds, shared, at, _, _ := f.face.Glyph(fixed.Point26_6{X: key.offset}, r)
		mask = image.NewAlpha(bounds)
		if shared != nil {
			draw.Draw(mask, bounds, shared, at, draw.Src)
		}
		f.glyphs[key] = mask
	}
	return mask
}

// visible turns a control character, which a trace's labels may hold, into a space.
func visible(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
