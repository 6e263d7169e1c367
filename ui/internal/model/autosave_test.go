package model

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// edited returns a window in which the first view of a trace has been renamed and autosaved.
func edited(t *testing.T, folder, name string) window {
	w := opened(t, folder, lateSender)
	w.Current.Edit(w.Current.Views[0].ID, func(v *View) { v.Name = name })
	succeed(t, w.Autosave(Running)())
	return w
}

// firstView restores a recent session in a new window, and returns the name of its first view.
func firstView(t *testing.T, r RecentSession) string {
	w := opened(t, "")
	w.Restore(r)
	w.settle()
	return w.Current.Views[0].Name
}

func states(recent []RecentSession) []string {
	var words []string
	for _, r := range recent {
		switch {
		case r.Live:
			words = append(words, "live")
		case r.Crashed:
			words = append(words, "crashed")
		default:
			words = append(words, "ended")
		}
	}
	return words
}

func TestEachWindowHasItsOwnAutosave(t *testing.T) {
	folder := t.TempDir()
	edited(t, folder, "killed").crash()
	succeed(t, edited(t, folder, "hung up").Autosave(CutShort)())
	succeed(t, edited(t, folder, "quit").Autosave(Quit)())
	edited(t, folder, "running")

	recent := opened(t, folder).RecentSessions()
	equal(t, "states", states(recent), []string{"live", "ended", "crashed", "crashed"})
	for i, want := range []string{"running", "quit", "hung up", "killed"} {
		equal(t, "title", recent[i].Title(), "late-sender.prv")
		equal(t, "first view", firstView(t, recent[i]), want)
	}
}

func TestAWindowOnAnotherNodeLivesByItsHeartbeat(t *testing.T) {
	folder := t.TempDir()
	w := edited(t, folder, "far")
	w.crash() // the lock of another node cannot be seen here
	path := w.autosaver.path
	write(t, path, strings.Replace(read(path), fmt.Sprintf(`"host": %q`, hostName()), `"host": "another-node"`, 1))
	here := opened(t, folder)
	equal(t, "just written", states(here.RecentSessions()), []string{"live"})
	equal(t, "host", here.RecentSessions()[0].Host(), "another-node")

	longAgo := time.Now().Add(-time.Hour)
	succeed(t, os.Chtimes(path, longAgo, longAgo))
	equal(t, "an hour later", states(here.RecentSessions()), []string{"crashed"})
	succeed(t, w.Autosave(Running)())
	equal(t, "after a heartbeat", states(here.RecentSessions()), []string{"live"})
}

func TestQuickLooksDoNotPushOutWork(t *testing.T) {
	folder := t.TempDir()
	edited(t, folder, "work").crash()
	damaged := write(t, filepath.Join(folder, autosaveFolder, "damaged.prvlens"), "{")
	for i := range maxEditedAutosaves + 1 {
		look := fmt.Sprintf(`{"version": 1, "traces": [{"path": "/%d.prv", "untouched": true}]}`, i)
		write(t, filepath.Join(folder, autosaveFolder, fmt.Sprint(i, SessionSuffix)), look)
	}
	w := edited(t, folder, "pruning")
	var work []string
	for _, r := range w.RecentSessions() {
		if r.IsEdited() {
			work = append(work, firstView(t, r))
		}
	}
	equal(t, "work", work, []string{"work"})
	equal(t, "sessions", len(w.RecentSessions()), maxUntouchedAutosaves+2)
	equal(t, "damaged file", read(damaged), "{")
}

func TestUndoTakesBackTheLatestOfClosingAndEditing(t *testing.T) {
	w := opened(t, "", lateSender, lateSender)
	kept, closed := w.Traces[0], w.Traces[1]
	closed.Edit(closed.Views[0].ID, func(v *View) { v.Name = "Mine" })
	w.CloseTrace(closed)
	kept.Delete(kept.Views[0].ID)

	w.Undo()
	equal(t, "traces and views", []int{len(w.Traces), len(kept.Views)}, []int{1, 4})
	w.Undo()
	w.settle()
	equal(t, "first view of the reopened trace", w.Traces[1].Views[0].Name, "Mine")
}
