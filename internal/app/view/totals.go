package view

import (
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// The columns of a view of the kind [Totals]. Scripts rely on these names.
const (
	TotalTime     = "time"
	TotalShare    = "share" // of the time of all values, in percent
	TotalCount    = "count"
	TotalMean     = "mean"
	TotalShortest = "shortest"
	TotalLongest  = "longest"

	// A view with a data window has these two. That window gives the bytes of each burst as it begins.
	TotalBytes     = "bytes"
	TotalBandwidth = "bandwidth" // in bytes per second
)

// IsStacked reports whether a window has the innermost of a thread's nested slices. Each is then in pieces between those inside it.
func IsStacked(w *semantic.Window) bool {
	return w.Level == trace.Thread && w.Composes[trace.Thread].Name == "Stacked Val"
}

// asTotals returns the table that sums up each value of a timeline.
func asTotals(timeline View) View {
	v := timeline.As(Totals)
	v.Table.ShortLabels = false
	return v
}
