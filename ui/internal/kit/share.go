package kit

import (
	"image"
	"image/color"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// ShareBar paints a part of an area's width, from the left.
func ShareBar(pen ink.Pen, area image.Rectangle, share float64, c color.RGBA) {
	if share > 0 {
		area.Max.X = area.Min.X + max(1, int(min(1, share)*float64(area.Dx())))
		pen.Fill(area, c)
	}
}
