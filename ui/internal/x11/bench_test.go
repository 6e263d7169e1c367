package x11

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"testing"

	"fyne.io/fyne/v2"
	shapes "fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/ui/internal/x11/delta"
)

// BenchmarkFrame times layout, painting and encoding in a window of 1400 by 800.
func BenchmarkFrame(b *testing.B) {
	bars := image.NewRGBA(image.Rect(0, 0, 2000, 800))
	for y := 0; y < 800; y += 12 {
		for x := 0; x < 2000; x += 3 + rand.IntN(40) {
			shade := color.RGBA{G: uint8(30 * rand.IntN(8)), A: 255}
			draw.Draw(bars, image.Rect(x, y, x+43, y+11), image.NewUniform(shade), image.Point{}, draw.Src)
		}
	}
	app := NewHeadless(1)
	step := 0
	timeline := shapes.NewRaster(func(w, h int) image.Image {
		return bars.SubImage(image.Rect(0, 0, w, h).Add(image.Pt(4*step%600, 0)))
	})
	table := widget.NewTable(func() (int, int) { return 1e5, 200 },
		func() fyne.CanvasObject { return widget.NewLabel("00000.00") },
		func(id widget.TableCellID, o fyne.CanvasObject) {
			o.(*widget.Label).SetText(fmt.Sprint(id.Row*7919 + id.Col))
		})
	status := widget.NewLabel("")
	w := show(app, container.NewBorder(nil, status, nil, nil, container.NewVSplit(timeline, table))).(*window)
	w.Resize(fyne.NewSize(1400, 800))
	encoder := delta.NewEncoder(4)
	encoder.Resize(w.canvas.pixels, background())
	encoder.Encode(w.canvas.paint())

	run := func(name string, change func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				step++
				change()
				encoder.Encode(w.canvas.paint())
			}
		})
	}
	run("label", func() { status.SetText(fmt.Sprint(step)) })
	run("pan", timeline.Refresh)
	run("scroll", func() { table.ScrollToOffset(fyne.NewPos(0, float32(25*(step%1e4)))) })
}
