package ink

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
)

// A vectorSurface is a surface that can also hold a bitmap.
type vectorSurface interface {
	surface
	bitmap(r image.Rectangle, asPNG []byte)
}

// maxRuns is the most rectangles into which the stripes of one plot are turned.
// More of them make a file that viewers take seconds to show, so they go as a bitmap.
const maxRuns = 6000

// A batcher gathers stripes that follow one another, and passes all else on.
type batcher struct {
	out     vectorSurface
	pending []stripes
	runs    int
}

type stripes struct {
	area   image.Rectangle
	colors []color.RGBA
}

func (b *batcher) stripes(r image.Rectangle, colors []color.RGBA) {
	eachRun(r, colors, func(image.Rectangle, color.RGBA) { b.runs++ })
	b.pending = append(b.pending, stripes{r, append([]color.RGBA(nil), colors[:r.Dx()]...)})
}

func (b *batcher) flush() {
	if b.runs > maxRuns {
		b.flushBitmap()
	} else {
		for _, s := range b.pending {
			b.out.stripes(s.area, s.colors)
		}
	}
	b.pending = nil
	b.runs = 0
}

func (b *batcher) flushBitmap() {
	var area image.Rectangle
	for _, s := range b.pending {
		area = area.Union(s.area)
	}
	img := image.NewRGBA(area)
	for _, s := range b.pending {
		raster{img}.stripes(s.area, s.colors)
	}
	var data bytes.Buffer
	_ = png.Encode(&data, img) // A buffer takes any image.
	b.out.bitmap(area, data.Bytes())
}

func (b *batcher) fill(r image.Rectangle, c color.RGBA) {
	b.flush()
	b.out.fill(r, c)
}

func (b *batcher) line(area image.Rectangle, s Segment, thickness float64, c color.RGBA, opacity float64) {
	b.flush()
	b.out.line(area, s, thickness, c, opacity)
}

func (b *batcher) text(area image.Rectangle, x, baseline int, c color.RGBA, f *Font, text string) {
	b.flush()
	b.out.text(area, x, baseline, c, f, text)
}

// paintOn has paint draw on a vector surface.
func paintOn(out vectorSurface, p Pen, paint func(Pen) error) error {
	b := &batcher{out: out}
	p.surface = b
	defer b.flush()
	return paint(p)
}
