// Package delta finds a cheap way to turn the picture that an X server holds
// into the next one, with nothing but core drawing requests.
//
// Pixels cost four bytes each, and a window has a million. But a timeline is
// made of flat bars, and a bar costs eight bytes as a filled rectangle. So an
// Encoder keeps a copy of the server's picture, and sorts the pixels that differ
// into a layer for each colour. Layers are painted from the largest down, so a
// rectangle may run over whatever a later layer will correct: a single rectangle
// erases a line of old text. Pixels that no rectangle gathers are sent as points,
// and tiles with too many colours as images. Before all that, a scroll is left to
// the server as one copy.
//
// A colour costs as much as seven points, and the smoothed edges of text and
// lines have thousands. Those edge pixels are called fringes here. On a slow link,
// fringes of nearly the same colour share one.
package delta

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
)

const tileSize = 64

// These costs are bytes on the wire.
const (
	pointCost  = 4
	rectCost   = 8
	listCost   = 12 // the header of a request that lists points or rectangles
	colourCost = 16 + listCost
	imageCost  = 24
)

// maxLayers bounds the requests of a frame, which the protocol numbers in 16 bits.
const maxLayers = 4096

// An Update is applied in the order of its fields, and of their elements.
type Update struct {
	Scroll Scroll
	Fills  []Fill
	Images []*image.RGBA
	Bounds image.Rectangle // the union of all the above; empty if nothing changed
}

// A Scroll copies the pixels at To.Sub(By) to To.
type Scroll struct {
	To image.Rectangle
	By image.Point
}

// A Fill is rectangles and points of one colour.
type Fill struct {
	Colour color.RGBA
	Rects  []Rect
	Points []Point
}

// A Rect is a rectangle as the protocol has it.
type Rect struct {
	X, Y          int16
	Width, Height uint16
}

// A Point is a pixel as the protocol has it.
type Point struct{ X, Y int16 }

// An Encoder follows the picture that the server holds.
type Encoder struct {
	// Thrifty lets the colour of a fringe be off by up to [Tolerance].
	Thrifty bool

	held      *image.RGBA // a copy of the server's picture
	pixelCost int
	runs      []run           // the runs of the current tile
	fresh     map[uint32]bool // the layers that the current tile would add
	layers
}

// A run is a stretch of changed pixels of one colour in a row.
type run struct {
	Point
	width  int16
	colour uint32
}

// NewEncoder returns an Encoder for an empty picture.
func NewEncoder(bytesPerPixel int) *Encoder {
	return &Encoder{
		held:      &image.RGBA{},
		pixelCost: bytesPerPixel,
		fresh:     map[uint32]bool{},
		layers:    layers{byKey: map[uint32]layerID{}},
	}
}

// Size returns the size of the server's picture.
func (e *Encoder) Size() image.Point { return e.held.Rect.Size() }

// Resize notes that the server's picture was cropped, or extended with background.
func (e *Encoder) Resize(size image.Point, background color.RGBA) {
	old := e.held
	e.held = image.NewRGBA(image.Rectangle{Max: size})
	e.pending = make([]layerID, size.X*size.Y)
	draw.Draw(e.held, e.held.Rect, image.NewUniform(background), image.Point{}, draw.Src)
	draw.Draw(e.held, old.Rect, old, image.Point{}, draw.Src)
}

// Encode returns the Update that leads to frame, an opaque picture of the
// Encoder's size that is new only within damage. The Update shares no memory.
func (e *Encoder) Encode(frame *image.RGBA, damage []image.Rectangle) Update {
	var u Update
	if s, ok := findScroll(e.held, frame, largest(damage)); ok {
		draw.Draw(e.held, s.To, e.held, s.To.Min.Sub(s.By), draw.Src)
		u.Scroll = s
		u.Bounds = s.To
	}
	for _, area := range damage {
		for y := area.Min.Y; y < area.Max.Y; y += tileSize {
			for x := area.Min.X; x < area.Max.X; x += tileSize {
				tile := image.Rect(x, y, x+tileSize, y+tileSize).Intersect(area)
				e.encodeTile(&u, frame, tile)
			}
		}
	}
	u.Fills = e.paint(e.held)
	return u
}

func (e *Encoder) encodeTile(u *Update, frame *image.RGBA, tile image.Rectangle) {
	changed := e.findRuns(frame, tile)
	if changed.Empty() {
		return
	}
	u.Bounds = u.Bounds.Union(changed)
	draw.Draw(e.held, changed, frame, changed.Min, draw.Src)

	costAsImage := imageCost + changed.Dx()*changed.Dy()*e.pixelCost
	if e.runsCostUnder(frame, costAsImage) {
		for _, r := range e.runs {
			e.add(r, e.layerKey(frame, r), frame.Rect.Dx())
		}
		return
	}
	img := image.NewRGBA(changed)
	draw.Draw(img, changed, frame, changed.Min, draw.Src)
	u.Images = append(u.Images, img)
}

