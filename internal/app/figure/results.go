package figure

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/app/chart"
	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/study"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/timeline"
)

// ChartOf computes a table, and arranges it as its view says.
func ChartOf(ctx context.Context, s *engine.Snapshot, v *view.View) (*chart.Chart, error) {
	table, err := s.Table(ctx, v)
	if err != nil {
		return nil, err
	}
	c := chart.New(s.Info, v, table)
	c.Ranking, err = s.Ranking(ctx, &v.View)
	return c, err
}

// OfChart returns a heat map as a picture of a width, and any other chart as a table with all its rows.
func OfChart(c *chart.Chart, clock timeline.Clock, width int) []Block {
	const rowHeight, maxHeight, axesHeight = 13, 420, 50
	caption := c.Caption(clock)
	if c.IsMap() {
		size := image.Pt(width, axesHeight+min(maxHeight, max(4, c.Size().Y)*rowHeight))
		return []Block{&Picture{Size: size, Caption: caption, Paint: func(pen ink.Pen) { c.Paint(pen, image.Point{}) }}}
	}
	return []Block{&Paragraph{Text: caption, IsAside: true}, CellsOf(c, image.Rectangle{Max: c.Size()}, true)}
}

// CellsOf returns some cells of a chart as a table.
func CellsOf(c *chart.Chart, cells image.Rectangle, withTotals bool) *Table {
	lines := c.Lines(cells, withTotals)
	t := &Table{Header: lines[0]}
	for _, line := range lines[1:] {
		t.Rows = append(t.Rows, Cells(line...))
	}
	return t
}

// meanings says in a few words what each efficiency measures.
var meanings = map[string]string{
	"Parallel efficiency":             "The share of all time that goes to computation.",
	"Load balance":                    "The mean computation of a thread, over that of the busiest.",
	"Communication":                   "The share of the time in which the busiest thread computes.",
	"Serialisation":                   "What would remain of that loss on an ideal network: waiting for one another.",
	"Transfer":                        "What an ideal network would mend.",
	"MPI":                             "The share of the time that ranks spend outside MPI.",
	"OpenMP":                          "What remains of the parallel efficiency, inside the ranks.",
	"Parallel regions":                "Imbalance and overhead inside the regions.",
	"Serial code":                     "Threads that idle while their master computes alone.",
	"Useful inside regions":           "The share of the time inside regions that goes to computation.",
	"Workers' time in tasks":          "The share of the workers' time in which they run tasks.",
	"Parallel efficiency of the host": "The share of the host's time that goes to its own code. It is low if the GPUs do the work.",
	"Device offload":                  "The share of the time outside MPI that is also outside calls to a GPU.",
	"IPC":                             "Instructions per cycle, while computing.",
	"Frequency":                       "Cycles per second, while computing.",
}

// hybridMeanings are those that differ where the factors of MPI stand beside those of OpenMP or a GPU.
var hybridMeanings = map[string]string{
	"Load balance":  "The mean time of a rank outside MPI, over the longest.",
	"Communication": "The share of the time that the busiest rank spends outside MPI.",
}

// deviceMeanings are those of the GPUs' factors.
var deviceMeanings = map[string]string{
	"Parallel efficiency of the GPUs": "The share of the GPUs' time in which kernels compute.",
	"Load balance":                    "The mean computation of a GPU, over that of the busiest.",
	"Communication":                   "The longest computation of a GPU, over the longest time that one computes, communicates or copies.",
	"Orchestration":                   "The share of the time in which the busiest GPU has any work.",
}

// Efficiencies returns the table of a report's efficiencies. It has no rows if they mean nothing.
func Efficiencies(r *diagnosis.Report) *Table {
	t := new(Table)
	for _, f := range r.Factors() {
		meaning := meanings[f.Name]
		switch {
		case f.OfDevices:
			meaning = deviceMeanings[f.Name]
		case r.Efficiency.MPI != nil:
			meaning = cmp.Or(hybridMeanings[f.Name], meaning)
		}
		t.Rows = append(t.Rows, []Cell{{Text: strings.Repeat("  ", f.Depth) + f.Name}, {Text: f.Text, Efficiency: f.Value}, {Text: meaning}})
	}
	return t
}

// TimeShares returns the table of what all time goes to.
func TimeShares(r *diagnosis.Report) *Table {
	t := new(Table)
	for _, line := range r.TimeShares() {
		t.Rows = append(t.Rows, Cells(line.Title, diagnosis.Percentage(&line.Value)))
	}
	return t
}

// DeviceShares returns the table of what the GPUs' time goes to.
func DeviceShares(r *diagnosis.Report) *Table {
	t := new(Table)
	for _, line := range r.DeviceShares() {
		t.Rows = append(t.Rows, Cells(strings.Repeat("  ", line.Depth)+line.Name, line.Text))
	}
	return t
}

// Devices returns the table of what each GPU does.
func Devices(r *diagnosis.Report) *Table { return TableOf(r.DeviceLines()) }

// Findings returns the table of a report's findings.
func Findings(r *diagnosis.Report) *Table {
	t := &Table{Header: []string{"Finding", "Share of all time", "Mending it saves"}}
	for i, f := range r.Findings {
		t.Rows = append(t.Rows, Cells(fmt.Sprintf("%d. %s", i+1, f.Sentence()), diagnosis.Percentage(&f.Share), diagnosis.Percentage(f.Gain)))
	}
	return t
}

// NamesOf names some runs, or the first of many.
func NamesOf(runs []*study.Run) string {
	const maxNamed = 6
	var names []string
	for _, r := range runs {
		names = append(names, r.Name)
	}
	if len(names) > maxNamed {
		names = append(names[:maxNamed-1], fmt.Sprint(len(runs)-maxNamed+1, " other runs"))
	}
	return english.WordSeries(names, "and")
}

// POP returns the table of a study's efficiencies.
func POP(s *study.Scaling) *Table {
	t := &Table{Header: s.POP().Lines[0]}
	t.Header[0] = "Size of the run"
	for _, row := range s.Table() {
		cells := Cells(strings.Repeat("  ", row.Depth) + row.Name)
		for point, value := range row.Values {
			cell := Cell{Text: row.Text(point)}
			if row.IsEfficiency {
				cell.Efficiency = value
			}
			cells = append(cells, cell)
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

// ScalingCharts returns those of time, speed-up and efficiency.
func ScalingCharts(s *study.Scaling, width int) *Picture {
	return &Picture{Size: image.Pt(width, width/3), Paint: s.Charts().Paint}
}
