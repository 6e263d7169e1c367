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

func (w *Workbench) preferences() {
	var d *kit.Dialog
	form := kit.NewForm(130, func(err error) { d.Report(err) })
	var edit func(func(*model.Prefs))
	edit = func(change func(*model.Prefs)) {
		w.model.EditPrefs(change)
		form.Set(w.preferenceFields(edit))
		d.Report(w.model.PrefsErr)
	}
	form.Set(w.preferenceFields(edit))
	d = kit.NewDialog(w.canvas, "Preferences", form.Container, fyne.NewSize(560, 0), kit.Answer{Text: "Done", Do: func() {
		w.canvas.Unfocus()
		d.Close()
	}})
	d.Report(w.model.PrefsErr)
}

func (w *Workbench) preferenceFields(edit func(func(*model.Prefs))) []kit.Field {
	prefs := w.model.Prefs
	colors := &w.theme.Ink
	colorField := func(label string, now color.RGBA, set func(p *model.Prefs, hex string)) kit.Field {
		return kit.Text(label, ink.Hex(now), func(text string) error {
			c, err := parseColor(text)
			if err != nil {
				return err
			}
			hex := ""
			if c != ink.Blank {
				hex = ink.Hex(c)
			}
			edit(func(p *model.Prefs) { set(p, hex) })
			return nil
		})
	}
	themeName := func(theme string) string { return cmp.Or(theme, "as the desktop") }
	listSeparator := string(os.PathListSeparator)
	return []kit.Field{
		kit.OneOf("Theme", []string{"", "dark", "light"}, themeName, prefs.Theme, func(theme string) {
			edit(func(p *model.Prefs) { p.Theme = theme })
		}),
		kit.OneOf("Times in", model.TimeUnits, unitName, prefs.Unit, func(unit trace.Unit) {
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
		kit.Note(fmt.Sprintf("Add View offers the cfgs of these folders; put %q between them. An empty colour is the theme's own.", listSeparator)),
	}
}

func parseFolders(list string) (folders []string, _ error) {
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
