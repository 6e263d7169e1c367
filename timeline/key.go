package timeline

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/semantic"
)

// Key paints the legend of a picture: named swatches, or the scale. It uses as
// many lines as fit, and says how many entries did not.
func (p *Painter) Key(dst *image.RGBA, pic *Picture) {
	fill(dst, dst.Rect, p.Theme.Page)
	if pic.Legend == nil {
		return
	}
	if mode := pic.View.Style.Colors; mode != Code && mode != FusedLines {
		p.scaleBar(dst, pic)
		return
	}
	entries := p.swatches(pic)
	placed := p.flow(entries, dst.Rect.Dx(), max(1, dst.Rect.Dy()/p.lineHeight()))
	top := dst.Rect.Min.Y + dst.Rect.Dy()%p.lineHeight()/2
	for _, e := range placed {
		x, y := dst.Rect.Min.X+e.x, top+e.line*p.lineHeight()+p.lineHeight()/2
		if e.color == blank {
			p.text(dst, x, y, p.Theme.Faint, e.label)
			continue
		}
		fill(dst, image.Rect(x, y-p.px(5), x+p.px(10), y+p.px(5)), e.color)
		p.text(dst, x+p.px(14), y, p.Theme.Text, e.label)
	}
}

// KeyHeight returns the height that [Painter.Key] needs at a width, for at most some lines.
func (p *Painter) KeyHeight(pic *Picture, width, mostLines int) int {
	lines := 1
	if placed := p.flow(p.swatches(pic), width, mostLines); len(placed) > 0 {
		lines = placed[len(placed)-1].line + 1
	}
	return lines * p.lineHeight()
}

// A swatch is an entry of the legend. One that is blank is a remark.
type swatch struct {
	label   string
	color   color.RGBA
	x, line int
}

func (pic *Picture) describer() func(v float64) string {
	labeler := semantic.NewLabeler(&pic.View.Window, pic.Info)
	return func(v float64) string {
		if _, named := labeler.Name(v); named {
			return strings.Join(strings.Fields(cmp.Or(strings.TrimSpace(labeler.ShortLabel(v)), labeler.Label(v))), " ")
		}
		return Describe(labeler, pic.View.Window.TimeUnit(), v)
	}
}

func (p *Painter) swatches(pic *Picture) (entries []swatch) {
	palette := pic.palette(&p.Theme)
	switch {
	case pic.View.Style.Colors == FusedLines:
		for position := range min(pic.View.NumRows(pic.Info), mostLegendValues) {
			entries = append(entries, swatch{label: pic.rowName(position), color: palette.code(uint64(position + 1))})
		}
	case pic.View.Style.Colors == Code && pic.Legend != nil:
		describe, hidden := pic.describer(), 0
		for _, v := range pic.Legend.Values {
			if c := palette.color(v); c != blank {
				entries = append(entries, swatch{label: describe(v), color: c})
			} else {
				hidden++
			}
		}
		if hidden > 0 {
			entries = slices.Insert(entries, 0, swatch{label: fmt.Sprintf("%d not drawn: outside the scale %g to %g", hidden, palette.low, palette.high)})
		} else if len(entries) == 0 {
			entries = []swatch{{label: "all values are 0"}}
		}
	}
	return entries
}

// flow sets entries in lines.
func (p *Painter) flow(entries []swatch, width, lines int) []swatch {
	x, line := 0, 0
	for i := range entries {
		e, room := &entries[i], width
		if line == lines-1 && i < len(entries)-1 {
			room -= p.px(64) // for the count of the rest
		}
		e.label = p.fit(e.label, min(p.px(280), max(room-p.px(14), p.px(40))))
		length := p.px(14) + p.width(e.label)
		if x > 0 && x+length > room {
			if line == lines-1 {
				return append(entries[:i], swatch{label: fmt.Sprintf("+%d more", len(entries)-i), x: x, line: line})
			}
			x, line = 0, line+1
		}
		e.x, e.line = x, line
		x += length + p.px(12)
	}
	return entries
}

func (p *Painter) scaleBar(dst *image.RGBA, pic *Picture) {
	palette, describe := pic.palette(&p.Theme), pic.describer()
	y := (dst.Rect.Min.Y + dst.Rect.Max.Y) / 2
	x := p.text(dst, dst.Rect.Min.X, y, p.Theme.Text, describe(palette.low)) + p.px(6)
	if pic.View.Style.Colors >= FunctionLine {
		p.text(dst, x, y, p.Theme.Text, "to  "+describe(palette.high))
		return
	}
	length := p.px(140)
	for i := range length {
		v := min(palette.high, palette.low+(palette.high-palette.low)*(float64(i)+0.5)/float64(length))
		fill(dst, image.Rect(x+i, y-p.px(5), x+i+1, y+p.px(5)), cmp.Or(palette.color(v), p.Theme.Plot))
	}
	x = p.text(dst, x+length+p.px(6), y, p.Theme.Text, describe(palette.high))
	for _, outlier := range []struct {
		occurs bool
		swatch
	}{
		{pic.Legend.Min < palette.low, swatch{label: "below", color: palette.color(pic.Legend.Min)}},
		{pic.Legend.Max > palette.high, swatch{label: "above", color: palette.color(pic.Legend.Max)}},
	} {
		if outlier.occurs && outlier.color != blank {
			fill(dst, image.Rect(x+p.px(12), y-p.px(5), x+p.px(22), y+p.px(5)), outlier.color)
			x = p.text(dst, x+p.px(26), y, p.Theme.Text, outlier.label)
		}
	}
}
