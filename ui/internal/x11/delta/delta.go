// Package delta finds a cheap way to turn the picture that an X server holds
// into the next one, with nothing but core drawing requests.
//
// Pixels cost four bytes each, and a window has a million. But a timeline is
// made of flat bars, and a bar costs eight bytes as a filled rectangle. So an
// Encoder keeps a copy of the server's picture, compares the two tile by tile,
// and describes the changed pixels of each tile as rectangles or as an image,
// whichever is shorter. Rectangles never overlap, which lets those of the whole
// frame be grouped by colour. Text is dear either way, but mostly it only
// scrolls: that is detected first, and left to the server as one copy.
package delta

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
)

const tileSize = 64

// Bytes on the wire.
const (
	rectCost   = 8
	colourCost = 28 // ChangeGC and the head of PolyFillRectangle
	imageCost  = 24
)

// An Update is applied in the order of its fields.
type Update struct {
	Scroll Scroll
	Fills  []Fill
	Images []*image.RGBA
	Bounds image.Rectangle // of all the above; empty if nothing changed
}

// A Scroll copies the pixels at To.Sub(By) to To.
type Scroll struct {
	To image.Rectangle
	By image.Point
}

// A Fill is rectangles of one colour.
type Fill struct {
	Colour color.RGBA
	Rects  []Rect
}

// A Rect is a rectangle as the protocol has it.
type Rect struct {
	X, Y          int16
	Width, Height uint16
}

// An Encoder follows the picture that the server holds.
type Encoder struct {
	held      *image.RGBA
	pixelCost int
	runs      []run          // of the current tile
	fills     map[uint32]int // index in the current Update, by colour
	fresh     map[uint32]bool
}

// A run is a rectangle of one colour.
type run struct {
	Rect
	colour uint32
}

// NewEncoder returns an Encoder for an empty picture.
func NewEncoder(bytesPerPixel int) *Encoder {
	return &Encoder{
		held:      &image.RGBA{},
		pixelCost: bytesPerPixel,
		fills:     map[uint32]int{},
		fresh:     map[uint32]bool{},
	}
}

// Size returns the size of the server's picture.
func (e *Encoder) Size() image.Point { return e.held.Rect.Size() }

// Resize notes that the server's picture was cropped, or extended with background.
func (e *Encoder) Resize(size image.Point, background color.RGBA) {
	old := e.held
	e.held = image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(e.held, e.held.Rect, image.NewUniform(background), image.Point{}, draw.Src)
	draw.Draw(e.held, old.Rect, old, image.Point{}, draw.Src)
}

// Encode returns the Update that leads to frame, an opaque picture of the
// Encoder's size that is new only within damage. The Update shares no memory.
func (e *Encoder) Encode(frame *image.RGBA, damage []image.Rectangle) Update {
	var u Update
	clear(e.fills)
	if s, ok := findScroll(e.held, frame, largest(damage)); ok {
		draw.Draw(e.held, s.To, e.held, s.To.Min.Sub(s.By), draw.Src)
		u.Scroll, u.Bounds = s, s.To
	}
	for _, area := range damage {
		for y := area.Min.Y; y < area.Max.Y; y += tileSize {
			for x := area.Min.X; x < area.Max.X; x += tileSize {
				tile := image.Rect(x, y, x+tileSize, y+tileSize).Intersect(area)
				e.encodeTile(&u, frame, tile)
			}
		}
	}
	return u
}

func (e *Encoder) encodeTile(u *Update, frame *image.RGBA, tile image.Rectangle) {
	changed := e.findRuns(frame, tile)
	if changed.Empty() {
		return
	}
	u.Bounds = u.Bounds.Union(changed)
	draw.Draw(e.held, changed, frame, changed.Min, draw.Src)

	if !e.runsCostUnder(imageCost + changed.Dx()*changed.Dy()*e.pixelCost) {
		img := image.NewRGBA(changed)
		draw.Draw(img, changed, frame, changed.Min, draw.Src)
		u.Images = append(u.Images, img)
		return
	}
	for _, r := range e.runs {
		i, ok := e.fills[r.colour]
		if !ok {
			i = len(u.Fills)
			e.fills[r.colour] = i
			u.Fills = append(u.Fills, Fill{Colour: color.RGBA{byte(r.colour), byte(r.colour >> 8), byte(r.colour >> 16), 255}})
		}
		u.Fills[i].Rects = append(u.Fills[i].Rects, r.Rect)
	}
}

// findRuns covers the changed pixels of a tile with e.runs, and returns their bounds.
func (e *Encoder) findRuns(frame *image.RGBA, tile image.Rectangle) (bounds image.Rectangle) {
	e.runs = e.runs[:0]
	var above [tileSize]int // 1 + the index of the last run that began in each column
	for y := tile.Min.Y; y < tile.Max.Y; y++ {
		was, now := row(e.held, tile, y), row(frame, tile, y)
		if bytes.Equal(was, now) {
			continue
		}
		for x, width := 0, tile.Dx(); x < width; {
			start, colour, differs := x, pixel(now, x), false
			for ; x < width && pixel(now, x) == colour; x++ {
				differs = differs || pixel(was, x) != colour
			}
			if !differs {
				continue
			}
			bounds = bounds.Union(image.Rect(tile.Min.X+start, y, tile.Min.X+x, y+1))
			if i := above[start]; i > 0 {
				if r := &e.runs[i-1]; r.colour == colour && int(r.Width) == x-start && int(r.Y)+int(r.Height) == y {
					r.Height++
					continue
				}
			}
			e.runs = append(e.runs, run{Rect{int16(tile.Min.X + start), int16(y), uint16(x - start), 1}, colour})
			above[start] = len(e.runs)
		}
	}
	return bounds
}

func (e *Encoder) runsCostUnder(limit int) bool {
	cost := len(e.runs) * rectCost
	clear(e.fresh)
	for _, r := range e.runs {
		if cost >= limit {
			break
		}
		if _, used := e.fills[r.colour]; !used && !e.fresh[r.colour] {
			e.fresh[r.colour] = true
			cost += colourCost
		}
	}
	return cost < limit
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
