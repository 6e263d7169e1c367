package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image/color"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/trace"
)

// formatVersion is that of preferences and sessions. A later one may add keys,
// but must read these.
const formatVersion = 1

// Prefs is what stays the same from one use to the next.
type Prefs struct {
	Version int    `json:"version"`
	Theme   string `json:"theme"` // "dark" or "light"; anything else follows the desktop

	// These are like #ff8800, or empty for the theme's.
	GradientLow  string `json:"gradientLow"`
	GradientHigh string `json:"gradientHigh"`
	Messages     string `json:"messageColor"`

	ScrollSpeed float64    `json:"scrollSpeed"`
	Unit        trace.Unit `json:"unitNanoseconds"` // of the times shown; 0 picks a fitting one

	CfgFolders   []string `json:"cfgFolders"`
	SourceFolder string   `json:"sourceFolder"`
	Recent       []string `json:"recent"`
	Details      Details  `json:"whatWhere"`

	// HostSources has the source folder for the traces of each other host.
	HostSources map[string]string `json:"hostSourceFolders,omitempty"`
}

// Colors returns a theme with the user's colours.
func (p *Prefs) Colors(theme ink.Theme) ink.Theme {
	for c, text := range map[*color.RGBA]string{&theme.Low: p.GradientLow, &theme.High: p.GradientHigh, &theme.Message: p.Messages} {
		if own, err := ink.ParseHex(text); err == nil {
			*c = own
		}
	}
	return theme
}

const prefsFile, mostRecent = "preferences.json", 12

// storedPrefs reads the preferences, which may have been edited by hand.
func (m *Model) storedPrefs() (Prefs, error) {
	p := Prefs{Version: formatVersion, ScrollSpeed: 1, Details: Details{Value: true, Events: true, Messages: true, WholeBurst: true, Width: 2}}
	err := m.loadOwn(prefsFile, &p)
	if !slices.Contains(TimeUnits, p.Unit) {
		p.Unit = 0
	}
	p.ScrollSpeed, p.Details.Width = max(0.1, min(p.ScrollSpeed, 10)), max(0, p.Details.Width)
	for _, word := range []*string{&p.Theme, &p.Details.Format} {
		*word = strings.ToLower(strings.TrimSpace(*word))
	}
	return p, err
}

// TimeUnits lists the choices for [Prefs.Unit].
var TimeUnits = []trace.Unit{0, trace.Nanoseconds, trace.Microseconds, trace.Milliseconds, trace.Seconds}

// EditPrefs changes the preferences and saves them.
func (m *Model) EditPrefs(edit func(*Prefs)) {
	edit(&m.Prefs)
	m.Report(m.saveOwn(prefsFile, m.Prefs))
	m.OnChange()
}

// remember puts a file first among the recent ones.
func (m *Model) remember(path string) {
	if path == engine.DemoPath {
		return
	}
	others := slices.DeleteFunc(slices.Clone(m.Prefs.Recent), func(other string) bool { return other == path })
	m.Prefs.Recent = append([]string{path}, others[:min(len(others), mostRecent-1)]...)
	// Opening a trace must not undo what another prvlens has saved, nor replace a file with a typo in it.
	if stored, err := m.storedPrefs(); err == nil {
		stored.Recent = m.Prefs.Recent
		_ = m.saveOwn(prefsFile, stored) // a read-only home should not bring a warning with each trace
	}
}

// loadOwn and saveOwn handle a file of the model's folder, which may be missing.
func (m *Model) loadOwn(name string, into any) error {
	if err := readJSON(filepath.Join(m.folder, name), into); m.folder != "" && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (m *Model) saveOwn(name string, value any) error {
	if m.folder == "" {
		return nil
	}
	if err := os.MkdirAll(m.folder, 0o700); err != nil {
		return err
	}
	return writeJSON(filepath.Join(m.folder, name), value)
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return err
	}
	err = json.Unmarshal(text, into)
	line := func(offset int64) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: %w", path, line(syntax.Offset), err)
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s:%d: %q cannot be the %s here", path, line(wrong.Offset), wrong.Field, wrong.Value)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func writeJSON(path string, value any) error {
	return outfile.Write(path, func(out io.Writer) error {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	})
}
