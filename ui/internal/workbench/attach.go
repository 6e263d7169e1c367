package workbench

import (
	"context"
	"errors"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/live/inspect"
	"github.com/prvlens/prvlens/internal/app/live/ranks"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/ui/internal/attach"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// An attachment is a running job in the window. It fills that, or lies below an open trace.
type attachment struct {
	*attach.Job
	above *fyne.Container // has the trace
	split *container.Split
}

// pickJob has the user choose among the running jobs of a host, or of this one if the name is empty.
func (w *Workbench) pickJob(host string) {
	var listing *inspect.Listing
	w.startJob("Listing your running jobs", func(ctx context.Context, _ func(string)) (err error) {
		listing, err = inspect.List(ctx, host)
		return err
	}, func(err error) {
		w.canvas = w.window.Canvas()
		switch {
		case errors.Is(err, ranks.ErrNeedsLinux) && host == "":
			w.pickJobElsewhere()
		case err != nil:
			w.model.Report(err)
		default:
			w.offerJobs(host, listing)
		}
	})
}

func (w *Workbench) pickJobElsewhere() {
	w.askHost(w.recentHost(), nil, func(home string) { w.pickJob(remote.Host(home)) })
}

func (w *Workbench) offerJobs(host string, listing *inspect.Listing) {
	var items []*kit.Item
	for _, job := range listing.Jobs {
		items = append(items, w.jobItem(job.Target, job.Description))
	}
	items = append(items, &kit.Item{Text: "On another host…", Do: w.pickJobElsewhere})
	where := "here"
	if host != "" {
		where = "on " + host
	}
	title := "Attach: choose one of your jobs " + where + ", or type its number"
	if len(listing.Jobs) == 0 {
		title = "Attach: you have no running MPI jobs " + where
	}
	w.model.Say(listing.Warning)
	kit.PickOrSearch(w.canvas, title, items, func(_ context.Context, query string) (typed []*kit.Item, _ error) {
		for _, target := range listing.Unlisted(host, strings.TrimSpace(query)) {
			typed = append(typed, w.jobItem(target, ""))
		}
		return typed, nil
	})
}

func (w *Workbench) jobItem(target inspect.Target, description string) *kit.Item {
	return &kit.Item{Text: target.Name(), Detail: description, Do: func() { w.attachTo(target) }}
}

func (w *Workbench) attachTo(target inspect.Target) {
	w.stopAttached()
	a := &attachment{Job: attach.New(w.env, target, w.detach), above: container.NewStack()}
	a.split = container.NewVSplit(a.above, a.Container)
	w.attached = a
	w.model.Say("")
	w.sync()
}

func (w *Workbench) detach() {
	w.stopAttached()
	w.sync()
}

func (w *Workbench) stopAttached() {
	if w.attached != nil {
		w.attached.Stop()
		w.attached = nil
	}
}

// overAttached returns a trace's part of the window, with the running job below it if there is one.
func (w *Workbench) overAttached(trace fyne.CanvasObject) fyne.CanvasObject {
	if w.attached == nil {
		return trace
	}
	kit.SetObjects(w.attached.above, trace)
	return w.attached.split
}
