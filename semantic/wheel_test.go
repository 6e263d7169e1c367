package semantic

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestWheelIsFirstInFirstOutByTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, end := rapid.IntRange(1, 40).Draw(t, "members"), rapid.Int64Range(1, 1<<61).Draw(t, "end")
		w := newWheel(n, end)
		var model []waiting
		var now, tickets int64
		add := func(member int32) {
			time := rapid.Int64Range(now, end).Draw(t, "time")
			if len(model) > 0 && rapid.Bool().Draw(t, "tie") {
				time = rapid.SampledFrom(model).Draw(t, "with").time
			}
			w.add(member, time)
			model, tickets = append(model, waiting{time, tickets, member}), tickets+1
			slices.SortFunc(model, compareWaiting)
		}
		for member := range int32(n) {
			add(member)
		}
		for range 100 {
			want := model[0]
			if now, model = w.advance(), model[1:]; now != want.time || w.take() != want.member {
				t.Fatalf("at time %d, want member %d at %d", now, want.member, want.time)
			}
			add(want.member)
		}
	})
}
