package pane

import (
	"image"
	"math"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/timeline"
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
	start  model.Span // the range at the press
}

// NewOverview returns the overview of a trace.
func (e *Env) NewOverview(t *model.Trace) *Overview {
	o := &Overview{env: e, trace: t}
	o.Surface = kit.NewSurface(o.paint)
	o.Least = fyne.NewSize(200, 34)
	o.frames = newFrames(o.Refresh)
	o.OnPress = func(image.Point) { o.start = o.visible() }
	o.OnClick = func(at image.Point) {
		o.zoom(o.start.Shifted(float64(o.axis().time(at.X)-o.start.At(0.5))/float64(o.start.Length())), "")
	}
	o.OnDrag, o.OnHover = o.onDrag, o.onHover
	o.OnWheel = func(_ image.Point, right, up float64) {
		speed := e.Model.Prefs.ScrollSpeed
		o.zoom(o.visible().Scaled(math.Pow(0.8, up*speed), 0.5).Shifted(right*speed/10), "wheel")
	}
	return o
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

// source returns the timeline that tells most at a glance: the first with named values.
func (o *Overview) source() *model.View {
	views := o.trace.Docked(false)
	if len(views) == 0 {
		return nil
	}
	return views[max(0, slices.IndexFunc(views, func(v *model.View) bool { return v.Style.Colors == timeline.Code }))]
}

func (o *Overview) axis() axis { return axis{o.trace.Whole(), o.Plot} }

func (o *Overview) visible() model.Span {
	if v := o.trace.Timeline(); v != nil {
		return o.trace.Range(v)
	}
	return o.trace.Whole()
}

func (o *Overview) zoom(span model.Span, gesture string) {
	if v := o.trace.Timeline(); v != nil {
		o.trace.Zoom(v.ID, model.Zoom{Span: span, Gesture: gesture})
	}
}

// onDrag moves the marked range if it starts there, and else marks a new one.
func (o *Overview) onDrag(d kit.Drag) {
	a := o.axis()
	if grip := a.area(o.start).Inset(-o.Px(4)); o.start != a.Span && d.From.In(grip) {
		o.zoom(o.start.Shifted(float64(d.To.X-d.From.X)/float64(o.Plot.Dx())*float64(a.Length())/float64(o.start.Length())), "overview")
	} else if !isClick(o.Surface, d) {
		o.zoom(a.between(d.From.X, d.To.X), "overview")
	}
}

func (o *Overview) onHover(at image.Point) {
	if !at.In(o.Plot) {
		o.env.hint()
		return
	}
	pixel := o.axis().between(at.X, at.X+1)
	o.env.hint(o.trace.Clock().Time(pixel.From, pixel.Length()), "Drag the marked range to move it, or beside it to choose another.")
}

func (o *Overview) paint(pen ink.Pen) {
	source := o.source()
	if source == nil {
		return
	}
	left := gutter(pen, o.trace, o.trace.Docked(false)...)
	o.Plot = image.Rect(left, pen.Px(4), pen.Area.Max.X-pen.Px(rightMargin), pen.Area.Max.Y-pen.Px(4))
	v := timeline.View{Window: source.Window, Style: source.Style, Stacked: source.Style.Colors == timeline.Code}
	v.Style.Messages, v.Style.Flags = false, false
	o.frames.show(o.trace.Snapshot(), &v, o.Plot.Size())
	pen.TextBefore(left-pen.Px(8), pen.Middle(), pen.Theme.Faint, pen.Fit("Whole run", left-pen.Px(10)))
	paintPlot(pen.In(o.Plot), o.frames, o.axis())
	o.mark()
}

func (o *Overview) mark() {
	if o.Plot.Empty() || o.visible() == o.trace.Whole() {
		o.SetBoxes(nil)
		return
	}
	area, dim := o.axis().area(o.visible()), kit.Veil(kit.Colors().Page, 0.6)
	before, after := o.Plot, o.Plot
	before.Max.X, after.Min.X = area.Min.X, area.Max.X
	o.SetBoxes(append([]kit.Box{{Area: before, Fill: dim}, {Area: after, Fill: dim}},
		frame(area, o.Px(2), kit.Box{Fill: kit.Veil(kit.Colors().Accent, 1)})...))
}
