package delta

import (
	"cmp"
	"image"
	"image/color"
	"slices"
)

// reach is how many lines a rectangle grows in vain before it gives up.
const reach = 12

// layers holds the changed pixels of one frame.
type layers struct {
	list  []layer
	byKey map[uint32]uint16 // 1 + an index of list
	owed  []uint16          // for each pixel, the id of the layer that has yet to paint it, or 0
}

type layer struct {
	id        uint16
	colour    uint32
	low, high [3]uint8 // the range of each channel, in a layer of fringes
	area      int
	runs      []run
}

func (ls *layers) add(r run, key uint32, stride int) {
	id := ls.byKey[key]
	if id == 0 {
		id = uint16(len(ls.list) + 1)
		ls.byKey[key] = id
		ls.list = append(ls.list, layer{id: id, colour: key, low: [3]uint8{255, 255, 255}})
	}
	l := &ls.list[id-1]
	if key>>24 == 0 {
		l.widen(r.colour)
	}
	l.area += int(r.width)
	l.runs = append(l.runs, r)
	owed := ls.owed[int(r.Y)*stride+int(r.X):][:r.width]
	for i := range owed {
		owed[i] = id
	}
}

// widen keeps the colour of fringes midway between their extremes.
func (l *layer) widen(colour uint32) {
	l.colour = 0xff << 24
	for i := range l.low {
		v := uint8(colour >> (8 * i))
		l.low[i], l.high[i] = min(l.low[i], v), max(l.high[i], v)
		l.colour |= (uint32(l.low[i]) + uint32(l.high[i])) / 2 << (8 * i)
	}
}

// paint covers all that is owed to goal, and leaves ls empty.
func (ls *layers) paint(goal *image.RGBA) (fills []Fill) {
	slices.SortStableFunc(ls.list, func(a, b layer) int { return cmp.Compare(b.area, a.area) })
	for _, l := range ls.list {
		fills = append(fills, brush{l, ls.owed, goal.Pix, goal.Rect.Size()}.fill())
	}
	ls.list = nil
	clear(ls.byKey)
	return fills
}

// A brush paints one layer.
type brush struct {
	layer
	owed []uint16
	goal []byte
	size image.Point
}

func (b brush) fill() Fill {
	f := Fill{Colour: color.RGBA{byte(b.colour), byte(b.colour >> 8), byte(b.colour >> 16), 255}}
	for _, r := range b.runs {
		for x, y := int(r.X), int(r.Y); x < int(r.X+r.width); x++ {
			if b.owed[y*b.size.X+x] != b.id {
				continue
			}
			box, gain := b.grow(x, y)
			if gain*pointCost < rectCost {
				f.Points = append(f.Points, Point{int16(x), int16(y)})
			} else {
				f.Rects = append(f.Rects, Rect{int16(x), int16(y), uint16(box.X), uint16(box.Y)})
			}
			b.settle(x, y, box)
		}
	}
	// A few points are not worth a request of their own.
	if len(f.Rects) > 0 && len(f.Points)*(rectCost-pointCost) <= listCost {
		for _, p := range f.Points {
			f.Rects = append(f.Rects, Rect{p.X, p.Y, 1, 1})
		}
		f.Points = nil
	}
	return f
}

// grow returns the size of a rectangle from x, y, and how many owed pixels it paints.
// It tries across and then down, and down and then across.
func (b *brush) grow(x, y int) (size image.Point, gain int) {
	at, room, down := y*b.size.X+x, b.size.Sub(image.Pt(x, y)), b.size.X
	width, _ := b.extend(at, 1, room.X, down, 1)
	height, gain := b.extend(at, down, room.Y, 1, width)
	size = image.Pt(width, height)
	if tall, _ := b.extend(at, down, room.Y, 1, 1); tall > height {
		if narrow, more := b.extend(at, 1, room.X, down, tall); more > gain {
			return image.Pt(narrow, tall), more
		}
	}
	return size, gain
}

// extend adds up to room lines, step apart, of length pixels that lie along apart.
// It stops at a pixel that is finished and of another colour.
func (b *brush) extend(at, step, room, along, length int) (lines, gain int) {
	for n := 0; n < room && n < lines+reach; n++ {
		own := 0
		for i, p := 0, at+n*step; i < length; i, p = i+1, p+along {
			if id := b.owed[p]; id == b.id {
				own++
			} else if id == 0 && pixel(b.goal, p) != b.colour {
				return lines, gain
			}
		}
		if own > 0 {
			lines, gain = n+1, gain+own
		}
	}
	return lines, gain
}

func (b *brush) settle(x, y int, size image.Point) {
	for line := range size.Y {
		owed := b.owed[(y+line)*b.size.X+x:][:size.X]
		for i, id := range owed {
			if id == b.id {
				owed[i] = 0
			}
		}
	}
}
