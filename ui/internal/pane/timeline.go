package pane

import (
	"fmt"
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

// LeastHeight is the least height of a timeline.
const LeastHeight = 84

// A Timeline is the pane of a timeline.
type Timeline struct {
	*kit.Surface
	// These fields tell where the parts were last painted.
	Header, Ruler, Labels, Plot image.Rectangle
	Swatches                    []timeline.Swatch

	env    *Env
	trace  *model.Trace
	id     int
	frames *frames
	shown  shown
	legend image.Rectangle
	font   *ink.Font // of the last painting
	leads  bool      // the pane is the first in sight

	hover    kit.Future[probe, *timeline.Details]
	pointer  image.Point
	gesture  *gesture
	rowWheel kit.Steps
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
	*s = shown{view: t.View(id), snapshot: t.Snapshot(), selected: t.Selected == id, unit: env.Model.Prefs.Unit}
	return *s != before
}

// NewTimeline returns the pane of the timeline with an ID. It must be synced before it is shown.
func (e *Env) NewTimeline(t *model.Trace, id int) *Timeline {
	p := &Timeline{env: e, trace: t, id: id, pointer: kit.Outside}
	p.Surface = kit.NewSurface(p.paint)
	p.Least = fyne.NewSize(200, LeastHeight)
	p.frames = newFrames(func() {
		p.Refresh()
		if e.PictureChanged != nil {
			e.PictureChanged()
		}
	})
	p.listen()
	e.timelines = append(e.timelines, p)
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

func (p *Timeline) axis() axis { return axis{Span: p.trace.Range(p.view()), plot: p.Plot} }

func (p *Timeline) paint(pen ink.Pen) {
	p.font = pen.Font
	p.layOut(pen)
	if p.Plot.Empty() {
		return
	}
	v := p.view()
	f := p.frames
	f.show(p.trace.Snapshot(), &v.View.View, p.Plot.Size())
	f.Highlight = v.Highlight
	if p.env.Restyle != nil {
		restyled := *f.View
		p.env.Restyle(p, &restyled.Style)
		f.View = &restyled
	}
	p.paintHeader(pen)
	f.Ruler(pen.In(p.Ruler), p.trace.Clock())
	f.Labels(pen.In(p.Labels))
	if len(v.Pinned) > 0 && p.hasRows() {
		pinned := p.lanes(0, len(v.Pinned))
		pen.Fill(image.Rect(pinned.Min.X-pen.Px(4), pinned.Min.Y, pinned.Min.X-pen.Px(2), pinned.Max.Y), pen.Theme.Accent)
	}
	paintPlot(pen.In(p.Plot), f, p.axis())
	if reason := p.whyBlank(); reason != "" {
		pen.In(p.Plot).Remark(pen.Theme.Faint, reason)
	}
	p.mark()
}

// whyBlank explains a plot that shows nothing. For any other plot it returns "".
func (p *Timeline) whyBlank() string {
	v := p.view()
	f := p.frames
	hasNoLines := !v.Style.Messages || f.Marks != nil && len(f.Marks.Lines) == 0
	if f.hidesAll() && hasNoLines {
		return "The values are too sparse to show in this draw mode. Zoom in, or choose Timeline > Draw Mode > maximum."
	}
	hasNoValues := f.ready() && f.Legend != nil && len(f.Legend.Values) == 0
	if !hasNoValues || !p.trace.Snapshot().Complete {
		return ""
	}
	if lack := view.Lacks(&v.Window, p.trace.Info()); lack != "" {
		return "This is empty: " + lack + "."
	}
	return ""
}

// paintPlot paints the data as far as it has loaded, or says why there is none.
func paintPlot(pen ink.Pen, f *frames, a axis) {
	pen.Fill(pen.Area, pen.Theme.Plot)
	switch err := f.err(); {
	case err != nil:
		pen.Remark(pen.Theme.Warning, explain(err))
	case !f.ready():
		pen.Remark(pen.Theme.Faint, "Computing…")
	default:
		f.Plot(pen)
		if f.reach < f.Info.End {
			unloaded := a.area(trace.Span{From: f.reach, To: f.Info.End})
			pen.Fill(unloaded, ink.Mix(pen.Theme.Page, pen.Theme.Rule, 0.4))
		}
	}
}

// layOut places the parts. The pane gets no ruler if the timeline in sight above it has the same range.
func (p *Timeline) layOut(pen ink.Pen) {
	v := p.view()
	stack := p.trace.DockedTimelines()
	if v.Detached {
		stack = []*model.View{v}
	}
	left, right := p.env.gutter(pen, p.trace, stack...), pen.Area.Max.X-pen.Px(rightMargin)
	p.Header = image.Rect(0, 0, right, pen.LineHeight()+pen.Px(6))
	top := p.Header.Max.Y
	i := slices.Index(stack, v)
	sharesRuler := i > 0 && !p.leads && p.trace.Range(stack[i-1]) == p.trace.Range(v)
	if !sharesRuler {
		top += pen.AxisHeight()
	}
	p.Ruler = image.Rect(left, p.Header.Max.Y, right, top)
	p.Plot = image.Rectangle{Min: image.Pt(left, top), Max: image.Pt(right, pen.Area.Max.Y-pen.Px(4))}
	p.Labels = image.Rect(0, top, left, p.Plot.Max.Y)
}

// paintHeader paints the view's name, its legend and its caption in one line.
func (p *Timeline) paintHeader(pen ink.Pen) {
	v := p.view()
	nameColor := pen.Theme.Text
	if p.shown.selected && !v.Detached {
		nameColor = pen.Theme.Accent
		pen.Fill(image.Rect(0, pen.Px(4), pen.Px(2), p.Plot.Max.Y), nameColor)
	}
	header := pen.In(p.Header)
	left := header.Text(pen.Px(8), header.Middle(), nameColor, pen.Fit(v.Name, p.Header.Dx()/3)) + pen.Px(18)
	right := header.TextBefore(p.Header.Max.X, header.Middle(), pen.Theme.Faint, pen.FitStart(p.caption(), p.Header.Dx()*2/5)) - pen.Px(12)
	p.legend = image.Rectangle{Min: image.Pt(max(left, p.Plot.Min.X), 0), Max: image.Pt(right, p.Header.Max.Y)}
	p.Swatches = p.frames.Key(pen.In(p.legend))
}

// caption says how the plot is drawn, and what it leaves out.
func (p *Timeline) caption() string {
	v := p.view()
	caption := p.frames.Caption()
	if all := p.trace.NumAllRows(v); v.RowSet != view.EveryRow && p.numRows() < all {
		caption = fmt.Sprintf("%d of %d rows · %s", p.numRows(), all, caption)
	}
	if v.Group == 0 {
		caption = "not linked · " + caption
	}
	if p.frames.exact.Slow() {
		caption = "refining… · " + caption
	} else if p.frames.isCancelled() {
		caption = "unfinished · " + caption
	}
	return caption
}

// hasRows reports whether each object has a lane of its own.
func (p *Timeline) hasRows() bool {
	return !p.view().Stacked && p.view().Style.Colors != timeline.FusedLines
}

func (p *Timeline) numRows() int { return p.view().NumRows(p.trace.Info()) }

// position returns the position of the row nearest to a height.
func (p *Timeline) position(y int) int {
	position := (y - p.Plot.Min.Y) * p.numRows() / max(1, p.Plot.Dy())
	return max(0, min(position, p.numRows()-1))
}

// lanes returns the part of the plot that some rows take.
func (p *Timeline) lanes(first, end int) image.Rectangle {
	y := func(position int) int { return p.Plot.Min.Y + position*p.Plot.Dy()/p.numRows() }
	return image.Rect(p.Plot.Min.X, y(first), p.Plot.Max.X, max(y(first)+1, y(end)))
}
