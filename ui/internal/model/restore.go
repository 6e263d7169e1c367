package model

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/trace"
)

// An UnrestoredView is a view of a session that does not fit its trace. It is
// saved with the session, and tried again each time that the session is opened.
type UnrestoredView struct {
	Name string
	Err  error
}

// LoadSession opens the traces of a session, beside those that are open.
func (m *Model) LoadSession(path string) error {
	s, err := readSession(path)
	if err != nil {
		return err
	}
	for i, saved := range s.Traces {
		s.Traces[i].Path = locate(saved.Path, filepath.Dir(path))
	}
	m.restore(s)
	m.remember(Absolute(path))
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
		moved := filepath.Join(folder, filepath.Join(names[i:]...))
		if exists(moved) {
			return moved
		}
	}
	if filepath.IsLocal(path) && !strings.Contains(path, `\`) {
		return Absolute(filepath.Join(folder, path)) // the trace may come back there
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// restore opens the traces of a session. The session's layout applies only to an empty window.
func (m *Model) restore(s *session) {
	if len(m.Traces) == 0 && s.Layout.isValid() {
		m.Layout = s.Layout
	}
	m.ReportText = cmp.Or(m.ReportText, s.Report)
	var opened []*Trace
	for _, saved := range s.Traces {
		opened = append(opened, m.openSaved(saved))
	}
	if 0 <= s.Current && s.Current < len(opened) {
		m.Current = opened[s.Current]
	}
	m.OnChange()
}

// openSaved opens one trace of a session. Until the trace has a snapshot, which
// may be never, it is saved just as it was read.
func (m *Model) openSaved(saved savedTrace) *Trace {
	t := m.Open(saved.Path)
	t.saved = &saved
	t.fromSession = true
	t.editedEarlier = !saved.Untouched
	if saved.Layout.isValid() {
		t.Layout = saved.Layout
	}
	if len(saved.Cfg) == 0 && len(saved.Unrestored) == 0 {
		t.wantDefaults()
	}
	t.whenReady(t.restore)
	return t
}

func (t *Trace) restore() {
	saved := t.saved
	t.saved = nil
	t.Region = trace.Span{From: max(0, saved.Region[0]), To: min(saved.Region[1], t.Info().End)}
	t.Focus.Moved = trace.Span{From: saved.Focus[0], To: saved.Focus[1]}.Clip(trace.Span{To: t.Info().End})
	t.PanelSettings.Findings = scopeOfKey(saved.DiagnosisOver, t.PanelSettings.Findings)
	t.PanelSettings.Profile = scopeOfKey(saved.ProfileOver, t.PanelSettings.Profile)
	t.PanelSettings.Line = run.Line{File: saved.SourceFile, Number: saved.SourceLine}
	t.Panel = saved.Panel
	t.isPanelActive = true
	t.restoreMarkers(saved.Markers)

	t.restoreViews(append([]savedViews{saved.savedViews}, saved.Unrestored...))
	if t.Snapshot().Complete {
		t.reportUnrestored()
		return
	}
	t.whenComplete(func() { // the rest of the trace may bring what a view lacked
		t.restoreViews(t.unrestored)
		t.reportUnrestored()
	})
}

// restoreViews adds the saved views that fit the trace, and keeps the others as unrestored.
func (t *Trace) restoreViews(sets []savedViews) {
	t.unrestored = nil
	t.Unrestored = nil
	for _, set := range sets {
		if len(set.Cfg) > 0 {
			t.restoreSet(set)
		}
	}
	t.mendSelection()
}

func (t *Trace) restoreSet(set savedViews) {
	file, err := cfg.Parse("the saved cfg", strings.NewReader(strings.Join(set.Cfg, "\n")))
	if err != nil {
		t.unrestored = append(t.unrestored, set)
		t.Unrestored = append(t.Unrestored, UnrestoredView{Name: "Saved views", Err: err})
		return
	}
	var failed []int
	parts := splitCfg(file)
	for i, part := range parts {
		if len(set.Only) > 0 && !slices.Contains(set.Only, i) {
			continue
		}
		views, _, err := view.FromCfg(part.file, t.Info())
		if err != nil {
			failed = append(failed, i)
			t.Unrestored = append(t.Unrestored, UnrestoredView{Name: part.name, Err: err})
			continue
		}
		v := View{View: views[len(views)-1], ID: t.model.newID()}
		v.Hidden = v.Hidden || part.hidden
		if len(set.Views) == len(parts) { // the two differ if the cfg was edited by hand
			t.place(&v, set.Views[i])
		}
		t.Views = append(slices.Clip(t.Views), v)
	}
	if len(failed) > 0 {
		set.Only = failed
		t.unrestored = append(t.unrestored, set)
	}
}

// place gives a restored view the settings that a cfg cannot hold.
func (t *Trace) place(v *View, saved savedView) {
	v.Detached = saved.Detached
	v.OnRegion = saved.OnRegion
	v.OnFocus = saved.OnFocus
	v.followsPick = saved.FollowsPick
	v.Height = max(0, min(saved.Height, maxTimelineHeight))
	for _, value := range saved.Highlight {
		v.Highlight = append(v.Highlight, v.UpgradeValue(t.Info(), value))
	}
	v.Pinned = v.Rows[:max(0, min(saved.Pinned, len(v.Rows)))]
	from, to := saved.Range[0], saved.Range[1]
	if 0 <= from && from <= to && to <= t.Info().End {
		v.SetRange(from, to)
	}
	// A view that comes back in a later session takes the range that its group has by then.
	sameGroup := func(peer View) bool { return v.Group != 0 && peer.Group == v.Group }
	if i := slices.IndexFunc(t.Views, sameGroup); i >= 0 {
		v.SetRange(t.Views[i].From, t.Views[i].To)
	}
	if saved.Selected {
		t.Selected = v.ID
	}
	if !v.IsTable() && (saved.Selected || saved.LastTimeline) {
		t.timeline = v.ID
	}
	if saved.InFront {
		t.Tab = v.ID
	} else if saved.Aside {
		t.Aside = v.ID
	}
}

func (t *Trace) reportUnrestored() {
	if len(t.Unrestored) == 0 {
		return
	}
	var names []string
	for _, v := range t.Unrestored {
		names = append(names, v.Name)
	}
	t.model.addWarning(fmt.Sprintf("Not restored on %s, and kept in the session: %s", t.Name(), strings.Join(names, ", ")))
	for _, v := range t.Unrestored {
		t.model.addWarning(v.Err.Error())
	}
}

// DiscardUnrestored drops from the session the views that do not fit the trace.
func (t *Trace) DiscardUnrestored() {
	t.unrestored = nil
	t.Unrestored = nil
	t.model.OnChange()
}
