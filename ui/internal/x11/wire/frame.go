package wire

import (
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
			_, _ = ack.Reply() // an error means that Lost is on its way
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
			xproto.NoOperation(w.x) // drawing requests wait for one of another kind
		})
	}
}

// resizePixmap keeps the pixels that still fit, so they need not be sent again.
func (w *Window) resizePixmap(size image.Point, background color.RGBA) {
	old, pixmap := w.pixmap, xproto.Drawable(w.newID())
	w.pixmap = pixmap
	w.encoder.Resize(size, background)
	w.send(func() {
		width, height := uint16(size.X), uint16(size.Y)
		xproto.CreatePixmap(w.x, w.screen.RootDepth, xproto.Pixmap(pixmap), xproto.Drawable(w.id), width, height)
		w.fill(pixmap, background, []xproto.Rectangle{{Width: width, Height: height}})
		if old != 0 {
			w.copyArea(old, pixmap, image.Rectangle{Max: size}, image.Point{})
			xproto.FreePixmap(w.x, xproto.Pixmap(old))
		}
		w.setBackground(background)
	})
}

// setBackground sets what the server shows until it is told better.
func (w *Window) setBackground(c color.RGBA) {
	xproto.ChangeWindowAttributes(w.x, w.id, xproto.CwBackPixel, []uint32{w.format.pixel(c)})
}

func (c *Conn) apply(u delta.Update, pixmap xproto.Drawable) {
	const head = 24 // of a request, at most
	if !u.Scroll.To.Empty() {
		c.copyArea(pixmap, pixmap, u.Scroll.To, u.Scroll.By)
	}
	var rects []xproto.Rectangle
	for _, f := range u.Fills {
		for part := range slices.Chunk(f.Rects, (c.maxRequest-head)/8) {
			rects = rects[:0]
			for _, r := range part {
				rects = append(rects, xproto.Rectangle(r))
			}
			c.fill(pixmap, f.Colour, rects)
		}
	}
	for _, img := range u.Images {
		rows := (c.maxRequest - head) / c.format.stride(img.Rect.Dx())
		for r := img.Rect; !r.Empty(); r.Min.Y += rows {
			part := r
			part.Max.Y = min(r.Max.Y, r.Min.Y+rows)
			xproto.PutImage(c.x, xproto.ImageFormatZPixmap, pixmap, c.gc, uint16(part.Dx()), uint16(part.Dy()),
				int16(part.Min.X), int16(part.Min.Y), 0, c.screen.RootDepth, c.format.pack(img, part))
		}
	}
}

func (c *Conn) fill(dst xproto.Drawable, colour color.RGBA, rects []xproto.Rectangle) {
	xproto.ChangeGC(c.x, c.gc, xproto.GcForeground, []uint32{c.format.pixel(colour)})
	xproto.PolyFillRectangle(c.x, dst, c.gc, rects)
}

// copyArea fills an area of dst with pixels of src, which move by shift.
func (c *Conn) copyArea(src, dst xproto.Drawable, to image.Rectangle, shift image.Point) {
	from := to.Min.Sub(shift)
	xproto.CopyArea(c.x, src, dst, c.gc, int16(from.X), int16(from.Y),
		int16(to.Min.X), int16(to.Min.Y), uint16(to.Dx()), uint16(to.Dy()))
}
