// Package study looks at many runs at once: how a program scales, how its
// repeats vary, and whether two versions differ. The sample is always the run,
// never its ranks or iterations.
package study

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/app/diagnosis/efficiency"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
)

// A Run is what a study needs of one trace or Cube profile. Scripts rely on its JSON keys.
type Run struct {
	Path    string  `json:"path"`
	Ranks   int     `json:"processes"`
	Threads int     `json:"threads"` // in all
	Seconds float64 `json:"seconds"`
	// Placement says how the ranks lay on nodes.
	Placement string `json:"placement"`

	Name       string             `json:"-"` // the shortest that tells it from the others
	RankNode   []string           `json:"-"` // nil if the file does not say
	Efficiency *efficiency.Result `json:"-"`
	Profile    *profile.Profile   `json:"-"`
	Notes      []string           `json:"-"`

	// times has each function's own seconds on each thread, and work those without waiting or MPI.
	times, work map[string][]float64
	waits       map[string]float64 // the mean seconds of a thread, by wait state
}

// measure fills in what follows from the profile.
func (r *Run) measure() {
	p := r.Profile
	r.times, r.Placement = p.ByFunction(timeMetric(p, "time")), placement(r.RankNode)
	r.work = p.ByFunction(timeMetric(p, "computation", "comp", "time"))
	maps.DeleteFunc(r.work, func(function string, _ []float64) bool { return isRuntime(function) })
	r.waits = map[string]float64{}
	for _, metric := range p.WaitStates() {
		r.waits[p.Trees[profile.Metrics][metric].Name] += sum(byThread(p.ByFunction(metric), r.Threads)) / float64(r.Threads)
	}
}

// timeMetric returns the first of some metrics that a profile has, or else its first.
func timeMetric(p *profile.Profile, names ...string) int {
	for _, name := range names {
		if metric, err := p.Metric(name); err == nil {
			return metric
		}
	}
	return 0
}

func isRuntime(function string) bool {
	return strings.HasPrefix(function, "MPI_") ||
		strings.HasPrefix(function, "!$omp") && (strings.Contains(function, "barrier") || strings.Contains(function, "taskwait"))
}

func byThread(functions map[string][]float64, threads int) []float64 {
	totals := make([]float64, threads)
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		for thread, seconds := range functions[name][:min(threads, len(functions[name]))] {
			totals[thread] += seconds
		}
	}
	return totals
}

// estimate gives a run that has only a profile the efficiencies that need no trace.
func (r *Run) estimate() {
	useful := byThread(r.work, r.Threads)
	r.Seconds = slices.Max(byThread(r.times, r.Threads))
	r.Efficiency = &efficiency.Result{Useful: sum(useful)}
	if most := slices.Max(useful); most > 0 && r.Seconds > 0 {
		mean := sum(useful) / float64(r.Threads)
		r.Efficiency.Factors = efficiency.Factors{Parallel: new(mean / r.Seconds), LoadBalance: new(mean / most), Communication: new(most / r.Seconds)}
	}
	counted := func(name string) (total float64) {
		if metric, err := r.Profile.Metric(name); err == nil {
			for function, counts := range r.Profile.ByFunction(metric) {
				if !isRuntime(function) {
					total += sum(counts)
				}
			}
		}
		return total
	}
	if e := r.Efficiency; e.Useful > 0 {
		if e.Instructions, e.Cycles = counted("PAPI_TOT_INS"), counted("PAPI_TOT_CYC"); e.Instructions > 0 && e.Cycles > 0 {
			e.IPC, e.GHz = new(e.Instructions/e.Cycles), new(e.Cycles/e.Useful/1e9)
		}
	}
}

func ranksPerNode(rankNode []string) map[string]int {
	counts := map[string]int{}
	for _, node := range rankNode {
		counts[node]++
	}
	return counts
}

func placement(rankNode []string) string {
	counts := ranksPerNode(rankNode)
	if len(counts) == 0 {
		return "unknown nodes"
	}
	const mostNames = 3
	nodes, loads := slices.Sorted(maps.Keys(counts)), slices.Sorted(maps.Values(counts))
	text := english.Plural(loads[0], "rank", "")
	if most := loads[len(loads)-1]; most != loads[0] {
		text = fmt.Sprintf("%d to %d ranks", loads[0], most)
	}
	if len(nodes) == 1 {
		return text + " on " + nodes[0]
	}
	if len(nodes) > mostNames {
		nodes = append(nodes[:mostNames], "...")
	}
	return fmt.Sprintf("%s on each of %d nodes (%s)", text, len(counts), strings.Join(nodes, ", "))
}

// placementWarning says so if runs that should be alike were placed differently.
func placementWarning(what string, runs []*Run) []string {
	for _, r := range runs[1:] {
		if !maps.Equal(ranksPerNode(r.RankNode), ranksPerNode(runs[0].RankNode)) {
			return []string{fmt.Sprintf("%s were not placed alike: %s had %s, and %s had %s.", what, runs[0].Name, runs[0].Placement, r.Name, r.Placement)}
		}
	}
	return nil
}

// functionNames lists those that any of some runs has.
func functionNames(runs []*Run) []string {
	names := map[string]bool{}
	for _, r := range runs {
		for name := range r.times {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Notes returns those of some runs' files, each once.
func Notes(runs []*Run) (notes []string) {
	for _, r := range runs {
		for _, note := range r.Notes {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// Unite returns one profile in which the runs take the place of the system.
func Unite(runs []*Run) *profile.Profile {
	var names []string
	var profiles []*profile.Profile
	for _, r := range runs {
		names, profiles = append(names, r.Name), append(profiles, r.Profile)
	}
	return profile.Unite(names, profiles)
}

func each(runs []*Run, value func(*Run) float64) (values []float64) {
	for _, r := range runs {
		values = append(values, value(r))
	}
	return values
}

func bySize(a, b *Run) int { return cmp.Or(a.Threads-b.Threads, a.Ranks-b.Ranks) }

func seconds(s float64) string { return profile.Seconds.Format(s) }
