package ink

import "image/color"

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
