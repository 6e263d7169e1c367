package timeline

import (
	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// Ruler paints the time axis of a plot that lies right below it.
func (pic *Picture) Ruler(pen ink.Pen, clock Clock) {
	from, to := pic.View.Range(pic.Info)
	if pen.Area.Empty() {
		return
	}
	perPixel := float64(to-from) / float64(pen.Area.Dx())
	clock.Shown = clock.unitOf(to)
	// Labels stand at least 70 pixels apart, and further if they are long.
	step := ink.Step(perPixel * float64(pen.Px(70)))
	labelWidth := pen.Width(clock.Time(to, step)) + pen.Px(24)
	step = max(step, ink.Step(perPixel*float64(labelWidth)))
	minor := step / 5
	if step%5 != 0 || ink.Step(float64(minor)) != minor {
		minor = max(1, step/2)
	}
	var ticks []ink.Tick
	firstTick := (from + minor - 1) / minor * minor
	for t := firstTick; t <= to; t += minor {
		tick := ink.Tick{X: pen.Area.Min.X + int(float64(t-from)/perPixel)}
		if t%step == 0 {
			tick.Label = clock.Time(t, step)
		}
		ticks = append(ticks, tick)
	}
	pen.Axis(ticks)
}

// LabelWidth returns the width that [Picture.Labels] needs.
func (pic *Picture) LabelWidth(font *ink.Font) int {
	return font.LabelWidth(pic.View.NumRows(pic.Info), pic.rowName)
}

func (pic *Picture) rowName(position int) string {
	return pic.View.RowName(pic.Info, pic.View.Row(position))
}

// Labels paints the vertical axis of a plot that lies to its right: the names of
// the rows, or the scale if they share the plot.
func (pic *Picture) Labels(pen ink.Pen) {
	rows := pic.View.NumRows(pic.Info)
	ends := func(bottom, top string) {
		x := pen.Area.Max.X - pen.Px(8)
		room := pen.Area.Dx() - pen.Px(12)
		pen.TextBefore(x, pen.Area.Min.Y+pen.LineHeight()/2, pen.Theme.Text, pen.Fit(top, room))
		pen.TextBefore(x, pen.Area.Max.Y-pen.LineHeight()/2, pen.Theme.Text, pen.Fit(bottom, room))
	}
	switch {
	case pic.View.isSpread():
		if pic.Stack != nil && pic.Stack.Spread != nil {
			low, high := pic.Stack.Spread.limits()
			ends(pic.View.Quantity(pic.Info, low), pic.View.Quantity(pic.Info, high))
		}
	case pic.View.Stacked:
		ends("0", english.Plural(rows, "row", ""))
	case pic.View.Style.Colors == FusedLines:
		palette := pic.palette(pen.Theme)
		describe := pic.View.Describer(pic.Info)
		ends(describe(palette.low), describe(palette.high))
	default:
		pen.RowLabels(rows, pic.rowName)
	}
}
