package chart

import (
	"image"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/semantic"
)

// Lines returns some cells as the grid writes them, under their header and beside their rows' names.
func (c *Chart) Lines(cells image.Rectangle, withTotals bool) [][]string {
	line := func(name string, text func(column int) string) []string {
		texts := []string{name}
		for column := cells.Min.X; column < cells.Max.X; column++ {
			texts = append(texts, text(column))
		}
		return texts
	}
	lines := [][]string{line("", c.columnLabel)}
	for position := cells.Min.Y; position < cells.Max.Y && !c.View.Table.Look.OnlyTotals; position++ {
		lines = append(lines, line(c.rowLabel(position), func(column int) string {
			if value, exists := c.Sheet.At(c.order[position], column); exists {
				return c.cellText(column, value)
			}
			return ""
		}))
	}
	for _, total := range c.allTotals() {
		if withTotals {
			lines = append(lines, line(total.String(), func(column int) string { return c.total(column, total) }))
		}
	}
	return lines
}

// allTotals lists the totals that mean something for the chart.
func (c *Chart) allTotals() []analyzer.Total {
	if c.isTotals() {
		return []analyzer.Total{analyzer.Sum}
	}
	return allTotals
}

// total writes one of a column's totals.
func (c *Chart) total(column int, total analyzer.Total) string {
	value := c.Sheet.Totals[column][total]
	if c.isTotals() && !c.addsUp(column) {
		return ""
	}
	text := c.cellText(column, value)
	if total == analyzer.AverageOverMaximum && text != "" {
		return semantic.Thousands(value, 2)
	}
	return text
}
