package workbench

import (
	"context"
	"image"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// exportChoices holds the answers of the last export, with which the next begins.
type exportChoices struct {
	suffix, size string
	isDark       bool
}

// activePane returns the panel or the view that the user works on, or nil.
func (w *Workbench) activePane() pane.Pane {
	t := w.trace()
	if t.IsPanelActive() {
		return w.workspaces[t].panels[t.Panel]
	}
	return w.workspaces[t].pane(t.Selected)
}

// exports lists all that is in sight, beginning with what the user works on.
func (w *Workbench) exports() (exports []figure.Export) {
	t := w.trace()
	ws := w.workspaces[t]
	panes := []pane.Pane{w.activePane(), ws.panels[t.Panel], ws.pane(t.Tab), ws.pane(t.Aside)}
	var timelines []view.View
	for _, v := range t.DockedTimelines() {
		panes = append(panes, ws.pane(v.ID))
		timelines = append(timelines, v.View)
	}
	if v := w.view(); v != nil && v.Hidden && !t.IsPanelActive() {
		exports = append(exports, figure.OfView(t.Snapshot(), v.View, t.Markers))
	}
	for i, p := range panes {
		if p != nil && slices.Index(panes, p) == i {
			exports = append(exports, p.Exports()...)
		}
	}
	if len(timelines) > 1 {
		exports = append(exports, figure.OfTimelines(t.Snapshot(), "All timelines", timelines, t.Markers))
	}
	return append(exports, ws.whatWhere.Exports()...)
}

func (w *Workbench) exportFigure() { w.askToExport(w.exports(), w.lastExport.suffix, w.tell) }
func (w *Workbench) exportCSV()    { w.askToExport(w.exports(), ".csv", w.tell) }

// tell shows in the status bar how some work has ended.
func (w *Workbench) tell(success string, err error) {
	if err != nil {
		w.model.Report(err)
	} else {
		w.model.Say(success)
	}
}

// askToExport asks which of some exports to save and where, and then tells how that went.
func (w *Workbench) askToExport(exports []figure.Export, suffix string, tell func(success string, err error)) {
	if len(exports) == 0 {
		tell("There is nothing to export yet.", nil)
		return
	}
	what := new(widget.Select)
	for _, e := range exports {
		what.Options = append(what.Options, e.Name)
	}
	size := kit.NewEntry("fits the content")
	size.SetText(w.lastExport.size)
	dark := &widget.Check{Text: "Dark", Checked: w.lastExport.isDark}
	options := container.NewVBox(labelled("What", what), container.NewBorder(nil, nil, nil, dark, labelled("Size in pixels", size)))
	suffixes := append([]string{suffix}, figure.Suffixes...)
	picker := w.askWhere("Export as .png, .svg, .pdf or .csv", exports[0].Name, suffixes, options, func(path string) (err error) {
		var pixels image.Point
		if strings.TrimSpace(size.Text) != "" {
			pixels, err = ink.ParseSize(size.Text)
		}
		if err != nil {
			return err
		}
		w.lastExport.size = size.Text
		w.lastExport.isDark = dark.Checked
		if suffix := strings.ToLower(filepath.Ext(path)); suffix != ".csv" {
			w.lastExport.suffix = suffix
		}
		chosen := exports[what.SelectedIndex()]
		theme := w.exportTheme()
		w.write(path, tell, func(ctx context.Context, out io.Writer) error { return chosen.Write(ctx, out, path, pixels, theme) })
		return nil
	})
	what.OnChanged = func(name string) {
		kit.SetEnabled(size, exports[what.SelectedIndex()].WriteSized != nil)
		picker.suggest(name)
	}
	what.SetSelectedIndex(0)
}

func (w *Workbench) exportTheme() ink.Theme {
	if w.lastExport.isDark {
		return w.model.Prefs.Colors(ink.Dark)
	}
	return w.model.Prefs.Colors(ink.Light)
}

// write writes a file in the background, and then tells how that went.
func (w *Workbench) write(path string, tell func(success string, err error), write func(context.Context, io.Writer) error) {
	w.startJob("Writing "+path, func(ctx context.Context, _ func(string)) error {
		return outfile.Write(path, func(out io.Writer) error { return write(ctx, out) })
	}, func(err error) { tell("Saved "+path, err) })
}

// copy remembers the selected view for pasting. A table or a panel also goes to the clipboard, as text.
func (w *Workbench) copy() {
	t := w.trace()
	if t.IsPanelActive() {
		w.copyText(w.exports(), w.tell)
		return
	}
	t.Copy(w.view(), w.picture(w.view()).Legend)
	if table, isTable := w.activePane().(*pane.Table); isTable && table.Chart != nil {
		w.copyLater("the numbers of "+w.view().Name, w.tell, table.Text())
	}
}

// copyLater makes a text in the background, and puts it on the clipboard.
func (w *Workbench) copyLater(what string, tell func(success string, err error), makeText func(context.Context) (string, error)) {
	var text string
	w.startJob("Copying", func(ctx context.Context, _ func(string)) (err error) {
		text, err = makeText(ctx)
		return err
	}, func(err error) {
		if err == nil {
			w.app.Clipboard().SetContent(text)
		}
		tell("Copied "+what, err)
	})
}

// copyText puts the first of some exports on the clipboard.
func (w *Workbench) copyText(exports []figure.Export, tell func(success string, err error)) {
	if len(exports) == 0 {
		tell("There is nothing to copy yet.", nil)
		return
	}
	w.copyLater(exports[0].Name, tell, func(ctx context.Context) (string, error) {
		d, err := exports[0].Make(ctx)
		if err != nil {
			return "", err
		}
		return d.Text(), nil
	})
}
