//go:build linux

package workbench

import (
	"image"
	"math"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/trace"
)

func (r *rig) cell(name string, column, row int) fyne.Position {
	p := r.tablePane(name)
	return middle(p.Surface, p.Layout.Area(image.Rect(column, row, column+1, row+1)))
}

// bar clicks a control above a table.
func (r *rig) bar(name, label string) {
	r.click(r.user.Centre(r.tablePane(name).Bar.Control(label)))
}

func (r *rig) covered(name string) trace.Span {
	span := r.tablePane(name).Chart.Table.Range
	return trace.Span{From: span.From, To: span.To}
}

func TestScopes(t *testing.T) {
	r := demo(t)
	r.zoomTo(calls, 0.5, 0.9)
	r.shows(r.covered(mpiProfile), 0.5, 0.9)
	r.bar(mpiProfile, "Over")
	r.press("whole trace")
	r.shows(r.covered(mpiProfile), 0, 1)
	contains(t, "caption", r.tablePane(mpiProfile).Chart.Caption(r.trace().Clock()), "whole trace")
	r.bar(mpiProfile, "Over")
	r.press("measured interval")
	r.zoomTo(calls, 0.25, 0.5)
	r.shows(r.covered(mpiProfile), 0.6, 0.7)
	r.shows(r.covered(histogram), 0.5, 0.9)
}

func TestSortAndScrollATable(t *testing.T) {
	r := demo(t)
	p := r.tablePane(mpiProfile)
	header := r.cell(mpiProfile, 0, 0)
	header.Y = middle(p.Surface, p.Layout.Header).Y
	r.click(header)
	for row := range 15 {
		above, _ := p.Chart.Sheet.At(int(p.Chart.Row(row).Index), 0)
		if below, _ := p.Chart.Sheet.At(int(p.Chart.Row(row+1).Index), 0); above < below {
			t.Errorf("row %d has %v, above %v", row, above, below)
		}
	}
	pinned := p.Layout.Header
	r.keys("End")
	equal(t, "last row in sight", p.Layout.Sight.Max.Y, 16)
	equal(t, "header", p.Layout.Header, pinned)
	r.keys("Home")
	equal(t, "first row in sight", p.Layout.Sight.Min.Y, 0)
}

func TestCellsShowTheirBursts(t *testing.T) {
	r := demo(t)
	label := r.tablePane(mpiProfile).Chart.Sheet.Columns[1].Label
	r.click(r.cell(mpiProfile, 1, 2))
	r.selectView(r.names()[4])
	equal(t, "legend", r.legend(), []string{label})

	p := r.tablePane(histogram)
	from, to := within(p.Surface, p.Layout.Cells, 0.6, 0.01), within(p.Surface, p.Layout.Cells, 0.99, 0.99)
	r.drag(shift, from, to)
	all := r.picture(r.named(useful)).Legend
	chosen := r.picture(r.named(r.names()[5])).Legend
	equal(t, "only long bursts", chosen.Min > all.Min && chosen.Max > chosen.Min, true)
	r.drag(shift, from.AddXY(10, 0), to)
	equal(t, "views after another selection", len(r.names()), 6)

	equal(t, "exports with the selected cells", len(p.Exports()), 2)
	r.keys("Ctrl+U", "Ctrl+U")
	equal(t, "exports once their timeline is undone", len(p.Exports()), 1)
}

func TestEmptyCellOpensNothing(t *testing.T) {
	r := demo(t)
	chart := r.tablePane(histogram).Chart
	column := len(chart.Sheet.Columns) / 2
	for !chart.IsEmpty(image.Pt(column, 0)) {
		column++
	}
	r.click(r.cell(histogram, column, 0))
	equal(t, "views", len(r.names()), 4)
}

func TestHeatMapBins(t *testing.T) {
	r := demo(t)
	r.selectView(histogram)
	r.command("Beside the Other")
	p := r.tablePane(histogram)
	growth := func() float64 {
		first, last := p.Chart.Table.Columns[1], p.Chart.Table.Columns[len(p.Chart.Table.Columns)-2]
		return (last.High - last.Low) / (first.High - first.Low)
	}
	equal(t, "log bins widen", growth() > 2, true)
	r.bar(histogram, "Log bins")
	equal(t, "linear bins do not", math.Abs(growth()-1) < 1e-6, true)

	largest := p.Chart.Table.Columns[len(p.Chart.Table.Columns)-1].High
	r.drag(0, within(p.Surface, p.Layout.Cells, 0.01, 0.5), within(p.Surface, p.Layout.Cells, 0.5, 0.5))
	if got := r.view().Table.Columns.Max / largest; math.Abs(got-0.5) > 0.02 {
		t.Errorf("dragging over half the columns kept %.2f of them", got)
	}
	r.bar(histogram, "Heat map")
	equal(t, "is a map", p.Chart.IsMap(), false)
}

func TestStatisticDataAndPlanes(t *testing.T) {
	r := demo(t)
	r.selectView(histogram)
	r.page("Table")
	r.click(r.field("Statistic"))
	r.enter("Average value")
	r.click(r.field("Data"))
	r.enter("User functions")
	p := r.tablePane(histogram)
	equal(t, "statistic", p.Chart.Table.Statistic, "Average value")
	equal(t, "data", r.view().Table.Data.Name, "User functions")

	r.click(r.field("Planes (3-D)"))
	r.enter("User functions")
	planes := p.Chart.Table.Planes
	r.bar(histogram, "Plane")
	r.press(planes[len(planes)-1].Label)
	equal(t, "plane", p.Chart.Plane, len(planes)-1)
	equal(t, "several planes", len(planes) > 1, true)
}

func TestOneDimensionalAnalyzer(t *testing.T) {
	r := demo(t)
	r.user.RightClick(r.plot(calls, 0.1, 0.1))
	r.press("Statistics")
	r.page("Table")
	r.click(r.field("Statistics"))
	r.only("^(sends|receives)$")
	name := calls + " statistics"
	totals := r.tablePane(name).Chart.Sheet.Totals
	equal(t, "sends and receives", []float64{totals[0][0], totals[1][0]}, []float64{1440, 1440})
	r.bar(name, "Bars")
	equal(t, "bars", r.tablePane(name).Chart.View.Table.Look.Bars, true)
}
