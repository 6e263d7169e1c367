package report

import (
	"context"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/trace"
)

func (a *assessment) addFindings(ctx context.Context) error {
	a.heading("Findings")
	switch {
	case len(a.diagnosis.Findings) > 0:
	case !a.diagnosis.Healthy:
		a.say("The trace shows no loss that can be tied to a cause. That does not mean that the run has none.")
	default:
		useful := a.diagnosis.Time[run.Useful]
		a.say(fmt.Sprintf("There are none, and useful work fills %s of the time.", diagnosis.Percentage(&useful)))
	}
	for i := range a.diagnosis.Findings {
		f := &a.diagnosis.Findings[i]
		a.subheading(fmt.Sprintf("%d. %s", i+1, f.Title))
		a.introduce(capitalized(f.Text) + ". " + f.Explanation())
		if err := a.addWorst(ctx, f); err != nil {
			return err
		}
		for _, place := range f.Sources() {
			a.addSource(ctx, place)
		}
	}
	return ctx.Err()
}

func capitalized(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

func uncapitalized(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToLower(first)) + text[size:]
}

// addWorst shows the longest instance of a finding, with what leads up to it.
func (a *assessment) addWorst(ctx context.Context, f *diagnosis.Finding) error {
	worst := f.Worst[0]
	length := worst.Duration()
	shown := trace.Span{From: worst.From - 2*length, To: worst.To + length}.Clip(trace.Span{To: a.info.End})
	rank := a.info.Containing(trace.Thread, worst.Thread, trace.Task)
	views := a.withStacksOf(rank, a.timelines)
	isWait := slices.ContainsFunc(a.diagnosis.Waits, func(w diagnosis.WaitTotal) bool { return w.Pattern == f.Pattern })
	if waits, found := view.Builtin("waits", a.info); found && isWait {
		views = append(views[:min(len(views), 1)], waits)
	}
	if rows := a.rowsOf(f); rows != nil {
		for i, v := range views {
			if v.Window.Level == trace.Thread && !v.Unfolded {
				views[i].Rows = rows
			}
		}
	}
	who := new(view.View).RowLabel(a.info, worst.Thread)
	caption := fmt.Sprintf("The longest instance: %s, for %s.", uncapitalized(who), a.clock.Duration(length))
	return a.addPicture(ctx, views, shown, []figure.Mark{{Span: worst.Span, Label: who}}, caption)
}

// rowsOf returns the threads that a finding's picture shows, or nil for all: those
// of the cause and of the longest instance, and their neighbours.
func (a *assessment) rowsOf(f *diagnosis.Finding) []int {
	const maxRows, neighbours = 20, 4
	threads := a.info.Count(trace.Thread)
	if threads <= maxRows {
		return nil
	}
	centres := []int{f.Worst[0].Thread}
	if f.CauseRank != nil {
		centres = append(centres, a.info.FirstThread[*f.CauseRank])
	}
	var rows []int
	for _, centre := range centres {
		for row := max(0, centre-neighbours); row <= min(threads-1, centre+neighbours); row++ {
			rows = append(rows, row)
		}
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}

// addSource lists the lines around a place, or only names it if its file is not at hand.
func (a *assessment) addSource(ctx context.Context, place diagnosis.SourcePlace) {
	const around = 4
	line := place.Line
	title := fmt.Sprintf("%s, %s", line, place.Role)
	source, err := engine.ReadSource(ctx, a.SourceFolder, remote.Host(a.info.Path), line)
	if err != nil || line.Number > len(source.Lines) {
		a.Add(&figure.Paragraph{Text: fmt.Sprintf("%s: %s.", capitalized(place.Role), line)})
		return
	}
	first, last := max(1, line.Number-around), min(len(source.Lines), line.Number+around)
	a.Add(&figure.Listing{Title: title, First: first, Marked: line.Number, Lines: source.Lines[first-1 : last]})
}
