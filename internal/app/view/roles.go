package view

import (
	"slices"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/app/formula"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// A recipe makes a built-in view from the event type of a role. Tracers give that
// type different numbers, so no cfg can say it.
type recipe struct {
	role trace.Role
	// shape turns the window of the type's values into the view.
	shape func(values semantic.Window, info *trace.Info) View
}

var roleOffers = []Offer{
	{
		Name: "sampled-functions", Category: "Functions", Title: "Sampled functions",
		Description: "The function of each thread's latest sample.", recipe: &recipe{trace.RoleSample, asTimeline},
	},
	{
		Name: "sample-profile", Category: "Functions", Title: "Sample profile", IsTable: true,
		Description: "The share of time that the samples give each function.", recipe: &recipe{trace.RoleSample, asProfile},
	},
	{
		Name: "tasks", Category: "Tasks", Title: "Tasks",
		Description: "The task that each worker runs, or each CPU if threads far outnumber those.", recipe: &recipe{trace.RoleTask, asWorkers},
	},
	{
		Name: "threads-in-tasks", Category: "Tasks", Title: "Threads in tasks",
		Description: "How many threads are inside a task, computing or not.", recipe: &recipe{trace.RoleTask, asCount},
	},
	{
		Name: "task-profile", Category: "Tasks", Title: "Task profile", IsTable: true,
		Description: "The share of time that each worker spends in each type of task.", recipe: &recipe{trace.RoleTask, asWorkersProfile},
	},
	{
		Name: "task-granularity", Category: "Tasks", Title: "Task granularity", IsTable: true,
		Description: "Tasks by how long they keep a thread, until they end or another task takes it.", recipe: &recipe{trace.RoleTask, asLengths},
	},
	{
		Name: "clusters", Category: "Clusters", Title: "Clusters",
		Description: "The cluster of each burst of computation.", recipe: &recipe{trace.RoleCluster, asTimeline},
	},
	{
		Name: "cluster-profile", Category: "Clusters", Title: "Cluster profile", IsTable: true,
		Description: "The share of time that each thread spends in each cluster.", recipe: &recipe{trace.RoleCluster, asProfile},
	},
}

// view makes the view from the role's first event type.
func (r *recipe) view(name string, info *trace.Info) (_ View, warnings []string) {
	var eventType uint32
	if types := info.TypesOf(r.role); len(types) > 0 {
		eventType = types[0]
	}
	w := semantic.Window{Unit: trace.Microseconds}
	w.Filter.Type = filter.Test{Op: filter.Equal, Values: []float64{float64(eventType)}}
	w.Functions[trace.Thread].Name = "Last Evt Val"
	if producer.Lookup(&info.Labels, eventType).Detail == producer.OpenMPTask {
		w.Composes[trace.Thread].Name = "Stacked Val"
	}
	if lack := Lacks(&w, info); lack != "" {
		warnings = []string{name + " is empty: " + lack}
	}
	v := r.shape(w, info)
	v.Name = name
	v.limitTo(UsedRows, info)
	if r.role == trace.RoleTask && v.Style.Colors == timeline.Code {
		v.Names = map[float64]string{0: "No task"} // Tracers call it "End".
	}
	return v, warnings
}

func asTimeline(values semantic.Window, info *trace.Info) View {
	v := New("Values", values, info)
	v.Style.Colors = timeline.Code
	v.Style.Distinct = true
	return v
}

func asProfile(values semantic.Window, info *trace.Info) View {
	v := asTimeline(values, info).As(Histogram)
	v.Table.Look.Sort = true
	v.Table.Look.SortBy = analyzer.Sum
	return v
}

// onWorkers moves a window to the CPUs if each task is a thread of its own, as in a simulation.
func onWorkers(w semantic.Window, info *trace.Info) semantic.Window {
	if cpus := info.Count(trace.CPU); cpus > 1 && info.Count(trace.Thread) > 2*cpus {
		w.Level = trace.CPU
	}
	return w
}

func asWorkers(values semantic.Window, info *trace.Info) View {
	return asTimeline(onWorkers(values, info), info)
}

func asWorkersProfile(values semantic.Window, info *trace.Info) View {
	return asProfile(onWorkers(values, info), info)
}

func composed(w semantic.Window, function string) *semantic.Window {
	w.Top = append(slices.Clip(w.Top), semantic.Call{Name: function})
	return &w
}

func asCount(values semantic.Window, info *trace.Info) View {
	isRunning := composed(values, "Sign")
	w := formula.Derive("maximum", isRunning, isRunning) // This puts the sign below the sum.
	w.Level = trace.Workload
	v := New("", *w, info)
	v.Style.Colors = timeline.FunctionLine
	return v
}

func asLengths(values semantic.Window, info *trace.Info) View {
	values = onWorkers(values, info)
	lengths := formula.Derive("product", composed(values, "Burst Time"), composed(values, "Sign"))
	v := New("Task duration", *lengths, info).As(Histogram)
	v.Table.LogBins = true
	return v
}

// hasRole reports whether a trace has an event type of any of some roles.
func hasRole(info *trace.Info, roles ...trace.Role) bool {
	return slices.ContainsFunc(info.EventTypes, func(t uint32) bool { return slices.Contains(roles, info.Role(t)) })
}

// hasTaskRuntime reports whether the threads are workers, whose states say nothing of their work.
func hasTaskRuntime(info *trace.Info) bool {
	return slices.ContainsFunc(info.TypesOf(trace.RoleTask), func(t uint32) bool {
		return producer.Lookup(&info.Labels, t).Detail == producer.RuntimeTask
	})
}
