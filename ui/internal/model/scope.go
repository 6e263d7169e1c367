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
	FocusRange
)

// CommonScopes returns the scopes that the user can give any table or panel.
func CommonScopes() []Scope { return []Scope{FocusRange, VisibleRange, WholeTrace, MeasuredRegion} }

var scopeNames = map[Scope]string{
	VisibleRange:   "visible range",
	WholeTrace:     "whole trace",
	MeasuredRegion: "measured interval",
	OwnRange:       "its own range",
	FocusRange:     "focus",
}

// String returns the scope's name on screen.
func (s Scope) String() string { return scopeNames[s] }

// scopeKeys has the word that a session stores for each scope of a panel.
var scopeKeys = map[Scope]string{VisibleRange: "visible", WholeTrace: "whole", MeasuredRegion: "measured", FocusRange: "focus"}

// scopeOfKey returns the scope that a session names, or fallback if it names none.
func scopeOfKey(key string, fallback Scope) Scope {
	for scope, known := range scopeKeys {
		if known == key {
			return scope
		}
	}
	return fallback
}

// Scope returns the scope of a table.
func (v *View) Scope() Scope {
	switch {
	case v.Group != 0:
		return VisibleRange
	case v.OnRegion:
		return MeasuredRegion
	case v.OnFocus:
		return FocusRange
	case v.From < v.To:
		return OwnRange
	}
	return WholeTrace
}

// SetScope changes the time that a table covers.
func (t *Trace) SetScope(id int, scope Scope) {
	t.Edit(id, func(v *View) {
		v.Group = 0
		v.OnRegion = scope == MeasuredRegion
		v.OnFocus = scope == FocusRange
		switch scope {
		case FocusRange:
			t.FindFocus()
			v.SetRange(t.Focus.Span().From, t.Focus.Span().To)
		case VisibleRange:
			v.Group = MainGroup
			if t.Timeline() != nil {
				v.Group = cmp.Or(t.Timeline().Group, MainGroup)
			}
		case WholeTrace:
			v.SetRange(0, 0)
			v.SetRows(v.AllRows(t.Info()))
		case MeasuredRegion:
			v.SetRange(t.Region.From, t.Region.To)
		}
	})
}
