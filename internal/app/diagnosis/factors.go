package diagnosis

import (
	"fmt"

	"github.com/prvlens/prvlens/internal/app/diagnosis/efficiency"
)

// A Factor is a line of the table of efficiencies.
type Factor struct {
	Depth      int
	Name, Text string
	Value      *float64 // nil unless it is a known efficiency
}

// Factors lists the efficiencies, each before those whose product it is. It has none if they mean nothing.
func (r *Report) Factors() []Factor {
	var lines []Factor
	add := func(depth int, name string, value *float64) {
		lines = append(lines, Factor{Depth: depth, Name: name, Text: Percentage(value), Value: value})
	}
	addParts := func(depth int, f *efficiency.Factors) {
		add(depth, "Load balance", f.LoadBalance)
		add(depth, "Communication", f.Communication)
		add(depth+1, "Serialisation", f.Serialisation)
		add(depth+1, "Transfer", f.Transfer)
	}
	e := r.Efficiency
	switch {
	case e.Parallel == nil:
	case e.Workers != nil:
		add(0, "Workers' time in tasks", e.Parallel)
	case e.OpenMP == nil:
		add(0, "Parallel efficiency", e.Parallel)
		addParts(1, &e.Factors)
	default:
		add(0, "Parallel efficiency", e.Parallel)
		if e.MPI != nil {
			add(1, "MPI", e.MPI.Parallel)
			addParts(2, e.MPI)
		}
		add(1, "OpenMP", e.OpenMP.Parallel)
		add(2, "Parallel regions", e.OpenMP.Region)
		add(2, "Serial code", e.OpenMP.Serial)
		add(0, "Useful inside regions", e.OpenMP.InRegions)
	}
	if e.IPC != nil && e.GHz != nil {
		lines = append(lines, Factor{Name: "IPC", Text: fmt.Sprintf("%.2f", *e.IPC)})
		lines = append(lines, Factor{Name: "Frequency", Text: fmt.Sprintf("%.2f GHz", *e.GHz)})
	}
	return lines
}
