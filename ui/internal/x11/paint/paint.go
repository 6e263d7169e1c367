// Package paint draws Fyne objects into an image, redrawing only what changed.
//
// Widgets do not say which pixels a Refresh affects, and most refreshes affect
// none. So each frame flattens the tree to a list of items: plain values that
// fix their pixels completely. Items found in both the last list and this one,
// in the same order, are unchanged. The bounds of all others are the damage,
// which is cleared and drawn again from the list.
//
// The pixels of rasters and images are too many to compare. An item points to a
// picture instead, and a Refresh gives the object a new one.
package paint

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/ui/internal/x11/scene"
)

// A Painter draws the successive frames of one canvas.
type Painter struct {
	scale       float32
	fonts       *Fonts
	frame       *image.RGBA
	items, last []item       // the lists of this frame and of the last
	index       map[item]int // scratch space of diff
	// pictures holds only this frame's pictures, so a picture is dropped when its object leaves the screen.
	pictures, lastPictures map[fyne.CanvasObject]*picture
}

// An item is a shape and the pixels it may touch.
type item struct {
	shape  shape
	bounds image.Rectangle
}

// A shape is a comparable value that can draw the part of itself within dst.
type shape interface{ draw(dst *image.RGBA) }

// New returns a Painter that draws scale pixels to a Fyne unit.
func New(scale float32, fonts *Fonts) *Painter {
	return &Painter{
		scale:        scale,
		fonts:        fonts,
		frame:        &image.RGBA{},
		index:        map[item]int{},
		pictures:     map[fyne.CanvasObject]*picture{},
		lastPictures: map[fyne.CanvasObject]*picture{},
	}
}

// Pixels converts a coordinate, rounding up as Fyne does, but not for a rounding error.
func Pixels(v, scale float32) int { return int(math.Ceil(float64(v*scale) - 1e-3)) }

// Invalidate notes that the pixels of o may have changed.
func (p *Painter) Invalidate(o fyne.CanvasObject) { delete(p.pictures, o) }

// Paint returns the frame, valid until the next call, and the areas that were redrawn.
func (p *Painter) Paint(size image.Point, background color.Color, roots ...fyne.CanvasObject) (*image.RGBA, []image.Rectangle) {
	if p.frame.Rect.Size() != size {
		p.frame = image.NewRGBA(image.Rectangle{Max: size})
		p.items = nil
	}
	p.items, p.last = p.last[:0], p.items
	p.pictures, p.lastPictures = p.lastPictures, p.pictures

	base := rgba(background)
	base.A = 255
	p.items = append(p.items, item{flat(base), p.frame.Rect})
	for n := range scene.Visible(roots...) {
		p.flatten(n)
	}
	clear(p.lastPictures)

	damage := p.diff()
	clear(p.last)
	for _, area := range damage {
		for _, it := range p.items {
			if r := it.bounds.Intersect(area); !r.Empty() {
				it.shape.draw(p.frame.SubImage(r).(*image.RGBA))
			}
		}
	}
	return p.frame, damage
}

// diff returns the bounds of the items outside a common subsequence of both lists.
func (p *Painter) diff() (damage []image.Rectangle) {
	was, now := p.last, p.items
	for len(was) > 0 && len(now) > 0 && was[0] == now[0] {
		was, now = was[1:], now[1:]
	}
	for len(was) > 0 && len(now) > 0 && was[len(was)-1] == now[len(now)-1] {
		was, now = was[:len(was)-1], now[:len(now)-1]
	}
	defer clear(p.index)
	for i, it := range was {
		p.index[it] = i
	}
	next := 0
	for _, it := range now {
		i, ok := p.index[it]
		if !ok || i < next {
			damage = addDamage(damage, it.bounds)
			continue
		}
		for _, gone := range was[next:i] {
			damage = addDamage(damage, gone.bounds)
		}
		next = i + 1
	}
	for _, gone := range was[next:] {
		damage = addDamage(damage, gone.bounds)
	}
	return damage
}

// addDamage adds r to a short list of disjoint rectangles.
func addDamage(damage []image.Rectangle, r image.Rectangle) []image.Rectangle {
	const maxRects = 12
	for i := 0; i < len(damage); {
		d := damage[i]
		switch {
		case r.In(d):
			return damage
		case r.Overlaps(d) || len(damage) == maxRects:
			// The union may overlap a rectangle that r did not, so the search starts again.
			r = r.Union(d)
			damage[i] = damage[len(damage)-1]
			damage = damage[:len(damage)-1]
			i = 0
		default:
			i++
		}
	}
	return append(damage, r)
}

// flat is a colour that fills its item's bounds.
type flat color.RGBA

func (f flat) draw(dst *image.RGBA) {
	op := draw.Over
	if f.A == 255 {
		op = draw.Src
	}
	draw.Draw(dst, dst.Rect, image.NewUniform(color.RGBA(f)), image.Point{}, op)
}

func rgba(c color.Color) color.RGBA {
	if c == nil {
		return color.RGBA{}
	}
	r, g, b, a := c.RGBA()
	// A color.RGBA is often given a low alpha without being premultiplied.
	channel := func(v uint32) uint8 { return uint8(min(v, a) >> 8) }
	return color.RGBA{R: channel(r), G: channel(g), B: channel(b), A: channel(a)}
}
