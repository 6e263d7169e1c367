package focus

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/trace"
)

// A thread's visits of calls, functions and regions make a sequence. Something
// that happens once in each iteration, the anchor, cuts the sequence into
// pieces that have much the same kinds of visits in them. An inner loop whose count
// varies changes how many, but not which. In a trace without callers no single
// visit need be unique in an iteration, so anchors may be several visits long.

const (
	leastIterations = 3
	// ampleIterations is how many an outer loop needs to be chosen over a loop inside it.
	ampleIterations = 5
	// leastAlike is the part of a loop's iterations that must be of the usual kind.
	leastAlike = 0.6
	// leastOverlap is how many of the sites of an iteration and of the usual one both must have.
	leastOverlap = 0.7
	nearly       = 0.8
	// maxAnchors is how many are tried of each length.
	maxAnchors = 24
	// maxVisits bounds a sequence, and so the iterations of a loop. A longer one
	// loses its most frequent sites, which are those of the inner loops.
	maxVisits = 1 << 20
)

// A sequence is the visits of one thread.
type sequence struct {
	thread *run.Thread
	times  []int64              // at which each begins
	sites  []run.Site           // of each
	seen   *run.Tally[struct{}] // reused for the sites of one piece
}

// A candidate is a loop in a sequence.
type candidate struct {
	anchors []int             // the position of the anchor in each iteration
	core    map[run.Site]bool // the sites that most iterations visit
	even    bool              // whether its iterations take about the same time
	regular bool              // whether nearly all of them make the same number of visits
	covers  int64             // the time from the first to the last, scaled up to all iterations
}

// findLoop returns the main loop of a thread within a span, or an empty focus.
func findLoop(ctx context.Context, r *run.Run, t *run.Thread, within trace.Span) (Focus, error) {
	seq := sequenceOf(r, t, within)
	var candidates []candidate
	for _, length := range []int{1, 2, 4, 8, 32} {
		for _, positions := range seq.anchors(length) {
			if err := ctx.Err(); err != nil {
				return Focus{}, err
			}
			if c, isLoop := seq.loopAt(positions); isLoop {
				candidates = append(candidates, c)
			}
		}
	}
	if len(candidates) == 0 {
		return Focus{}, nil
	}
	best := mainLoop(candidates)
	boundaries := seq.boundaries(best, within)
	if len(boundaries) <= leastIterations {
		return Focus{}, nil
	}
	return newLoop(boundaries, "of the loop around "+r.Place(seq.sites[best.anchors[0]])), nil
}

func sequenceOf(r *run.Run, t *run.Thread, within trace.Span) *sequence {
	seq := &sequence{thread: t, seen: run.NewTally[struct{}](len(r.Sites))}
	isLeftOut := make([]bool, len(r.Sites))
	if t.StepAt(within.To)-t.StepAt(within.From) > maxVisits {
		isLeftOut = mostFrequent(len(r.Sites), visits(r, t, within))
	}
	for step := range visits(r, t, within) {
		if !isLeftOut[step.Site] {
			seq.times = append(seq.times, step.Time)
			seq.sites = append(seq.sites, step.Site)
		}
	}
	return seq
}

// visits yields the steps that begin one within a span.
func visits(r *run.Run, t *run.Thread, within trace.Span) iter.Seq[*run.Step] {
	return func(yield func(*run.Step) bool) {
		for _, step := range t.Steps.Between(t.Steps.Search(within.From), t.Steps.Search(within.To)) {
			// Which tasks a thread gets and how often it polls are matters of chance.
			isChance := r.Regions[r.Sites[step.Site].Region].Kind == run.TaskRegion || step.Wait == run.PollingWait
			if step.Enters && !isChance && !yield(step) {
				return
			}
		}
	}
}

