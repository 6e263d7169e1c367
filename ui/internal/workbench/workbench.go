// Package workbench puts the window together, and has all that a user can do in it.
//
//	menu bar
//	browser  | toolbar
//	         | overview
//	settings | timelines
//	         | What/Where, tables and diagnosis
//	status bar
//
// Data flows one way: an action or a pane changes the model, the model calls
// sync, and each part makes itself look like the model. Every action is one row
// of a table, from which the menus, keys, palette and shortcut sheet are made.
package workbench

import (
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"

	"github.com/prvlens/prvlens/internal/app/cubex"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
	"github.com/prvlens/prvlens/ui/internal/studies"
)

// A Workbench is the main window, with the windows of detached views.
type Workbench struct {
	app    fyne.App
	window fyne.Window
	model  *model.Model
	env    *pane.Env
	// canvas belongs to the window where the user last acted. Dialogs open on it.
	canvas fyne.Canvas

	act        namedActions
	menus      *menus
	browser    *browser
	settings   *settings
	toolbar    *toolbar
	status     *status
	welcome    *welcome
	offline    *offline
	studies    *studies.Host
	workspaces map[*model.Trace]*workspace
	attached   *attachment // nil unless a running job is shown

	body, main, centre *fyne.Container
	placeholder        placeholder
	split, sidebar     *container.Split
	layout             model.WindowLayout // as the window and the model last agreed on it

	player   player
	autosave autosave
	search   *search
	subject  subject // what the open dialogs may be about

	lastExport exportChoices
	saveFolder string // where a file was last saved, or ""

	theme   kit.Theme
	syncing bool // a call of sync is under way
	stale   bool // the model has changed since that call began its round
}

// New makes the window of a model.
func New(app fyne.App, m *model.Model) *Workbench {
	w := &Workbench{app: app, model: m, workspaces: map[*model.Trace]*workspace{}, player: player{speed: 1}}
	w.lastExport.suffix = ".png"
	w.syncTheme()
	w.window = app.NewWindow("prvlens")
	w.canvas = w.window.Canvas()
	w.status = newStatus(w)
	w.env = &pane.Env{
		Model:       m,
		Hint:        w.status.setHint,
		Menu:        w.viewMenu,
		CursorMoved: w.followCursor,
		Resize:      func(t *model.Trace, id int, height float32) { w.workspaces[t].resize(id, height) },
		Drop:        func(t *model.Trace, id int, distance float32) { w.workspaces[t].drop(id, distance) },
		Legend: func(on *kit.Surface) {
			w.canvas = on.Canvas()
			w.listLegend()
		},
	}
	w.menus = newMenus(w)
	w.browser = newBrowser(w)
	w.settings = newSettings(w)
	w.toolbar = newToolbar(w)
	w.welcome = newWelcome(w)

	w.sidebar = container.NewVSplit(w.browser.Surface, w.settings.Container)
	w.sidebar.Offset = 0.28
	w.centre = container.NewStack()
	w.offline = newOffline(w)
	w.main = tight(w.offline.Container, nil, w.centre)
	w.split = container.NewHSplit(w.sidebar, tight(w.toolbar.Container, nil, w.main))
	w.split.Offset = 0 // the sidebar gets only its least width
	w.body = container.NewStack()

	w.window.SetPadded(false)
	w.window.SetMaster()
	w.window.SetCloseIntercept(func() {
		w.canvas = w.window.Canvas()
		w.confirmQuit()
	})
	w.window.SetOnDropped(w.openDropped)
	w.window.SetMainMenu(w.menus.bar)
	w.window.SetContent(tight(nil, w.status.Container, w.body))
	w.window.Resize(fyne.NewSize(1440, 900))
	w.listen(w.window, func() {})
	w.studies = newStudies(w)
	m.OnChange = w.sync
	m.OnProfile = func(path string) { w.studies.OpenCube(path) }
	return w
}

// tight puts an object between a top and a bottom, with no gaps. Either of those may be nil.
func tight(top, bottom, middle fyne.CanvasObject) *fyne.Container {
	objects := slices.DeleteFunc([]fyne.CanvasObject{middle, top, bottom}, func(o fyne.CanvasObject) bool { return o == nil })
	return container.New(layout.NewBorderLayout(top, bottom, nil, nil), objects...)
}

