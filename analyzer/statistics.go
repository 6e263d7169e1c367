package analyzer

import (
	"fmt"
	"math"
	"strings"
)

// A Statistic is a way to reduce what falls in a cell to one number.
type Statistic struct {
	Name string // as cfg files spell it
	Help string
	// Messages says that it counts messages, and has their partners as columns.
	Messages bool
}

// Statistics lists the statistics of a table.
func Statistics() []Statistic {
	list := make([]Statistic, len(statistics))
	for i, s := range statistics {
		list[i] = Statistic{Name: s.name, Help: s.help, Messages: s.input.isMessages()}
	}
	return list
}

// LookupStatistic finds a statistic by name, whatever the case and the spaces.
func LookupStatistic(name string) (Statistic, bool) {
	for _, s := range Statistics() {
		if strings.EqualFold(strings.ReplaceAll(s.Name, " ", ""), strings.Join(strings.Fields(name), "")) {
			return s, true
		}
	}
	return Statistic{}, false
}

func findStatistic(name string) (*statistic, error) {
	found, _ := LookupStatistic(name)
	for i := range statistics {
		if statistics[i].name == found.Name {
			return &statistics[i], nil
		}
	}
	return nil, fmt.Errorf("unknown statistic %q", name)
}

// A statistic gathers a batch of pieces at a time into the sums of their
// cells, and at the end of the row makes each cell's value from those.
type statistic struct {
	name, help string
	input      input
	unit       string
	gather     func(cells []tally, pieces []piece, u *units)
	value      func(cell, row sums, u *units) float64
}

// An input is what a statistic is computed from.
type input int

const (
	// controlTime statistics come out the same however the data window cuts the
	// row, so it is not evaluated.
	controlTime input = iota
	// dataEdges statistics count the pieces, and do not look at their values.
	dataEdges
	dataPieces
	sends
	receives
)

func (i input) isMessages() bool { return i == sends || i == receives }

// addsSubtotals reports whether the statistic sums only whole numbers, so that
// the order of its additions cannot change a digit.
func (i input) addsSubtotals() bool { return i == controlTime || i == dataEdges }

// timeUnit stands for the control window's unit of time.
const timeUnit = "time"

// units converts the lengths of pieces.
type units struct {
	control, data conversion
	span          float64 // the length of the time range
}

var statistics = []statistic{
	{"Time", "Time spent in the cell.", controlTime, timeUnit, addTime, asTime},
	{"% Time", "Share of the time that the row spends in all its cells.", controlTime, "%", addTime, shareOfRow},
	{"% Time Not Zero", "The same, leaving out the time at a control value of 0.", controlTime, "%", addBusyTime, shareOfRow},
	{"% Window Time", "Share of the whole time range.", controlTime, "%", addTime, shareOfSpan},
	{"# Bursts", "Number of bursts.", dataEdges, "", addOne, total},
	{"% # Bursts", "Share of the bursts in all the row's cells.", dataEdges, "%", addOne, shareOfRow},
	{"Integral", "Sum of the magnitude of each value times its duration.", dataPieces, "", addArea, total},
	{"Average value", "Mean of the values, weighted by time.", dataPieces, "", addWeighted, mean},
	{"Maximum", "Largest value.", dataPieces, "", keepLargest, total},
	{"Minimum", "Smallest value.", dataPieces, "", keepSmallest, total},
	{"Average Burst Time", "Mean duration of a burst.", dataEdges, timeUnit, addTime, meanTime},
	{"Stdev Burst Time", "Standard deviation of the duration of a burst.", dataPieces, timeUnit, addSquares, deviation},
	{"Average per Burst", "Mean of the values, each burst counting once.", dataPieces, "", addValue, mean},
	{"Average value != 0", "Mean of the values other than 0, weighted by time.", dataPieces, "", addWeightedNotZero, mean},
	{"Average per Burst != 0", "Mean of the values other than 0, each burst counting once.", dataPieces, "", addValueNotZero, mean},
	{"# Bursts != 0", "Number of bursts with a value other than 0.", dataPieces, "", addValueNotZero, weight},
	{"Sum bursts", "Sum of the values.", dataPieces, "", addValue, total},

	{"#Sends", "Number of messages sent to the partner.", sends, "", addOne, total},
	{"#Receives", "Number of messages received from the partner.", receives, "", addOne, total},
	{"Bytes sent", "Bytes sent to the partner.", sends, "bytes", addValue, total},
	{"Bytes received", "Bytes received from the partner.", receives, "bytes", addValue, total},
	{"Average bytes sent", "Mean size of the messages sent.", sends, "bytes", addValue, mean},
	{"Average bytes received", "Mean size of the messages received.", receives, "bytes", addValue, mean},
	{"Minimum bytes sent", "Size of the smallest message sent.", sends, "bytes", keepSmallest, total},
	{"Minimum bytes received", "Size of the smallest message received.", receives, "bytes", keepSmallest, total},
	{"Maximum bytes sent", "Size of the largest message sent.", sends, "bytes", keepLargest, total},
	{"Maximum bytes received", "Size of the largest message received.", receives, "bytes", keepLargest, total},
}

