package run

import (
	"math"

	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// A stepBuilder makes a list of steps.
type stepBuilder struct {
	list  paged.Builder[Step]
	begin int64 // the time of the first
}

func newStepBuilder(s *paged.Store) stepBuilder { return stepBuilder{list: paged.NewBuilder[Step](s)} }

// add adds a step, in place of one that it leaves no time.
func (b *stepBuilder) add(s Step) {
	if last := b.list.Last(); last != nil && last.Time == s.Time && !last.Enters {
		*last = s
		return
	}
	b.addAsIs(s)
}

func (b *stepBuilder) addAsIs(s Step) {
	if b.list.Len() == 0 {
		b.begin = s.Time
	}
	b.list.Add(s)
}

// A painter copies a thread's steps, and changes them inside some spans on the way.
// The thread keeps its old steps until the painter has finished.
type painter struct {
	thread      *Thread
	old         paged.Cursor[Step]
	current     Step // the step in force, as it was
	painted     stepBuilder
	unexplained paged.Cursor[trace.Span]
}

func (t *Thread) newPainter(s *paged.Store) *painter {
	return &painter{thread: t, old: t.Steps.From(0), painted: newStepBuilder(s), unexplained: t.unexplained.From(0)}
}

// copyNext copies the next step if it begins before a time, and reports whether it does.
func (p *painter) copyNext(before int64) bool {
	next := p.old.Peek()
	if next == nil || next.Time >= before {
		return false
	}
	p.current = *next
	p.old.Drop()
	if p.current.Activity.Communicates() {
		p.current.Unexplained = p.isUnexplained(p.current.Time)
	}
	p.painted.add(p.current)
	return true
}

func (p *painter) isUnexplained(time int64) bool {
	for call := p.unexplained.Peek(); call != nil && call.From <= time; call = p.unexplained.Peek() {
		if time < call.To {
			return true
		}
		p.unexplained.Drop()
	}
	return false
}

// splitAt continues the step in force with a new one, unless one begins at the time. It reports whether it did.
func (p *painter) splitAt(time int64) bool {
	if next := p.old.Peek(); next != nil && next.Time <= time {
		return false
	}
	continued := p.current
	continued.Time = time
	continued.Enters = false
	p.painted.add(continued)
	return true
}

// paint changes the steps inside a span, and splits those that reach out of it.
// The spans must come in order, and must not overlap.
func (p *painter) paint(s trace.Span, change func(*Step)) {
	if s.Duration() <= 0 {
		return
	}
	for p.copyNext(s.From) {
	}
	if p.splitAt(s.From) {
		change(p.painted.list.Last())
	}
	for p.copyNext(s.To) {
		change(p.painted.list.Last())
	}
	p.splitAt(s.To)
}

// Finish gives the thread its new steps.
func (p *painter) Finish() {
	for p.copyNext(math.MaxInt64) {
	}
	p.thread.setSteps(&p.painted)
	p.thread.unexplained = paged.List[trace.Span]{}
}

// A WaitPainter marks the waits of a thread in its steps.
type WaitPainter struct{ *painter }

// NewWaitPainter returns a painter whose steps go to a store.
func (t *Thread) NewWaitPainter(kept *paged.Store) WaitPainter {
	return WaitPainter{t.newPainter(kept)}
}

// Mark marks the next wait.
func (p WaitPainter) Mark(s trace.Span, pattern Pattern) {
	p.paint(s, func(step *Step) { step.Wait = pattern })
}
