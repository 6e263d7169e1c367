package devices

import (
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// MinLostLaunches is how many launches without any work show that the trace has lost that work.
// Fewer may be calls that only have such a name, as cudaLaunchHostFunc has.
const MinLostLaunches = 10

// principalOf returns the host's thread that a device belongs to.
func principalOf(r *run.Run, gpu *run.GPU) int { return r.Threads[gpu.Streams[0]].Principal }

// tracedSpan returns the time in which the trace would show the work of a task's devices.
// The view of the GPUs' activity follows the same rule.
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
	if hasLostLaunches(a, principal, trace.Span{From: works.To, To: traced.To}) {
		traced.To = works.To
	}
	return traced
}

// hasLostLaunches reports whether a host makes [MinLostLaunches] in a span without work.
func hasLostLaunches(a *waits.Analysis, host int, s trace.Span) bool {
	launches := 0
	isLaunch := map[run.Site]bool{}
	for step := range a.Effective(host, s) {
		if step.Activity != run.UsingDevice || !step.Enters || step.Time < s.From {
			continue
		}
		if _, known := isLaunch[step.Site]; !known {
			isLaunch[step.Site] = producer.DeviceCallDetail(a.Function(step.Site)) == producer.Launches
		}
		if isLaunch[step.Site] {
			launches++
		}
		if launches == MinLostLaunches {
			return true
		}
	}
	return false
}
