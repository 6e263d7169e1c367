package run

import (
	"cmp"
	"slices"

	"github.com/prvlens/prvlens/trace"
)

// appendStep adds a step, in place of one that it leaves no time.
func appendStep(steps []Step, s Step) []Step {
	if last := len(steps) - 1; last >= 0 && steps[last].Time == s.Time && !steps[last].Enters {
		steps = steps[:last]
	}
	return append(steps, s)
}

// A patch is a span that is to be painted with an activity, and perhaps a site.
type patch struct {
	trace.Span
	activity Activity
	site     Site
}

// Paint changes the thread's steps inside some spans, and splits those that
// reach out of one. The spans must be in order and must not overlap.
func (t *Thread) Paint(spans int, spanOf func(i int) trace.Span, paint func(i int, step *Step)) {
	if spans == 0 {
		return
	}
	steps := t.Steps
	painted := make([]Step, 0, len(steps)+spans+2)
	var current Step // the step in force, as it was
	continued := func(time int64) Step {
		step := current
		step.Time = time
		step.Enters = false
		return step
	}
	for i := range spans {
		span := spanOf(i)
		if span.Duration() <= 0 {
			continue
		}
		for ; len(steps) > 0 && steps[0].Time < span.From; steps = steps[1:] {
			current = steps[0]
			painted = appendStep(painted, current)
		}
		if len(steps) == 0 || steps[0].Time > span.From {
			painted = appendStep(painted, continued(span.From))
			paint(i, &painted[len(painted)-1])
		}
		for ; len(steps) > 0 && steps[0].Time < span.To; steps = steps[1:] {
			current = steps[0]
			painted = appendStep(painted, current)
			paint(i, &painted[len(painted)-1])
		}
		if len(steps) == 0 || steps[0].Time > span.To {
			painted = appendStep(painted, continued(span.To))
		}
	}
	for _, step := range steps {
		painted = appendStep(painted, step)
	}
	t.Steps = painted
}

// withStays returns the recorded calls, with one for each stretch of an
// activity that may wait. It also has each of the meetings, which take no time,
// unless a stretch of its kind ends there.
func withStays(recorded []Call, steps []Step, meetings []Call) []Call {
	var stays []Call
	for i := 0; i+1 < len(steps); i++ {
		op := activities[steps[i].Activity].stay
		if op == NoOp || steps[i].Time == steps[i+1].Time {
			continue
		}
		last := len(stays) - 1
		if last >= 0 && stays[last].Op == op && stays[last].Exit == steps[i].Time {
			stays[last].Exit = steps[i+1].Time
			continue
		}
		stays = append(stays, Call{Enter: steps[i].Time, Exit: steps[i+1].Time, Site: steps[i].Site, Op: op})
	}
	if len(stays)+len(meetings) == 0 {
		return slices.Clone(recorded)
	}

	all := slices.Concat(recorded, stays, meetings)
	slices.SortStableFunc(all, func(a, b Call) int { return cmp.Or(cmp.Compare(a.Enter, b.Enter), cmp.Compare(a.Exit, b.Exit)) })
	calls := all[:0]
	for _, c := range all {
		c.Collective = None
		last := len(calls) - 1
		switch {
		case last < 0:
		case c.Enter < calls[last].Exit && ops[c.Op].recorded:
			calls[last].Exit = c.Enter // A recorded call that takes no time cuts a stretch short.
		case c.Enter < calls[last].Exit:
			continue
		case c.Enter == c.Exit && !ops[c.Op].recorded && calls[last].Op == c.Op && calls[last].Exit == c.Exit:
			continue
		}
		calls = append(calls, c)
	}
	return slices.Clone(calls)
}
