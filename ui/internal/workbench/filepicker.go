package workbench

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A filePicker is a path field over the files of the folder that it names.
type filePicker struct {
	title, verb  string
	wanted       func(name string) bool
	open, recent []string          // paths that are offered before the files
	saves        bool              // a click on a file only puts its name in the field
	takesFolders bool              // the folder that the field names is an answer too
	extra        fyne.CanvasObject // below the files; may be nil
	accept       func(path string) error
	then         func(path string) // once the picker has closed; may be nil

	takesMany bool // with Ctrl, the choice of a cfg leaves the picker open

	suggested string // the name that the picker gave a file to save
	folder    string // relative paths start here
	bench     *Workbench
	dialog    *kit.Dialog
	search    *kit.Search
	listing   kit.Future[string, []listedFile]
}

const separator = string(filepath.Separator)

// startFolder returns the folder of the current trace, or else the working folder.
func (w *Workbench) startFolder() string {
	if t := w.trace(); t != nil && t.Path != engine.DemoPath {
		folder, _ := remote.SplitName(t.Path)
		return remote.Join(folder, "")
	}
	return workingFolder()
}

func workingFolder() string {
	folder, _ := filepath.Abs(".") // "" lists nothing, and paths can still be typed
	return folder
}

func (w *Workbench) showPicker(p *filePicker, name string) {
	p.bench = w
	p.folder = cmp.Or(p.folder, w.startFolder())
	if p.saves && remote.Host(p.folder) != "" { // what the window saves stays on this machine
		p.folder = workingFolder()
	}
	p.listing.Compute = listFolder
	p.listing.Done = p.showListing
	confirm := func(item *kit.Item) {
		switch folder, start := remote.SplitName(p.typed()); {
		case item != nil:
			item.Do()
		case start == "" && p.listing.Question == folder && !p.listing.Busy() && p.listsCapture():
			p.take(folder, false)
		default:
			p.choose(p.typed())
		}
	}
	p.search = kit.NewSearch(w.canvas, "Path", confirm)
	p.dialog = kit.NewDialog(w.canvas, p.title, container.NewBorder(nil, p.extra, nil, nil, p.search.Container), fyne.NewSize(720, 500),
		kit.Cancel,
		kit.Answer{Text: p.verb, Do: func() {
			w.canvas.Focus(p.search.Entry) // another field applies its text as it loses the focus
			confirm(p.search.Marked())
		}})
	p.search.Entry.OnChanged = func(string) {
		p.dialog.Report(nil)
		p.list()
	}
	if !p.saves {
		p.search.Entry.OnTab = p.complete
	}
	p.search.Entry.Replace(inFolder(p.folder, name))
	w.canvas.Focus(p.search.Entry)
	p.search.Entry.TypedShortcut(&fyne.ShortcutSelectAll{})
}

// complete extends the typed name as far as the files that begin with it agree, as a shell does.
func (p *filePicker) complete() {
	folder, start := remote.SplitName(p.typed())
	var names []string
	for _, f := range p.listing.Answer {
		if f.IsFolder {
			names = append(names, f.Name+separator)
		} else if p.wanted(f.Name) {
			names = append(names, f.Name)
		}
	}
	if p.listing.Question == folder {
		p.enter(folder, kit.Complete(start, names))
	}
}

// typed returns the path in the field, made absolute. A folder's path may end in a separator.
func (p *filePicker) typed() string {
	text := strings.TrimSpace(p.search.Entry.Text)
	if runtime.GOOS == "windows" {
		text = strings.Trim(text, `"`) // The Explorer copies a path in quotes.
	}
	text = remote.ExpandHome(text)
	if filepath.IsAbs(text) || !p.saves && remote.Host(text) != "" {
		return text
	}
	return inFolder(p.folder, text)
}

// inFolder puts a name, which may be empty, after a folder.
func inFolder(folder, name string) string {
	switch host := remote.Host(folder); {
	case host == "":
		return strings.TrimSuffix(folder, separator) + separator + name
	case folder == host+":":
		return folder + name
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}

// needsLogin returns the host of a path, if there is no link to it. Only Enter
// logs in, or each letter typed would try another host.
func needsLogin(path string) string {
	if host := remote.Host(path); host != "" && !engine.HostNamed(host).IsConnected() {
		return host
	}
	return ""
}

func (p *filePicker) enter(folder, name string) {
	p.search.Entry.Replace(inFolder(remote.Join(folder, ""), name))
	p.list()
}

// choose acts on a path that the user has confirmed. Only its host can tell whether a remote path is a folder.
func (p *filePicker) choose(path string) {
	if remote.Host(path) == "" || p.wanted(path) {
		info, err := os.Stat(path)
		p.take(path, err == nil && info.IsDir())
		return
	}
	if host := needsLogin(path); host != "" {
		p.reopenAfterLogin(host, path)
		return
	}
	var found engine.File
	p.bench.startJob("Looking for "+path, func(ctx context.Context, _ func(string)) (err error) {
		found, err = engine.Stat(ctx, path)
		return err
	}, func(err error) {
		p.dialog.Report(err)
		if err == nil {
			p.take(path, found.IsFolder)
		}
	})
}

// reopenAfterLogin closes the picker, connects to a host, and opens the picker again in a folder there.
func (p *filePicker) reopenAfterLogin(host, folder string) {
	p.dialog.Close()
	p.bench.connect(host, func(home string) {
		p.folder = remote.Join(folder, "")
		if folder == host+":" {
			p.folder = home
		}
		p.bench.showPicker(p, "")
	})
}

// take enters a folder, or else gives the path as the picker's answer.
func (p *filePicker) take(path string, isFolder bool) {
	path = remote.Join(path, "")
	if isFolder && !p.takesFolders {
		p.enter(path, "")
		return
	}
	if err := p.accept(path); err != nil {
		p.dialog.Report(err)
		return
	}
	if !p.takesMany || !view.IsCfg(path) || kit.Mods()&fyne.KeyModifierShortcutDefault == 0 {
		p.dialog.Close()
	}
	if p.then != nil {
		p.then(path)
	}
}
