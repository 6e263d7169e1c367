package study

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/efficiency"
)

// A Summary is what one Cube profile says of its run. It has no times of events,
// so it cannot say who waits for whom. Scripts rely on the JSON keys.
type Summary struct {
	Verdict    string             `json:"verdict"`
	Seconds    float64            `json:"to_seconds"`
	Efficiency *efficiency.Result `json:"efficiency"`
	Notes      []string           `json:"notes"`

	waits map[string]float64
}

// Summary returns that of a run. A trace keeps the verdict of its diagnosis.
func (r *Run) Summary() *Summary {
	s := &Summary{Seconds: r.Seconds, Efficiency: r.Efficiency, waits: r.waits}
	if r.verdict != "" {
		s.Verdict = r.verdict
		return s
	}
	s.Notes = []string{"A profile sums over the whole run, with its start-up. Serialisation, transfer and the causes of waiting need a trace."}
	e := r.Efficiency
	if e.Parallel == nil {
		s.Verdict = "The profile shows no computation."
		return s
	}
	s.Verdict = fmt.Sprintf("Over %s, threads compute %s of the time.", seconds(r.Seconds), diagnosis.Percentage(e.Parallel))
	switch {
	case *e.Parallel >= diagnosis.Attention:
	case *e.LoadBalance < *e.Communication:
		s.Verdict += fmt.Sprintf(" The work is uneven: the mean thread computes %s as long as the busiest.", diagnosis.Percentage(e.LoadBalance))
	default:
		s.Verdict += fmt.Sprintf(" Even the busiest computes only %s of it.", diagnosis.Percentage(e.Communication))
	}
	return s
}

func (s *Summary) factors() []diagnosis.Factor {
	return (&diagnosis.Report{Efficiency: s.Efficiency}).Factors()
}

// Sections returns the summary as text.
func (s *Summary) Sections() []diagnosis.Section {
	factors := diagnosis.Section{Title: diagnosis.EfficiencyTitle}
	for _, f := range s.factors() {
		factors.Lines = append(factors.Lines, []string{fmt.Sprintf("%*s%s", 2*f.Depth, "", f.Name), f.Text})
	}
	waits := diagnosis.Section{Title: "Waiting, for the mean thread"}
	names := slices.SortedFunc(maps.Keys(s.waits), func(a, b string) int { return cmp.Or(cmp.Compare(s.waits[b], s.waits[a]), cmp.Compare(a, b)) })
	for _, name := range names {
		if s.waits[name] >= minShare*s.Seconds {
			waits.Lines = append(waits.Lines, []string{name, seconds(s.waits[name])})
		}
	}
	return diagnosis.Filled(factors, waits, diagnosis.Section{Title: "Notes", Lines: [][]string{s.Notes}})
}

// Records has the efficiencies, in the columns of a trace's diagnosis.
func (s *Summary) Records() [][]string {
	return append([][]string{diagnosis.RecordHeader}, diagnosis.EfficiencyRecords(s.Efficiency)...)
}
