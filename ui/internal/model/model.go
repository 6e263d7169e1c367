// Package model holds all that the window shows: traces, views, ranges,
// selection and undo. It knows no widgets, and belongs to the UI goroutine.
// Every change ends in one call of [Model.OnChange].
package model

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/cubex"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/panics"
)

// A Model is the state of the program.
type Model struct {
	Traces  []*Trace
	Current *Trace // nil if no trace is open
	Notice  Notice
	Layout  WindowLayout
	// ReportText is kept for the next report.
	ReportText ReportText

	Prefs Prefs
	// PrefsErr tells why the preferences could not be read or saved, or is nil.
	PrefsErr error

	OnChange func()
	// OnProfile shows a Cube profile, which has a window of its own.
	OnProfile func(path string)

	post       func(func()) // runs a function on the UI goroutine
	folder     string       // holds the preferences and the autosaves; "" keeps neither
	savedPrefs Prefs        // Prefs, as they were last read or saved
	autosaver  *autosaver
	closed     []closedTrace // the oldest first
	closedLast bool          // no view has changed since a trace was closed
	clipboard  *copiedView
	lastID     int
}

// A Notice is the latest thing that the user should know.
type Notice struct {
	Text    string
	Trouble bool

	isRefusal bool // The next change of a view takes it away.
}

// New returns a model without traces, which keeps its own files in a folder.
func New(folder string, post func(func())) *Model {
	m := &Model{
		OnChange:  func() {},
		OnProfile: func(string) {},
		post:      post,
		folder:    folder,
		autosaver: newAutosaver(folder),
	}
	prefs, _, err := readPrefs(folder)
	m.Prefs = prefs
	m.savedPrefs = prefs
	if err != nil {
		m.PrefsErr = fmt.Errorf("%w; no preference is saved until that is mended", err)
		m.Report(m.PrefsErr)
	}
	return m
}

// newID returns an ID that no view has had.
func (m *Model) newID() int {
	m.lastID++
	return m.lastID
}

// Say shows a remark, or with no text takes the notice away.
func (m *Model) Say(text string) {
	if m.Notice != (Notice{Text: text}) {
		m.Notice = Notice{Text: text}
		m.OnChange()
	}
}

// Report shows an error, if there is one.
func (m *Model) Report(err error) {
	if err != nil {
		m.warn(strings.Split(err.Error(), "\n"))
	}
}

// Refuse tells why something that the user has entered does not hold.
func (m *Model) Refuse(err error) {
	m.Notice = Notice{Text: err.Error(), Trouble: true, isRefusal: true}
	m.OnChange()
}

func (m *Model) warn(warnings []string) {
	if len(warnings) > 0 {
		m.Notice = Notice{Text: strings.Join(warnings, "; "), Trouble: true}
		m.OnChange()
	}
}

// addWarning shows a warning after those that are shown. It is for troubles
// that come in a row, as those of the traces of a session do.
func (m *Model) addWarning(text string) {
	switch {
	case !m.Notice.Trouble:
		m.warn([]string{text})
	case !strings.Contains(m.Notice.Text, text):
		m.warn([]string{m.Notice.Text, text})
	}
}

// OpenFiles opens traces, profiles and sessions. It applies cfgs to those traces, or
// if there are none to the current one.
func (m *Model) OpenFiles(paths []string) {
	var cfgs []string
	var opened []*Trace
	for _, path := range paths {
		switch {
		case view.IsCfg(path):
			cfgs = append(cfgs, path)
		case IsSession(path):
			m.Report(m.LoadSession(path))
		case cubex.Is(path):
			path = Absolute(path)
			m.remember(path)
			m.OnProfile(path)
		default:
			opened = append(opened, m.Open(path))
		}
	}
	if len(cfgs) == 0 { // cfgs take the place of the default views
		for _, t := range opened {
			t.wantDefaults()
		}
	}
	if len(opened) == 0 && m.Current != nil {
		opened = []*Trace{m.Current}
	}
	if len(opened) == 0 && len(cfgs) > 0 {
		m.Report(errors.New("a cfg needs a trace: open one first"))
	}
	for _, t := range opened {
		for _, path := range cfgs {
			t.LoadCfg(path)
		}
	}
	m.OnChange()
}

// Absolute returns the absolute path of a local file, and any other path as it is.
func Absolute(path string) string {
	if path == engine.DemoPath || remote.Host(path) != "" {
		return path
	}
	whole, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	return whole
}

// Open starts to load a trace, which gets no views, and makes it the current one.
func (m *Model) Open(path string) *Trace {
	path = Absolute(path)
	t := &Trace{
		Path:          path,
		PanelSettings: PanelSettings{Findings: FocusRange, Profile: FocusRange},
		Layout:        defaultTraceLayout,
		model:         m,
		host:          remote.Host(path),
	}
	t.load()
	m.Traces = append(m.Traces, t)
	m.Current = t
	return t
}

// Show makes a trace the current one.
func (m *Model) Show(t *Trace) {
	m.Current = t
	m.OnChange()
}

// Unload drops a trace with its views, or stops its loading. [Model.CloseTrace] keeps the views.
func (m *Model) Unload(t *Trace) {
	m.Traces = slices.DeleteFunc(slices.Clone(m.Traces), func(other *Trace) bool { return other == t })
	if m.Current == t {
		m.Current = nil
		if len(m.Traces) > 0 {
			m.Current = m.Traces[len(m.Traces)-1]
		}
	}
	t.stopFocusSearch()
	m.closeInBackground(t.handle)
	m.OnChange()
}

// closeInBackground frees a trace without making the window wait.
func (m *Model) closeInBackground(handle *engine.Handle) {
	go func() {
		err := panics.Call(func() error {
			_ = handle.Close() // the trace was only read
			return nil
		})
		if err != nil {
			m.post(func() { m.Report(err) })
		}
	}()
}

// Close unloads all traces, and waits until their temporary files are gone.
func (m *Model) Close() {
	for _, t := range m.Traces {
		t.stopFocusSearch()
		_ = t.handle.Close() // the trace was only read
	}
	m.Traces = nil
	m.Current = nil
}
