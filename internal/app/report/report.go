// Package report writes a performance assessment in the manner of POP: what the
// run was, how it is built, how efficient it is, what loses the time and where in
// the code, and, of several runs, how the program scales and how its runs vary.
package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/app/cubex"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/tracefile"
	"github.com/prvlens/prvlens/trace"
)

// A Request says what to assess.
type Request struct {
	// Paths names traces, Cube profiles or folders of them.
	Paths []string
	// Title and Remarks are the author's own. Either may be empty.
	Title, Remarks string
	// SourceFolder is where the program's source may be found.
	SourceFolder string
	// Open has, by path, what a user has made of the traces that are open in the window.
	Open map[string]Work
	// Progress, unless nil, is told how far the reading of several runs is.
	Progress func(study.Progress)
}

// Work is what a user has made of one trace.
type Work struct {
	Snapshot     *engine.Snapshot
	Focus        trace.Span // empty unless the user has moved it
	Views        []view.View
	Marks        []figure.Mark
	SourceFolder string
}

// Make assesses some runs.
func Make(ctx context.Context, req Request) (*figure.Document, error) {
	d := &figure.Document{Title: req.Title}
	if req.Remarks != "" {
		d.Add(&figure.Heading{Text: "Remarks", Level: 1}, &figure.Paragraph{Text: req.Remarks})
	}
	if len(req.Paths) == 1 && (engine.IsTrace(req.Paths[0]) || engine.IsCaptureName(req.Paths[0])) {
		return d, req.addOnlyTrace(ctx, d, req.Paths[0])
	}
	choice := study.Choice{Focus: map[string]trace.Span{}}
	for path, work := range req.Open {
		choice.Focus[path] = work.Focus
	}
	runs, err := study.Load(ctx, req.Paths, choice, req.Progress)
	switch {
	case err != nil:
		return nil, err
	case len(runs) > 1:
		return d, req.addRuns(ctx, d, runs)
	case cubex.Is(runs[0].Path):
		addOnlyProfile(d, runs[0])
		return d, nil
	}
	return d, req.addOnlyTrace(ctx, d, runs[0].Path)
}

func (req *Request) addOnlyTrace(ctx context.Context, d *figure.Document, path string) error {
	name := tracefile.ShortName(path)
	entitle(d, name, name)
	return req.addRun(ctx, d, path, 1)
}

func addOnlyProfile(d *figure.Document, r *study.Run) {
	entitle(d, r.Name, r.Name)
	summary := r.Summary()
	d.Add(&figure.Heading{Text: "Summary", Level: 1}, &figure.Paragraph{Text: summary.Verdict, IsLead: true})
	d.AddSections(summary.Sections()...)
	addNotes(d, []*study.Run{r})
}

// addNotes passes on what was wrong with the files of some runs.
func addNotes(d *figure.Document, runs []*study.Run) {
	for _, note := range study.Notes(runs) {
		d.Add(&figure.Paragraph{Text: note})
	}
}

// entitle says what a report is about, unless its author has, and from which files it is made.
func entitle(d *figure.Document, subject, files string) {
	d.Title = cmp.Or(d.Title, "Performance assessment of "+subject)
	d.Source = fmt.Sprintf("From %s, by prvlens %s.", files, engine.Build().Version)
}

func (req *Request) addRuns(ctx context.Context, d *figure.Document, runs []*study.Run) error {
	s := study.Scale(runs, study.FocusIfAlike, study.Guess, 0)
	entitle(d, english.Plural(len(runs), "run", ""), figure.NamesOf(s.Runs()))
	addStudy(d, s)
	// The largest run comes first, since its losses matter most.
	for _, point := range slices.Backward(s.Points) {
		for _, r := range req.worthAssessing(point.Runs) {
			d.Add(&figure.Heading{Text: fmt.Sprintf("%s, on %s", r.Name, english.Plural(r.Threads, "thread", "")), Level: 1})
			if err := req.addRun(ctx, d, r.Path, 2); err != nil {
				return fmt.Errorf("%s: %w", r.Name, err)
			}
		}
	}
	return nil
}

// worthAssessing returns, of the runs of one size, the trace of the median time and those that the user has worked on.
func (req *Request) worthAssessing(runs []*study.Run) (chosen []*study.Run) {
	traces := slices.DeleteFunc(slices.Clone(runs), func(r *study.Run) bool { return cubex.Is(r.Path) })
	slices.SortStableFunc(traces, func(a, b *study.Run) int { return cmp.Compare(a.Seconds, b.Seconds) })
	for i, r := range traces {
		if work := req.Open[r.Path]; i == (len(traces)-1)/2 || len(work.ownViews())+len(work.Marks) > 0 {
			chosen = append(chosen, r)
		}
	}
	return chosen
}

// addStudy says how the program scales, and how its runs vary.
func addStudy(d *figure.Document, s *study.Scaling) {
	if len(s.Points) > 1 {
		lead, part, _ := strings.Cut(s.Heading(), "\n")
		d.Add(&figure.Heading{Text: "Scaling", Level: 1}, &figure.Paragraph{Text: lead, IsLead: true})
		largest := &s.Points[len(s.Points)-1]
		verdict := largest.Typical().Summary().Verdict
		d.Add(&figure.Paragraph{Text: part}, &figure.Paragraph{Text: fmt.Sprintf("At size %s: %s", largest.Size(), verdict)})
		d.Add(figure.ScalingCharts(s, figure.Width))
	} else {
		addOneSize(d, s)
	}
	d.Add(&figure.Heading{Text: "Efficiencies", Level: 2}, figure.POP(s))
	d.Add(&figure.Paragraph{IsAside: true, Text: "Each efficiency is the product of those indented below it. " +
		"Scalability compares the computation with that of the smallest run. Below 80% deserves attention."})

	d.Add(&figure.Heading{Text: "Times and variation", Level: 2}, figure.TableOf(s.Times().Lines))
	for _, line := range s.Cautions().Lines {
		d.Add(&figure.Paragraph{Text: line[0]})
	}
	if len(s.Points) > 2 {
		const maxFunctions = 8
		d.AddSections(s.Models(maxFunctions))
	}
	d.AddSections(study.Listing("Runs", s.Runs()))
	addNotes(d, s.Runs())
}

// addOneSize gives the verdict on runs of one size, by the one of the median time.
func addOneSize(d *figure.Document, s *study.Scaling) {
	typical := s.Points[0].Typical()
	summary := typical.Summary()
	d.Add(&figure.Heading{Text: "Summary", Level: 1}, &figure.Paragraph{Text: summary.Verdict, IsLead: true})
	if s.Part != "" {
		d.Add(&figure.Paragraph{Text: s.Part})
	}
	if cubex.Is(typical.Path) {
		d.AddSections(summary.Sections()[1:]...) // The efficiencies have a table of their own.
	}
}

// addRun assesses one trace, under headings of a level.
func (req *Request) addRun(ctx context.Context, d *figure.Document, path string, level int) (err error) {
	work := req.Open[path]
	work.SourceFolder = cmp.Or(work.SourceFolder, req.SourceFolder)
	if work.Snapshot == nil {
		handle := engine.Open(ctx, path, engine.Options{})
		defer func() { _ = handle.Close() }() // The trace was only read.
		work.Snapshot, err = handle.Wait()
		if err != nil {
			return err
		}
	}
	a := &assessment{Document: d, Work: work, level: level}
	return a.write(ctx)
}
