package model

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
)

// Host returns the machine that has the trace, or "" for this one.
func (t *Trace) Host() string { return t.host }

// Offline returns why a remote trace gives no answers, or nil. It keeps its views meanwhile.
func (t *Trace) Offline() error { return t.Status.Err }

// load opens the trace's file, in place of any earlier attempt.
func (t *Trace) load() {
	old := t.handle
	t.attempt++
	attempt := t.attempt
	// Old pictures are better than a part of the new ones.
	t.handle = engine.Open(context.Background(), t.Path, engine.Options{Partial: t.snapshot == nil, Notify: func(s engine.Status) {
		t.model.post(func() {
			if t.attempt == attempt {
				t.advance(s)
			}
		})
	}})
	if t.Status = (engine.Status{}); old != nil {
		go func() { _ = old.Close() }() // it was only read
	}
}

// outlives reports whether the trace stays open after an error, because trying again may help.
func (t *Trace) outlives(err error) bool {
	_, ofLink := errors.AsType[*remote.Error](err)
	return ofLink || t.attempt > 1 && (t.snapshot != nil || t.saved != nil)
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

// StopLoading unloads the trace, unless it was only reconnecting.
func (t *Trace) StopLoading() {
	if t.attempt == 1 || t.snapshot == nil {
		t.model.Unload(t)
		t.model.Say("Stopped loading " + t.Name())
		return
	}
	t.attempt++
	t.Status = engine.Status{Err: &remote.Error{Host: t.host, Text: "not connected", Lost: true}}
	go func(h *engine.Handle) { _ = h.Close() }(t.handle)
	t.model.OnChange()
}

// isOtherRun reports whether the file was replaced by one that the views' rows or times do not fit.
func (t *Trace) isOtherRun(s *engine.Snapshot) bool {
	old := t.snapshot
	return t.attempt > 1 && old != nil && s != nil &&
		(!reflect.DeepEqual(old.Info.Objects, s.Info.Objects) || old.Info.Unit != s.Info.Unit || old.Info.End > s.Info.End)
}

// startOver carries the views to the new file as a session would.
func (t *Trace) startOver() {
	m := t.model
	saved, err := t.save()
	m.Unload(t)
	m.restore(&Session{Traces: []savedTrace{saved}}, t.Path)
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

// SetSourceFolder sets it for all traces of the same host.
func (m *Model) SetSourceFolder(t *Trace, folder string) {
	m.EditPrefs(func(p *Prefs) {
		if t == nil || t.host == "" {
			p.SourceFolder = folder
			return
		}
		sources := map[string]string{}
		maps.Copy(sources, p.HostSources)
		sources[t.host], p.HostSources = folder, sources
	})
}
