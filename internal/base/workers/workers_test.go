package workers

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
)

// A counter is a subject that counts the items that its process has done.
type counter struct {
	items   atomic.Int64
	edition uint64
}

func (c *counter) Edition() uint64 { return c.edition }

var errOdd = errors.New("an odd item")

// deviations has two loops of the same name, of which the second needs the first. A negative number fails.
var deviations = Declare("deviations", func(c *counter, ctx context.Context, numbers []int) ([]int, error) {
	squares, err := Map(ctx, "numbers", len(numbers), func(_ context.Context, i int) (int, error) {
		c.items.Add(1)
		if numbers[i] < 0 {
			return 0, errOdd
		}
		return numbers[i] * numbers[i], nil
	})
	if err != nil {
		return nil, err
	}
	most := slices.Max(squares)
	return Map(ctx, "numbers", len(numbers), func(_ context.Context, i int) (int, error) {
		c.items.Add(1)
		return most - squares[i], nil
	})
})

// A localTeam has a subject for each worker, or nil for one that is lost.
type localTeam []*counter

func (t localTeam) Size() int { return len(t) }

func (t localTeam) Run(ctx context.Context, jobs []*Job) [][]byte {
	results := make([][]byte, len(jobs))
	for i, job := range jobs {
		if t[i] != nil {
			results[i], _ = job.Do(ctx, t[i])
		}
	}
	return results
}

func TestEachItemIsDoneOnce(t *testing.T) {
	for name, c := range map[string]struct {
		team      localTeam
		wantOwn   int64
		wantFirst int64
	}{
		"three workers":           {localTeam{{}, {}, {}}, 0, 4},
		"more workers than items": {localTeam{{}, {}, {}, {}, {}, {}, {}, {}}, 0, 2},
		"one is lost":             {localTeam{{}, nil}, 6, 6},
		"one has another edition": {localTeam{{edition: 1}, {}}, 6, 0},
	} {
		own := new(counter)
		got, err := deviations(own, With(t.Context(), c.team), []int{1, 2, 3, 4, 5, 6})
		if want := []int{35, 32, 27, 20, 11, 0}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
		if own.items.Load() != c.wantOwn || c.team[0].items.Load() != c.wantFirst {
			t.Errorf("%s: the one who asked did %d items, and the first worker %d", name, own.items.Load(), c.team[0].items.Load())
		}
	}
}

func TestErrorOfAShareKeepsItsType(t *testing.T) {
	for _, team := range []localTeam{{}, {{}, {}}} {
		if _, err := deviations(new(counter), With(t.Context(), team), []int{1, -2}); !errors.Is(err, errOdd) {
			t.Errorf("with %d workers, the error is %v", len(team), err)
		}
	}
}
