package pane

import (
	"cmp"
	"image"
	"math"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// An Overview is a strip of the whole run, on which the range of the selected
// timeline is marked and can be moved.
type Overview struct {
	*kit.Surface
	Plot image.Rectangle

	env    *Env
	trace  *model.Trace
	frames *frames
	shown  shown
	start  trace.Span // the range at the press
	// sparse has the IDs of the timelines that would leave the strip nearly blank.
	sparse map[int]bool
}

// NewOverview returns the overview of a trace.
func (e *Env) NewOverview(t *model.Trace) *Overview {
	o := &Overview{env: e, trace: t, sparse: map[int]bool{}}
	o.Surface = kit.NewSurface(o.paint)
	o.Least = fyne.NewSize(200, 34)
	o.frames = newFrames(func() {
		if f := o.frames; f.isExact() && f.Stack != nil && f.asked.Snapshot.Complete && isSparse(f.Stack, f.View.NumRows(f.Info)) {
			o.sparse[o.shown.view.ID] = true
			o.Sync()
		}
		o.Refresh()
	})
	o.OnPress = func(image.Point) { o.start = o.visible() }
	o.OnClick = o.onClick
	o.OnDrag = o.onDrag
	o.OnHover = o.onHover
	o.OnWheel = o.onWheel
	return o
}

// onClick centres the marked range on the time that was clicked.
func (o *Overview) onClick(at image.Point) {
	distance := o.axis().time(at.X) - model.TimeAt(o.start, 0.5)
	o.zoom(model.Shifted(o.start, float64(distance)/float64(o.start.Duration())), "")
}

func (o *Overview) onWheel(_ image.Point, right, up float64) {
	speed := o.env.Model.Prefs.ScrollSpeed
	scaled := model.Scaled(o.visible(), math.Pow(wheelZoom, up*speed), 0.5)
	o.zoom(model.Shifted(scaled, right*speed*wheelPan), "wheel")
}

// Sync follows a change of the model.
func (o *Overview) Sync() {
	if v := o.source(); v != nil && o.shown.update(o.env, o.trace, v.ID) {
		o.Refresh()
	}
	o.mark()
}

// Busy reports whether the picture is still to come.
func (o *Overview) Busy() bool { return o.frames.busy() }

// Stop abandons the questions of an overview that is no longer wanted.
func (o *Overview) Stop() { o.frames.stop() }

// source returns the timeline that the overview sums up, or nil if none is shown.
func (o *Overview) source() *model.View {
	all := o.trace.DockedTimelines()
	full := slices.DeleteFunc(slices.Clone(all), func(v *model.View) bool { return o.sparse[v.ID] })
	return cmp.Or(model.MostTelling(full), model.MostTelling(all))
}

// isSparse reports whether few of some rows have a value, in most of the columns where any has.
func isSparse(s *timeline.Stack, rows int) bool {
	const minShare = 0.15
	var low, high int
	for column := range s.Columns {
		var filled float64
		for _, layer := range s.Counts {
			filled += float64(layer[column])
		}
		if filled >= minShare*float64(rows) {
			high++
		} else if filled > 0 {
			low++
		}
	}
	return low >= high
}

func (o *Overview) axis() axis { return axis{Span: o.trace.Whole(), plot: o.Plot} }

func (o *Overview) visible() trace.Span {
	if v := o.trace.Timeline(); v != nil {
		return o.trace.Range(v)
	}
	return o.trace.Whole()
}

func (o *Overview) zoom(span trace.Span, gesture string) {
	if v := o.trace.Timeline(); v != nil {
		o.trace.Zoom(v.ID, model.Zoom{Span: span, Gesture: gesture})
	}
}

// onDrag moves the marked range if it starts there, and else marks a new one.
func (o *Overview) onDrag(d kit.Drag) {
	a := o.axis()
	grip := a.area(o.start).Inset(-o.Px(4))
	switch {
	case o.start != a.Span && d.From.In(grip):
		distance := float64(d.To.X-d.From.X) / float64(o.Plot.Dx()) * float64(a.Duration())
		o.zoom(model.Shifted(o.start, distance/float64(o.start.Duration())), "overview")
	case !isClick(o.Surface, d):
		o.zoom(a.between(d.From.X, d.To.X), "overview")
	}
}

func (o *Overview) onHover(at image.Point) {
	if !at.In(o.Plot) {
		o.env.hint()
		return
	}
	pixel := o.axis().between(at.X, at.X+1)
	o.env.hint(o.trace.Clock().Time(pixel.From, pixel.Duration()), "Drag the marked range to move it, or beside it to choose another.")
}

func (o *Overview) paint(pen ink.Pen) {
	source := o.source()
	if source == nil {
		return
	}
	left := o.env.gutter(pen, o.trace, o.trace.DockedTimelines()...)
	o.Plot = image.Rect(left, pen.Px(4), pen.Area.Max.X-pen.Px(rightMargin), pen.Area.Max.Y-pen.Px(4))
	v := timeline.View{Window: source.Window, Style: source.Style, Stacked: source.Style.Colors == timeline.Code}
	v.Style.Messages = false
	v.Style.Flags = false
	o.frames.show(o.trace.Snapshot(), &v, o.Plot.Size())
	pen.TextBefore(left-pen.Px(8), pen.Middle(), pen.Theme.Faint, pen.Fit("Overview", left-pen.Px(10)))
	paintPlot(pen.In(o.Plot), o.frames, o.axis())
	o.mark()
}

func (o *Overview) mark() {
	if o.Plot.Empty() || o.visible() == o.trace.Whole() {
		o.SetBoxes(nil)
		return
	}
	area := o.axis().area(o.visible())
	before := o.Plot
	before.Max.X = area.Min.X
	after := o.Plot
	after.Min.X = area.Max.X
	dim := kit.Veil(kit.Colors().Page, 0.6)
	boxes := []kit.Box{{Area: before, Fill: dim}, {Area: after, Fill: dim}}
	o.SetBoxes(append(boxes, outline(area, o.Px(2), kit.Colors().Accent)...))
}
