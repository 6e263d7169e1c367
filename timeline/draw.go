package timeline

import (
	"context"
	"fmt"
	"image"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Draw returns a picture of a view, with its title, axes and legend.
func Draw(ctx context.Context, tr *trace.Trace, v *View, size image.Point, theme Theme) (*image.RGBA, error) {
	rows, err := semantic.Bind(&v.Window, tr)
	if err != nil {
		return nil, err
	}
	// Text grows with a large picture, so that it can still be read on a slide.
	p, err := NewPainter(theme, max(1, float64(min(size.X/1400, size.Y/500))), nil)
	if err != nil {
		return nil, err
	}
	pic := &Picture{Info: &tr.Info, View: v}
	if pic.Legend, err = Survey(ctx, rows, pic.Info, v); err != nil {
		return nil, err
	}
	page := p.layOut(size, pic)
	if pic.Frame, err = Sample(ctx, rows, pic.Info, v, page.plot.Size()); err != nil {
		return nil, err
	}
	if pic.Marks, err = Mark(ctx, tr, v, page.plot.Size()); err != nil {
		return nil, err
	}

	img := image.NewRGBA(image.Rectangle{Max: size})
	part := func(r image.Rectangle) *image.RGBA { return img.SubImage(r).(*image.RGBA) }
	fill(img, img.Rect, theme.Page)
	p.title(part(page.title), pic)
	p.Ruler(part(page.ruler), pic.Frame.From, pic.Frame.To, tr.Unit)
	p.Labels(part(page.labels), pic)
	p.Plot(part(page.plot), pic)
	p.Key(part(page.key), pic)
	return img, nil
}

type page struct{ title, ruler, labels, plot, key image.Rectangle }

// layOut divides a page. One too small for text is all plot.
func (p *Painter) layOut(size image.Point, pic *Picture) page {
	if size.X < p.px(240) || size.Y < p.px(110) {
		return page{plot: image.Rectangle{Max: size}}
	}
	margin := p.px(8)
	left, right := min(p.LabelWidth(pic), size.X/3), size.X-margin
	top := margin + p.lineHeight() + p.RulerHeight()
	keyTop := size.Y - margin - p.KeyHeight(pic, right-left, max(1, size.Y/5/p.lineHeight()))
	return page{
		title:  image.Rect(margin, margin/2, right, margin/2+p.lineHeight()),
		ruler:  image.Rect(left, top-p.RulerHeight(), right, top),
		labels: image.Rect(0, top, left, keyTop-margin),
		plot:   image.Rect(left, top, right, keyTop-margin),
		key:    image.Rect(left, keyTop, right, size.Y-margin),
	}
}

func (p *Painter) title(dst *image.RGBA, pic *Picture) {
	y := (dst.Rect.Min.Y + dst.Rect.Max.Y) / 2
	end := p.text(dst, dst.Rect.Min.X, y, p.Theme.Text, p.fit(pic.View.Name, dst.Rect.Dx()))
	if caption := pic.Caption(); end+p.px(16)+p.width(caption) <= dst.Rect.Max.X {
		p.text(dst, dst.Rect.Max.X-p.width(caption), y, p.Theme.Faint, caption)
	}
}

// Caption says what the picture leaves out: how values that share a pixel are
// reduced, and whether the messages are a sample.
func (pic *Picture) Caption() string {
	style := &pic.View.Style
	caption := "draw mode: " + style.TimeMode.String()
	if f := pic.Frame; f != nil && f.Rows > f.Bands && style.RowMode != style.TimeMode {
		caption += ", across rows " + style.RowMode.String()
	}
	if m := pic.Marks; m != nil && style.Messages && len(m.Lines) < m.InView {
		caption = fmt.Sprintf("%s of %s messages · %s", humanize.Comma(int64(len(m.Lines))), humanize.Comma(int64(m.InView)), caption)
	}
	return caption
}
