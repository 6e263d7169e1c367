package wire

import (
	"bytes"
	"image"
	"image/color"
	"testing"
)

func TestPack(t *testing.T) {
	img := image.NewRGBA(image.Rect(5, 5, 6, 6))
	img.SetRGBA(5, 5, color.RGBA{0xff, 0x80, 0, 0xff})
	r, g, b := channel(0xff0000), channel(0xff00), channel(0xff)
	for _, c := range []struct {
		format pixelFormat
		want   []byte
	}{
		{pixelFormat{r, g, b, 4, 4, false}, []byte{0, 0x80, 0xff, 0}},
		{pixelFormat{r, g, b, 4, 4, true}, []byte{0, 0xff, 0x80, 0}},
		{pixelFormat{r, g, b, 3, 4, true}, []byte{0xff, 0x80, 0, 0}},
		{pixelFormat{channel(0xf800), channel(0x7e0), channel(0x1f), 2, 4, false}, []byte{0, 0xfc, 0, 0}},
	} {
		if got := c.format.pack(img, img.Rect); !bytes.Equal(got, c.want) {
			t.Errorf("%d bytes, big-endian %v: % x; want % x", c.format.bytes, c.format.bigEndian, got, c.want)
		}
	}
}
