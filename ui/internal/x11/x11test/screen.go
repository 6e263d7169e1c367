package x11test

import (
	"image"
	"image/color"
	"testing"

	"github.com/jezek/xgb/xproto"
)

// Screenshot returns all of a 24-bit screen.
func (s *Server) Screenshot(t testing.TB) *image.RGBA {
	t.Helper()
	screen := xproto.Setup(s.X).DefaultScreen(s.X)
	const allPlanes = ^uint32(0)
	reply, err := xproto.GetImage(s.X, xproto.ImageFormatZPixmap, xproto.Drawable(screen.Root),
		0, 0, screen.WidthInPixels, screen.HeightInPixels, allPlanes).Reply()
	must(t, err)
	img := image.NewRGBA(image.Rect(0, 0, int(screen.WidthInPixels), int(screen.HeightInPixels)))
	for i := 0; i < len(img.Pix); i += 4 {
		bgr := reply.Data[i:]
		copy(img.Pix[i:], []byte{bgr[2], bgr[1], bgr[0], 255})
	}
	return img
}

// ShowsTimeline reports whether a tenth of the screen is in strong colours,
// which no empty window has.
func (s *Server) ShowsTimeline(t testing.TB) bool {
	t.Helper()
	img := s.Screenshot(t)
	strong := 0
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			if saturated(img.RGBAAt(x, y)) {
				strong++
			}
		}
	}
	return 10*strong > img.Rect.Dx()*img.Rect.Dy()
}

func saturated(c color.RGBA) bool { return max(c.R, c.G, c.B)-min(c.R, c.G, c.B) > 64 }
