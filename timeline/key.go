package timeline

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// A Swatch is an entry of a legend. One that is blank is a remark.
type Swatch struct {
	Value float64
	Label string
	Color color.RGBA
	Area  image.Rectangle // where it was painted
}

// Key paints the legend: named swatches, which it returns, or the scale. It uses
// as many lines as fit, and says how many entries did not.
func (pic *Picture) Key(pen ink.Pen) []Swatch {
	if pic.Legend == nil || pen.Area.Empty() || pic.View.isSpread() || pic.View.Unfolded {
		return nil
	}
	if m := pic.Marks; m != nil && m.Tints != nil && pic.View.IsTinted() {
		pen.Area.Min.X = pic.ScaleBar(pen, pic.View.Describer(pic.Info)) + pen.Px(20)
		tints := Picture{Info: pic.Info, View: pic.View.DotColors, Legend: m.Tints.Legend}
		tints.Key(pen)
		return nil
	}
	if mode := pic.colorMode(); mode != Code && mode != FusedLines {
		pic.ScaleBar(pen, pic.View.Describer(pic.Info))
		return nil
	}
	placed := flow(pen.Font, pic.Swatches(pen.Theme), pen.Area.Dx(), max(1, pen.Area.Dy()/pen.LineHeight()))
	origin := pen.Area.Min.Add(image.Pt(0, pen.Area.Dy()%pen.LineHeight()/2))
	for i := range placed {
		e := &placed[i]
		e.Area = e.Area.Add(origin)
		x := e.Area.Min.X
		y := (e.Area.Min.Y + e.Area.Max.Y) / 2
		text := pen.Theme.Text
		if e.Color == ink.Blank {
			pen.Text(x, y, pen.Theme.Faint, e.Label)
			continue
		}
		if len(pic.Highlight) > 0 && !slices.Contains(pic.Highlight, e.Value) {
			text = pen.Theme.Faint
		}
		pen.Fill(image.Rect(x, y-pen.Px(5), x+pen.Px(10), y+pen.Px(5)), e.Color)
		pen.Text(x+pen.Px(14), y, text, e.Label)
	}
	return placed
}

// KeyHeight returns the height that [Picture.Key] needs at a width, for at most some lines.
func (pic *Picture) KeyHeight(font *ink.Font, width, lines int) int {
	if pic.View.Unfolded {
		return 0
	}
	if placed := flow(font, pic.Swatches(&ink.Light), width, lines); len(placed) > 0 {
		return placed[len(placed)-1].Area.Max.Y
	}
	return font.LineHeight()
}

// Swatches lists the entries of the legend, of which a gradient has none.
func (pic *Picture) Swatches(theme *ink.Theme) (entries []Swatch) {
	palette := pic.palette(theme)
	switch {
	case pic.colorMode() == FusedLines:
		for position := range min(pic.View.NumRows(pic.Info), maxLegendValues) {
			entries = append(entries, Swatch{Label: pic.rowName(position), Color: palette.code(uint64(position + 1))})
		}
	case pic.View.Style.Colors == Code && pic.Legend != nil:
		describe := pic.describer()
		hidden := 0
		for _, v := range pic.Legend.Values {
			if c := palette.color(v); c != ink.Blank {
				entries = append(entries, Swatch{Value: v, Label: describe(v), Color: c})
			} else {
				hidden++
			}
		}
		if hidden > 0 {
			remark := fmt.Sprintf("%d not drawn: outside %g to %g", hidden, max(0, palette.low), palette.high)
			entries = slices.Insert(entries, 0, Swatch{Label: remark})
		} else if len(entries) == 0 {
			entries = []Swatch{{Label: "all values are 0"}}
		}
	}
	return entries
}

// describer is like [View.Describer], with the digits that the legend knows.
func (pic *Picture) describer() func(float64) string {
	describe := pic.View.Describer(pic.Info)
	return func(v float64) string {
		integers := cmp.Or(pic.Legend, &Legend{}).Integers[v]
		if _, renamed := pic.View.Names[v]; renamed || len(integers) == 0 {
			return describe(v)
		}
		var labels []string
		for _, n := range integers {
			labels = append(labels, humanize.Comma(n))
		}
		return strings.Join(labels, " / ")
	}
}

// flow sets entries in lines, from 0,0.
func flow(f *ink.Font, entries []Swatch, width, lines int) []Swatch {
	x := 0
	line := 0
	area := func(length int) image.Rectangle {
		return image.Rect(x, line*f.LineHeight(), x+length, (line+1)*f.LineHeight())
	}
	for i := range entries {
		e := &entries[i]
		room := width
		if line == lines-1 && i < len(entries)-1 {
			room -= f.Px(72) // The last line leaves room for the count of the rest.
		}
		e.Label = f.Fit(e.Label, min(f.Px(240), max(room-f.Px(14), f.Px(40))))
		length := f.Px(14) + f.Width(e.Label)
		if x > 0 && x+length > room {
			if line == lines-1 {
				rest := Swatch{Label: fmt.Sprintf("+%d more", len(entries)-i), Area: area(f.Px(60))}
				return append(entries[:i], rest)
			}
			x = 0
			line++
		}
		e.Area = area(length)
		x += length + f.Px(12)
	}
	return entries
}

// ScaleBar paints the ends of the scale, as describe writes them, with the
// gradient between. It returns where it ended.
func (pic *Picture) ScaleBar(pen ink.Pen, describe func(float64) string) int {
	palette := pic.palette(pen.Theme)
	y := pen.Middle()
	low, high := describe(palette.low), describe(palette.high)
	length := min(pen.Px(140), pen.Area.Dx()-pen.Width(low+high)-pen.Px(14))
	switch {
	case len(pic.Legend.Values) == 0 && pic.View.Style.Fit:
		return pen.Text(pen.Area.Min.X, y, pen.Theme.Faint, pen.Fit("all values are 0", pen.Area.Dx()))
	case pic.colorMode().showsHeights() || length < pen.Px(12):
		x := pen.Text(pen.Area.Min.X, y, pen.Theme.Text, pen.Fit(low+" to "+high, pen.Area.Dx()))
		if pic.Legend.Max > palette.high && pic.View.Style.Colors.showsHeights() {
			x = pen.Text(x, y, pen.Theme.Warning, pen.Fit(", but values reach "+describe(pic.Legend.Max), pen.Area.Max.X-x))
		}
		return x
	}
	x := pen.Text(pen.Area.Min.X, y, pen.Theme.Text, low) + pen.Px(6)
	ramp := make([]color.RGBA, length)
	for i := range ramp {
		v := min(palette.high, palette.low+(palette.high-palette.low)*(float64(i)+0.5)/float64(length))
		ramp[i] = cmp.Or(palette.color(v), pen.Theme.Plot)
	}
	pen.In(image.Rect(x, y-pen.Px(5), x+length, y+pen.Px(5))).Stripes(y-pen.Px(5), y+pen.Px(5), ramp)
	x = pen.Text(x+length+pen.Px(6), y, pen.Theme.Text, high)

	outlier := func(label string, v float64) {
		if c := palette.color(v); c != ink.Blank && x+pen.Px(26)+pen.Width(label) <= pen.Area.Max.X {
			pen.Fill(image.Rect(x+pen.Px(12), y-pen.Px(5), x+pen.Px(22), y+pen.Px(5)), c)
			x = pen.Text(x+pen.Px(26), y, pen.Theme.Text, label)
		}
	}
	if pic.Legend.Min < palette.low {
		outlier("below", pic.Legend.Min)
	}
	if pic.Legend.Max > palette.high {
		outlier("above", pic.Legend.Max)
	}
	return x
}
