// Package hardware puts into words what a recorded job ran on, and what in that makes its times
// unfit to judge or to compare. Every function takes a nil job, of which nothing is known.
package hardware

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/base/duration"
	"github.com/prvlens/prvlens/internal/base/numberset"
	"github.com/prvlens/prvlens/trace"
)

// CautionTitle is the name of the lines that have a caution.
const CautionTitle = "Take care"

// Lines returns what is known of a job, as pairs of a name and a text.
func Lines(job *trace.Job) (lines [][]string) {
	if job == nil {
		return nil
	}
	add := func(name, text string) {
		if text != "" {
			lines = append(lines, []string{name, text})
		}
	}
	add("Command", job.Command)
	add("Job", job.ID)
	add("Began", job.Begin)
	add("Ended", job.End)
	add("MPI", job.MPI)
	add("CPU", CPUs(job))
	const maxHosts = 8
	hosts := hostsOf(job)
	for _, h := range hosts[:min(len(hosts), maxHosts)] {
		add("Host", h.String())
	}
	if len(hosts) > maxHosts {
		add("Host", fmt.Sprintf("and %d more", len(hosts)-maxHosts))
	}
	if job.ClockError != nil {
		add("Clocks", "aligned to within "+duration.Format(*job.ClockError, trace.Nanoseconds))
	}
	for _, caution := range Cautions(job) {
		add(CautionTitle, caution)
	}
	return lines
}

// CPUs names the models that the ranks ran on. It is empty if none is known.
func CPUs(job *trace.Job) string {
	return english.WordSeries(modelsOf(job), "and")
}

func modelsOf(job *trace.Job) []string {
	models := map[string]bool{}
	for _, h := range hostsOf(job) {
		for _, rank := range h.ranks {
			models[rank.CPU] = true
		}
	}
	delete(models, "")
	return slices.Sorted(maps.Keys(models))
}

// A host is one node of a job.
type host struct {
	name  string
	ranks []trace.Hardware
}

// hostsOf returns them in the order of their first ranks.
func hostsOf(job *trace.Job) (hosts []*host) {
	if job == nil {
		return nil
	}
	byName := map[string]*host{}
	for _, rank := range job.Ranks {
		if rank.Host == "" {
			continue
		}
		if byName[rank.Host] == nil {
			byName[rank.Host] = &host{name: rank.Host}
			hosts = append(hosts, byName[rank.Host])
		}
		byName[rank.Host].ranks = append(byName[rank.Host].ranks, rank)
	}
	return hosts
}

func (h *host) cores() []int {
	var sets [][]int
	for _, rank := range h.ranks {
		sets = append(sets, rank.Cores)
	}
	return numberset.Union(sets...)
}

func (h *host) String() string {
	text := fmt.Sprintf("%s: %s", h.name, english.Plural(len(h.ranks), "rank", ""))
	if cores := h.cores(); len(cores) > 0 {
		text += " on " + numberset.Named("core", cores)
	}
	if load := h.ranks[0].OtherLoad; load != nil {
		text += fmt.Sprintf("; other programs used %.1f cores", *load)
	}
	return text
}
