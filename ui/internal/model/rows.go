package model

import (
	"slices"

	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// RowsAt returns the objects at some positions of a view.
func (t *Trace) RowsAt(v *View, first, end int) (rows []int) {
	for position := first; position < end; position++ {
		rows = append(rows, v.Row(position))
	}
	return rows
}

// Position returns where a view shows an object, or -1.
func (v *View) Position(row int) int {
	if v.Rows == nil {
		return row
	}
	return slices.Index(v.Rows, row)
}

// RowSpan returns the objects from a view's first to its last, as a span, so
// that rows zoom and pan as time does. It counts among all the rows that the view has.
func (t *Trace) RowSpan(v *View) trace.Span {
	all := t.allRows(v)
	if len(v.Rows) <= len(v.Pinned) {
		return trace.Span{From: 0, To: int64(len(all))}
	}
	free := v.Rows[len(v.Pinned):]
	first, _ := slices.BinarySearch(all, slices.Min(free))
	last, _ := slices.BinarySearch(all, slices.Max(free))
	return trace.Span{From: int64(first), To: int64(last) + 1}
}

// RowsIn returns the objects of a span that is moved to lie among a view's.
func (t *Trace) RowsIn(v *View, s trace.Span) []int {
	all := t.allRows(v)
	count := int64(len(all))
	length := max(1, min(s.Duration(), count))
	first := max(0, min(s.From, count-length))
	return slices.Clone(all[first:min(count, first+length)])
}

// ShowRows chooses the objects of a view and its group. An empty list means all objects.
func (t *Trace) ShowRows(id int, rows []int) {
	if len(rows) == 0 {
		rows = nil
	}
	t.Zoom(id, Zoom{Rows: rows, SetRows: true})
}

// pinnedFirst returns a view's pinned objects and then some others, or nil if
// that is all objects in their own order.
func (t *Trace) pinnedFirst(v *View, rows []int) []int {
	count := t.Info().Count(v.Window.Level)
	if len(v.Pinned) > 0 {
		if rows == nil {
			rows = t.RowsIn(v, trace.Span{From: 0, To: int64(count)})
		}
		rows = slices.Concat(v.Pinned, without(rows, v.Pinned...))
	}
	if len(rows) == count && slices.IsSorted(rows) {
		return nil
	}
	return rows
}

func without(rows []int, unwanted ...int) []int {
	return slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return slices.Contains(unwanted, row) })
}

// TogglePin pins an object to the top of a view, or returns it to its place.
func (t *Trace) TogglePin(id, row int) {
	rows := t.View(id).Rows
	t.change("pin", func() {
		v := t.View(id)
		if slices.Contains(v.Pinned, row) {
			v.Pinned = without(v.Pinned, row)
			rows = slices.Sorted(slices.Values(rows))
		} else {
			v.Pinned = append(slices.Clip(v.Pinned), row)
		}
	})
	t.Zoom(id, Zoom{Rows: rows, SetRows: true, Gesture: "pin"})
}

// Neighbour returns the nearest level above (1) or below (-1) a view's that has
// another number of objects, if the view can be shown there.
func (t *Trace) Neighbour(v *View, direction trace.Level) (_ trace.Level, ok bool) {
	info := t.Info()
	own := v.Window.Level
	for level := own + direction; 0 <= level && int(level) < trace.NumLevels; level += direction {
		if level.IsResource() != own.IsResource() || info.Count(level) == info.Count(own) {
			continue
		}
		// Of levels with the same objects, the lowest keeps each value as it is.
		for direction < 0 && level > 0 && (level-1).IsResource() == own.IsResource() && info.Count(level-1) == info.Count(level) {
			level--
		}
		moved := v.Window
		moved.Level = level
		return level, moved.Check(&info.Objects) == nil
	}
	return 0, false
}

// Fold shows a view at another level. Rows that are joined keep their sort of
// value: the commonest name, or the mean quantity.
func (t *Trace) Fold(id int, level trace.Level) {
	t.Edit(id, func(v *View) {
		function := "Average"
		if view.HasCodes(&v.Window, t.Info()) {
			function = "Mode"
		}
		for l := v.Window.Level + 1; l <= level; l++ {
			v.Window.Functions[l] = semantic.Call{Name: function}
		}
		v.Window.Level = level
	})
}
