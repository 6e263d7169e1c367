package model

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/trace"
)

// releasedFile returns a file that the window of commit ba87187 saved. Never write these again.
func releasedFile(name string) string { return read(filepath.Join("testdata", "ba87187", name)) }

func checkReleasedViews(t *testing.T, tr *Trace) {
	t.Helper()
	var got []string
	for _, v := range tr.Views {
		got = append(got, fmt.Sprintf("%s: table %t, %d-%d, rows %v, formula %q", v.Name, v.IsTable(), v.From, v.To, v.Rows, v.Formula))
	}
	equal(t, "views", got, []string{
		`Compute bursts: table false, 157617135-428204492, rows [0 1 2], formula ""`,
		`MPI calls: table false, 157617135-428204492, rows [0 1 2], formula ""`,
		`useful_duration / 1000: table false, 202715028-383106599, rows [], formula "useful_duration / 1000"`,
		`MPI profile: table true, 157617135-428204492, rows [0 1 2], formula ""`,
		`Duration histogram: table true, 157617135-428204492, rows [0 1 2], formula ""`,
		`useful_duration / 1000 statistics: table true, 202715028-383106599, rows [], formula "useful_duration / 1000"`,
		`Message matrix: table true, 157617135-428204492, rows [0 1 2], formula ""`,
	})
	equal(t, "critical path", tr.Views[0].Trail, diagnosis.CriticalType)
	equal(t, "log bins", tr.Views[4].Table.LogBins, true)
}

func TestReleasedSession(t *testing.T) {
	w := opened(t, "", write(t, filepath.Join(project(t), "work.prvlens"), releasedFile("work.prvlens")))
	equal(t, "notice", w.Notice, Notice{})
	equal(t, "views of the demo", len(w.Traces[0].Views), 4)
	tr := w.Current
	checkReleasedViews(t, tr)
	equal(t, "measured", tr.Region, trace.Span{From: 242382506, To: 293292639})
	equal(t, "selected", tr.View(tr.Selected).Name, "Compute bursts")
	equal(t, "in front", tr.View(tr.Tab).Name, "Message matrix")
	equal(t, "aside", tr.View(tr.Aside).Name, "Duration histogram")
}

func TestReleasedCfg(t *testing.T) {
	w := opened(t, "", lateSender, write(t, filepath.Join(t.TempDir(), "views.cfg"), releasedFile("views.cfg")))
	equal(t, "notice", w.Notice, Notice{})
	checkReleasedViews(t, w.Current)
}

func TestReleasedPreferences(t *testing.T) {
	folder := t.TempDir()
	write(t, filepath.Join(folder, prefsFile), releasedFile(prefsFile))
	want := defaultPrefs()
	want.GradientHigh = "#ff0000"
	want.ScrollSpeed = 2
	want.Unit = trace.Milliseconds
	want.CfgFolders = []string{"/tmp/project/cfgs"}
	want.SourceFolder = "/tmp/project"
	want.Recent = []string{"/tmp/project/traces/late-sender.prv"}
	equal(t, "preferences", opened(t, folder).Prefs, want)
}

func TestReleasedAutosaveIsOfferedAndKept(t *testing.T) {
	folder := t.TempDir()
	path := write(t, filepath.Join(folder, "last.prvlens"), releasedFile("last.prvlens"))
	recent := edited(t, folder, "new").RecentSessions()
	equal(t, "states", states(recent), []string{"crashed"})
	equal(t, "title", recent[0].Title(), "stencil.prv, late-sender.prv")
	equal(t, "views", recent[0].NumViews(), 11)
	equal(t, "file", read(path), releasedFile("last.prvlens"))
}
