package debugger

import (
	"slices"

	"github.com/prvlens/prvlens/internal/app/debug"
)

// A model is what the window knows of its session, and what the user has chosen. It has no widgets.
type model struct {
	state  debug.State
	output []debug.Line

	group  []int // the ranks that commands and panels apply to, or nil for all
	wanted int   // the rank that the user looks at whenever it is stopped
	focus  debug.Rank
	level  int // of the focus's frame that is shown

	// The source shows this file. The line is that of the frame, or 0 if the user has opened another file.
	file string
	line int

	watches []string
	array   string // the expression
}

// update takes a new state. A crash draws the eye to its rank; nothing else takes it from the user's.
func (m *model) update(state debug.State) {
	hasJustCrashed := func(r debug.Rank) bool {
		before, _ := m.state.Rank(r.Number)
		return r.Status == debug.Crashed && before.Status != debug.Crashed
	}
	if crashed := state.Numbers(hasJustCrashed); crashed != nil && m.focus.Status != debug.Crashed {
		m.wanted = crashed[0]
		if !m.isChosen(m.wanted) {
			m.group = nil
		}
	}
	m.state = state
	m.output = append(m.output, state.Output...)
	m.output = m.output[max(0, len(m.output)-debug.MaxLines):]
	m.refocus()
}

// refocus turns to the wanted rank, or while that runs, to another of the group that is stopped.
func (m *model) refocus() {
	before := m.focus
	lead, found := m.state.Rank(m.wanted)
	if !found || !lead.IsStopped() {
		if other, isAny := debug.Lead(m.chosen(), before.Number); isAny {
			lead = other
		}
	}
	m.focus = lead
	if lead.IsStopped() && (lead.Number != before.Number || lead.Stops != before.Stops) {
		m.showFrame(lead.Level())
	}
}

// showFrame chooses a frame of the focus. For one without lines, the source shows its nearest caller that has some.
func (m *model) showFrame(level int) {
	m.level = level
	for _, f := range m.focus.Stack[min(level, len(m.focus.Stack)):] {
		if f.Line > 0 {
			m.file = f.File
			m.line = f.Line
			return
		}
	}
}

func (m *model) openFile(file string, line int) {
	m.file = file
	m.line = line
}

func (m *model) isChosen(rank int) bool { return m.group == nil || slices.Contains(m.group, rank) }

// chosen returns the ranks of the group.
func (m *model) chosen() []debug.Rank {
	return slices.DeleteFunc(slices.Clone(m.state.Ranks), func(r debug.Rank) bool { return !m.isChosen(r.Number) })
}

// numbers returns those of the group.
func (m *model) numbers() []int {
	return m.state.Numbers(func(r debug.Rank) bool { return m.isChosen(r.Number) })
}

// has reports whether some rank of the group has a status.
func (m *model) has(status debug.Status) bool {
	return slices.ContainsFunc(m.chosen(), func(r debug.Rank) bool { return r.Status == status })
}

// choose makes some ranks the group. None means all.
func (m *model) choose(ranks []int) {
	m.group = slices.Sorted(slices.Values(ranks))
	if len(ranks) == len(m.state.Ranks) {
		m.group = nil
	}
	if !m.isChosen(m.wanted) {
		m.wanted = m.group[0]
	}
	m.refocus()
}

// toggle adds a rank to the group, or takes it out.
func (m *model) toggle(rank int) {
	ranks := m.numbers()
	if i := slices.Index(ranks, rank); i >= 0 {
		m.choose(slices.Delete(ranks, i, i+1))
	} else {
		m.choose(append(ranks, rank))
	}
}

// extendTo chooses the ranks from the wanted one to another.
func (m *model) extendTo(rank int) {
	m.choose(m.state.Numbers(func(r debug.Rank) bool { return min(rank, m.wanted) <= r.Number && r.Number <= max(rank, m.wanted) }))
}

// lookAt turns to a rank, and leaves the group as it is. It stays in the same function if the rank has that.
func (m *model) lookAt(rank int) {
	function := m.focus.Frame(m.level).Function
	m.wanted = rank
	m.refocus()
	for level, f := range m.focus.Stack {
		if f.Function == function && m.focus.Frame(m.level).Function != function {
			m.showFrame(level)
		}
	}
}

// chooseStack makes a group of the merged stacks the chosen one, at one of its frames or at -1 for the usual one.
func (m *model) chooseStack(g debug.Group, frame int) {
	m.choose(g.Ranks)
	if !m.focus.IsStopped() || !slices.Contains(g.Ranks, m.focus.Number) {
		return
	}
	level := m.focus.Level()
	if frame >= 0 {
		level = m.focus.BriefLevels()[frame]
	}
	m.showFrame(level)
}

func (m *model) addWatch(expression string) {
	if expression != "" && !slices.Contains(m.watches, expression) {
		m.watches = append(slices.Clone(m.watches), expression)
	}
}

func (m *model) removeWatch(expression string) {
	m.watches = slices.DeleteFunc(slices.Clone(m.watches), func(watch string) bool { return watch == expression })
}

// breakpointAt returns the breakpoint at a line of the file that is shown.
func (m *model) breakpointAt(line int) (_ debug.Breakpoint, found bool) {
	for _, b := range m.state.Breakpoints {
		if b.File == m.file && b.Line == line {
			return b, true
		}
	}
	return debug.Breakpoint{File: m.file, Line: line}, false
}

// A moment is a scope at one stop of its ranks. What was read at another moment is stale.
type moment struct {
	debug.Scope
	Stops []int
}

// moment returns the group's stopped ranks, at the frame that is shown.
func (m *model) moment() moment {
	now := moment{Scope: debug.Scope{Rank: m.focus.Number, Level: m.level}}
	for _, r := range m.chosen() {
		if r.IsStopped() {
			now.Ranks = append(now.Ranks, r.Number)
			now.Stops = append(now.Stops, r.Stops)
		}
	}
	return now
}

// whyNoValues says why nothing can be read, or is empty if something can.
func (m *model) whyNoValues() string {
	switch {
	case m.state.Phase != debug.Debugging:
		return " "
	case m.focus.IsStopped():
		return ""
	case m.has(debug.Running):
		return "The ranks run. Pause them to look."
	}
	return "The ranks have ended."
}

// canMove reports whether a motion would move any rank of the group.
func (m *model) canMove(motion debug.Motion) bool {
	switch {
	case m.state.Phase != debug.Debugging:
		return false
	case motion == debug.Pause:
		return m.has(debug.Running)
	case motion == debug.Continue && m.has(debug.Crashed) && !m.has(debug.Running):
		return true
	}
	return m.has(debug.Stopped)
}

func (m *model) hasCrashed(rank int) bool {
	r, _ := m.state.Rank(rank)
	return r.Status == debug.Crashed
}
