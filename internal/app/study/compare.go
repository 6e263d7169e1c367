package study

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/stat"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
)

// A Comparison compares the repeats of B with those of A, at the largest size that both have. Scripts rely on its JSON keys.
type Comparison struct {
	A Side `json:"a"`
	B Side `json:"b"`
	// Change is by how much B's median time exceeds A's, as a part of it. Its
	// interval is nil if neither has repeats.
	Change   float64   `json:"change"`
	Interval *Interval `json:"change_interval"`
	Noise    Noise     `json:"noise"`
	Verdict  string    `json:"verdict"`

	// Sizes has the change at each size that is compared, from the smallest.
	Sizes     []SizeChange `json:"sizes"`
	Functions []Difference `json:"functions"`
	Waits     []Difference `json:"waits"`
	Odd       []Odd        `json:"odd_runs"`
	Warnings  []string     `json:"warnings"`

	// Part says which part of the runs is compared, unless that is all of them.
	Part string `json:"-"`
}

// A SizeChange is how the time changes at one size, which is that of B's runs.
type SizeChange struct {
	Ranks    int       `json:"processes"`
	Threads  int       `json:"threads"`
	A        float64   `json:"a_seconds"`
	B        float64   `json:"b_seconds"`
	Change   float64   `json:"change"`
	Interval *Interval `json:"change_interval"`
	Noise    Noise     `json:"noise"`
}

// Size names it, as "16" or "4x4".
func (s *SizeChange) Size() string { return sizeName(s.Ranks, s.Threads) }

// A Side is a run and its repeats.
type Side struct {
	Seconds float64 `json:"seconds"`
	Runs    []*Run  `json:"repeats"`
}

// Typical returns the run that is nearest to the median.
func (s Side) Typical() *Run {
	return slices.MinFunc(s.Runs, func(a, b *Run) int { return cmp.Compare(math.Abs(a.Seconds-s.Seconds), math.Abs(b.Seconds-s.Seconds)) })
}

// Noise says how a difference relates to that between repeats.
type Noise string

// A difference is within the noise or beyond it, unless there are no repeats to tell.
const (
	Unknown Noise = "unknown"
	Within  Noise = "within"
	Beyond  Noise = "beyond"
)

func noiseOf(known, significant bool) Noise {
	switch {
	case !known:
		return Unknown
	case significant:
		return Beyond
	}
	return Within
}

// A Difference is in the mean seconds that a thread spends in a function or a wait state.
type Difference struct {
	Name       string  `json:"name"`
	A          float64 `json:"a_seconds"`
	B          float64 `json:"b_seconds"`
	Difference float64 `json:"difference_seconds"`
	Noise      Noise   `json:"noise"`
}

func sideOf(runs []*Run) Side { return Side{Seconds: median(lengths(runs)), Runs: runs} }

// Compare compares a part of two sets of runs, size by size. Each needs at least one run.
func Compare(a, b []*Run, part Part) *Comparison {
	pairs, warnings := pairBySize(a, b)
	chosen := part.of(pairedRuns(pairs))
	perIteration := pairs[len(pairs)-1].perIteration()
	c := compare(pairs)
	if chosen.isFocus {
		whole := c
		for i, p := range pairs {
			pairs[i] = pair{a: focusesOf(p.a), b: focusesOf(p.b)}
		}
		c = compare(pairs)
		c.Part = fmt.Sprintf("%s Over the whole traces, B takes %s against %s.", chosen.sentence, seconds(whole.B.Seconds), seconds(whole.A.Seconds))
	}
	c.Verdict += perIteration
	c.Warnings = slices.Insert(c.Warnings, 0, warnings...)
	c.Warnings = append(c.Warnings, chosen.warnings...)
	return c
}

func pairedRuns(pairs []pair) (runs []*Run) {
	for _, p := range pairs {
		runs = append(runs, p.a...)
		runs = append(runs, p.b...)
	}
	return runs
}

func compare(pairs []pair) *Comparison {
	largest := pairs[len(pairs)-1]
	c := &Comparison{A: sideOf(largest.a), B: sideOf(largest.b), Odd: []Odd{}, Warnings: []string{}}
	for _, p := range pairs {
		c.Sizes = append(c.Sizes, changeOf(p))
		c.Odd = append(c.Odd, oddRuns(p.a)...)
		c.Odd = append(c.Odd, oddRuns(p.b)...)
		c.Warnings = append(c.Warnings, placementWarning("The runs", slices.Concat(p.a, p.b))...)
	}
	c.Warnings = append(c.Warnings, hardwareWarnings(pairedRuns(pairs))...)

	atLargest := c.Sizes[len(c.Sizes)-1]
	c.Change = atLargest.Change
	c.Interval = atLargest.Interval
	c.Noise = atLargest.Noise
	both := slices.Concat(largest.a, largest.b)
	c.Functions = c.differences(functionNames(both), func(r *Run, name string) float64 { return sum(r.times[name]) / float64(len(r.threads)) })
	c.Waits = c.differences(waitNames(both), func(r *Run, name string) float64 { return r.waits[name] })
	c.Verdict = c.verdict()
	if len(c.Sizes) > 1 {
		c.Verdict = fmt.Sprintf("At the largest size, %s, %s%s", atLargest.Size(), c.Verdict, c.slowerSizes())
	}
	c.Verdict += crowding(both)
	return c
}

