package workbench

import (
	"context"
	"fmt"
	"io"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/report"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// askForReport asks for a title, remarks and a file, and writes the assessment of the current trace or of all.
func (w *Workbench) askForReport() {
	text := &w.model.ReportText
	title := kit.NewEntry("Performance assessment")
	title.SetText(text.Title)
	remarks := &widget.Entry{Text: text.Remarks, PlaceHolder: "Your own words, which open the report", MultiLine: true, Wrapping: fyne.TextWrapWord}
	// What is typed goes into the session at once, so that closing the dialog loses nothing.
	keep := func(string) {
		*text = model.ReportText{Title: title.Text, Remarks: remarks.Text}
		w.autosave.changed = true
	}
	title.OnChanged = keep
	remarks.OnChanged = keep
	all := &widget.Check{Text: fmt.Sprintf("All %d open traces, as runs of one program", len(w.model.Traces)), Checked: w.hasOtherTrace()}
	all.Hidden = !w.hasOtherTrace()
	options := container.NewVBox(labelled("Title", title), remarks, all)
	w.askWhere("Write a report as .html or .pdf", stem(w.trace())+" report", []string{".html", ".pdf"}, options, func(path string) error {
		write, err := figure.ReportWriter(path)
		if err != nil {
			return err
		}
		traces := []*model.Trace{w.trace()}
		if all.Checked {
			traces = w.model.Traces
		}
		request, err := w.reportRequest(traces)
		if err != nil {
			return err
		}
		w.write(path, w.tell, func(ctx context.Context, out io.Writer) error {
			d, err := report.Make(ctx, request)
			if err != nil {
				return err
			}
			return write(d, out)
		})
		return nil
	})
}

func (w *Workbench) reportRequest(traces []*model.Trace) (report.Request, error) {
	request := report.Request{
		Title:   strings.TrimSpace(w.model.ReportText.Title),
		Remarks: strings.TrimSpace(w.model.ReportText.Remarks),
		Open:    map[string]report.Work{},
	}
	for _, t := range traces {
		if t.Snapshot() == nil || !t.Snapshot().Complete {
			return request, fmt.Errorf("%s has not loaded yet", t.Name())
		}
		work, isKnown := request.Open[t.Path]
		if !isKnown {
			request.Paths = append(request.Paths, t.Path)
			work = report.Work{Snapshot: t.Snapshot(), Focus: t.Focus.Moved, SourceFolder: w.model.SourceFolder(t)}
		}
		work.Marks = append(work.Marks, t.Markers...)
		for _, v := range t.Views {
			if !v.Hidden {
				work.Views = append(work.Views, v.View)
			}
		}
		request.Open[t.Path] = work
	}
	return request, nil
}
