// Package diagnosis says why a run is slow. It puts into words what its parts find:
//
//	run         threads, calls and call paths, read from the trace
//	waits       wait states, the critical path and delay costs
//	efficiency  the POP factors, with a replay on an ideal network
//	profile     all of that by metric, call path and location
//
// A trace is read and its waits are found once. Each question is then about a
// span of time, and counts the part of each wait that lies in it.
package diagnosis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/prvlens/prvlens/internal/app/diagnosis/efficiency"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// An Analysis answers questions about one trace. It is safe for concurrent use.
type Analysis struct {
	*waits.Analysis
	trace *trace.Trace
	notes []string
}

// Analyze reads a trace and finds its waits.
func Analyze(ctx context.Context, tr *trace.Trace) (*Analysis, error) {
	r, err := run.Read(ctx, tr)
	if err != nil {
		return nil, err
	}
	found, err := waits.Analyze(ctx, r)
	if err != nil {
		return nil, err
	}
	return &Analysis{found, tr, r.Notes()}, nil
}

// A Report is the diagnosis of a span. Scripts rely on its JSON keys.
type Report struct {
	From    float64 `json:"from_seconds"`
	To      float64 `json:"to_seconds"`
	Healthy bool    `json:"healthy"`
	Verdict string  `json:"verdict"`

	Efficiency *efficiency.Result `json:"efficiency"`
	Findings   []Finding          `json:"findings"`
	Waits      []WaitTotal        `json:"waits"`
	Causes     []Cause            `json:"causes"`
	Critical   []Function         `json:"critical_path"`
	Notes      []string           `json:"notes"`
}

// A WaitTotal is all the waiting of one pattern.
type WaitTotal struct {
	Pattern string    `json:"pattern"`
	Title   string    `json:"-"`
	Seconds float64   `json:"seconds"`
	ByRank  []float64 `json:"by_rank"`
	// ByThread is there only if ranks have threads.
	ByThread []float64  `json:"by_thread,omitempty"`
	ByPath   []PathTime `json:"by_call_path"`
}

// A PathTime is some seconds in a call path.
type PathTime struct {
	Path    string  `json:"call_path"`
	Seconds float64 `json:"seconds"`
}

// A Cause is a thread that made others wait, by being slow in a call path.
type Cause struct {
	Who     string  `json:"who"`
	Rank    int     `json:"rank"`
	Path    string  `json:"call_path"`
	Seconds float64 `json:"seconds"`
	// Direct is the part that it caused at once; the rest spread from there.
	Direct float64 `json:"short_term_seconds"`
}

// A Function is one on the critical path.
type Function struct {
	Name    string  `json:"function"`
	Seconds float64 `json:"seconds"`
	Share   float64 `json:"share"`
}

const (
	// negligible is the part of a span below which a thread's waiting makes no finding.
	negligible = 0.01
	// Attention is the efficiency below which a factor deserves it.
	Attention  = 0.8
	mostCauses = 10
)

// Report diagnoses a span.
func (a *Analysis) Report(ctx context.Context, s run.Span) (*Report, error) {
	r := &Report{From: a.Seconds(float64(s.From)), To: a.Seconds(float64(s.To)), Notes: append([]string{}, a.notes...)}
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() (err error) {
		r.Efficiency, err = efficiency.Of(ctx, a.Run, a.trace, s)
		r.Critical = a.criticalFunctions(s)
		return err
	})
	tasks.Go(func() error {
		groups := a.group(s)
		costs, err := a.blame(ctx, s, groups)
		r.Waits, r.Findings, r.Causes = a.totals(groups), a.findings(groups, s), a.causes(costs, s)
		return err
	})
	if err := tasks.Wait(); err != nil {
		return nil, err
	}
	r.judge(run.CanWait(a.Info) || len(a.Threads) == 1, a.LacksMessages())
	if part := a.untraced(s); part > 0.05 {
		r.Healthy, r.Verdict = false, fmt.Sprintf("Tracing was off for up to %s of this time, which counts as lost. Choose a range in which it was on. %s",
			Percentage(&part), r.Verdict)
	}
	return r, nil
}

// untraced returns the largest part of a span for which a thread had tracing switched off.
func (a *Analysis) untraced(s run.Span) float64 {
	var most int64
	for i := range a.Threads {
		most = max(most, a.Threads[i].Time(s, func(doing run.Activity) bool { return doing == run.Untraced }))
	}
	return float64(most) / float64(max(1, s.Length()))
}

