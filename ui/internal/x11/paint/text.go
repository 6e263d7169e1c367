package paint

import (
	"image"
	"image/color"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"

	"github.com/prvlens/prvlens/ui/internal/x11/glyph"
)

// Fonts holds the parsed fonts of an app. The zero value is ready for concurrent use.
type Fonts struct {
	mu     sync.Mutex
	byName map[string]*glyph.Font
}

// Measure returns the size and baseline of text as a Painter draws it, or false
// for text that is left to Fyne.
func (f *Fonts) Measure(text string, size float32, style fyne.TextStyle, source fyne.Resource) (fyne.Size, float32, bool) {
	font := f.font(style, source)
	if font == nil {
		return fyne.Size{}, 0, false
	}
	width, ok := font.Width(text)
	return fyne.NewSize(width*size, font.Height*size), font.Ascent * size, ok
}

// font returns the parsed font of a style or a source, or nil if its file cannot be read.
func (f *Fonts) font(style fyne.TextStyle, source fyne.Resource) *glyph.Font {
	if source == nil {
		source = theme.Current().Font(style)
	}
	if source == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	font, ok := f.byName[source.Name()]
	if !ok {
		// The monospace font is there for its arrows and mathematical signs.
		font, _ = glyph.Parse(source.Content(), theme.DefaultTextFont().Content(),
			theme.DefaultSymbolFont().Content(), theme.DefaultTextMonospaceFont().Content())
		if f.byName == nil {
			f.byName = map[string]*glyph.Font{}
		}
		f.byName[source.Name()] = font
	}
	return font
}

// A label is a line of text.
type label struct {
	text   string
	font   *glyph.Font
	size   float32
	origin image.Point // on the baseline
	ink    color.RGBA
}

func (l label) draw(dst *image.RGBA) { l.font.Draw(dst, l.text, l.origin, l.size, l.ink) }

func (p *Painter) text(o *canvas.Text, pos fyne.Position, clip image.Rectangle) item {
	if o.Text == "" || o.TextSize <= 0 {
		return item{}
	}
	size, baseline, simple := p.fonts.Measure(o.Text, o.TextSize, o.TextStyle, o.FontSource)
	if !simple {
		size = o.MinSize()
	}
	spare := o.Size().Subtract(size)
	switch o.Alignment {
	case fyne.TextAlignCenter:
		pos.X += spare.Width / 2
	case fyne.TextAlignTrailing:
		pos.X += spare.Width
	}
	pos.Y += max(0, spare.Height/2)

	// Italics and accents overhang.
	bounds := p.rect(pos, size).Inset(-p.thickness(o.TextSize / 4))
	if !bounds.Overlaps(clip) {
		return item{}
	}
	if !simple {
		return p.picture(o, p.point(fyne.NewPos(size.Components()))).at(p.point(pos))
	}
	ink := o.Color
	if ink == nil {
		ink = theme.Color(theme.ColorNameForeground)
	}
	l := label{
		text:   o.Text,
		font:   p.fonts.font(o.TextStyle, o.FontSource),
		size:   o.TextSize * p.scale,
		origin: image.Pt(round(pos.X*p.scale), round((pos.Y+baseline)*p.scale)),
		ink:    rgba(ink),
	}
	return item{l, bounds}
}
