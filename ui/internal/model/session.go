package model

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prvlens/prvlens/internal/app/view"
)

// SessionSuffix ends the name of a session's file.
const SessionSuffix = ".prvlens"

// IsSession reports whether a path is named like a session.
func IsSession(path string) bool { return strings.EqualFold(filepath.Ext(path), SessionSuffix) }

// A session is the open traces with their views, as a file holds them.
// Users keep these files, so no key of this type or its parts may change.
type session struct {
	Version int          `json:"version"`
	Traces  []savedTrace `json:"traces"`
	Current int          `json:"current"`
	Layout  WindowLayout `json:"layout,omitzero"`
	Report  ReportText   `json:"report,omitzero"`

	// Only an autosave has the remaining keys.
	Closed  []closedTrace `json:"closed,omitempty"`
	SavedAt time.Time     `json:"savedAt,omitzero"`
	// Running stays set unless the user quits.
	Running bool `json:"running,omitempty"`
	// Host names the machine of the window, until the window saves for the last time.
	Host string `json:"host,omitempty"`
}

type savedTrace struct {
	Path string `json:"path"`
	savedViews
	// Unrestored holds the views that did not fit the trace when it was last opened.
	Unrestored []savedViews `json:"unrestored,omitempty"`

	Region [2]int64    `json:"region"`         // from and to
	Focus  [2]int64    `json:"focus,omitzero"` // from and to, if the user has moved it
	Layout TraceLayout `json:"layout,omitzero"`
	Panel  Panel       `json:"panel,omitempty"`

	Markers []savedMarker `json:"markers,omitempty"`

	DiagnosisOver string `json:"diagnosisOver,omitempty"`
	ProfileOver   string `json:"profileOver,omitempty"`
	SourceFile    string `json:"sourceFile,omitempty"`
	SourceLine    int    `json:"sourceLine,omitempty"`

	// Untouched means that the user has not changed the views that the trace opened with.
	Untouched bool `json:"untouched,omitempty"`
}

// savedViews holds some views of one trace.
type savedViews struct {
	// Cfg has the lines of a cfg with the views.
	Cfg []string `json:"cfg"`
	// Views has what a cfg cannot say of each view: the timelines first, then the tables.
	Views []savedView `json:"views"`
	// Only, unless empty, lists the positions of the views that count.
	Only []int `json:"only,omitempty"`
}

type savedView struct {
	Range        [2]int64  `json:"range"` // from and to
	Detached     bool      `json:"detached,omitempty"`
	Selected     bool      `json:"selected,omitempty"`
	LastTimeline bool      `json:"lastTimeline,omitempty"`
	InFront      bool      `json:"inFront,omitempty"`
	Aside        bool      `json:"aside,omitempty"`
	OnRegion     bool      `json:"onRegion,omitempty"`
	OnFocus      bool      `json:"onFocus,omitempty"`
	Highlight    []float64 `json:"highlight,omitempty"`
	Pinned       int       `json:"pinnedRows,omitempty"`
	Height       float32   `json:"height,omitempty"`
	FollowsPick  bool      `json:"followsPick,omitempty"`
}

// SaveSession writes the session to a file.
func (m *Model) SaveSession(path string) error {
	s, err := m.session()
	if err != nil {
		return err
	}
	return writeJSON(path, s)
}

func readSession(path string) (*session, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	s := new(session)
	if err := parseJSON(path, text, s); err != nil {
		return nil, err
	}
	if s.Version < 1 || s.Version > formatVersion {
		return nil, fmt.Errorf("%s: this is no session, or one of a newer prvlens", path)
	}
	return s, nil
}

func (m *Model) session() (*session, error) {
	s := &session{
		Version: formatVersion,
		Current: max(0, slices.Index(m.Traces, m.Current)),
		Layout:  m.Layout,
		Report:  m.ReportText,
	}
	for _, t := range m.Traces {
		saved, err := t.save()
		if err != nil {
			return nil, err
		}
		s.Traces = append(s.Traces, saved)
	}
	return s, nil
}

func (t *Trace) save() (savedTrace, error) {
	if t.saved != nil {
		return *t.saved, nil // the trace has not opened yet
	}
	views, err := t.saveViews()
	if err != nil {
		return savedTrace{}, fmt.Errorf("saving the views of %s: %w", t.Name(), err)
	}
	return savedTrace{
		Path:          t.Path,
		savedViews:    views,
		Unrestored:    t.unrestored,
		Region:        [2]int64{t.Region.From, t.Region.To},
		Focus:         [2]int64{t.Focus.Moved.From, t.Focus.Moved.To},
		Layout:        t.Layout,
		Panel:         t.Panel,
		Markers:       t.saveMarkers(),
		DiagnosisOver: scopeKeys[t.PanelSettings.Findings],
		ProfileOver:   scopeKeys[t.PanelSettings.Profile],
		SourceFile:    t.PanelSettings.Line.File,
		SourceLine:    t.PanelSettings.Line.Number,
		Untouched:     !t.IsEdited(),
	}, nil
}

func (t *Trace) saveViews() (savedViews, error) {
	var saved savedViews
	if len(t.Views) == 0 {
		return saved, nil
	}
	var views []view.View
	for _, v := range timelinesFirst(t.Views) {
		views = append(views, v.View)
		saved.Views = append(saved.Views, savedView{
			Range:        [2]int64{v.From, v.To},
			Detached:     v.Detached,
			Selected:     v.ID == t.Selected,
			LastTimeline: v.ID == t.timeline,
			InFront:      v.ID == t.Tab,
			Aside:        v.ID == t.Aside,
			OnRegion:     v.OnRegion,
			OnFocus:      v.OnFocus,
			Highlight:    v.Highlight,
			Pinned:       len(v.Pinned),
			Height:       v.Height,
			FollowsPick:  v.followsPick,
		})
	}
	var text strings.Builder
	if err := view.ToCfg(views, t.Info()).Write(&text); err != nil {
		return saved, err
	}
	saved.Cfg = strings.Split(text.String(), "\n")
	return saved, nil
}
