package diagnosis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/devices"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// whyIdle continues a sentence that says for how long the GPUs are idle.
var whyIdle = map[devices.Share]string{
	devices.LateLaunch:        "as the host has launched nothing",
	devices.SmallKernels:      "between small kernels",
	devices.Synchronisation:   "because the host synchronises",
	devices.HostCommunication: "while the host communicates",
	devices.OtherStream:       "as one stream follows another",
	devices.Latency:           "before launched work starts",
	devices.NotShown:          "where the trace does not show why",
}

// maxNotTraced is the share of the GPUs' time that the trace may lack, if the rest is to stand for the run.
const maxNotTraced = 0.5

// judgeDevices gives the verdict on a run whose GPUs are in the trace. They are what
// such a run pays for, so the host counts only as far as it holds them up.
func (q *inquiry) judgeDevices(r *Report) {
	time := &r.Devices.Time
	computing := fmt.Sprintf("the GPUs compute %s of the time", roughly(time[devices.Computing]))
	if len(q.Devices) == 1 {
		computing = fmt.Sprintf("the GPU computes %s of the time", roughly(time[devices.Computing]))
	}
	hasSeriousFinding := slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.weight() >= Serious })
	isBusy := time[devices.Computing] >= Attention && !hasSeriousFinding
	notTraced := time[devices.NotTraced]
	switch {
	case notTraced > maxNotTraced:
		r.Verdict = fmt.Sprintf("%s of the GPUs' time lies before or after the trace of their rank, so it cannot be judged.", capitalize(roughly(notTraced)))
		if q.IsCapture && len(q.Devices) > 1 {
			r.Verdict += " If the files are of different runs or steps, open each by itself."
		}
	case isBusy && (q.LacksRanks() || q.idlesOutsideDeviceSpan(r)):
		r.Verdict = capitalize(computing) + "."
	case isBusy && notTraced+time[devices.NotShown] < Serious:
		r.Healthy = true
		r.Verdict = fmt.Sprintf("Healthy: %s, and no single loss reaches %.0f%%. The trace does not show how well the kernels use the hardware.",
			computing, 100*Serious)
	default:
		r.Verdict = capitalize(computing) + q.describeDeviceLosses(r) + "."
	}
	if Serious <= notTraced && notTraced <= maxNotTraced {
		r.Verdict += fmt.Sprintf(" Another %s is not traced.", roughly(notTraced))
	}
	if float64(q.deviceSpan.Duration()) < (1-Serious)*float64(q.span.Duration()) {
		r.Verdict += fmt.Sprintf(" That is over the %s from the first work of a GPU to the last.", q.duration(q.deviceSpan.Duration()))
	}
	r.Verdict += q.missingRanks()
}

// idlesOutsideDeviceSpan reports whether the GPUs look busy only because the start or the end of the steps is left out.
func (q *inquiry) idlesOutsideDeviceSpan(r *Report) bool {
	inFocus := r.Focus.Efficiency.Devices.Parallel
	return q.deviceSpan != q.span && inFocus != nil && *inFocus < Attention
}

// describeDeviceLosses names the largest loss, and the next if that is large too.
func (q *inquiry) describeDeviceLosses(r *Report) string {
	time := &r.Devices.Time
	losses := map[string]float64{
		"is idle" + describeIdle(time):                    time.Idle(),
		"goes to waiting for late ranks" + q.lateRanks():  time[devices.Waiting],
		"goes to communication that no computation hides": time[devices.Communicating],
		"goes to copies that no computation hides":        time[devices.Copying],
	}
	const worthNaming = 0.1
	text := ""
	for i, loss := range descending(losses, cmp.Compare) {
		if i == 0 && losses[loss] > 0 || i == 1 && losses[loss] >= worthNaming {
			text += fmt.Sprintf("; %s %s", roughly(losses[loss]), loss)
		}
	}
	return text
}

// describeIdle gives the main reason, or the two largest if none has most of the idle time.
func describeIdle(time *devices.Shares) string {
	reasons := map[string]float64{}
	for share, why := range whyIdle {
		reasons[why] = time[share]
	}
	whys := descending(reasons, cmp.Compare)
	if reasons[whys[0]] >= time.Idle()/2 {
		return ", mostly " + whys[0]
	}
	return fmt.Sprintf(", above all %s and %s", whys[0], whys[1])
}

func (q *inquiry) lateRanks() string {
	byCause := map[int]int64{}
	for _, g := range q.groups.all {
		if g.pattern == run.LateRankOnDevice {
			addTo(byCause, g.byCause)
		}
	}
	if len(byCause) == 0 {
		return ""
	}
	if latest := largest(byCause, cmp.Compare); byCause[latest] > total(byCause)/2 {
		return ", mostly for " + q.Who(latest)
	}
	return ""
}

// exposure returns how much of a finding's share of time holds the GPUs up.
func (q *inquiry) exposure(l *loss) float64 {
	switch {
	case q.devices == nil || l.onDevice != nil:
		return 1
	case l.group != nil && l.group.pattern == run.LateRankOnDevice:
		var waiting float64
		for _, use := range q.devices.ByDevice {
			waiting += float64(use.Waiting) / float64(q.Unit)
		}
		return min(1, q.devices.Time[devices.Waiting]*q.deviceCapacity()/max(1, waiting))
	case l.gain != nil:
		// The host's time is lost only while the GPUs are idle.
		return min(1, q.devices.Time.Idle()*q.capacityOf(l)/l.time())
	}
	return 1
}
