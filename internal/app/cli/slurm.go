package cli

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// A task is one of the copies of the program that srun has started.
type task struct{ number, count int }

// slurmTask returns this copy. A batch script has SLURM_NTASKS too, but only srun sets the size of a step.
func slurmTask() task {
	number, hasNumber := slurmNumber("SLURM_PROCID")
	count, _ := slurmNumber("SLURM_STEP_NUM_TASKS")
	if !hasNumber || number >= count {
		return task{number: 0, count: 1}
	}
	return task{number: number, count: count}
}

func slurmNumber(name string) (_ int, ok bool) {
	n, err := strconv.Atoi(os.Getenv(name))
	return n, err == nil && n >= 0
}

// defaultCores returns the cores to use without --jobs. On a job's node, those are
// the ones that Slurm gave, even where it does not bind the program to them.
func defaultCores() int {
	onNode, _ := slurmNumber("SLURM_CPUS_ON_NODE")
	if onNode == 0 { // The shell of salloc has the job's other variables, but runs on the login node.
		return defaultJobs
	}
	tasksByNode := os.Getenv("SLURM_STEP_TASKS_PER_NODE")
	if tasksByNode == "" { // A batch script has all that the job has of its node.
		return onNode
	}
	node, _ := slurmNumber("SLURM_NODEID")
	cores := max(1, onNode/tasksOn(node, tasksByNode))
	if asked, _ := slurmNumber("SLURM_CPUS_PER_TASK"); asked > 0 {
		return min(asked, cores)
	}
	return cores
}

// tasksOn returns a node's entry in a list such as "4(x2),3", which stands for 4, 4 and 3.
func tasksOn(node int, list string) int {
	for item := range strings.SplitSeq(list, ",") {
		tasks, nodes := 1, 1
		_, _ = fmt.Sscanf(item, "%d(x%d)", &tasks, &nodes) // The repetition is optional.
		if node < nodes {
			return max(1, tasks)
		}
		node -= nodes
	}
	return 1
}
