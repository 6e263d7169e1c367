package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/focus"
	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/hardware"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// An assessment is the part of a report that is about one trace.
type assessment struct {
	*figure.Document
	Work
	level int // of its headings

	info      *trace.Info
	clock     timeline.Clock
	found     *focus.Focus
	span      trace.Span // that is judged
	diagnosis *diagnosis.Report
	// These are the views that the trace opens with.
	timelines, tables []view.View
	descriptions      map[string]string // by their names
}

func (a *assessment) write(ctx context.Context) (err error) {
	a.info = a.Snapshot.Info
	a.clock = timeline.Clock{Unit: a.info.Unit}
	a.found, err = a.Snapshot.Focus(ctx)
	if err != nil {
		return err
	}
	a.span = a.found.Span
	if a.Focus.Duration() > 0 {
		a.span = a.Focus
	}
	a.diagnosis, err = a.Snapshot.Diagnose(ctx, a.span)
	if err != nil {
		return err
	}
	a.chooseViews()
	a.addSummary()
	a.addFacts()
	for _, add := range []func(context.Context) error{a.addStructure, a.addEfficiency, a.addFindings, a.addComputation, a.addOwnWork} {
		if err := add(ctx); err != nil {
			return err
		}
	}
	a.addLimits()
	return nil
}

func (a *assessment) heading(text string)    { a.Add(&figure.Heading{Text: text, Level: a.level}) }
func (a *assessment) subheading(text string) { a.Add(&figure.Heading{Text: text, Level: a.level + 1}) }
func (a *assessment) say(text string)        { a.Add(&figure.Paragraph{Text: text}) }

// introduce adds a paragraph that stays on one page with what follows.
func (a *assessment) introduce(text string) {
	a.Add(&figure.Paragraph{Text: text, IsIntroduction: true})
}

func (a *assessment) chooseViews() {
	a.descriptions = map[string]string{}
	for _, offer := range view.Defaults(a.info) {
		a.descriptions[offer.Title] = offer.Description
		v, _, err := offer.View(a.info)
		switch {
		case err != nil: // The report does without it.
		case v.Kind == view.Timeline:
			a.timelines = append(a.timelines, v)
		default:
			a.tables = append(a.tables, v)
		}
	}
}

func (a *assessment) addSummary() {
	r := a.diagnosis
	a.heading("Summary")
	a.Add(&figure.Paragraph{Text: r.Verdict, IsLead: true})
	about := r.Focus.Sentence()
	if a.span != a.found.Span {
		about = fmt.Sprintf("The focus was chosen by hand: %s.", a.clock.Span(a.span.From, a.span.To))
	}
	a.say(about + " The efficiencies, findings and computation below are about the focus.")
	if r.Outlier != nil {
		a.say(r.Outlier.Text)
	}
	if len(r.Findings) > 0 {
		a.Add(figure.Findings(r))
	}
}

func (a *assessment) addFacts() {
	info := a.info
	count := func(n int64, what string) string {
		return humanize.Comma(n) + " " + english.PluralWord(int(n), what, "")
	}
	t := new(figure.Table)
	add := func(name, text string) {
		if text != "" {
			t.Rows = append(t.Rows, figure.Cells(name, text))
		}
	}
	if info.Job == nil {
		add("Recorded", info.Date)
	}
	add("Duration", fmt.Sprintf("%s, of which the focus is %s", a.clock.Duration(info.End), a.clock.Duration(a.span.Duration())))
	var threads int64
	for row := range info.Count(trace.Thread) {
		if info.Kind(row) == trace.HostThread {
			threads++
		}
	}
	size := count(threads, "thread") + " in " + count(int64(info.Count(trace.Task)), "process")
	if d := a.diagnosis.Devices; d != nil {
		size += ", with " + english.Plural(len(d.ByDevice), "GPU", "GPUs")
	}
	add("Size", size)
	if info.Job == nil {
		add("Hardware", a.nodes())
	}
	for _, line := range hardware.Lines(info.Job) {
		add(line[0], line[1])
	}
	if e := a.diagnosis.Efficiency; e.GHz != nil && e.IPC != nil {
		add("Processors", fmt.Sprintf("%.2f GHz and %.2f instructions per cycle while computing, as the counters measured", *e.GHz, *e.IPC))
	}
	links := count(info.Counts.Messages, "message")
	if a.diagnosis.Devices != nil {
		links = humanize.Comma(info.Counts.Messages) + " launches and messages"
	}
	add("Records", strings.Join([]string{count(info.Counts.States, "state"), count(info.Counts.Events, "event"), links}, ", "))
	a.heading("The run")
	a.Add(t)
}

