package diagnosis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/app/diagnosis/efficiency"
	"github.com/prvlens/prvlens/internal/app/diagnosis/focus"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/trace"
)

// A FocusReport says which part of a run is its focus, whatever span the report is of.
type FocusReport struct {
	From       int64  `json:"from_ns"`
	To         int64  `json:"to_ns"`
	Iterations *int   `json:"iterations"`
	Reason     string `json:"reason"`
	// LeftOut says what lies outside the focus. It is empty if nothing does.
	LeftOut    string             `json:"left_out"`
	Efficiency *efficiency.Result `json:"efficiency"`

	// setup says that MPI's start or end takes most of the run, if it does.
	setup string
}

// reportFocus describes the focus once, and keeps that. It computes the efficiency unless it is given.
func (a *Analysis) reportFocus(ctx context.Context, e *efficiency.Result) (*FocusReport, error) {
	if known := a.focusReport.Load(); known != nil {
		return known, nil
	}
	slot := pile.SlotFor[*FocusReport](pile.ShelfOf(a.trace), "focus report", struct{}{})
	if kept, ok := slot.Load(); ok {
		a.focusReport.Store(kept)
		return kept, nil
	}
	f := &FocusReport{From: a.Focus.From * int64(a.Unit), To: a.Focus.To * int64(a.Unit), Reason: a.Focus.Reason, Efficiency: e}
	if n := a.Focus.Iterations(); n > 0 {
		f.Iterations = &n
	}
	if e == nil {
		e, err := efficiency.Of(ctx, a.Analysis, a.Focus.Span)
		if err != nil {
			return nil, err
		}
		f.Efficiency = e
	}
	if err := a.describeLeftOut(ctx, f); err != nil {
		return nil, err
	}
	slot.Save(f)
	a.focusReport.Store(f)
	return f, nil
}

func (a *Analysis) describeLeftOut(ctx context.Context, f *FocusReport) error {
	const worthDescribing = 0.1 // of the run
	var phrases []string
	for _, side := range []struct {
		trace.Span
		word string
	}{
		{Span: trace.Span{From: 0, To: a.Focus.From}, word: "before"},
		{Span: trace.Span{From: a.Focus.To, To: a.End}, word: "after"},
	} {
		if side.Duration() <= 0 {
			continue
		}
		phrase := a.duration(side.Duration()) + " " + side.word
		ofRun := float64(side.Duration()) / float64(a.End)
		if ofRun >= worthDescribing {
			c, err := accountFor(a, ctx, accountQuestion{span: side.Span})
			if err != nil {
				return err
			}
			phrase += fmt.Sprintf(" (%s of the trace%s)", roughly(ofRun), a.mostly(c))
			if setup := c.ofBusyTime(c.byShare[run.Setup]-c.finalizeWait) * ofRun; setup > 0.5 {
				f.setup = fmt.Sprintf("%s takes %s of the trace, so this run says little about the program.", a.mainCall(c, run.Setup), roughly(setup))
			}
		}
		phrases = append(phrases, phrase)
	}
	f.LeftOut = english.WordSeries(phrases, "and")
	return nil
}

// mostly says what most of a part that was left out goes to, unless that is computation.
func (a *Analysis) mostly(c *account) string {
	switch {
	case c.ofBusyTime(c.untraced) > 0.5:
		return ", mostly not traced"
	case c.ofBusyTime(c.finalizeWait+c.byShare[run.Waiting]+c.byShare[run.Polling]) > 0.5:
		return ", mostly waiting"
	case c.ofBusyTime(c.byShare[run.Setup]) > 0.5:
		return ", mostly " + a.mainCall(c, run.Setup)
	case c.ofBusyTime(c.byShare[run.InputOutput]) > 0.5:
		return ", mostly file I/O"
	case c.ofBusyTime(c.byShare[run.Tracing]) > 0.5:
		return ", mostly the tracer's own work"
	}
	return ""
}

// An Outlier names the iterations that take clearly longer than the rest.
type Outlier struct {
	Text       string `json:"text"`
	Iterations []int  `json:"iterations"` // from 1
	// Ranks has those that compute longer in the longest one.
	Ranks []int `json:"ranks"`
	// Span is that of the longest one.
	Span trace.Span `json:"-"`
}

func (a *Analysis) outlier(s trace.Span) *Outlier {
	const maxNamed = 5
	outliers, usual := a.Focus.Outliers(s)
	if len(outliers) == 0 {
		return nil
	}
	longest := slices.MaxFunc(outliers, func(a, b focus.Outlier) int { return cmp.Compare(a.Duration(), b.Duration()) })
	o := &Outlier{Span: longest.Span}
	var numbers []string
	for _, outlier := range outliers {
		o.Iterations = append(o.Iterations, outlier.Number)
		numbers = append(numbers, strconv.Itoa(outlier.Number))
	}
	lengths := fmt.Sprintf("%s against the usual %s", a.duration(longest.Duration()), a.duration(usual.Duration()))
	switch {
	case len(outliers) == 1:
		o.Text = fmt.Sprintf("Iteration %d takes %s", longest.Number, lengths)
	case len(outliers) <= maxNamed:
		o.Text = fmt.Sprintf("Iterations %s take up to %s", english.WordSeries(numbers, "and"), lengths)
	default:
		o.Text = fmt.Sprintf("%d iterations take longer, and number %d the longest, %s", len(outliers), longest.Number, lengths)
	}
	threads, doing := a.slowIn(longest.Span, longest.Neighbour)
	o.Ranks = a.ranksOf(threads)
	if len(threads) > 0 {
		o.Text += fmt.Sprintf(": %s %s longer %s", a.Who(threads...), a.verb(threads, "spend"), doing)
	}
	o.Text += "."
	return o
}

// extraTime names the shares that can make an iteration longer.
var extraTime = []struct {
	share run.Share
	words string
}{
	{run.Useful, "computing"},
	{run.InputOutput, "on file I/O"},
	{run.Tracing, "in the tracer"},
	{run.Transfer, "in MPI itself"},
	{run.Runtime, "in the threading runtime"},
	{run.Device, "in calls to a GPU"},
}

// slowIn returns the threads that account for an iteration being longer than a usual one, and what they do.
func (a *Analysis) slowIn(long, usual trace.Span) (threads []int, doing string) {
	excess := make([][run.NumShares]int64, len(a.Judged))
	for i, thread := range a.Judged {
		for step, part := range a.Threads[thread].During(long) {
			excess[i][step.Share()] += part.Duration()
		}
		for step, part := range a.Threads[thread].During(usual) {
			excess[i][step.Share()] -= part.Duration()
		}
	}
	most := (long.Duration() - usual.Duration()) / 2
	var slow run.Share
	for _, extra := range extraTime {
		for i := range excess {
			if excess[i][extra.share] > most {
				most = excess[i][extra.share]
				slow = extra.share
				doing = extra.words
			}
		}
	}
	for i, thread := range a.Judged {
		if doing != "" && excess[i][slow] > most*2/3 {
			threads = append(threads, thread)
		}
	}
	return threads, doing
}
