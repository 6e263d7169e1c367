package view

import (
	"slices"

	"github.com/prvlens/prvlens/internal/app/formula"
	"github.com/prvlens/prvlens/trace"
)

// Defaults returns the views that a trace opens with: its computation, what its
// runtimes do, a profile of that, and a histogram. The roles of its events decide.
func Defaults(info *trace.Info) []Offer {
	c := chooser{offers: Offers(info)}
	hasRuntime := hasRole(info, trace.RoleMPICall, trace.RoleOpenMP, trace.RoleThreadCall, trace.RoleDeviceCall, trace.RoleTask)
	switch {
	case hasActivity(info):
		c.pickDevices(info)
	case len(sliceTypes(info)) > 0:
		c.pick(1, Slices)
		c.pickCallStack(info)
		c.pick(1, "allocated-memory")
		c.pick(1, "slice-profile")
	case hasTaskRuntime(info):
		c.pick(2, "tasks", "threads-in-tasks")
		c.pick(1, namesOf(info, trace.RoleMPICall)...)
		c.pick(2, "task-profile", "task-granularity")
	case hasRole(info, trace.RoleSample) && !hasRuntime:
		c.pick(2, "sampled-functions", "ipc")
		c.pick(1, "sample-profile")
	case hasRole(info, trace.RoleCluster):
		c.pick(3, "clusters", "useful-duration", "mpi-calls")
		c.pick(2, "cluster-profile", "useful-histogram")
	case hasRole(info, trace.RoleTask):
		c.pick(3, "useful-duration", "mpi-calls", "tasks")
		c.pick(1, "mpi-profile", "task-profile")
		c.pick(1, "task-granularity")
	default:
		c.pickUsual(info)
	}
	if len(c.chosen) == 0 {
		return c.offers[:min(len(c.offers), 2)]
	}
	return c.chosen
}

// A chooser collects some of a trace's offers.
type chooser struct{ offers, chosen []Offer }

// pick chooses the first of some views that the trace has, up to a limit, and returns their number.
func (c *chooser) pick(limit int, names ...string) (found int) {
	for _, name := range names {
		i := slices.IndexFunc(c.offers, func(o Offer) bool { return o.Name == name })
		if i >= 0 && found < limit {
			c.chosen = append(c.chosen, c.offers[i])
			found++
		}
	}
	return found
}

func (c *chooser) pickUsual(info *trace.Info) {
	c.pick(1, "useful-duration")
	// A sample is drawn up to the next, so it would show a thread computing all through its waits in a runtime.
	if c.pick(2, "mpi-calls", "omp-functions", "cuda-kernels", "omp-locks") == 0 && c.pick(1, "sampled-functions") == 0 {
		// The built-in views know Extrae's types, and other tracers' types have roles.
		c.pick(1, namesOf(info, trace.RoleMPICall, trace.RoleKernel)...)
		c.pick(1, "states")
		c.pick(1, append([]string{"user-functions"}, namesOf(info, trace.RoleFunction)...)...)
	}
	c.pick(1, "mpi-profile", "state-profile")
	c.pick(1, "useful-histogram")
}

func (c *chooser) pickDevices(info *trace.Info) {
	c.pick(1, "gpu-activity")
	c.pick(1, KernelsAndCalls, "states")
	c.pick(1, "mpi-calls")
	if !c.pickCallStack(info) {
		c.pick(1, Slices)
	}
	c.pick(1, "allocated-memory")
	c.pick(1, "kernel-profile", "copy-profile")
	c.pick(1, "gpu-profile")
}

// pickCallStack chooses the call stacks, unless they would keep all cores busy for long: they come from the diagnosis.
func (c *chooser) pickCallStack(info *trace.Info) bool {
	const maxRecords = 30e6
	records := info.Counts.States + info.Counts.Events + info.Counts.Messages
	return hasRole(info, trace.RoleFunction) && records <= maxRecords && c.pick(1, "call-stack") > 0
}

// namesOf returns the names of the offers for the event types of some roles.
func namesOf(info *trace.Info, roles ...trace.Role) (names []string) {
	nameOf := formula.Namer(info)
	for _, role := range roles {
		for _, t := range info.TypesOf(role) {
			names = append(names, nameOf(t))
		}
	}
	return names
}