func changeOf(p pair) SizeChange {
	a, b := lengths(p.a), lengths(p.b)
	s := SizeChange{Ranks: p.b[0].Ranks, Threads: p.b[0].Threads, A: median(a), B: median(b), Noise: Unknown}
	s.Change = s.B/s.A - 1
	if i := ratio(a, b); i != nil {
		s.Interval = &Interval{Low: i.Low - 1, High: i.High - 1}
		s.Noise = noiseOf(true, i.Low > 1 || i.High < 1)
	}
	return s
}

// slowerSizes continues a verdict with the smaller sizes at which B is clearly slower, if there are any.
func (c *Comparison) slowerSizes() string {
	var sizes []string
	for _, s := range c.Sizes[:len(c.Sizes)-1] {
		if s.regresses(diagnosis.Serious) {
			sizes = append(sizes, s.Size())
		}
	}
	if len(sizes) == 0 {
		return ""
	}
	return fmt.Sprintf(" At size %s, B takes longer.", english.WordSeries(sizes, "and"))
}

// waitNames lists the wait states that any of some runs has.
func waitNames(runs []*Run) []string {
	waits := map[string]float64{}
	for _, r := range runs {
		maps.Copy(waits, r.waits)
	}
	return slices.Sorted(maps.Keys(waits))
}

// differences compares a value for each name that matters, the largest difference first.
func (c *Comparison) differences(names []string, value func(*Run, string) float64) []Difference {
	differences := []Difference{}
	var pValues []float64
	for _, name := range names {
		of := func(r *Run) float64 { return value(r, name) }
		a, b := collect(c.A.Runs, of), collect(c.B.Runs, of)
		d := Difference{Name: name, A: stat.Mean(a, nil), B: stat.Mean(b, nil)}
		d.Difference = d.B - d.A
		if max(d.A, d.B) >= minShare*min(c.A.Seconds, c.B.Seconds) {
			differences = append(differences, d)
			pValues = append(pValues, difference(a, b).pValue())
		}
	}
	for i, significant := range holm(pValues) {
		differences[i].Noise = noiseOf(c.Noise != Unknown, significant)
	}
	slices.SortStableFunc(differences, func(a, b Difference) int { return cmp.Compare(math.Abs(b.Difference), math.Abs(a.Difference)) })
	return differences
}

func (c *Comparison) verdict() string {
	times := fmt.Sprintf("%s against %s", seconds(c.B.Seconds), seconds(c.A.Seconds))
	if c.Noise == Within {
		return fmt.Sprintf("B is not distinguishable from A: %s (%+.1f%%) is within the noise (95%% interval %+.1f%% to %+.1f%%).",
			times, 100*c.Change, 100*c.Interval.Low, 100*c.Interval.High)
	}
	claim, interval := c.describeChange()
	if c.Interval == nil {
		return fmt.Sprintf("%s: %s. With one run of each, the noise is unknown.", claim, times)
	}
	return fmt.Sprintf("%s: %s (95%% interval %s).", claim, times, interval)
}

// describeChange says how much faster or slower B is, and gives the interval in
// the same terms. A large change is a factor, since "73.5% faster" is read as
// 1.735 times as fast by some and as 3.78 times by others.
func (c *Comparison) describeChange() (claim, interval string) {
	const minFactor = 1.1
	factor := 1 + c.Change
	var low, high float64
	if c.Interval != nil {
		low, high = 1+c.Interval.Low, 1+c.Interval.High
	}
	asFactor, asPercentage := "B takes %.2f times as long as A", "B is %.1f%% slower than A"
	if c.Change < 0 {
		factor = 1 / factor
		low, high = 1/high, 1/low
		asFactor, asPercentage = "B is %.2f times as fast as A", "B is %.1f%% faster than A"
	}
	if factor >= minFactor {
		return fmt.Sprintf(asFactor, factor), fmt.Sprintf("%.2f to %.2f times", low, high)
	}
	return fmt.Sprintf(asPercentage, 100*(factor-1)), fmt.Sprintf("%.1f%% to %.1f%%", 100*(low-1), 100*(high-1))
}

// Regression returns the largest size at which B is slower by more than a part of A's time, unless that
// may be noise. It returns nil if there is none.
func (c *Comparison) Regression(limit float64) *SizeChange {
	for _, s := range slices.Backward(c.Sizes) {
		if s.regresses(limit) {
			return &s
		}
	}
	return nil
}

func (s *SizeChange) regresses(limit float64) bool { return s.Change > limit && s.Noise != Within }
