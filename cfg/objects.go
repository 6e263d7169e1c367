package cfg

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/trace"
)

// parentsOf lists, for each level that can be selected from, the levels above
// it that name an object's parent.
var parentsOf = map[trace.Level][]trace.Level{
	trace.Application: {},
	trace.Task:        {trace.Application},
	trace.Thread:      {trace.Application, trace.Task},
	trace.Node:        {},
	trace.CPU:         {trace.Node},
}

// selections is the field of lines like: thread { 0, 2, 3, { 1, 0, 1 } }.
func (t *timelineCodec) selections() field {
	return field{read: t.readSelection, write: func() []string {
		return formatAll(t.Selections, func(s Selection) string {
			yes, no := "All", "None"
			if s.Level == t.Window.Level {
				yes, no = "1", "0"
			}
			var lead string
			for _, parent := range s.Parent {
				lead += strconv.Itoa(parent) + ", "
			}
			words := formatAll(s.Selected, func(isSelected bool) string {
				if isSelected {
					return yes
				}
				return no
			})
			return s.Level.String() + " " + braced(lead, words)
		})
	}}
}

func (t *timelineCodec) readSelection(value string) error {
	levelName, list, _ := strings.Cut(value, "{")
	level, err := choose(levelName, levels)
	if err != nil {
		return err
	}
	parents, ok := parentsOf[level]
	if !ok {
		return nil // The level has only one object.
	}
	m := bracedList.FindStringSubmatch("{" + list)
	if m == nil {
		return errNotBraced
	}
	lead := splitList(m[1])
	if len(lead) != len(parents)+1 {
		return fmt.Errorf("expected %d numbers before the list of a %v line, found %d", len(parents)+1, level, len(lead))
	}
	s := Selection{Level: level}
	s.Parent, err = parseAll(lead[:len(parents)], parseNatural)
	if err != nil {
		return err
	}
	words, warn := counted(lead[len(parents)], splitList(m[2]))
	if isFatal(warn) {
		return warn
	}
	// At the other levels, Paraver takes a 0 for "some".
	marks := []name[bool]{{"1", true}, {"0", level != t.Window.Level}, {"All", true}, {"Some", true}, {"None", false}}
	s.Selected, err = parseAll(words, func(word string) (bool, error) { return choose(word, marks) })
	if err != nil {
		return err
	}
	levelHasSelection := slices.ContainsFunc(t.Selections, func(old Selection) bool { return old.Level == level })
	if slices.Contains(s.Selected, false) || levelHasSelection {
		t.Selections = append(t.Selections, s)
	}
	return warn
}

// first returns the row of the first object that a selection mentions, or false
// if it does not fit the trace.
func (s Selection) first(objects *trace.Objects) (int, bool) {
	parents, ok := parentsOf[s.Level]
	if !ok || len(parents) != len(s.Parent) {
		return 0, false
	}
	path := append(slices.Clone(parents), s.Level)
	first, end := 0, objects.Count(path[0])
	for i, index := range s.Parent {
		if index < 0 || index >= end-first {
			return 0, false
		}
		first, end = objects.Within(path[i], first+index, path[i+1])
	}
	return first, len(s.Selected) <= end-first
}

// selected returns whether the timeline selects each object of a level.
func (t *Timeline) selected(objects *trace.Objects, level trace.Level) []bool {
	selected := slices.Repeat([]bool{true}, objects.Count(level))
	for _, s := range t.Selections {
		if first, ok := s.first(objects); ok && s.Level == level {
			copy(selected[first:], s.Selected)
		}
	}
	return selected
}

// ownRows returns the rows in sight that are selected at the timeline's own
// level. Tables use these.
func (t *Timeline) ownRows(objects *trace.Objects) (rows []int) {
	selected := t.selected(objects, t.Window.Level)
	first, last := 0, len(selected)-1
	if t.Zoom != nil {
		first, last = max(0, min(t.Zoom[0], last)), min(t.Zoom[1], last)
	}
	for row := first; row <= last; row++ {
		if selected[row] {
			rows = append(rows, row)
		}
	}
	return rows
}

// shownRows returns the rows of ownRows whose ancestors are selected too.
func (t *Timeline) shownRows(objects *trace.Objects) []int {
	level := t.Window.Level
	rows := t.ownRows(objects)
	for _, above := range parentsOf[level] {
		selected := t.selected(objects, above)
		rows = slices.DeleteFunc(rows, func(row int) bool { return !selected[objects.Containing(level, row, above)] })
	}
	return rows
}

// Select replaces the timeline's selection by some rows of its level on a trace.
func (t *Timeline) Select(objects *trace.Objects, rows []int) {
	t.Selections = nil
	t.Zoom = nil
	level := t.Window.Level
	selected := make([]bool, objects.Count(level))
	for _, row := range rows {
		if row >= 0 && row < len(selected) {
			selected[row] = true
		}
	}
	var walk func(parent []int, path []trace.Level, first, end int)
	walk = func(parent []int, path []trace.Level, first, end int) {
		if len(path) == 1 {
			if slices.Contains(selected[first:end], false) {
				s := Selection{Level: level, Parent: slices.Clone(parent), Selected: selected[first:end:end]}
				t.Selections = append(t.Selections, s)
			}
			return
		}
		for row := first; row < end; row++ {
			firstChild, endChild := objects.Within(path[0], row, path[1])
			walk(append(parent, row-first), path[1:], firstChild, endChild)
		}
	}
	if parents, ok := parentsOf[level]; ok {
		path := append(slices.Clone(parents), level)
		walk(nil, path, 0, objects.Count(path[0]))
	}
}

// ascending returns some rows in order, each once.
func ascending(rows []int) []int { return slices.Compact(slices.Sorted(slices.Values(rows))) }
