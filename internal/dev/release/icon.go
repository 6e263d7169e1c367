package main

import (
	"image"
	"strings"

	"github.com/srwiley/oksvg"
	"github.com/srwiley/rasterx"

	"github.com/prvlens/prvlens/assets"
)

// drawIcon returns the program's icon as a square of pixels.
func drawIcon(size int) (image.Image, error) {
	icon, err := oksvg.ReadIconStream(strings.NewReader(assets.Icon))
	if err != nil {
		return nil, err
	}
	icon.SetTarget(0, 0, float64(size), float64(size))
	for i := range icon.SVGPaths { // The library scales a path, but not its stroke.
		icon.SVGPaths[i].LineWidth *= float64(size) / icon.ViewBox.W
	}
	img := image.NewRGBA(image.Rect(0, 0, size, size))
	scanner := rasterx.NewScannerGV(size, size, img, img.Rect)
	icon.Draw(rasterx.NewDasher(size, size, scanner), 1)
	return img, nil
}
