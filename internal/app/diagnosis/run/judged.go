package run

import (
	"slices"

	"github.com/prvlens/prvlens/trace"
)

// chooseJudged leaves out threads that never do anything, applications that only
// read counters beside an MPI program, and the threads that a GPU's libraries keep.
func (r *Run) chooseJudged() {
	takesPart := make([]bool, r.Count(trace.Application))
	for thread := range r.Threads {
		const stepsOfOneState = 2
		if t := &r.Threads[thread]; t.Calls.Len() > 0 || t.Steps.Len() > stepsOfOneState {
			takesPart[r.Containing(trace.Thread, thread, trace.Application)] = true
		}
	}
	hasProgram := r.HasMPI() && slices.Contains(takesPart, true)
	// Without states, such a thread would seem to compute all the time.
	onlyCallers := r.Gaps.NoStates && r.hasRole(trace.RoleDeviceCall)
	for thread := range r.Threads {
		t := &r.Threads[thread]
		switch {
		case r.Kind(thread) != trace.HostThread:
		case r.TaskRuntime:
			r.Judged = append(r.Judged, thread)
		case t.Life().Duration() == 0:
		case r.IsCapture && r.InRank(thread) > 0:
		case onlyCallers && !t.Does(UsingDevice) && !t.CallsMPI():
		case hasProgram && !takesPart[r.Containing(trace.Thread, thread, trace.Application)]:
			r.Gaps.Bystanders++
		default:
			r.Judged = append(r.Judged, thread)
		}
	}
}

// A GPU is the streams that one task has on one device.
type GPU struct {
	Task, Number int
	Streams      []int
}

// chooseFollowers gives each stream and each helper the first judged thread of its task as its principal.
func (r *Run) chooseFollowers() {
	principals := map[int]int{} // by task
	for _, thread := range slices.Backward(r.Judged) {
		principals[r.Threads[thread].Task] = thread
	}
	for thread := range r.Threads {
		t := &r.Threads[thread]
		isStream := r.Kind(thread) == trace.DeviceStream
		if !isStream && !r.isHelper(thread) {
			continue
		}
		if _, known := principals[t.Task]; !known {
			principals[t.Task] = thread
		}
		t.Principal = principals[t.Task]
		r.Followers = append(r.Followers, thread)
		if isStream {
			r.addToDevice(thread)
		}
	}
	slices.SortStableFunc(r.Devices, func(a, b GPU) int { return slices.Compare([]int{a.Task, a.Number}, []int{b.Task, b.Number}) })
}

// addToDevice takes the streams in the order of their rows.
func (r *Run) addToDevice(stream int) {
	task, number := r.Threads[stream].Task, r.Rows[stream].Device
	for i := len(r.Devices) - 1; i >= 0 && r.Devices[i].Task == task; i-- {
		if r.Devices[i].Number == number {
			r.Devices[i].Streams = append(r.Devices[i].Streams, stream)
			return
		}
	}
	r.Devices = append(r.Devices, GPU{Task: task, Number: number, Streams: []int{stream}})
}

// isHelper reports whether a thread of a capture takes work from its main thread.
func (r *Run) isHelper(thread int) bool {
	return r.IsCapture && r.Kind(thread) == trace.HostThread && r.InRank(thread) > 0 && r.Threads[thread].makes(HandOver, HostCollective)
}

// hasHelpers reports whether some judged thread waits for one.
func (r *Run) hasHelpers() bool {
	return slices.ContainsFunc(r.Judged, func(thread int) bool { return r.Threads[thread].makes(HandOver) })
}

// Waiters lists the threads whose waiting counts: the judged ones and their followers.
func (r *Run) Waiters() []int { return slices.Concat(r.Judged, r.Followers) }
