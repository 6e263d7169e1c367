// Package studies has the windows for what is no single trace: a Cube profile, a
// scaling study and a comparison. Each reads its own files, and keeps no more
// state than its few settings.
package studies

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A Host is the program around the windows.
type Host struct {
	App fyne.App
	// AskWhere has the user name a file with one of some suffixes.
	AskWhere func(c fyne.Canvas, title, name string, suffixes []string, save func(path string) error)

	stops map[*window]func() // of the open windows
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

	hinted, said string
	trouble      bool
	sync         func()
}

// A page is what a tab shows.
type page struct {
	name    string
	content fyne.CanvasObject
}

// open shows the window. sync makes it look like its owner, and stop ends the owner's work.
func (w *window) open(h *Host, title string, sync, stop func()) {
	w.Window, w.host, w.sync, w.body = h.App.NewWindow(title+" – prvlens"), h, sync, container.NewStack()
	w.bar = kit.NewBar(w.report)
	w.tabs = kit.NewTabs(func(tab int) {
		w.tab = tab
		sync()
	})
	w.status = kit.NewSurface(w.paintStatus)
	w.status.Least = fyne.NewSize(0, 26)
	w.SetPadded(false)
	w.SetContent(container.NewBorder(container.NewVBox(w.tabs.Surface, w.bar.Container), w.status, nil, nil, w.body))
	w.Resize(fyne.NewSize(1180, 680))
	if h.stops == nil {
		h.stops = map[*window]func(){}
	}
	h.stops[w] = stop
	w.SetOnClosed(func() {
		delete(h.stops, w)
		stop()
	})
	w.Canvas().SetOnTypedKey(func(e *fyne.KeyEvent) {
		if e.Name == fyne.KeyEscape {
			kit.CloseTop(w.Canvas())
		}
	})
	for key, do := range map[fyne.KeyName]func(){fyne.KeyW: w.Close, fyne.KeyQ: h.App.Quit} {
		w.Canvas().AddShortcut(&desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}, func(fyne.Shortcut) { do() })
	}
	sync()
	w.Show()
}

func (w *window) show(pages ...page) {
	var names []string
	for _, p := range pages {
		names = append(names, p.name)
	}
	w.tabs.Set(names, w.tab)
	kit.SetObjects(w.body, pages[w.tab].content)
}

func (w *window) hint(parts ...string) {
	w.hinted = strings.Join(parts, "  ·  ")
	w.status.Refresh()
}

func (w *window) say(text string) {
	w.said, w.trouble = text, false
	w.status.Refresh()
}

func (w *window) report(err error) {
	w.say(strings.ReplaceAll(err.Error(), "\n", "; "))
	w.trouble = true
}

func (w *window) paintStatus(pen ink.Pen) {
	c, right := pen.Theme.Faint, pen.Area.Max.X-pen.Px(8)
	if w.trouble {
		c = pen.Theme.Warning
	}
	right = pen.TextBefore(right, pen.Middle(), c, pen.FitStart(w.said, right-pen.Px(8)-min(pen.Width(w.hinted), right/2))) - pen.Px(24)
	pen.Text(pen.Px(8), pen.Middle(), pen.Theme.Text, pen.FitStart(w.hinted, right-pen.Px(8)))
}

// A loader reads some sets of runs, and again whenever their range changes.
type loader struct {
	kit.Future[request, [][]*study.Run]
	request request
}

type request struct {
	Sets       [][]string
	Iterations study.Iterations
}

func (l *loader) start(w *window, sets ...[]string) {
	l.request.Sets = sets
	l.Compute = func(ctx context.Context, q request) (all [][]*study.Run, _ error) {
		for _, paths := range q.Sets {
			runs, err := study.Load(ctx, paths, q.Iterations, func(done, total int, path string) {
				fyne.Do(func() { w.say(fmt.Sprintf("Reading %d of %d: %s", done+1, total, filepath.Base(path))) })
			})
			if err != nil {
				return nil, err
			}
			all = append(all, runs)
		}
		study.Name(slices.Concat(all...))
		return all, nil
	}
	l.Done = func() {
		if w.say(strings.Join(study.Notes(slices.Concat(l.Answer...)), "; ")); l.Err != nil {
			w.report(l.Err)
		}
		w.sync()
	}
}

// runs returns the sets, or nil and the reason.
func (l *loader) runs() (_ [][]*study.Run, missing string) {
	switch l.Ask(l.request); {
	case l.Busy():
		return nil, "Reading the runs…"
	case l.Err != nil:
		return nil, l.Err.Error()
	}
	return l.Answer, ""
}

func (l *loader) fields(w *window) []kit.Field {
	it, event, iterations := &l.request.Iterations, "", ""
	number := func(n int64) string { return strings.TrimPrefix(strconv.FormatInt(n, 10), "0") }
	if event = number(int64(it.Event)); it.First != 0 || it.Last != 0 {
		iterations = number(it.First) + "-" + number(it.Last)
	}
	return []kit.Field{
		kit.Text("Iteration event", event, func(text string) error {
			eventType, err := strconv.ParseUint("0"+strings.TrimSpace(text), 10, 32)
			if err != nil {
				return fmt.Errorf("%q is not the number of an event type", text)
			}
			it.Event = uint32(eventType)
			w.sync()
			return nil
		}),
		kit.Text("Iterations", iterations, func(text string) error {
			defer w.sync()
			return it.ParseRange(text)
		}).If(it.Event != 0),
	}
}
