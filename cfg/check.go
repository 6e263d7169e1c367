package cfg

import (
	"errors"
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/semantic"
)

// viewError returns an error about a view.
func (f *File) viewError(v *View, err error) error {
	return f.errorAt(v.line, fmt.Errorf("view %s: %w", quote(v.Name), err))
}

// check reports what makes a file unusable on any trace.
func (f *File) check() error {
	if len(f.Timelines) == 0 && len(f.Histograms) == 0 {
		return f.errorAt(0, errors.New("it has no timeline and no histogram"))
	}
	for _, t := range f.Timelines {
		if err := t.check(); err != nil {
			return f.viewError(&t.View, err)
		}
	}
	for _, h := range f.Histograms {
		if err := h.check(); err != nil {
			return f.viewError(&h.View, err)
		}
	}
	return nil
}

func (t *Timeline) check() error {
	switch d := t.Window.Derived; {
	case d == nil:
		return t.checkLabels()
	case d.Operation == "":
		return errors.New("it is derived, but has no window_operation")
	case d.A.Window == nil || d.B.Window == nil:
		return errors.New("it is derived, but has no window_identifiers")
	}
	return nil
}

func (h *Histogram) check() error {
	switch {
	case h.Control == nil:
		return errors.New("it has no Analyzer2D.ControlWindow")
	case h.Statistic == "":
		return errors.New("it has no Analyzer2D.Statistic")
	}
	level := h.Control.Window.Level
	for _, t := range []*Timeline{h.Data, h.Plane} {
		if t != nil && !t.Window.Level.Contains(level) {
			return fmt.Errorf("its window %s is at %v level, which does not contain the control window's %v level",
				quote(t.Name), t.Window.Level, level)
		}
	}
	return nil
}

// ordered returns the file's timelines and every timeline that its views refer to, each
// after the timelines that it refers to, and the timeline of each window. An operand
// that is no timeline's window is given a timeline.
func (f *File) ordered() (numbering, map[*semantic.Window]*Timeline, error) {
	o := orderer{owners: map[*semantic.Window]*Timeline{}, done: map[*Timeline]bool{}}
	roots := slices.Clone(f.Timelines)
	for _, h := range f.Histograms {
		roots = append(roots, h.Control, h.Data, h.Plane)
	}
	for _, t := range roots {
		if t != nil {
			o.owners[&t.Window] = t
		}
	}
	for _, t := range roots {
		if !o.visit(t) {
			return nil, nil, f.viewError(&t.View, errors.New("it depends on itself"))
		}
	}
	return o.order, o.owners, nil
}

// An orderer sorts timelines topologically.
type orderer struct {
	order  numbering
	owners map[*semantic.Window]*Timeline
	done   map[*Timeline]bool // false while a timeline is being visited
}

// visit appends a timeline after the timelines that it needs. It returns false on a cycle.
func (o *orderer) visit(t *Timeline) bool {
	if t == nil {
		return true
	}
	if done, seen := o.done[t]; seen {
		return done
	}
	o.done[t] = false
	if d := t.Window.Derived; d != nil {
		if !o.visit(o.owner(d.A.Window, t.Name+" (A)")) {
			return false
		}
		if !o.visit(o.owner(d.B.Window, t.Name+" (B)")) {
			return false
		}
	}
	if !o.visit(t.DotColors) {
		return false
	}
	o.done[t] = true
	o.order = append(o.order, t)
	return true
}

// owner returns the timeline of a window, and makes a closed one if it has none.
func (o *orderer) owner(w *semantic.Window, name string) *Timeline {
	if w != nil && o.owners[w] == nil {
		o.owners[w] = NewTimeline(name, *w)
		o.owners[w].Open = false
	}
	return o.owners[w]
}
