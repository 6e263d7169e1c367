package timeline

import (
	"image"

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
	return max(font.Px(72), font.LabelWidth(pic.View.NumRows(pic.Info), pic.rowName))
}

func (pic *Picture) rowName(position int) string {
	return pic.View.RowLabel(pic.Info, pic.View.Row(position))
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
	case pic.View.Style.Colors == FusedLines, pic.View.Style.Colors.showsHeights() && rows == 1:
		pic.valueAxis(pen)
	case pic.View.Style.Colors.showsHeights() && pen.Area.Dy()/rows >= 3*pen.LineHeight():
		pen.RowLabels(rows, pic.rowName)
		palette := pic.palette(pen.Theme)
		describe := pic.View.Describer(pic.Info)
		whole := plot{Pen: pen}
		for row := range rows {
			lane := pen.In(whole.bar(row, rows))
			right := lane.Area.Max.X - pen.Px(8)
			lane.TextBefore(right, lane.Area.Min.Y+pen.LineHeight()/2, pen.Theme.Faint, pen.Fit(describe(palette.high), right-lane.Area.Min.X))
			lane.TextBefore(right, lane.Area.Max.Y-pen.LineHeight()/2, pen.Theme.Faint, pen.Fit(describe(palette.low), right-lane.Area.Min.X))
		}
	default:
		pen.RowLabels(rows, pic.rowName)
	}
}

// valueAxis paints the scale of a plot of lines or dots that has one lane.
func (pic *Picture) valueAxis(pen ink.Pen) {
	if pic.Legend == nil {
		return
	}
	pl := plot{Pen: pen, palette: pic.palette(pen.Theme)}
	lane := pen.Area
	if pic.View.Style.Colors != FusedLines {
		lane = pl.bar(0, 1)
	}
	describe := pic.View.Describer(pic.Info)
	half := pen.LineHeight() / 2
	free := pen.Area.Max.Y + 1 // the top of the label below
	for _, value := range pl.palette.ticks(lane.Dy() / (2 * pen.LineHeight())) {
		y := pl.y(lane, value, pen.Px(1))
		middle := max(pen.Area.Min.Y+half, min(y, pen.Area.Max.Y-half))
		if middle+half > free+pen.Px(2) {
			continue
		}
		pen.Fill(image.Rect(lane.Max.X-pen.Px(4), y, lane.Max.X, y+pen.Px(1)), pen.Theme.Faint)
		pen.TextBefore(lane.Max.X-pen.Px(8), middle, pen.Theme.Text, pen.Fit(describe(value), lane.Dx()-pen.Px(12)))
		free = middle - half
	}
}

// ticks returns up to about so many round values of the scale, ascending, or else its ends.
func (p *palette) ticks(limit int) []float64 {
	if values := ink.RoundValues(p.low, p.high, false, limit); len(values) >= 2 {
		return values
	}
	return []float64{p.low, p.high}
}