// mostFrequent marks the sites without which at most maxVisits remain.
func mostFrequent(sites int, visits iter.Seq[*run.Step]) []bool {
	counts := make([]int, sites)
	for step := range visits {
		counts[step.Site]++
	}
	remaining := 0
	for _, count := range slices.Sorted(slices.Values(counts)) {
		remaining += count
		if remaining <= maxVisits {
			continue
		}
		// Sites with the same count go together, so that their numbers decide nothing.
		isFrequent := make([]bool, sites)
		for site := range counts {
			isFrequent[site] = counts[site] >= count
		}
		return isFrequent
	}
	return make([]bool, sites)
}

func (s *sequence) time(position int) int64 { return s.times[position] }

// hash spreads a number over all bits.
func hash(value uint64) uint64 {
	value = (value + 1) * 0x9e3779b97f4a7c15
	value ^= value >> 32
	return value * 0xd6e8feb86659fd93
}

// anchors returns the positions of the recurring runs of some length that span the most time.
func (s *sequence) anchors(length int) [][]int {
	type usage struct{ first, last, count int }
	keys := make([]uint64, max(0, len(s.sites)-length+1))
	usages := map[uint64]*usage{}
	const base = 31
	var key uint64
	oldest := uint64(1) // the factor of the first site in a key
	for _, site := range s.sites[:min(length-1, len(s.sites))] {
		key = key*base + hash(uint64(site))
		oldest *= base
	}
	for i := range keys {
		keys[i] = key*base + hash(uint64(s.sites[i+length-1]))
		key = keys[i] - oldest*hash(uint64(s.sites[i]))
		u := usages[keys[i]]
		if u == nil {
			u = &usage{first: i}
			usages[keys[i]] = u
		}
		u.last = i
		u.count++
	}
	maps.DeleteFunc(usages, func(_ uint64, u *usage) bool { return u.count < leastIterations })
	// Anchors that recur equally often are most likely of the same loop, so two of them are enough.
	ranked := slices.SortedFunc(maps.Keys(usages), func(a, b uint64) int {
		u, v := usages[a], usages[b]
		return cmp.Or(cmp.Compare(s.time(v.last)-s.time(v.first), s.time(u.last)-s.time(u.first)), u.first-v.first)
	})
	chosen := map[uint64]int{}
	tried := map[int]int{}
	for _, key := range ranked {
		if count := usages[key].count; tried[count] < 2 && len(chosen) < maxAnchors {
			tried[count]++
			chosen[key] = len(chosen)
		}
	}
	positions := make([][]int, len(chosen))
	for i, key := range keys {
		if n, isChosen := chosen[key]; isChosen {
			positions[n] = append(positions[n], i)
		}
	}
	return positions
}

// distinct returns the sites between two positions, each once. The list is valid until the next call.
func (s *sequence) distinct(first, end int) []int {
	s.seen.Reset()
	for _, site := range s.sites[first:end] {
		s.seen.At(int(site))
	}
	return s.seen.Keys
}

// sampleSize is the most pieces that are looked at to judge an anchor.
const sampleSize = 200

// coreOf returns the sites that most pieces between some anchors have.
func (s *sequence) coreOf(anchors []int) map[run.Site]bool {
	counts := map[run.Site]int{}
	sampled := 0
	for i := range sample(len(anchors) - 1) {
		sampled++
		for _, site := range s.distinct(anchors[i], anchors[i+1]) {
			counts[run.Site(site)]++
		}
	}
	core := map[run.Site]bool{}
	for site, count := range counts {
		if float64(count) > leastAlike*float64(sampled) {
			core[site] = true
		}
	}
	return core
}

// sample yields the numbers below n, or of many only some, at uneven steps that no period lines up with.
func sample(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range min(n, sampleSize) {
			if n > sampleSize {
				i = int(hash(uint64(i)) >> 1 % uint64(n))
			}
			if !yield(i) {
				return
			}
		}
	}
}

