package export

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/trace"
)

// Table writes every plane of a table, each with its totals.
func Table(out io.Writer, format Format, name string, t *analyzer.Table, layout analyzer.Layout) error {
	if format != JSON {
		if err := checkSize(t, t.Planes, layout); err != nil {
			return err
		}
	}
	p := &printer{out: out}
	switch format {
	case CSV:
		p.tableCSV(t, layout)
	case JSON:
		p.tableJSON(name, t, layout)
	default:
		p.tableText(name, t, layout)
	}
	return p.flush()
}

// maxCells keeps a slip in a delta from filling the disk with empty cells.
const maxCells = 2e9

// checkSize refuses planes that are too large to write with all their cells.
func checkSize(t *analyzer.Table, planes []analyzer.Plane, layout analyzer.Layout) error {
	var cells float64
	for _, plane := range planes {
		columns := len(t.Columns)
		if layout.HideEmpty {
			columns = min(columns, len(plane.Cells))
		}
		cells += float64(columns) * float64(len(t.Rows))
	}
	if cells > maxCells {
		return fmt.Errorf("the table has %s cells, and at most %s are written; choose a larger delta or fewer objects, or JSON, which lists only those with data",
			forPeople(cells, true), forPeople(maxCells, true))
	}
	return nil
}

func is3D(t *analyzer.Table) bool { return t.PlaneBins.Count > 0 }

func (p *printer) tableText(name string, t *analyzer.Table, layout analyzer.Layout) {
	statistic := t.Statistic
	if t.Unit != "" && t.Unit != "%" {
		statistic += " in " + t.Unit
	}
	p.title(name, statistic, t.Range, t.TraceUnit)
	empty := true
	for i, plane := range t.Planes {
		sheet := t.Sheet(i, layout)
		if len(plane.Cells) == 0 || len(sheet.Rows) == 0 || len(sheet.Columns) == 0 || p.err != nil {
			continue
		}
		empty = false
		p.line()
		if is3D(t) {
			p.text(Printable(plane.Label))
			p.line()
		}
		p.aligned(sheetGrid(sheet))
	}
	if empty {
		p.text("The table is empty.")
		p.line()
	}
}

func (p *printer) title(name, what string, r analyzer.Range, unit trace.Unit) {
	if name != "" {
		p.text(Printable(name) + ": ")
	}
	from, to := forPeople(float64(r.From), true), forPeople(float64(r.To), true)
	p.text(fmt.Sprintf("%s, from %s to %s %v", what, from, to, unit))
	p.line()
}

// tableCSV writes one header for all planes, which a first column tells apart.
func (p *printer) tableCSV(t *analyzer.Table, layout analyzer.Layout) {
	lead := "object"
	if layout.Vertical {
		lead = "column"
	}
	if is3D(t) {
		lead = "plane," + lead
	}
	columns := sharedColumns(t, layout)
	position := make(map[int64]int32, len(columns))
	for i, h := range columns {
		position[h.Index] = int32(i)
	}
	p.csvHeader(lead, labelsOf(columns))
	var moved []analyzer.Cell
	for i := 0; i < len(t.Planes) && p.err == nil; i++ {
		sheet := t.Sheet(i, layout)
		sheetGrid(sheet).lines(func(label string, cells []analyzer.Cell, _ bool) {
			if is3D(t) {
				p.text(csvField(t.Planes[i].Label) + ",")
				moved = moved[:0]
				for _, c := range cells {
					moved = append(moved, analyzer.Cell{Column: position[sheet.Columns[c.Column].Index], Value: c.Value})
				}
				slices.SortFunc(moved, func(a, b analyzer.Cell) int { return cmp.Compare(a.Column, b.Column) })
				cells = moved
			}
			p.csvLine(label, len(columns), cells)
		})
	}
}

// sharedColumns returns the columns that any plane shows. Several planes may
// sort them differently, and so get their natural order.
func sharedColumns(t *analyzer.Table, layout analyzer.Layout) []analyzer.Heading {
	if len(t.Planes) <= 1 || layout.Vertical {
		return t.Sheet(0, layout).Columns
	}
	shown := map[int64]bool{}
	for i := range t.Planes {
		for _, h := range t.Sheet(i, layout).Columns {
			shown[h.Index] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(t.Columns), func(h analyzer.Heading) bool { return !shown[h.Index] })
}

var totalKeys = [analyzer.NumTotals]string{"total", "average", "maximum", "minimum", "stdev", "avg_max"}

// tableJSON lists only the cells that exist, as [row, column, value].
func (p *printer) tableJSON(name string, t *analyzer.Table, layout analyzer.Layout) {
	p.jsonHead(name, t.Level, t.Range, t.TraceUnit)
	p.text(`,"statistic":` + jsonString(t.Statistic) + `,"unit":` + jsonString(t.Unit) + `,"planes":`)
	p.jsonList(len(t.Planes), func(i int) {
		if p.err != nil {
			return
		}
		sheet := t.Sheet(i, layout)
		p.line()
		p.text(`{"label":` + jsonString(t.Planes[i].Label) + `,"rows":`)
		p.jsonLabels(sheet.Rows)
		p.text(`,"columns":`)
		p.jsonLabels(sheet.Columns)
		if bins := sheet.Columns; !t.Partners {
			if layout.Vertical {
				bins = sheet.Rows
			}
			p.text(`,"lower_limits":`)
			p.jsonLowerLimits(bins)
		}
		p.text(`,"cells":`)
		p.jsonCells(sheet)
		p.text(`,"totals":{`)
		for total, key := range totalKeys {
			if total > 0 {
				p.char(',')
			}
			p.text(`"` + key + `":`)
			p.jsonList(len(sheet.Totals), func(column int) { p.jsonNumber(sheet.Totals[column][total]) })
		}
		p.text("}}")
	})
	p.char('}')
	p.line()
}

// jsonHead opens an object with the keys that all results have.
func (p *printer) jsonHead(name string, level trace.Level, r analyzer.Range, unit trace.Unit) {
	p.text(fmt.Sprintf(`{"name":%s,"level":"%v","begin_ns":%d,"end_ns":%d`, jsonString(name), level, r.From*int64(unit), r.To*int64(unit)))
}

func (p *printer) jsonLabels(headings []analyzer.Heading) {
	p.jsonList(len(headings), func(i int) { p.text(jsonString(headings[i].Label)) })
}

func (p *printer) jsonLowerLimits(bins []analyzer.Heading) {
	p.jsonList(len(bins), func(i int) {
		if exact := bins[i].Exact; exact != nil {
			p.int(exact.Number)
		} else {
			p.jsonNumber(bins[i].Low)
		}
	})
}

func (p *printer) jsonCells(sheet *analyzer.Sheet) {
	p.char('[')
	first := true
	for row := range sheet.Rows {
		for i, c := range sheet.Row(row) {
			if !first {
				p.char(',')
			}
			first = false
			if i == 0 {
				p.line()
			}
			p.char('[')
			p.int(int64(c.Row))
			p.char(',')
			p.int(int64(c.Column))
			p.char(',')
			p.jsonNumber(c.Value)
			p.char(']')
		}
	}
	p.char(']')
}
