package model

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"
)

// sharedAutosaveFile is the one autosave that all windows of the first release
// wrote. It is offered like the others, and never written or removed.
const sharedAutosaveFile = "last" + SessionSuffix

// These limit the autosaves of windows that have ended. Those without a change
// by the user count apart, so that quick looks at traces cannot push out work.
const (
	maxEditedAutosaves    = 30
	maxUntouchedAutosaves = 5
)

// A RecentSession is what another window has autosaved: the traces that were
// open in it, or one that was closed there.
type RecentSession struct {
	Time time.Time
	// Live means that the window still runs, and Crashed that it ended without the user's quitting.
	Live, Crashed bool
	// Closed means that this is one trace, which the user closed.
	Closed bool
	// Err tells why the file cannot be read, if so.
	Err error

	path    string
	session *session
}

// Title names the session's traces.
func (r RecentSession) Title() string {
	if r.Err != nil {
		return filepath.Base(r.path)
	}
	var names []string
	for _, t := range r.session.Traces {
		names = append(names, traceName(t.Path))
	}
	return strings.Join(names, ", ")
}

// NumViews returns how many views the session has, on all its traces.
func (r RecentSession) NumViews() int {
	count := 0
	for _, t := range r.session.Traces {
		count += len(t.Views)
		for _, set := range t.Unrestored {
			count += len(set.Only)
		}
	}
	return count
}

// Host returns the machine of a live window, or "" if it is this machine.
func (r RecentSession) Host() string {
	if r.session.Host == hostName() {
		return ""
	}
	return r.session.Host
}

// IsEdited reports whether the user had changed any view of the session.
func (r RecentSession) IsEdited() bool {
	return slices.ContainsFunc(r.session.Traces, func(t savedTrace) bool { return !t.Untouched }) ||
		slices.ContainsFunc(r.session.Closed, func(t closedTrace) bool { return !t.Untouched })
}

// RecentSessions lists what other windows have autosaved, the newest first.
func (m *Model) RecentSessions() []RecentSession {
	if m.folder == "" {
		return nil
	}
	files := readAutosaves(filepath.Join(m.folder, autosaveFolder))
	if path := filepath.Join(m.folder, sharedAutosaveFile); exists(path) {
		files = append(files, readAutosave(path))
	}
	var recent []RecentSession
	for _, file := range files {
		if file.path == m.autosaver.path {
			continue
		}
		if len(file.session.Traces) > 0 || file.Err != nil {
			recent = append(recent, file)
		}
		for _, t := range file.session.Closed {
			alone := &session{Traces: []savedTrace{t.savedTrace}, Layout: file.session.Layout}
			recent = append(recent, RecentSession{Time: t.ClosedAt, Closed: true, session: alone})
		}
	}
	slices.SortStableFunc(recent, newestFirst)
	return recent
}

// Restore opens the traces of a recent session, beside those that are open. Its file stays as it is.
func (m *Model) Restore(r RecentSession) {
	if r.Err != nil {
		m.Report(r.Err)
		return
	}
	m.restore(r.session)
}

func newestFirst(a, b RecentSession) int { return b.Time.Compare(a.Time) }

// readAutosaves returns an entry for each autosave in a folder, the newest first.
func readAutosaves(folder string) []RecentSession {
	entries, _ := os.ReadDir(folder) // the first autosave makes the folder
	var files []RecentSession
	for _, entry := range entries {
		if IsSession(entry.Name()) {
			files = append(files, readAutosave(filepath.Join(folder, entry.Name())))
		}
	}
	slices.SortStableFunc(files, newestFirst)
	return files
}

func readAutosave(path string) RecentSession {
	r := RecentSession{path: path, session: new(session)}
	if info, err := os.Stat(path); err == nil {
		r.Time = info.ModTime()
	}
	s, err := readSession(path)
	if err != nil {
		r.Err = err
		return r
	}
	r.session = s
	r.Live = isLive(path, s, r.Time)
	r.Crashed = s.Running && !r.Live
	if !s.SavedAt.IsZero() {
		r.Time = s.SavedAt
	}
	return r
}

// pruneAutosaves removes the oldest autosaves beyond the limits, and those that
// a newer one repeats. It keeps those of live windows, and those it cannot read.
func pruneAutosaves(folder string) {
	var edited, untouched []RecentSession
	for _, file := range readAutosaves(folder) {
		switch {
		case file.Live || file.Err != nil:
		case file.IsEdited() && file.fitsAmong(edited, maxEditedAutosaves):
			edited = append(edited, file)
		case !file.IsEdited() && file.fitsAmong(untouched, maxUntouchedAutosaves):
			untouched = append(untouched, file)
		default:
			// What cannot be removed now is tried again by the next window.
			_ = os.Remove(file.path)
			_ = os.Remove(file.path + lockSuffix)
		}
	}
}

// fitsAmong reports whether an autosave is worth keeping beside some newer ones.
func (r RecentSession) fitsAmong(newer []RecentSession, limit int) bool {
	repeats := func(other RecentSession) bool {
		return reflect.DeepEqual(other.session.Traces, r.session.Traces) && len(r.session.Closed) == 0
	}
	return len(newer) < limit && !slices.ContainsFunc(newer, repeats)
}
