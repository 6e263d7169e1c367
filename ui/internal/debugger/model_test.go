package debugger

import (
	"fmt"
	"testing"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/app/live/stack"
)

// stateOf returns ranks with some statuses. Each that is stopped stands at the line that is 10 more than its number.
func stateOf(stops int, statuses ...debug.Status) debug.State {
	state := debug.State{Phase: debug.Debugging}
	for number, status := range statuses {
		r := debug.Rank{Number: number, Status: status, Stops: stops}
		if r.IsStopped() {
			r.Stack = stack.Stack{{Function: "work", File: "a.c", Line: 10 + number}, {Function: "main", File: "a.c", Line: 1}}
		}
		state.Ranks = append(state.Ranks, r)
	}
	return state
}

func TestTheFocusReturnsToTheUsersRank(t *testing.T) {
	const running, stopped, crashed = debug.Running, debug.Stopped, debug.Crashed
	var m model
	want := func(when string, rank, line int) {
		t.Helper()
		if m.focus.Number != rank || m.line != line {
			t.Errorf("%s, rank %d shows at line %d; want %d at %d", when, m.focus.Number, m.line, rank, line)
		}
	}
	m.update(stateOf(1, stopped, stopped, stopped))
	m.showFrame(1)
	m.lookAt(1)
	want("after a turn to another rank, in the same function", 1, 1)
	m.update(stateOf(2, running, running, stopped))
	want("while it runs", 2, 12)
	m.update(stateOf(2, stopped, stopped, stopped))
	want("once it has stopped too", 1, 11)
	m.choose([]int{1})
	m.update(stateOf(3, crashed, stopped, stopped))
	want("after a crash outside the group", 0, 10)
	m.lookAt(2)
	m.update(stateOf(3, crashed, stopped, stopped))
	want("after the user has turned from the crash", 2, 12)
}

func TestChoosingRanks(t *testing.T) {
	var m model
	m.update(stateOf(1, debug.Stopped, debug.Running, debug.Stopped, debug.Crashed))
	for _, step := range []struct {
		do   func()
		want string // the group, and whether it can continue, pause and step
	}{
		{func() { m.choose([]int{1}) }, "[1] false true false"},
		{func() { m.extendTo(3) }, "[1 2 3] true true true"},
		{func() { m.toggle(2) }, "[1 3] false true false"},
		{func() { m.toggle(1) }, "[3] true false false"},
		{func() { m.toggle(3) }, "[0 1 2 3] true true true"},
	} {
		step.do()
		if got := fmt.Sprint(m.numbers(), m.canMove(debug.Continue), m.canMove(debug.Pause), m.canMove(debug.StepIn)); got != step.want {
			t.Errorf("got %s, want %s", got, step.want)
		}
	}
}
