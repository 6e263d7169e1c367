package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/app/diagnosis/focus"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/trace"
)

// A Focus is the part of a trace that is worth judging.
type Focus struct {
	// Found is what the diagnosis chose, or nil until it has.
	Found *focus.Focus
	// Err says why there will be none.
	Err error
	// Moved is the user's choice, and is empty if there is none.
	Moved trace.Span

	cancel context.CancelFunc // set while the search runs
}

// Span returns the time of the focus. It is empty until that is known.
func (f *Focus) Span() trace.Span {
	if IsEmpty(f.Moved) && f.Found != nil {
		return f.Found.Span
	}
	return f.Moved
}

// IsSearching reports whether the diagnosis is looking for the focus.
func (f *Focus) IsSearching() bool { return f.cancel != nil }

// Name says in a few words what the focus holds.
func (f *Focus) Name() string {
	if f.Found == nil {
		return "Focus"
	}
	all := f.Found.Iterations()
	held := f.Found.IterationsIn(f.Span())
	first, _ := slices.BinarySearch(f.Found.Boundaries, f.Span().From)
	name := fmt.Sprintf("Focus: iterations %d-%d of %d", first+1, first+held, all)
	switch held {
	case 0:
		return "Focus"
	case all:
		name = "Focus: " + english.Plural(all, "iteration", "")
	case 1:
		name = fmt.Sprintf("Focus: iteration %d of %d", first+1, all)
	}
	if f.Span() != (trace.Span{From: f.Found.Boundaries[first], To: f.Found.Boundaries[first+held]}) {
		name += ", and more"
	}
	return name
}

// Snapped returns a span with its ends on the nearest boundaries between iterations.
// An end that lies well outside the loop stays where it is.
func (f *Focus) Snapped(s trace.Span) trace.Span {
	if f.Found == nil {
		return s
	}
	snapped := trace.Span{From: f.Found.Nearest(s.From), To: f.Found.Nearest(s.To)}
	if !IsEmpty(snapped) {
		return snapped
	}
	// Both ends are nearest to one boundary, so the span is within an iteration.
	next, _ := slices.BinarySearch(f.Found.Boundaries, TimeAt(s, 0.5)+1)
	return f.Found.Iteration(max(1, min(next, f.Found.Iterations())) - 1)
}

// findFocusIfQuick looks for the focus without being asked, unless that would take long.
func (t *Trace) findFocusIfQuick() { t.searchFocus((*engine.Snapshot).FocusIfQuick) }

// FindFocus starts the search for the focus, unless that has begun or the trace is still loading.
func (t *Trace) FindFocus() { t.searchFocus((*engine.Snapshot).Focus) }

func (t *Trace) searchFocus(ask func(*engine.Snapshot, context.Context) (*focus.Focus, error)) {
	f := &t.Focus
	snapshot := t.snapshot
	if f.Found != nil || f.Err != nil || f.IsSearching() || !snapshot.Complete {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	f.cancel = cancel
	go func() {
		found, err := ask(snapshot, ctx)
		t.model.post(func() {
			if ctx.Err() != nil {
				return
			}
			t.stopFocusSearch()
			f.Found = found
			f.Err = err
			before := t.history
			t.followFocus()
			t.history = before // The user did not make this change.
		})
	}()
}

func (t *Trace) stopFocusSearch() {
	if t.Focus.IsSearching() {
		t.Focus.cancel()
		t.Focus.cancel = nil
	}
}

// MoveFocus sets the focus. An empty span brings back the one that was found.
func (t *Trace) MoveFocus(s trace.Span) {
	t.Focus.Moved = s.Clip(trace.Span{To: t.Info().End})
	if IsEmpty(t.Focus.Moved) || t.Focus.Found != nil && s == t.Focus.Found.Span {
		t.Focus.Moved = trace.Span{}
	}
	t.followFocus()
}

// followFocus gives its range to the tables that are over the focus.
func (t *Trace) followFocus() {
	span := t.Focus.Span()
	if IsEmpty(span) || !slices.ContainsFunc(t.Views, func(v View) bool { return v.OnFocus }) {
		t.model.OnChange()
		return
	}
	t.change("focus", func() {
		for i := range t.Views {
			if t.Views[i].OnFocus {
				t.Views[i].SetRange(span.From, span.To)
			}
		}
	})
}

// ShowFocus zooms the selected timeline to the focus.
func (t *Trace) ShowFocus() { t.ShowTime(t.Focus.Span()) }

// MovedFocuses returns, by path, the focus of each trace in which the user has moved it.
func (m *Model) MovedFocuses() map[string]trace.Span {
	moved := map[string]trace.Span{}
	for _, t := range m.Traces {
		if !IsEmpty(t.Focus.Moved) {
			moved[t.Path] = t.Focus.Moved
		}
	}
	return moved
}
