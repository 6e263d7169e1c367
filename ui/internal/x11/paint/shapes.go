package paint

import (
	"image"
	"image/color"
	"math"
)

// A box is a rectangle with round corners and a border that lies inside it.
type box struct {
	rect         image.Rectangle
	fill, stroke color.RGBA
	border       int
	radii        [4]float32 // by corner
}

// The corners of a box.
const (
	topLeft = iota
	topRight
	bottomLeft
	bottomRight
)

func (b box) item() item {
	if b.stroke.A == 0 {
		b.border = 0
	}
	maxRadius := float32(min(b.rect.Dx(), b.rect.Dy())) / 2
	for i, r := range b.radii {
		b.radii[i] = max(0, min(r, maxRadius))
	}
	switch {
	case b.border == 0 && b.fill.A == 0:
		return item{}
	case b.border == 0 && b.radii == [4]float32{}:
		return item{flat(b.fill), b.rect}
	}
	return item{b, b.rect}
}

// draw fills the middle at once, and shades the rim pixel by pixel.
func (b box) draw(dst *image.RGBA) {
	largest := max(b.radii[topLeft], b.radii[topRight], b.radii[bottomLeft], b.radii[bottomRight])
	rim := max(b.border, int(largest)+1)
	middle := b.rect.Inset(rim).Intersect(dst.Rect)
	if !middle.Empty() && b.fill.A != 0 {
		flat(b.fill).draw(dst.SubImage(middle).(*image.RGBA))
	}
	for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
		for x := dst.Rect.Min.X; x < dst.Rect.Max.X; x++ {
			if image.Pt(x, y).In(middle) {
				x = middle.Max.X - 1
				continue
			}
			depth := b.depth(x, y)
			outer := coverage(depth)
			blend(dst, x, y, b.fill, outer)
			blend(dst, x, y, b.stroke, outer-coverage(depth-float32(b.border)))
		}
	}
}

// depth returns how far inside the outline the centre of a pixel lies.
func (b box) depth(x, y int) float32 {
	left, right := x-b.rect.Min.X, b.rect.Max.X-1-x
	top, bottom := y-b.rect.Min.Y, b.rect.Max.Y-1-y
	nearest := topLeft
	switch {
	case right < left && bottom < top:
		nearest = bottomRight
	case right < left:
		nearest = topRight
	case bottom < top:
		nearest = bottomLeft
	}
	r := b.radii[nearest]
	fx, fy := float32(min(left, right))+0.5, float32(min(top, bottom))+0.5
	if fx < r && fy < r {
		return r - hypot(r-fx, r-fy)
	}
	return min(fx, fy)
}

// A segment is a slanted line.
type segment struct {
	from, to image.Point
	width    int
	ink      color.RGBA
}

func (s segment) draw(dst *image.RGBA) {
	dx, dy := float32(s.to.X-s.from.X), float32(s.to.Y-s.from.Y)
	length := hypot(dx, dy)
	half := float32(s.width) / 2
	reach := (half + 1) * length / max(dy, -dy) // how far along a row the ink extends from the line's centre
	for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
		py := float32(y - s.from.Y)
		cross := float32(s.from.X) + py*dx/dy
		first := max(dst.Rect.Min.X, int(cross-reach))
		end := min(dst.Rect.Max.X, int(cross+reach)+1)
		for x := first; x < end; x++ {
			px := float32(x - s.from.X)
			// The point of the segment that is nearest to the pixel lies at t, from 0 to 1.
			t := max(0, min(1, (px*dx+py*dy)/(length*length)))
			blend(dst, x, y, s.ink, coverage(half-hypot(px-t*dx, py-t*dy)))
		}
	}
}

// coverage returns how much of a pixel a shape covers, from 0 to 255, given the depth of its centre.
func coverage(depth float32) uint32 { return uint32(255 * max(0, min(1, depth+0.5))) }

func hypot(x, y float32) float32 { return float32(math.Sqrt(float64(x*x + y*y))) }

// blend lays c over a pixel of an opaque image, covering cover/255 of it.
func blend(dst *image.RGBA, x, y int, c color.RGBA, cover uint32) {
	if cover == 0 || c.A == 0 {
		return
	}
	px := dst.Pix[dst.PixOffset(x, y):]
	keep := 255 - cover*uint32(c.A)/255
	for i, v := range [3]uint8{c.R, c.G, c.B} {
		px[i] = uint8(min(255, (uint32(v)*cover+uint32(px[i])*keep)/255))
	}
}
