package model

import (
	"reflect"
	"slices"
	"time"
)

const (
	maxUndos = 500
	// gesturePause is the pause after which a turn of the wheel is a new step to undo.
	gesturePause = 600 * time.Millisecond
)

// history holds earlier and later lists of views.
type history struct {
	undo, redo [][]View
	gesture    string    // names the gesture of the last change, if any
	changedAt  time.Time // when the last change was made
}

// record notes the views as they were before a change. Quick changes that name
// the same gesture make one step.
func (h *history) record(before []View, gesture string) {
	continues := gesture != "" && gesture == h.gesture && time.Since(h.changedAt) <= gesturePause
	if !continues {
		kept := h.undo[max(0, len(h.undo)-maxUndos):]
		h.undo = append(kept, before)
	}
	h.redo = nil
	h.gesture = gesture
	h.changedAt = time.Now()
}

// change lets edit work on a fresh copy of the views, as a step that can be undone.
func (t *Trace) change(gesture string, edit func()) {
	before := t.Views
	t.Views = slices.Clone(before)
	edit()
	if reflect.DeepEqual(before, t.Views) {
		t.Views = before
	} else {
		t.history.record(before, gesture)
		t.model.closedLast = false
		if t.model.Notice.isRefusal {
			t.model.Notice = Notice{}
		}
	}
	t.mendSelection()
	t.model.OnChange()
}

// Undo takes back the last change to the views.
func (t *Trace) Undo() { t.step(&t.history.undo, &t.history.redo) }

// Redo repeats the change that was last undone.
func (t *Trace) Redo() { t.step(&t.history.redo, &t.history.undo) }

// CanUndo reports whether there is a change to take back.
func (t *Trace) CanUndo() bool { return len(t.history.undo) > 0 }

// CanRedo reports whether there is an undone change to repeat.
func (t *Trace) CanRedo() bool { return len(t.history.redo) > 0 }

// step takes the views from the top of one stack, and pushes the present views on the other.
func (t *Trace) step(from, to *[][]View) {
	if len(*from) == 0 {
		return
	}
	last := len(*from) - 1
	*to = append(*to, t.Views)
	t.Views = (*from)[last]
	*from = (*from)[:last]
	t.history.gesture = ""
	t.mendSelection()
	t.model.OnChange()
}
