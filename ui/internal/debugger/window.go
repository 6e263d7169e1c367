// Package debugger is the window of prvlens debug. The viewer does not depend on it.
//
// The session's state arrives as a plain value, and a gesture changes the model or sends
// a command. Either way sync follows, and makes each panel look like the model. Nothing
// here waits for a rank: what must be read from gdb comes through futures.
package debugger

import (
	"fmt"
	"image"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A Window shows one job.
type Window struct {
	model
	window fyne.Window
	job    debug.Job
	run    *run

	toolbar     *toolbar
	banner      *widget.Label
	stacks      *stacksPanel
	threads     *threadsPanel
	source      *sourcePanel
	values      *valuesPanel
	outputPanel *outputPanel
	arrayPanel  *arrayPanel
	breakpoints *breakpointsPanel

	drawerTabs *kit.Tabs
	drawer     *fyne.Container
	tab        int

	status   *kit.Surface
	hintText string
	refusal  string // why the last command has failed
}

// These are the tabs of the drawer.
const (
	outputTab = iota
	arrayTab
	breakpointsTab
)

// Open shows the window, and starts its session.
func Open(app fyne.App, job debug.Job) *Window {
	w := &Window{window: app.NewWindow(job.Title() + " – prvlens debug"), job: job}
	w.toolbar = newToolbar(w)
	w.banner = &widget.Label{Wrapping: fyne.TextWrapWord, Selectable: true}
	w.stacks = newStacksPanel(w)
	w.threads = newThreadsPanel(w)
	w.source = newSourcePanel(w)
	w.values = newValuesPanel(w)
	w.outputPanel = newOutputPanel(w)
	w.arrayPanel = newArrayPanel(w)
	w.breakpoints = newBreakpointsPanel(w)
	w.drawer = container.NewStack()
	w.drawerTabs = kit.NewTabs(w.showTab)
	w.status = kit.NewSurface(w.paintStatus)
	w.status.Least = fyne.NewSize(0, barHeight)

	left := split(container.NewVSplit(w.stacks.content, w.threads.content), 0.55)
	middle := split(container.NewHSplit(w.source.content, w.values.content), 0.62)
	drawer := container.NewBorder(w.drawerTabs.Surface, nil, nil, nil, w.drawer)
	right := split(container.NewVSplit(middle, drawer), 0.66)
	body := split(container.NewHSplit(left, right), 0.22)
	w.window.SetPadded(false)
	w.window.SetContent(container.NewBorder(container.NewVBox(w.toolbar.content, w.banner), w.status, nil, nil, body))
	w.window.Resize(fyne.NewSize(1360, 820))
	w.window.SetOnClosed(app.Quit)
	w.window.Canvas().SetOnTypedKey(func(e *fyne.KeyEvent) { w.pressKey(e.Name) })
	w.addShortcut(fyne.KeyQ, app.Quit)
	w.addShortcut(fyne.KeyO, w.source.pickFile)

	w.start(nil)
	w.window.Show()
	return w
}

func split(s *container.Split, offset float64) *container.Split {
	s.Offset = offset
	return s
}

func (w *Window) addShortcut(key fyne.KeyName, do func()) {
	shortcut := &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
	w.window.Canvas().AddShortcut(shortcut, func(fyne.Shortcut) { do() })
}

// pressKey reports whether a key is one of the window's own.
func (w *Window) pressKey(key fyne.KeyName) bool {
	if key == fyne.KeyEscape {
		if !kit.CloseTop(w.window.Canvas()) {
			w.window.Canvas().Unfocus()
		}
		return true
	}
	return w.toolbar.pressKey(key)
}

// newEntry returns a line of text that is used on Enter. The keys that move the ranks work in it too.
func (w *Window) newEntry(placeholder string, use func(text string)) *kit.Entry {
	entry := kit.NewEntry(placeholder)
	entry.OnKey = func(key fyne.KeyName) bool {
		if !kit.IsEnter(key) {
			return w.pressKey(key)
		}
		w.refusal = ""
		use(strings.TrimSpace(entry.Text))
		w.sync()
		return true
	}
	return entry
}

// sync makes the window look like the model.
func (w *Window) sync() {
	w.toolbar.sync()
	w.syncBanner()
	w.stacks.sync()
	w.threads.sync()
	w.source.sync()
	w.values.sync()
	w.drawerTabs.Set([]string{"Output", "Array", "Breakpoints"}, w.tab)
	switch w.tab {
	case outputTab:
		w.outputPanel.sync()
		kit.SetObjects(w.drawer, w.outputPanel.list.Surface)
	case arrayTab:
		w.arrayPanel.sync()
		kit.SetObjects(w.drawer, w.arrayPanel.content)
	case breakpointsTab:
		w.breakpoints.sync()
		kit.SetObjects(w.drawer, w.breakpoints.content)
	}
	w.status.Refresh()
}

func (w *Window) showTab(tab int) {
	w.tab = tab
	w.drawerTabs.SetNote("")
	w.sync()
}

// syncBanner shows what the user must not miss: the start, a crash, the end, and the warnings.
func (w *Window) syncBanner() {
	var lines []string
	importance := widget.WarningImportance
	if w.state.Note != "" {
		lines = append(lines, w.state.Note)
	}
	for _, g := range debug.Groups(w.state.Ranks) {
		if g.Status == debug.Crashed {
			lines = append(lines, capitalized(g.String()))
		}
	}
	lines = append(lines, w.state.Warnings...)
	if len(lines) == 1 && w.state.Note != "" && w.state.Phase != debug.Failed {
		importance = widget.MediumImportance
	}
	const maxLines = 4
	text := strings.Join(lines[:min(len(lines), maxLines)], "\n")
	if text != w.banner.Text || importance != w.banner.Importance || w.banner.Visible() != (text != "") {
		w.banner.Importance = importance
		w.banner.SetText(text)
		kit.SetVisible(w.banner, text != "")
		w.window.Content().Refresh() // Its height has changed.
	}
}

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

func (w *Window) hint(text string) {
	if text != w.hintText {
		w.hintText = text
		w.status.Refresh()
	}
}

// hintOn has the status line describe the line of a list that is under the pointer.
func (w *Window) hintOn(list *kit.List, describe func(line int, at image.Point) string) {
	markLine := list.OnHover
	list.OnHover = func(at image.Point) {
		markLine(at)
		if line := list.LineAt(at); line >= 0 {
			w.hint(describe(line, at))
		} else {
			w.hint("")
		}
	}
}

func (w *Window) report(err error) {
	w.refusal = strings.ReplaceAll(err.Error(), "\n", " ")
	w.status.Refresh()
}

func (w *Window) reportAny(err error) {
	if err != nil {
		w.report(err)
	}
}

func (w *Window) paintStatus(pen ink.Pen) {
	pen.Fill(image.Rect(0, 0, pen.Area.Max.X, pen.Px(1)), pen.Theme.Rule)
	margin := pen.Px(8)
	right := pen.Area.Max.X - margin
	text, color := w.summary(), pen.Theme.Faint
	if w.refusal != "" {
		text, color = w.refusal, pen.Theme.Warning
	}
	end := pen.TextBefore(right, pen.Middle(), color, pen.FitStart(text, right-margin)) - 3*margin
	pen.Text(margin, pen.Middle(), pen.Theme.Text, pen.FitStart(w.hintText, end-margin))
}

// summary counts the ranks by their status.
func (w *Window) summary() string {
	var parts []string
	for status := debug.Starting; status <= debug.Ended; status++ {
		if n := len(w.state.Numbers(func(r debug.Rank) bool { return r.Status == status })); n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", status))
		}
	}
	return strings.Join(parts, "  ·  ")
}

func (w *Window) showMenu(on *kit.Surface, at image.Point, items ...*fyne.MenuItem) {
	for _, item := range items {
		do := item.Action
		item.Action = func() {
			do()
			w.sync()
		}
	}
	widget.ShowPopUpMenuAtPosition(fyne.NewMenu("", items...), w.window.Canvas(), on.OnCanvas(at))
}

func copyItem(label, text string) *fyne.MenuItem {
	return fyne.NewMenuItem(label, func() { fyne.CurrentApp().Clipboard().SetContent(text) })
}
