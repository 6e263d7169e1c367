package focus

import (
	"slices"

	"github.com/prvlens/prvlens/trace"
)

// An Outlier is an iteration that takes clearly longer than the rest.
type Outlier struct {
	Number int // from 1
	trace.Span
	// Neighbour is the nearest iteration that is no outlier, since a load may move over the run.
	Neighbour trace.Span
}

// Iteration returns the span of one, counted from 0.
func (f *Focus) Iteration(i int) trace.Span {
	return trace.Span{From: f.Boundaries[i], To: f.Boundaries[i+1]}
}

// Outliers returns those among the iterations in a span, and an iteration of the usual length.
// There are none if lengths vary widely, as no iteration then stands out.
func (f *Focus) Outliers(s trace.Span) (outliers []Outlier, usual trace.Span) {
	const (
		leastCompared = 4
		leastExcess   = 0.1 // of the usual length
		deviations    = 5
		largestPart   = 0.25
	)
	var iterations []Outlier
	for i := range f.Iterations() {
		if iteration := f.Iteration(i); iteration.Clip(s) == iteration {
			iterations = append(iterations, Outlier{Number: i + 1, Span: iteration})
		}
	}
	if len(iterations) < leastCompared {
		return nil, trace.Span{}
	}
	byLength := slices.SortedStableFunc(slices.Values(iterations), func(a, b Outlier) int { return int(a.Duration() - b.Duration()) })
	usual = byLength[(len(byLength)-1)/2].Span
	distances := make([]int64, len(iterations))
	for i, iteration := range iterations {
		distances[i] = max(iteration.Duration()-usual.Duration(), usual.Duration()-iteration.Duration())
	}
	slices.Sort(distances)
	limit := usual.Duration() + max(int64(leastExcess*float64(usual.Duration())), deviations*distances[len(distances)/2])
	neighbour := iterations[slices.IndexFunc(iterations, func(o Outlier) bool { return o.Duration() <= limit })].Span
	for _, iteration := range iterations {
		if iteration.Duration() <= limit {
			neighbour = iteration.Span
			continue
		}
		iteration.Neighbour = neighbour
		outliers = append(outliers, iteration)
	}
	if float64(len(outliers)) > largestPart*float64(len(byLength)) {
		return nil, usual
	}
	return outliers, usual
}
