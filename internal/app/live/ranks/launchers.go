package ranks

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// numberings has the variables in which launchers give a rank its number and the job's size, if they tell that.
// MPI's come before Slurm's, since the ranks of mpirun inherit those of the allocation.
var numberings = []struct{ rank, size string }{
	{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
	{"PMI_RANK", "PMI_SIZE"},
	{"PMI_ID", ""}, // Hydra sets this one instead with -pmi-port.
	{"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
	{"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
	{"PALS_RANKID", ""},
	{"ALPS_APP_PE", ""},
	{"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
	{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
}

// numberingIn is [Own] for any environment.
func numberingIn(variable func(name string) string) (number, size int, isNumbered bool) {
	for _, n := range numberings {
		if number, err := strconv.Atoi(variable(n.rank)); err == nil && number >= 0 {
			size, _ := strconv.Atoi(variable(n.size)) // It is then unknown.
			return number, max(0, size), true
		}
	}
	return 0, 1, false
}

func (p *process) rank() (number int, isNumbered bool) {
	number, _, isNumbered = numberingIn(p.variable)
	return number, isNumbered
}

func (p *process) worldSize() int {
	_, size, _ := numberingIn(p.variable)
	return size
}

func (p *process) slurmStep() Step {
	return Step{Job: p.variable("SLURM_JOB_ID"), Step: p.variable("SLURM_STEP_ID")}
}

// isRank reports whether a process is a rank, and not a child that one has forked.
func (t table) isRank(p *process) bool {
	if !p.hasMPI() {
		return false
	}
	return !slices.ContainsFunc(t.ancestors(p), func(a *process) bool { return a.isOwn() && a.sharesRank(p) && a.hasMPI() })
}

// sharesRank reports whether two processes have the same number from the same launch, as a rank and its wrapper do.
func (p *process) sharesRank(other *process) bool {
	for _, n := range numberings {
		if p.variable(n.rank) != other.variable(n.rank) {
			return false
		}
	}
	return p.variable("PMIX_NAMESPACE") == other.variable("PMIX_NAMESPACE")
}

// launcherOf returns the process that has started a rank, past its wrappers and Hydra's proxy.
func (t table) launcherOf(p *process) *process {
	if _, isNumbered := p.rank(); !isNumbered {
		return p
	}
	for _, a := range t.ancestors(p) {
		if !a.sharesRank(p) && !strings.HasPrefix(a.name, "hydra_") {
			return a
		}
	}
	return p
}

// keyOf returns the key of a rank's job.
func (t table) keyOf(p *process) string {
	launcher := t.launcherOf(p)
	step := p.slurmStep()
	// Open MPI's ranks on the node of mpirun are in another step than the rest, so its own name for the job comes first.
	name := p.variable("PMIX_NAMESPACE")
	if name == "" && launcher.name == "slurmstepd" {
		name = "step " + step.Step
	}
	if step.Job == "" || name == "" {
		// Outside Slurm the key need not hold on other nodes, and two of Open MPI's short names may be equal.
		name = fmt.Sprint(Hostname(), " ", launcher.pid, " ", name)
	}
	return cmp.Or(step.Job, "-") + " " + name
}

// outermostNamed returns the last of the unbroken line of ancestors that are named like a process, or that itself.
func (t table) outermostNamed(p *process) *process {
	for _, a := range t.ancestors(p) {
		if a.name != p.name {
			break
		}
		p = a
	}
	return p
}

// ExitStatus returns the status that a shell would give for a launcher that has ended.
func ExitStatus(state *os.ProcessState) int {
	const signalBase = 128
	if end, isUnix := state.Sys().(syscall.WaitStatus); isUnix && end.Signaled() {
		return signalBase + int(end.Signal())
	}
	return state.ExitCode()
}
