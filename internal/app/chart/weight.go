package chart

import (
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/analyzer"
)

// isWeighted reports whether the chart is a map of time over fitted, logarithmic
// bins. Its reader wants to see where the time goes, and not every brief burst.
func (c *Chart) isWeighted() bool {
	t := &c.View.Table
	return c.IsMap() && t.LogBins && t.Columns.Fit && c.Table.Statistic == "Time" && c.Table.PlaneBins.Count == 0 && c.hasBins()
}

// trimNoise leaves out the first columns, as long as they hold next to none of the time.
func (c *Chart) trimNoise() {
	const noise, minColumns = 0.005, 24
	cells := c.Table.Planes[0].Cells
	times := make([]float64, len(c.Table.Columns))
	var total float64
	for _, cell := range cells {
		times[cell.Column] += cell.Value
		total += cell.Value
	}
	first := 0
	var trimmed float64
	for ; first < len(times)-minColumns && trimmed+times[first] <= noise*total; first++ {
		trimmed += times[first]
	}
	if first == 0 {
		return
	}
	table := *c.Table
	table.Columns = table.Columns[first:]
	cells = slices.DeleteFunc(slices.Clone(cells), func(cell analyzer.Cell) bool { return int(cell.Column) < first })
	for i := range cells {
		cells[i].Column -= int32(first)
	}
	table.Planes = []analyzer.Plane{{Cells: cells}}
	c.Table = &table
	share := "<0.1%"
	if percent := 100 * trimmed / total; percent >= 0.1 {
		share = fmt.Sprintf("%.1f%%", percent)
	}
	c.leftOut = fmt.Sprintf("left out: under %s, %s of the time", c.describe(table.Columns[0].Low), share)
}

// OwnRanking ranks the values of the columns by their totals, for a chart that stands alone.
func (c *Chart) OwnRanking() (values []float64) {
	sheet := c.Table.Sheet(c.Plane, analyzer.Layout{Sort: true, SortBy: analyzer.Sum})
	for _, h := range sheet.Columns {
		if h.Low != 0 {
			values = append(values, h.Low)
		}
	}
	return values
}