// nodes says what the trace's header tells of them.
func (a *assessment) nodes() string {
	const maxNamed = 6
	nodes := a.info.Count(trace.Node)
	if nodes == 0 {
		return "The trace does not say."
	}
	text := "The trace lists " + english.Plural(nodes, "node", "")
	names := slices.DeleteFunc(slices.Clone(a.info.Names[trace.Node]), func(name string) bool { return name == "" })
	if len(names) > maxNamed {
		names = append(names[:maxNamed], "others")
	}
	if len(names) > 0 {
		text += ": " + english.WordSeries(names, "and")
	}
	return text
}

// addPicture adds some timelines over a span.
func (a *assessment) addPicture(ctx context.Context, views []view.View, s trace.Span, marks []figure.Mark, caption string) error {
	var timelines []timeline.View
	for _, v := range views {
		v.SetRange(s.From, s.To)
		timelines = append(timelines, v.View)
	}
	return a.addTimelines(ctx, timelines, marks, caption)
}

// addTimelines adds some timelines, as pictures that each fit on a page. The caption may be empty.
func (a *assessment) addTimelines(ctx context.Context, timelines []timeline.View, marks []figure.Mark, caption string) error {
	for _, some := range figure.ByPage(a.info, timelines) {
		picture, err := figure.Timelines(ctx, a.Snapshot, some, marks, figure.Width)
		if err != nil {
			return err
		}
		picture.Caption = caption
		a.Add(picture)
	}
	return nil
}

// withStacksOf returns some views with only one rank in their call stacks, since each thread's is as tall as a timeline.
func (a *assessment) withStacksOf(rank int, views []view.View) []view.View {
	const maxStacks = 2
	var narrowed []view.View
	for _, v := range views {
		if !v.Unfolded {
			narrowed = append(narrowed, v)
			continue
		}
		var rows []int
		for position := range v.NumRows(a.info) {
			row := v.Row(position)
			if len(rows) < maxStacks && a.info.Containing(trace.Thread, row, trace.Task) == rank {
				rows = append(rows, row)
			}
		}
		if rows != nil {
			v.Rows = rows
			narrowed = append(narrowed, v)
		}
	}
	return narrowed
}

func (a *assessment) addStructure(ctx context.Context) error {
	const shownIterations = 2
	a.heading("Structure")
	whole := trace.Span{To: a.info.End}
	// Message lines say nothing at the scale of a whole run.
	views := a.withStacksOf(0, a.timelines)
	plain := slices.Clone(views)
	for i := range plain {
		plain[i].Style.Messages = false
	}
	err := a.addPicture(ctx, plain, whole, []figure.Mark{{Span: a.span, Label: "focus"}}, "The whole run, with the focus marked.")
	if err != nil || a.found.IterationsIn(a.span) <= shownIterations {
		return err
	}
	first, _ := slices.BinarySearch(a.found.Boundaries, a.span.From)
	first += (a.found.IterationsIn(a.span) - shownIterations) / 2
	var marks []figure.Mark
	for i := first; i < first+shownIterations; i++ {
		marks = append(marks, figure.Mark{Span: a.found.Iteration(i), Label: fmt.Sprint("iteration ", i+1)})
	}
	shown := trace.Span{From: marks[0].From, To: marks[len(marks)-1].To}
	return a.addPicture(ctx, views, shown, marks, "Two iterations from the middle of the focus.")
}

func (a *assessment) addEfficiency(context.Context) error {
	a.heading("Efficiency")
	switch t := figure.Efficiencies(a.diagnosis); len(t.Rows) {
	case 0:
		a.say("The trace does not show enough to give efficiencies.")
	case 1:
		a.Add(t)
	default:
		a.Add(t, &figure.Paragraph{Text: "Each efficiency is the product of those indented below it. Below 80% deserves attention.", IsAside: true})
	}
	if a.diagnosis.Devices != nil {
		a.subheading(diagnosis.DeviceTimeTitle)
		a.Add(figure.DeviceShares(a.diagnosis), figure.Devices(a.diagnosis))
	}
	a.subheading(a.diagnosis.TimeTitle())
	a.Add(figure.TimeShares(a.diagnosis))
	return nil
}

func (a *assessment) addLimits() {
	notes := slices.Concat(a.diagnosis.Notes, a.Snapshot.Remarks())
	cautions := hardware.Cautions(a.info.Job) // They stand with the hardware.
	notes = slices.DeleteFunc(notes, func(note string) bool { return slices.Contains(cautions, note) })
	if len(notes) > 0 {
		a.heading("What the trace does not show")
	}
	folder, _ := remote.SplitName(a.info.Path)
	for _, note := range notes {
		a.say(strings.TrimPrefix(note, folder))
	}
}
