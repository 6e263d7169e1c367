// Package studies has the windows that show something other than one trace: a Cube
// profile, a scaling study and a comparison. Each reads its own files, and keeps no
// more state than its few settings.
package studies

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A Host is the program around the windows.
type Host struct {
	App fyne.App
	// Export has the user save one of some exports, and Copy copies the first. Both then tell how that went.
	Export func(c fyne.Canvas, exports []figure.Export, tell func(success string, err error))
	Copy   func(exports []figure.Export, tell func(success string, err error))
	// AskForCfg has the user choose a cfg.
	AskForCfg func(c fyne.Canvas, use func(path string))
	// OnAllClosed, unless nil, is called when the last window closes.
	OnAllClosed func()

	// MovedFocuses returns, by path, the focus of each open trace in which the user has moved it.
	MovedFocuses func() map[string]trace.Span

	stops map[*window]func() // for each open window, the function that ends its work
}

// Stop ends the work of all windows, as the program ends.
func (h *Host) Stop() {
	for _, stop := range h.stops {
		stop()
	}
	h.stops = nil
}

// A window is a bar of settings over some tabs, and a line of status.
type window struct {
	fyne.Window
	host *Host

	bar    *kit.Form
	tabs   *kit.Tabs
	tab    int
	body   *fyne.Container
	status *kit.Surface

	hintText      string // about what is under the pointer, on the left of the status line
	statusText    string // on its right
	statusIsError bool
	pages         []page
	sync          func()
	onEscape      func() // gets Escape when no dialog is open; may be nil
}

// A page is what a tab shows.
type page struct {
	name    string
	content fyne.CanvasObject
	exports func() []figure.Export
}

// open shows the window. sync makes it look like its owner, and stop ends the owner's work.
func (w *window) open(h *Host, title string, sync, stop func()) {
	w.Window = h.App.NewWindow(title + " – prvlens")
	w.host = h
	w.sync = sync
	w.body = container.NewStack()
	w.bar = kit.NewBar(w.report)
	w.tabs = kit.NewTabs(func(tab int) {
		w.tab = tab
		sync()
	})
	w.status = kit.NewSurface(w.paintStatus)
	w.status.Least = fyne.NewSize(0, 26)
	w.SetPadded(false)
	noHint := func(bool) {}
	tools := container.NewHBox(kit.NewTool(nil, "Copy", w.copy, noHint), kit.NewTool(nil, "Export…", w.export, noHint))
	top := container.NewVBox(container.NewBorder(nil, nil, nil, tools, w.tabs.Surface), w.bar.Container)
	w.SetContent(container.NewBorder(top, w.status, nil, nil, w.body))
	w.Resize(fyne.NewSize(1180, 680))
	if h.stops == nil {
		h.stops = map[*window]func(){}
	}
	h.stops[w] = stop
	w.SetOnClosed(func() {
		delete(h.stops, w)
		stop()
		if len(h.stops) == 0 && h.OnAllClosed != nil {
			h.OnAllClosed()
		}
	})
	w.Canvas().SetOnTypedKey(func(e *fyne.KeyEvent) {
		if e.Name != fyne.KeyEscape {
			return
		}
		closed := kit.CloseTop(w.Canvas())
		if !closed && w.onEscape != nil {
			w.onEscape()
		}
	})
	w.addShortcut(fyne.KeyW, w.Close)
	w.addShortcut(fyne.KeyE, w.export)
	w.Canvas().AddShortcut(&fyne.ShortcutCopy{}, func(fyne.Shortcut) { w.copy() })
	w.addShortcut(fyne.KeyQ, h.App.Quit)
	sync()
	w.Show()
}

// addShortcut binds a key, pressed with Control or Command, to a function.
func (w *window) addShortcut(key fyne.KeyName, do func()) {
	shortcut := &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
	w.Canvas().AddShortcut(shortcut, func(fyne.Shortcut) { do() })
}

// show sets the tabs, and shows the page of the chosen one.
func (w *window) show(pages ...page) {
	w.pages = pages
	var names []string
	for _, p := range pages {
		names = append(names, p.name)
	}
	w.tabs.Set(names, w.tab)
	kit.SetObjects(w.body, pages[w.tab].content)
}

func (w *window) export() { w.host.Export(w.Canvas(), w.pages[w.tab].exports(), w.tell) }
func (w *window) copy()   { w.host.Copy(w.pages[w.tab].exports(), w.tell) }

// tell shows how some work has ended.
func (w *window) tell(success string, err error) {
	if err != nil {
		w.report(err)
	} else {
		w.say(success)
	}
}

func (w *window) hint(parts ...string) {
	w.hintText = strings.Join(parts, "  ·  ")
	w.status.Refresh()
}

func (w *window) say(text string) {
	w.statusText = text
	w.statusIsError = false
	w.status.Refresh()
}

func (w *window) report(err error) {
	w.say(strings.ReplaceAll(err.Error(), "\n", "; "))
	w.statusIsError = true
}

func (w *window) paintStatus(pen ink.Pen) {
	color := pen.Theme.Faint
	if w.statusIsError {
		color = pen.Theme.Warning
	}
	margin := pen.Px(8)
	right := pen.Area.Max.X - margin
	// The status leaves the hint up to half of the line.
	hintWidth := min(pen.Width(w.hintText), right/2)
	status := pen.FitStart(w.statusText, right-margin-hintWidth)
	hintEnd := pen.TextBefore(right, pen.Middle(), color, status) - pen.Px(24)
	pen.Text(margin, pen.Middle(), pen.Theme.Text, pen.FitStart(w.hintText, hintEnd-margin))
}
