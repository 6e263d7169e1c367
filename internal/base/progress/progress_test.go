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
