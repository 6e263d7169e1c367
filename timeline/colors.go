package timeline

import (
	"image/color"
	"math"

	"github.com/prvlens/prvlens/trace"
)

// A Theme holds the colours that do not stand for values.
type Theme struct {
	Page, Plot   color.RGBA // behind the labels, and behind the data
	Text, Faint  color.RGBA
	Message      color.RGBA // logical lines
	PhysicalLine color.RGBA
	Flag         color.RGBA
}

// The themes.
var (
	Dark = Theme{
		Page: rgb(0x1b1d22), Plot: rgb(0x0e0f12), Text: rgb(0xdfe2e8), Faint: rgb(0x8b919e),
		Message: rgb(0xfff06a), PhysicalLine: rgb(0xff5a4f), Flag: rgb(0x4be06a),
	}
	Light = Theme{
		Page: rgb(0xffffff), Plot: rgb(0xf1f2f5), Text: rgb(0x1d2026), Faint: rgb(0x676d7a),
		Message: rgb(0x16181c), PhysicalLine: rgb(0xd01c10), Flag: rgb(0x0a8f2c),
	}
)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

// codes is the palette that Paraver's users know by heart.
var codes = [...]uint32{
	0x75c3ff, 0x0000ff, 0xffffff, 0xff0000, 0xff00ae, 0xb30000, 0x00ff00, 0xffff00, 0xeb0000, 0x00a200,
	0xff00ff, 0x6464b1, 0xacae29, 0xff901a, 0x02ffb1, 0xc0e000, 0x424242, 0xbda864, 0x5fc800, 0xcb3c45,
	0x006dff, 0xc83d44, 0xc84200, 0x0a4228, 0x8b79b1, 0x747474, 0xc83259, 0xffab62, 0x0044bd, 0x424200,
	0xff2e00, 0x64d820, 0x003278, 0x696900, 0x844bff, 0xb8e800, 0x006d70, 0xbda864, 0x844b4b, 0xff4b4b,
	0xff1400, 0x821e1e, 0x0a420a, 0xb88400, 0x641020, 0x92ffff, 0x323264, 0x9200ff, 0x008a77,
}

var (
	belowScale, aboveScale = rgb(0xcfcf44), rgb(0xff9218)
	green, blue            = rgb(0x00ff00), rgb(0x0000ff)
	paleGreen, paleBlue    = rgb(0xa0ffa0), rgb(0xa0a0ff)
	yellow, red            = rgb(0xffff00), rgb(0xff0000)
	dotColor               = rgb(0xff8080)
	blank                  color.RGBA
)

// A palette gives the values of one view their colours.
type palette struct {
	style      *Style
	low, high  float64
	overrides  map[uint32]color.RGBA
	background color.RGBA
	small      [256]color.RGBA // of the codes met so far, since a frame has millions
}

func newPalette(style *Style, legend *Legend, labels *trace.Labels, background color.RGBA) *palette {
	p := &palette{style: style, overrides: labels.Colors, background: background}
	p.low, p.high = legend.scale(style)
	return p
}

// color returns the colour of a value, or blank.
func (p *palette) color(v float64) color.RGBA {
	mode := p.style.Colors
	inScale := p.low <= v && v <= p.high
	switch {
	case v == 0 && mode != FullGradient, !inScale && (mode == Code || mode == AlternativeGradient), math.IsNaN(v):
		return blank
	case mode == Code:
		if len(p.style.Custom) > 0 {
			if c, ok := p.style.Custom[v]; ok {
				return c
			}
		}
		if v < 0 {
			return blank
		}
		return p.code(uint64(min(v, 1<<63)))
	case v < p.low:
		return belowScale
	case v > p.high:
		return aboveScale
	case mode == AlternativeGradient:
		t := 2 * p.height(v)
		if t < 1 {
			return mix(green, yellow, t)
		}
		return mix(yellow, red, t-1)
	case v < 0 && p.high >= 0:
		return mix(paleGreen, paleBlue, p.style.Gradient.apply(v/p.low))
	case v < 0:
		return mix(paleGreen, paleBlue, p.height(v))
	}
	return mix(green, blue, p.height(v))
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

func (p *palette) code(n uint64) color.RGBA {
	if n < uint64(len(p.small)) && p.small[n] != blank {
		return p.small[n]
	}
	c, overridden := p.overrides[uint32(n)]
	switch {
	case overridden && n <= math.MaxUint32:
	case n < uint64(len(codes)):
		c = rgb(codes[n])
	default: // any colour that is neither very dark nor very pale
		c = mix(rgb(uint32(scramble(n)>>40)), rgb(0x909090), 0.15)
	}
	c = standOut(c, p.background)
	if n < uint64(len(p.small)) {
		p.small[n] = c
	}
	return c
}

// standOut moves a colour that would vanish against the background towards grey.
func standOut(c, background color.RGBA) color.RGBA {
	distance := func(a, b uint8) int { return max(int(a)-int(b), int(b)-int(a)) }
	if max(distance(c.R, background.R), distance(c.G, background.G), distance(c.B, background.B)) < 48 {
		return mix(c, rgb(0x808080), 0.5)
	}
	return c
}

func mix(a, b color.RGBA, t float64) color.RGBA {
	channel := func(from, to uint8) uint8 { return uint8(float64(from) + math.Floor(t*(float64(to)-float64(from)))) }
	return color.RGBA{channel(a.R, b.R), channel(a.G, b.G), channel(a.B, b.B), 255}
}