// isAlike reports whether the piece between two positions has much the same sites as the core.
func (s *sequence) isAlike(first, end int, core map[run.Site]bool) bool {
	sites := s.distinct(first, end)
	shared := 0
	for _, site := range sites {
		if core[run.Site(site)] {
			shared++
		}
	}
	return float64(shared) >= leastOverlap*float64(len(sites)+len(core)-shared)
}

// loopAt reports whether the pieces between anchors are alike, once those at
// either end that are not have been dropped: set-up may make the same calls.
func (s *sequence) loopAt(anchors []int) (candidate, bool) {
	const longestFirst = 4 // times the usual length
	core := s.coreOf(anchors)
	length := func(i int) int64 { return s.time(anchors[i+1]) - s.time(anchors[i]) }
	var lengths []int64
	visits := map[int]int{} // how many pieces have each number of them
	for i := range sample(len(anchors) - 1) {
		lengths = append(lengths, length(i))
		visits[anchors[i+1]-anchors[i]]++
	}
	slices.Sort(lengths)
	limit := longestFirst * lengths[len(lengths)*3/4]
	belongs := func(i int) bool { return length(i) <= limit && s.isAlike(anchors[i], anchors[i+1], core) }
	for len(anchors) > 1 && !belongs(0) {
		anchors = anchors[1:]
	}
	for len(anchors) > 1 && !belongs(len(anchors)-2) {
		anchors = anchors[:len(anchors)-1]
	}
	if len(anchors) < leastIterations {
		return candidate{}, false
	}

	var pieces, alikePieces, alikeTime float64
	for i := range sample(len(anchors) - 1) {
		pieces++
		if s.isAlike(anchors[i], anchors[i+1], core) {
			alikePieces++
			alikeTime += float64(length(i))
		}
	}
	between := s.time(anchors[len(anchors)-1]) - s.time(anchors[0])
	c := candidate{anchors: anchors, core: core, covers: between + between/int64(len(anchors)-1)}
	alikeTime *= float64(len(anchors)-1) / pieces
	c.even = isEven(lengths) && alikeTime >= nearly*float64(between)
	c.regular = float64(slices.Max(slices.Collect(maps.Values(visits)))) >= nearly*float64(len(lengths))
	return c, alikePieces >= leastAlike*pieces && alikeTime >= leastAlike/2*float64(between)
}

// isEven reports whether nearly all of some sorted lengths are close to their median.
func isEven(lengths []int64) bool {
	median := lengths[len(lengths)/2]
	first, _ := slices.BinarySearch(lengths, median-median/3)
	end, _ := slices.BinarySearch(lengths, median+median/2+1)
	return float64(end-first) >= nearly*float64(len(lengths))
}

// mainLoop chooses among the loops that cover about the most time. If some have
// even iterations, it is the one with the most, as the others only mark every
// n-th. If none has, it is the outermost, since an inner loop is uneven where it ends.
func mainLoop(candidates []candidate) candidate {
	var longest int64
	for _, c := range candidates {
		if len(c.anchors) >= ampleIterations {
			longest = max(longest, c.covers)
		}
	}
	best := slices.MaxFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.covers, b.covers) })
	if float64(longest) < nearly*nearly*float64(best.covers) {
		return best
	}
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool {
		return len(c.anchors) < ampleIterations || float64(c.covers) < nearly*float64(longest)
	})
	if slices.ContainsFunc(candidates, func(c candidate) bool { return c.even }) {
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return !c.even })
		candidates = withoutParts(candidates)
	} else {
		fewest := len(slices.MinFunc(candidates, func(a, b candidate) int { return len(a.anchors) - len(b.anchors) }).anchors)
		// An anchor of the same loop may lack an iteration or two at its ends.
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return 2*len(c.anchors) > 3*fewest })
	}
	return slices.MaxFunc(candidates, func(a, b candidate) int {
		return cmp.Or(len(a.anchors)-len(b.anchors), b.anchors[0]-a.anchors[0])
	})
}

