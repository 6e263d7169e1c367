package workbench

import (
	"cmp"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

func unitName(unit trace.Unit) string {
	if unit == 0 {
		return "automatic"
	}
	return unit.String()
}

// A prefsEditor applies a change to the preferences, and shows the result in the dialog.
type prefsEditor func(change func(*model.Prefs))

// preferences opens the Preferences dialog. Each change takes effect at once.
func (w *Workbench) preferences() {
	const labelWidth, dialogWidth = 130, 560
	var d *kit.Dialog
	form := kit.NewForm(labelWidth, func(err error) { d.Report(err) })
	// Each edit rebuilds the fields, which in turn call edit, so edit is declared first.
	var edit prefsEditor
	edit = func(change func(*model.Prefs)) {
		w.model.EditPrefs(change)
		form.Set(w.preferenceFields(edit))
		d.Report(w.model.PrefsErr)
	}
	form.Set(w.preferenceFields(edit))
	done := kit.Answer{Text: "Done", Do: func() {
		w.canvas.Unfocus()
		d.Close()
	}}
	d = kit.NewDialog(w.canvas, "Preferences", form.Container, fyne.NewSize(dialogWidth, 0), done)
	d.Report(w.model.PrefsErr)
}

func (w *Workbench) preferenceFields(edit prefsEditor) []kit.Field {
	prefs := w.model.Prefs
	colors := &w.theme.Ink
	colorField := func(label string, current color.RGBA, set func(p *model.Prefs, hex string)) kit.Field {
		return kit.Text(label, ink.Hex(current), func(text string) error {
			c, err := parseColor(text)
			if err != nil {
				return err
			}
			hex := "" // An empty preference selects the theme's colour.
			if c != ink.Blank {
				hex = ink.Hex(c)
			}
			edit(func(p *model.Prefs) { set(p, hex) })
			return nil
		})
	}
	themeName := func(theme string) string { return cmp.Or(theme, "as the desktop") }
	listSeparator := string(os.PathListSeparator)
	note := fmt.Sprintf("Add View offers the cfgs of these folders; put %q between them. "+
		"An empty colour is the theme's own.", listSeparator)
	return []kit.Field{
		kit.OneOf("Theme", []string{"", "dark", "light"}, themeName, prefs.Theme, func(theme string) {
			edit(func(p *model.Prefs) { p.Theme = theme })
		}),
		kit.OneOf("Time unit", model.TimeUnits, unitName, prefs.Unit, func(unit trace.Unit) {
			edit(func(p *model.Prefs) { p.Unit = unit })
		}),
		kit.OneOf("Scroll speed", []float64{0.25, 0.5, 1, 2, 4}, speedName, prefs.ScrollSpeed, func(speed float64) {
			edit(func(p *model.Prefs) { p.ScrollSpeed = speed })
		}),
		colorField("Gradient from", colors.Low, func(p *model.Prefs, hex string) { p.GradientLow = hex }),
		colorField("Gradient to", colors.High, func(p *model.Prefs, hex string) { p.GradientHigh = hex }),
		colorField("Message lines", colors.Message, func(p *model.Prefs, hex string) { p.Messages = hex }),
		kit.Text("Cfg folders", strings.Join(prefs.CfgFolders, listSeparator), func(text string) error {
			folders, err := parseFolders(text)
			if err != nil {
				return err
			}
			edit(func(p *model.Prefs) { p.CfgFolders = folders })
			return nil
		}),
		kit.Note(note),
	}
}

// parseFolders applies parseFolder to each entry of a list like $PATH, and skips blank entries.
func parseFolders(list string) ([]string, error) {
	var folders []string
	for _, text := range filepath.SplitList(list) {
		if strings.TrimSpace(text) == "" {
			continue
		}
		folder, err := parseFolder(text)
		if err != nil {
			return nil, err
		}
		folders = append(folders, folder)
	}
	return folders, nil
}

// chooseSourceFolder asks for the folder with the traced program's source files.
// Only a local folder is checked to exist.
func (w *Workbench) chooseSourceFolder() {
	current := cmp.Or(w.model.SourceFolder(w.trace()), w.startFolder())
	kit.Ask(w.canvas, "Source folder", "Files are looked for by name, anywhere below it.", current, "Use", func(text string) error {
		folder := strings.TrimSpace(text)
		if remote.Host(folder) == "" {
			local, err := parseFolder(folder)
			if err != nil {
				return err
			}
			folder = local
		}
		w.model.SetSourceFolder(w.trace(), folder)
		return nil
	})
}

// parseFolder returns the absolute path of a local folder that exists.
func parseFolder(text string) (string, error) {
	folder, err := filepath.Abs(remote.ExpandHome(strings.TrimSpace(text)))
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(folder); err != nil {
		return "", err
	}
	return folder, nil
}
