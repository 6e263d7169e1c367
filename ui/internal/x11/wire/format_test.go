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
	trueColour := func(bytes int, bigEndian bool) pixelFormat {
		return pixelFormat{red: channel(0xff0000), green: channel(0xff00), blue: channel(0xff), bytes: bytes, rowPad: 4, bigEndian: bigEndian}
	}
	highColour := pixelFormat{red: channel(0xf800), green: channel(0x7e0), blue: channel(0x1f), bytes: 2, rowPad: 4}
	for _, c := range []struct {
		format pixelFormat
		want   []byte
	}{
		{trueColour(4, false), []byte{0, 0x80, 0xff, 0}},
		{trueColour(4, true), []byte{0, 0xff, 0x80, 0}},
		{trueColour(3, true), []byte{0xff, 0x80, 0, 0}},
		{highColour, []byte{0, 0xfc, 0, 0}},
	} {
		if got := c.format.pack(img, img.Rect); !bytes.Equal(got, c.want) {
			t.Errorf("%d bytes, big-endian %v: % x; want % x", c.format.bytes, c.format.bigEndian, got, c.want)
		}
	}
}
