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
	OfDevices  bool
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
	if d := e.Devices; d != nil {
		add(0, "Parallel efficiency of the GPUs", d.Parallel)
		add(1, "Load balance", d.LoadBalance)
		add(1, "Communication", d.Communication)
		add(1, "Orchestration", d.Orchestration)
		for i := range lines {
			lines[i].OfDevices = true
		}
	}
	switch {
	case e.Parallel == nil:
	case e.Workers != nil:
		add(0, "Workers' time in tasks", e.Parallel)
	case e.OpenMP == nil && e.Offload == nil:
		add(0, "Parallel efficiency", e.Parallel)
		addParts(1, &e.Factors)
	default:
		name := "Parallel efficiency"
		if e.Offload != nil {
			name += " of the host"
		}
		add(0, name, e.Parallel)
		if e.MPI != nil {
			add(1, "MPI", e.MPI.Parallel)
			addParts(2, e.MPI)
		}
		if e.Offload != nil {
			add(1, "Device offload", e.Offload)
		}
	}
	if e.OpenMP != nil {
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
