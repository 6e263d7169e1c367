package workbench

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// The status bar has what is under the pointer at its left, and at its right
// the work in hand or else the latest notice.
type status struct {
	*fyne.Container
	bench  *Workbench
	text   *kit.Surface
	cancel *kit.Tool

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

// A job is slow work that an action has started.
type job struct {
	title  string
	cancel context.CancelFunc
}

func newStatus(w *Workbench) *status {
	s := &status{bench: w}
	s.text = kit.NewSurface(s.paint)
	s.text.Least = fyne.NewSize(0, 26)
	s.text.OnClick = func(image.Point) { s.showNotice() }
	s.cancel = kit.NewTool(nil, "Cancel", s.cancelTask, func(bool) {})
	s.Container = container.NewBorder(nil, nil, nil, s.cancel, s.text)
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

func (s *status) loading() *model.Trace {
	for _, t := range append([]*model.Trace{s.bench.trace()}, s.bench.model.Traces...) {
		if t != nil && t.Status.Loading() {
			return t
		}
	}
	return nil
}

func (s *status) sync() {
	var now task
	if len(s.jobs) > 0 {
		now.title = s.jobs[len(s.jobs)-1].title
	} else if t := s.loading(); t != nil && t.Status.Note != "" {
		now.title = t.Status.Note
	} else if t != nil {
		now.title = fmt.Sprintf("Loading %s: %s of %s", t.Name(), humanize.Bytes(uint64(t.Status.Done)), humanize.Bytes(uint64(t.Status.Total)))
		now.done = float64(t.Status.Done) / float64(max(1, t.Status.Total))
	}
	if busy := now.title != ""; busy != s.cancel.Visible() {
		kit.SetVisible(s.cancel, busy)
		s.Refresh()
	}
	if now != s.task || s.notice != s.bench.model.Notice {
		s.task, s.notice = now, s.bench.model.Notice
		s.text.Refresh()
	}
}

func (s *status) paint(pen ink.Pen) {
	area, y := pen.Area, pen.Middle()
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
	} else if t := s.loading(); t != nil {
		t.StopLoading()
	}
}

// cancelJobs waits for them too, so that none leaves a temporary file.
func (s *status) cancelJobs() {
	for _, j := range s.jobs {
		j.cancel()
	}
	s.running.Wait()
}

// inBackground does some work on the current trace, and then, unless it failed
// or the trace has gone, calls done on the UI goroutine.
func (w *Workbench) inBackground(title string, work func(context.Context) error, done func()) {
	t := w.trace()
	w.startJob(title, func(ctx context.Context, _ func(string)) error { return work(ctx) }, func(err error) {
		switch {
		case w.desks[t] == nil:
		case err != nil:
			w.model.Report(err)
		default:
			done()
		}
	})
}

// startJob does some work, which may tell a new title. Unless it was
// cancelled, done is then called on the UI goroutine.
func (w *Workbench) startJob(title string, work func(_ context.Context, tell func(string)) error, done func(error)) {
	ctx, cancel := context.WithCancel(context.Background())
	s, j := w.status, &job{title, cancel}
	s.jobs = append(s.jobs, j)
	s.sync()
	s.running.Go(func() {
		defer cancel()
		var err error
		defer fyne.Do(func() {
			s.jobs = slices.DeleteFunc(s.jobs, func(other *job) bool { return other == j })
			if s.sync(); !errors.Is(err, context.Canceled) {
				done(err)
			}
		})
		defer panics.Catch(&err)
		err = work(ctx, func(title string) {
			fyne.Do(func() {
				j.title = title
				s.sync()
			})
		})
	})
}
