package stack

import "testing"

func TestParseSet(t *testing.T) {
	for text, want := range map[string]int{"all": 10, "3": 1, "0-3, 7": 5, "2-4,3-5": 4, "8-99": 2, "10": 0} {
		if set, err := ParseSet(text); err != nil || set.Count(10) != want {
			t.Errorf("%q has %d of 10 ranks, want %d; %v", text, set.Count(10), want, err)
		}
	}
	for _, text := range []string{"", "-1", "3-", "4-2", "1,,2", "1--2", "one"} {
		if set, err := ParseSet(text); err == nil {
			t.Errorf("%q gives %v", text, set)
		}
	}
}
