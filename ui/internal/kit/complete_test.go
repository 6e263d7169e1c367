package kit

import "testing"

func TestComplete(t *testing.T) {
	names := []string{"run-16.prv", "run-1é.prv", "run-1è.prv", "traces/"}
	for start, want := range map[string]string{"r": "run-1", "run-16": "run-16.prv", "t": "traces/", "x": "x", "": ""} {
		if got := Complete(start, names); got != want {
			t.Errorf("Complete(%q) = %q, want %q", start, got, want)
		}
	}
}
