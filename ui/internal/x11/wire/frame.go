package wire

import (
	"encoding/binary"
	"image"
	"image/color"
	"slices"

	"github.com/jezek/xgb/xproto"

	"github.com/prvlens/prvlens/ui/internal/x11/delta"
)

// Present shows frame, which differs from the last one only within damage.
// If anything had to be sent it returns true, and a Presented event follows.
func (w *Window) Present(frame *image.RGBA, damage []image.Rectangle, background color.RGBA) bool {
	if size := frame.Rect.Size(); size != w.encoder.Size() {
		w.resizePixmap(size, background)
		damage = []image.Rectangle{frame.Rect}
	} else if background != w.background {
		w.send(func() { w.setBackground(background) })
	}
	w.background = background
	u := w.encoder.Encode(frame, damage)
	if u.Bounds.Empty() {
		return false
	}
	pixmap := w.pixmap
	w.send(func() {
		w.apply(u, pixmap)
		w.copyArea(pixmap, xproto.Drawable(w.id), u.Bounds, image.Point{})
		ack := xproto.GetInputFocus(w.x)
		go func() {
			_, _ = ack.Reply() // An error means that Lost is on its way.
			w.emit(Presented{Source{w.ID()}})
		}()
	})
	return true
}

// Repair answers an Exposed event.
func (w *Window) Repair(area image.Rectangle) {
	if pixmap := w.pixmap; pixmap != 0 {
		w.send(func() {
			w.copyArea(pixmap, xproto.Drawable(w.id), area, image.Point{})
			xproto.NoOperation(w.x) // Drawing requests are held back until one of another kind follows.
		})
	}
}

// resizePixmap keeps the pixels that still fit, so they need not be sent again.
func (w *Window) resizePixmap(size image.Point, background color.RGBA) {
	old := w.pixmap
	pixmap := xproto.Drawable(w.newID())
	w.pixmap = pixmap
	w.encoder.Resize(size, background)
	w.send(func() {
		width, height := uint16(size.X), uint16(size.Y)
		xproto.CreatePixmap(w.x, w.screen.RootDepth, xproto.Pixmap(pixmap), xproto.Drawable(w.id), width, height)
		w.fill(pixmap, delta.Fill{Colour: background, Rects: []delta.Rect{{Width: width, Height: height}}})
		if old != 0 {
			w.copyArea(old, pixmap, image.Rectangle{Max: size}, image.Point{})
			xproto.FreePixmap(w.x, xproto.Pixmap(old))
		}
		w.setBackground(background)
	})
}

// setBackground sets the colour that the server shows where it has no pixels yet.
func (w *Window) setBackground(c color.RGBA) {
	xproto.ChangeWindowAttributes(w.x, w.id, xproto.CwBackPixel, []uint32{w.format.pixel(c)})
}

// apply sends the requests that draw an update into a pixmap.
func (c *Conn) apply(u delta.Update, pixmap xproto.Drawable) {
	if !u.Scroll.To.Empty() {
		c.copyArea(pixmap, pixmap, u.Scroll.To, u.Scroll.By)
	}
	c.fill(pixmap, u.Fills...)
	for _, img := range u.Images {
		rows := (c.maxRequest - maxRequestHeader) / c.format.stride(img.Rect.Dx())
		for r := img.Rect; !r.Empty(); r.Min.Y += rows {
			part := r
			part.Max.Y = min(r.Max.Y, r.Min.Y+rows)
			xproto.PutImage(c.x, xproto.ImageFormatZPixmap, pixmap, c.gc, uint16(part.Dx()), uint16(part.Dy()),
				int16(part.Min.X), int16(part.Min.Y), 0, c.screen.RootDepth, c.format.pack(img, part))
		}
	}
}

// The opcodes of the requests that fill encodes, and the lengths of their fixed parts in words.
const (
	opChangeGC          = 56
	opPolyPoint         = 64
	opPolyFillRectangle = 70

	changeGCWords   = 4
	polyHeaderWords = 3
)

// fill hands xgb all its requests as one, for the reason that dial.Open gives.
func (c *Conn) fill(dst xproto.Drawable, fills ...delta.Fill) {
	var batch []byte
	words := func(words ...uint32) {
		for _, w := range words {
			batch = binary.LittleEndian.AppendUint32(batch, w)
		}
	}
	room := c.maxRequest/4 - polyHeaderWords
	for _, f := range fills {
		words(pair(opChangeGC, changeGCWords), uint32(c.gc), xproto.GcForeground, c.format.pixel(f.Colour))
		for rects := range slices.Chunk(f.Rects, room/2) {
			words(pair(opPolyFillRectangle, polyHeaderWords+2*len(rects)), uint32(dst), uint32(c.gc))
			for _, r := range rects {
				words(pair(r.X, r.Y), pair(r.Width, r.Height))
			}
		}
		for points := range slices.Chunk(f.Points, room) {
			words(pair(opPolyPoint, polyHeaderWords+len(points)), uint32(dst), uint32(c.gc))
			for _, p := range points {
				words(pair(p.X, p.Y))
			}
		}
	}
	if batch != nil {
		c.x.NewRequest(batch, c.x.NewCookie(false, false))
	}
}

// pair packs two 16-bit fields of a request.
func pair[T int | int16 | uint16](first, second T) uint32 {
	return uint32(uint16(first)) | uint32(uint16(second))<<16
}

// copyArea fills an area of dst with pixels of src, which move by shift.
func (c *Conn) copyArea(src, dst xproto.Drawable, to image.Rectangle, shift image.Point) {
	from := to.Min.Sub(shift)
	xproto.CopyArea(c.x, src, dst, c.gc, int16(from.X), int16(from.Y),
		int16(to.Min.X), int16(to.Min.Y), uint16(to.Dx()), uint16(to.Dy()))
}
