package chart

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/duration"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
)

// This file has what differs for a view of the kind [view.Totals], whose rows are values
// and whose columns each have their own unit.

func (c *Chart) isTotals() bool { return c.View.Kind == view.Totals }

// totalsLabel returns the heading of a column.
func (c *Chart) totalsLabel(column int) string {
	name := c.Sheet.Columns[column].Label
	if name == view.TotalTime && view.IsStacked(&c.View.Window) {
		return "Own time"
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

// totalsText writes a number of a column, with its unit.
func (c *Chart) totalsText(column int, value float64) string {
	switch c.Sheet.Columns[column].Label {
	case view.TotalShare:
		return fmt.Sprintf("%.1f%%", value)
	case view.TotalCount:
		return semantic.Thousands(value, 0)
	case view.TotalBytes:
		return humanize.Bytes(uint64(math.Round(value)))
	case view.TotalBandwidth:
		return humanize.Bytes(uint64(math.Round(value))) + "/s"
	}
	ns := value * float64(c.View.Window.TimeUnit())
	return duration.In(ns, duration.FittingUnit(ns))
}

// addsUp reports whether the sum of a column means something.
func (c *Chart) addsUp(column int) bool {
	switch c.Sheet.Columns[column].Label {
	case view.TotalTime, view.TotalShare, view.TotalCount, view.TotalBytes:
		return true
	}
	return false
}

// burstsOfValues limits a timeline to the values of some rows.
func (c *Chart) burstsOfValues(v view.View, cells image.Rectangle) view.View {
	split := c.View.Splitter(c.info)
	var numbers, types []float64
	for position := cells.Min.Y; position < cells.Max.Y; position++ {
		number, eventType := split(c.Row(position).Low)
		numbers = append(numbers, number)
		types = append(types, float64(eventType))
	}
	// Another type may have the same number for another name.
	if v.Window.Derived == nil && !slices.Contains(types, 0) {
		v.Window.Filter.Type = filter.Test{Op: filter.Equal, Values: slices.Compact(slices.Sorted(slices.Values(types)))}
	}
	v.Window.Top = append(slices.Clip(v.Window.Top), semantic.Call{Name: "Is Equal", Params: [][]float64{numbers}})
	// A brief kernel would fill no pixel.
	v.Style.TimeMode = timeline.Maximum
	v.Style.RowMode = timeline.Maximum
	return v
}
