package glyph

import (
	"image"
	"image/color"
	"math"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"
)

func textFont(t *testing.T) *Font {
	f, err := Parse(theme.DefaultTextFont().Content())
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestMeasuresAgreeWithFyne(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(theme.DefaultTheme())
	f := textFont(t)
	for _, text := range []string{"", "MPI_Waitall", "412.08 µs", "AVATAR To", "Δt … Größe"} {
		want := fyne.MeasureText(text, 14, fyne.TextStyle{})
		width, ok := f.Width(text)
		if !ok || math.Abs(float64(14*width-want.Width)) > 0.5 || math.Abs(float64(14*f.Height-want.Height)) > 0.1 {
			t.Errorf("%q is %v by %v (%v); Fyne says %v", text, 14*width, 14*f.Height, ok, want)
		}
	}
}

func TestComplexTextIsDeclined(t *testing.T) {
	f := textFont(t)
	for _, text := range []string{"a\tb", "e\u0301", "مرحبا", "😀"} {
		if _, ok := f.Width(text); ok {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestFlatEdgesAreSharp(t *testing.T) {
	f := textFont(t)
	for _, size := range []float32{13, 14, 17.5, 28} {
		img := image.NewRGBA(image.Rect(0, 0, 40, 40))
		f.Draw(img, "T", image.Pt(2, 30), size, color.RGBA{A: 255})
		top := topCoverage(img, 2+int(size/8))
		if top < 230 {
			t.Errorf("at size %v the top of T has coverage %d", size, top)
		}
	}
}

// topCoverage returns the alpha of the first painted pixel of a column, or 0.
func topCoverage(img *image.RGBA, x int) uint8 {
	for y := range img.Rect.Dy() {
		if a := img.RGBAAt(x, y).A; a != 0 {
			return a
		}
	}
	return 0
}
