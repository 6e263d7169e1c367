package view

import (
	"cmp"
	"image/color"
	"slices"

	"github.com/prvlens/prvlens/internal/app/formula"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// This file has the timeline of what each GPU does. Its value is a sum of these.
const (
	computing = 1 << iota
	communicating
	copying
	notTraced
)

var activityNames = map[float64]string{
	0:                         "Idle",
	computing:                 "Computing",
	communicating:             "Communicating",
	computing + communicating: "Overlap",
	copying:                   "Copying",
	notTraced:                 "Not traced",
}

var activityColors = map[float64]color.RGBA{
	computing:                 ink.RGB(0x3f88d4),
	communicating:             ink.RGB(0xe8862e),
	computing + communicating: ink.RGB(0x3fae8c),
	copying:                   ink.RGB(0xc75fb4),
	notTraced:                 idleColor,
}

var idleColor = ink.RGB(0x909090)

// shownSums lists, in pairs, the sums that have no name, and what they show as.
// A kernel hides a copy beside it, and any work shows that its time was traced.
func shownSums() (pairs []float64) {
	const kernels = computing + communicating
	for sum := range 2 * notTraced {
		if shown := cmp.Or(sum&kernels, sum&copying, sum); shown != sum {
			pairs = append(pairs, float64(sum), float64(shown))
		}
	}
	return pairs
}

func hasActivity(info *trace.Info) bool {
	return len(workTypes(info)) > 0 || producer.HasStreams(&info.Objects) && info.Counts.States > 0
}

func activity(info *trace.Info) View {
	level := trace.Task
	if hasTaskWithSeveralDevices(info) { // No level has a row for each device, and a rank's row would mix them.
		level = trace.Thread
	}
	var sum *semantic.Window
	for _, doing := range []float64{computing, communicating, copying} {
		part := isDoing(doing, info)
		if part == nil {
			continue
		}
		part.Level = level
		part.Functions[trace.Task].Name = "Maximum"
		part.Top = []semantic.Call{{Name: "Prod", Params: [][]float64{{doing}}}}
		if sum != nil {
			part = formula.Derive("add", sum, part)
		}
		sum = part
	}
	if sum == nil {
		none := lastValue(nil)
		sum = &none
	}
	sum = formula.Derive("add", sum, isNotTraced(info))
	sum.Derived.B.Factor = notTraced
	sum.Top = []semantic.Call{{Name: "Translate", Params: [][]float64{shownSums()}}}
	v := asTimeline(*sum, info)
	v.Name = "GPU activity"
	v.Names = activityNames
	v.Style.Custom = activityColors
	v.Style.Distinct = false
	v.Style.Brief = true
	v.limitTo(StreamRows, info)
	return v
}

func activityProfile(info *trace.Info) View { return activity(info).As(Histogram) }

func hasTaskWithSeveralDevices(info *trace.Info) bool {
	devices := map[int]int{} // by task
	for thread, row := range info.Rows {
		if row.Kind != trace.DeviceStream {
			continue
		}
		task := info.Containing(trace.Thread, thread, trace.Task)
		if device, known := devices[task]; known && device != row.Device {
			return true
		}
		devices[task] = row.Device
	}
	return false
}

// isDoing returns the window that is 1 while a stream does one sort of work, or nil if none can.
func isDoing(doing float64, info *trace.Info) *semantic.Window {
	communication := withDetail(info, kernelTypes(info), producer.Communication)
	var types []uint32
	var states, included []float64
	excluded := []float64{0}
	var named []float64 // Some tracers have no type for the kernels that communicate.
	if len(communication) == 0 {
		named = communicationValues(info)
	}
	switch doing {
	case computing:
		types = slices.DeleteFunc(kernelTypes(info), func(t uint32) bool { return slices.Contains(communication, t) })
		states = []float64{producer.KernelState}
		excluded = append(excluded, named...)
	case communicating:
		types = communication
		if named != nil {
			types = kernelTypes(info)
			included = named
		}
	case copying:
		types = copyTypes(info)
		states = []float64{producer.CopyState}
	}
	var w semantic.Window
	switch {
	case len(types) > 0:
		w = lastValue(types)
		w.Functions[trace.Thread] = semantic.Call{Name: "Not In Evt Val", Params: [][]float64{excluded}}
		if included != nil {
			w.Functions[trace.Thread] = semantic.Call{Name: "In Evt Val", Params: [][]float64{included}}
		}
		if workRows(types, info) == UsedRows {
			return &w
		}
	case states == nil || info.Counts.States == 0 || producer.IsFromProfiler(&info.Objects):
		return nil
	default: // Some tracers give their streams only states.
		w.Unit = trace.Microseconds
		w.Functions[trace.Thread] = semantic.Call{Name: "In State", Params: [][]float64{states}}
	}
	return formula.Derive("product", &w, isStream(info))
}

// communicationValues returns the values of the kernels that are named like NCCL's.
func communicationValues(info *trace.Info) (values []float64) {
	for _, t := range kernelTypes(info) {
		for value, name := range info.Labels.Types[t].Values {
			if producer.IsCommunicationKernel(name) {
				values = append(values, float64(value))
			}
		}
	}
	slices.Sort(values)
	return values
}

// isStream returns the window that is 1 on the streams, from their first record on.
func isStream(info *trace.Info) *semantic.Window {
	var numbers []float64
	for thread, row := range info.Rows {
		if row.Kind == trace.DeviceStream {
			numbers = append(numbers, float64(thread+1))
		}
	}
	w := &semantic.Window{Unit: trace.Microseconds}
	w.Functions[trace.Thread] = semantic.Call{Name: "In Thread ID", Params: [][]float64{numbers}}
	w.Composes[trace.Thread].Name = "Sign"
	return w
}
