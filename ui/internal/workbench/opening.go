package workbench

import (
	"os"
	"slices"

	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/ui/internal/keyname"
	"github.com/prvlens/prvlens/ui/internal/model"
)

func canOpen(name string) bool { return study.IsRun(name) || view.IsCfg(name) || model.IsSession(name) }

// exists checks a local path. A remote path is checked by its host, when it is opened.
func exists(path string) error {
	if remote.Host(path) != "" || path == engine.DemoPath {
		return nil
	}
	_, err := os.Stat(path)
	return err
}

func (w *Workbench) open(title string, wanted func(name string) bool) {
	w.openFrom(w.startFolder(), title, wanted)
}

func (w *Workbench) openFrom(folder, title string, wanted func(name string) bool) {
	// A folder of ranks is wanted where its files are.
	isWanted := func(path string) bool { return wanted(path) || wanted(path+".json") }
	recent := slices.DeleteFunc(slices.Clone(w.model.Prefs.Recent), func(path string) bool { return !isWanted(path) })
	w.showPicker(&filePicker{
		folder: folder, title: title, verb: "Open", wanted: wanted, recent: recent, accept: exists, takesMany: true,
		extra: &widget.Label{Text: keyname.Local("Tab completes a name. Ctrl+click loads a cfg and stays here, for the next."), SizeName: theme.SizeNameCaptionText},
		then:  func(path string) { w.model.OpenFiles([]string{path}) },
	}, "")
}
