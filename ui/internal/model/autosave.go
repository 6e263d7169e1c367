package model

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// Each window saves its session in a file of its own, in autosaveFolder, and
// never writes to that of another. Other windows must tell whether the file's
// window still runs. On the same machine they try the lock that it holds. Locks
// may not reach the other nodes that share a home, so the window also touches
// the file at each heartbeat.
const (
	autosaveFolder = "autosave"
	lockSuffix     = ".lock"

	// Heartbeat is how often a window must autosave, though nothing has changed.
	Heartbeat = 20 * time.Second
	// heartbeatTimeout leaves room for clocks that differ and for the caches of NFS.
	heartbeatTimeout = 2 * time.Minute
)

// A RunState tells an autosave what becomes of the window.
type RunState int

// The states of a window.
const (
	Running  RunState = iota
	CutShort          // a signal or a lost display ends it
	Quit              // the user ends it
)

// An autosaver writes the autosave of one window.
type autosaver struct {
	path string
	lock *flock.Flock

	written *session  // what the file holds, without its time; nil before the first save
	savedAt time.Time // when that last changed
}

func newAutosaver(folder string) *autosaver {
	name := time.Now().Format("20060102-150405") + "-" + rand.Text()[:8] + SessionSuffix
	path := filepath.Join(folder, autosaveFolder, name)
	return &autosaver{path: path, lock: flock.New(path + lockSuffix)}
}

// Autosave returns a job that saves the session as it is now. The job may run
// on any goroutine, but only one job at a time.
func (m *Model) Autosave(state RunState) func() error {
	if m.folder == "" {
		return func() error { return nil }
	}
	s, err := m.session()
	if err != nil {
		return func() error { return err }
	}
	s.Closed = slices.Clone(m.closed)
	s.Running = state != Quit
	if state == Running {
		s.Host = hostName()
	}
	return func() error {
		if state != Running {
			defer m.autosaver.unlock()
		}
		return m.autosaver.save(s)
	}
}

func (a *autosaver) save(s *session) error {
	isFirst := a.written == nil
	if isFirst && len(s.Traces) == 0 && len(s.Closed) == 0 {
		return nil
	}
	now := time.Now()
	changed := !reflect.DeepEqual(s, a.written)
	if !changed && os.Chtimes(a.path, now, now) == nil {
		return nil
	}
	if changed {
		a.savedAt = now
	}
	folder := filepath.Dir(a.path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	if isFirst {
		pruneAutosaves(folder)
		a.tryLock()
	}
	stamped := *s
	stamped.SavedAt = a.savedAt
	if err := writeJSON(a.path, &stamped); err != nil {
		return err
	}
	a.written = s
	return nil
}

// tryLock takes the window's lock. Where there are no locks it leaves no lock
// file, because a free one would say that the window has died.
func (a *autosaver) tryLock() {
	if locked, _ := a.lock.TryLock(); !locked {
		a.unlock()
	}
}

// unlock frees the lock and removes its file. A failure leaves only an empty file.
func (a *autosaver) unlock() {
	_ = a.lock.Unlock()
	_ = os.Remove(a.lock.Path())
}

// isLive reports whether the window that wrote an autosave still runs.
func isLive(path string, s *session, touched time.Time) bool {
	if !s.Running || s.Host == "" {
		return false
	}
	if s.Host == hostName() {
		lock := flock.New(path+lockSuffix, flock.SetFlag(os.O_RDONLY))
		free, err := lock.TryRLock()
		_ = lock.Unlock() // the lock was only tried
		if err == nil {
			return !free
		}
	}
	return time.Since(touched) < heartbeatTimeout
}

func hostName() string {
	name, err := os.Hostname()
	if err != nil || name == "" {
		return "localhost"
	}
	return name
}
