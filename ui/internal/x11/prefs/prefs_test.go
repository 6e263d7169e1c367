package prefs

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"fyne.io/fyne/v2/test"
)

func TestPreferencesOutliveTheApp(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app", "preferences.json")
	p := test.NewApp().Preferences()
	flush := Attach(p, path)
	p.SetInt("width", 1400)
	p.SetStringList("recent", []string{"a.prv", "b.prv"})
	flush()

	p = test.NewApp().Preferences()
	Attach(p, path)
	if width, recent := p.Int("width"), p.StringList("recent"); width != 1400 || !slices.Equal(recent, []string{"a.prv", "b.prv"}) {
		t.Errorf("read back %d, %q", width, recent)
	}
}

func TestOddValuesAreSkipped(t *testing.T) {
	path := filepath.Join(t.TempDir(), "preferences.json")
	if err := os.WriteFile(path, []byte(`{"mixed": [1, "a"], "nested": {}, "dark": true}`), 0o600); err != nil {
		t.Fatal(err)
	}
	p := test.NewApp().Preferences()
	Attach(p, path)
	if mixed := p.IntList("mixed"); len(mixed) != 0 || !p.Bool("dark") {
		t.Errorf("mixed = %v, dark = %v", mixed, p.Bool("dark"))
	}
}
