package x11

import (
	"image"
	"image/color"
	"testing"

	"fyne.io/fyne/v2"
	shapes "fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

var (
	red  = color.RGBA{R: 255, A: 255}
	blue = color.RGBA{B: 255, A: 255}
)

func TestSeveralWindows(t *testing.T) {
	app := NewHeadless(1)
	hidden := shapes.NewRectangle(red)
	hidden.Hide()
	choice := widget.NewSelect([]string{"Thread", "Task"}, nil)
	first := show(app, container.NewBorder(choice, nil, nil, nil, hidden))
	second := show(app, widget.NewLabel("second"))
	if app.Driver().CanvasForObject(choice) != first.Canvas() {
		t.Error("an object of the first window was placed in another")
	}

	u := app.User(first)
	app.Drain()
	hidden.Show()
	hidden.Refresh()
	if !first.(*window).wantsFrame() || u.Capture().RGBAAt(200, 200) != red {
		t.Error("an object shown for the first time was not painted")
	}
	u.Click(u.Centre(choice))
	u.Click(find(t, u, "Task"))
	if choice.Selected != "Task" {
		t.Errorf("selected %q", choice.Selected)
	}

	var l log
	first.SetCloseIntercept(func() { l.add("asked") })
	second.SetOnClosed(func() { l.add("closed") })
	u.Close()
	app.User(second).Close()
	l.expect(t, "asked; closed")
	if app.Stopped() {
		t.Error("stopped with a window open")
	}
	first.Close()
	if !app.Stopped() || len(app.driver.owners) != 0 {
		t.Errorf("after the last window: stopped = %v, %d objects remembered", app.Stopped(), len(app.driver.owners))
	}
}

func TestGrowingWidgetMovesItsNeighbour(t *testing.T) {
	app := NewHeadless(1)
	left, right := widget.NewLabel("a"), widget.NewLabel("b")
	w := show(app, container.NewHBox(left, right))
	app.Drain()
	left.SetText("a label that is a good deal wider than the window it was first shown in")
	app.Drain()
	if right.Position().X < left.MinSize().Width || w.Canvas().Size().Width < right.Position().X+right.Size().Width {
		t.Errorf("label %v, neighbour at %v, window %v", left.MinSize(), right.Position(), w.Canvas().Size())
	}
}

func TestRasterRefreshedByAWorker(t *testing.T) {
	app := NewHeadless(2)
	var img *image.RGBA
	raster := shapes.NewRaster(func(w, h int) image.Image {
		if img == nil {
			img = image.NewRGBA(image.Rect(0, 0, w, h))
		}
		return img
	})
	u := app.User(show(app, raster))
	app.Drain()
	if img.Rect.Size() != image.Pt(800, 600) {
		t.Fatalf("the generator was asked for %v", img.Rect.Size())
	}

	const calls = 10000
	ran := 0
	queued := make(chan struct{})
	go func() {
		defer close(queued)
		for range calls {
			fyne.Do(func() {
				ran++
				img.SetRGBA(799, 599, blue)
				raster.Refresh()
			})
		}
	}()
	<-queued // Nobody is draining, so a bounded queue would hang here.
	if !app.Await(func() bool { return ran == calls }) || u.Capture().RGBAAt(799, 599) != blue {
		t.Errorf("%d calls ran, and the pixel is %v", ran, u.Capture().RGBAAt(799, 599))
	}
}

func TestSetTheme(t *testing.T) {
	app := NewHeadless(1)
	button := widget.NewButton("", nil)
	u := app.User(show(app, square(button)))
	app.Drain()
	notified := false
	app.Settings().AddListener(func(fyne.Settings) { notified = true })
	app.Settings().SetTheme(test.Theme())
	img := u.Capture()
	for at, name := range map[image.Point]fyne.ThemeColorName{{5, 5}: theme.ColorNameBackground, {150, 150}: theme.ColorNameButton} {
		if got, want := img.At(at.X, at.Y), color.RGBAModel.Convert(test.Theme().Color(name, theme.VariantDark)); got != want {
			t.Errorf("%s = %v; want %v", name, got, want)
		}
	}
	if !notified {
		t.Error("the listener was not called")
	}
}

func TestChooseScale(t *testing.T) {
	for _, c := range []struct {
		env       string
		dpi, want float32
	}{
		{"", 0, 1},
		{"", 72, 1},
		{"", 144, 1.5},
		{"auto", 190, 2},
		{"1.3", 192, 1.3},
		{"-1", 0, 1},
		{"NaN", 0, 1},
		{"1000", 0, 4},
	} {
		if got := chooseScale(c.env, c.dpi); got != c.want {
			t.Errorf("FYNE_SCALE=%s at %v dpi: %v; want %v", c.env, c.dpi, got, c.want)
		}
	}
}

func TestRareShapes(t *testing.T) {
	line := shapes.NewLine(red)
	line.StrokeWidth = 4
	for _, c := range []struct {
		shape   fyne.CanvasObject
		in, out image.Point
	}{
		{line, image.Pt(150, 150), image.Pt(160, 140)},
		{shapes.NewPolygon(3, red), image.Pt(150, 150), image.Pt(105, 105)},
		{shapes.NewPieArc(0, 90, red), image.Pt(170, 130), image.Pt(130, 170)},
	} {
		for _, scale := range []int{1, 2} {
			app := NewHeadless(float32(scale))
			frame := app.User(show(app, square(c.shape))).Capture()
			if in, out := c.in.Mul(scale), c.out.Mul(scale); frame.RGBAAt(in.X, in.Y) != red || frame.RGBAAt(out.X, out.Y) != background() {
				t.Errorf("a %T at scale %d has %v inside and %v outside", c.shape, scale, frame.At(in.X, in.Y), frame.At(out.X, out.Y))
			}
		}
	}
}

type redButtons struct{ fyne.Theme }

func (r redButtons) Color(name fyne.ThemeColorName, v fyne.ThemeVariant) color.Color {
	if name == theme.ColorNameButton {
		return red
	}
	return r.Theme.Color(name, v)
}

func TestThemeOverride(t *testing.T) {
	app := NewHeadless(1)
	themed := container.NewThemeOverride(widget.NewButton("", nil), redButtons{theme.DefaultTheme()})
	frame := app.User(show(app, container.NewGridWithColumns(2, themed, widget.NewButton("", nil)))).Capture()
	if left, right := frame.RGBAAt(100, 150), frame.RGBAAt(300, 150); left != red || right == red {
		t.Errorf("the buttons are %v and %v; want only the first red", left, right)
	}
}