// Start shows the window and opens some files. Without any, it brings back a
// session that was cut short. With only Cube profiles, it shows only their windows.
func (w *Workbench) Start(files []string) {
	w.offerCrashedSession(len(files) == 0)
	w.sync()
	if len(files) == 0 || slices.ContainsFunc(files, func(path string) bool { return !cubex.Is(path) }) {
		w.window.Show()
	} else {
		w.studies.OnAllClosed = w.app.Quit
	}
	w.model.OpenFiles(files) // this comes last, so that a profile's window is in front
	w.scheduleAutosave()
}

// Close saves the session and ends all work. A session that was cut short comes
// back at the next start. The error tells that the user's changes were not saved.
func (w *Workbench) Close(cutShort bool) error {
	w.model.OnChange = func() {}
	err := w.finishAutosave(cutShort) // this comes first, because a kill may follow a signal soon
	w.player.pause()
	w.status.cancelJobs()
	w.studies.Stop()
	w.stopAttached()
	for _, ws := range w.workspaces {
		ws.stop()
	}
	w.model.Close()
	return err
}

// sync makes the window look like the model. A part may change the model as it
// follows it, and then all parts are synced again.
func (w *Workbench) sync() {
	w.stale = true
	if w.syncing {
		return
	}
	w.syncing = true
	for w.stale {
		w.stale = false
		w.syncDialogs()
		w.syncTheme()
		w.syncWorkspaces()
		w.syncLayout()
		w.welcome.sync()
		w.syncBody()
		w.browser.sync()
		w.settings.sync()
		w.menus.sync()
		w.toolbar.sync()
		w.status.sync()
	}
	w.syncing = false
	w.autosave.changed = true
}

func (w *Workbench) syncTheme() {
	t := kit.ChooseTheme(w.app, w.model.Prefs.Theme)
	t.Ink = w.model.Prefs.Colors(t.Ink)
	if t != w.theme {
		w.theme = t
		w.app.Settings().SetTheme(&t)
	}
}

func (w *Workbench) syncWorkspaces() {
	for t, ws := range w.workspaces {
		if !slices.Contains(w.model.Traces, t) {
			ws.close()
			delete(w.workspaces, t)
		}
	}
	for _, t := range w.model.Traces {
		if t.Snapshot() != nil {
			if w.workspaces[t] == nil {
				w.workspaces[t] = newWorkspace(w, t)
			}
			w.workspaces[t].sync()
		}
	}
}

func (w *Workbench) followCursor() {
	if ws := w.workspaces[w.trace()]; ws != nil && ws.trace.Panel == model.MomentPanel {
		ws.panels[model.MomentPanel].Sync()
	}
}

// trace returns the trace that actions work on, or nil.
func (w *Workbench) trace() *model.Trace { return w.model.Current }

// view returns the view that actions work on, or nil.
func (w *Workbench) view() *model.View {
	if t := w.trace(); t != nil {
		return t.View(t.Selected)
	}
	return nil
}

// timeline returns the timeline that actions work on, or nil.
func (w *Workbench) timeline() *model.View {
	if t := w.trace(); t != nil {
		return t.Timeline()
	}
	return nil
}

// picture returns what a timeline of the current trace shows. Its results are
// missing until they have been computed.
func (w *Workbench) picture(v *model.View) *timeline.Picture {
	if p, ok := w.workspaces[w.trace()].pane(v.ID).(*pane.Timeline); ok && p.Picture().View != nil {
		return p.Picture()
	}
	return &timeline.Picture{Info: w.trace().Info(), View: &v.View.View}
}

// openDropped opens the files and folders that were dragged onto the window. Our X11 driver reports none.
func (w *Workbench) openDropped(_ fyne.Position, items []fyne.URI) {
	var paths []string
	for _, item := range items {
		paths = append(paths, filepath.FromSlash(item.Path()))
	}
	w.model.OpenFiles(paths)
}
