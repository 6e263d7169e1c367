package pane

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// Moment is the tab that tells where every thread is at one time. That is the
// time under the pointer, or else the picked time, or else the last time in sight.
type Moment struct {
	panel[diagnosis.Moment]
	Prose *Prose

	shown *diagnosis.Moment
}

// NewMoment returns the tab of a trace.
func (e *Env) NewMoment(t *model.Trace) *Moment {
	m := &Moment{Prose: e.NewProse()}
	ask := func(s *engine.Snapshot, ctx context.Context, at trace.Span) (*diagnosis.Moment, error) {
		return s.Moment(ctx, at.From)
	}
	m.init(e, t, m.Prose.Surface, newSpanFuture(ask, m.Sync))
	return m
}

func (m *Moment) time() (time int64, which string) {
	switch t := m.trace; {
	case m.env.cursor.trace == t:
		return m.env.cursor.time, "under the pointer"
	case t.Pick.View != 0:
		return t.Pick.From, "where you clicked"
	default:
		return t.Covered(model.VisibleRange).To - 1, "at the end of what is in sight"
	}
}

// Sync implements [Pane].
func (m *Moment) Sync() {
	t := m.trace
	m.Bar.Set([]kit.Field{kit.Button("", "Go to the end of the trace", func() { t.Reveal(0, trace.Span{From: t.Info().End - 1}) })})
	time, which := m.time()
	moment, missing := m.ask(trace.Span{From: time, To: time + 1})
	m.setCaption(t.Clock().Time(time, 1) + ", " + which)
	if moment == nil {
		m.Prose.Set(nil, missing)
	} else if moment != m.shown {
		m.shown = moment
		m.Prose.Set(m.paragraphs(m.future.Question.Span.From), "")
	}
}

func (m *Moment) paragraphs(time int64) []Paragraph {
	goTo := func(thread int) func() { return func() { m.trace.Reveal(thread, trace.Span{From: time}) } }
	remarks := func(all []diagnosis.Remark, hint string) (paragraphs []Paragraph) {
		for _, r := range all {
			paragraphs = append(paragraphs, Paragraph{Text: r.Text, Hint: hint, OnClick: goTo(r.Thread)})
		}
		return paragraphs
	}
	var stacks []Paragraph
	for _, s := range m.shown.Stacks {
		text := s.Doing
		if len(s.Frames) > 0 {
			text += ": " + strings.Join(s.Frames, " > ")
		}
		stacks = append(stacks, Paragraph{Lead: s.Who, Text: text, Hint: "Click to mark the first of them.", OnClick: goTo(s.Threads[0])})
	}
	return slices.Concat(section("Where each is", stacks),
		section("Who waits for whom", remarks(m.shown.Waiting, "Click to mark the one that is waited for.")),
		section(fmt.Sprintf("Messages in flight: %d", m.shown.InFlight), remarks(m.shown.Messages, "Click to mark its receiver.")))
}
