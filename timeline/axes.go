package timeline

import (
	"image"

	"github.com/prvlens/prvlens/trace"
)

// RulerHeight returns the height that [Painter.Ruler] needs.
func (p *Painter) RulerHeight() int { return p.lineHeight() + p.px(8) }

// Ruler paints a time axis for plots that lie right below it.
func (p *Painter) Ruler(dst *image.RGBA, from, to int64, unit trace.Unit) {
	area := dst.Rect
	fill(dst, area, p.Theme.Page)
	if area.Empty() || from >= to {
		return
	}
	fill(dst, image.Rect(area.Min.X, area.Max.Y-p.px(1), area.Max.X, area.Max.Y), p.Theme.Faint)
	perPixel := float64(to-from) / float64(area.Dx())
	shown := max(unit, unitFor(float64(to)*float64(unit)))
	label := func(t, step int64) string { return formatTimeIn(t, step, unit, shown) }
	step := tickStep(perPixel * float64(p.px(70)))
	step = max(step, tickStep(perPixel*float64(p.width(label(to, step))+p.px(24))))
	minor := step / 5
	if step%5 != 0 || tickStep(float64(minor)) != minor {
		minor = max(1, step/2)
	}

	free := area.Min.X // where the next label may start
	for t := (from + minor - 1) / minor * minor; t <= to; t += minor {
		x, length := min(area.Min.X+int(float64(t-from)/perPixel), area.Max.X-p.px(1)), p.px(3)
		if t%step == 0 {
			text := label(t, step)
			width := p.width(text)
			if left := max(area.Min.X, min(x-width/2, area.Max.X-width)); left >= free {
				free = p.text(dst, left, area.Min.Y+p.lineHeight()/2+p.px(1), p.Theme.Text, text) + p.px(6)
			}
			length = p.px(7)
		}
		fill(dst, image.Rect(x, area.Max.Y-length, x+p.px(1), area.Max.Y), p.Theme.Faint)
	}
}

// LabelWidth returns the width that [Painter.Labels] needs for a picture.
func (p *Painter) LabelWidth(pic *Picture) (width int) {
	const mostMeasured = 64
	rows := pic.View.NumRows(pic.Info)
	for position := rows - 1; position >= 0; position -= rows/mostMeasured + 1 {
		width = max(width, p.width(pic.rowName(position)))
	}
	return min(width, p.px(200)) + p.px(16)
}

func (pic *Picture) rowName(position int) string {
	return pic.Info.Name(pic.View.Window.Level, pic.View.Row(position))
}

// Labels paints the names of the rows of a plot that lies to its right. Where
// they would overprint, it names every second, fifth, tenth and so on.
func (p *Painter) Labels(dst *image.RGBA, pic *Picture) {
	area, rows := dst.Rect, pic.View.NumRows(pic.Info)
	fill(dst, area, p.Theme.Page)
	if area.Empty() || pic.View.Style.Colors == FusedLines {
		return
	}
	room := p.px(textSize)
	step := int(tickStep(float64(room*rows) / float64(area.Dy())))
	if step > 1 {
		room = p.px(textSize + 2)
		step = int(tickStep(float64(room*rows) / float64(area.Dy())))
	}
	free := area.Min.Y
	for position := 0; position < rows; position += step {
		middle := area.Min.Y + (2*position+1)*area.Dy()/(2*rows)
		y := max(area.Min.Y+room/2, min(middle, area.Max.Y-room/2))
		if y-room/2 < free-p.px(1) {
			continue
		}
		name := p.fit(pic.rowName(position), area.Dx()-p.px(12))
		p.text(dst, area.Max.X-p.px(8)-p.width(name), y+p.px(1), p.Theme.Text, name)
		if free = y + room/2; step > 1 {
			fill(dst, image.Rect(area.Max.X-p.px(4), middle, area.Max.X, middle+p.px(1)), p.Theme.Faint)
		}
	}
}
