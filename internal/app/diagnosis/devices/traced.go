package devices

import (
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// minLostLaunches is how many launches without any work show that the trace has lost that work.
// Fewer may be calls that only have such a name, as cudaLaunchHostFunc has.
const minLostLaunches = 10

// principalOf returns the host's thread that a device belongs to.
func principalOf(r *run.Run, gpu *run.GPU) int { return r.Threads[gpu.Streams[0]].Principal }

// tracedSpan returns the time in which the trace would show the work of a task's devices.
func tracedSpan(a *waits.Analysis, gpus []run.GPU) trace.Span {
	principal := principalOf(a.Run, &gpus[0])
	traced := a.Threads[principal].Life()
	works := active(a.Run, gpus)
	if works.Duration() == 0 {
		return traced
	}
	traced.From = min(traced.From, works.From)
	traced.To = max(traced.To, works.To)

	// A tracer whose buffer for the GPU is full drops the later work, and keeps its launches.
	afterWork := trace.Span{From: works.To, To: traced.To}
	if launches := firstLaunches(a, principal, afterWork); len(launches) == minLostLaunches {
		traced.To = launches[0]
	}
	return traced
}

// firstLaunches returns the times of a host's first launches in a span, up to [minLostLaunches].
func firstLaunches(a *waits.Analysis, host int, s trace.Span) (times []int64) {
	isLaunch := map[run.Site]bool{}
	for step := range a.Effective(host, s) {
		if step.Activity != run.UsingDevice || !step.Enters || step.Time < s.From {
			continue
		}
		if _, known := isLaunch[step.Site]; !known {
			isLaunch[step.Site] = producer.DeviceCallDetail(a.Function(step.Site)) == producer.Launches
		}
		if isLaunch[step.Site] {
			times = append(times, step.Time)
		}
		if len(times) == minLostLaunches {
			break
		}
	}
	return times
}
