package study

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/base/hardware"
)

// hardwareWarnings says where recorded runs differ in more than their program, or did not have their cores for themselves.
func hardwareWarnings(runs []*Run) (warnings []string) {
	recorded := slices.DeleteFunc(slices.Clone(runs), func(r *Run) bool { return r.job == nil })
	differences := []struct {
		what string
		of   func(*Run) string
	}{
		{"unlike CPUs", func(r *Run) string { return r.CPU }},
		{"different MPI libraries", func(r *Run) string { return r.job.MPI }},
	}
	for _, d := range differences {
		known := slices.DeleteFunc(slices.Clone(recorded), func(r *Run) bool { return d.of(r) == "" })
		if i := slices.IndexFunc(known, func(r *Run) bool { return d.of(r) != d.of(known[0]) }); i >= 0 {
			a, b := known[0], known[i]
			warnings = append(warnings, fmt.Sprintf("The runs had %s: %s had %s, and %s had %s.", d.what, a.Name, d.of(a), b.Name, d.of(b)))
		}
	}

	const maxNamed = 3
	disturbed := slices.DeleteFunc(recorded, func(r *Run) bool { return len(hardware.Disturbances(r.job)) == 0 })
	for _, r := range disturbed[:min(len(disturbed), maxNamed)] {
		for _, text := range hardware.Disturbances(r.job) {
			warnings = append(warnings, r.Name+": "+text)
		}
	}
	if more := len(disturbed) - maxNamed; more > 0 {
		warnings = append(warnings, fmt.Sprintf("The hardware disturbed %s too; prvlens info tells how.", english.Plural(more, "more run", "")))
	}
	return warnings
}

// crowding continues a verdict on some runs, if the threads of any had to take turns on a core.
func crowding(runs []*Run) string {
	if !slices.ContainsFunc(runs, func(r *Run) bool { return hardware.SharesCores(r.job) }) {
		return ""
	}
	return " " + diagnosis.SharedCores
}
