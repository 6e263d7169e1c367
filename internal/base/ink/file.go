package ink

import (
	"cmp"
	"fmt"
	"image"
	"image/png"
	"io"
	"path/filepath"
	"strings"
)

// A Page is a picture to be written to a file.
type Page struct {
	Format string // "png", "svg" or "pdf"
	Size   image.Point
	Theme  Theme
	// Scale enlarges text and lines. If it is 0, it follows from the size.
	Scale float64
}

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) (string, error) {
	switch suffix := strings.ToLower(filepath.Ext(path)); suffix {
	case ".png", ".svg", ".pdf":
		return suffix[1:], nil
	}
	return "", fmt.Errorf("%s: a picture's name must end in .png, .svg or .pdf", path)
}

// ParseSize reads a size such as 1600x600.
func ParseSize(text string) (size image.Point, _ error) {
	const (
		maxSide   = 32768
		maxPixels = 64_000_000
	)
	compact := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	var rest string // A third item means that text goes on after the size.
	if n, _ := fmt.Sscanf(compact, "%dx%d%s", &size.X, &size.Y, &rest); n != 2 {
		return size, fmt.Errorf("%q is not a size like 1600x600", text)
	}
	if min(size.X, size.Y) < 1 || max(size.X, size.Y) > maxSide || size.X*size.Y > maxPixels {
		return size, fmt.Errorf("a picture has sides of 1 to %d pixels and at most %d million in all, not %s", maxSide, maxPixels/1_000_000, text)
	}
	return size, nil
}

// Write has paint draw the page, and writes it.
func (pg Page) Write(out io.Writer, paint func(Pen) error) error {
	if pg.Format == "png" {
		img, err := pg.Image(paint)
		if err != nil {
			return err
		}
		return png.Encode(out, img)
	}
	pen, err := pg.pen()
	if err != nil {
		return err
	}
	if pg.Format == "svg" {
		return writeSVG(out, pen, paint)
	}
	return writePDF(out, pen, paint)
}

// Image has paint draw the page into pixels.
func (pg Page) Image(paint func(Pen) error) (*image.RGBA, error) {
	pen, err := pg.pen()
	if err != nil {
		return nil, err
	}
	img := image.NewRGBA(pen.Area)
	pen.surface = raster{img}
	return img, paint(pen)
}

func (pg Page) pen() (Pen, error) {
	// Text grows with a large picture, so that it can still be read on a slide.
	scale := max(1, min(pg.Size.X/1400, pg.Size.Y/500))
	font, err := NewFont(nil, cmp.Or(pg.Scale, float64(scale)))
	return Pen{Area: image.Rectangle{Max: pg.Size}, Theme: &pg.Theme, Font: font}, err
}