// findRuns lists the changed pixels of a tile in e.runs, and returns their bounds.
func (e *Encoder) findRuns(frame *image.RGBA, tile image.Rectangle) (bounds image.Rectangle) {
	e.runs = e.runs[:0]
	for y := tile.Min.Y; y < tile.Max.Y; y++ {
		was, now := row(e.held, tile, y), row(frame, tile, y)
		if bytes.Equal(was, now) {
			continue
		}
		first := len(e.runs)
		width := tile.Dx()
		for x := 0; x < width; {
			start := x
			colour := pixel(now, x)
			for x < width && pixel(now, x) == colour && pixel(was, x) != colour {
				x++
			}
			if x == start {
				x++
				continue
			}
			at := Point{X: int16(tile.Min.X + start), Y: int16(y)}
			e.runs = append(e.runs, run{Point: at, width: int16(x - start), colour: colour})
		}
		last := e.runs[len(e.runs)-1]
		bounds = bounds.Union(image.Rect(int(e.runs[first].X), y, int(last.X+last.width), y+1))
	}
	return bounds
}

// runsCostUnder reports whether the tile's runs would cost less than limit.
// A run that continues the pixel above it is free, since it joins a rectangle.
func (e *Encoder) runsCostUnder(frame *image.RGBA, limit int) bool {
	cost := 0
	clear(e.fresh)
	for _, r := range e.runs {
		if colourAt(frame, int(r.X), int(r.Y)-1) != r.colour {
			cost += min(pointCost*int(r.width), rectCost)
		}
		if k := e.layerKey(frame, r); e.byKey[k] == noLayer && !e.fresh[k] {
			e.fresh[k] = true
			cost += newColourCost
		}
		if cost >= limit || len(e.list)+len(e.fresh) > maxLayers {
			return false
		}
	}
	return true
}

// newColourCost is less than a colour's full cost, since other tiles will use it too.
const newColourCost = colourCost / 4

// Tolerance is the most that a channel of a fringe may be off: one step of a
// 16-bit screen.
const Tolerance = 8

const (
	// maxFringeWidth is the width of the widest run that may be a fringe.
	maxFringeWidth = 2
	// barHeight is the height from which a column of one colour is a bar, and no fringe.
	barHeight = 8
)

// A pixel is packed as in memory, with red in the lowest byte and alpha in the highest.
const (
	alphaBits = 0xff << 24
	// toleratedBits are the low bits of red, green and blue, in which the fringes of one layer differ.
	toleratedBits = (2*Tolerance - 1) * 0x010101
)

// layerKey returns what identifies the layer of a run, which is normally its colour.
// A fringe joins the layer of a neighbour that looks the same, or else a layer that
// is identified by the colour's high bits, with no alpha.
func (e *Encoder) layerKey(frame *image.RGBA, r run) uint32 {
	if !e.Thrifty || r.width > maxFringeWidth || !isFringe(frame, r) {
		return r.colour
	}
	left, right := int(r.X)-1, int(r.X)+int(r.width)
	for _, x := range [...]int{left, right} {
		if beside := colourAt(frame, x, int(r.Y)); near(beside, r.colour) && e.byKey[beside] != noLayer {
			return beside
		}
	}
	return r.colour &^ (alphaBits | toleratedBits)
}

// isFringe reports whether a small error in the colour of a narrow run would go unseen.
func isFringe(frame *image.RGBA, r run) bool {
	x, y := int(r.X), int(r.Y)
	same := func(dx, dy int) bool { return colourAt(frame, x+dx, y+dy) == r.colour }
	// An error would show in a flat area, such as the one that a cursor has left.
	for _, d := range [...]int{-1, 1} {
		inRowOfThree := same(d, 0) && (same(2*d, 0) || same(-d, 0))
		inCorner := same(0, d) && (same(1, 0) || same(-1, 0))
		if inRowOfThree || inCorner {
			return false
		}
	}
	// It would also show in a thin bar, or in a stripe of a gradient.
	height := 1
	for _, d := range [...]int{-1, 1} {
		for dy := d; height < barHeight && same(0, dy); dy += d {
			height++
		}
	}
	return height < barHeight
}

// near reports whether two colours are within [Tolerance] in each channel.
func near(a, b uint32) bool {
	for shift := 0; shift < 32; shift += 8 {
		if d := int(a>>shift&0xff) - int(b>>shift&0xff); max(d, -d) > Tolerance {
			return false
		}
	}
	return true
}

// colourAt returns a pixel. Outside the picture it returns 0, which no opaque pixel is.
func colourAt(img *image.RGBA, x, y int) uint32 {
	if !image.Pt(x, y).In(img.Rect) {
		return 0
	}
	return pixel(img.Pix[y*img.Stride:], x)
}

func row(img *image.RGBA, r image.Rectangle, y int) []byte {
	return img.Pix[img.PixOffset(r.Min.X, y):][:4*r.Dx()]
}

func pixel(row []byte, x int) uint32 { return binary.LittleEndian.Uint32(row[4*x:]) }

func largest(rects []image.Rectangle) (best image.Rectangle) {
	for _, r := range rects {
		if r.Dx()*r.Dy() > best.Dx()*best.Dy() {
			best = r
		}
	}
	return best
}
