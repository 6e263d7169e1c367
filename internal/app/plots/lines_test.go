package plots

import (
	"bytes"
	"image"
	"math"
	"testing"

	"github.com/prvlens/prvlens/internal/base/ink"
)

func TestLinesTakeAnyNumbers(t *testing.T) {
	paint := func(numbers []float64, line Line) []byte {
		line.Numbers = numbers
		pixels, err := ink.Page{Size: image.Pt(300, 200), Theme: ink.Light}.Image(func(pen ink.Pen) error {
			Lines(0, []Line{line}).Paint(pen)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		return pixels.Pix
	}
	for _, numbers := range [][]float64{
		{7}, {0, 0}, {1, 1 + 1e-15}, {6.9e-310, 0}, {-1e299, 1e299}, {math.NaN(), 1, math.Inf(1), math.MaxFloat64, 2},
	} {
		if bytes.Equal(paint(numbers, Line{Color: ink.Light.Accent}), paint(numbers, Line{Color: ink.Light.Warning})) {
			t.Errorf("nothing of %v is drawn", numbers)
		}
	}
	if runs := finiteRuns(0, []float64{math.NaN()}); runs != nil || len(paint([]float64{math.NaN()}, Line{})) == 0 {
		t.Errorf("no number gives the runs %v", runs)
	}
}
