package cubex

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

func TestPublicProfiles(t *testing.T) {
	folder := tracetest.Shared(t, "public/cubex")
	var paths []string
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if Is(path) {
			paths = append(paths, path)
		}
		return err
	})
	check(t, err)
	if len(paths) == 0 {
		t.Fatal("no profiles in", folder)
	}
	for _, path := range paths {
		t.Run(strings.TrimPrefix(path, folder+"/"), func(t *testing.T) {
			f, err := Read(t.Context(), path)
			check(t, err)
			checkShape(t, f)
			text, err := os.ReadFile(strings.TrimSuffix(path, ".cubex") + ".expected.tsv")
			check(t, err)
			for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
				fields := strings.Split(line, "\t")
				var want [3]float64
				for i := range want {
					want[i], err = strconv.ParseFloat(fields[2+i], 64)
					check(t, err)
				}
				wantValues(t, f, fields[0], fields[1], want)
			}
		})
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantValues checks a path's inclusive sum, exclusive sum and inclusive maximum.
func wantValues(t *testing.T, f *File, key, path string, want [3]float64) {
	t.Helper()
	metric, err := f.Profile.Metric(key)
	check(t, err)
	var got [3]float64
	for _, s := range f.Profile.Summarize(profile.Pane{Selected: []int{metric}}) {
		if f.Profile.Trees[profile.Calls].Path(s.Node) == path {
			got = [3]float64{s.Inclusive, s.Exclusive, s.InclusiveMax}
		}
	}
	for i := range got {
		if math.Abs(got[i]-want[i]) > 1e-9*math.Abs(want[0])+1e-12 {
			t.Errorf("%s of %s: got %v, want %v", key, path, got, want)
			return
		}
	}
}

// checkShape checks what package profile relies on.
func checkShape(t *testing.T, f *File) {
	t.Helper()
	p := f.Profile
	if len(p.About) != len(p.Trees[profile.Metrics]) || len(f.RankNode) != f.Ranks {
		t.Fatalf("%d metrics have %d descriptions, and %d ranks %d nodes", len(p.Trees[profile.Metrics]), len(p.About), f.Ranks, len(f.RankNode))
	}
	for axis, tree := range p.Trees {
		for i, node := range tree {
			if node.Parent >= i || node.Parent < 0 && i > 0 && profile.Axis(axis) != profile.Metrics {
				t.Fatalf("axis %d: node %d has the parent %d", axis, i, node.Parent)
			}
		}
	}
	for _, byLeaf := range p.ByFunction(0) {
		for _, thread := range f.HostThreads {
			if thread.Leaf >= len(byLeaf) || thread.Rank >= f.Ranks {
				t.Fatalf("the thread %+v is not among %d leaves and %d ranks", thread, len(byLeaf), f.Ranks)
			}
		}
	}
	for i, c := range p.Cells {
		if i > 0 && c.At[profile.System] < p.Cells[i-1].At[profile.System] || c.Value == 0 || math.IsNaN(c.Value) {
			t.Fatalf("cell %d is %v", i, c)
		}
	}
	p.Browse(p.FirstLook())
}
