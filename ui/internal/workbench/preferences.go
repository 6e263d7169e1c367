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
		d.Report(nil)
	}
	form.Set(w.preferenceFields(edit))
	d = kit.NewDialog(w.canvas, "Preferences", form.Container, fyne.NewSize(560, 0), kit.Answer{Text: "Done", Do: func() {
		w.canvas.Unfocus()
		d.Close()
	}})
}

func (w *Workbench) preferenceFields(edit func(func(*model.Prefs))) []kit.Field {
	p, colors := w.model.Prefs, &w.theme.Ink
	save := func() { edit(func(old *model.Prefs) { *old = p }) }
	colorField := func(label string, now color.RGBA, setting *string) kit.Field {
		return kit.Text(label, ink.Hex(now), func(text string) error {
			c, err := parseColor(text)
			if err == nil {
				if *setting = ""; c != ink.Blank {
					*setting = ink.Hex(c)
				}
				save()
			}
			return err
		})
	}
	listSeparator := string(os.PathListSeparator)
	return []kit.Field{
		kit.OneOf("Theme", []string{"", "dark", "light"}, func(theme string) string { return cmp.Or(theme, "as the desktop") }, p.Theme,
			func(theme string) { p.Theme = theme; save() }),
		kit.OneOf("Times in", model.TimeUnits, unitName, p.Unit, func(unit trace.Unit) { p.Unit = unit; save() }),
		kit.OneOf("Scroll speed", []float64{0.25, 0.5, 1, 2, 4}, speedName, p.ScrollSpeed, func(speed float64) { p.ScrollSpeed = speed; save() }),
		colorField("Gradient from", colors.Low, &p.GradientLow),
		colorField("Gradient to", colors.High, &p.GradientHigh),
		colorField("Message lines", colors.Message, &p.Messages),
		kit.Text("Cfg folders", strings.Join(p.CfgFolders, listSeparator), func(text string) (err error) {
			if p.CfgFolders, err = parseFolders(text); err == nil {
				save()
			}
			return err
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
	kit.Ask(w.canvas, "Source folder", "Files are looked for by name, anywhere below it.", cmp.Or(w.model.SourceFolder(w.trace()), w.startFolder()), "Use",
		func(text string) error {
			folder, err := strings.TrimSpace(text), error(nil)
			if remote.Host(folder) == "" {
				folder, err = parseFolder(text)
			}
			if err == nil {
				w.model.SetSourceFolder(w.trace(), folder)
			}
			return err
		})
}

func parseFolder(text string) (string, error) {
	folder, err := filepath.Abs(remote.ExpandHome(strings.TrimSpace(text)))
	if err == nil {
		_, err = os.Stat(folder)
	}
	return folder, err
}
