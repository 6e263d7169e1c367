package model

import (
	"reflect"
	"slices"
	"time"
)

const (
	mostUndos = 500
	// gesturePause is the rest after which a turn of the wheel is a new step.
	gesturePause = 600 * time.Millisecond
)

// history holds earlier and later lists of views.
type history struct {
	undo, redo [][]View
	gesture    string
	at         time.Time
}

// change lets edit work on a fresh copy of the views, as one step that can be
// undone. Quick changes that name the same gesture make one step.
func (t *Trace) change(gesture string, edit func()) {
	h, before := &t.history, t.Views
	t.Views = slices.Clone(before)
	if edit(); reflect.DeepEqual(before, t.Views) {
		t.Views = before
	} else {
		if gesture == "" || gesture != h.gesture || time.Since(h.at) > gesturePause {
			h.undo = append(h.undo[max(0, len(h.undo)-mostUndos):], before)
		}
		h.redo, h.gesture, h.at = nil, gesture, time.Now()
		t.model.closedLast = false
	}
	t.mendSelection()
	t.model.OnChange()
}

// Undo takes back the last change to the views.
func (t *Trace) Undo() { t.travel(&t.history.undo, &t.history.redo) }

// Redo makes it again.
func (t *Trace) Redo() { t.travel(&t.history.redo, &t.history.undo) }

// CanUndo reports whether there is a change to take back.
func (t *Trace) CanUndo() bool { return len(t.history.undo) > 0 }

// CanRedo reports whether there is one to make again.
func (t *Trace) CanRedo() bool { return len(t.history.redo) > 0 }

func (t *Trace) travel(from, to *[][]View) {
	if last := len(*from) - 1; last >= 0 {
		*to, t.Views, *from = append(*to, t.Views), (*from)[last], (*from)[:last]
		t.history.gesture = ""
		t.mendSelection()
		t.model.OnChange()
	}
}
