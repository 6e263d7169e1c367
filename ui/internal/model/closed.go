package model

import (
	"slices"
	"time"

	"github.com/prvlens/prvlens/ui/internal/keyname"
)

// maxClosed is how many closed traces a window can reopen.
const maxClosed = 20

// A closedTrace is a trace that the user has closed, with its views.
type closedTrace struct {
	savedTrace
	ClosedAt time.Time `json:"closedAt"`
}

// CloseTrace unloads a trace at the user's wish. [Model.Reopen] brings it back
// with its views, and the autosave keeps them too.
func (m *Model) CloseTrace(t *Trace) {
	saved, err := t.save()
	if err != nil {
		m.Report(err)
		saved = savedTrace{Path: t.Path}
	}
	kept := m.closed[max(0, len(m.closed)-maxClosed+1):]
	m.closed = append(slices.Clip(kept), closedTrace{savedTrace: saved, ClosedAt: time.Now()})
	m.closedLast = true
	m.Unload(t)
	if err == nil {
		m.Say("Closed " + t.Name() + keyname.Local(". Ctrl+Z brings it back with its views."))
	}
}

// LastClosed returns the name of the trace that [Model.Reopen] opens, or "" if there is none.
func (m *Model) LastClosed() string {
	if len(m.closed) == 0 {
		return ""
	}
	return traceName(m.closed[len(m.closed)-1].Path)
}

// Reopen opens the trace that was closed last, with its views.
func (m *Model) Reopen() {
	last := len(m.closed) - 1
	saved := m.closed[last].savedTrace
	m.closed = m.closed[:last]
	m.openSaved(saved)
	m.OnChange()
}

// CanUndo reports whether there is a closing or a change to the current trace to take back.
func (m *Model) CanUndo() bool {
	return len(m.closed) > 0 || m.Current != nil && m.Current.CanUndo()
}

// Undo reopens the trace that was just closed, or else takes back the last
// change to the current trace. When no change is left, it reopens earlier traces.
func (m *Model) Undo() {
	hasChange := m.Current != nil && m.Current.CanUndo()
	switch {
	case len(m.closed) > 0 && (m.closedLast || !hasChange):
		m.closedLast = false
		m.Reopen()
	case hasChange:
		m.Current.Undo()
	}
}
