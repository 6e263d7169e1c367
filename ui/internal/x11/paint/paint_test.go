package paint

import (
	"bytes"
	"image"
	"image/color"
	"math/rand/v2"
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/test"
)

var (
	screen = image.Pt(200, 150)
	red    = color.RGBA{R: 255, A: 255}
	blue   = color.RGBA{B: 255, A: 255}
	black  = color.RGBA{A: 255}
)

func place[T fyne.CanvasObject](o T, x, y, width, height float32) T {
	o.Move(fyne.NewPos(x, y))
	o.Resize(fyne.NewSize(width, height))
	return o
}

func TestRedrawingDamageEqualsRedrawingAll(t *testing.T) {
	test.NewTempApp(t)
	glass := color.NRGBA{G: 200, A: 100}
	tiny := image.NewRGBA(image.Rect(0, 0, 2, 2))
	tiny.SetRGBA(0, 0, red)
	root := container.NewWithoutLayout(
		canvas.NewRectangle(red), canvas.NewRectangle(glass), canvas.NewRectangle(glass),
		&canvas.Rectangle{FillColor: glass, StrokeColor: blue, StrokeWidth: 2, CornerRadius: 6},
		canvas.NewCircle(blue), canvas.NewLine(color.White), canvas.NewPolygon(5, glass),
		&canvas.Text{Text: "Ågj f", Color: color.White, TextSize: 14, TextStyle: fyne.TextStyle{Italic: true}},
		canvas.NewHorizontalGradient(red, glass), canvas.NewImageFromImage(tiny),
		container.NewScroll(canvas.NewText("clipped by its scroller", blue)),
	)
	for _, scale := range []float32{1, 1.5} {
		fonts := &Fonts{}
		random := rand.New(rand.NewPCG(1, 2))
		p := New(scale, fonts)
		for step := range 300 {
			i, j := random.IntN(len(root.Objects)), random.IntN(len(root.Objects))
			switch o := root.Objects[i]; random.IntN(6) {
			case 0:
				root.Objects[i], root.Objects[j] = root.Objects[j], o
			case 1:
				o.Hide()
			default:
				place(o, 160*random.Float32()-20, 120*random.Float32()-20, 80*random.Float32(), 60*random.Float32()).Show()
				p.Invalidate(o)
			}
			got, _ := p.Paint(screen, black, root)
			if want, _ := New(scale, fonts).Paint(screen, black, root); !bytes.Equal(got.Pix, want.Pix) {
				t.Fatalf("scale %v, step %d: stale pixels after changing a %T", scale, step, root.Objects[i])
			}
		}
	}
}

func TestCursorOverRaster(t *testing.T) {
	test.NewTempApp(t)
	calls := 0
	raster := place(canvas.NewRaster(func(w, h int) image.Image {
		calls++
		img := image.NewRGBA(image.Rect(0, 0, w, h))
		flat(blue).draw(img)
		return img
	}), 0, 0, 100, 50)
	cursor := place(canvas.NewRectangle(red), 10, 0, 1, 50)
	p := New(2, &Fonts{})
	p.Paint(screen, black, raster, cursor)

	cursor.Move(fyne.NewPos(30, 0))
	frame, damage := p.Paint(screen, black, raster, cursor)
	if want := []image.Rectangle{image.Rect(60, 0, 62, 100), image.Rect(20, 0, 22, 100)}; !slices.Equal(damage, want) || calls != 1 {
		t.Errorf("moving the cursor redrew %v with %d generator calls; want %v and 1", damage, calls, want)
	}
	if frame.RGBAAt(20, 5) != blue || frame.RGBAAt(60, 5) != red {
		t.Error("the cursor did not move")
	}
	if _, damage := p.Paint(screen, black, raster, cursor); damage != nil {
		t.Errorf("an unchanged frame redrew %v", damage)
	}
	p.Invalidate(raster)
	p.Paint(screen, black, raster, cursor)
	if calls != 2 {
		t.Errorf("%d generator calls after a refresh; want 2", calls)
	}
	p.Paint(screen, black)
	if len(p.pictures)+len(p.lastPictures) != 0 {
		t.Error("a picture outlived its object")
	}
}

func TestStretchedImageIsClipped(t *testing.T) {
	test.NewTempApp(t)
	src := image.NewRGBA(image.Rect(0, 0, 2, 1))
	src.SetRGBA(0, 0, red)
	src.SetRGBA(1, 0, blue)
	huge := place(&canvas.Image{Image: src, ScaleMode: canvas.ImageScalePixels}, -499950, 0, 1e6, 100)
	frame, _ := New(1, &Fonts{}).Paint(screen, black, place(container.NewClip(container.NewWithoutLayout(huge)), 0, 0, 100, 100))
	if got := []color.RGBA{frame.RGBAAt(49, 5), frame.RGBAAt(50, 5), frame.RGBAAt(100, 5)}; !slices.Equal(got, []color.RGBA{red, blue, black}) {
		t.Errorf("pixels = %v; want red, blue, black", got)
	}
}
