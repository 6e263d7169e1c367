package export

import (
	"io"

	"github.com/prvlens/prvlens/analyzer"
)

// Summary writes a result of the 1-D analyzer.
func Summary(out io.Writer, format Format, name string, s *analyzer.Summary) error {
	return writeSummary(out, format, name, s, "object", "by "+s.Level.String())
}

// Totals writes a summary whose rows are the values of a window, such as kernels.
func Totals(out io.Writer, format Format, name string, s *analyzer.Summary) error {
	return writeSummary(out, format, name, s, "name", "over all rows")
}

// writeSummary names the rows under a key in CSV and JSON, and says what they are in the title of a text.
func writeSummary(out io.Writer, format Format, name string, s *analyzer.Summary, key, what string) error {
	p := &printer{out: out}
	g := grid{lines: func(visit func(string, []analyzer.Cell, bool)) {
		cells := make([]analyzer.Cell, len(s.Columns))
		for row, values := range s.Values {
			for column, value := range values {
				cells[column] = analyzer.Cell{Column: int32(column), Value: value}
			}
			visit(s.Rows[row].Label, cells, false)
		}
	}}
	for _, column := range s.Columns {
		if format == Text && column.Unit != "" && column.Unit != "bytes" {
			column.Name += " (" + column.Unit + ")"
		}
		g.columns = append(g.columns, column.Name)
	}
	switch format {
	case CSV:
		p.csvHeader(key, g.columns)
		g.lines(func(label string, cells []analyzer.Cell, _ bool) { p.csvLine(label, len(cells), cells) })
	case JSON:
		p.summaryJSON(name, key, s)
	default:
		p.title(name, what, s.Range, s.TraceUnit)
		p.line()
		p.aligned(g)
	}
	return p.flush()
}

func (p *printer) summaryJSON(name, key string, s *analyzer.Summary) {
	p.jsonHead(name, s.Level, s.Range, s.TraceUnit)
	p.text(`,"columns":`)
	p.jsonList(len(s.Columns), func(i int) { p.text(jsonString(s.Columns[i].Name)) })
	p.text(`,"units":`)
	p.jsonList(len(s.Columns), func(i int) { p.text(jsonString(s.Columns[i].Unit)) })
	p.text(`,"rows":`)
	p.jsonList(len(s.Rows), func(row int) {
		p.line()
		p.text(`{"` + key + `":` + jsonString(s.Rows[row].Label) + `,"values":`)
		p.jsonList(len(s.Columns), func(column int) { p.jsonNumber(s.Values[row][column]) })
		p.char('}')
	})
	p.char('}')
	p.line()
}
