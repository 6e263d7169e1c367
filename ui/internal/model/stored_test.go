package model

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

func TestMain(m *testing.M) { tracetest.Main(m) }

// Users have files like those of testdata/v1. Never write these again: a new format gets a new folder.
const sessionV1, prefsV1 = "testdata/v1/work.prvlens", "testdata/v1/preferences.json"

var lateSender = tracetest.Path("testdata/traces/late-sender.prv")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// A window is a model with the queue that its UI goroutine would serve.
type window struct {
	*Model
	posted chan func()
}

// opened returns a window in which some files have finished loading.
func opened(t *testing.T, folder string, files ...string) window {
	posted := make(chan func(), 1000)
	w := window{Model: New(folder, func(f func()) { posted <- f }), posted: posted}
	t.Cleanup(w.Close)
	t.Cleanup(w.crash)
	w.OpenFiles(files)
	w.settle()
	return w
}

// settle waits until no trace is loading.
func (w window) settle() {
	for slices.ContainsFunc(w.Traces, func(t *Trace) bool { return t.Status.Loading() }) {
		job := <-w.posted
		job()
	}
}

// crash frees the window's lock, as the end of its process would.
func (w window) crash() { _ = w.autosaver.lock.Unlock() }

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func names(t *Trace) []string {
	var names []string
	for _, v := range t.Views {
		names = append(names, v.Name)
	}
	return names
}

// project returns a folder that the session's trace has moved to.
func project(t *testing.T) string {
	folder := t.TempDir()
	for _, suffix := range []string{".prv", ".pcf", ".row"} {
		write(t, filepath.Join(folder, "traces", "late-sender"+suffix), read(strings.TrimSuffix(lateSender, ".prv")+suffix))
	}
	return folder
}

// savings are the ways in which editors save a text.
var savings = map[string]func(string) string{
	"as written": func(s string) string { return s },
	"Notepad":    func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
	"PowerShell": func(s string) string {
		return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s))
	},
}

func TestPreferencesOfVersion1(t *testing.T) {
	for name, save := range savings {
		folder := t.TempDir()
		write(t, filepath.Join(folder, prefsFile), save(read(prefsV1)))
		m := opened(t, folder)
		equal(t, name+": notice", m.Notice, Notice{})
		equal(t, name, m.Prefs, Prefs{
			Version: 1, Theme: "light", GradientLow: "#ffff00", GradientHigh: "#ff0000", Messages: "#00ffff",
			ScrollSpeed: 2, Unit: trace.Milliseconds, CfgFolders: []string{"/home/núria/cfgs"}, Recent: []string{"/home/núria/run.prv"},
			Details: Details{Value: true, Messages: true, Width: 5, Format: "hex"},
		})
	}
}

func TestSessionOfVersion1(t *testing.T) {
	for name, save := range savings {
		t.Run(name, func(t *testing.T) {
			m := opened(t, "", write(t, filepath.Join(project(t), "work.prvlens"), save(read(sessionV1))))
			if m.Notice.Trouble || len(m.Traces) != 2 {
				t.Fatalf("%d traces: %s", len(m.Traces), m.Notice.Text)
			}
			equal(t, "views of the demo", len(m.Traces[0].Views), 4)
			equal(t, "current", m.Current, m.Traces[1])
			checkViewsOfVersion1(t, m.Current)
		})
	}
}

func checkViewsOfVersion1(t *testing.T, tr *Trace) {
	var got []string
	for _, v := range tr.Views {
		got = append(got, fmt.Sprintf("%s: group %d, %d-%d, rows %v", v.Name, v.Group, v.From, v.To, v.Rows))
	}
	want := []string{
		"Càlcul: group 1, 1000000-9000000, rows [2 0 1]", "MPI calls: group 1, 1000000-9000000, rows [2 0 1]",
		"useful_duration / 1000: group 0, 1000000-9000000, rows [2 0 1]",
		"MPI profile: group 0, 2000000-3000000, rows [2 0 1]", "Duration histogram: group 1, 1000000-9000000, rows [2 0 1]",
		"MPI calls statistics: group 1, 1000000-9000000, rows [2 0 1]",
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the views are\n%s", strings.Join(got, "\n"))
	}
	useful := tr.Views[0]
	calls := tr.Views[1]
	formula := tr.Views[2]
	profile := tr.Views[3]
	histogram := tr.Views[4]
	statistics := tr.Views[5]
	equal(t, "measured", tr.Region, trace.Span{From: 2e6, To: 3e6})
	equal(t, "selected, in front and aside", []int{tr.Selected, tr.Tab, tr.Aside}, []int{calls.ID, profile.ID, histogram.ID})
	equal(t, "rows", []any{useful.Pinned, useful.RowNames}, []any{[]int{2}, map[int]string{0: "master"}})
	equal(t, "dots", []any{useful.IsTinted(), useful.Style.Min, useful.Style.Max, useful.Style.Fit}, []any{true, 10.0, 500.0, false})
	equal(t, "legend", []any{calls.Names[2], calls.Style.Custom[2], calls.Highlight}, []any{"waiting", ink.RGB(0x123456), []float64{2}})
	equal(t, "drawing", []any{calls.Stacked, calls.Style.TimeMode, calls.Style.RowMode}, []any{true, timeline.Dominant, timeline.Last})
	equal(t, "formula", []any{formula.Formula, formula.Detached}, []any{"useful_duration / 1000", true})
	equal(t, "profile", []any{profile.Scope(), profile.Table.Look.OrderBy, profile.Table.Look.Bars}, []any{MeasuredRegion, "MPI_Recv", true})
	equal(t, "log bins", histogram.Table.LogBins, true)
	equal(t, "statistics", []any{statistics.Kind, statistics.Hidden, statistics.Table.Measures}, []any{view.Statistics, true, []string{"Maximum"}})
}

func TestASessionFindsItsTraces(t *testing.T) {
	folder := project(t)
	for _, path := range []string{"traces/late-sender.prv", "/gone/traces/late-sender.prv", `C:\Users\Ana\traces\late-sender.prv`} {
		m := opened(t, "", write(t, filepath.Join(folder, "s.prvlens"), fmt.Sprintf(`{"version": 1, "traces": [{"path": %q}]}`, path)))
		if m.Current == nil || m.Current.Path != filepath.Join(folder, "traces", "late-sender.prv") {
			t.Errorf("%s is not found: %s", path, m.Notice.Text)
		}
	}
}

func TestPreferencesWithATypoAreReportedAndKept(t *testing.T) {
	for _, typo := range []string{"{\n\"theme\": \"light\",\n}", "{\n\n\"scrollSpeed\": \"2\"\n}"} {
		path := write(t, filepath.Join(t.TempDir(), prefsFile), typo)
		m := opened(t, filepath.Dir(path), lateSender)
		m.EditPrefs(func(p *Prefs) { p.Unit = trace.Seconds })
		equal(t, "the notice names the line", strings.Contains(m.Notice.Text, path+":3: "), true)
		equal(t, "file", read(path), typo)
	}
}

func TestOpeningATraceKeepsThePreferencesOfAnotherProgram(t *testing.T) {
	folder := t.TempDir()
	first, second := opened(t, folder), opened(t, folder)
	first.EditPrefs(func(p *Prefs) { p.Theme = "light" })
	second.remember(lateSender)
	p := opened(t, folder).Prefs
	equal(t, "stored", []any{p.Theme, p.Recent}, []any{"light", []string{lateSender}})
}
