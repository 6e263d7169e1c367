// Package analyzer turns bursts into numbers.
//
// [Tabulate] is Paraver's 2-D and 3-D analyzer. It cuts each row at every burst
// edge of up to three windows. The control window's value chooses the column of
// each piece, the plane window's value chooses its plane, and a statistic
// reduces the pieces of a cell to one number. Message statistics have the
// partner of each message as the column instead.
//
// [Summarize] is the 1-D analyzer: a few measures of each row, and formulas
// over them.
//
// A table holds only the cells that received something, so its cost follows the
// data and not the scale. Rows are computed in parallel, but each by one
// goroutine in time order, so results do not depend on the number of cores.
// Questions and answers are plain values that give no access to the trace.
package analyzer

import (
	"fmt"
	"math"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Spec describes a table.
type Spec struct {
	// Control gives the rows, the columns and the unit of time.
	Control *semantic.Window
	// Data is the window that is measured; nil means the control window.
	Data *semantic.Window
	// Plane divides the table into planes; nil makes a 2-D table.
	Plane *semantic.Window

	// Statistic is the name of one of [Statistics].
	Statistic string

	Columns, Planes Scale

	// Rows lists objects of the control window's level; none means all.
	Rows  []int
	Range Range

	// ShortLabels cuts what stands in brackets from the labels of event values.
	ShortLabels bool
}

// A Range is a stretch of time in the trace's unit. The zero Range is the whole
// trace.
type Range struct {
	From, To int64 // a To of 0 means the end of the trace

	// A cfg file gives times as fractions of the trace, which fall between its
	// ticks. The range then starts Late after From and stops Early before To,
	// each by less than one tick.
	Late, Early float64
}

// RangeOf returns the range between two times that need not be whole.
func RangeOf(from, to float64) Range {
	first, last := math.Floor(from), math.Ceil(to)
	return Range{From: int64(first), To: int64(last), Late: from - first, Early: last - to}
}

// within returns the part of r that a trace covers.
func (r Range) within(info *trace.Info) (Range, error) {
	if r.To == 0 || r.To > info.End {
		r.To, r.Early = info.End, 0
	}
	if r.From < 0 {
		r.From, r.Late = 0, 0
	}
	if !(r.length() > 0) {
		return r, fmt.Errorf("the time range from %d to %d %v is empty", r.From, r.To, info.Unit)
	}
	return r, nil
}

func (r Range) length() float64 { return float64(r.To-r.From) - r.Late - r.Early }

// overlap returns the length of the part of an interval that lies in the range.
// It is not positive if there is none.
func (r *Range) overlap(begin, end int64) float64 {
	if begin > r.From && end < r.To {
		return float64(end - begin)
	}
	length := float64(min(end, r.To) - max(begin, r.From))
	if begin <= r.From {
		length -= r.Late
	}
	if end >= r.To {
		length -= r.Early
	}
	return length
}

// holds reports whether a time lies in the range, both ends included.
func (r *Range) holds(t int64) bool {
	return (t > r.From || t == r.From && r.Late == 0) && (t < r.To || t == r.To && r.Early == 0)
}

// A conversion is a [trace.Conversion] for lengths that need not be whole.
type conversion struct{ times, over float64 } // one of them is 1

func convert(from, to trace.Unit) conversion {
	return conversion{times: float64(max(1, from/to)), over: float64(max(1, to/from))}
}

func (c conversion) of(length float64) float64 { return length * c.times / c.over }

// chooseRows checks a list of rows, and makes one of all rows from an empty one.
func chooseRows(info *trace.Info, level trace.Level, rows []int) ([]int, error) {
	count := info.Count(level)
	if len(rows) == 0 {
		rows = make([]int, count)
		for i := range rows {
			rows[i] = i
		}
	}
	for _, row := range rows {
		if row < 0 || row >= count {
			return nil, fmt.Errorf("the trace has no %v %d: it has %d", level, row+1, count)
		}
	}
	return rows, nil
}
