package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prvlens/prvlens/internal/app/remote/remotetest"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/internal/dev/slurmtest"
)

// largeDemo writes the demo with so many comments at its end that workers take it on.
func largeDemo(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "run.prv")
	output(t, "convert", demo, "-o", path)
	comments := strings.Repeat("#"+strings.Repeat(" ", 1022)+"\n", int(pile.ShelfAbove>>10))
	if err := os.WriteFile(path, []byte(read(t, path)+comments), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func awaitEmptyQueue(t *testing.T, cluster *slurmtest.Cluster) {
	for cluster.Output(t, "squeue", "--noheader") != "" {
		time.Sleep(100 * time.Millisecond)
	}
}

func TestWorkersUnderSlurm(t *testing.T) {
	cluster := slurmtest.Start(t)
	path := largeDemo(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	table := []string{"table", path, "mpi-profile", "--format", "csv"}
	diagnosis := []string{"diagnose", path, "--json"}
	wantTable, wantDiagnosis := output(t, table...), output(t, diagnosis...)

	t.Run("in a job", func(t *testing.T) {
		t.Setenv("PRVLENS_CACHE", t.TempDir())
		job := cluster.Command(t.Context(), slices.Concat([]string{"salloc", "--quiet", "--nodes=3", self}, diagnosis, []string{"--workers=3"})...)
		if got, err := job.CombinedOutput(); err != nil || string(got) != wantDiagnosis {
			t.Errorf("the diagnosis ends with %v, and is\n%s", err, got)
		}
	})

	t.Run("with --launch", func(t *testing.T) {
		cache := t.TempDir()
		t.Setenv("PRVLENS_CACHE", cache)
		remotetest.Start(t)
		table[1] = remotetest.Host + ":" + path
		got := cluster.Output(t, slices.Concat([]string{self}, table, []string{"--launch=srun", "--workers=6"})...)
		if got != strings.TrimSpace(wantTable) {
			t.Errorf("the table is\n%s", got)
		}
		if parts, _ := filepath.Glob(filepath.Join(cache, "*.kept")); len(parts) < 6 {
			t.Errorf("the workers have kept only %q", parts)
		}
		awaitEmptyQueue(t, cluster)
	})

	t.Run("a kill frees them", func(t *testing.T) {
		// The engine waits for its input, which is the pipe from sleep.
		const script = `sleep 1000 | "$0" serve --workers=3 >/dev/null &
			steps() { until [ "$(squeue --steps --noheader | grep -c prvlens)" = "$1" ]; do sleep 0.1; done; }
			steps 3 && kill -KILL $! && steps 0 && echo freed`
		if got := cluster.Output(t, "salloc", "--nodes=3", "sh", "-c", "exec 2>/dev/null; "+script, self); got != "freed" {
			t.Errorf("got %q", got)
		}
	})
}

func TestWorkersNeedAJob(t *testing.T) {
	t.Setenv("SLURM_JOB_ID", "")
	for want, args := range map[string][]string{
		"needs a Slurm job": {"info", tiny, "--workers=2"},
		"needs --launch":    {"info", "me@h:run.prv", "--workers=2"},
		"must be from 0":    {"info", tiny, "--workers=-1"},
	} {
		if r := call(args...); r.status != wrongCall || !strings.Contains(r.stderr, want) {
			t.Errorf("%q gives %+v", args, r)
		}
	}
}
