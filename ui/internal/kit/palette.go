package kit

import (
	"image"
	"image/color"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/base/ink"
)

var hues = []uint32{0xe5342b, 0xf58220, 0xf7d117, 0x9ccc28, 0x22a846, 0x14b8a6, 0x22aee6, 0x2457e6, 0x7c3aed, 0xd431b8, 0x96613a, 0x808590}

// NewPalette returns a grid of colours to click: each hue light, full and dark.
func NewPalette(pick func(color.RGBA)) *Surface {
	const shades = 3
	var cell image.Point
	at := func(column, row int) color.RGBA {
		hue := ink.RGB(hues[min(column, len(hues)-1)])
		light := ink.Mix(hue, ink.RGB(0xffffff), 0.5)
		dark := ink.Mix(hue, ink.RGB(0), 0.4)
		all := [shades]color.RGBA{light, hue, dark}
		return all[min(row, shades-1)]
	}
	s := NewSurface(func(pen ink.Pen) {
		cell = image.Pt(max(1, pen.Area.Dx()/len(hues)), max(1, pen.Area.Dy()/shades))
		for column := range hues {
			for row := range shades {
				corner := image.Pt(column*cell.X, row*cell.Y)
				area := image.Rectangle{Min: corner, Max: corner.Add(cell)}
				pen.Fill(area.Inset(pen.Px(1)), at(column, row))
			}
		}
	})
	s.Least = fyne.NewSize(0, shades*LineHeight)
	s.OnClick = func(p image.Point) { pick(at(p.X/cell.X, p.Y/cell.Y)) }
	return s
}
