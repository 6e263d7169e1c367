package diagnosis

import (
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/efficiency"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/hardware"
)

const (
	// Attention is the efficiency below which a factor deserves it.
	Attention = 0.8
	// Serious is the share or gain from which a finding keeps a run from being called healthy.
	Serious = 0.05
	// maxUnknown is the share of time that may be not understood, or not traced, in a healthy run.
	maxUnknown = 0.02
)

// SharedCores ends the verdict on a run whose threads had to take turns.
const SharedCores = "Threads shared cores, so these times are not those of a run with a core for each."

// setVerdict gives a report its verdict. It calls a run healthy only if its trace would show the opposite.
func (q *inquiry) setVerdict(r *Report) {
	untraced := float64(q.account.untraced) / max(1, q.account.capacity)
	switch {
	case r.Devices != nil && untraced <= Serious:
		q.judgeDevices(r)
	case r.HasOnlySlices:
		r.Verdict = "The trace has named slices, but does not say which of them compute and which wait, so there is nothing to judge."
	case len(q.Judged) == 0:
		r.Verdict = "The trace has no states, calls or tasks, so it does not say what its threads do."
	case q.TaskRuntime:
		workers := r.Efficiency.Workers
		r.Verdict = fmt.Sprintf("Tasks fill %s of the time of the %d %s.", roughly(r.Time[run.Useful]), workers.Count, workers.Unit)
		r.Healthy = r.Time[run.Useful] >= Attention && r.Time[run.Unknown] < maxUnknown
		if r.Time[run.Unknown] >= maxUnknown {
			r.Verdict += fmt.Sprintf(" Another %s %s.", roughly(r.Time[run.Unknown]), q.describeUnknown())
		}
		if r.Time[run.Idle] > 1-Attention {
			r.Verdict += fmt.Sprintf(" They have no task for %s, and the trace does not say why.", roughly(r.Time[run.Idle]))
		}
	case !efficiency.ShowsLosses(q.Run):
		r.Verdict = "The trace does not show when its threads compute and when they wait, so there is nothing to judge."
	case untraced > Serious:
		r.Verdict = fmt.Sprintf("Tracing was off for %s of this time, so it cannot be judged. Choose a range in which it was on.", roughly(untraced))
		r.Findings = []Finding{}
	default:
		q.judgeShares(r, untraced)
	}
	if r.Healthy {
		r.Findings = []Finding{}
		r.Causes = []Cause{}
	}
	if r.OfFocus && r.Focus.setup != "" {
		r.Verdict = r.Focus.setup + " " + r.Verdict
		r.Healthy = false
	}
}

func (q *inquiry) judgeShares(r *Report, untraced float64) {
	computing := fmt.Sprintf("%s %s of the time", q.subject(), roughly(r.Time[run.Useful]))
	unknown := r.Time[run.Unknown] + untraced
	hasSeriousFinding := slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.weight() >= Serious })
	looksHealthy := r.Time[run.Useful] >= Attention && !hasSeriousFinding && unknown < maxUnknown
	switch {
	case looksHealthy && q.HasDevices():
		r.Verdict = capitalize(computing) + "."
	case looksHealthy && q.IsCapture && (len(q.Judged) == 1 || q.LacksRanks() || !run.CanWait(q.Info)):
		r.Verdict = capitalize(computing) + ", as far as the capture shows. It does not record every way to wait."
	case looksHealthy && len(q.Judged) == 1:
		r.Healthy = true
		r.Verdict = capitalize(computing) + ", and has nobody to wait for."
	case looksHealthy && !run.CanWait(q.Info) && !q.Gaps.BurstMode:
		r.Verdict = capitalize(computing) + ". Without MPI or OpenMP, the trace would not show them waiting."
	case looksHealthy:
		r.Healthy = true
		r.Verdict = fmt.Sprintf("Healthy: %s, and no single loss reaches %.0f%%.", computing, 100*Serious)
	default:
		share, size := q.largestLoss(r.Time)
		r.Verdict = fmt.Sprintf("%s; %s %s.", capitalize(computing), roughly(size), q.describeLoss(r, share))
		if share != run.Unknown && unknown >= maxUnknown {
			r.Verdict += fmt.Sprintf(" The trace does not explain another %s.", roughly(unknown))
		}
		if len(r.Findings) > 0 && r.Findings[0].weight() >= max(Serious, 2*(1-r.Time[run.Useful])) {
			r.Verdict += " That is little, but it holds up the rest."
		}
	}
	if hardware.SharesCores(q.Job) {
		r.Verdict += " " + SharedCores
	}
	if q.HasDevices() {
		r.Verdict += " The trace does not show what the GPUs do."
	}
	r.Verdict += q.missingRanks()
}

