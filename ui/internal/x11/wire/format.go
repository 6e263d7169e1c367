package wire

import (
	"fmt"
	"image"
	"image/color"
	"math/bits"

	"github.com/jezek/xgb/xproto"
)

// A pixelFormat is how the screen wants its colours.
type pixelFormat struct {
	red, green, blue *[256]uint32 // each channel's share of a pixel value
	bytes            int          // the size of a pixel
	rowPad           int          // a row is a multiple of this many bytes
	bigEndian        bool
}

func formatOf(setup *xproto.SetupInfo, screen *xproto.ScreenInfo) (pixelFormat, error) {
	f := pixelFormat{bigEndian: setup.ImageByteOrder == xproto.ImageOrderMSBFirst}
	for _, p := range setup.PixmapFormats {
		if p.Depth == screen.RootDepth {
			f.bytes = int(p.BitsPerPixel) / 8
			f.rowPad = int(p.ScanlinePad) / 8
		}
	}
	for _, depth := range screen.AllowedDepths {
		for _, v := range depth.Visuals {
			if v.VisualId == screen.RootVisual && v.Class == xproto.VisualClassTrueColor && f.bytes > 0 {
				f.red = channel(v.RedMask)
				f.green = channel(v.GreenMask)
				f.blue = channel(v.BlueMask)
				return f, nil
			}
		}
	}
	return f, fmt.Errorf("its %d-bit screen is not true colour", screen.RootDepth)
}

// channel returns the bits, within mask, of each 8-bit intensity.
func channel(mask uint32) *[256]uint32 {
	var table [256]uint32
	shift := bits.TrailingZeros32(mask)
	highest := mask >> shift
	for v := range table {
		rounded := (uint32(v)*highest + 127) / 255
		table[v] = rounded << shift
	}
	return &table
}

func (f pixelFormat) pixel(c color.RGBA) uint32 { return f.red[c.R] | f.green[c.G] | f.blue[c.B] }

func (f pixelFormat) stride(width int) int {
	return (width*f.bytes + f.rowPad - 1) / f.rowPad * f.rowPad
}

// pack returns the rows of r as PutImage takes them.
func (f pixelFormat) pack(img *image.RGBA, r image.Rectangle) []byte {
	stride := f.stride(r.Dx())
	data := make([]byte, stride*r.Dy())
	for y := range r.Dy() {
		in := img.Pix[img.PixOffset(r.Min.X, r.Min.Y+y):]
		out := data[y*stride:]
		for x := range r.Dx() {
			v := f.red[in[4*x]] | f.green[in[4*x+1]] | f.blue[in[4*x+2]]
			if f.bigEndian {
				v = bits.ReverseBytes32(v) >> (32 - 8*f.bytes)
			}
			for i := range f.bytes {
				out[x*f.bytes+i] = byte(v >> (8 * i))
			}
		}
	}
	return data
}
