package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/keyname"
)

// A Trace is an open trace with its views.
type Trace struct {
	Path   string
	Status engine.Status

	// Views is replaced at each change, so a pointer into it keeps its meaning
	// and may go to another goroutine.
	Views []View

	// Unrestored lists the views of the trace's session that do not fit it.
	Unrestored []UnrestoredView

	// Selected is the ID of the view that actions and editors work on.
	Selected int
	// Tab is the ID of the table in front, or WhatWhereTab. Aside, unless 0, is
	// the ID of the table shown beside that.
	Tab, Aside int
	// Panel, unless empty, is in front of both.
	Panel     Panel
	Layout    TraceLayout
	Maximised Maximised
	// Markers is in the order of time, and is replaced at each change.
	Markers []figure.Mark

	PanelSettings PanelSettings
	Pick          Pick
	Region        trace.Span // the measured interval
	Focus         Focus

	// IsCancelled says that the user has stopped the computations, and has not resumed them.
	IsCancelled bool

	// MinEnd lets the views reach past the trace's end, to line up with those of a longer trace.
	MinEnd int64

	model    *Model
	handle   *engine.Handle
	host     string
	attempt  int              // counts the times that the file was opened
	snapshot *engine.Snapshot // the latest snapshot, which outlives a lost link
	history  history
	timeline int // the ID of the timeline that was selected last

	isPanelActive bool // the user has turned to the panel since selecting a view

	onReady       []func()        // jobs that wait for the first snapshot
	onComplete    []func()        // jobs that wait for the complete snapshot
	addedDefaults map[string]bool // the default views added so far; nil if none are wanted

	saved         *savedTrace  // what the session says of the trace, until that is restored
	unrestored    []savedViews // holds the views of Unrestored
	fromSession   bool
	editedEarlier bool // the user had changed the views before the session was saved
}

// A Pick is the place that What/Where tells about. It is none if View is 0.
type Pick struct {
	View, Row int
	trace.Span
	Pixel int64 // the time that one pixel covered
	// Shown is the value that was drawn at the place, if IsShown is set.
	Shown   float64
	IsShown bool
	Burst   trace.Span // the burst at the place, once it has been found
	// Call, unless 0, is the call path that was hit in a call stack.
	Call float64
	// Link is the other end of the burst's first launch or arrow, if its IsThread is set.
	Link End
}

// Name returns the name of the trace's file, or of its folder if it has the
// name that Score-P gives every archive.
func (t *Trace) Name() string { return traceName(t.Path) }

func traceName(path string) string {
	return tracefile.ShortName(strings.TrimPrefix(path, remote.Host(path)+":"))
}

// IsEdited reports whether the user has changed the views that the trace first opened with.
func (t *Trace) IsEdited() bool {
	return t.editedEarlier || t.CanUndo() || t.CanRedo() || len(t.Markers) > 0
}

// Snapshot returns what has loaded, which is nil at first.
func (t *Trace) Snapshot() *engine.Snapshot { return t.snapshot }

// Info describes the trace. It needs a snapshot, which every trace with views has.
func (t *Trace) Info() *trace.Info { return t.snapshot.Info }

// Clock writes times as the user prefers them.
func (t *Trace) Clock() timeline.Clock {
	return timeline.Clock{Unit: t.Info().Unit, Shown: t.model.Prefs.Unit}
}

// SpanName writes a range of time.
func (t *Trace) SpanName(s trace.Span) string {
	if s == t.Whole() {
		return "whole trace"
	}
	return t.Clock().Span(s.From, s.To)
}

// setStatus takes in the progress of the loading.
func (t *Trace) setStatus(s engine.Status) {
	m := t.model
	if !slices.Contains(m.Traces, t) {
		return
	}
	if t.isOtherRun(s.Snapshot) {
		t.startOver()
		return
	}
	if s.Err != nil && !t.outlives(s.Err) {
		m.Unload(t)
		m.Report(s.Err)
		return
	}
	if s.Err != nil && t.saved != nil {
		m.addWarning(t.Name() + " did not open, and stays in the session with its views")
	}
	isNew := s.Snapshot != nil && s.Snapshot != t.Status.Snapshot
	t.Status = s
	if isNew {
		t.setSnapshot(s.Snapshot)
	}
	if s.Notice != "" && m.Notice.Trouble {
		m.addWarning(s.Notice)
	} else if s.Notice != "" {
		m.Say(s.Notice)
	}
	m.OnChange()
}

// Cancel stops all that is being computed from the trace.
func (t *Trace) Cancel() {
	t.snapshot.Cancel()
	t.IsCancelled = true
	t.model.OnChange()
}

// Resume computes again what [Trace.Cancel] has stopped.
func (t *Trace) Resume() {
	t.snapshot = t.snapshot.Renumbered()
	t.IsCancelled = false
	t.Focus.Err = nil
	t.followFocus()
}

// setSnapshot takes a new snapshot, and runs the jobs that have waited for it.
func (t *Trace) setSnapshot(s *engine.Snapshot) {
	earlier := t.snapshot
	t.snapshot = s
	if earlier != nil {
		t.followRows(earlier.Info)
	}
	before := t.history
	runAll(&t.onReady)
	t.addDefaults()
	t.history = before // the user cannot undo what loading adds
	if !s.Complete {
		return
	}
	t.model.remember(t.Path)
	if !t.model.Notice.Trouble {
		t.model.warn(t.firstWarning())
	}
	runAll(&t.onComplete)
	t.Focus.Err = nil // The new snapshot may be that of a new link.
	t.findFocusIfQuick()
}

func (t *Trace) firstWarning() []string {
	warnings := t.snapshot.Remarks()
	if len(warnings) == 0 {
		return nil
	}
	folder, _ := remote.SplitName(t.Info().Path)
	text := strings.TrimPrefix(warnings[0], folder)
	if len(warnings) > 1 {
		text += fmt.Sprintf(keyname.Local(" (Ctrl+I lists all %d warnings)"), len(warnings))
	}
	return []string{text}
}

func runAll(queue *[]func()) {
	jobs := *queue
	*queue = nil
	for _, job := range jobs {
		job()
	}
}

// whenReady runs a job as soon as the trace has a snapshot.
func (t *Trace) whenReady(job func()) {
	t.onReady = append(t.onReady, job)
	if t.snapshot != nil {
		runAll(&t.onReady)
	}
}

// whenComplete runs a job as soon as the whole trace has loaded.
func (t *Trace) whenComplete(job func()) {
	t.onComplete = append(t.onComplete, job)
	if t.snapshot != nil && t.snapshot.Complete {
		runAll(&t.onComplete)
	}
}
