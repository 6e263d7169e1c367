package workbench

import (
	"image"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// welcome is what the window shows while no trace is open.
type welcome struct {
	*fyne.Container
	bench           *Workbench
	restore, reopen *widget.Button
	trouble         *widget.Label

	sessions     []model.RecentSession
	sessionList  *titledList
	sessionsRead bool // the sessions have been read since the screen came up

	files    []string
	fileList *titledList
}

// A titledList is a list under a heading. Both are hidden while the list is empty.
type titledList struct {
	*kit.List
	whole *fyne.Container
}

func newTitledList(title string, paintLine func(ink.Pen, int), open func(line int)) *titledList {
	list := kit.NewList(paintLine)
	list.OnLine = func(line int, _ image.Point) { open(line) }
	heading := &widget.Label{Text: title, TextStyle: fyne.TextStyle{Bold: true}}
	return &titledList{List: list, whole: container.NewVBox(heading, list.Surface)}
}

func (l *titledList) setLength(length int) {
	const width, maxLines = 660, 8
	l.Length = length
	l.Least = fyne.NewSize(width, float32(min(length, maxLines)*kit.LineHeight))
	kit.SetVisible(l.whole, length > 0)
}

func newWelcome(w *Workbench) *welcome {
	p := &welcome{bench: w, trouble: &widget.Label{Importance: widget.WarningImportance, Wrapping: fyne.TextWrapWord}}
	button := func(text string, a *action) *widget.Button {
		return kit.NewButton(text, func() { w.perform(a) })
	}
	open := button("Open a trace…", w.act.open)
	open.Importance = widget.HighImportance
	tasks := container.New(layout.NewFormLayout(),
		open, widget.NewLabel("From Paraver, Score-P, PyTorch, Nsight Systems or rocprofv3."),
		button("Record a program…", w.act.record), widget.NewLabel("Run an MPI or OpenMP program, and see why it is slow."),
		button("Attach to a job…", w.act.attach), widget.NewLabel("See where each rank of a running job is."),
	)
	p.restore = button("Restore the last session", w.act.restoreLast)
	p.reopen = button("Reopen the closed trace", w.act.reopen)
	others := container.NewHBox(button("Open the demo", w.act.openDemo), button("Open on a cluster…", w.act.openRemote), p.restore, p.reopen)

	p.sessionList = newTitledList("Recent sessions", p.paintSession, func(line int) {
		w.model.Say("")
		w.model.Restore(p.sessions[line])
	})
	p.fileList = newTitledList("Recent files", p.paintFile, func(line int) {
		w.model.Say("")
		w.model.OpenFiles([]string{p.files[line]})
	})
	p.Container = container.NewCenter(container.NewVBox(
		&widget.Label{Text: "prvlens", SizeName: theme.SizeNameHeadingText, TextStyle: fyne.TextStyle{Bold: true}},
		container.New(layout.NewCustomPaddedLayout(6, 8, 4, 4), tasks),
		container.New(layout.NewCustomPaddedLayout(8, 8, 4, 4), others),
		p.trouble, p.sessionList.whole, p.fileList.whole,
	))
	return p
}

func (p *welcome) sync() {
	m := p.bench.model
	if m.Current != nil {
		p.sessionsRead = false
		return
	}
	var trouble string
	if m.Notice.Trouble {
		trouble = m.Notice.Text
	}
	if p.sessionsRead && trouble == p.trouble.Text && slices.Equal(p.files, m.Prefs.Recent) {
		return
	}
	p.sessions = m.RecentSessions()
	p.sessionsRead = true
	p.sessionList.setLength(len(p.sessions))
	p.files = m.Prefs.Recent
	p.fileList.setLength(len(p.files))

	hasClosed := m.LastClosed() != ""
	kit.SetVisible(p.reopen, hasClosed)
	kit.SetVisible(p.restore, !hasClosed && lastSession(p.sessions) >= 0)
	p.trouble.SetText(trouble)
	kit.SetVisible(p.trouble, trouble != "")
	p.Refresh()
}

func (p *welcome) paintSession(pen ink.Pen, line int) {
	r := p.sessions[line]
	end := pen.TextBefore(pen.Area.Max.X-pen.Px(10), pen.Middle(), pen.Theme.Faint, sessionTime(r.Time, time.Now()))
	paintLink(pen, r.Title(), describeSession(r), end-pen.Px(12))
}

func (p *welcome) paintFile(pen ink.Pen, line int) {
	folder, name := remote.SplitName(p.files[line])
	paintLink(pen, name, folder, pen.Area.Max.X)
}

// paintLink paints a name that can be clicked, and after it a remark that stops at end.
func paintLink(pen ink.Pen, name, remark string, end int) {
	x := pen.Text(pen.Px(4), pen.Middle(), pen.Theme.Accent, pen.Fit(name, pen.Area.Dx()/2)) + pen.Px(12)
	pen.Text(x, pen.Middle(), pen.Theme.Faint, pen.Fit(remark, end-x))
}
