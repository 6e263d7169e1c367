// Package slurm knows what Slurm tells a program through its environment, and how to start steps beside it.
package slurm

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
)

// option matches the variables that Slurm's commands take as options. Within
// an allocation they describe that one, and the user may have set others.
var option = regexp.MustCompile(`^(SLURM|SRUN|SQUEUE|SCONTROL)_`)

// setting matches those of them that say how to reach Slurm.
var setting = regexp.MustCompile(`^SLURM_(CONF|CONF_SERVER|CLUSTERS|JWT)=`)

// WithoutOptions returns an environment in which Slurm's commands heed only their flags.
func WithoutOptions(environment []string) []string {
	return slices.DeleteFunc(slices.Clone(environment), func(variable string) bool {
		return option.MatchString(variable) && !setting.MatchString(variable)
	})
}

// A Step is one task, which runs beside whatever else its job does.
type Step struct {
	// Launcher is the shell code that starts it, if a command follows.
	Launcher string
	// Cores is its share of the job's cores on its node.
	Cores int
}

// ErrNoJob says that the program does not run in a job.
var ErrNoJob = errors.New("this is no Slurm job")

// Steps spreads some steps over the nodes of the job that this program runs in, by their cores.
func Steps(count int) ([]Step, error) {
	job, err := strconv.ParseUint(os.Getenv("SLURM_JOB_ID"), 10, 64)
	if err != nil {
		return nil, ErrNoJob
	}
	const coresVariable = "SLURM_JOB_CPUS_PER_NODE"
	cores := countsByNode(coresVariable)
	if cores == nil {
		return nil, fmt.Errorf("%s is %q: want a list such as 72(x2),36", coresVariable, os.Getenv(coresVariable))
	}
	nodes, onNode := place(count, cores)
	// Steps that overlap may be bound to the same cores, so each gets the whole node and limits itself.
	const launcher = "srun --jobid=%d --overlap --whole --nodes=1 --ntasks=1 --relative=%d --mem=0" +
		" --cpu-bind=none --mpi=none --export=ALL --job-name=prvlens-worker"
	steps := make([]Step, count)
	for i, node := range nodes {
		steps[i] = Step{Launcher: fmt.Sprintf(launcher, job, node), Cores: max(1, cores[node]/onNode[node])}
	}
	return steps, nil
}

// place gives each step the node on which it would have most cores. It also counts the steps on each node.
func place(count int, cores []int) (nodes, onNode []int) {
	onNode = make([]int, len(cores))
	for range count {
		best := 0
		for node := range cores {
			if cores[node]*(onNode[best]+1) > cores[best]*(onNode[node]+1) {
				best = node
			}
		}
		onNode[best]++
		nodes = append(nodes, best)
	}
	return nodes, onNode
}
