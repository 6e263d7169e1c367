package studies

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// A loader reads some sets of runs, and reads them again whenever the choice of iterations changes.
type loader struct {
	kit.Future[request, [][]*study.Run]
	request request
	part    study.Part
}

type request struct {
	Sets   [][]string
	Choice study.Choice
}

func (l *loader) start(h *Host, w *window, sets ...[]string) {
	l.request.Sets = sets
	l.request.Choice.Focus = h.MovedFocuses()
	l.Compute = func(ctx context.Context, q request) (all [][]*study.Run, _ error) {
		for _, paths := range q.Sets {
			runs, err := study.Load(ctx, paths, q.Choice, func(p study.Progress) {
				fyne.Do(func() { w.say(readingRemark(p)) })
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
		notes := study.Notes(slices.Concat(l.Answer...))
		w.say(strings.Join(notes, "; "))
		if l.Err != nil {
			w.report(l.Err)
		}
		w.sync()
	}
}

func readingRemark(p study.Progress) string {
	run := "Analysing " + filepath.Base(p.Path)
	if p.Total > 1 {
		run = fmt.Sprintf("Analysing run %d of %d, %s", p.Done+1, p.Total, filepath.Base(p.Path))
	}
	switch s := p.Status; {
	case s.Loading() && s.Total > 0:
		return fmt.Sprintf("%s · Loading, %d%%", run, 100*s.Done/s.Total)
	case s.Work.What != "":
		return fmt.Sprintf("%s · %s, %.0f%%", run, s.Work.What, 100*s.Work.Done)
	}
	return run + "…"
}

// runs returns the sets, or nil and a remark that says why there are none.
func (l *loader) runs() (_ [][]*study.Run, remark string) {
	l.Ask(l.request)
	switch {
	case l.Busy():
		return nil, "Analysing the runs…"
	case l.Err != nil:
		return nil, l.Err.Error()
	}
	return l.Answer, ""
}

// source names the runs, for a figure.
func (l *loader) source() string { return figure.NamesOf(slices.Concat(l.Answer...)) }

// blankIfZero formats a number for a field that is empty until it is set.
func blankIfZero(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

func partName(part study.Part) string {
	return map[study.Part]string{study.FocusIfAlike: "focus, if alike", study.Focus: "focus", study.Whole: "whole traces"}[part]
}

// fields returns the settings that choose the part of each run.
func (l *loader) fields(w *window) []kit.Field {
	it := &l.request.Choice.Iterations
	iterations := ""
	if it.First != 0 || it.Last != 0 {
		iterations = blankIfZero(it.First) + "-" + blankIfZero(it.Last)
	}
	return []kit.Field{
		kit.OneOf("Over", []study.Part{study.FocusIfAlike, study.Focus, study.Whole}, partName, l.part, func(part study.Part) {
			l.part = part
			w.sync()
		}).If(it.Event == 0),
		kit.Text("Iteration event", blankIfZero(int64(it.Event)), func(text string) error {
			// The leading zero makes an empty field mean no event.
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
