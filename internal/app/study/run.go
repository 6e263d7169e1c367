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
	"gonum.org/v1/gonum/floats"

	"github.com/prvlens/prvlens/internal/app/cubex"
	"github.com/prvlens/prvlens/internal/app/diagnosis/efficiency"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/trace"
)

// A Run is what a study needs of one trace or Cube profile. Scripts rely on its JSON keys.
type Run struct {
	Path    string  `json:"path"`
	Ranks   int     `json:"processes"`
	Threads int     `json:"threads"` // those of hosts, over all ranks
	Seconds float64 `json:"seconds"`
	// Placement says how the ranks lay on nodes.
	Placement string `json:"placement"`
	// CPU names the models that it ran on, if it was recorded by prvlens.
	CPU string `json:"cpu,omitempty"`

	Name       string             `json:"-"` // the shortest that tells the run from the others
	Span       trace.Span         `json:"-"` // of the trace, in its unit
	RankNode   []string           `json:"-"` // nil if the file does not say
	Efficiency *efficiency.Result `json:"-"`
	Profile    *profile.Profile   `json:"-"`
	Notes      []string           `json:"-"`

	job     *trace.Job // may be nil
	verdict string     // of its diagnosis, which a Cube profile lacks

	// focus is the same run, measured over its focus. It is nil if there is none.
	focus *Run
	// These describe a run that is such a focus.
	iterations int
	moved      bool // by the user

	threads       []cubex.Thread // those of hosts, by rank
	followers     map[int]int    // by leaf of a stream or a helper: the position of the thread that it works for
	gpus          int
	deviceSeconds float64  // over which the GPUs are judged
	notComputing  []string // the sorted names of the functions that a Cube profile marks so

	// times has each function's own seconds on each thread, and work those of useful computation.
	times, work map[string][]float64
	waits       map[string]float64 // the mean seconds of a thread in each wait state
}

// measure fills in what follows from the profile.
func (r *Run) measure() {
	p := r.Profile
	r.Placement = placement(r.RankNode)
	r.times = r.byFunction(timeMetric(p, "time"))
	r.work = r.byFunction(timeMetric(p, "computation", "comp", "time"))
	maps.DeleteFunc(r.work, func(function string, _ []float64) bool { return r.isRuntime(function) })
	if len(r.followers) > 0 {
		r.addMetric(r.times, "wait-for-helper", -1) // The helper's own time stands in its place.
		r.addMetric(r.times, "gpu", 1)
		r.addMetric(r.work, "gpu-computation", 1)
	}
	r.waits = map[string]float64{}
	for _, metric := range p.WaitStates() {
		r.waits[p.Trees[profile.Metrics][metric].Name] += sum(byThread(r.byFunction(metric), len(r.threads))) / float64(len(r.threads))
	}
}

// addMetric adds a multiple of a metric of a trace's profile to the times of functions.
func (r *Run) addMetric(times map[string][]float64, key string, factor float64) {
	for name, values := range r.byFunction(timeMetric(r.Profile, key)) {
		if times[name] == nil {
			times[name] = make([]float64, len(values))
		}
		floats.AddScaled(times[name], factor, values)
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

// byFunction returns a metric's value in each function itself, for each host thread.
func (r *Run) byFunction(metric int) map[string][]float64 {
	functions := map[string][]float64{}
	followers := slices.Sorted(maps.Keys(r.followers))
	for name, byLeaf := range r.Profile.ByFunction(metric) {
		values := make([]float64, len(r.threads))
		for i, thread := range r.threads {
			values[i] = byLeaf[thread.Leaf]
		}
		for _, leaf := range followers {
			values[r.followers[leaf]] += byLeaf[leaf]
		}
		if slices.ContainsFunc(values, func(v float64) bool { return v != 0 }) {
			functions[name] = values
		}
	}
	return functions
}

// isRuntime reports whether a function's own time is no useful computation.
func (r *Run) isRuntime(function string) bool {
	_, marked := slices.BinarySearch(r.notComputing, function)
	return marked || strings.HasPrefix(function, "MPI_") ||
		strings.HasPrefix(function, "!$omp") && (strings.Contains(function, "barrier") || strings.Contains(function, "taskwait"))
}

// byThread sums the times of all functions, in an order that makes the rounding repeatable.
func byThread(functions map[string][]float64, threads int) []float64 {
	totals := make([]float64, threads)
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		for thread, seconds := range functions[name] {
			totals[thread] += seconds
		}
	}
	return totals
}

// estimate gives a run that has only a profile the efficiencies that need no trace.
func (r *Run) estimate() {
	r.Seconds = slices.Max(byThread(r.times, r.Threads))
	useful := byThread(r.work, r.Threads)
	e := &efficiency.Result{Useful: sum(useful)}
	r.Efficiency = e
	if longest := slices.Max(useful); longest > 0 && r.Seconds > 0 {
		mean := e.Useful / float64(r.Threads)
		e.Parallel = new(mean / r.Seconds)
		e.LoadBalance = new(mean / longest)
		e.Communication = new(longest / r.Seconds)
	}
	if e.Useful <= 0 {
		return
	}
	e.Instructions = r.usefulCount("PAPI_TOT_INS")
	e.Cycles = r.usefulCount("PAPI_TOT_CYC")
	if e.Instructions > 0 && e.Cycles > 0 {
		e.IPC = new(e.Instructions / e.Cycles)
		e.GHz = new(e.Cycles / e.Useful / 1e9)
	}
}

// usefulCount returns a counter's total over the useful time, or 0 if the profile lacks it.
func (r *Run) usefulCount(counter string) (total float64) {
	metric, err := r.Profile.Metric(counter)
	if err != nil {
		return 0
	}
	for function, counts := range r.byFunction(metric) {
		if !r.isRuntime(function) {
			total += sum(counts)
		}
	}
	return total
}

func ranksPerNode(rankNode []string) map[string]int {
	counts := map[string]int{}
	for _, node := range rankNode {
		counts[node]++
	}
	return counts
}

// placement says in words how ranks lay on nodes.
func placement(rankNode []string) string {
	counts := ranksPerNode(rankNode)
	if len(counts) == 0 {
		return "unknown nodes"
	}
	const maxNames = 3
	nodes := slices.Sorted(maps.Keys(counts))
	loads := slices.Sorted(maps.Values(counts))
	text := english.Plural(loads[0], "rank", "")
	if highest := loads[len(loads)-1]; highest != loads[0] {
		text = fmt.Sprintf("%d to %d ranks", loads[0], highest)
	}
	if len(nodes) == 1 {
		return text + " on " + nodes[0]
	}
	if len(nodes) > maxNames {
		nodes = append(nodes[:maxNames], "...")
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

// functionNames lists the functions that any of some runs has.
func functionNames(runs []*Run) []string {
	names := map[string]bool{}
	for _, r := range runs {
		for name := range r.times {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Notes returns the notes on some runs' files, each once.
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
		names = append(names, r.Name)
		profiles = append(profiles, r.Profile)
	}
	return profile.Unite(names, profiles)
}

// collect returns a value of each run.
func collect(runs []*Run, value func(*Run) float64) (values []float64) {
	for _, r := range runs {
		values = append(values, value(r))
	}
	return values
}

// lengths returns the seconds that each run takes.
func lengths(runs []*Run) []float64 {
	return collect(runs, func(r *Run) float64 { return r.Seconds })
}

func compareSizes(a, b *Run) int { return cmp.Or(a.Threads-b.Threads, a.Ranks-b.Ranks) }

func seconds(s float64) string { return profile.Seconds.Format(s) }
