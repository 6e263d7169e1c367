package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/replay"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// A Finding is a loss of time that has one cause.
type Finding struct {
	// Pattern is the key of a way to wait, or of a share of time such as "io".
	Pattern string  `json:"pattern"`
	Title   string  `json:"-"`
	Seconds float64 `json:"seconds"`
	Share   float64 `json:"share"` // of the time of all threads, or of all GPUs if they lose it
	// Gain is the share of the span that a replay saves without the loss.
	Gain *float64 `json:"gain"`
	// Text says who loses the time where, and Why, unless empty, what is at fault.
	Text string `json:"text"`
	Why  string `json:"why"`

	// These say where most of the time is lost, and by whom.
	Path   string     `json:"call_path"`
	File   string     `json:"file,omitempty"`
	Line   int        `json:"line,omitempty"`
	Ranks  []int      `json:"ranks"`
	Worst  []Instance `json:"worst"`
	Source run.Line   `json:"-"`

	// These say who causes it, the one most to blame first, and in which code.
	CauseRank  *int  `json:"cause_rank"`
	CauseRanks []int `json:"cause_ranks"`
	CauseCode  *Code `json:"cause"`
	// CauseLine is the one that samples show to cause most of it.
	CauseLine Location `json:"cause_line"`

	// brief is what the verdict adds to the name of the largest loss, and explains is the share that it is about.
	brief    string
	explains run.Share
	// exposure is the part of its share that the work of GPUs does not hide.
	exposure   float64
	isOnDevice bool
}

const (
	maxFindings = replay.MaxChanges - 1 // One pass replays them all, and the ideal network.
	// negligible is the part of a span that a loss must take or cost to be a finding.
	negligible = 0.01
)

// largestLosses returns those that may be findings.
func (q *inquiry) largestLosses() []*loss {
	// A small part of all time can still hold up everything, but not a tiny one.
	isTiny := func(l *loss) bool {
		return l.time() < max(1, min(negligible*q.capacityOf(l), 4*negligible*float64(q.span.Duration())))
	}
	losses := slices.DeleteFunc(q.losses(), isTiny)
	if q.TaskRuntime {
		losses = slices.DeleteFunc(losses, func(l *loss) bool { return l.group != nil })
	}
	return losses[:min(len(losses), maxFindings)]
}

// findings words some losses, in the order of what mending each would gain.
func (q *inquiry) findings(losses []*loss) []Finding {
	findings := make([]Finding, len(losses))
	for i, l := range losses {
		f := &findings[i]
		f.Seconds = q.Seconds(l.time())
		f.Share = l.time() / q.capacityOf(l)
		f.Gain = l.gain
		f.exposure = q.exposure(l)
		switch {
		case l.group != nil:
			q.wordWaiting(f, l)
		case l.onDevice != nil:
			q.wordDeviceLoss(f, l)
		default:
			q.wordActivity(f, l)
		}
		f.Why = strings.TrimSpace(f.Why + " " + cmp.Or(q.whyLittleGain(f), q.limitOfSharing(f, l)))
	}
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.weight() < negligible || len(f.Worst) == 0 })
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.urgency(), a.urgency()) })
	return findings
}

// urgency puts MPI's start and end after every other serious loss, since a longer run has no more of
// them. The idle GPU of a late rank gains as much as the waiting for it, which tells more, so its share counts too.
func (f *Finding) urgency() float64 {
	switch {
	case f.Pattern == run.Setup.Key():
		return min(f.weight(), Serious)
	case f.isOnDevice && f.Gain != nil:
		return (*f.Gain + f.Share) / 2
	}
	return f.weight()
}

// whyLittleGain is empty unless a large loss costs the run little.
func (q *inquiry) whyLittleGain(f *Finding) string {
	switch {
	case f.Share >= Serious && f.exposure < 0.5:
		return "Most of that time is hidden behind the GPUs' other work."
	case f.Share < Serious || f.Gain == nil || *f.Gain >= f.Share/5:
		return ""
	case q.devices != nil:
		return "Mending this alone gains little, as the rest of the run takes as long."
	}
	return "Mending this alone gains little, as other threads take as long."
}

// limitOfSharing is empty unless a gain needs some computation to vanish. A reader would
// otherwise expect that gain from the usual cure, which is to give the work to the threads that wait.
func (q *inquiry) limitOfSharing(f *Finding, l *loss) string {
	isOfComputation := l.group != nil && len(l.slow) > 0 && l.slow[0].Share == run.Useful
	if !isOfComputation || f.Gain == nil || q.devices != nil {
		return ""
	}
	limit := 1 - q.account.shares()[run.Useful]
	if *f.Gain < limit+Serious {
		return ""
	}
	return fmt.Sprintf("Sharing that work out, rather than removing it, saves at most %s.", roughly(limit))
}

// weight returns the larger of a finding's share and its gain.
func (f *Finding) weight() float64 {
	if f.Gain == nil {
		return f.Share * f.exposure
	}
	return max(f.Share*f.exposure, *f.Gain)
}

// locate notes where most of a finding's time is lost, and by whom.
func (q *inquiry) locate(f *Finding, site run.Site, threads []int, worst worstInstances) {
	f.Path = q.PathName(q.PathOf(site))
	f.Source = q.Sites[site].Line
	f.File = f.Source.File
	f.Line = f.Source.Number
	f.Ranks = q.ranksOf(threads)
	f.Worst = q.describe(worst)
	f.CauseRanks = []int{}
}

// accuse notes which threads cause a finding, and returns the main ones.
func (q *inquiry) accuse(f *Finding, costs map[int]float64) []int {
	if len(costs) == 0 {
		return nil
	}
	culprits, _ := mainThreads(costs)
	f.CauseRank = new(q.Rank(largest(costs, cmp.Compare)))
	f.CauseRanks = q.ranksOf(culprits)
	return culprits
}

func (a *Analysis) ranksOf(threads []int) []int {
	ranks := []int{}
	for _, thread := range threads {
		ranks = append(ranks, a.Rank(thread))
	}
	return slices.Compact(ranks)
}
