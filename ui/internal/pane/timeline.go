package pane

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// LeastHeight is that of a timeline.
const LeastHeight = 84

// A Timeline is the pane of a timeline.
type Timeline struct {
	*kit.Surface
	// The parts, as they were last painted.
	Header, Ruler, Labels, Plot image.Rectangle
	Swatches                    []timeline.Swatch

	env    *Env
	trace  *model.Trace
	id     int
	frames *frames
	shown  shown
	key    image.Rectangle
	leads  bool

	hover   kit.Future[probe, *timeline.Details]
	pointer image.Point
	gesture *gesture
}

// shown is all in the model that a pane's painting depends on.
type shown struct {
	view     *model.View
	snapshot *engine.Snapshot
	selected bool
	unit     trace.Unit
}

// update reports whether the painting is out of date.
func (s *shown) update(env *Env, t *model.Trace, id int) bool {
	before := *s
	*s = shown{t.View(id), t.Snapshot(), t.Selected == id, env.Model.Prefs.Unit}
	return *s != before
}

func newTimeline(env *Env, t *model.Trace, id int) *Timeline {
	p := &Timeline{env: env, trace: t, id: id, pointer: kit.Outside}
	p.Surface = kit.NewSurface(p.paint)
	p.Least = fyne.NewSize(200, LeastHeight)
	p.frames = newFrames(p.Refresh)
	p.listen()
	return p
}

// Object implements [Pane].
func (p *Timeline) Object() fyne.CanvasObject { return p.Surface }

// Sync implements [Pane].
func (p *Timeline) Sync() {
	before := p.view()
	if p.shown.update(p.env, p.trace, p.id) {
		p.Refresh()
	}
	if p.view() != before && p.gesture == nil && p.pointer.In(p.Plot) { // something else is now under the pointer
		p.hover.Stop()
		p.SetTag("", p.pointer)
		p.env.hint()
	}
	p.mark()
}

// Lead says whether the pane is the first in sight, which always has a ruler.
func (p *Timeline) Lead(leads bool) {
	if leads != p.leads {
		p.leads = leads
		p.Refresh()
	}
}

// Busy implements [Pane].
func (p *Timeline) Busy() bool { return p.frames.busy() || p.hover.Busy() }

// Stop implements [Pane].
func (p *Timeline) Stop() {
	p.frames.stop()
	p.hover.Stop()
	p.env.timelines = slices.DeleteFunc(p.env.timelines, func(other *Timeline) bool { return other == p })
}

// Picture returns what the pane shows, of which the results may still be missing.
func (p *Timeline) Picture() *timeline.Picture { return &p.frames.Picture }

func (p *Timeline) view() *model.View { return p.shown.view }

func (p *Timeline) axis() axis { return axis{p.trace.Range(p.view()), p.Plot} }

func (p *Timeline) paint(pen ink.Pen) {
	v, f := p.view(), p.frames
	if p.layOut(pen); p.Plot.Empty() {
		return
	}
	f.show(p.trace.Snapshot(), &v.View.View, p.Plot.Size())
	f.Highlight = v.Highlight
	p.paintHeader(pen)
	f.Ruler(pen.In(p.Ruler), p.trace.Clock())
	f.Labels(pen.In(p.Labels))
	if n := len(v.Pinned); n > 0 && p.hasRows() {
		pen.Fill(image.Rect(p.Plot.Min.X-pen.Px(4), p.Plot.Min.Y, p.Plot.Min.X-pen.Px(2), p.lanes(0, n).Max.Y), pen.Theme.Accent)
	}
	if paintPlot(pen.In(p.Plot), f, p.axis()); f.hidesAll() && (!v.Style.Messages || f.Marks != nil && len(f.Marks.Lines) == 0) {
		pen.In(p.Plot).Remark(pen.Theme.Faint, "The values are too sparse to show in this draw mode. Zoom in, or choose Timeline > Drawmode > maximum.")
	} else if lack := view.Lacks(&v.Window, p.trace.Info()); lack != "" && f.ready() && f.Legend != nil && len(f.Legend.Values) == 0 && p.trace.Snapshot().Complete {
		pen.In(p.Plot).Remark(pen.Theme.Faint, "This is empty: "+lack+".")
	}
	p.mark()
}

// paintPlot paints the data as far as it has loaded, or says why there is none.
func paintPlot(pen ink.Pen, f *frames, a axis) {
	pen.Fill(pen.Area, pen.Theme.Plot)
	switch err := f.err(); {
	case err != nil:
		pen.Remark(pen.Theme.Warning, err.Error())
	case !f.ready():
		pen.Remark(pen.Theme.Faint, "Computing…")
	default:
		if f.Plot(pen); f.reach < f.Info.End {
			pen.Fill(a.area(model.Span{From: f.reach, To: f.Info.End}), ink.Mix(pen.Theme.Page, pen.Theme.Rule, 0.4))
		}
	}
}

