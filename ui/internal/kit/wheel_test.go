package kit

import "testing"

func TestStepsAddUpParts(t *testing.T) {
	var s Steps
	for i, c := range []struct {
		distance float64
		want     int
	}{{0.4, 0}, {0.4, 0}, {0.4, 1}, {2.5, 2}, {-1, -1}, {-0.5, 0}, {-0.5, -1}} {
		if got := s.Add(c.distance); got != c.want {
			t.Errorf("step %d, of %v, gives %d, want %d", i, c.distance, got, c.want)
		}
	}
}
