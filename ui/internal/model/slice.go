package model

import (
	"fmt"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/trace"
)

// SliceLines returns what What/Where tells of one visit of a function.
func (d Details) SliceLines(t *Trace, v *View, s *diagnosis.Slice) []Line {
	clock := t.Clock()
	lines := []Line{
		{
			Time: clock.Time(s.From, 1),
			Name: v.RowLabel(t.Info(), t.Pick.Row) + " · " + v.Name,
			Text: fmt.Sprintf("%s, for %s, until %s", s.Function, clock.Duration(s.Duration()), clock.Time(s.To, 1)),
		},
		{Name: "Own time", Text: clock.Duration(s.Own)},
	}
	if s.Line.Number != 0 {
		lines = append(lines, Line{Name: "Source", Text: s.Line.String()})
	}
	for _, e := range s.Arguments {
		lines = append(lines, d.event(t.Info(), e))
	}
	for _, caller := range s.Callers {
		lines = append(lines, Line{Name: "Called from", Text: caller})
	}
	return lines
}

const callStackName = "call-stack"

// CanUnfold reports whether the trace shows which functions its threads are in.
func (t *Trace) CanUnfold() bool {
	_, suits := view.Builtin(callStackName, t.Info())
	return suits
}

// Unfold shows the call stack of a thread, in the timeline of call stacks if there is one.
func (t *Trace) Unfold(thread int) {
	for _, v := range t.DockedTimelines() {
		if v.Unfolded {
			t.ShowRows(v.ID, []int{thread})
			t.Select(v.ID)
			return
		}
	}
	if v, suits := view.Builtin(callStackName, t.Info()); suits {
		v.SetRows([]int{thread})
		t.Add(v)
	}
}

// sharesRows reports whether two linked views show the same rows. A call stack
// needs far more room for each, and so keeps its own.
func sharesRows(a, b *View) bool {
	return a.Window.Level == b.Window.Level && a.Unfolded == b.Unfolded
}

// limitStacks lets a new view of call stacks begin with as many threads as can be read.
func limitStacks(v *View, info *trace.Info) {
	const maxStacks = 2
	if v.Unfolded && v.Rows == nil && info.Count(v.Window.Level) > maxStacks {
		v.SetRows([]int{0, 1})
	}
}
