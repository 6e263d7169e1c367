package workbench

import (
	"fmt"
	"image"
	"strings"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// status is the status bar. Its left side tells what is under the pointer, and
// its right side the latest notice and the work in progress.
type status struct {
	*fyne.Container
	bench   *Workbench
	text    *kit.Surface
	cancel  *kit.Tool
	resume  *kit.Tool
	workers *workersTool

	hint   string
	notice model.Notice
	task   task
	// unsaved tells why the autosave fails. Unlike a notice, it stays until a save succeeds.
	unsaved string

	jobs    []*job
	running sync.WaitGroup
}

// A task is the work that the bar tells of.
type task struct {
	title string
	done  float64 // from 0 to 1, or 0 if that is not known
}

func newStatus(w *Workbench) *status {
	s := &status{bench: w}
	s.text = kit.NewSurface(s.paint)
	s.text.Least = fyne.NewSize(0, 26)
	s.text.OnClick = func(image.Point) { s.showNotice() }
	s.cancel = kit.NewTool(nil, "Cancel", s.cancelTask, func(bool) {})
	s.resume = kit.NewTool(nil, "Resume", func() { w.trace().Resume() }, func(bool) {})
	s.workers = newWorkersTool(w)
	s.Container = container.NewBorder(nil, nil, nil, container.NewHBox(s.resume, s.cancel, s.workers.Tool), s.text)
	return s
}

func (s *status) setHint(text string) {
	if text != s.hint {
		s.hint = text
		s.text.Refresh()
	}
}

func (s *status) setUnsaved(text string) {
	if text != s.unsaved {
		s.unsaved = text
		s.text.Refresh()
	}
}

// loading returns a trace that is loading, the current one by preference, or nil.
func (s *status) loading() *model.Trace {
	if t := s.bench.trace(); t != nil && t.Status.Loading() {
		return t
	}
	for _, t := range s.bench.model.Traces {
		if t.Status.Loading() {
			return t
		}
	}
	return nil
}

// working returns the current trace if it has a slow computation, or nil. While the
// trace loads, its views are computed again and again, and only the loading tells how long that will go on.
func (s *status) working() *model.Trace {
	if t := s.bench.trace(); t != nil && t.Status.Work.What != "" && !t.Status.Loading() {
		return t
	}
	return nil
}

// currentTask returns the latest job, or else a slow computation, or else the
// loading of a trace, or else the zero task.
func (s *status) currentTask() task {
	var work task
	if t := s.working(); t != nil {
		work = task{title: t.Status.Work.What + "…", done: t.Status.Work.Done}
	}
	if len(s.jobs) > 0 {
		return task{title: s.jobs[len(s.jobs)-1].title, done: work.done}
	}
	if work.title != "" {
		return work
	}
	t := s.loading()
	if t == nil {
		return task{}
	}
	if t.Status.Note != "" {
		return task{title: t.Status.Note}
	}
	done, total := t.Status.Done, t.Status.Total
	return task{
		title: fmt.Sprintf("Loading %s: %s of %s", t.Name(), humanize.Bytes(uint64(done)), humanize.Bytes(uint64(total))),
		done:  float64(done) / float64(max(1, total)),
	}
}

func (s *status) sync() {
	now := s.currentTask()
	if busy := now.title != ""; busy != s.cancel.Visible() {
		kit.SetVisible(s.cancel, busy)
		s.Refresh()
	}
	if t := s.bench.trace(); (t != nil && t.IsCancelled) != s.resume.Visible() {
		kit.SetVisible(s.resume, !s.resume.Visible())
		s.Refresh()
	}
	if s.workers.sync() {
		s.Refresh()
	}
	if now != s.task || s.notice != s.bench.model.Notice {
		s.task = now
		s.notice = s.bench.model.Notice
		s.text.Refresh()
	}
}

func (s *status) paint(pen ink.Pen) {
	area := pen.Area
	y := pen.Middle()
	pen.Fill(image.Rect(0, 0, area.Max.X, pen.Px(1)), pen.Theme.Rule)
	left, right := pen.Px(8), area.Max.X-pen.Px(8)
	if s.task.done > 0 {
		bar := image.Rect(right-pen.Px(140), y-pen.Px(3), right, y+pen.Px(3))
		pen.Fill(bar, pen.Theme.Rule)
		bar.Max.X = bar.Min.X + int(min(1, s.task.done)*float64(bar.Dx()))
		pen.Fill(bar, pen.Theme.Accent)
		right = bar.Min.X - pen.Px(10)
	}
	if s.task.title != "" {
		right = pen.TextBefore(right, y, pen.Theme.Text, pen.Fit(s.task.title, area.Dx()/3)) - pen.Px(24)
	}
	if s.unsaved != "" {
		right = pen.TextBefore(right, y, pen.Theme.Warning, pen.FitStart(s.unsaved, area.Dx()/2)) - pen.Px(24)
	}
	c := pen.Theme.Faint
	if s.notice.Trouble {
		c = pen.Theme.Warning
	}
	room := max((right-left)/2, right-left-pen.Width(s.hint)-pen.Px(24))
	right = pen.TextBefore(right, y, c, pen.FitStart(s.notice.Text, room)) - pen.Px(24)
	pen.Text(left, y, pen.Theme.Text, pen.FitStart(s.hint, right-left))
}

// showNotice shows all of a notice, of which the bar may have only the start.
func (s *status) showNotice() {
	if text := strings.TrimSpace(s.unsaved + "\n" + s.notice.Text); text != "" {
		s.bench.canvas = s.bench.window.Canvas()
		label := &widget.Label{Text: strings.ReplaceAll(text, "; ", "\n"), Wrapping: fyne.TextWrapWord}
		s.bench.showText("Notice", container.NewVScroll(label), fyne.NewSize(680, 240), text)
	}
}

func (s *status) cancelTask() {
	if len(s.jobs) > 0 {
		s.jobs[len(s.jobs)-1].cancel()
	} else if t := s.working(); t != nil {
		t.Cancel()
	} else if t := s.loading(); t != nil {
		t.StopLoading()
	}
}
