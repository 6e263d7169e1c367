package pane

import (
	"context"
	"image"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// A panel is what the tabs of the diagnosis share: a bar of settings, and one
// question about a span. Its owner syncs it only while it is in front, so that a
// trace is not read as a run until the user asks.
type panel[A any] struct {
	Bar *kit.Form

	env     *Env
	trace   *model.Trace
	whole   *fyne.Container
	caption *kit.Surface
	note    string // the text of the caption
	future  *kit.Future[spanQuestion, *A]

	// While the timelines show the range zoomedTo, to which the panel itself has
	// zoomed them, it stays over the range zoomedFrom.
	zoomedFrom, zoomedTo trace.Span
}

type spanQuestion struct {
	Snapshot *engine.Snapshot
	Span     trace.Span
}

// newSpanFuture returns a future whose answers ask computes. It calls done with each new one.
func newSpanFuture[A any](ask func(*engine.Snapshot, context.Context, trace.Span) (*A, error), done func()) *kit.Future[spanQuestion, *A] {
	compute := func(ctx context.Context, q spanQuestion) (*A, error) { return ask(q.Snapshot, ctx, q.Span) }
	return &kit.Future[spanQuestion, *A]{Compute: compute, Done: done, Rest: debounce}
}

// init sets up a panel that shows the answers of a future in body.
func (p *panel[A]) init(e *Env, t *model.Trace, body fyne.CanvasObject, future *kit.Future[spanQuestion, *A]) {
	p.future = future
	p.env = e
	p.trace = t
	p.Bar = kit.NewBar(e.Model.Refuse)
	p.caption = kit.NewSurface(func(pen ink.Pen) {
		right := pen.Area.Max.X - pen.Px(rightMargin)
		pen.TextBefore(right, pen.Middle(), pen.Theme.Faint, pen.FitStart(p.note, right-pen.Px(int(p.Bar.End())+8)))
	})
	p.whole = container.NewBorder(container.NewStack(p.caption, p.Bar.Container), nil, nil, nil, body)
}

// Object implements [Pane].
func (p *panel[A]) Object() fyne.CanvasObject { return p.whole }

// Busy implements [Pane].
func (p *panel[A]) Busy() bool { return p.future.Busy() }

// Stop implements [Pane].
func (p *panel[A]) Stop() { p.future.Stop() }

// askOver is like ask, for the time of a scope.
func (p *panel[A]) askOver(scope model.Scope) (_ *A, missing string) {
	t := p.trace
	span := t.Covered(scope)
	switch {
	case scope == model.VisibleRange && span == p.zoomedTo:
		span = p.zoomedFrom
	case !model.IsEmpty(span) || !t.Snapshot().Complete:
	case t.Focus.Err != nil:
		return nil, explain(t.Focus.Err)
	default:
		t.FindFocus()
		return nil, analysing
	}
	return p.ask(span)
}

const analysing = "Analysing the run…"

// keepingRange calls a function that zooms, and keeps the answer from following that zoom.
func (p *panel[A]) keepingRange(zoom func()) {
	p.zoomedFrom = p.future.Question.Span
	p.trace.Quietly(zoom)
	p.zoomedTo = p.trace.Covered(model.VisibleRange)
	p.env.Model.OnChange()
}

// ask returns the last answer, or else nil and the reason.
func (p *panel[A]) ask(s trace.Span) (_ *A, missing string) {
	if !p.trace.Snapshot().Complete {
		return nil, "The diagnosis follows once the trace has loaded."
	}
	p.future.Ask(spanQuestion{Snapshot: p.trace.Snapshot(), Span: s})
	switch {
	case p.future.Ready && p.future.Err == nil:
		return p.future.Answer, ""
	case p.future.Busy():
		return nil, analysing
	}
	return nil, explain(p.future.Err)
}

// setCaption sets the caption, and says there if the answer is out of date.
func (p *panel[A]) setCaption(parts ...string) {
	if p.future.Slow() {
		parts = append([]string{"updating…"}, parts...)
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	note := strings.Join(parts, " · ")
	if note != p.note {
		p.note = note
		p.caption.Refresh()
	}
}

// covered names the time of the last answer.
func (p *panel[A]) covered() string {
	s := p.future.Question.Span
	if model.IsEmpty(s) {
		return ""
	}
	return p.trace.SpanName(s)
}

// scopeField returns the field that chooses the time which a panel covers.
func (p *panel[A]) scopeField(setting func(*model.PanelSettings) *model.Scope) kit.Field {
	return kit.OneOf("Over", model.CommonScopes(), model.Scope.String, *setting(&p.trace.PanelSettings), func(scope model.Scope) {
		p.zoomedTo = trace.Span{}
		p.trace.EditPanels(func(s *model.PanelSettings) { *setting(s) = scope })
		if scope == model.MeasuredRegion && model.IsEmpty(p.trace.Region) {
			p.env.Arm(Measure)
		}
	})
}

func findingsScope(s *model.PanelSettings) *model.Scope { return &s.Findings }

func profileScope(s *model.PanelSettings) *model.Scope { return &s.Profile }

// strip returns a low rectangle in the middle of a line.
func strip(pen ink.Pen, left, right int) image.Rectangle {
	return image.Rect(left, pen.Middle()-pen.Px(4), right, pen.Middle()+pen.Px(4))
}
