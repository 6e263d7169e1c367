package efficiency

import (
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/trace"
)

// Workers says how many tasks a task runtime could have run at once.
type Workers struct {
	Count int `json:"count"`
	// Unit says what they are, in the plural.
	Unit string `json:"unit"`
}

// WorkersOf counts a runtime's threads. Where each task has a thread of its own, it counts
// the CPUs instead, or without those the most threads that exist at once.
func WorkersOf(r *run.Run) *Workers {
	threads := max(1, len(r.Judged))
	if cpus := r.Count(trace.CPU); cpus > 0 && cpus < threads {
		return &Workers{Count: cpus, Unit: "CPUs"}
	}
	var begins, ends []int64
	for _, thread := range r.Judged {
		if life := r.Threads[thread].Life(); life.Duration() > 0 {
			begins = append(begins, life.From)
			ends = append(ends, life.To)
		}
	}
	slices.Sort(begins)
	slices.Sort(ends)
	peak, ended := 0, 0
	for begun, begin := range begins {
		for ends[ended] <= begin {
			ended++
		}
		peak = max(peak, begun+1-ended)
	}
	const manyTimes = 4
	if peak > 0 && manyTimes*peak < len(begins) {
		return &Workers{Count: peak, Unit: "workers that exist at a time"}
	}
	return &Workers{Count: threads, Unit: "workers"}
}
