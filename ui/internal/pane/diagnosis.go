package pane

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// Diagnosis is the tab that says why the run is slow.
type Diagnosis struct {
	panel[diagnosis.Report]
	Report   *diagnosis.Report // nil until there is one
	Findings *Prose

	figures *figures
	visits  map[int]int // how often each finding has been clicked
}

// NewDiagnosis returns the tab of a trace.
func (e *Env) NewDiagnosis(t *model.Trace) *Diagnosis {
	d := &Diagnosis{Findings: e.NewProse(), figures: newFigures()}
	d.init(e, t, container.NewBorder(nil, nil, nil, d.figures.Surface, d.Findings.Surface), newSpanFuture((*engine.Snapshot).Diagnose, d.Sync))
	return d
}

// Sync implements [Pane].
func (d *Diagnosis) Sync() {
	t := d.trace
	d.Bar.Set([]kit.Field{
		d.scopeField(findingsScope),
		kit.Check("Draw the critical path", t.ShowsCriticalPath(), func(bool) { t.ToggleCriticalPath() }).If(t.CanWait()),
		kit.Button("", "Show the waits", t.ShowWaits).If(t.CanWait()),
	})
	report, missing := d.askOver(t.PanelSettings.Findings)
	d.setCaption(d.covered())
	switch {
	case report == nil:
		d.Report = nil
		d.figures.set(nil)
		d.Findings.Set(nil, missing)
	case report != d.Report:
		d.Report = report
		d.visits = map[int]int{}
		d.figures.set(report)
		d.Findings.Set(d.paragraphs(), "")
	}
}

func (d *Diagnosis) paragraphs() []Paragraph {
	r := d.Report
	var findings, critical, notes []Paragraph
	for i := range r.Findings {
		findings = append(findings, d.finding(i)...)
	}
	if !r.Healthy {
		for _, f := range r.CriticalFunctions() {
			critical = append(critical, Paragraph{Lead: diagnosis.Percentage(&f.Share), Text: f.Title()})
		}
	}
	for _, note := range r.Notes {
		notes = append(notes, Paragraph{Text: note, Faint: true})
	}
	return slices.Concat(
		d.verdict(),
		section("Findings, with their share of all time", findings),
		section(diagnosis.CriticalTitle, critical),
		section("Notes", notes),
	)
}

func (d *Diagnosis) verdict() []Paragraph {
	r := d.Report
	paragraphs := []Paragraph{{Text: r.Verdict}}
	if o := r.Outlier; o != nil {
		zoom := func() { d.keepingRange(func() { d.trace.ShowTime(o.Span) }) }
		paragraphs = append(paragraphs, Paragraph{Text: o.Text, Hint: "Click to zoom to it.", OnClick: zoom})
	}
	if r.OfFocus && r.Focus.LeftOut != "" {
		paragraphs = append(paragraphs, Paragraph{Text: r.Focus.Sentence(), Faint: true, Hint: "Click to zoom to it.", OnClick: d.trace.ShowFocus})
	}
	return paragraphs
}

// finding returns what is lost where, why, what mending it would gain, and the lines of source that it is about.
func (d *Diagnosis) finding(i int) []Paragraph {
	f := &d.Report.Findings[i]
	paragraphs := []Paragraph{{
		Lead:    diagnosis.Percentage(&f.Share),
		Text:    f.Sentence(),
		Hint:    "Click to zoom to the worst instance, and again for the next.",
		OnClick: func() { d.visit(i) },
	}}
	if explanation := f.Explanation(); explanation != "" {
		paragraphs = append(paragraphs, Paragraph{Lead: " ", Text: explanation, Faint: true})
	}
	for _, place := range f.Sources() {
		paragraphs = append(paragraphs, Paragraph{
			Lead:    "source",
			Text:    fmt.Sprintf("%v, %s", place.Line, place.Role),
			Faint:   true,
			Hint:    "Click to see this line.",
			OnClick: func() { d.trace.ShowSource(place.Line) },
		})
	}
	return paragraphs
}

// visit goes to the worst instances of a finding in turn.
func (d *Diagnosis) visit(finding int) {
	worst := d.Report.Findings[finding].Worst
	n := d.visits[finding] % len(worst)
	d.visits[finding]++
	d.keepingRange(func() { d.trace.Reveal(worst[n].Thread, worst[n].Span) })
	d.env.Model.Say(fmt.Sprintf("Instance %d of the %d worst: %s on rank %d", n+1, len(worst), profile.Seconds.Format(worst[n].Seconds), worst[n].Rank))
}
