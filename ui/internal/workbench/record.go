package workbench

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// askToRecord asks for a command, and records it in a window of its own.
func (w *Workbench) askToRecord() {
	last := w.model.Prefs.LastRecording
	here, _ := os.Getwd() // The user can type one.
	var d *kit.Dialog
	var confirm func()
	form := container.New(layout.NewFormLayout())
	addRow := func(label, hint, text string) *kit.Entry {
		entry := kit.NewEntry(hint)
		entry.Replace(text)
		entry.OnKey = kit.DialogKeys(w.canvas, func() { confirm() })
		form.Objects = append(form.Objects, widget.NewLabel(label), entry)
		return entry
	}
	command := addRow("Command", "like: mpirun -n 8 ./app input", last.Command)
	folder := addRow("In folder", "a path, or HOST:PATH", cmp.Or(last.Folder, here))
	output := addRow("Trace", "its name in that folder; a folder's name for several runs", cmp.Or(last.Output, "run.prv"))
	options := addRow("Options", "none, or like: --summary, or --ranks 2,4,8 --repeat 3", last.Options)
	confirm = func() {
		r := engine.Recording{
			Command: strings.TrimSpace(command.Text), Folder: strings.TrimSpace(folder.Text),
			Output: strings.TrimSpace(output.Text), Options: strings.TrimSpace(options.Text),
		}
		switch {
		case r.Command == "" || r.Folder == "" || r.Output == "":
			d.Report(errors.New("a recording needs a command, a folder and the name of a trace"))
		case !filepath.IsLocal(r.Output):
			d.Report(errors.New("the trace must be named within the folder"))
		default:
			d.Close()
			w.model.EditPrefs(func(p *model.Prefs) { p.LastRecording = r })
			w.startRecording(r)
		}
	}
	hint := &widget.Label{Text: "The program needs no change. Build it with -g to get source lines.", Wrapping: fyne.TextWrapWord}
	d = kit.NewDialog(w.canvas, "Record a program", container.NewVBox(form, hint), fyne.NewSize(680, 0),
		kit.Answer{Text: "Cancel", Do: func() { d.Close() }}, kit.Answer{Text: "Record", Do: confirm})
	w.canvas.Focus(command)
}
