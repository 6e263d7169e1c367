package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/formula"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/panics"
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

// wantDefaults makes the trace open with the views that suit it.
func (t *Trace) wantDefaults() { t.addedDefaults = map[string]bool{} }

// addDefaults makes the default views match what has loaded so far. A runtime's
// first event may come late in a trace.
func (t *Trace) addDefaults() {
	if t.addedDefaults == nil {
		return
	}
	defaults := view.Defaults(t.Info())
	isOutdated := func(v View) bool {
		isItsOffer := func(o view.Offer) bool { return o.Name == v.defaultName }
		return v.defaultName != "" && !slices.ContainsFunc(defaults, isItsOffer)
	}
	for _, v := range t.Views {
		if isOutdated(v) { // It may suit the trace again when more has loaded.
			delete(t.addedDefaults, v.defaultName)
		}
	}
	t.Views = slices.DeleteFunc(slices.Clone(t.Views), isOutdated)
	for _, o := range defaults {
		if t.addedDefaults[o.Name] {
			t.renewDefault(o)
			continue
		}
		v, _, err := o.View(t.Info())
		if err != nil {
			continue
		}
		t.addedDefaults[o.Name] = true
		t.Views = append(t.Views, t.adopt(View{View: v, defaultName: o.Name}))
	}
	if !t.CanUndo() { // a timeline that comes late joins the other timelines
		t.Views = timelinesFirst(t.Views)
	}
	if !t.CanUndo() && t.Info().TypesByThread != nil {
		t.arrangeDefaults(defaults)
	}
	t.mendSelection()
	t.showTables()
}

// arrangeDefaults puts the default views of a profiler's trace in their order, since its streams load
// after its hosts. They get more of the height, unless the user has divided that.
func (t *Trace) arrangeDefaults(defaults []view.Offer) {
	position := func(v View) int {
		return slices.IndexFunc(defaults, func(o view.Offer) bool { return o.Name == v.defaultName })
	}
	slices.SortStableFunc(t.Views, func(a, b View) int { return cmp.Compare(position(a), position(b)) })
	if t.Layout == defaultTraceLayout {
		t.Layout.Timelines = deviceTimelinesShare
	}
}

// renewDefault gives a default view of a run on GPUs the event types that have loaded since it was made.
func (t *Trace) renewDefault(o view.Offer) {
	i := slices.IndexFunc(t.Views, func(v View) bool { return v.defaultName == o.Name })
	if i < 0 || t.Info().TypesByThread == nil {
		return
	}
	fresh, _, err := o.View(t.Info())
	if err != nil {
		return
	}
	v := &t.Views[i]
	if v.followsPick || v.ShowsAllRows(t.Info()) || v.Window.Level != fresh.Window.Level {
		v.SetRows(fresh.Rows)
	}
	v.Window = fresh.Window
	v.RowSet = fresh.RowSet
	v.Table.Data = fresh.Table.Data
	t.limitRows(v)
}

// showTables puts the first table beside the last, unless the user has begun to work.
func (t *Trace) showTables() {
	tables := t.DockedTables()
	hasBegun := t.Pick.View != 0 || t.CanUndo() || t.Panel != ""
	if len(tables) == 0 || hasBegun {
		return
	}
	t.Tab = tables[0].ID
	t.Aside = 0
	if len(tables) > 1 {
		t.Aside = tables[len(tables)-1].ID
	}
}

// AddOffer adds a ready-made view.
func (t *Trace) AddOffer(o view.Offer) { t.WithOffer(o, func(v view.View) { t.Add(v) }) }

// WithOffer makes a ready-made view and passes it to use, or reports why it cannot.
func (t *Trace) WithOffer(o view.Offer, use func(view.View)) {
	v, warnings, err := o.View(t.Info())
	if err != nil {
		t.model.Report(err)
		return
	}
	use(v)
	t.model.warn(warnings)
}

// FromFormula returns the timeline of a formula, which may name the open timelines.
func (t *Trace) FromFormula(text string) (view.View, error) {
	var others []view.View
	for _, v := range t.Views {
		others = append(others, v.View)
	}
	return view.FromFormula(text, t.Info(), others)
}

// AddEventType adds the timeline of the values of one type.
func (t *Trace) AddEventType(eventType uint32) {
	v, err := view.FromFormula(formula.Name(eventType, t.Info()), t.Info(), nil)
	if err != nil {
		t.model.Report(err)
		return
	}
	v.Name = cmp.Or(t.Info().Labels.Types[eventType].Label, v.Name)
	t.Add(v)
}

// LoadCfg adds the views of a cfg.
func (t *Trace) LoadCfg(path string) {
	if remote.Host(path) == "" {
		t.addCfg(cfg.Load(path))
		return
	}
	t.whenReady(func() { // a trace with a snapshot has a link to its host
		go func() {
			var file *cfg.File
			err := panics.Call(func() (err error) {
				file, err = engine.LoadCfg(context.Background(), path)
				return err
			})
			t.model.post(func() { t.addCfg(file, err) })
		}()
	})
}

func (t *Trace) addCfg(file *cfg.File, err error) {
	if err != nil {
		t.model.Report(err)
		return
	}
	t.whenReady(func() {
		views, _, err := view.FromCfg(file, t.Info())
		if err != nil {
			t.model.Report(err)
			return
		}
		t.Add(t.regroup(views)...)
		// Only the whole trace tells which events it lacks.
		t.whenComplete(func() {
			_, warnings, _ := view.FromCfg(file, t.Info()) // the cfg has applied once already
			t.model.warn(warnings)
		})
	})
}

// SaveCfg saves some views.
func (t *Trace) SaveCfg(path, description string, ids []int) error {
	var views []view.View
	for _, v := range t.Views {
		if slices.Contains(ids, v.ID) {
			views = append(views, v.View)
		}
	}
	file := view.ToCfg(views, t.Info())
	file.Description = description
	return file.Save(path)
}

// ApplyTo adds a view to another trace.
func (t *Trace) ApplyTo(other *Trace, id int) {
	v := t.View(id).View
	v.Group = 0
	info := t.Info()
	other.whenReady(func() {
		ported, warnings, err := v.Port(info, other.Info())
		if err != nil {
			t.model.Report(err)
			return
		}
		t.model.Current = other
		other.Add(other.regroup([]view.View{ported})...)
		t.model.warn(warnings)
	})
}
