package numberset

import (
	"fmt"
	"testing"
)

func TestBrief(t *testing.T) {
	for want, numbers := range map[string][]int{
		"rank 3":              {3},
		"ranks 0-2, 5":        {5, 1, 0, 2},
		"ranks 0, 2, 4, 6, 8": {0, 2, 4, 6, 8},
		"6 ranks":             {0, 2, 4, 6, 8, 10},
	} {
		if got := Brief("rank", numbers); got != want {
			t.Errorf("%v is %q, want %q", numbers, got, want)
		}
	}
}

func TestPartitionBeginsWithTheRarest(t *testing.T) {
	sets := PartitionEqual(map[int]string{0: "a", 1: "c", 2: "a", 3: "b"})
	if got, want := fmt.Sprint(sets), "[[1] [3] [0 2]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
