package calltree

import (
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/base/ink"
)

func TestALargeCountKeepsItsMagnitude(t *testing.T) {
	font, err := ink.NewFont(nil, 1)
	if err != nil {
		t.Fatal(err)
	}
	for value, want := range map[float64]string{8189: "8,189", 66_012_345_679_548: "66.01 T"} {
		if got := valueText(font, profile.Row{Unit: profile.Count, Value: value}, valueWidth); got != want {
			t.Errorf("%v is written as %q, want %q", value, got, want)
		}
	}
}
