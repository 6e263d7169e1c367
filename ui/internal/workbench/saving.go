package workbench

import (
	"context"
	"errors"
	"io"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/app/rewrite"
	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// saved says so if a file has been written, and passes its error on.
func (w *Workbench) saved(path string, err error) error {
	if err == nil {
		w.model.Say("Saved " + path)
	}
	return err
}

// saveCfg asks for the views, and then for the file.
func (w *Workbench) saveCfg() {
	t := w.trace()
	views := t.Views
	var items []*kit.Item
	for i := range views {
		v := &views[i]
		items = append(items, &kit.Item{Text: v.Name, Aside: viewRemark(v), Checked: v.ID == t.Selected})
	}
	kit.PickSome(w.canvas, "Views to save in a cfg", items, nil, func(checked []int) {
		if len(checked) == 0 {
			w.model.Report(errors.New("nothing was saved, since no view was checked"))
			return
		}
		var ids []int
		for _, i := range checked {
			ids = append(ids, views[i].ID)
		}
		description := kit.NewEntry("What these views show")
		w.askWhere("Save a cfg", t.View(ids[0]).Name, []string{".cfg"}, labelled("Description", description), func(path string) error {
			return w.saved(path, t.SaveCfg(path, description.Text, ids))
		})
	})
}

func (w *Workbench) saveSession() {
	w.askWhere("Save the session", stem(w.trace()), []string{model.SessionSuffix}, nil, func(path string) error {
		return w.saved(path, w.model.SaveSession(path))
	})
}

func stem(t *model.Trace) string {
	return strings.TrimSuffix(strings.TrimSuffix(tracefile.Stem(t.Name()), ".otf2"), tracefile.AnchorSuffix)
}

// cut saves what the timeline shows as a trace, and opens that.
func (w *Workbench) cut() {
	t := w.trace()
	span := t.Range(w.timeline())
	snapshot := t.Snapshot()
	open := widget.NewCheck("Open it, with these views", nil)
	open.Checked = true
	title := "Cut " + t.Clock().Span(span.From, span.To) + " of " + t.Name()
	w.askWhere(title, stem(t)+" cut", []string{".prv", ".prv.gz", ".prv.zst"}, open, func(path string) error {
		w.inBackground("Writing "+path, func(ctx context.Context) error {
			return snapshot.Rewrite(ctx, path, &rewrite.CutOptions{From: span.From, To: span.To})
		}, func() {
			w.model.Say("Saved " + path)
			if open.Checked {
				t.OpenCut(path)
			}
		})
		return nil
	})
}

func (w *Workbench) whatWhereText() string {
	return model.Text(w.workspaces[w.trace()].whatWhere.Lines)
}

func (w *Workbench) copyWhatWhere() {
	w.app.Clipboard().SetContent(w.whatWhereText())
	w.model.Say("Copied What/Where")
}

func (w *Workbench) saveWhatWhere() {
	text := w.whatWhereText()
	w.askWhere("Save What/Where", "what-where", []string{".txt"}, nil, func(path string) error {
		return w.saved(path, outfile.Write(path, func(out io.Writer) error {
			_, err := io.WriteString(out, text)
			return err
		}))
	})
}

func labelled(label string, o fyne.CanvasObject) fyne.CanvasObject {
	return container.NewBorder(nil, nil, widget.NewLabel(label), nil, o)
}
