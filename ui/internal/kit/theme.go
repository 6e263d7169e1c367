// Package kit has the window's building blocks, none of which knows about
// traces: the theme, a surface to paint on, lists, forms, pickers, and the
// future that keeps computation off the UI goroutine.
package kit

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// Theme gives Fyne's widgets the colours of our own painting, and dense sizes.
type Theme struct {
	Ink  ink.Theme
	Dark bool
}

// ChooseTheme returns the theme that a preference names: "dark", "light", or else the desktop's.
func ChooseTheme(app fyne.App, preference string) Theme {
	isDesktopDark := app.Settings().ThemeVariant() == theme.VariantDark
	if preference == "dark" || preference != "light" && isDesktopDark {
		return Theme{Ink: ink.Dark, Dark: true}
	}
	return Theme{Ink: ink.Light}
}

// Colors returns the colours of the current theme.
func Colors() *ink.Theme {
	if t, ok := fyne.CurrentApp().Settings().Theme().(*Theme); ok {
		return &t.Ink
	}
	return &ink.Dark
}

// Veil returns a translucent colour, with an opacity from 0 to 1.
func Veil(c color.RGBA, opacity float64) color.NRGBA {
	return color.NRGBA{R: c.R, G: c.G, B: c.B, A: uint8(255 * opacity)}
}

// Color implements [fyne.Theme].
func (t *Theme) Color(name fyne.ThemeColorName, _ fyne.ThemeVariant) color.Color {
	c := &t.Ink
	raised := func(part float64) color.RGBA { return ink.Mix(c.Page, c.Text, part) }
	switch name {
	case theme.ColorNameBackground:
		return c.Page
	case theme.ColorNameForeground:
		// Fyne's menus show shortcuts with the low byte of 95% of this alpha, which for 0xffff is too faint to read.
		r, g, b, _ := c.Text.RGBA()
		return color.RGBA64{R: uint16(r), G: uint16(g), B: uint16(b), A: 0xff80}
	case theme.ColorNamePlaceHolder:
		return c.Faint
	case theme.ColorNameDisabled:
		return raised(0.4)
	case theme.ColorNamePrimary, theme.ColorNameHyperlink:
		return c.Accent
	case theme.ColorNameForegroundOnPrimary:
		return c.Page
	case theme.ColorNameFocus, theme.ColorNameSelection:
		return Veil(c.Accent, 0.3)
	case theme.ColorNameError, theme.ColorNameWarning:
		return c.Warning
	case theme.ColorNameSeparator:
		return c.Rule
	case theme.ColorNameInputBorder:
		return raised(0.26)
	case theme.ColorNameButton, theme.ColorNameInputBackground:
		return raised(0.07)
	case theme.ColorNameDisabledButton, theme.ColorNameHeaderBackground:
		return raised(0.03)
	case theme.ColorNameMenuBackground:
		return raised(0.05)
	case theme.ColorNameOverlayBackground:
		return c.Page
	case theme.ColorNameShadow: // Fyne also divides panels with this colour.
		return Veil(c.Text, 0.14)
	}
	if t.Dark {
		return theme.DefaultTheme().Color(name, theme.VariantDark)
	}
	return theme.DefaultTheme().Color(name, theme.VariantLight)
}

var sizes = map[fyne.ThemeSizeName]float32{
	theme.SizeNameText:            ink.TextSize,
	theme.SizeNameCaptionText:     11,
	theme.SizeNameSubHeadingText:  15,
	theme.SizeNameHeadingText:     22,
	theme.SizeNamePadding:         2,
	theme.SizeNameInnerPadding:    4,
	theme.SizeNameLineSpacing:     2,
	theme.SizeNameInlineIcon:      16,
	theme.SizeNameInputRadius:     3,
	theme.SizeNameSelectionRadius: 2,
	theme.SizeNameScrollBar:       8,
	theme.SizeNameScrollBarSmall:  3,
}

// Size implements [fyne.Theme].
func (*Theme) Size(name fyne.ThemeSizeName) float32 {
	if size, ok := sizes[name]; ok {
		return size
	}
	return theme.DefaultTheme().Size(name)
}

// Font implements [fyne.Theme].
func (*Theme) Font(style fyne.TextStyle) fyne.Resource { return theme.DefaultTheme().Font(style) }

// Icon implements [fyne.Theme].
func (*Theme) Icon(name fyne.ThemeIconName) fyne.Resource { return theme.DefaultTheme().Icon(name) }
