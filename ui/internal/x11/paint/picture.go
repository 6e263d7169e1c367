package paint

import (
	"image"
	"image/color"
	"image/draw"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/software"
	xdraw "golang.org/x/image/draw"
)

// A picture is the pixels of an object between two refreshes.
type picture struct {
	size     image.Point     // the object's size when the picture was made
	src      image.Image     // nil if there is nothing to draw
	from, to image.Rectangle // the part of src that is shown, and its place within the object
	scaler   xdraw.Scaler
	mask     image.Image // for translucency; nil if opaque
}

// picture returns the pixels of o, asking for them only after a refresh or a resize.
func (p *Painter) picture(o fyne.CanvasObject, size image.Point) *picture {
	pic := p.lastPictures[o]
	if pic == nil || pic.size != size {
		pic = p.newPicture(o, size)
	}
	p.pictures[o] = pic
	return pic
}

func (p *Painter) newPicture(o fyne.CanvasObject, size image.Point) *picture {
	pic := &picture{size: size, to: image.Rectangle{Max: size}}
	switch o := o.(type) {
	case *canvas.Raster:
		if o.Generator != nil {
			pic.load(o.Generator(size.X, size.Y), canvas.ImageFillStretch, o.ScaleMode, o.Alpha())
		}
	case *canvas.Image:
		pic.load(o.Image, o.FillMode, o.ScaleMode, o.Alpha())
	case interface{ Generate(w, h int) image.Image }:
		pic.load(o.Generate(size.X, size.Y), canvas.ImageFillStretch, canvas.ImageScaleFastest, 1)
	case *canvas.Arc:
		clone := *o
		pic.drawWithFyne(&clone, o.Size(), p.scale)
	case *canvas.Polygon:
		clone := *o
		pic.drawWithFyne(&clone, o.Size(), p.scale)
	case *canvas.Text:
		clone := *o
		clone.Alignment = fyne.TextAlignLeading
		pic.drawWithFyne(&clone, o.MinSize().AddWidthHeight(o.TextSize/4, 0), p.scale)
	}
	return pic
}

// drawWithFyne has Fyne's own painter, which is slow, draw a rare object. It moves
// the object, so it must be given a copy.
func (pic *picture) drawWithFyne(o fyne.CanvasObject, size fyne.Size, scale float32) {
	c := software.NewTransparentCanvas()
	c.SetPadded(false)
	c.SetScale(scale)
	c.SetContent(o)
	c.Resize(size)
	pic.src = c.Capture()
	pic.from = pic.src.Bounds()
	pic.to = pic.src.Bounds()
}

// isEmpty reports whether an image has no pixels. A nil *image.RGBA has none.
func isEmpty(src image.Image) bool {
	if img, ok := src.(*image.RGBA); ok && img == nil {
		return true
	}
	return src == nil || src.Bounds().Empty()
}

// load takes the pixels of an image, and decides how they fill the object.
func (pic *picture) load(src image.Image, fill canvas.ImageFill, mode canvas.ImageScale, alpha float64) {
	if isEmpty(src) || alpha <= 0 {
		return
	}
	pic.src = src
	pic.from = src.Bounds()
	if _, endless := src.(*image.Uniform); endless {
		pic.from = pic.to
	}
	switch fill {
	case canvas.ImageFillContain, canvas.ImageFillOriginal:
		pic.to = fit(pic.from.Size(), pic.to)
	case canvas.ImageFillCover:
		pic.from = fit(pic.to.Size(), pic.from)
	}
	if alpha < 1 {
		pic.mask = image.NewUniform(color.Alpha{A: uint8(alpha * 255)})
	}

	pic.scaler = xdraw.ApproxBiLinear
	shrinksByAThird := 3*pic.to.Dx() < 2*pic.from.Dx() && 3*pic.to.Dy() < 2*pic.from.Dy()
	switch {
	case mode == canvas.ImageScalePixels:
		pic.scaler = xdraw.NearestNeighbor
	case mode == canvas.ImageScaleSmooth && shrinksByAThird:
		// Sampling would skip pixels. Filtering is slow, so it is done once.
		small := image.NewRGBA(pic.to)
		xdraw.BiLinear.Scale(small, pic.to, src, pic.from, draw.Src, nil)
		pic.src = small
		pic.from = pic.to
	}
}

// fit centres in r the largest rectangle with the proportions of size. A size
// within a pixel of that is kept, since scaling an icon blurs it.
func fit(size image.Point, r image.Rectangle) image.Rectangle {
	fitted := image.Pt(min(r.Dx(), r.Dy()*size.X/size.Y), min(r.Dy(), r.Dx()*size.Y/size.X))
	d := fitted.Sub(size)
	withinAPixel := max(d.X, -d.X, d.Y, -d.Y) <= 1
	if withinAPixel && size.X <= r.Dx() && size.Y <= r.Dy() {
		fitted = size
	}
	at := r.Min.Add(r.Size().Sub(fitted).Div(2))
	return image.Rectangle{at, at.Add(fitted)}
}

// at returns the item that draws the picture of an object at origin.
func (pic *picture) at(origin image.Point) item {
	if pic.src == nil {
		return item{}
	}
	to := pic.to.Add(origin)
	return item{blit{pic, to}, to}
}

// A blit is a picture in its place.
type blit struct {
	pic *picture
	to  image.Rectangle
}

func (b blit) draw(dst *image.RGBA) {
	pic := b.pic
	if b.to.Size() != pic.from.Size() {
		pic.scaler.Scale(dst, b.to, pic.src, pic.from, draw.Over, &xdraw.Options{SrcMask: pic.mask})
		return
	}
	from := dst.Rect.Sub(b.to.Min).Add(pic.from.Min)
	op := draw.Over
	if src, ok := pic.src.(*image.RGBA); ok && pic.mask == nil && src.SubImage(from).(*image.RGBA).Opaque() {
		op = draw.Src // A plain copy is several times faster.
	}
	draw.DrawMask(dst, dst.Rect, pic.src, from.Min, pic.mask, image.Point{}, op)
}

// Icon draws a resource for a title bar. It returns nil for nil.
func Icon(resource fyne.Resource) *image.NRGBA {
	const side = 48
	if resource == nil {
		return nil
	}
	img := canvas.NewImageFromResource(resource)
	img.Resize(fyne.NewSquareSize(side))
	if img.Image == nil || img.Image.Bounds().Empty() {
		return nil
	}
	icon := image.NewNRGBA(image.Rect(0, 0, side, side))
	xdraw.CatmullRom.Scale(icon, fit(img.Image.Bounds().Size(), icon.Rect), img.Image, img.Image.Bounds(), draw.Src, nil)
	return icon
}
