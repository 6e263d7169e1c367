package timeline

import (
	"image/color"
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/base/drawmode"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/wideint"
	"github.com/prvlens/prvlens/semantic"
)

// codeColors is the palette that Paraver's users know by heart.
var codeColors = [...]uint32{
	0x75c3ff, 0x0000ff, 0xffffff, 0xff0000, 0xff00ae, 0xb30000, 0x00ff00, 0xffff00, 0xeb0000, 0x00a200,
	0xff00ff, 0x6464b1, 0xacae29, 0xff901a, 0x02ffb1, 0xc0e000, 0x424242, 0xbda864, 0x5fc800, 0xcb3c45,
	0x006dff, 0xc83d44, 0xc84200, 0x0a4228, 0x8b79b1, 0x747474, 0xc83259, 0xffab62, 0x0044bd, 0x424200,
	0xff2e00, 0x64d820, 0x003278, 0x696900, 0x844bff, 0xb8e800, 0x006d70, 0xbda864, 0x844b4b, 0xff4b4b,
	0xff1400, 0x821e1e, 0x0a420a, 0xb88400, 0x641020, 0x92ffff, 0x323264, 0x9200ff, 0x008a77,
}

var (
	belowScale, aboveScale = ink.RGB(0xcfcf44), ink.RGB(0xff9218)
	paleGreen, paleBlue    = ink.RGB(0xa0ffa0), ink.RGB(0xa0a0ff)
	green, yellow, red     = ink.RGB(0x00ff00), ink.RGB(0xffff00), ink.RGB(0xff0000)
	dotColor               = ink.RGB(0xff8080)
)

// A palette gives the values of one view their colours.
type palette struct {
	style     *Style
	low, high float64
	overrides map[uint32]color.RGBA
	theme     *ink.Theme
	highlight []float64
	ranking   []float64
	labeler   *semantic.Labeler // nil unless the values may be codes
	small     [256]color.RGBA   // caches the colours of small values, since a frame has millions
}

func newPalette(style *Style, legend *Legend, overrides map[uint32]color.RGBA, theme *ink.Theme) *palette {
	p := &palette{style: style, overrides: overrides, theme: theme}
	p.low, p.high = legend.scale(style)
	return p
}

// Colors returns the function that gives each value its colour in the picture.
func (pic *Picture) Colors(theme *ink.Theme) func(float64) color.RGBA {
	return pic.palette(theme).color
}

// color returns the colour of a value, or blank.
func (p *palette) color(v float64) color.RGBA {
	c := p.fullColor(v)
	if len(p.highlight) > 0 && c != ink.Blank && !slices.Contains(p.highlight, v) {
		return ink.Mix(c, p.theme.Plot, 0.85)
	}
	return c
}

func (p *palette) fullColor(v float64) color.RGBA {
	if p.labeler != nil && wideint.IsCode(v) {
		return p.ofCode(v)
	}
	mode := p.style.Colors
	inScale := p.low <= v && v <= p.high
	switch {
	case math.IsNaN(v), v == 0 && mode != FullGradient:
		return ink.Blank
	case !inScale && (mode == Code || mode == AlternativeGradient):
		return ink.Blank
	case mode == Code:
		return p.ofValue(v)
	case v < p.low:
		return belowScale
	case v > p.high:
		return aboveScale
	case mode == AlternativeGradient:
		t := 2 * p.height(v)
		if t < 1 {
			return ink.Mix(green, yellow, t)
		}
		return ink.Mix(yellow, red, t-1)
	case v < 0 && p.high >= 0:
		return ink.Mix(paleGreen, paleBlue, p.style.Gradient.apply(v/p.low))
	case v < 0:
		return ink.Mix(paleGreen, paleBlue, p.height(v))
	}
	return ink.Mix(p.theme.Low, p.theme.High, p.height(v))
}

// ofValue returns the colour that a value has to itself in the mode [Code].
func (p *palette) ofValue(v float64) color.RGBA {
	if len(p.style.Custom) > 0 {
		if c, ok := p.style.Custom[v]; ok {
			return c
		}
	}
	switch {
	case v >= 0:
		return p.ranked(v, uint64(min(v, 1<<63)))
	case p.labeler != nil && p.style.Fit: // A 64-bit hash may well read as negative.
		return p.ranked(v, math.Float64bits(v))
	}
	return ink.Blank
}

// ranked returns the colour of a value that has entry n of Paraver's palette. A
// rare value of a distinct style keeps a dull shade of that.
func (p *palette) ranked(v float64, n uint64) color.RGBA {
	if !p.style.Distinct {
		return p.code(n)
	}
	if rank := slices.Index(p.ranking[:min(len(p.ranking), ink.NumDistinct())], v); rank >= 0 {
		return ink.Distinct(rank)
	}
	return ink.Mix(p.code(n), ink.Other, 0.6)
}

// ofCode colours a code, if the number that it stands for lies in the scale.
func (p *palette) ofCode(v float64) color.RGBA {
	if !p.style.Fit {
		value, _ := p.labeler.Decode(v)
		if number := float64(value.Number); number < p.low || number > p.high {
			return ink.Blank
		}
	}
	if c, ok := p.style.Custom[v]; ok {
		return c
	}
	return p.ranked(v, math.Float64bits(v))
}

// height returns the place of a value in the scale, from 0 to 1.
func (p *palette) height(v float64) float64 {
	if p.high <= p.low || math.IsNaN(v) {
		return 0
	}
	return p.style.Gradient.apply(max(0, min(1, (v-p.low)/(p.high-p.low))))
}

func (g Gradient) apply(x float64) float64 {
	switch g {
	case Steps:
		return math.Floor(10*x) / 10
	case Logarithmic:
		return math.Log(100*x+1) / math.Log(101)
	case Exponential:
		return math.Exp(10*x - 10)
	}
	return x
}

// code returns entry n of the palette.
func (p *palette) code(n uint64) color.RGBA {
	if n < uint64(len(p.small)) && p.small[n] != ink.Blank {
		return p.small[n]
	}
	c, overridden := p.overrides[uint32(n)]
	switch {
	case overridden && n <= math.MaxUint32:
	case n < uint64(len(codeColors)):
		c = ink.RGB(codeColors[n])
	default: // Any colour serves that is neither very dark nor very pale.
		c = ink.Mix(ink.RGB(uint32(drawmode.Scramble(n)>>40)), ink.RGB(0x909090), 0.15)
	}
	c = standOut(c, p.theme.Plot)
	if n < uint64(len(p.small)) {
		p.small[n] = c
	}
	return c
}

// standOut moves a colour that would vanish against the background towards grey.
func standOut(c, background color.RGBA) color.RGBA {
	distance := func(a, b uint8) int { return max(int(a)-int(b), int(b)-int(a)) }
	if max(distance(c.R, background.R), distance(c.G, background.G), distance(c.B, background.B)) < 48 {
		return ink.Mix(c, ink.RGB(0x808080), 0.5)
	}
	if ink.Lightness(background) > 0.5 && ink.Lightness(c) > 0.82 { // Yellow on white is as good as nothing.
		return ink.Mix(c, ink.RGB(0), 0.2)
	}
	return c
}
