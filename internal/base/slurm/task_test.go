package slurm

import (
	"strings"
	"testing"
)

func TestTaskAndCoresFollowSlurm(t *testing.T) {
	for _, c := range []struct {
		name, environment string
		task              Task
		cores             int
	}{
		{"no job", "", Task{0, 1}, 0},
		{"shell of salloc", "NTASKS=4 CPUS_PER_TASK=64", Task{0, 1}, 0},
		{"batch script", "NTASKS=16 PROCID=0 CPUS_PER_TASK=8 CPUS_ON_NODE=64", Task{0, 1}, 64},
		{"one task", "PROCID=0 STEP_NUM_TASKS=1 STEP_TASKS_PER_NODE=1 CPUS_PER_TASK=32 CPUS_ON_NODE=128", Task{0, 1}, 32},
		{"shared node", "PROCID=5 STEP_NUM_TASKS=11 STEP_TASKS_PER_NODE=4(x2),3 NODEID=1 CPUS_ON_NODE=48", Task{5, 11}, 12},
		{"last node", "PROCID=9 STEP_NUM_TASKS=11 STEP_TASKS_PER_NODE=4(x2),3 NODEID=2 CPUS_ON_NODE=48", Task{9, 11}, 16},
		{"overcommitted", "PROCID=7 STEP_NUM_TASKS=8 STEP_TASKS_PER_NODE=8 NODEID=0 CPUS_ON_NODE=4", Task{7, 8}, 1},
		{"shell of srun --pty", "PROCID=0 STEP_NUM_TASKS=8 STEP_TASKS_PER_NODE=8 NODEID=0 CPUS_ON_NODE=8 PTY_PORT=40000", Task{0, 1}, 8},
		{"step from that shell", "PROCID=0 STEP_NUM_TASKS=8 STEP_TASKS_PER_NODE=8 NODEID=0 CPUS_ON_NODE=8 PTY_PORT=40000", Task{0, 8}, 1},
		{"nonsense", "PROCID=8 STEP_NUM_TASKS=8 STEP_TASKS_PER_NODE=x CPUS_ON_NODE=4", Task{0, 1}, 4},
	} {
		t.Run(c.name, func(t *testing.T) {
			defer func(old func() bool) { hasTerminal = old }(hasTerminal)
			hasTerminal = func() bool { return strings.HasPrefix(c.name, "shell") }
			for name := range strings.FieldsSeq("PROCID STEP_NUM_TASKS STEP_TASKS_PER_NODE NODEID CPUS_PER_TASK CPUS_ON_NODE PTY_PORT") {
				t.Setenv("SLURM_"+name, "")
			}
			for setting := range strings.FieldsSeq(c.environment) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv("SLURM_"+name, value)
			}
			if task, cores := OwnTask(), OwnCores(); task != c.task || cores != c.cores {
				t.Errorf("got task %v with %d cores, want %v with %d", task, cores, c.task, c.cores)
			}
		})
	}
}
