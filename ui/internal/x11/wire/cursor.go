package wire

import (
	"image"
	"image/color"

	"fyne.io/fyne/v2/driver/desktop"
	"github.com/jezek/xgb/xproto"
)

// cursorGlyphs index the "cursor" font, which every server has built in.
var cursorGlyphs = map[desktop.Cursor]uint16{
	desktop.DefaultCursor:   68,
	desktop.TextCursor:      152,
	desktop.CrosshairCursor: 34,
	desktop.PointerCursor:   60,
	desktop.HResizeCursor:   108,
	desktop.VResizeCursor:   116,
}

// SetCursor sets the pointer's shape over the window. The core protocol shows
// a cursor made from an image in black and white.
func (w *Window) SetCursor(shape desktop.Cursor) {
	standard, isStandard := shape.(desktop.StandardCursor)
	var id xproto.Cursor
	if isStandard {
		id = w.cursors[standard]
	}
	if id == 0 {
		id = w.newCursor(shape)
	}
	w.send(func() { xproto.ChangeWindowAttributes(w.x, w.id, xproto.CwCursor, []uint32{uint32(id)}) })
	if isStandard {
		w.cursors[standard] = id
	} else {
		w.send(func() { xproto.FreeCursor(w.x, id) }) // The server keeps it while the window shows it.
	}
}

// full is the highest intensity of a colour's channel.
const full = 0xffff

func (c *Conn) newCursor(shape desktop.Cursor) xproto.Cursor {
	id := xproto.Cursor(c.newID())
	if _, standard := shape.(desktop.StandardCursor); standard && shape != desktop.HiddenCursor {
		font := xproto.Font(c.newID())
		glyph := cursorGlyphs[shape] // The next glyph is its mask.
		c.send(func() {
			xproto.OpenFont(c.x, font, uint16(len("cursor")), "cursor")
			xproto.CreateGlyphCursor(c.x, id, font, font, glyph, glyph+1, 0, 0, 0, full, full, full)
			xproto.CloseFont(c.x, font)
		})
		return id
	}
	img, x, y := shape.Image()
	if img == nil || img.Bounds().Empty() {
		img = image.NewAlpha(image.Rect(0, 0, 1, 1))
	}
	x = max(0, min(x, img.Bounds().Dx()-1))
	y = max(0, min(y, img.Bounds().Dy()-1))
	dark := c.bitmap(img, func(p color.NRGBA) bool { return int(p.R)+int(p.G)+int(p.B) < 3*128 })
	solid := c.bitmap(img, func(p color.NRGBA) bool { return p.A >= 128 })
	c.send(func() {
		xproto.CreateCursor(c.x, id, dark, solid, 0, 0, 0, full, full, full, uint16(x), uint16(y))
		xproto.FreePixmap(c.x, dark)
		xproto.FreePixmap(c.x, solid)
	})
	return id
}

// bitmap returns a pixmap of one bit, which is 1 for the pixels that set accepts.
// It is drawn as points, so that the server's order of bits does not matter.
func (c *Conn) bitmap(img image.Image, set func(color.NRGBA) bool) xproto.Pixmap {
	const maxSide = 128
	r := img.Bounds()
	width, height := min(r.Dx(), maxSide), min(r.Dy(), maxSide)
	var points []xproto.Point
	for y := range height {
		for x := range width {
			if set(color.NRGBAModel.Convert(img.At(r.Min.X+x, r.Min.Y+y)).(color.NRGBA)) {
				points = append(points, xproto.Point{X: int16(x), Y: int16(y)})
			}
		}
	}
	pixmap := xproto.Drawable(c.newID())
	gc := xproto.Gcontext(c.newID())
	c.send(func() {
		whole := xproto.Rectangle{Width: uint16(width), Height: uint16(height)}
		xproto.CreatePixmap(c.x, 1, xproto.Pixmap(pixmap), xproto.Drawable(c.screen.Root), whole.Width, whole.Height)
		xproto.CreateGC(c.x, gc, pixmap, xproto.GcForeground, []uint32{0})
		xproto.PolyFillRectangle(c.x, pixmap, gc, []xproto.Rectangle{whole})
		xproto.ChangeGC(c.x, gc, xproto.GcForeground, []uint32{1})
		xproto.PolyPoint(c.x, xproto.CoordModeOrigin, pixmap, gc, points)
		xproto.FreeGC(c.x, gc)
	})
	return xproto.Pixmap(pixmap)
}
