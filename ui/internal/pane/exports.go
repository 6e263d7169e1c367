package pane

import (
	"context"
	"fmt"
	"image"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/plots"
	"github.com/prvlens/prvlens/internal/base/tracefile"
)

// Exports implements [Pane].
func (p *Timeline) Exports() []figure.Export {
	return []figure.Export{figure.OfView(p.trace.Snapshot(), p.view().View, p.trace.Markers)}
}

// Exports implements [Pane]. The selected cells come after the whole table.
func (p *Table) Exports() []figure.Export {
	exports := []figure.Export{figure.OfView(p.trace.Snapshot(), p.shown.view.View, nil)}
	c := p.Chart
	cells := p.selected
	if c == nil || cells.Empty() {
		return exports
	}
	title := "Selected cells of " + p.shown.view.Name
	source := tracefile.ShortName(p.trace.Info().Path) + ", " + c.Caption(p.trace.Clock())
	return append(exports, figure.Export{Name: title, Make: func(context.Context) (*figure.Document, error) {
		return &figure.Document{Title: title, Source: source, Blocks: []figure.Block{figure.CellsOf(c, cells, false)}}, nil
	}})
}

// Text returns a function that writes the selected cells of the chart, or else
// all, as a spreadsheet takes them. Any goroutine may call that.
func (p *Table) Text() func(context.Context) (string, error) {
	c := p.Chart
	cells := p.selected
	isWhole := cells.Empty()
	if isWhole {
		cells = image.Rectangle{Max: c.Size()}
	}
	return func(context.Context) (string, error) { return figure.Tabulate(c.Lines(cells, isWhole)), nil }
}

// source names the trace and the time of a panel's last answer.
func (p *panel[A]) source() string { return figure.SourceOf(p.trace.Info(), p.future.Question.Span) }

// Exports implements [Pane].
func (d *Diagnosis) Exports() []figure.Export {
	r := d.Report
	if r == nil {
		return nil
	}
	whole := &figure.Document{Title: "Diagnosis", Source: d.source(), Records: append([][]string{diagnosis.RecordHeader}, r.Records()...)}
	whole.Add(&figure.Paragraph{Text: r.Verdict, IsLead: true})
	whole.Add(figure.Efficiencies(r))
	findings := &figure.Document{Title: "Findings", Source: d.source()}
	if len(r.Findings) > 0 {
		whole.Add(figure.Findings(r))
		findings.Add(figure.Findings(r))
	}
	for i, f := range r.Findings {
		if explanation := f.Explanation(); explanation != "" {
			findings.Add(&figure.Paragraph{Text: fmt.Sprintf("%d. %s", i+1, explanation), IsAside: true})
		}
	}
	for _, note := range r.Notes {
		whole.Add(&figure.Paragraph{Text: note, IsAside: true})
	}
	efficiencies := &figure.Document{Title: diagnosis.EfficiencyTitle, Source: d.source()}
	efficiencies.Add(figure.Efficiencies(r))
	efficiencies.Records = append([][]string{diagnosis.RecordHeader}, diagnosis.EfficiencyRecords(r.Efficiency)...)
	exports := []figure.Export{
		figure.Ready(whole), figure.Ready(efficiencies), figure.Ready(findings),
		figure.TableFigure(r.TimeTitle(), d.source(), figure.TimeShares(r)),
	}
	if r.Devices != nil {
		exports = append(exports, figure.TableFigure(diagnosis.DeviceTimeTitle, d.source(), figure.DeviceShares(r)))
		exports = append(exports, figure.TableFigure(diagnosis.DevicesTitle, d.source(), figure.Devices(r)))
	}
	return exports
}

// Exports implements [Pane].
func (c *CallTree) Exports() []figure.Export { return c.Browser.Exports(c.source()) }

// Exports implements [Pane].
func (r *Regions) Exports() []figure.Export {
	if r.shown == nil {
		return nil
	}
	table := &figure.Table{Header: diagnosis.RegionHeader}
	for i := range r.shown.regions {
		table.Rows = append(table.Rows, figure.Cells(r.shown.regions[i].Columns()...))
	}
	exports := []figure.Export{figure.TableFigure("Regions", r.source(), table)}
	if len(r.shown.scatter.Bursts) == 0 {
		return exports
	}
	bursts := r.Scatter.bursts
	scatter := &figure.Document{Title: "Bursts by instructions and IPC", Source: r.source()}
	scatter.Add(&figure.Picture{Size: image.Pt(figure.Width, figure.Width/2), Paint: plots.Drawing(bursts.Draw).Paint})
	scatter.Records = [][]string{{"thread", "begin", "duration", "instructions", "ipc", "region"}}
	for _, b := range bursts.Scatter.Bursts {
		scatter.Records = append(scatter.Records, []string{
			strconv.Itoa(b.Thread), fmt.Sprint(b.From), fmt.Sprint(b.Duration()),
			fmt.Sprintf("%.0f", b.Instructions), fmt.Sprint(b.IPC), bursts.Scatter.Regions[b.Region].Name,
		})
	}
	return append(exports, figure.Ready(scatter))
}

// Exports implements [Pane]. It has the lines that take time.
func (s *Source) Exports() []figure.Export {
	table := &figure.Table{Header: []string{"line", "time", "waiting", "source"}}
	for _, l := range s.Lines {
		if l.Time > 0 {
			time, waiting := profile.Seconds.Format(l.Time), profile.Seconds.Format(l.Waiting)
			table.Rows = append(table.Rows, figure.Cells(strconv.Itoa(l.Number), time, waiting, strings.TrimSpace(l.Text)))
		}
	}
	if len(table.Rows) == 0 {
		return nil
	}
	return []figure.Export{figure.TableFigure("Lines of "+s.shown.line.File, s.source(), table)}
}

// Exports implements [Pane].
func (m *Moment) Exports() []figure.Export {
	if m.shown == nil {
		return nil
	}
	d := &figure.Document{Title: "Moment", Source: tracefile.ShortName(m.trace.Info().Path) + ", at " + m.trace.Clock().Time(m.future.Question.Span.From, 1)}
	table := new(figure.Table)
	for _, p := range m.Prose.Paragraphs {
		switch {
		case p.Heading:
			table = new(figure.Table)
			d.Add(&figure.Heading{Text: p.Text, Level: 3}, table)
		case p.Lead == "":
			table.Rows = append(table.Rows, figure.Cells(p.Text))
		default:
			table.Rows = append(table.Rows, figure.Cells(p.Lead, p.Text))
		}
	}
	return []figure.Export{figure.Ready(d)}
}

// Exports returns the lines as a table, if there are any.
func (w *WhatWhere) Exports() []figure.Export {
	if len(w.Lines) == 0 {
		return nil
	}
	table := new(figure.Table)
	for _, l := range w.Lines {
		table.Rows = append(table.Rows, figure.Cells(l.Time, l.Name, l.Text))
	}
	return []figure.Export{figure.TableFigure("What/Where", tracefile.ShortName(w.trace.Info().Path), table)}
}
