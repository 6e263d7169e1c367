package pane

import (
	"context"
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/base/ink"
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
	note    string // in the caption
	future  kit.Future[spanQuestion, *A]
}

type spanQuestion struct {
	Snapshot *engine.Snapshot
	Span     run.Span
}

func (p *panel[A]) init(e *Env, t *model.Trace, body fyne.CanvasObject, ask func(*engine.Snapshot, context.Context, run.Span) (*A, error), done func()) {
	p.env, p.trace, p.Bar = e, t, kit.NewBar(e.Model.Report)
	p.caption = kit.NewSurface(func(pen ink.Pen) {
		right := pen.Area.Max.X - pen.Px(rightMargin)
		pen.TextBefore(right, pen.Middle(), pen.Theme.Faint, pen.FitStart(p.note, right-pen.Px(int(p.Bar.End())+8)))
	})
	p.whole = container.NewBorder(container.NewStack(p.caption, p.Bar.Container), nil, nil, nil, body)
	p.future.Rest, p.future.Done = rest, done
	p.future.Compute = func(ctx context.Context, q spanQuestion) (*A, error) { return ask(q.Snapshot, ctx, q.Span) }
}

// Object implements [Pane].
func (p *panel[A]) Object() fyne.CanvasObject { return p.whole }

// Busy implements [Pane].
func (p *panel[A]) Busy() bool { return p.future.Busy() }

// Stop implements [Pane].
func (p *panel[A]) Stop() { p.future.Stop() }

// ask returns the last answer, or else nil and the reason.
func (p *panel[A]) ask(s model.Span) (_ *A, missing string) {
	if !p.trace.Snapshot().Complete {
		return nil, "The diagnosis follows once the trace has loaded."
	}
	switch p.future.Ask(spanQuestion{p.trace.Snapshot(), run.Span(s)}); {
	case p.future.Ready && p.future.Err == nil:
		return p.future.Answer, ""
	case p.future.Busy():
		return nil, "Analysing the run…"
	}
	return nil, p.future.Err.Error()
}

// tell sets the caption, and says there if the answer is out of date.
func (p *panel[A]) tell(note string) {
	if p.future.Slow() {
		note = "updating… · " + note
	}
	if note != p.note {
		p.note = note
		p.caption.Refresh()
	}
}

// covered names the time of the last answer.
func (p *panel[A]) covered() string {
	s := model.Span(p.future.Question.Span)
	if s.Empty() || s == p.trace.Whole() {
		return "whole trace"
	}
	return p.trace.Clock().Span(s.From, s.To)
}

// scopeField chooses the time that a part of the inquiry covers.
func (p *panel[A]) scopeField(setting func(*model.Inquiry) *model.Scope) kit.Field {
	return kit.Choice("Over", model.ScopeNames[:model.OwnRange], *setting(&p.trace.Inquiry), func(scope model.Scope) {
		if p.trace.Inquire(func(q *model.Inquiry) { *setting(q) = scope }); scope == model.MeasuredRegion && p.trace.Region.Empty() {
			p.env.Arm(Measure)
		}
	})
}

func profileScope(q *model.Inquiry) *model.Scope { return &q.Profile }

// strip returns a low rectangle in the middle of a line.
func strip(pen ink.Pen, left, right int) image.Rectangle {
	return image.Rect(left, pen.Middle()-pen.Px(4), right, pen.Middle()+pen.Px(4))
}
