package analyzer

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Table is the result of the 2-D or 3-D analyzer. [Table.Sheet] lays out one
// of its planes for reading.
type Table struct {
	Statistic string
	Unit      string // of the cells: a unit of time, "%", "bytes" or none

	Level     trace.Level // of the rows
	Range     Range
	TraceUnit trace.Unit // of the range

	// Columns lists every column, unless the scale has more than 250,000. It
	// then lists those with a cell, and is shorter than ColumnBins.Count.
	Rows, Columns []Heading
	// Partners says that the columns are objects like the rows.
	Partners bool

	// Planes lists the planes that have a cell, ascending. A 2-D table always has
	// one, without a label, and a PlaneBins.Count of 0.
	Planes []Plane

	ColumnBins, PlaneBins Bins
}

const maxListedColumns = 250_000

// maxCells and maxInRow keep a slip in a delta from exhausting the memory.
const maxCells = 20_000_000

// maxInRow is also the most columns, and the most planes, with data. Tests lower it.
var maxInRow = 1_000_000

func tooLarge(limit int, what string) error {
	return fmt.Errorf("the table has more than %s %s; choose a larger delta, or fewer objects", semantic.Thousands(float64(limit), 0), what)
}

// A Plane holds the cells that received something, by row and then by column.
// Such a cell counts in the totals even if its value is 0, and no other does.
type Plane struct {
	Heading
	Cells []Cell
}

// A Cell is a value with its position in the lists of rows and columns.
type Cell struct {
	Row, Column int32
	Value       float64
}

// PlaneAt returns the position of the plane that holds a value of the plane
// window, or 0 if that plane has no cells.
func (t *Table) PlaneAt(value float64) int {
	if t.PlaneBins.Count == 0 {
		return 0
	}
	if t.PlaneBins.PerValue {
		return max(0, slices.IndexFunc(t.Planes, func(p Plane) bool { return p.Low == value }))
	}
	index := t.PlaneBins.index(value)
	// A plane's lower limit may have been rounded down on its way through a file.
	if near := t.PlaneBins.index(value + t.PlaneBins.Delta*1e-6); near >= 0 {
		index = near
	}
	return max(0, slices.IndexFunc(t.Planes, func(p Plane) bool { return p.Index == index }))
}

// assemble makes the table from the cells of each row.
func (j *job) assemble(ctx context.Context, rows [][]finished) (*Table, error) {
	var columnValues, planeValues []Heading
	if n, ok := j.control.(*numbered); ok {
		columnValues, j.columns = n.arrange(rows, j.columns, columnOf)
	}
	if n, ok := j.sources.Plane.(*numbered); ok {
		planeValues, j.planes = n.arrange(rows, j.planes, planeOf)
	}
	level := j.control.Level()
	t := &Table{
		Statistic: j.statistic.name, Unit: j.statistic.unit,
		Level: level, Range: j.span, TraceUnit: j.info.Unit,
		Rows: objectHeadings(j.info, level, j.rows), Columns: columnValues, Partners: j.records != nil,
		ColumnBins: j.columns, PlaneBins: j.planes,
	}
	if t.Unit == timeUnit {
		t.Unit = j.control.Unit().String()
	}

	columns := j.listColumns(rows)
	if len(columns) > maxInRow && !t.Partners {
		return nil, tooLarge(maxInRow, "columns with data")
	}
	if !j.columns.PerValue {
		var err error
		t.Columns, err = j.columnHeadings(ctx, columns)
		if err != nil {
			return nil, err
		}
	}
	planes, err := j.cellsByPlane(ctx, rows, columns)
	if err != nil {
		return nil, err
	}
	if j.planes.Count == 0 {
		t.Planes = []Plane{{Cells: planes[0]}}
		return t, nil
	}
	label := labelsOf(j.sources.Plane)
	for _, index := range slices.Sorted(maps.Keys(planes)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		plane := Plane{Cells: planes[index]}
		if j.planes.PerValue {
			plane.Heading = planeValues[index]
		} else {
			plane.Heading = j.planes.heading(index, label)
		}
		t.Planes = append(t.Planes, plane)
	}
	return t, nil
}

// columnHeadings returns the headings of some bins, or of the partners of messages.
func (j *job) columnHeadings(ctx context.Context, columns []int64) ([]Heading, error) {
	label := labelsOf(j.control)
	headings := make([]Heading, len(columns))
	for i, index := range columns {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if j.records != nil {
			headings[i] = Heading{Label: j.info.Name(j.control.Level(), int(index)), Index: index}
		} else {
			headings[i] = j.columns.heading(index, label)
		}
	}
	return headings, nil
}

// cellsByPlane moves the cells of the rows into planes, given the columns that are listed.
func (j *job) cellsByPlane(ctx context.Context, rows [][]finished, columns []int64) (map[int64][]Cell, error) {
	listsAll := int64(len(columns)) == j.columns.Count
	planes := map[int64][]Cell{}
	for row, cells := range rows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for len(cells) > 0 {
			index := cells[0].plane
			plane := planes[index]
			for ; len(cells) > 0 && cells[0].plane == index; cells = cells[1:] {
				column := int(cells[0].column)
				if !listsAll {
					column, _ = slices.BinarySearch(columns, cells[0].column)
				}
				plane = append(plane, Cell{Row: int32(row), Column: int32(column), Value: cells[0].value})
			}
			planes[index] = plane
		}
		rows[row] = nil // The table may fill much of the memory.
		if len(planes) > maxInRow {
			return nil, tooLarge(maxInRow, "planes with data")
		}
	}
	return planes, nil
}

// listColumns returns the bins that the table lists, ascending.
func (j *job) listColumns(rows [][]finished) (columns []int64) {
	if j.columns.Count <= maxListedColumns {
		for index := range j.columns.Count {
			columns = append(columns, index)
		}
		return columns
	}
	for _, cells := range rows {
		for _, c := range cells {
			columns = append(columns, c.column)
		}
		if len(columns) > 4*maxInRow && j.records == nil {
			slices.Sort(columns)
			columns = slices.Compact(columns)
			if len(columns) > maxInRow {
				break // The caller refuses the table.
			}
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}
