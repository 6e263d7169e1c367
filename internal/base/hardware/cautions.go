package hardware

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/base/duration"
	"github.com/prvlens/prvlens/internal/base/numberset"
	"github.com/prvlens/prvlens/trace"
)

// Disturbances says, in sentences, what may have made a job slower than its program is.
func Disturbances(job *trace.Job) (cautions []string) {
	hosts := hostsOf(job)
	onHosts := func(describe func(*host) string) {
		var found []string
		for _, h := range hosts {
			if text := describe(h); text != "" {
				found = append(found, text)
			}
		}
		switch {
		case len(found) == 1:
			cautions = append(cautions, found[0]+".")
		case len(found) > 1:
			cautions = append(cautions, fmt.Sprintf("%s, and likewise on %s.", found[0], english.Plural(len(found)-1, "other node", "")))
		}
	}
	onHosts((*host).crowding)
	onHosts((*host).otherLoad)
	if models := modelsOf(job); len(models) > 1 {
		cautions = append(cautions, fmt.Sprintf("The ranks ran on unlike CPUs: %s.", CPUs(job)))
	}
	return cautions
}

// Cautions has a job's disturbances, and says so if its clocks make waits uncertain.
func Cautions(job *trace.Job) []string {
	const notableError = int64(100 * time.Microsecond)
	cautions := Disturbances(job)
	switch {
	case len(hostsOf(job)) < 2:
	case job.ClockError == nil:
		cautions = append(cautions, "Nothing in the run checks the clocks of some nodes, so waits between them are only as right as their time of day.")
	case *job.ClockError >= notableError:
		cautions = append(cautions, fmt.Sprintf("The nodes' clocks may differ by up to %s. Distrust shorter waits between them.",
			duration.Format(*job.ClockError, trace.Nanoseconds)))
	}
	return cautions
}

// SharesCores reports whether some threads of a job had to take turns on a core.
func SharesCores(job *trace.Job) bool {
	return slices.ContainsFunc(hostsOf(job), func(h *host) bool { return h.crowding() != "" })
}

// crowding tells of some cores to which more threads were confined than they are, or is empty.
func (h *host) crowding() string {
	const maxRanks = 1024 // The search takes the square of their number.
	ranks := h.ranks[:min(len(h.ranks), maxRanks)]
	sets := [][]int{h.cores()}
	for _, rank := range ranks {
		if !slices.ContainsFunc(sets, func(set []int) bool { return slices.Equal(set, rank.Cores) }) {
			sets = append(sets, rank.Cores)
		}
	}
	for _, set := range sets {
		confined, threads := 0, 0
		for _, rank := range ranks {
			if isWithin(rank.Cores, set) {
				confined++
				threads += max(1, rank.Threads)
			}
		}
		if threads <= len(set) {
			continue
		}
		who := english.Plural(confined, "rank", "")
		if threads > confined {
			who = fmt.Sprintf("%d threads of %s", threads, who)
		}
		return fmt.Sprintf("On %s, %s shared %s", h.name, who, numberset.Named("core", set))
	}
	return ""
}

// isWithin reports whether there are some cores, and a sorted set has them all.
func isWithin(cores, set []int) bool {
	return len(cores) > 0 && !slices.ContainsFunc(cores, func(core int) bool {
		_, found := slices.BinarySearch(set, core)
		return !found
	})
}

// otherLoad tells of a node that the job did not have for itself, or is empty.
func (h *host) otherLoad() string {
	const notable = 0.5 // cores; the launcher and the system take less
	if load := h.ranks[0].OtherLoad; load != nil && *load >= notable {
		return fmt.Sprintf("Other programs kept %.1f cores of %s busy", *load, h.name)
	}
	return ""
}
