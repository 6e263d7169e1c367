package model

import "cmp"

// A Scope says which time a table covers.
type Scope int

// The scopes.
const (
	VisibleRange Scope = iota
	WholeTrace
	MeasuredRegion
	OwnRange
)

// ScopeNames has the name of each scope.
var ScopeNames = []string{"visible range", "whole trace", "measured interval", "its own range"}

// Scope returns that of a table.
func (v *View) Scope() Scope {
	switch {
	case v.Group != 0:
		return VisibleRange
	case v.OnRegion:
		return MeasuredRegion
	case v.From < v.To:
		return OwnRange
	}
	return WholeTrace
}

// SetScope changes the time that a table covers.
func (t *Trace) SetScope(id int, scope Scope) {
	t.Edit(id, func(v *View) {
		v.Group, v.OnRegion = 0, scope == MeasuredRegion
		switch scope {
		case VisibleRange:
			if v.Group = MainGroup; t.Timeline() != nil {
				v.Group = cmp.Or(t.Timeline().Group, MainGroup)
			}
		case WholeTrace:
			v.SetRange(0, 0)
			v.SetRows(nil)
		case MeasuredRegion:
			v.SetRange(t.Region.From, t.Region.To)
		}
	})
}
