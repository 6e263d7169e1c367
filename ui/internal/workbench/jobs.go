package workbench

import (
	"context"
	"errors"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/base/panics"
)

// A job is slow work that an action has started. The status bar shows it, and can cancel it.
type job struct {
	title  string
	cancel context.CancelFunc
}

// cancelJobs cancels all jobs and waits for them, so that none leaves a temporary file.
func (s *status) cancelJobs() {
	for _, j := range s.jobs {
		j.cancel()
	}
	s.running.Wait()
}

// inBackground does some work on the current trace. Unless the work fails or
// the trace has gone, it then calls done on the UI goroutine.
func (w *Workbench) inBackground(title string, work func(context.Context) error, done func()) {
	t := w.trace()
	w.startJob(title, func(ctx context.Context, _ func(string)) error { return work(ctx) }, func(err error) {
		switch {
		case w.workspaces[t] == nil:
		case err != nil:
			w.model.Report(err)
		default:
			done()
		}
	})
}

// startJob does some work, which may change its title as it goes. Unless the
// job is cancelled, done then gets its result on the UI goroutine.
func (w *Workbench) startJob(title string, work func(_ context.Context, setTitle func(string)) error, done func(error)) {
	ctx, cancel := context.WithCancel(context.Background())
	j := &job{title: title, cancel: cancel}
	s := w.status
	s.jobs = append(s.jobs, j)
	s.sync()
	setTitle := func(title string) {
		fyne.Do(func() {
			j.title = title
			s.sync()
		})
	}
	s.running.Go(func() {
		defer cancel()
		err := panics.Call(func() error { return work(ctx, setTitle) })
		fyne.Do(func() {
			s.jobs = slices.DeleteFunc(s.jobs, func(other *job) bool { return other == j })
			s.sync()
			if !errors.Is(err, context.Canceled) {
				done(err)
			}
		})
	})
}