// missingRanks continues a verdict, if the capture lacks some.
func (q *inquiry) missingRanks() string {
	if !q.LacksRanks() {
		return ""
	}
	return fmt.Sprintf(" The capture has only %s.", q.RanksPresent())
}

// subject returns who computes, with the verb.
func (a *Analysis) subject() string {
	switch {
	case len(a.Judged) == 1:
		return "the one thread computes"
	case a.HasDevices():
		return "the host's threads compute"
	case (a.HasMPI() || a.IsCapture) && len(a.Judged) == len(a.ranksOf(a.Judged)):
		return "ranks compute"
	}
	return "threads compute"
}

// largestLoss counts waiting for the last rank to finish as waiting, which is what it is to a reader.
func (q *inquiry) largestLoss(shares Shares) (run.Share, float64) {
	atFinalize := float64(q.account.finalizeWait) / q.account.capacity
	shares[run.Setup] -= atFinalize
	shares[run.Waiting] += atFinalize
	shares[run.Useful] = -1
	if shares[run.Setup] > (1-shares[run.Idle])/2 {
		return run.Setup, shares[run.Setup] // The other threads are idle only because MPI has not started.
	}
	size := slices.Max(shares[:])
	return run.Share(slices.Index(shares[:], size)), size
}

// describeLoss continues a sentence that begins with the size of a share.
func (q *inquiry) describeLoss(r *Report, share run.Share) string {
	mostly := q.mainReason(r, share)
	switch share {
	case run.Waiting:
		return "goes to waiting" + mostly
	case run.Polling:
		return "goes to polling" + mostly
	case run.Setup:
		return "goes to " + q.mainCall(q.account, run.Setup)
	case run.Transfer:
		return "goes to " + q.communication() + " that show no wait for a late rank"
	case run.InputOutput:
		return "goes to file I/O"
	case run.Tracing:
		return "goes to the tracer's own work, which an untraced run does not have"
	case run.Runtime:
		return "goes to the overhead of the threading runtime"
	case run.Device:
		return "goes to calls to a GPU"
	case run.Idle:
		if float64(q.account.parked) > r.Time[run.Idle]*q.account.capacity/2 {
			return "is idle between parallel regions" + mostly
		}
		return "is that of threads which have not started, have ended or are idle"
	}
	return q.describeUnknown()
}

// communication names the calls in which a run's ranks communicate.
func (a *Analysis) communication() string {
	if a.HasMPI() {
		return "MPI calls"
	}
	return "collectives"
}

// mainReason returns what the verdict says of the finding that has most of a share, if one does.
func (q *inquiry) mainReason(r *Report, share run.Share) string {
	size := r.Time[share]
	if share == run.Waiting {
		size += float64(q.account.finalizeWait) / q.account.capacity
	}
	for _, f := range r.Findings {
		if f.explains == share && f.brief != "" && f.Share > size/2 {
			return ", mostly " + f.brief
		}
	}
	return ""
}

// mainCall returns the function in which most of a share's time is spent.
func (a *Analysis) mainCall(c *account, share run.Share) string {
	byName := map[string]int64{"": 0}
	for _, thread := range a.Judged {
		for _, e := range c.entries[thread] {
			if e.Share == share {
				byName[a.Function(e.Site)] += e.time
			}
		}
	}
	return largest(byName, func(a, b string) int { return len(b) - len(a) })
}

func (q *inquiry) describeUnknown() string {
	var inMPI, inOpenCalls int64
	for _, thread := range q.Judged {
		t := &q.Threads[thread]
		for step, part := range q.Effective(thread, q.span) {
			if step.Share() != run.Unknown || !step.Activity.Communicates() {
				continue
			}
			inMPI += part.Duration()
			if t.Calls.Len() > 0 && t.Calls.Last().Open && part.From >= t.Calls.Last().Enter {
				inOpenCalls += part.Duration()
			}
		}
	}
	switch {
	case 2*inOpenCalls > q.account.byShare[run.Unknown]:
		return "is in MPI calls that had not returned when the trace ended"
	case 2*inMPI < q.account.byShare[run.Unknown] && q.Gaps.Summed:
		return "is in the threading runtime, of which only totals were kept"
	case 2*inMPI < q.account.byShare[run.Unknown]:
		return "is in states whose meaning the trace does not give"
	case q.Gaps.Summed:
		return "is in MPI calls of which only totals were kept, most in " + q.mainCall(q.account, run.Unknown)
	case q.Gaps.BurstMode:
		return "is in MPI calls, which burst mode does not record"
	case q.LacksMessages():
		return "is in MPI calls, and the trace lacks the messages that would show whether they wait"
	}
	return fmt.Sprintf("is in %s of which the trace does not show whether they wait, most in %s", q.communication(), q.mainCall(q.account, run.Unknown))
}
