package model

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
)

// Host returns the machine that has the trace, or "" for this one.
func (t *Trace) Host() string { return t.host }

// Offline returns why the trace gives no answers, or nil. Its host may be out of
// reach, or its file away. The trace keeps its views meanwhile.
func (t *Trace) Offline() error { return t.Status.Err }

// load opens the trace's file, in place of any earlier attempt.
func (t *Trace) load() {
	old := t.handle
	t.attempt++
	attempt := t.attempt
	notify := func(s engine.Status) {
		t.model.post(func() {
			if t.attempt == attempt {
				t.setStatus(s)
			}
		})
	}
	// After a reconnection, the old pictures are better than a part of the new ones.
	partial := t.snapshot == nil
	t.handle = engine.Open(context.Background(), t.Path, engine.Options{Partial: partial, Notify: notify})
	t.Status = engine.Status{}
	if old != nil {
		t.model.closeInBackground(old)
	}
}

// outlives reports whether the trace stays in the window after an error. It
// does if trying again may help, or if views would be lost with it.
func (t *Trace) outlives(err error) bool {
	_, ofLink := errors.AsType[*remote.Error](err)
	wasOpen := t.attempt > 1 && t.snapshot != nil
	return ofLink || wasOpen || t.fromSession || t.IsEdited()
}

// Reconnect opens again the traces of a host that are offline.
func (m *Model) Reconnect(host string) {
	for _, t := range m.Traces {
		if t.host == host && t.Offline() != nil {
			t.load()
		}
	}
	m.OnChange()
}

// StopLoading closes the trace, unless it was only reconnecting.
func (t *Trace) StopLoading() {
	if t.attempt == 1 || t.snapshot == nil || t.host == "" {
		t.model.CloseTrace(t)
		t.model.Say("Stopped loading " + t.Name())
		return
	}
	t.attempt++
	t.Status = engine.Status{Err: &remote.Error{Host: t.host, Text: "not connected", Lost: true}}
	t.model.closeInBackground(t.handle)
	t.model.OnChange()
}

// isOtherRun reports whether the file was replaced by one that the views' rows or times do not fit.
func (t *Trace) isOtherRun(s *engine.Snapshot) bool {
	old := t.snapshot
	if t.attempt == 1 || old == nil || s == nil {
		return false
	}
	sameRows := reflect.DeepEqual(old.Info.Objects, s.Info.Objects)
	timesFit := old.Info.Unit == s.Info.Unit && old.Info.End <= s.Info.End
	return !sameRows || !timesFit
}

// startOver carries the views to the new file as a session would.
func (t *Trace) startOver() {
	m := t.model
	saved, err := t.save()
	if err != nil {
		saved = savedTrace{Path: t.Path}
	}
	m.Unload(t)
	m.openSaved(saved)
	m.Say(t.Name() + " has changed, and was opened anew.")
	m.Report(err)
}

// SourceFolder returns where the source files of a trace, which may be nil, are looked for.
func (m *Model) SourceFolder(t *Trace) string {
	if t == nil {
		return m.Prefs.SourceFolder
	}
	return cmp.Or(m.Prefs.HostSources[t.host], m.Prefs.SourceFolder)
}

// SetSourceFolder sets the source folder for all traces on the host of t.
func (m *Model) SetSourceFolder(t *Trace, folder string) {
	m.EditPrefs(func(p *Prefs) {
		if t == nil || t.host == "" {
			p.SourceFolder = folder
			return
		}
		p.HostSources = With(p.HostSources, t.host, folder)
	})
}
