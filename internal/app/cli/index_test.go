package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/slurmtest"
)

func TestIndexPrintsNothingAndNamesAWrongView(t *testing.T) {
	if out := output(t, "index", demo, "parallelism", "state-profile", "--diagnosis"); out != "" {
		t.Errorf("it prints %q", out)
	}
	r := call("index", demo, "nonsense")
	if r.status != failure {
		t.Errorf("a wrong view gives the status %d", r.status)
	}
	mentions(t, r.stderr, "nonsense")
}

func TestIndexUnderSlurm(t *testing.T) {
	cluster := slurmtest.Start(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	// Comments between the records spread those over all shares.
	path := filepath.Join(t.TempDir(), "run.prv")
	output(t, "convert", demo, "-o", path)
	lines := strings.SplitAfter(read(t, path), "\n")
	const textSize = 70 << 20
	comment := "#" + strings.Repeat(" ", textSize/len(lines)) + "\n"
	if err := os.WriteFile(path, []byte(strings.Join(lines, comment)+"damaged\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	answers := func() []result {
		return []result{call("info", path, "--json"), call("table", path, "mpi-profile", "--format=csv"), call("diagnose", path, "--json")}
	}
	t.Setenv("PRVLENS_CACHE", t.TempDir())
	want := answers()

	cache := t.TempDir()
	t.Setenv("PRVLENS_CACHE", cache)
	said, err := cluster.Command(t.Context(), "srun", "--quiet", "--nodes=3", "--ntasks=6", self, "index", path).CombinedOutput()
	if err != nil || strings.Count(string(said), "line skipped") != 1 {
		t.Fatalf("the job ends with %v, and says\n%s", err, said)
	}
	parts, _ := filepath.Glob(filepath.Join(cache, "*.part"))
	summaries, _ := filepath.Glob(filepath.Join(cache, "*.kept"))
	if len(parts) != 6 || len(summaries) < 6 {
		t.Fatalf("the job leaves %d parts of the index and %d of summaries", len(parts), len(summaries))
	}
	if got := answers(); !slices.Equal(got, want) {
		t.Errorf("the parts give\n%+v\nand one process\n%+v", got, want)
	}

	// The views of one more call run into damaged blocks.
	part := read(t, parts[0])
	if err := os.WriteFile(parts[0], []byte(strings.Repeat("?", len(part)/2)+part[len(part)/2:]), 0o600); err != nil {
		t.Fatal(err)
	}
	if r := call("index", path, "state-profile"); r.status != success || strings.HasPrefix(read(t, parts[0]), "??") {
		t.Errorf("the damaged part is not made again: %+v", r)
	}
}
