package model

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/trace"
)

func TestTwoWindowsChangeDifferentPreferences(t *testing.T) {
	folder := t.TempDir()
	path := write(t, filepath.Join(folder, prefsFile), `{"scrollspeed": 4, "later": 9007199254740993, "whatWhere": {"extra": "kept"}}`)
	first, second := opened(t, folder), opened(t, folder)
	first.EditPrefs(func(p *Prefs) { p.Theme = "light" })
	first.EditPrefs(func(p *Prefs) { p.Details.Events = false })
	first.SetSourceFolder(&Trace{host: "a"}, "/src/a")
	first.remember("/first.prv")
	second.EditPrefs(func(p *Prefs) { p.ScrollSpeed = 2 })
	second.EditPrefs(func(p *Prefs) { p.Details.Format = "hex" })
	second.SetSourceFolder(&Trace{host: "b"}, "/src/b")
	second.remember("/second.prv")

	want := defaultPrefs()
	want.Theme = "light"
	want.ScrollSpeed = 2
	want.Details.Events = false
	want.Details.Format = "hex"
	want.HostSources = map[string]string{"a": "/src/a", "b": "/src/b"}
	want.Recent = []string{"/second.prv", "/first.prv"}
	equal(t, "preferences", opened(t, folder).Prefs, want)
	for _, unknown := range []string{`"later": 9007199254740993`, `"extra": "kept"`} {
		equal(t, "the file has "+unknown, strings.Contains(read(path), unknown), true)
	}
}

func TestAChangeIsSavedOnceTheTypoIsMended(t *testing.T) {
	folder := t.TempDir()
	path := write(t, filepath.Join(folder, prefsFile), `{"theme": "light",}`)
	w := opened(t, folder)
	w.EditPrefs(func(p *Prefs) { p.Unit = trace.Seconds })
	write(t, path, `{"theme": "light"}`)
	w.EditPrefs(func(p *Prefs) { p.ScrollSpeed = 2 })
	succeed(t, w.PrefsErr)
	p := opened(t, folder).Prefs
	equal(t, "stored", []any{p.Theme, p.Unit, p.ScrollSpeed}, []any{"light", trace.Seconds, 2.0})
}

// FuzzPreferences changes one setting. A file that parses must then differ in
// just that setting, and any other file not at all.
func FuzzPreferences(f *testing.F) {
	for _, seed := range []string{read(prefsV1), "", "null", "[]", `{"Theme": "dark",}`, `{"whatWhere": null, "SOURCEFOLDER": "x"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		folder := t.TempDir()
		path := write(t, filepath.Join(folder, prefsFile), text)
		w := opened(t, folder)
		parsed := w.PrefsErr == nil
		w.EditPrefs(func(p *Prefs) { p.SourceFolder += "/src" })
		if !parsed {
			equal(t, "file", read(path), text)
			equal(t, "the notice names the file", strings.Contains(w.Notice.Text, path), true)
			return
		}
		succeed(t, w.PrefsErr)
		equal(t, "preferences", opened(t, folder).Prefs, w.Prefs)
	})
}
