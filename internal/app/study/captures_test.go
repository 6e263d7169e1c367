package study

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

func TestFoldersOfRanksAreRuns(t *testing.T) {
	root := t.TempDir()
	in := func(name string) string { return filepath.Join(root, filepath.FromSlash(name)) }
	for _, folder := range []string{"a", "b/first.json"} {
		check(t, os.CopyFS(in(folder), os.DirFS(tracetest.Path("testdata/captures/gloo-4"))))
	}
	check(t, os.WriteFile(in("b/config.json"), []byte("{}"), 0o600))
	wantRuns := func(path string, want ...string) {
		t.Helper()
		got, err := Find(t.Context(), []string{path})
		check(t, err)
		if !slices.Equal(got, want) {
			t.Errorf("%s has the runs %q, want %q", path, got, want)
		}
	}
	wantRuns(root, in("a"), in("b/first.json"))
	wantRuns(in("a/rank1.json.gz"), in("a/rank1.json.gz"))
	if runs := load(t, Iterations{}, in("a")); len(runs) != 1 || runs[0].Ranks != 4 {
		t.Errorf("got %d runs, the first of %d ranks", len(runs), runs[0].Ranks)
	}

	check(t, os.WriteFile(in("b/run.prv"), nil, 0o600))
	wantRuns(root, in("b/run.prv"))
}
