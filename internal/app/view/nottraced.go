package view

import (
	"math"
	"slices"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/app/diagnosis/devices"
	"github.com/prvlens/prvlens/internal/app/formula"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// This file has the window of the time in which a trace would not show a GPU's work. It follows
// the rule of package devices, but is a plain window, so that a picture need not wait for a diagnosis.

// These functions give a rank the value of its first thread, and the largest of its threads.
const firstThread, anyThread = "Thread i", "Maximum"

// isNotTraced returns the window that is 1 where the trace of a rank would not show its GPU's work.
func isNotTraced(info *trace.Info) *semantic.Window {
	w := isOutsideTrace(info)
	if info.Counts.States > 0 && !producer.IsFromProfiler(&info.Objects) {
		w = formula.Derive("maximum", w, hostState("In State", producer.NotTracedState))
	}
	return w
}

// isOutsideTrace returns the window that is 1 before and after the trace of a rank.
func isOutsideTrace(info *trace.Info) *semantic.Window {
	isAlive := hostIsAlive(info)
	hasEnded := composed(*isAlive, "1-Sign")
	types := workTypes(info)
	if len(types) == 0 {
		return hasEnded
	}
	before := formula.Derive("maximum", isAlive, hasEvent(lastValue(types), "Last Evt Type", anyThread))
	before.Top = []semantic.Call{{Name: "Accumulate"}, {Name: "1-Sign"}}

	afterWork := composed(*hasEvent(lastValue(types), "Next Evt Type", anyThread), "1-Sign")
	if launches := eachLaunch(info); launches != nil {
		workIsLost := formula.Derive("controlled: add", launches, afterWork)
		// The sum also has the burst of the last launch before that time.
		workIsLost.Top = []semantic.Call{{Name: "Is In Range", Params: [][]float64{{math.MaxInt64}, {devices.MinLostLaunches + 1}}}}
		hasEnded = formula.Derive("maximum", hasEnded, workIsLost)
	}
	return formula.Derive("maximum", before, formula.Derive("product", afterWork, hasEnded))
}

// hostIsAlive returns the window that is 1 from the first activity of a rank's first thread to its last.
func hostIsAlive(info *trace.Info) *semantic.Window {
	if info.Counts.States > 0 {
		return hostState("Not In State", producer.IdleState, producer.NotCreatedState)
	}
	var all semantic.Window
	return formula.Derive("product", hasEvent(all, "Last Evt Type", firstThread), hasEvent(all, "Next Evt Type", firstThread))
}

// hostState returns the window that tests the state of a rank's first thread.
func hostState(test string, states ...float64) *semantic.Window {
	var w semantic.Window
	w.Functions[trace.Thread] = semantic.Call{Name: test, Params: [][]float64{states}}
	return byRank(w, firstThread)
}

// hasEvent returns the window that is 1 where a thread function finds an event in a rank.
func hasEvent(events semantic.Window, function, ofThreads string) *semantic.Window {
	events.Functions[trace.Thread].Name = function
	return byRank(events, ofThreads)
}

// byRank returns the sign of a window of threads, with a row for each rank. It joins the bursts
// of each thread for speed, and those of the rank so that they do not cut the bursts of the activity.
func byRank(w semantic.Window, ofThreads string) *semantic.Window {
	w.Level = trace.Task
	w.Unit = trace.Microseconds
	w.Composes[trace.Thread].Name = "Join Bursts"
	w.Functions[trace.Task].Name = ofThreads
	w.Composes[trace.Task].Name = "Sign"
	return composed(w, "Join Bursts")
}

// eachLaunch returns the window in which a burst of 1 begins at each launch of a rank, or nil if the trace names none.
func eachLaunch(info *trace.Info) (all *semantic.Window) {
	calls := callTypes(info)
	var functions []uint32
	if !producer.IsFromProfiler(&info.Objects) { // Score-P has such calls among the functions.
		functions = info.TypesOf(trace.RoleFunction)
	}
	for _, eventType := range slices.Concat(calls, functions) {
		w := lastValue([]uint32{eventType})
		w.Filter.Value.Op = filter.Equal
		for value, name := range info.Labels.Types[eventType].Values {
			isCall := slices.Contains(calls, eventType) || producer.IsDeviceCallName(name)
			if isCall && producer.DeviceCallDetail(name) == producer.Launches {
				w.Filter.Value.Values = append(w.Filter.Value.Values, float64(value))
			}
		}
		if w.Filter.Value.Values == nil {
			continue
		}
		slices.Sort(w.Filter.Value.Values)
		w.Level = trace.Task
		w.Functions[trace.Task].Name = "AddingSign"
		if all == nil {
			all = &w
		} else {
			all = formula.Derive("maximum", all, &w)
		}
	}
	return all
}
