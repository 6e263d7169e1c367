package workbench

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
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
	newEntry := func(hint, text string) *kit.Entry {
		entry := kit.NewEntry(hint)
		entry.Replace(text)
		return entry
	}
	command := newEntry("such as mpirun -n 8 ./app input", last.Command)
	folder := newEntry("a path, or HOST:PATH", cmp.Or(last.Folder, here))
	output := newEntry("its name in that folder; a folder's name for several runs", cmp.Or(last.Output, "run.prv"))
	options := newEntry("optional, such as --summary or --ranks 2,4,8 --repeat 3", last.Options)
	confirm := func() {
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
	form := kit.EntryRows(w.canvas, confirm,
		kit.Row{Label: "Command", Entry: command},
		kit.Row{Label: "In folder", Entry: folder},
		kit.Row{Label: "Trace", Entry: output},
		kit.Row{Label: "Options", Entry: options})
	hint := &widget.Label{Text: "The program needs no change. Build it with -g to get source lines.", Wrapping: fyne.TextWrapWord}
	d = kit.NewDialog(w.canvas, "Record a program", container.NewVBox(form, hint), fyne.NewSize(680, 0),
		kit.Cancel, kit.Answer{Text: "Record", Do: confirm})
	w.canvas.Focus(command)
}
