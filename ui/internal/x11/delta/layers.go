package delta

import (
	"cmp"
	"image"
	"image/color"
	"slices"
)

// maxIdleLines is how many lines a rectangle may grow without gaining a pixel.
const maxIdleLines = 12

// A layerID counts the layers of a frame from 1, so that new memory holds noLayer.
type layerID uint16

const noLayer layerID = 0

// layers holds the changed pixels of one frame.
type layers struct {
	list    []layer // in the order of their ids, until they are painted
	byKey   map[uint32]layerID
	pending []layerID // for each pixel, the layer that has yet to paint it
}

// A layer is the changed pixels that will be painted in one colour.
type layer struct {
	id        layerID
	colour    uint32
	low, high [3]uint8 // the range of each channel, in a layer of fringes
	area      int
	runs      []run
}

// layerFor returns the layer with a key, which it adds if need be.
func (ls *layers) layerFor(key uint32) *layer {
	id := ls.byKey[key]
	if id == noLayer {
		id = layerID(len(ls.list) + 1)
		ls.byKey[key] = id
		ls.list = append(ls.list, layer{id: id, colour: key, low: [3]uint8{255, 255, 255}})
	}
	return &ls.list[id-1]
}

// add puts a run in the layer with a key. stride is the width of the picture.
func (ls *layers) add(r run, key uint32, stride int) {
	l := ls.layerFor(key)
	if ofFringes := key&alphaBits == 0; ofFringes {
		l.widen(r.colour)
	}
	l.area += int(r.width)
	l.runs = append(l.runs, r)
	pending := ls.pending[int(r.Y)*stride+int(r.X):][:r.width]
	for i := range pending {
		pending[i] = l.id
	}
}

// widen keeps the colour of fringes midway between their extremes.
func (l *layer) widen(colour uint32) {
	l.colour = alphaBits
	for i := range l.low {
		v := uint8(colour >> (8 * i))
		l.low[i], l.high[i] = min(l.low[i], v), max(l.high[i], v)
		middle := (uint32(l.low[i]) + uint32(l.high[i])) / 2
		l.colour |= middle << (8 * i)
	}
}

// paint returns the fills that give the pending pixels their colours in goal, and leaves ls empty.
func (ls *layers) paint(goal *image.RGBA) (fills []Fill) {
	slices.SortStableFunc(ls.list, func(a, b layer) int { return cmp.Compare(b.area, a.area) })
	for _, l := range ls.list {
		b := brush{layer: l, pending: ls.pending, goal: goal.Pix, size: goal.Rect.Size()}
		fills = append(fills, b.fill())
	}
	ls.list = nil
	clear(ls.byKey)
	return fills
}

// A brush paints one layer.
type brush struct {
	layer
	pending []layerID
	goal    []byte
	size    image.Point
}

func (b *brush) fill() Fill {
	f := Fill{Colour: color.RGBA{R: byte(b.colour), G: byte(b.colour >> 8), B: byte(b.colour >> 16), A: 255}}
	for _, r := range b.runs {
		y := int(r.Y)
		for x := int(r.X); x < int(r.X+r.width); x++ {
			if b.pending[y*b.size.X+x] != b.id {
				continue
			}
			box, gain := b.grow(x, y)
			if gain*pointCost < rectCost {
				f.Points = append(f.Points, Point{int16(x), int16(y)})
			} else {
				f.Rects = append(f.Rects, Rect{X: int16(x), Y: int16(y), Width: uint16(box.X), Height: uint16(box.Y)})
			}
			b.markPainted(x, y, box)
		}
	}
	// A few points are not worth a request of their own.
	if len(f.Rects) > 0 && len(f.Points)*(rectCost-pointCost) <= listCost {
		for _, p := range f.Points {
			f.Rects = append(f.Rects, Rect{X: p.X, Y: p.Y, Width: 1, Height: 1})
		}
		f.Points = nil
	}
	return f
}

// An axis is a direction in which a rectangle grows.
type axis struct {
	step int // the distance in memory from one pixel to the next
	room int // the pixels up to the edge of the picture
}

// grow returns the size of a rectangle from x, y, and how many pending pixels it paints.
// It tries across and then down, and down and then across.
func (b *brush) grow(x, y int) (size image.Point, gain int) {
	corner := y*b.size.X + x
	across := axis{step: 1, room: b.size.X - x}
	down := axis{step: b.size.X, room: b.size.Y - y}

	width, _ := b.extend(corner, across, down, 1)
	height, gain := b.extend(corner, down, across, width)
	if tall, _ := b.extend(corner, down, across, 1); tall > height {
		if narrow, otherGain := b.extend(corner, across, down, tall); otherGain > gain {
			return image.Pt(narrow, tall), otherGain
		}
	}
	return image.Pt(width, height), gain
}

// extend grows a rectangle forward from a corner, by lines of length pixels that run sideways.
// It stops at a pixel that is finished and of another colour. It returns how many
// lines are worth taking, and how many pending pixels they paint.
func (b *brush) extend(corner int, forward, sideways axis, length int) (lines, gain int) {
	for n := 0; n < forward.room && n < lines+maxIdleLines; n++ {
		own := 0
		p := corner + n*forward.step
		for range length {
			if id := b.pending[p]; id == b.id {
				own++
			} else if id == noLayer && pixel(b.goal, p) != b.colour {
				return lines, gain
			}
			p += sideways.step
		}
		if own > 0 {
			lines = n + 1
			gain += own
		}
	}
	return lines, gain
}

// markPainted records that the layer's pixels in a rectangle are painted.
func (b *brush) markPainted(x, y int, size image.Point) {
	for line := range size.Y {
		pending := b.pending[(y+line)*b.size.X+x:][:size.X]
		for i, id := range pending {
			if id == b.id {
				pending[i] = noLayer
			}
		}
	}
}
