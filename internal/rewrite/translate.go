package rewrite

import (
	"context"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/trace"
)

// Translate renumbers event values, so that a label has the number that it has
// in the reference. A value whose number is taken there gets one above all others.
func Translate(ctx context.Context, tr *trace.Trace, path string, reference *trace.Labels) error {
	j := newToolJob(tr)
	j.info.Labels.Types, j.relabelled = maps.Clone(tr.Labels.Types), true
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
	ourValues, theirValues := slices.Sorted(maps.Keys(ours)), slices.Sorted(maps.Keys(theirs))
	highest := max(ourValues[len(ourValues)-1], theirValues[len(theirValues)-1])
	theirNumber := map[string]int64{}
	for _, value := range slices.Backward(theirValues) {
		theirNumber[theirs[value]] = value
	}
	changes, labels = map[int64]int64{}, map[int64]string{}
	for _, value := range ourValues {
		label := ours[value]
		number, shared := theirNumber[label]
		switch theirLabel, taken := theirs[value]; {
		case theirLabel == label, !shared && (!taken || value == 0): // 0 must go on closing
			number = value
		case !shared:
			highest++
			number = highest
		}
		if labels[number] = label; number != value {
			changes[value] = number
		}
	}
	return changes, labels
}
