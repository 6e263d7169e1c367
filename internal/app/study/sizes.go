package study

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"
)

// groupBySize returns the repeats of each size, from the smallest.
func groupBySize(runs []*Run) (groups [][]*Run) {
	for _, r := range slices.SortedStableFunc(slices.Values(runs), compareSizes) {
		last := len(groups) - 1
		if last < 0 || compareSizes(groups[last][0], r) != 0 {
			groups = append(groups, nil)
			last++
		}
		groups[last] = append(groups[last], r)
	}
	return groups
}

// sizeName names a size, as "16" or "4x4".
func sizeName(ranks, threads int) string {
	if threads == ranks {
		return fmt.Sprint(ranks)
	}
	return fmt.Sprintf("%dx%g", ranks, math.Round(10*float64(threads)/float64(ranks))/10)
}

func (r *Run) sizeName() string { return sizeName(r.Ranks, r.Threads) }

// A pair is the repeats of A and those of B that are compared with each other.
type pair struct{ a, b []*Run }

// pairBySize pairs the sizes that both sides have, from the smallest. If there is none, it pairs their largest.
func pairBySize(a, b []*Run) (pairs []pair, warnings []string) {
	ofA, ofB := groupBySize(a), groupBySize(b)
	for _, repeats := range ofA {
		i := slices.IndexFunc(ofB, func(others []*Run) bool { return compareSizes(others[0], repeats[0]) == 0 })
		if i >= 0 {
			pairs = append(pairs, pair{a: repeats, b: ofB[i]})
		}
	}
	if len(pairs) == 0 {
		largest := pair{a: ofA[len(ofA)-1], b: ofB[len(ofB)-1]}
		pairs = []pair{largest}
		warnings = append(warnings, fmt.Sprintf("A is of size %s, and B of size %s.", largest.a[0].sizeName(), largest.b[0].sizeName()))
	}
	warnOfUnpaired := func(side string, groups [][]*Run) {
		var sizes []string
		for _, repeats := range groups {
			if !slices.ContainsFunc(pairs, func(p pair) bool { return p.a[0] == repeats[0] || p.b[0] == repeats[0] }) {
				sizes = append(sizes, repeats[0].sizeName())
			}
		}
		if len(sizes) > 0 {
			warnings = append(warnings, fmt.Sprintf("Only %s has runs of size %s, so those are left out.", side, english.WordSeries(sizes, "and")))
		}
	}
	warnOfUnpaired("A", ofA)
	warnOfUnpaired("B", ofB)
	return pairs, warnings
}
