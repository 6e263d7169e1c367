package export

import (
	"math"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/base/wideint"
	"github.com/prvlens/prvlens/semantic"
)

// A grid is labelled lines of numbers, any of which may be missing.
type grid struct {
	columns []string
	// lines calls visit for each line, with its cells from left to right. Totals
	// follow the other lines.
	lines func(visit func(label string, cells []analyzer.Cell, isTotal bool))
}

func labelsOf(headings []analyzer.Heading) []string {
	labels := make([]string, len(headings))
	for i, h := range headings {
		labels[i] = h.Label
	}
	return labels
}

func sheetGrid(s *analyzer.Sheet) grid {
	return grid{columns: labelsOf(s.Columns), lines: func(visit func(string, []analyzer.Cell, bool)) {
		for row, heading := range s.Rows {
			visit(heading.Label, s.Row(row), false)
		}
		cells := make([]analyzer.Cell, len(s.Columns))
		for total := range analyzer.NumTotals {
			for column := range cells {
				cells[column] = analyzer.Cell{Column: int32(column), Value: s.Totals[column][total]}
			}
			visit(analyzer.Total(total).String(), cells, true)
		}
	}}
}

// across calls write for each of n columns, with its value if it has a cell.
func (p *printer) across(n int, cells []analyzer.Cell, write func(column int, value float64, exists bool)) {
	for column := 0; column < n && p.err == nil; column++ {
		if len(cells) > 0 && int(cells[0].Column) == column {
			write(column, cells[0].Value, true)
			cells = cells[1:]
		} else {
			write(column, 0, false)
		}
	}
}

// forPeople formats a number with thousands commas and two decimals. One that
// this would show as 0 gets more.
func forPeople(v float64, whole bool) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return "-"
	case wideint.MayBeRounded(v):
		return "≈" + semantic.Thousands(v, 0)
	case whole && isWhole(v):
		return semantic.Thousands(v, 0)
	case size > 0 && size < 0.005:
		return strconv.FormatFloat(v, 'g', 2, 64)
	}
	return semantic.Thousands(v, 2)
}

// aligned writes a grid as text. A column of whole numbers has no decimals.
func (p *printer) aligned(g grid) {
	const gap = 2
	margin := 0
	widths := make([]int, len(g.columns))
	fractional := make([]bool, len(g.columns))
	g.lines(func(label string, cells []analyzer.Cell, isTotal bool) {
		margin = max(margin, widthOf(label))
		for _, c := range cells {
			fractional[c.Column] = fractional[c.Column] || !isTotal && !isWhole(c.Value)
		}
	})
	g.lines(func(_ string, cells []analyzer.Cell, _ bool) {
		for _, c := range cells {
			widths[c.Column] = max(widths[c.Column], widthOf(forPeople(c.Value, !fractional[c.Column])))
		}
	})

	p.spaces(margin)
	for column, label := range g.columns {
		label = strings.TrimSpace(Printable(label))
		widths[column] = gap + max(widths[column], widthOf(label))
		p.right(label, widths[column])
	}
	p.line()
	inTotals := false
	g.lines(func(label string, cells []analyzer.Cell, isTotal bool) {
		if isTotal && !inTotals {
			p.line()
		}
		inTotals = isTotal
		p.left(Printable(label), margin)
		p.across(len(g.columns), cells, func(column int, value float64, exists bool) {
			if exists {
				p.right(forPeople(value, !fractional[column]), widths[column])
			} else {
				p.right("-", widths[column])
			}
		})
		p.line()
	})
}

func (p *printer) csvHeader(lead string, columns []string) {
	p.text(lead)
	for _, label := range columns {
		p.text("," + csvField(label))
	}
	p.line()
}

// csvLine writes a line of n columns. A cell that is missing or no number is left empty.
func (p *printer) csvLine(label string, n int, cells []analyzer.Cell) {
	p.text(csvField(label))
	p.across(n, cells, func(_ int, value float64, exists bool) {
		p.char(',')
		if exists && !math.IsNaN(value) {
			p.exact(value)
		}
	})
	p.line()
}
