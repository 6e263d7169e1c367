package ink

import (
	"fmt"
	"image/color"
	"math"
	"strconv"
	"strings"
)

// A Theme holds the colours that do not stand for single values.
type Theme struct {
	Page, Plot   color.RGBA // behind the labels, and behind the data
	Rule         color.RGBA
	Text, Faint  color.RGBA
	Accent       color.RGBA
	Warning      color.RGBA
	Message      color.RGBA // the lines of logical messages
	PhysicalLine color.RGBA
	Flag         color.RGBA
	Low, High    color.RGBA // the ends of the gradient
}

// The themes. Their gradients run from green to blue, as Paraver's does.
var (
	Dark = Theme{
		Page:         RGB(0x1b1d22),
		Plot:         RGB(0x0e0f12),
		Rule:         RGB(0x33373f),
		Text:         RGB(0xdfe2e8),
		Faint:        RGB(0x959ba8),
		Accent:       RGB(0x5aa2ff),
		Warning:      RGB(0xffb454),
		Message:      RGB(0xfff06a),
		PhysicalLine: RGB(0xff5a4f),
		Flag:         RGB(0x4be06a),
		Low:          RGB(0x45e06b),
		High:         RGB(0x2743f5),
	}
	Light = Theme{
		Page:         RGB(0xffffff),
		Plot:         RGB(0xeff1f4),
		Rule:         RGB(0xd5d8de),
		Text:         RGB(0x1d2026),
		Faint:        RGB(0x626875),
		Accent:       RGB(0x1668dc),
		Warning:      RGB(0xb25600),
		Message:      RGB(0x16181c),
		PhysicalLine: RGB(0xd01c10),
		Flag:         RGB(0x0a8f2c),
		Low:          RGB(0x45d868),
		High:         RGB(0x1530d8),
	}
)

// Blank is the colour that paints nothing.
var Blank color.RGBA

// RGB returns the colour 0xRRGGBB.
func RGB(hex uint32) color.RGBA {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// Hex returns a colour as #rrggbb.
func Hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// ParseHex is the inverse of [Hex].
func ParseHex(text string) (color.RGBA, error) {
	digits := strings.TrimPrefix(strings.TrimSpace(text), "#")
	hex, err := strconv.ParseUint(digits, 16, 32)
	if err != nil || len(digits) != 6 {
		return Blank, fmt.Errorf("%q is not a colour like #ff8800", text)
	}
	return RGB(uint32(hex)), nil
}

// Mix returns the colour that lies the part t of the way from a to b.
func Mix(a, b color.RGBA, t float64) color.RGBA {
	channel := func(from, to uint8) uint8 {
		change := math.Floor(t * (float64(to) - float64(from)))
		return uint8(float64(from) + change)
	}
	return color.RGBA{R: channel(a.R, b.R), G: channel(a.G, b.G), B: channel(a.B, b.B), A: 255}
}
