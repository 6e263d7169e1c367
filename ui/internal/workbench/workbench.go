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
	"cmp"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"github.com/prvlens/prvlens/internal/base/ink"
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
	// canvas is that of the window where the user last acted, and gets the dialogs.
	canvas fyne.Canvas

	menus    *menus
	browser  *browser
	settings *settings
	toolbar  *toolbar
	status   *status
	welcome  *welcome
	offline  *offline
	studies  *studies.Host
	desks    map[*model.Trace]*desk

	body, main, centre *fyne.Container
	split, sidebar     *container.Split
	layout             model.WindowLayout // as the window and the model last agreed on it

	player   player
	autosave autosave
	search   *search
	subject  subject

	theme          kit.Theme
	syncing, stale bool
}

// New makes the window of a model.
func New(app fyne.App, m *model.Model) *Workbench {
	w := &Workbench{app: app, model: m, desks: map[*model.Trace]*desk{}, player: player{speed: 1}}
	w.syncTheme()
	w.window = app.NewWindow("prvlens")
	w.canvas, w.status = w.window.Canvas(), newStatus(w)
	w.env = &pane.Env{Model: m, Hint: w.status.setHint, Menu: w.viewMenu, CursorMoved: w.followCursor, Legend: func(on *kit.Surface) {
		w.canvas = on.Canvas()
		w.listLegend()
	}}
	w.menus = newMenus(w)
	w.browser, w.settings, w.toolbar, w.welcome = newBrowser(w), newSettings(w), newToolbar(w), newWelcome(w)

	w.sidebar = container.NewVSplit(w.browser.Surface, w.settings.Container)
	w.sidebar.Offset = 0.28
	w.centre = container.NewStack()
	w.offline = newOffline(w)
	w.main = tight(w.offline.Container, nil, w.centre)
	w.split = container.NewHSplit(w.sidebar, tight(w.toolbar.Container, nil, w.main))
	w.split.Offset = 0
	w.body = container.NewStack()

	w.window.SetPadded(false)
	w.window.SetMaster()
	w.window.SetCloseIntercept(func() {
		w.canvas = w.window.Canvas()
		w.confirmQuit()
	})
	w.window.SetMainMenu(w.menus.bar)
	w.window.SetContent(tight(nil, w.status.Container, w.body))
	w.window.Resize(fyne.NewSize(1440, 900))
	w.listen(w.window, func() {})
	w.studies = newStudies(w)
	m.OnChange, m.OnProfile = w.sync, func(path string) { w.studies.OpenCube(path) }
	return w
}

// tight stacks up to three objects with no gaps, the last in the middle.
func tight(top, bottom, middle fyne.CanvasObject) *fyne.Container {
	objects := slices.DeleteFunc([]fyne.CanvasObject{middle, top, bottom}, func(o fyne.CanvasObject) bool { return o == nil })
	return container.New(layout.NewBorderLayout(top, bottom, nil, nil), objects...)
}

// Start shows the window and opens some files. Without any, it brings back a
// session that was cut short.
func (w *Workbench) Start(files []string) {
	w.offerCrashedSession(len(files) == 0)
	w.sync()
	w.window.Show()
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
	for _, d := range w.desks {
		d.stop()
	}
	w.model.Close()
	return err
}

// sync makes the window look like the model. A part may change the model as it
// follows it, and then all go round again.
func (w *Workbench) sync() {
	if w.stale = true; w.syncing {
		return
	}
	for w.syncing = true; w.stale; {
		w.stale = false
		w.syncDialogs()
		w.syncTheme()
		w.syncDesks()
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
	prefs, t := &w.model.Prefs, kit.Theme{Ink: ink.Light}
	if t.Dark = prefs.Theme == "dark" || prefs.Theme != "light" && w.app.Settings().ThemeVariant() == theme.VariantDark; t.Dark {
		t.Ink = ink.Dark
	}
	if t.Ink = prefs.Colors(t.Ink); t != w.theme {
		w.theme = t
		w.app.Settings().SetTheme(&t)
	}
}

func (w *Workbench) syncDesks() {
	for t, d := range w.desks {
		if !slices.Contains(w.model.Traces, t) {
			d.close()
			delete(w.desks, t)
		}
	}
	for _, t := range w.model.Traces {
		if t.Snapshot() != nil {
			if w.desks[t] == nil {
				w.desks[t] = newDesk(w, t)
			}
			w.desks[t].sync()
		}
	}
}

func (w *Workbench) followCursor() {
	if d := w.desks[w.trace()]; d != nil && d.trace.Panel == model.MomentPanel {
		d.panels[model.MomentPanel].Sync()
	}
}

func (w *Workbench) syncBody() {
	title := "prvlens"
	switch t := w.trace(); {
	case t == nil:
		kit.SetObjects(w.body, w.welcome.Container)
	case t.Snapshot() == nil:
		text := cmp.Or(t.Status.Note, "Opening "+t.Name()) + "…"
		if t.Offline() != nil {
			text = t.Name() + " is not open. Its views stay in the session until you unload it."
		}
		kit.SetObjects(w.centre, remark(text))
		kit.SetObjects(w.body, w.split)
	default:
		if title = t.Name() + " – prvlens"; t.Host() != "" {
			title = t.Name() + " on " + t.Host() + " – prvlens"
		}
		kit.SetObjects(w.centre, w.desks[t].Split)
		kit.SetObjects(w.body, w.split)
	}
	if w.offline.sync() {
		w.main.Refresh()
		w.main.Layout.Layout(w.main.Objects, w.main.Size()) // wrapped text knows its height only once it has a width
	}
	if w.window.Title() != title {
		w.window.SetTitle(title)
	}
}

func remark(text string) *kit.Surface {
	return kit.NewSurface(func(pen ink.Pen) { pen.Remark(pen.Theme.Faint, text) })
}

// trace, view and timeline return what actions work on, which may be nil.
func (w *Workbench) trace() *model.Trace { return w.model.Current }

func (w *Workbench) view() *model.View {
	if t := w.trace(); t != nil {
		return t.View(t.Selected)
	}
	return nil
}

func (w *Workbench) timeline() *model.View {
	if t := w.trace(); t != nil {
		return t.Timeline()
	}
	return nil
}

// picture returns what a timeline of the current trace shows. Its results are
// missing until they have been computed.
func (w *Workbench) picture(v *model.View) *timeline.Picture {
	if p, ok := w.desks[w.trace()].pane(v.ID).(*pane.Timeline); ok && p.Picture().View != nil {
		return p.Picture()
	}
	return &timeline.Picture{Info: w.trace().Info(), View: &v.View.View}
}
