package model

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// These traces have four ranks and two ranks.
const (
	fourRanks = "#Paraver (01/01/2026 at 00:00):100_ns:1(4):1:4(1:1,1:1,1:1,1:1)\n1:1:1:1:1:0:100:1\n1:4:1:4:1:0:50:1\n"
	twoRanks  = "#Paraver (01/01/2026 at 00:00):100_ns:1(2):1:2(1:1,1:1)\n1:1:1:1:1:0:100:1\n"
)

// savedWork returns a trace and a session of it, with the views "all" and "last rank".
func savedWork(t *testing.T) (tracePath, sessionPath string) {
	folder := t.TempDir()
	tracePath = write(t, filepath.Join(folder, "run.prv"), fourRanks)
	w := opened(t, "", tracePath)
	tr := w.Current
	tr.Views = nil
	v := must(tr.FromFormula("useful_duration * 2"))
	v.Name = "all"
	tr.Add(v)
	v.Name = "last rank"
	v.SetRows([]int{3})
	tr.Add(v)
	sessionPath = filepath.Join(folder, "work.prvlens")
	succeed(t, w.SaveSession(sessionPath))
	return tracePath, sessionPath
}

func TestAViewWithoutItsRowsStaysInTheSession(t *testing.T) {
	tracePath, sessionPath := savedWork(t)
	write(t, tracePath, twoRanks)
	for range 2 {
		w := opened(t, "", sessionPath)
		equal(t, "views", names(w.Current), []string{"all"})
		equal(t, "views not restored", len(w.Current.Unrestored), 1)
		equal(t, "reported", strings.Contains(w.Notice.Text, "last rank"), true)
		succeed(t, w.SaveSession(sessionPath))
	}

	write(t, tracePath, fourRanks)
	w := opened(t, "", sessionPath)
	equal(t, "views", names(w.Current), []string{"all", "last rank"})
	equal(t, "rows", w.Current.Views[1].Rows, []int{3})
	equal(t, "views not restored", len(w.Current.Unrestored), 0)
}

func TestATraceThatDoesNotOpenStaysInTheSession(t *testing.T) {
	for name, spoil := range map[string]func(path string) error{
		"away":    os.Remove,
		"damaged": func(path string) error { return os.WriteFile(path, []byte("half a copy"), 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			tracePath, sessionPath := savedWork(t)
			succeed(t, spoil(tracePath))
			w := opened(t, "", sessionPath, lateSender)
			equal(t, "reported", strings.Contains(w.Notice.Text, "run.prv did not open"), true)
			equal(t, "views of the other trace", len(w.Traces[1].Views), 4)
			succeed(t, w.SaveSession(sessionPath))

			write(t, tracePath, fourRanks)
			equal(t, "views", names(opened(t, "", sessionPath).Traces[0]), []string{"all", "last rank"})
		})
	}
}

func TestViewsThatDoNotParseStayInTheSession(t *testing.T) {
	_, sessionPath := savedWork(t)
	const sound, damaged = `"window_level thread"`, `"window_level of a later release"`
	write(t, sessionPath, strings.Replace(read(sessionPath), sound, damaged, 1))
	w := opened(t, "", sessionPath)
	equal(t, "reported", w.Notice.Trouble, true)
	succeed(t, w.SaveSession(sessionPath))

	write(t, sessionPath, strings.Replace(read(sessionPath), damaged, sound, 1))
	equal(t, "views", names(opened(t, "", sessionPath).Current), []string{"all", "last rank"})
}

func TestAHiddenTimelineComesBackHidden(t *testing.T) {
	_, sessionPath := savedWork(t)
	w := opened(t, "", sessionPath)
	w.Current.Edit(w.Current.Views[1].ID, func(v *View) { v.Hidden = true })
	succeed(t, w.SaveSession(sessionPath))
	views := opened(t, "", sessionPath).Current.Views
	equal(t, "hidden", []bool{views[0].Hidden, views[1].Hidden}, []bool{false, true})
}

// FuzzSession restores a session on a small trace, whichever traces the session
// names. Each view that opens must open again from the session that is then saved.
func FuzzSession(f *testing.F) {
	f.Add(read(sessionV1))
	f.Add(`{"version": 1, "current": 7, "layout": {"width": -1}, "traces": [{"panel": "x", "region": [9, 1], "unrestored": [{"cfg": [""], "only": [3]}]}]}`)
	f.Add(`{"version": 1, "traces": [{"cfg": ["< NEW DISPLAYING WINDOW a >", "window_name a"], "views": [{"range": [5, 2], "pinnedRows": 9}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		folder := t.TempDir()
		path := write(t, filepath.Join(folder, "s.prvlens"), text)
		s, err := readSession(path)
		if err != nil {
			equal(t, "the error names the file", strings.HasPrefix(err.Error(), path), true)
			return
		}
		const maxTraces = 3
		s.Traces = s.Traces[:min(len(s.Traces), maxTraces)]
		tracePath := write(t, filepath.Join(folder, "run.prv"), fourRanks)
		for i := range s.Traces {
			s.Traces[i].Path = tracePath
		}
		w := opened(t, "")
		w.restore(s)
		w.settle()
		succeed(t, w.SaveSession(path))
		again := opened(t, "", path)
		for i, tr := range w.Traces {
			if len(tr.Views) > 0 { // a trace without views opens with the default ones
				equal(t, "views", len(again.Traces[i].Views), len(tr.Views))
			}
		}
	})
}
