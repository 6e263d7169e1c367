package workbench

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// autosavePeriod is how often the window looks for changes to save.
const autosavePeriod = time.Second

// autosave is the state of the loop that keeps the session on disk. The next
// round is scheduled only when a write has ended, so that on a slow disk an
// older session never overtakes a newer one.
type autosave struct {
	changed  bool // the model has changed since the last write began
	finished bool
	began    time.Time // when the last write began
	err      error     // the result of the last write
	timer    *time.Timer
	writing  sync.WaitGroup
}

func (w *Workbench) scheduleAutosave() {
	w.autosave.timer = time.AfterFunc(autosavePeriod, func() { fyne.Do(w.autosaveIfDue) })
}

func (w *Workbench) autosaveIfDue() {
	a := &w.autosave
	if a.finished {
		return
	}
	moved := w.noteLayout()
	due := a.changed || moved || a.err != nil || time.Since(a.began) >= model.Heartbeat
	if !due {
		w.scheduleAutosave()
		return
	}
	a.changed = false
	a.began = time.Now()
	save := w.model.Autosave(model.Running)
	a.writing.Go(func() {
		err := panics.Call(save)
		fyne.Do(func() { w.autosaved(err) })
	})
}

// autosaved shows the result of a write, and schedules the next round.
func (w *Workbench) autosaved(err error) {
	if w.autosave.finished {
		return
	}
	w.autosave.err = err
	text := ""
	if err != nil {
		text = fmt.Sprintf("The session is not being saved (%v): %v", rootCause(err), err)
	}
	w.status.setUnsaved(text)
	w.scheduleAutosave()
}

// rootCause returns the innermost error, such as "no space left on device".
func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// finishAutosave saves the session for the last time. It fails only if changes by the user are lost.
func (w *Workbench) finishAutosave(cutShort bool) error {
	a := &w.autosave
	a.finished = true
	if a.timer != nil {
		a.timer.Stop()
	}
	a.writing.Wait()
	w.noteLayout()
	state := model.Quit
	if cutShort {
		state = model.CutShort
	}
	err := panics.Call(w.model.Autosave(state))
	if err != nil && w.hasEdits() {
		return fmt.Errorf("the session was not saved: %w", err)
	}
	return nil
}

func (w *Workbench) hasEdits() bool {
	return slices.ContainsFunc(w.model.Traces, (*model.Trace).IsEdited)
}

// confirmQuit quits. It asks first if the autosave fails and changes would be lost.
func (w *Workbench) confirmQuit() {
	if w.autosave.err == nil || !w.hasEdits() {
		w.app.Quit()
		return
	}
	w.endInput()
	var d *kit.Dialog
	text := &widget.Label{Text: w.autosave.err.Error(), Wrapping: fyne.TextWrapWord}
	d = kit.NewDialog(w.canvas, "The session could not be autosaved", text, fyne.NewSize(560, 0),
		kit.Cancel,
		kit.Answer{Text: "Quit anyway", Do: w.app.Quit},
		kit.Answer{Text: "Save elsewhere…", Do: func() {
			d.Close()
			w.saveSession()
		}})
}
