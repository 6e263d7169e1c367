package ink

import (
	"strings"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
)

// A Style is a kind of type beside the ordinary one.
type Style int

// The styles.
const (
	Regular Style = iota
	Bold
	Mono
)

type variantKey struct {
	style Style
	size  float64
}

// Variant returns the font in another style, and at a multiple of its size.
func (f *Font) Variant(style Style, size float64) *Font {
	key := variantKey{style, size}
	if f.variants[key] == nil {
		variant, err := NewFont([...][]byte{Regular: f.ttf, Bold: gobold.TTF, Mono: gomono.TTF}[style], f.scale*size)
		if err != nil {
			panic(err) // These fonts are part of the program.
		}
		variant.style = style
		f.variants[key] = variant
	}
	return f.variants[key]
}

// With returns a pen that writes in another font.
func (p Pen) With(f *Font) Pen {
	p.Font = f
	return p
}

// Wrap breaks a text into lines of a width. A word that is longer is broken too.
func (f *Font) Wrap(text string, width int) (lines []string) {
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && f.Width(line+" "+word) <= width {
			line += " " + word
			continue
		}
		if line != "" {
			lines = append(lines, line)
		}
		for line = word; f.Width(line) > width; {
			start := strings.TrimSuffix(f.FitStart(line, width), "…")
			if start == "" {
				break
			}
			lines = append(lines, start)
			line = line[len(start):]
		}
	}
	return append(lines, line)
}
