package slurm

import (
	"errors"
	"regexp"
	"slices"
	"testing"
)

func TestStepsFollowTheCores(t *testing.T) {
	t.Setenv("SLURM_JOB_ID", "17")
	relative := regexp.MustCompile(`--jobid=17 .*--relative=(\d+)`)
	for _, c := range []struct {
		cores     string
		count     int
		wantNodes string
		wantCores []int
	}{
		{"4(x3)", 3, "012", []int{4, 4, 4}},
		{"4(x3)", 4, "0120", []int{2, 4, 4, 2}},
		{"2,8", 3, "111", []int{2, 2, 2}},
		{"4,8", 3, "101", []int{4, 4, 4}},
		{"1", 2, "00", []int{1, 1}},
	} {
		t.Setenv("SLURM_JOB_CPUS_PER_NODE", c.cores)
		steps, err := Steps(c.count)
		var nodes string
		var cores []int
		for _, step := range steps {
			nodes += relative.FindStringSubmatch(step.Launcher)[1]
			cores = append(cores, step.Cores)
		}
		if err != nil || nodes != c.wantNodes || !slices.Equal(cores, c.wantCores) {
			t.Errorf("%d steps on %s are on nodes %s with %v cores: %v", c.count, c.cores, nodes, cores, err)
		}
	}
}

func TestStepsNeedAJob(t *testing.T) {
	t.Setenv("SLURM_JOB_ID", "1; date")
	if _, err := Steps(1); !errors.Is(err, ErrNoJob) {
		t.Errorf("a job that is no number gives %v", err)
	}
	t.Setenv("SLURM_JOB_ID", "1")
	t.Setenv("SLURM_JOB_CPUS_PER_NODE", "4(x0)")
	if _, err := Steps(1); err == nil {
		t.Error("a job without nodes has steps")
	}
}

func TestWithoutOptions(t *testing.T) {
	got := WithoutOptions([]string{"SLURM_NTASKS=4", "SLURM_CONF=/etc/s", "SRUN_CPUS_PER_TASK=2", "PRVLENS_CACHE=/c"})
	if want := []string{"SLURM_CONF=/etc/s", "PRVLENS_CACHE=/c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