// layOut gives the pane a ruler, unless the one in sight above it has the same range.
func (p *Timeline) layOut(pen ink.Pen) {
	v, beside := p.view(), p.trace.Docked(false)
	if v.Detached {
		beside = []*model.View{v}
	}
	left, right := gutter(pen, p.trace, beside...), pen.Area.Max.X-pen.Px(rightMargin)
	p.Header = image.Rect(0, 0, right, pen.LineHeight()+pen.Px(6))
	top := p.Header.Max.Y
	if i := slices.Index(beside, v); i <= 0 || p.leads || p.trace.Range(beside[i-1]) != p.trace.Range(v) {
		top += pen.AxisHeight()
	}
	p.Ruler = image.Rect(left, p.Header.Max.Y, right, top)
	p.Plot = image.Rectangle{image.Pt(left, top), image.Pt(right, pen.Area.Max.Y-pen.Px(4))}
	p.Labels = image.Rect(0, top, left, p.Plot.Max.Y)
}

func (p *Timeline) paintHeader(pen ink.Pen) {
	v, head, c := p.view(), pen.In(p.Header), pen.Theme.Text
	if p.shown.selected && !v.Detached {
		c = pen.Theme.Accent
		pen.Fill(image.Rect(0, pen.Px(4), pen.Px(2), p.Plot.Max.Y), c)
	}
	left := head.Text(pen.Px(8), head.Middle(), c, pen.Fit(v.Name, p.Header.Dx()/3)) + pen.Px(18)
	caption := p.frames.Caption()
	if v.Group == 0 {
		caption = "not linked · " + caption
	}
	if p.frames.exact.Slow() {
		caption = "refining… · " + caption
	}
	right := head.TextBefore(p.Header.Max.X, head.Middle(), pen.Theme.Faint, pen.FitStart(caption, p.Header.Dx()*2/5)) - pen.Px(12)
	p.key = image.Rectangle{image.Pt(max(left, p.Plot.Min.X), 0), image.Pt(right, p.Header.Max.Y)}
	p.Swatches = p.frames.Key(pen.In(p.key))
}

// hasRows reports whether each object has a lane of its own.
func (p *Timeline) hasRows() bool {
	return !p.view().Stacked && p.view().Style.Colors != timeline.FusedLines
}

func (p *Timeline) numRows() int { return p.view().NumRows(p.trace.Info()) }

// position returns that of the row nearest to a height.
func (p *Timeline) position(y int) int {
	return max(0, min((y-p.Plot.Min.Y)*p.numRows()/max(1, p.Plot.Dy()), p.numRows()-1))
}

// lanes returns the part of the plot that some rows take.
func (p *Timeline) lanes(first, end int) image.Rectangle {
	y := func(position int) int { return p.Plot.Min.Y + position*p.Plot.Dy()/p.numRows() }
	return image.Rect(p.Plot.Min.X, y(first), p.Plot.Max.X, max(y(first)+1, y(end)))
}

// mark lays over the painting the measured interval, the picked burst, the drag and the cursor.
func (p *Timeline) mark() {
	v, t := p.view(), p.trace
	if v == nil || p.Plot.Empty() {
		return
	}
	a, text := p.axis(), kit.Colors().Text
	var boxes []kit.Box
	if !t.Region.Empty() {
		area := a.area(t.Region)
		area.Min.Y = p.Ruler.Min.Y
		boxes = append(frame(area, p.Px(1), kit.Box{Fill: kit.Veil(kit.Colors().Warning, 1)}), kit.Box{Area: area, Fill: kit.Veil(kit.Colors().Warning, 0.12)})
	}
	if position := v.Position(t.Pick.Row); t.Pick.View == p.id && position >= 0 && !t.Pick.Burst.Empty() && p.hasRows() {
		area := a.area(t.Pick.Burst).Intersect(p.lanes(position, position+1))
		boxes = slices.Concat(boxes, frame(area, p.Px(3), kit.Box{Fill: kit.Veil(kit.Colors().Page, 1)}), frame(area, p.Px(2), kit.Box{Fill: kit.Veil(text, 1)}))
	}
	if p.gesture != nil {
		boxes = append(boxes, band(p.gesture.area, p.Px(1))...)
	} else if c := p.env.cursor; c.trace == t {
		boxes = append(boxes, kit.Box{Area: a.area(model.Span{From: c.time, To: c.time}), Fill: kit.Veil(text, 0.55)})
	}
	p.SetBoxes(boxes)
}
