package semantic

import (
	"errors"
	"fmt"

	"github.com/prvlens/prvlens/trace"
)

const (
	// maxWindows bounds a derived window with its operands written out, which
	// doubles at each step where both are the same.
	maxWindows = 4096
	maxShift   = 1 << 16
)

// Check reports what would keep a window from being evaluated on a trace with
// the given objects, or if they are nil on any trace.
func (w *Window) Check(objects *trace.Objects) error {
	budget := maxWindows
	return w.check(objects, &budget)
}

func (w *Window) check(objects *trace.Objects, budget *int) error {
	*budget--
	switch {
	case w == nil:
		return errors.New("a derived window lacks an operand")
	case *budget < 0:
		return fmt.Errorf("the window is derived from more than %d others, or from itself", maxWindows)
	case w.Level < trace.Thread || w.Level > trace.System:
		return errors.New("the window has no valid level")
	case w.TimeUnit().String() == "":
		return errors.New("the window has no valid time unit")
	case objects != nil && objects.Count(w.Level) == 0:
		return fmt.Errorf("level %s needs a resource model, which the trace does not have", w.Level)
	}
	if w.Derived != nil {
		if err := w.Derived.check(w.Level, objects, budget); err != nil {
			return err
		}
	}
	for _, s := range w.steps() {
		if s.call.position(s.slot) < 0 {
			return fmt.Errorf("unknown %s %q", slotNames[s.slot], s.call.Name)
		}
	}
	return nil
}

// check reports what is wrong with the operands of a window that is shown at a level.
func (d *Derived) check(shown trace.Level, objects *trace.Objects, budget *int) error {
	for _, o := range []Operand{d.A, d.B} {
		if err := o.Window.check(objects, budget); err != nil {
			return err
		}
		if max(o.Shift, -o.Shift) > maxShift {
			return fmt.Errorf("a shift must be at most %d bursts, not %d", maxShift, o.Shift)
		}
	}
	a, b := d.A.Window.Level, d.B.Window.Level
	if a.IsResource() != b.IsResource() {
		return fmt.Errorf("a %s window and a %s window cannot be combined", a, b)
	}
	if !shown.Contains(d.level()) {
		return fmt.Errorf("a window derived at level %s cannot be shown at level %s", d.level(), shown)
	}
	return nil
}
