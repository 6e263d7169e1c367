package slurm

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Task is one of the copies of the program that srun has started.
type Task struct{ Number, Count int }

// OwnTask returns this copy, or the only one outside a step. A batch script has SLURM_NTASKS too, but only srun sets the size of a step.
func OwnTask() Task {
	task := Task{Number: number("SLURM_PROCID"), Count: number("SLURM_STEP_NUM_TASKS")}
	if task.Number >= task.Count || isInShellOfStep() {
		return Task{Number: 0, Count: 1}
	}
	return task
}

// isInShellOfStep reports whether the program was started from the shell of "srun --pty". That is the first task of a step, but
// the others have ended for lack of input. The tasks of an srun in that shell inherit its variables, but have no terminal.
func isInShellOfStep() bool {
	return os.Getenv("SLURM_PTY_PORT") != "" && number("SLURM_TASK_PID") != os.Getpid() && hasTerminal()
}

// hasTerminal is a variable for the sake of tests, which may run with or without one.
var hasTerminal = func() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	_ = terminal.Close() // It was not used.
	return true
}

// IsSpareTask reports whether srun has started this process beside a first task. The tasks share their streams, so only that one may speak.
func IsSpareTask() bool { return number("SLURM_PROCID") > 0 }

// OwnCores returns the cores that Slurm has given this process, even where it does not bind it to them. It returns 0 outside a job's nodes.
func OwnCores() int {
	onNode := number("SLURM_CPUS_ON_NODE")
	if onNode == 0 { // The shell of salloc has the job's other variables, but runs on the login node.
		return 0
	}
	tasks := countsByNode("SLURM_STEP_TASKS_PER_NODE")
	node := number("SLURM_NODEID")
	if node >= len(tasks) || isInShellOfStep() { // A batch script or a shell has the node to itself.
		return onNode
	}
	cores := max(1, onNode/tasks[node])
	if asked := number("SLURM_CPUS_PER_TASK"); asked > 0 {
		return min(asked, cores)
	}
	return cores
}

// number returns 0 for a variable that is not set, or that has no count.
func number(variable string) int {
	n, _ := strconv.Atoi(os.Getenv(variable))
	return max(0, n)
}

// countOfNodes matches the count of one node, or of several, as in 72(x2).
var countOfNodes = regexp.MustCompile(`^([1-9]\d{0,5})(?:\(x([1-9]\d{0,5})\))?$`)

// countsByNode reads a variable such as 72(x2),36, which stands for 72, 72 and 36. It returns nil for any other text.
func countsByNode(variable string) (counts []int) {
	for item := range strings.SplitSeq(os.Getenv(variable), ",") {
		parts := countOfNodes.FindStringSubmatch(item)
		if parts == nil {
			return nil
		}
		each, _ := strconv.Atoi(parts[1])
		nodes, _ := strconv.Atoi(parts[2]) // It is 0 if there is none.
		counts = append(counts, slices.Repeat([]int{each}, max(1, nodes))...)
	}
	return counts
}
