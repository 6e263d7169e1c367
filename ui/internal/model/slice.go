package model

import (
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/view"
)

// SliceLines returns what What/Where tells of one visit of a function. Only a
// run on GPUs and a profiler's trace have a visit, with the links and arguments of that very slice.
func (d Details) SliceLines(t *Trace, v *View, s *diagnosis.Slice, visit *engine.Visit) []Line {
	clock := t.Clock()
	lines := []Line{
		{
			Time:  clock.Time(s.From, 1),
			Name:  v.RowLabel(t.Info(), t.Pick.Row) + " · " + v.Name,
			Text:  fmt.Sprintf("%s, for %s, until %s", t.Info().Labels.Short(s.Function), clock.Duration(s.Duration()), clock.Time(s.To, 1)),
			Wraps: hasLongName(t, visit),
		},
		{Name: "Own time", Text: clock.Duration(s.Own)},
	}
	if s.Line.Number != 0 {
		lines = append(lines, Line{Name: "Source", Text: s.Line.String()})
	}
	if visit != nil {
		lines = append(lines, d.aboutVisit(t, visit)...)
	} else {
		lines = append(lines, d.arguments(t.Info(), s.Arguments, nil)...)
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
func (t *Trace) sharesRows(a, b *View) bool {
	return a.Window.Level == b.Window.Level && a.Unfolded == b.Unfolded && slices.Equal(a.AllRows(t.Info()), b.AllRows(t.Info()))
}
