package diagnosis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/numberset"
	"github.com/prvlens/prvlens/trace"
)

// A Moment is the run at one time, as a parallel debugger would show it.
type Moment struct {
	Seconds  float64  `json:"seconds"`
	Stacks   []Stack  `json:"stacks"`
	Waiting  []Remark `json:"waiting"`
	Messages []Remark `json:"messages"` // the first of them
	InFlight int      `json:"messages_in_flight"`
}

// A Stack is some threads that are at the same place.
type Stack struct {
	Who     string   `json:"who"`
	Threads []int    `json:"threads"`
	Doing   string   `json:"doing"`
	Frames  []string `json:"frames"` // from the root
}

// A Remark is a sentence about a thread.
type Remark struct {
	Text   string `json:"text"`
	Thread int    `json:"thread"`
}

const maxMessages = 200

// At returns the moment at a time. At the end of the trace, that is its last instant.
func (a *Analysis) At(ctx context.Context, time int64) (*Moment, error) {
	atEnd := time >= a.End
	time = max(0, min(time, a.End-1))
	m := &Moment{Seconds: a.seconds(time), Stacks: a.stacks(time, atEnd), Waiting: a.waiting(time, atEnd), Messages: []Remark{}}
	for thread := range a.Threads {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for need := range a.Threads[thread].Receives(trace.Span{From: time, To: time}) {
			if need.Time > time {
				continue
			}
			m.InFlight++
			if m.InFlight <= maxMessages {
				text := fmt.Sprintf("%s to %s: %s bytes, sent %s ago",
					a.Who(int(need.From)), a.Who(thread), humanize.Comma(need.Size), a.duration(time-need.Time))
				m.Messages = append(m.Messages, Remark{Text: text, Thread: thread})
			}
		}
	}
	return m, nil
}

// callAt returns the call that a thread is in at a time, or nil. The trace's last event may enter one.
func (a *Analysis) callAt(thread int, time int64, atEnd bool) *run.Call {
	t := &a.Threads[thread]
	if atEnd && t.Calls.Len() > 0 && t.Calls.Last().Open {
		return t.Calls.Last()
	}
	if i := t.CallAfter(time); i < t.Calls.Len() && t.Calls.At(i).Enter <= time {
		return t.Calls.At(i)
	}
	return nil
}

func (a *Analysis) stepAt(thread int, time int64, atEnd bool) run.Step {
	if c := a.callAt(thread, time, atEnd); c != nil && c.Enter > time {
		return run.Step{Site: c.Site, Activity: run.MPIManagement}
	}
	if i := a.Threads[thread].StepAt(time); i >= 0 {
		return *a.Threads[thread].Steps.At(i)
	}
	return run.Step{}
}

func (a *Analysis) doing(thread int, step run.Step) string {
	switch {
	case a.Kind(thread) == trace.MetricsOnly:
		return "No thread of the host"
	case a.Kind(thread) == trace.DeviceStream && (step.Activity == run.Queued || step.Activity == run.Absent):
		return "Idle stream"
	case step.Wait != run.NoWait:
		return step.Wait.String()
	}
	return step.Activity.String()
}

func (a *Analysis) stacks(time int64, atEnd bool) []Stack {
	type place struct {
		path  run.Path
		line  run.Line
		doing string
	}
	steps := make([]run.Step, len(a.Threads))
	places := map[int]place{}
	for thread := range a.Threads {
		step := a.stepAt(thread, time, atEnd)
		if !runsCode(&step) && a.Kind(thread) == trace.DeviceStream {
			step.Site = 0
		}
		steps[thread] = step
		places[thread] = place{path: a.PathOf(step.Site), line: a.Sites[step.Site].Line, doing: a.doing(thread, step)}
	}
	var stacks []Stack
	for _, threads := range numberset.PartitionEqual(places) {
		step, at := steps[threads[0]], places[threads[0]]
		s := Stack{Who: a.Who(threads...), Threads: threads, Doing: at.doing, Frames: []string{}}
		if runsCode(&step) {
			s.Frames = a.Functions(at.path)
			s.Frames[len(s.Frames)-1] = a.Place(step.Site)
		}
		stacks = append(stacks, s)
	}
	return stacks
}

// A reason is the end of a sentence about threads that wait, and the thread that they wait for, or None.
type reason struct {
	text  string
	cause int
}

// waiting says who waits for whom.
func (a *Analysis) waiting(time int64, atEnd bool) []Remark {
	waiters := map[reason][]int{}
	absentees := map[int32]reason{} // by collective
	for thread := range a.Threads {
		if r, waits := a.reasonAt(thread, time, atEnd, absentees); waits {
			waiters[r] = append(waiters[r], thread)
		}
	}
	remarks := []Remark{}
	for _, r := range slices.SortedFunc(maps.Keys(waiters), func(r, s reason) int { return cmp.Compare(waiters[r][0], waiters[s][0]) }) {
		threads := waiters[r]
		remark := Remark{Text: fmt.Sprintf("%s %s %s", a.Who(threads...), a.verb(threads, "wait"), r.text), Thread: r.cause}
		if r.cause == run.None {
			remark.Thread = threads[0]
		}
		remarks = append(remarks, remark)
	}
	return remarks
}

func (a *Analysis) reasonAt(thread int, time int64, atEnd bool, absentees map[int32]reason) (r reason, waits bool) {
	for _, w := range a.Within(thread, trace.Span{From: time, To: time + 1}) {
		if w.Cause == run.None || w.Pattern.HandsOver() {
			break
		}
		r = reason{text: "for " + a.Who(int(w.Cause)), cause: int(w.Cause)}
		if w.Pattern != run.IdleThreads {
			r.text = "in " + a.Place(w.Site) + " " + r.text
		}
		return r, true
	}
	c := a.callAt(thread, time, atEnd)
	if c == nil {
		return reason{}, false
	}
	if _, known := absentees[c.Collective]; !known && c.Collective != run.None {
		absentees[c.Collective] = a.absenceIn(c.Collective)
	}
	r = absentees[c.Collective]
	if r.text != "" {
		r.text = "in " + a.Place(c.Site) + r.text
		return r, true
	}
	return a.reasonOfOpenCall(thread, c), c.Open
}

func (a *Analysis) reasonOfOpenCall(thread int, c *run.Call) reason {
	var awaited []int
	for _, task := range a.Threads[thread].Awaited {
		awaited = append(awaited, a.FirstThread[task])
	}
	where := "in " + a.Place(c.Site)
	switch len(awaited) {
	case 0:
		return reason{text: where + " until the trace ends; it does not say for whom", cause: run.None}
	case 1:
		return reason{text: where + " for " + a.Who(awaited...), cause: awaited[0]}
	}
	return reason{text: where + " for some of " + a.Who(awaited...), cause: awaited[0]}
}

// absenceIn names the first thread of each member that a collective lacks. It is the zero reason if there is none.
func (a *Analysis) absenceIn(collective int32) reason {
	var c run.Collective
	a.Collectives.Load(collective, &c)
	if a.IsWhole(&c) {
		return reason{}
	}
	came := map[int]bool{}
	for _, m := range c.Calls {
		came[a.Threads[m.Thread].Task] = true
	}
	var threads []int
	for _, task := range slices.Sorted(slices.Values(a.Groups[c.Group].Tasks)) {
		if !came[task] {
			threads = append(threads, a.FirstThread[task])
		}
	}
	return reason{text: " for " + a.Who(threads...) + ", which the trace never shows there", cause: threads[0]}
}
