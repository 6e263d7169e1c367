package x11

import (
	"image/color"
	"math"
	"os"
	"slices"
	"strconv"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

type settings struct {
	fyne.Settings // holds the theme, and clears Fyne's caches when it changes
	driver        *driver
	scale         float32
	variant       fyne.ThemeVariant

	mu        sync.Mutex
	listeners []func(fyne.Settings)
}

func newSettings(d *driver, base fyne.Settings, scale float32) *settings {
	base.SetTheme(theme.DefaultTheme())
	s := &settings{Settings: base, driver: d, scale: scale, variant: theme.VariantDark}
	if os.Getenv("FYNE_THEME") == "light" {
		s.variant = theme.VariantLight
	}
	return s
}

// chooseScale prefers FYNE_SCALE to the server's Xft.dpi, which it rounds to a quarter.
func chooseScale(env string, dpi float32) float32 {
	const (
		minScale = 0.5
		maxScale = 4
		baseDPI  = 96 // at scale 1
	)
	if scale, err := strconv.ParseFloat(env, 32); err == nil && scale > 0 {
		return float32(max(minScale, min(maxScale, scale)))
	}
	if dpi > baseDPI {
		quarters := math.Round(4 * float64(dpi) / baseDPI)
		return float32(min(maxScale, quarters/4))
	}
	return 1
}

func (s *settings) Scale() float32                  { return s.scale }
func (s *settings) ThemeVariant() fyne.ThemeVariant { return s.variant }

// ShowAnimations is false, or a blinking caret would keep the link busy.
func (s *settings) ShowAnimations() bool { return false }

func (s *settings) SetTheme(t fyne.Theme) {
	if t == nil {
		t = theme.DefaultTheme()
	}
	s.Settings.SetTheme(t)
	s.driver.post(func() {
		for _, w := range s.driver.windows {
			w.canvas.restyle()
		}
		s.mu.Lock()
		listeners := slices.Clone(s.listeners)
		s.mu.Unlock()
		for _, listener := range listeners {
			listener(s)
		}
	})
}

func (s *settings) AddListener(listener func(fyne.Settings)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners = append(s.listeners, listener)
}

func (s *settings) AddChangeListener(ch chan fyne.Settings) {
	s.AddListener(func(s fyne.Settings) { go func() { ch <- s }() })
}

// background returns the theme's background colour, made opaque.
func background() color.RGBA {
	c := color.RGBAModel.Convert(theme.Color(theme.ColorNameBackground)).(color.RGBA)
	c.A = 255
	return c
}