// Products below are converted to float64 so that no compiler fuses them with
// the addition, which would change the last digit on some processors.

func addOne(cells []tally, pieces []piece, _ *units) {
	for _, p := range pieces {
		cells[p.cell].sum += p.count
	}
}

func addTime(cells []tally, pieces []piece, _ *units) {
	for _, p := range pieces {
		c := &cells[p.cell]
		c.sum += p.length
		c.weight += p.count
	}
}

func addBusyTime(cells []tally, pieces []piece, _ *units) {
	for _, p := range pieces {
		if p.value != 0 {
			cells[p.cell].sum += p.length
		}
	}
}

func addValue(cells []tally, pieces []piece, _ *units) {
	for _, p := range pieces {
		c := &cells[p.cell]
		c.sum += p.value
		c.weight++
	}
}

func addValueNotZero(cells []tally, pieces []piece, _ *units) {
	for _, p := range pieces {
		if p.value != 0 {
			c := &cells[p.cell]
			c.sum += p.value
			c.weight++
		}
	}
}

func addArea(cells []tally, pieces []piece, u *units) {
	for _, p := range pieces {
		cells[p.cell].sum += float64(u.data.of(p.length) * math.Abs(p.value))
	}
}

func addWeighted(cells []tally, pieces []piece, _ *units) {
	for _, p := range pieces {
		c := &cells[p.cell]
		c.sum += float64(p.value * p.length)
		c.weight += p.length
	}
}

func addWeightedNotZero(cells []tally, pieces []piece, _ *units) {
	for _, p := range pieces {
		if p.value != 0 {
			c := &cells[p.cell]
			c.sum += float64(p.value * p.length)
			c.weight += p.length
		}
	}
}

func addSquares(cells []tally, pieces []piece, u *units) {
	for _, p := range pieces {
		c := &cells[p.cell]
		t := u.control.of(p.length)
		c.sum += p.length
		c.squares += float64(t * t)
		c.weight++
	}
}

func keepLargest(cells []tally, pieces []piece, _ *units) {
	for _, p := range pieces {
		if c := &cells[p.cell]; c.weight == 0 || p.value > c.sum {
			c.sum = p.value
			c.weight = 1
		}
	}
}

func keepSmallest(cells []tally, pieces []piece, _ *units) {
	for _, p := range pieces {
		if c := &cells[p.cell]; c.weight == 0 || p.value < c.sum {
			c.sum = p.value
			c.weight = 1
		}
	}
}

func total(c, _ sums, _ *units) float64        { return c.sum }
func weight(c, _ sums, _ *units) float64       { return c.weight }
func mean(c, _ sums, _ *units) float64         { return divide(c.sum, c.weight) }
func asTime(c, _ sums, u *units) float64       { return u.control.of(c.sum) }
func meanTime(c, _ sums, u *units) float64     { return divide(u.control.of(c.sum), c.weight) }
func shareOfRow(c, row sums, _ *units) float64 { return divide(100*c.sum, row.sum) }
func shareOfSpan(c, _ sums, u *units) float64  { return divide(100*c.sum, u.span) }

func deviation(c, row sums, u *units) float64 {
	mean := meanTime(c, row, u)
	return math.Sqrt(math.Abs(divide(c.squares, c.weight) - float64(mean*mean)))
}

// divide returns a / b, or 0 if b is 0.
func divide(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
