package pane

import (
	"image"
	"image/color"

	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// An axis converts between times and the pixels of a plot.
type axis struct {
	trace.Span
	plot image.Rectangle
}

// part returns how far across the plot a pixel lies, from 0 to 1.
func (a axis) part(x int) float64 {
	part := float64(x-a.plot.Min.X) / float64(max(1, a.plot.Dx()))
	return max(0, min(part, 1))
}

func (a axis) time(x int) int64 { return model.TimeAt(a.Span, a.part(x)) }

// between returns the time from one pixel to another, which is never empty.
func (a axis) between(x0, x1 int) trace.Span {
	from := min(a.time(min(x0, x1)), a.To-1)
	to := max(a.time(max(x0, x1)), from+1)
	return trace.Span{From: from, To: to}
}

func (a axis) x(t int64) int {
	part := float64(t-a.From) / float64(max(1, a.Duration()))
	part = max(-1, min(part, 2)) // a time far outside the plot must not overflow an int
	return a.plot.Min.X + int(part*float64(a.plot.Dx()))
}

// area returns the part of the plot that a span covers, at least one pixel wide.
func (a axis) area(s trace.Span) image.Rectangle {
	left := a.x(s.From)
	right := max(left+1, a.x(s.To))
	return image.Rect(left, a.plot.Min.Y, right, a.plot.Max.Y).Intersect(a.plot)
}

// outline returns the boxes that surround an area: above, below, left and right.
func outline(area image.Rectangle, thickness int, c color.RGBA) []kit.Box {
	if area.Empty() {
		return nil
	}
	outer := area.Inset(-thickness)
	fill := kit.Veil(c, 1)
	return []kit.Box{
		{Area: image.Rect(outer.Min.X, outer.Min.Y, outer.Max.X, area.Min.Y), Fill: fill},
		{Area: image.Rect(outer.Min.X, area.Max.Y, outer.Max.X, outer.Max.Y), Fill: fill},
		{Area: image.Rect(outer.Min.X, outer.Min.Y, area.Min.X, outer.Max.Y), Fill: fill},
		{Area: image.Rect(area.Max.X, outer.Min.Y, outer.Max.X, outer.Max.Y), Fill: fill},
	}
}

// band returns the boxes that mark a chosen area.
func band(area image.Rectangle, thickness int) []kit.Box {
	accent := kit.Colors().Accent
	return append(outline(area, thickness, accent), kit.Box{Area: area, Fill: kit.Veil(accent, 0.22)})
}
