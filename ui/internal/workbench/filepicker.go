package workbench

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/ui/internal/keyname"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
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

// A listedFile is a file, with its description if it is a cfg.
type listedFile struct {
	engine.File
	description string
}

// listFolder lists a folder. It reads no cfgs of another host, where each would take a round trip.
func listFolder(ctx context.Context, folder string) ([]listedFile, error) {
	files, err := engine.List(ctx, folder)
	listed := make([]listedFile, len(files))
	for i, f := range files {
		listed[i].File = f
		if f.IsFolder || !view.IsCfg(f.Name) || remote.Host(folder) != "" || ctx.Err() != nil {
			continue
		}
		if file, err := cfg.Load(filepath.Join(folder, f.Name)); err == nil { // A fault is told when the cfg is opened.
			listed[i].description = strings.Join(strings.Fields(file.Description), " ")
		}
	}
	return listed, err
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
	p.listing.Done = p.list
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
		kit.Answer{Text: "Cancel", Do: func() { p.dialog.Close() }},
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

func (p *filePicker) list() {
	folder, start := remote.SplitName(p.typed())
	var items []*kit.Item
	if start == "" && remote.Join(folder, "") == p.folder {
		items = append(p.offer(p.open, "open"), p.offer(p.recent, "recent")...)
	}
	files, remark := p.filesOrRemark(folder, start)
	items = append(items, files...)
	p.search.List.Empty = remark
	marked := -1
	if start != "" && !p.saves {
		isTyped := func(item *kit.Item) bool { return strings.TrimSuffix(item.Text, separator) == start }
		marked = max(0, slices.IndexFunc(items, isTyped))
	}
	p.search.SetItems(items, marked)
}

func (p *filePicker) offer(paths []string, why string) (items []*kit.Item) {
	for _, path := range paths {
		folder, name := remote.SplitName(path)
		// Even if it is a folder, it has been a trace.
		items = append(items, &kit.Item{Text: name, Detail: remote.Join(folder, ""), Aside: why, Do: func() { p.take(path, false) }})
	}
	return items
}

// filesOrRemark returns the files of a folder once they are known, and what to say if there are none.
func (p *filePicker) filesOrRemark(folder, start string) (_ []*kit.Item, remark string) {
	if host := needsLogin(folder); host != "" {
		return nil, "Enter connects to " + host + "."
	}
	p.listing.Ask(folder)
	switch {
	case p.listing.Busy():
		return nil, ""
	case p.listing.Err != nil:
		return nil, p.listing.Err.Error()
	}
	return p.files(folder, start), "No such files here."
}

// files lists the wanted files of a folder whose names hold start, which the user has typed.
func (p *filePicker) files(folder, start string) (items []*kit.Item) {
	var kept string // the name that stays in the field when the user enters a folder
	if p.saves {
		kept = start
	}
	for _, f := range append([]listedFile{{File: engine.File{Name: "..", IsFolder: true}}}, p.listing.Answer...) {
		matches := p.saves || strings.Contains(strings.ToLower(f.Name), strings.ToLower(start))
		switch path := remote.Join(folder, f.Name); {
		case !matches, model.IsSession(path) && remote.Host(path) != "":
		case f.IsFolder:
			items = append(items, &kit.Item{Text: f.Name + separator, Do: func() { p.enter(path, kept) }})
		case p.wanted(f.Name) || f.Name == start:
			item := &kit.Item{Text: f.Name, Detail: f.description, Aside: humanize.Bytes(uint64(f.Size)), Do: func() { p.choose(path) }}
			if p.saves {
				item.Do = func() { p.enter(folder, f.Name) }
			}
			items = append(items, item)
		}
	}
	if start == "" && p.listsCapture() {
		whole := &kit.Item{Text: "All ranks in this folder", Detail: "as one trace", Do: func() { p.take(folder, false) }}
		items = slices.Insert(items, 1, whole)
	}
	return items
}

// listsCapture reports whether the listed folder may open as one trace, with a file for each rank.
func (p *filePicker) listsCapture() bool {
	var ranks int
	for _, f := range p.listing.Answer {
		switch {
		case f.IsFolder:
		case engine.IsTrace(f.Name):
			return false
		case engine.IsCaptureName(f.Name) && p.wanted(f.Name):
			ranks++
		}
	}
	return ranks > 1 && !p.saves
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
