package tracefile

import (
	"slices"
	"testing"
)

func TestSuffixes(t *testing.T) {
	for _, c := range []struct {
		path, stem string
		isPRV      bool
	}{
		{"a/run.prv", "a/run", true},
		{"run.1.PRV.Gz", "run.1", true},
		{"run.prv.zst", "run", true},
		{"run.gz", "run", false},
		{"a.prv/run", "a.prv/run", false},
		{"", "", false},
	} {
		if stem, isPRV := Stem(c.path), IsPRV(c.path); stem != c.stem || isPRV != c.isPRV {
			t.Errorf("%q has the stem %q, and IsPRV is %v", c.path, stem, isPRV)
		}
	}
}

func TestCompanions(t *testing.T) {
	want := []string{"r.pcf", "r.Pcf", "r.pCf", "r.PCf", "r.pcF", "r.PcF", "r.pCF", "r.PCF", "r.pcf.gz", "r.pcf.zst"}
	if got := Companions("r.prv.gz", ".pcf"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestFolderOfACaptureTakesOutputs(t *testing.T) {
	folder := t.TempDir()
	rank := folder + "/rank0.json"
	if got := WithCompanions([]string{folder, rank}); !slices.Equal(got, []string{rank}) {
		t.Errorf("got %q", got)
	}
}
