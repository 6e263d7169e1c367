package analyzer

import (
	"cmp"
	"math"
	"slices"
)

// A Layout says how a table is arranged for reading. The zero Layout has the
// objects as rows and all columns in their own order.
type Layout struct {
	HideEmpty bool // drop the columns whose total is 0
	Sort      bool // order the columns by the total SortBy, largest first
	SortBy    Total
	Reverse   bool // reverse the columns, sorted or not
	Vertical  bool // then transpose, so that the objects are columns
}

// A Total is one of the lines that sum up each column, over the cells that exist.
type Total int

// The totals, in the order in which tables show them.
const (
	Sum Total = iota
	Average
	Maximum
	Minimum // the smallest value other than 0
	StDev
	AverageOverMaximum // NaN for a column without values

	// NumTotals is the length of an array indexed by Total.
	NumTotals = int(AverageOverMaximum) + 1
)

var totalNames = [NumTotals]string{"Total", "Average", "Maximum", "Minimum", "StDev", "Avg/Max"}

// String returns the label of the total's line.
func (t Total) String() string {
	if t < 0 || int(t) >= NumTotals {
		return "unknown total"
	}
	return totalNames[t]
}

// A Sheet is one plane of a table, arranged for reading.
type Sheet struct {
	Rows, Columns []Heading
	Totals        [][NumTotals]float64 // by column

	cells []Cell
	first []int // the position of each row's first cell, and the number of cells
}

// Row returns the cells that exist in a row, from left to right.
func (s *Sheet) Row(row int) []Cell { return s.cells[s.first[row]:s.first[row+1]] }

// At returns the value of a cell, and whether it exists.
func (s *Sheet) At(row, column int) (float64, bool) {
	cells := s.Row(row)
	i, found := slices.BinarySearchFunc(cells, column, func(c Cell, column int) int { return int(c.Column) - column })
	if !found {
		return 0, false
	}
	return cells[i].Value, true
}

// Sheet arranges the plane at a position in t.Planes. A position that t does
// not have gives a sheet without cells.
func (t *Table) Sheet(plane int, layout Layout) *Sheet {
	var cells []Cell
	if plane >= 0 && plane < len(t.Planes) {
		cells = t.Planes[plane].Cells
	}
	totals := sumUp(cells, len(t.Columns), func(c Cell) int32 { return c.Column })

	s := &Sheet{Rows: t.Rows, cells: make([]Cell, 0, len(cells))}
	position := slices.Repeat([]int32{-1}, len(t.Columns))
	for i, column := range layout.order(totals) {
		position[column] = int32(i)
		s.Columns = append(s.Columns, t.Columns[column])
		s.Totals = append(s.Totals, totals[column])
	}
	for _, c := range cells {
		c.Column = position[c.Column]
		if c.Column < 0 {
			continue
		}
		if layout.Vertical {
			c.Row, c.Column = c.Column, c.Row
		}
		s.cells = append(s.cells, c)
	}
	if layout.Vertical {
		s.Rows, s.Columns = s.Columns, s.Rows
		s.Totals = sumUp(cells, len(t.Rows), func(c Cell) int32 { return c.Row })
	}
	if layout.Vertical || layout.Sort || layout.Reverse {
		slices.SortFunc(s.cells, func(a, b Cell) int { return int(cmp.Or(a.Row-b.Row, a.Column-b.Column)) })
	}
	s.first = make([]int, len(s.Rows)+1)
	for _, c := range s.cells {
		s.first[c.Row+1]++
	}
	for row := range s.Rows {
		s.first[row+1] += s.first[row]
	}
	return s
}

// order returns the columns to show, given the totals of all.
func (l Layout) order(totals [][NumTotals]float64) (columns []int) {
	for column := range totals {
		if !l.HideEmpty || totals[column][Sum] != 0 {
			columns = append(columns, column)
		}
	}
	if l.Sort && l.SortBy >= 0 && int(l.SortBy) < NumTotals {
		slices.SortFunc(columns, func(a, b int) int {
			return cmp.Or(cmp.Compare(totals[b][l.SortBy], totals[a][l.SortBy]), b-a) // Ties are ordered as in Paraver.
		})
	}
	if l.Reverse {
		slices.Reverse(columns)
	}
	return columns
}

// sumUp returns the totals of n groups of cells.
func sumUp(cells []Cell, n int, group func(Cell) int32) [][NumTotals]float64 {
	totals := make([][NumTotals]float64, n)
	counts := make([]float64, n)
	squares := make([]float64, n)
	for _, c := range cells {
		i := group(c)
		v := c.Value
		t := &totals[i]
		t[Sum] += v
		squares[i] += float64(v * v)
		counts[i]++
		if counts[i] == 1 || v > t[Maximum] {
			t[Maximum] = v
		}
		if v != 0 && (t[Minimum] == 0 || v < t[Minimum]) {
			t[Minimum] = v
		}
	}
	for i, count := range counts {
		t := &totals[i]
		t[Average] = divide(t[Sum], count)
		// For nearly equal cells this is mostly rounding error, so the order of operations is Paraver's.
		deviations := squares[i] - float64(t[Average]*t[Average]*count)
		t[StDev] = math.Sqrt(divide(math.Abs(deviations), count))
		t[AverageOverMaximum] = t[Average] / t[Maximum]
	}
	return totals
}
