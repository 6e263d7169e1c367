package kit

import (
	"slices"
	"testing"
)

func TestParseNumbers(t *testing.T) {
	for text, want := range map[string][]float64{
		"1,2; 3 1e3": {1, 2, 3, 1000},
		"100,200":    {100, 200},
		"1,0":        {1, 0},
		"1,000,000":  nil,
		"NaN":        nil,
		"Inf":        nil,
		"1 x":        nil,
	} {
		if got, err := parseNumbers(text); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q gives %v, %v, want %v", text, got, err, want)
		}
	}
}
