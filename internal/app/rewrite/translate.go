package rewrite

import (
	"context"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/trace"
)

// Translate renumbers event values, so that a label has the number that it has
// in the reference. A value that must make way gets a number above all others.
func Translate(ctx context.Context, tr *trace.Trace, path string, reference *trace.Labels) error {
	j := newToolJob(tr)
	j.info.Labels.Types = maps.Clone(tr.Labels.Types)
	j.relabelled = true
	numbers := map[uint32]map[int64]int64{}
	for id, t := range tr.Labels.Types {
		if theirs := reference.Types[id].Values; len(t.Values) > 0 && len(theirs) > 0 {
			numbers[id], t.Values = renumber(t.Values, theirs)
			j.info.Labels.Types[id] = t
		}
	}
	edit := editFunc(func(r *record) bool {
		for i := range r.pairs {
			e := &r.pairs[i]
			if value, changed := numbers[e.Type][e.Value]; changed {
				e.Value = value
			}
		}
		return true
	})
	j.editor = func(int) editor { return edit }
	return j.write(ctx, path)
}

// renumber returns the values that change, and the labels afterwards.
func renumber(ours, theirs map[int64]string) (changes map[int64]int64, labels map[int64]string) {
	ourValues := slices.Sorted(maps.Keys(ours))
	theirValues := slices.Sorted(maps.Keys(theirs))
	highest := max(ourValues[len(ourValues)-1], theirValues[len(theirValues)-1])
	theirNumber := map[string]int64{}
	for _, value := range slices.Backward(theirValues) {
		theirNumber[theirs[value]] = value
	}
	changes = map[int64]int64{}
	labels = map[int64]string{}
	give := func(value, number int64) {
		labels[number] = ours[value]
		if number != value {
			changes[value] = number
		}
	}
	var unshared []int64
	for _, value := range ourValues {
		number, shared := theirNumber[ours[value]]
		switch {
		case theirs[value] == ours[value]:
			give(value, value)
		case shared:
			give(value, number)
		default:
			unshared = append(unshared, value)
		}
	}
	for _, value := range unshared {
		if _, taken := labels[value]; taken {
			highest++
			give(value, highest)
		} else {
			give(value, value)
		}
	}
	return changes, labels
}
