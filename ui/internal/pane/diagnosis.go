package pane

import (
	"cmp"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// Diagnosis is the tab that says why the run is slow.
type Diagnosis struct {
	panel[diagnosis.Report]
	Report   *diagnosis.Report // nil until there is one
	Findings *Prose

	factors []diagnosis.Factor
	list    *kit.List
	visits  map[int]int // how often each finding has been clicked
}

// NewDiagnosis returns the tab of a trace.
func (e *Env) NewDiagnosis(t *model.Trace) *Diagnosis {
	d := &Diagnosis{Findings: newProse(e)}
	d.list = kit.NewList(d.paintFactor)
	d.list.Least = fyne.NewSize(270, 0)
	d.init(e, t, container.NewBorder(nil, nil, d.list.Surface, nil, d.Findings.Surface), (*engine.Snapshot).Diagnose, d.Sync)
	return d
}

// Sync implements [Pane].
func (d *Diagnosis) Sync() {
	t := d.trace
	d.Bar.Set([]kit.Field{
		d.scopeField(func(s *model.PanelSettings) *model.Scope { return &s.Findings }),
		kit.Check("Draw the critical path", t.ShowsCriticalPath(), func(bool) { t.ToggleCriticalPath() }).If(t.CanWait()),
		kit.Button("", "Show the waits", t.ShowWaits).If(t.CanWait()),
	})
	report, missing := d.ask(t.Covered(t.PanelSettings.Findings))
	d.setCaption(d.covered())
	if report == nil {
		d.Findings.set(nil, missing)
	} else if report != d.Report {
		d.Report = report
		d.factors = report.Factors()
		d.visits = map[int]int{}
		d.list.Length = len(d.factors)
		d.list.Refresh()
		d.Findings.set(d.paragraphs(), "")
	}
}

func (d *Diagnosis) paragraphs() []Paragraph {
	r := d.Report
	seconds := profile.Seconds.Format
	var findings, causes, critical, notes []Paragraph
	for i, f := range r.Findings {
		what := Paragraph{
			Lead:    seconds(f.Seconds),
			Text:    f.Title + ": " + f.Text + ".",
			hint:    "Click to zoom to the worst instance, and again for the next.",
			onClick: func() { d.visit(i) },
		}
		why := Paragraph{Lead: " ", Text: cmp.Or(f.Why, "In "+f.Path+"."), Faint: true}
		if f.File != "" {
			why.Lead = "source"
			why.hint = fmt.Sprintf("Click to see line %d of %s.", f.Line, f.File)
			why.onClick = func() { d.trace.ShowSource(run.Line{File: f.File, Number: f.Line}) }
		}
		findings = append(findings, what, why)
	}
	for _, c := range r.Causes {
		causes = append(causes, Paragraph{Lead: seconds(c.Seconds), Text: c.Who + " in " + c.Path})
	}
	for _, f := range r.CriticalFunctions() {
		critical = append(critical, Paragraph{Lead: seconds(f.Seconds), Text: fmt.Sprintf("%s (%s)", f.Name, diagnosis.Percentage(&f.Share))})
	}
	for _, note := range r.Notes {
		notes = append(notes, Paragraph{Text: note, Faint: true})
	}
	return slices.Concat(
		[]Paragraph{{Text: r.Verdict}},
		section("Findings, by time lost", findings),
		section(diagnosis.CausesTitle, causes),
		section(diagnosis.CriticalTitle, critical),
		section("Notes", notes),
	)
}

// visit goes to the worst instances of a finding in turn.
func (d *Diagnosis) visit(finding int) {
	worst := d.Report.Findings[finding].Worst
	n := d.visits[finding] % len(worst)
	d.visits[finding]++
	d.trace.Reveal(worst[n].Thread, trace.Span(worst[n].Span))
	d.env.Model.Say(fmt.Sprintf("Instance %d of the %d worst: %s on rank %d", n+1, len(worst), profile.Seconds.Format(worst[n].Seconds), worst[n].Rank))
}

func (d *Diagnosis) paintFactor(pen ink.Pen, i int) {
	f := d.factors[i]
	textColor := pen.Theme.Text
	barColor := pen.Theme.Accent
	if f.Value != nil && *f.Value < diagnosis.Attention {
		textColor = pen.Theme.Warning
		barColor = pen.Theme.Warning
	}
	right := pen.Area.Max.X - pen.Px(12)
	pen.Text(pen.Px(8+12*f.Depth), pen.Middle(), textColor, f.Name)
	pen.TextBefore(right, pen.Middle(), textColor, f.Text)
	if f.Value != nil {
		area := strip(pen, right-pen.Px(112), right-pen.Px(48))
		pen.Fill(area, pen.Theme.Rule)
		kit.ShareBar(pen, area, *f.Value, barColor)
	}
}
