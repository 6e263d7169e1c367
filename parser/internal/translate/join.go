package translate

import (
	"slices"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser/internal/otf2"
)

// Score-P records the barrier that ends a parallel region within that region,
// and like the barrier that ends a loop. Extrae has no event for it: a thread's
// parallel function ends as the thread arrives, and the master's region ends
// when all have. Neither the barrier's parent nor its name tells the two apart,
// since a combined "parallel for" has one barrier, inside the loop. So the
// translation reads ahead.

// maxJoinDepth is the deepest stack at which a join is looked for. It bounds
// how often an event can be read ahead.
const maxJoinDepth = 256

// barrierEndsRegion reports whether the thread, after the barrier that it now
// enters, leaves a parallel region without entering anything else.
func (l *location) barrierEndsRegion() bool {
	if len(l.stack) > maxJoinDepth || !slices.ContainsFunc(l.stack, frame.isOpenParallel) {
		return false
	}
	ahead := l.Fork()
	depth := 1 // The barrier and the tasks that run in it are open.
	for ahead.Next() == nil && ahead.Kind != otf2.End {
		switch ahead.Kind {
		case otf2.Enter, otf2.ContextEnter:
			if depth == 0 {
				return false
			}
			depth++
		case otf2.Leave, otf2.ContextLeave:
			if depth > 0 {
				depth--
			} else if l.leavesParallel(&ahead.Event) {
				return true
			}
		}
	}
	return false
}

func (p *Plan) leavesParallel(exit *otf2.Event) bool {
	if exit.Kind == otf2.ContextLeave {
		c := p.contexts[exit.ID]
		return c != nil && c.region.kind == parallelRegion
	}
	r := p.regions[exit.ID]
	return r != nil && r.kind == parallelRegion
}

func (f frame) isOpenParallel() bool { return f.kind == parallelRegion && !f.silent }

// enterJoin enters the barrier that ends the innermost parallel region, and
// writes the exits of that region and of the regions within it.
func (t *thread) enterJoin(barrier *region) {
	for i := len(t.stack) - 1; i >= 0; i-- {
		f := &t.stack[i]
		isParallel := f.isOpenParallel()
		t.writeExit(f)
		f.state = extrae.StateForkJoin
		if isParallel {
			break
		}
	}
	t.stack = append(t.stack, frame{region: barrier, state: barrier.state, silent: true})
	t.updateState()
}