// withoutParts drops the loops whose pieces are only unequal parts of another's iterations.
func withoutParts(candidates []candidate) []candidate {
	const maxParts = 4
	mostRegular := 0
	for _, c := range candidates {
		if c.regular {
			mostRegular = max(mostRegular, len(c.anchors))
		}
	}
	return slices.DeleteFunc(candidates, func(c candidate) bool { return !c.regular && len(c.anchors) <= maxParts*mostRegular })
}

// starts returns the position at which each iteration begins, and that after the last.
// The anchor may lie anywhere in an iteration, so the loop reaches as far to
// either side as the sequence repeats itself.
func (s *sequence) starts(loop candidate) []int {
	anchors := loop.anchors
	firstPeriod := anchors[1] - anchors[0]
	shift := 0
	for shift+1 < firstPeriod && shift < anchors[0] && s.sites[anchors[0]-shift-1] == s.sites[anchors[1]-shift-1] {
		shift++
	}
	starts := make([]int, len(anchors))
	for i, anchor := range anchors {
		starts[i] = anchor - shift
	}
	if end := s.endOfRest(starts, loop.core); end != starts[len(starts)-1] {
		starts = append(starts, end)
	}
	return starts
}

// endOfRest returns where the iteration after some ends, or its start if too
// little of one follows. The last may do more than the others, or leave the loop early.
func (s *sequence) endOfRest(starts []int, core map[run.Site]bool) int {
	start := starts[len(starts)-1]
	previous := starts[len(starts)-2]
	period := start - previous
	end := start
	usual := 0
	length := s.time(start) - s.time(previous)
	for i := start; i < len(s.sites) && usual < period && s.time(i)-s.time(start) < length+length/2; i++ {
		if core[s.sites[i]] {
			usual++
			end = i + 1
		}
	}
	hasMostVisits := 2*usual > period
	takesMostTime := end > start && 2*(s.time(end-1)-s.time(start)) > length
	if !hasMostVisits && !takesMostTime {
		return start
	}
	return end
}

// lead returns the computation just before a visit, or before the end of the span.
func (s *sequence) lead(position int, within trace.Span) trace.Span {
	steps := s.thread.Steps
	lead := trace.Span{To: within.To}
	if position < len(s.times) {
		lead.To = s.time(position)
	}
	lead.From = lead.To
	for i := s.thread.StepAt(lead.To - 1); i >= 0; i-- {
		step := steps.At(i)
		if step.Enters || step.Activity.IsMPI() || step.Wait != run.NoWait {
			break
		}
		lead.From = step.Time
	}
	return lead.Clip(within)
}

// boundaries returns the times between iterations. The computation between the
// last visit of one and the first of the next belongs to the one that is not short of it,
// or in part to both, if the loop has part of it at either end.
func (s *sequence) boundaries(loop candidate, within trace.Span) []int64 {
	starts := s.starts(loop)
	leads := make([]trace.Span, len(starts))
	var lengths []int64
	for i, start := range starts {
		leads[i] = s.lead(start, within)
		lengths = append(lengths, leads[i].Duration())
	}
	last := len(leads) - 1
	inner := slices.Sorted(slices.Values(lengths[1:last]))
	usual := inner[len(inner)/2]
	computesFirst := lengths[0] >= usual/2 || lengths[last] < usual/2
	rest := usual - lengths[0]
	isDivided := min(lengths[0], rest) > usual/4 && float64(lengths[last]) >= nearly*float64(rest) && lengths[last] < usual

	boundaries := make([]int64, len(leads))
	for i, lead := range leads {
		boundaries[i] = lead.To
		switch {
		case isDivided && i > 0:
			boundaries[i] = min(lead.From+rest, lead.To)
		case isDivided || computesFirst:
			boundaries[i] = lead.From
		}
	}
	// What is longer at either end is set-up, or output.
	longest := inner[len(inner)-1]
	boundaries[0] = max(boundaries[0], leads[0].To-longest)
	boundaries[last] = min(boundaries[last], leads[last].From+longest)
	return slices.Compact(boundaries)
}