// judge calls a run healthy only if its trace would show the opposite.
func (r *Report) judge(showsWaits, lacksMessages bool) {
	e := r.Efficiency
	switch {
	case e.Parallel == nil || *e.Parallel == 0:
		r.Verdict = "No thread computes here, so there is nothing to judge."
	case !showsWaits:
		r.Verdict = fmt.Sprintf("Threads are in the state Running %s of the time. Without MPI or OpenMP, the trace does not say what they wait for.",
			Percentage(e.Parallel))
	case len(r.Findings) > 0:
		r.Verdict = fmt.Sprintf("Threads compute %s of the time. The most is lost to %s.", Percentage(e.Parallel), weakest(e))
	case *e.Parallel >= Attention && lacksMessages:
		r.Verdict = fmt.Sprintf("Threads compute %s of the time. The trace lacks the messages that would show whom they wait for.", Percentage(e.Parallel))
	case *e.Parallel >= Attention:
		r.Healthy, r.Verdict = true, fmt.Sprintf("The run is healthy: threads compute %s of the time, and no wait takes 1%% of it.", Percentage(e.Parallel))
	default:
		r.Verdict = fmt.Sprintf("No wait that the trace shows takes 1%% of the time, yet threads compute only %s of it. The most is lost to %s.",
			Percentage(e.Parallel), weakest(e))
	}
}

// weakest names the lowest of the factors that make up the parallel efficiency.
func weakest(e *efficiency.Result) (name string) {
	lowest := 2.0
	consider := func(factor *float64, what string) {
		if factor != nil && *factor < lowest {
			lowest, name = *factor, what
		}
	}
	f := &e.Factors
	if e.OpenMP != nil {
		consider(e.OpenMP.Serial, "serial code between OpenMP regions")
		consider(e.OpenMP.Region, "imbalance and overhead within OpenMP regions")
		f = cmp.Or(e.MPI, new(efficiency.Factors))
	}
	consider(f.LoadBalance, "load imbalance")
	consider(f.Serialisation, "serialisation: threads take turns to work")
	consider(f.Transfer, "transfer: the time that MPI calls themselves take")
	if f.Transfer == nil {
		consider(f.Communication, "communication and synchronization")
	}
	return cmp.Or(name, "idle time")
}

// Percentage writes a factor, which may be unknown.
func Percentage(factor *float64) string {
	if factor == nil {
		return "unknown"
	}
	return fmt.Sprintf("%.1f%%", 100**factor)
}

// A Factor is a line of the table of efficiencies.
type Factor struct {
	Depth      int
	Name, Text string
	Value      *float64 // nil unless it is a known efficiency
}

// Factors lists the efficiencies, each before those whose product it is.
func (r *Report) Factors() (lines []Factor) {
	add := func(depth int, name string, value *float64) {
		lines = append(lines, Factor{depth, name, Percentage(value), value})
	}
	addParts := func(depth int, f *efficiency.Factors) {
		add(depth, "Load balance", f.LoadBalance)
		add(depth, "Communication", f.Communication)
		add(depth+1, "Serialisation", f.Serialisation)
		add(depth+1, "Transfer", f.Transfer)
	}
	e := r.Efficiency
	if add(0, "Parallel efficiency", e.Parallel); e.MPI != nil {
		add(1, "MPI", e.MPI.Parallel)
		addParts(2, e.MPI)
	} else if e.OpenMP == nil {
		addParts(1, &e.Factors)
	}
	if e.OpenMP != nil {
		add(1, "OpenMP", e.OpenMP.Parallel)
		add(2, "Parallel regions", e.OpenMP.Region)
		add(2, "Serial code", e.OpenMP.Serial)
	}
	if e.IPC != nil && e.GHz != nil {
		lines = append(lines, Factor{Name: "IPC", Text: fmt.Sprintf("%.2f", *e.IPC)}, Factor{Name: "Frequency", Text: fmt.Sprintf("%.2f GHz", *e.GHz)})
	}
	return lines
}

func (a *Analysis) criticalFunctions(s run.Span) []Function {
	byPath, byName := make([]int64, len(a.Paths)), map[string]int64{}
	a.OnCriticalPath(s, func(_ int, path run.Path, time int64) { byPath[path] += time })
	for path, time := range byPath {
		if time > 0 {
			byName[a.Paths[path].Function] += time
		}
	}
	functions := []Function{}
	for _, name := range descending(byName, cmp.Compare) {
		functions = append(functions, Function{name, a.Seconds(float64(byName[name])), float64(byName[name]) / float64(s.Length())})
	}
	return functions
}

// descending returns the keys of a map from that of the largest value on.
func descending[K comparable, V cmp.Ordered](m map[K]V, tie func(a, b K) int) []K {
	return slices.SortedFunc(maps.Keys(m), func(a, b K) int {
		if m[a] == m[b] {
			return tie(a, b)
		}
		return cmp.Compare(m[b], m[a])
	})
}

func (a *Analysis) duration(ticks int64) string { return timeline.Clock{Unit: a.Unit}.Duration(ticks) }
