package model

import (
	"fmt"
	"image/color"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/trace"
)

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

	LastRecording engine.Recording `json:"lastRecording,omitzero"`

	// HostSources has the source folder for the traces of each other host.
	HostSources map[string]string `json:"hostSourceFolders,omitempty"`
}

// Colors returns a theme with the user's colours.
func (p *Prefs) Colors(theme ink.Theme) ink.Theme {
	theme.Low = colorOr(p.GradientLow, theme.Low)
	theme.High = colorOr(p.GradientHigh, theme.High)
	theme.Message = colorOr(p.Messages, theme.Message)
	return theme
}

// colorOr returns the colour that hex names, or fallback if it names none.
func colorOr(hex string, fallback color.RGBA) color.RGBA {
	c, err := ink.ParseHex(hex)
	if err != nil {
		return fallback
	}
	return c
}

// TimeUnits lists the choices for [Prefs.Unit].
var TimeUnits = []trace.Unit{0, trace.Nanoseconds, trace.Microseconds, trace.Milliseconds, trace.Seconds}

const (
	maxRecentFiles = 12
	minScrollSpeed = 0.1
	maxScrollSpeed = 10
)

func defaultPrefs() Prefs {
	return Prefs{
		Version:     formatVersion,
		ScrollSpeed: 1,
		Details:     Details{Value: true, Events: true, Messages: true, WholeBurst: true, Width: 2},
	}
}

// normalize corrects the values that an edit by hand may have left.
func (p *Prefs) normalize() {
	if !slices.Contains(TimeUnits, p.Unit) {
		p.Unit = 0
	}
	p.ScrollSpeed = max(minScrollSpeed, min(p.ScrollSpeed, maxScrollSpeed))
	p.Theme = strings.ToLower(strings.TrimSpace(p.Theme))
	p.Details.Width = max(0, p.Details.Width)
	p.Details.Format = strings.ToLower(strings.TrimSpace(p.Details.Format))
}

// EditPrefs changes the preferences, and saves the keys that have changed. edit
// must replace lists and maps, and not change them in place. A change that
// cannot be saved holds in this window, and is saved with the next one.
func (m *Model) EditPrefs(edit func(*Prefs)) {
	edit(&m.Prefs)
	err := updatePrefs(m.folder, func(Prefs) (before, after Prefs) { return m.savedPrefs, m.Prefs })
	if err != nil {
		m.PrefsErr = fmt.Errorf("the preferences are not saved: %w", err)
		m.Report(m.PrefsErr)
		return
	}
	m.PrefsErr = nil
	m.savedPrefs = m.Prefs
	m.OnChange()
}

// remember puts a file first among the recent ones, which all windows share.
func (m *Model) remember(path string) {
	if path == engine.DemoPath {
		return
	}
	recent := withFirst(m.Prefs.Recent, path)
	// The error is dropped, or a read-only home would bring a warning with each trace.
	_ = updatePrefs(m.folder, func(stored Prefs) (before, after Prefs) {
		recent = withFirst(stored.Recent, path)
		return Prefs{}, Prefs{Recent: recent}
	})
	m.Prefs.Recent = recent
	m.savedPrefs.Recent = recent
}

// withFirst returns a new list of recent files that begins with path.
func withFirst(recent []string, path string) []string {
	others := slices.DeleteFunc(slices.Clone(recent), func(other string) bool { return other == path })
	others = others[:min(len(others), maxRecentFiles-1)]
	return append([]string{path}, others...)
}
