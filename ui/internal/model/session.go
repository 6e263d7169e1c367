package model

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/view"
)

// SessionSuffix ends the name of a session's file.
const SessionSuffix = ".prvlens"

const lastSessionFile = "last" + SessionSuffix

// IsSession reports whether a path is named like a session.
func IsSession(path string) bool { return strings.EqualFold(filepath.Ext(path), SessionSuffix) }

// A Session is the open traces with their views, as a file has them.
type Session struct {
	Version int          `json:"version"`
	Traces  []savedTrace `json:"traces"`
	Current int          `json:"current"`
	// Running marks the last session until its program ends in good order.
	Running bool `json:"running,omitempty"`
}

type savedTrace struct {
	Path string `json:"path"`
	// Cfg has the lines of a cfg with all views, and Views what that cannot hold
	// of each: the timelines first, then the tables.
	Cfg    []string    `json:"cfg"`
	Views  []savedView `json:"views"`
	Region [2]int64    `json:"region"`
}

type savedView struct {
	Range     [2]int64  `json:"range"`
	Detached  bool      `json:"detached,omitempty"`
	Selected  bool      `json:"selected,omitempty"`
	InFront   bool      `json:"inFront,omitempty"`
	Aside     bool      `json:"aside,omitempty"`
	OnRegion  bool      `json:"onRegion,omitempty"`
	Highlight []float64 `json:"highlight,omitempty"`
	Pinned    int       `json:"pinnedRows,omitempty"`
}

func (m *Model) session() (*Session, error) {
	s := &Session{Version: formatVersion, Current: max(0, slices.Index(m.Traces, m.Current))}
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
		return *t.saved, nil
	}
	saved := savedTrace{Path: t.Path, Region: [2]int64{t.Region.From, t.Region.To}}
	var views []view.View
	for _, tables := range []bool{false, true} {
		for _, v := range t.Views {
			if v.IsTable() == tables {
				views = append(views, v.View)
				saved.Views = append(saved.Views, savedView{
					Range: [2]int64{v.From, v.To}, Detached: v.Detached, Selected: v.ID == t.Selected, InFront: v.ID == t.Tab,
					Aside: v.ID == t.Aside, OnRegion: v.OnRegion, Highlight: v.Highlight, Pinned: len(v.Pinned),
				})
			}
		}
	}
	if len(views) == 0 {
		return saved, nil
	}
	var text strings.Builder
	err := view.ToCfg(views, t.Info()).Write(&text)
	saved.Cfg = strings.Split(text.String(), "\n")
	return saved, err
}

// SaveSession writes the session to a file.
func (m *Model) SaveSession(path string) error {
	s, err := m.session()
	if err != nil {
		return err
	}
	return writeJSON(path, s)
}

// LoadSession opens the traces of a session, beside those that are open.
func (m *Model) LoadSession(path string) error {
	s := new(Session)
	if err := readJSON(path, s); err != nil {
		return err
	}
	if s.Version < 1 || s.Version > formatVersion {
		return fmt.Errorf("%s: this is no session, or one of a newer prvlens", path)
	}
	for i, saved := range s.Traces {
		s.Traces[i].Path = locate(saved.Path, filepath.Dir(path))
	}
	m.restore(s, path)
	if absolute, err := filepath.Abs(path); err == nil {
		m.remember(absolute)
	}
	return nil
}

// locate finds a trace for a session in some folder. The two may have moved
// together, even from another system, so it tries ever shorter ends of the path.
func locate(path, folder string) string {
	if path == engine.DemoPath || remote.Host(path) != "" || filepath.IsAbs(path) && exists(path) {
		return path
	}
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	for i := range names {
		if moved := filepath.Join(folder, filepath.Join(names[i:]...)); exists(moved) {
			return moved
		}
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (m *Model) restore(s *Session, source string) {
	first := len(m.Traces)
	for _, saved := range s.Traces {
		if t := m.open(saved.Path); len(saved.Cfg) == 0 {
			t.offered = map[string]bool{}
		} else {
			t.saved = &saved
			t.whenReady(func() { m.Report(t.restore(source)) })
		}
	}
	if i := first + s.Current; first <= i && i < len(m.Traces) {
		m.Current = m.Traces[i]
	}
	m.OnChange()
}

func (t *Trace) restore(source string) error {
	saved := t.saved
	t.saved = nil
	file, err := cfg.Parse(source+": the cfg of "+t.Name(), strings.NewReader(strings.Join(saved.Cfg, "\n")))
	if err != nil {
		return err
	}
	views, _, err := view.FromCfg(file, t.Info())
	if err != nil {
		return err
	}
	t.Region = Span{max(0, saved.Region[0]), min(saved.Region[1], t.Info().End)}
	for i, plain := range views {
		t.model.lastID++
		v := View{View: plain, ID: t.model.lastID}
		if len(saved.Views) == len(views) {
			s := saved.Views[i]
			v.Detached, v.OnRegion, v.Highlight = s.Detached, s.OnRegion, s.Highlight
			v.Pinned = v.Rows[:max(0, min(s.Pinned, len(v.Rows)))]
			if s.Range[0] >= 0 && s.Range[1] <= t.Info().End {
				v.SetRange(s.Range[0], s.Range[1])
			}
			if s.Selected {
				t.Selected = v.ID
			}
			if s.InFront {
				t.Tab = v.ID
			} else if s.Aside {
				t.Aside = v.ID
			}
		}
		t.Views = append(t.Views, v)
	}
	t.mendSelection()
	return nil
}

func (m *Model) loadLastSession() error {
	m.last = new(Session)
	return m.loadOwn(lastSessionFile, m.last)
}

// Crashed reports whether the last use of the program was cut short with traces open.
func (m *Model) Crashed() bool { return m.last.Running && m.HasLastSession() }

// HasLastSession reports whether the last use of the program left traces to reopen.
func (m *Model) HasLastSession() bool { return len(m.last.Traces) > 0 }

// RestoreLastSession reopens them.
func (m *Model) RestoreLastSession() { m.restore(m.last, lastSessionFile) }

// Autosave returns the job, for any goroutine, that keeps the session as it is
// now for the next use of the program.
func (m *Model) Autosave(running bool) func() error {
	s, err := m.session()
	if err == nil && len(s.Traces) == 0 {
		s = new(*m.last)
		running = false
	}
	return func() error {
		if err != nil {
			return err
		}
		s.Running = running
		return m.saveOwn(lastSessionFile, s)
	}
}
