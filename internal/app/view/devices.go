package view

import (
	"image/color"
	"regexp"
	"slices"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/app/formula"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// This file has the built-in views of runs on GPUs, and of other traces from profilers.

// A maker makes a built-in view from several event types.
type maker struct {
	suits func(*trace.Info) bool
	make  func(*trace.Info) View
}

// These name the built-in timelines that show the ends of launches, and of a profiler's other links.
const (
	KernelsAndCalls = "kernels-and-calls"
	Slices          = "slices"
)

var deviceOffers = []Offer{
	{
		Name: "gpu-activity", Category: "GPU", Title: "GPU activity",
		Description: "Whether each rank's GPU computes, communicates, overlaps the two, or only copies.", maker: &maker{hasActivity, activity},
	},
	{
		Name: "gpu-profile", Category: "GPU", Title: "GPU profile", IsTable: true,
		Description: "The share of time that each GPU computes, communicates, copies, idles or is not traced.", maker: &maker{hasActivity, activityProfile},
	},
	{
		Name: KernelsAndCalls, Category: "GPU", Title: "Kernels and calls",
		Description: "The kernels and copies of each stream, below its host's calls to the GPU.", maker: &maker{has(workTypes), kernelsAndCalls},
	},
	{
		Name: "kernels", Category: "GPU", Title: "Kernels",
		Description: "The kernel that each stream runs.", maker: &maker{has(kernelTypes), kernels},
	},
	{
		Name: "kernel-profile", Category: "GPU", Title: "Kernel profile", IsTable: true,
		Description: "The time, share, count and mean of each kernel.", maker: &maker{has(kernelTypes), kernelProfile},
	},
	{
		Name: "kernels-by-range", Category: "GPU", Title: "Kernels by range", IsTable: true,
		Description: "The time of kernels, by the innermost marked range around their launch.", maker: byLauncher(producer.LaunchRange, "range"),
	},
	{
		Name: "kernels-by-operator", Category: "GPU", Title: "Kernels by operator", IsTable: true,
		Description: "The time of kernels, by the operator that launched them.", maker: byLauncher(producer.LaunchOperator, "operator"),
	},
	{
		Name: "copy-profile", Category: "GPU", Title: "Copy profile", IsTable: true,
		Description: "The time, count, bytes and bandwidth of the copies in each direction.", maker: &maker{has(copyTypes), copyProfile},
	},
	{
		Name: "copy-sizes", Category: "GPU", Title: "Copy sizes",
		Description: "The bytes of the copy that each stream makes.", maker: &maker{has(copyTypes, byteTypes), copySizes},
	},
	{
		Name: "gpu-call-profile", Category: "GPU", Title: "GPU call profile", IsTable: true,
		Description: "The time, share, count and mean of the hosts' calls to the GPU.", maker: &maker{has(callTypes), callProfile},
	},
	{
		Name: "allocated-memory", Category: "Memory", Title: "Allocated memory",
		Description: "The bytes that a profiled program has allocated.", maker: &maker{has(memoryTypes), allocatedMemory},
	},
	{
		Name: Slices, Category: "Functions", Title: "Slices",
		Description: "The innermost operator, range or function of each profiled thread.", maker: &maker{has(sliceTypes), innermostSlices},
	},
	{
		Name: "slice-profile", Category: "Functions", Title: "Slice profile", IsTable: true,
		Description: "The own time and count of each operator, range or function.", maker: &maker{has(sliceTypes), sliceProfile},
	},
}

func (m *maker) view(name string, info *trace.Info) (_ View, warnings []string) {
	v := m.make(info)
	v.Name = name
	if !m.suits(info) {
		warnings = []string{name + " is empty: the trace has no events of the types that this view reads"}
	}
	return v, warnings
}

// has returns the test for a trace with some types of each of some lists.
func has(lists ...func(*trace.Info) []uint32) func(*trace.Info) bool {
	return func(info *trace.Info) bool {
		return !slices.ContainsFunc(lists, func(list func(*trace.Info) []uint32) bool { return len(list(info)) == 0 })
	}
}

// deviceTypes returns the types of a role, in a trace that has streams.
func deviceTypes(info *trace.Info, role trace.Role) []uint32 {
	if !producer.HasStreams(&info.Objects) {
		return nil
	}
	return info.TypesOf(role)
}

func kernelTypes(info *trace.Info) []uint32 { return deviceTypes(info, trace.RoleKernel) }
func copyTypes(info *trace.Info) []uint32   { return deviceTypes(info, trace.RoleCopy) }
func workTypes(info *trace.Info) []uint32   { return slices.Concat(kernelTypes(info), copyTypes(info)) }
func byteTypes(info *trace.Info) []uint32   { return argumentTypes(info, producer.CopyBytes) }

func argumentTypes(info *trace.Info, detail producer.Detail) []uint32 {
	return withDetail(info, deviceTypes(info, trace.RoleArgument), detail)
}

func withDetail(info *trace.Info, types []uint32, detail producer.Detail) []uint32 {
	return slices.DeleteFunc(slices.Clone(types), func(t uint32) bool { return producer.Lookup(&info.Labels, t).Detail != detail })
}

func nests(info *trace.Info, eventType uint32) bool {
	return producer.Lookup(&info.Labels, eventType).Nesting == trace.Nested
}

// callTypes returns the types of the hosts' calls to a GPU, without those of the calls inside them.
func callTypes(info *trace.Info) []uint32 {
	all := deviceTypes(info, trace.RoleDeviceCall)
	outer := slices.DeleteFunc(slices.Clone(all), func(t uint32) bool { return nests(info, t) })
	if len(outer) == 0 {
		return all
	}
	return outer
}

func sliceTypes(info *trace.Info) []uint32 {
	if !producer.IsFromProfiler(&info.Objects) {
		return nil
	}
	return slices.Concat(info.TypesOf(trace.RoleFunction), info.TypesOf(trace.RoleCollective))
}

var (
	allocatedLabel = regexp.MustCompile(`(?i)allocated`)
	deviceLabel    = regexp.MustCompile(`(?i)gpu|cuda|device`)
)

// memoryTypes returns the counters of the allocated memory: those of devices, if there are any.
func memoryTypes(info *trace.Info) []uint32 {
	var all, ofDevices []uint32
	for _, t := range info.EventTypes {
		label := info.Labels.Types[t].Label
		if !producer.IsGauge(info, t) || !allocatedLabel.MatchString(label) {
			continue
		}
		all = append(all, t)
		if deviceLabel.MatchString(label) {
			ofDevices = append(ofDevices, t)
		}
	}
	if len(ofDevices) > 0 {
		all = ofDevices
	}
	for _, own := range info.TypesByThread {
		inRow := slices.DeleteFunc(slices.Clone(all), func(t uint32) bool { return !slices.Contains(own, t) })
		if len(inRow) > 1 { // One line cannot show two counters.
			return inRow[:1]
		}
	}
	return all
}

// lastValue returns the window of the last value of some types.
func lastValue(types []uint32) semantic.Window {
	w := semantic.Window{Unit: trace.Microseconds}
	w.Filter.Type = filter.Test{Op: filter.Equal}
	for _, t := range slices.Sorted(slices.Values(types)) {
		w.Filter.Type.Values = append(w.Filter.Type.Values, float64(t))
	}
	w.Functions[trace.Thread].Name = "Last Evt Val"
	return w
}

// innermost returns the timeline of the innermost slice of some types, on a set of rows.
func innermost(types []uint32, set RowSet, info *trace.Info) View {
	w := lastValue(types)
	if slices.ContainsFunc(types, func(t uint32) bool { return nests(info, t) }) {
		w.Composes[trace.Thread].Name = "Stacked Val"
	}
	v := asTimeline(w, info)
	v.Style.Brief = true // Most calls and many kernels take microseconds.
	v.limitTo(set, info)
	return v
}

// workRows returns the set of the streams that have some types. Extrae gives those to hosts too, at the launch.
func workRows(types []uint32, info *trace.Info) RowSet {
	for thread, own := range info.TypesByThread {
		if info.Kind(thread) == trace.HostThread && slices.ContainsFunc(own, func(t uint32) bool { return slices.Contains(types, t) }) {
			return StreamRows
		}
	}
	return UsedRows
}

func onStreams(name string, types []uint32, info *trace.Info) View {
	v := innermost(types, workRows(types, info), info)
	v.Name = name
	return v
}

func kernels(info *trace.Info) View       { return onStreams("Kernels", kernelTypes(info), info) }
func kernelProfile(info *trace.Info) View { return asTotals(kernels(info)) }

func kernelsAndCalls(info *trace.Info) View {
	return innermost(slices.Concat(workTypes(info), callTypes(info)), UsedRows, info)
}

func callProfile(info *trace.Info) View {
	calls := innermost(callTypes(info), HostRows, info)
	calls.Name = "GPU calls"
	return asTotals(calls)
}

func copyProfile(info *trace.Info) View {
	v := asTotals(onStreams("Copies", copyTypes(info), info))
	if types := byteTypes(info); len(types) > 0 {
		bytes := lastValue(types)
		v.Table.Data = Input{Name: "Bytes", Window: &bytes}
	}
	return v
}

// during returns a window that has the values of another while a stream is in a slice of some types, and else 0.
func during(values semantic.Window, types []uint32) semantic.Window {
	return *formula.Derive("product", &values, composed(lastValue(types), "Sign"))
}

func copySizes(info *trace.Info) View {
	v := New("", during(lastValue(byteTypes(info)), copyTypes(info)), info)
	// Copies are brief, and the largest matter most.
	v.Style.TimeMode = timeline.Maximum
	v.Style.RowMode = timeline.Maximum
	v.limitTo(workRows(copyTypes(info), info), info)
	return v
}

// noLauncher stands for the operator or range of a kernel that was launched outside all.
const noLauncher = 1 << 40

// byLauncher returns the maker of the table of kernel time by an argument that lasts as long as the kernel.
func byLauncher(detail producer.Detail, noun string) *maker {
	launchers := func(info *trace.Info) []uint32 { return argumentTypes(info, detail) }
	return &maker{suits: has(kernelTypes, launchers), make: func(info *trace.Info) View {
		launcher := lastValue(launchers(info))
		launcher.Top = []semantic.Call{{Name: "Translate", Params: [][]float64{{0, noLauncher}}}}
		v := asTimeline(during(launcher, kernelTypes(info)), info)
		v.Name = "The " + noun + " of each kernel"
		v.Names = map[float64]string{noLauncher: "(in no " + noun + ")"}
		v.Style.Custom = map[float64]color.RGBA{noLauncher: idleColor}
		v.limitTo(StreamRows, info)
		return asTotals(v)
	}}
}

func allocatedMemory(info *trace.Info) View {
	v := New("", lastValue(memoryTypes(info)), info)
	v.asGauge(info)
	return v
}

// asGauge draws a level, such as the memory in use, as a line that loses no peak.
func (v *View) asGauge(info *trace.Info) {
	v.Style.Colors = timeline.FunctionLine
	v.Style.TimeMode = timeline.Maximum
	v.Style.RowMode = timeline.Maximum
	v.limitTo(UsedRows, info)
}

func innermostSlices(info *trace.Info) View {
	v := innermost(sliceTypes(info), UsedRows, info)
	v.Name = "Slices"
	return v
}

func sliceProfile(info *trace.Info) View { return asTotals(innermostSlices(info)) }
