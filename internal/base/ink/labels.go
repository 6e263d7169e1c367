package ink

import (
	"image"
	"image/color"
	"strings"
)

// maxMeasured is how many labels of a list are looked at to judge it.
const maxMeasured = 64

// sampleOf returns some of the names of rows. They include the last, whose number is the longest.
func sampleOf(rows int, name func(row int) string) (names []string) {
	stride := rows/maxMeasured + 1
	for row := rows - 1; row >= 0; row -= stride {
		names = append(names, name(row))
	}
	return names
}

// LabelWidth returns the width that [Pen.RowLabels] needs.
func (f *Font) LabelWidth(rows int, name func(row int) string) (width int) {
	for _, text := range sampleOf(rows, name) {
		width = max(width, f.Width(text))
	}
	return min(width, f.Px(200)) + f.Px(16)
}

// Shortener returns the function that fits the names of some rows to a width. A name
// that is too long first loses the words that all of them begin or end with.
func (f *Font) Shortener(rows int, name func(row int) string, width int) func(string) string {
	var first, last []string // the words that all share
	for i, text := range sampleOf(rows, name) {
		words := strings.Fields(text)
		if i == 0 {
			first, last = words, words
		}
		first = first[:sharedWords(first, words, false)]
		last = last[len(last)-sharedWords(last, words, true):]
	}
	return func(text string) string {
		words := strings.Fields(text)
		ends := sharedWords(last, words, true)
		starts := sharedWords(first, words, false)
		for f.Width(text) > width && len(words) > 1 && ends+starts > 0 {
			if ends > 0 {
				words = words[:len(words)-1]
				ends--
			} else {
				words = words[1:]
				starts--
			}
			text = strings.TrimRight(strings.Join(words, " "), ",:")
		}
		return f.Fit(text, width)
	}
}

// sharedWords counts the words that two lists begin with, or end with.
func sharedWords(a, b []string, atEnd bool) (n int) {
	for ; n < min(len(a), len(b)); n++ {
		if !atEnd && a[n] != b[n] || atEnd && a[len(a)-1-n] != b[len(b)-1-n] {
			break
		}
	}
	return n
}

// Name writes a name into a box of some colour, if enough of it fits.
func (p Pen) Name(box image.Rectangle, background color.RGBA, name func() string) {
	const minWidth, minRunes = 36, 5
	box = box.Intersect(p.Area)
	if box.Dx() < p.Px(minWidth) || box.Dy() < p.Px(TextSize-1) {
		return
	}
	whole := name()
	text := p.FitStart(whole, box.Dx()-p.Px(6))
	isQuantity := strings.IndexAny(whole, "-0123456789") == 0 // Half a number would mislead.
	if text == whole || len([]rune(text)) >= minRunes && !isQuantity {
		p.In(box).Text(box.Min.X+p.Px(3), (box.Min.Y+box.Max.Y)/2, TextOn(background), text)
	}
}
