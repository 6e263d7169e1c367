package ink

import (
	"hash/crc32"
	"image/color"
	"strings"
)

// distinct has colours that stay apart on light and dark pages. The first seven
// follow Okabe and Ito, whose colours are also told apart without red or green.
var distinct = []color.RGBA{
	RGB(0x2a82c9), RGB(0xe69f00), RGB(0x009e73), RGB(0xcc79a7), RGB(0x7cc7f2), RGB(0xd55e00), RGB(0xd9cf4f),
	RGB(0x7b52c7), RGB(0x94603a), RGB(0x9fd8a0), RGB(0xa3204f), RGB(0x1d5f6b),
}

// Other is the colour of all values that are too rare for one of their own.
var Other = RGB(0x8a8f99)

// Distinct returns the colour of the n-th commonest value, from 0.
func Distinct(n int) color.RGBA {
	if n < len(distinct) {
		return distinct[n]
	}
	return Other
}

// NumDistinct is the number of values that [Distinct] tells apart.
func NumDistinct() int { return len(distinct) }

// OfFunction returns a calm colour that a function has wherever it appears. Calls to MPI are warm, and all others cool.
func OfFunction(name string) color.RGBA {
	colors := coolColors
	if strings.HasPrefix(name, "MPI_") {
		colors = warmColors
	}
	return colors[crc32.ChecksumIEEE([]byte(name))%uint32(len(colors))]
}

var (
	coolColors = []color.RGBA{
		RGB(0x8ec3ee), RGB(0x7fcfb6), RGB(0xb7a8e8), RGB(0xa5d48c), RGB(0x6fb3c9), RGB(0xc9d6ee), RGB(0x9aa9e0), RGB(0xbfe3d0), RGB(0xd3b5dd),
	}
	warmColors = []color.RGBA{RGB(0xf2b25c), RGB(0xee9272), RGB(0xefd372), RGB(0xe8a0a8), RGB(0xdba577)}
)

// Lightness returns how bright a colour looks, from 0 to 1.
func Lightness(c color.RGBA) float64 {
	return (0.299*float64(c.R) + 0.587*float64(c.G) + 0.114*float64(c.B)) / 255
}

// TextOn returns the colour of text that can be read on a background.
func TextOn(background color.RGBA) color.RGBA {
	if Lightness(background) > 0.52 {
		return RGB(0x101216)
	}
	return RGB(0xffffff)
}
