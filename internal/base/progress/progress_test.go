package progress

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlySlowWorkShows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		board := NewBoard()
		ctx, stop := context.WithCancel(With(t.Context(), board))
		var shown []Work
		go board.Watch(ctx, func(w Work) { shown = append(shown, w) })

		quick := Start(Doing(ctx, "Quick"))
		time.Sleep(delay / 2)
		quick.End()

		question := Start(Doing(ctx, "Asking"))
		time.Sleep(2 * delay)
		pass := Start(Doing(ctx, "Reading"))
		span := pass.Span(2, 100, 356)
		span.Reach(228)
		time.Sleep(delay)
		span.Reach(1000)
		time.Sleep(delay)
		pass.End()
		question.End()
		time.Sleep(delay)
		stop()
		synctest.Wait()
		if want := []Work{{"Asking", 0}, {"Reading", 0.25}, {"Reading", 0.5}, {}}; !slices.Equal(shown, want) {
			t.Errorf("the board showed %v, want %v", shown, want)
		}
	})
}

func TestAPartAdvancesItsTask(t *testing.T) {
	task := Start(t.Context())
	var done []float64
	note := func() { done = append(done, float64(task.done.Load())/whole) }
	for range 2 {
		err := task.Do(t.Context(), 2, func(ctx context.Context) error {
			PartOf(ctx).Add(0.25)
			note()
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		note()
	}
	if want := []float64{0.125, 0.5, 0.625, 1}; !slices.Equal(done, want) {
		t.Errorf("the task went through %v, want %v", done, want)
	}
}
