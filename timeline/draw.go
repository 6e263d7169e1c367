package timeline

import (
	"context"
	"image"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Draw returns a picture of a view on white, with its title, axes and legend.
func Draw(ctx context.Context, tr *trace.Trace, v *View, size image.Point) (*image.RGBA, error) {
	rows, err := semantic.Bind(v.Drawn(&tr.Info), tr)
	if err != nil {
		return nil, err
	}
	pic := &Picture{Info: &tr.Info, View: v}
	return ink.Page{Size: size, Theme: ink.Light}.Image(func(pen ink.Pen) error { return pic.Page(ctx, pen, tr, rows) })
}

// Page computes the picture's results from a trace and the rows of its window,
// and paints all its parts.
func (pic *Picture) Page(ctx context.Context, pen ink.Pen, tr *trace.Trace, rows semantic.Source) (err error) {
	pic.Legend, err = Survey(ctx, rows, pic.Info, pic.View)
	if err != nil {
		return err
	}
	page := pic.layOut(pen)
	if err := pic.computePlot(ctx, tr, rows, page.plot.Size()); err != nil {
		return err
	}
	pen.Clear()
	pen.In(page.title).Heading(pic.View.Name, tracefile.ShortName(pic.Info.Path)+" · "+pic.Caption())
	pic.Ruler(pen.In(page.ruler), Clock{Unit: tr.Unit})
	pic.Labels(pen.In(page.labels))
	pic.Plot(pen.In(page.plot))
	pic.Key(pen.In(page.key))
	return nil
}

// computePlot computes what the picture shows in a plot of a size.
func (pic *Picture) computePlot(ctx context.Context, tr *trace.Trace, rows semantic.Source, size image.Point) (err error) {
	if pic.View.Stacked {
		pic.Stack, err = StackUp(ctx, rows, pic.Info, pic.View, pic.Legend, size.X)
		return err
	}
	pic.Frame, err = Sample(ctx, rows, pic.Info, pic.View, size)
	if err != nil {
		return err
	}
	pic.Marks, err = Mark(ctx, tr, pic.View, size)
	return err
}

// A page has the areas of a picture's parts.
type page struct{ title, ruler, labels, plot, key image.Rectangle }

// layOut divides a page. One too small for text is all plot.
func (pic *Picture) layOut(pen ink.Pen) page {
	size := pen.Area.Size()
	if size.X < pen.Px(240) || size.Y < pen.Px(110) {
		return page{plot: pen.Area}
	}
	margin := pen.Px(8)
	left, right := min(pic.LabelWidth(pen.Font), size.X/3), size.X-margin
	top := margin + pen.LineHeight() + pen.AxisHeight()
	keyLines := max(1, size.Y/5/pen.LineHeight())
	keyTop := size.Y - margin - pic.KeyHeight(pen.Font, right-left, keyLines)
	return page{
		title:  image.Rect(margin, margin/2, right, margin/2+pen.LineHeight()),
		ruler:  image.Rect(left, top-pen.AxisHeight(), right, top),
		labels: image.Rect(0, top, left, keyTop-margin),
		plot:   image.Rect(left, top, right, keyTop-margin),
		key:    image.Rect(left, keyTop, right, size.Y-margin),
	}
}
