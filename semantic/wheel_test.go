package semantic

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestWheelIsFirstInFirstOutByTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 40).Draw(t, "members")
		end := rapid.Int64Range(1, 1<<61).Draw(t, "end")
		w := newWheel(n, end)
		var model []queuedChild
		var now, tickets int64
		add := func(member int32) {
			time := rapid.Int64Range(now, end).Draw(t, "time")
			if len(model) > 0 && rapid.Bool().Draw(t, "tie") {
				time = rapid.SampledFrom(model).Draw(t, "with").end
			}
			w.add(member, time)
			model = append(model, queuedChild{begin: tickets, end: time, child: member})
			tickets++
			slices.SortFunc(model, compareQueued)
		}
		for member := range int32(n) {
			add(member)
		}
		for range 100 {
			want := model[0]
			now = w.advance()
			model = model[1:]
			if now != want.end || w.take() != want.child {
				t.Fatalf("at time %d, want member %d at %d", now, want.child, want.end)
			}
			add(want.child)
		}
	})
}
