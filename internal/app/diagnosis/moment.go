package diagnosis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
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

const mostMessages = 200

// At returns the moment at a time. At the end of the trace, that is its last instant.
func (a *Analysis) At(ctx context.Context, time int64) (*Moment, error) {
	time = max(0, min(time, a.End-1))
	m := &Moment{Seconds: a.Seconds(float64(time)), Stacks: a.stacks(time), Waiting: a.waiting(time), Messages: []Remark{}}
	for thread := range a.Threads {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t := &a.Threads[thread]
		later := sort.Search(len(t.Received), func(i int) bool { return t.Calls[t.Received[i].Done].Exit > time })
		for _, message := range t.Received[later:] {
			if sent := a.Call(message.Sender).Enter; sent <= time {
				if m.InFlight++; m.InFlight <= mostMessages {
					m.Messages = append(m.Messages, Remark{fmt.Sprintf("%s to %s: %s bytes, sent %s ago",
						a.Who(int(message.Sender.Thread)), a.Who(thread), humanize.Comma(message.Size), a.duration(time-sent)), thread})
				}
			}
		}
	}
	return m, nil
}

func doing(s run.Step) string {
	switch {
	case s.Wait != run.NoWait:
		return s.Wait.String()
	case s.Activity.IsMPI():
		return "In MPI"
	}
	return [...]string{
		run.Absent: "Not running", run.Computing: "Computing", run.Scheduling: "Scheduling", run.Synchronizing: "Synchronizing",
		run.InputOutput: "In I/O", run.Untraced: "Not traced", run.Other: "In another state",
	}[s.Activity]
}

func (a *Analysis) stacks(time int64) (stacks []Stack) {
	positions := map[string]int{}
	for thread := range a.Threads {
		var step run.Step
		if i := a.Threads[thread].StepAt(time); i >= 0 {
			step = a.Threads[thread].Steps[i]
		}
		key := fmt.Sprint(a.PathOf(step.Site), a.Sites[step.Site].Line, doing(step))
		if _, known := positions[key]; !known {
			s := Stack{Doing: doing(step), Frames: []string{}}
			if step.Activity != run.Absent || step.Wait == run.OpenMPJoin {
				s.Frames = a.Functions(a.PathOf(step.Site))
				s.Frames[len(s.Frames)-1] = a.Place(step.Site)
			}
			positions[key], stacks = len(stacks), append(stacks, s)
		}
		stacks[positions[key]].Threads = append(stacks[positions[key]].Threads, thread)
	}
	for i := range stacks {
		stacks[i].Who = a.Who(stacks[i].Threads...)
	}
	// The few that differ from the many are the ones to look at.
	slices.SortStableFunc(stacks, func(a, b Stack) int { return len(a.Threads) - len(b.Threads) })
	return stacks
}

// waiting says who waits for whom.
func (a *Analysis) waiting(time int64) []Remark {
	type reason struct {
		text  string
		cause int
	}
	waiters, absentees := map[reason][]int{}, map[int32]reason{}
	for thread := range a.Threads {
		var r reason
		if now := a.Within(thread, run.Span{From: time, To: time + 1}); len(now) > 0 && now[0].Cause != waits.Nobody {
			if r = (reason{"for " + a.Who(int(now[0].Cause)), int(now[0].Cause)}); now[0].Pattern != run.IdleThreads {
				r.text = "in " + a.Place(now[0].Site) + " " + r.text
			}
		} else if c := a.callAt(thread, time); c == nil {
			continue
		} else if c.Op >= run.Barrier && c.Link >= 0 && !a.IsWhole(&a.Collectives[c.Link]) {
			if _, known := absentees[c.Link]; !known {
				absent := a.absent(&a.Collectives[c.Link])
				absentees[c.Link] = reason{" for " + a.Who(absent...) + ", which the trace never shows there", absent[0]}
			}
			r = absentees[c.Link]
			r.text = "in " + a.Place(c.Site) + r.text
		} else if c.Open {
			r = reason{"in " + a.Place(c.Site) + " until the trace ends; it does not say for whom", -1}
		} else {
			continue
		}
		waiters[r] = append(waiters[r], thread)
	}
	remarks := []Remark{}
	for _, r := range slices.SortedFunc(maps.Keys(waiters), func(r, s reason) int { return cmp.Compare(waiters[r][0], waiters[s][0]) }) {
		threads, verb := waiters[r], " waits "
		if len(threads) > 1 {
			verb = " wait "
		}
		remark := Remark{a.Who(threads...) + verb + r.text, r.cause}
		if r.cause < 0 {
			remark.Thread = threads[0]
		}
		remarks = append(remarks, remark)
	}
	return remarks
}

func (a *Analysis) callAt(thread int, time int64) *run.Call {
	calls := a.Threads[thread].Calls
	if i := sort.Search(len(calls), func(i int) bool { return calls[i].Exit > time }); i < len(calls) && calls[i].Enter <= time {
		return &calls[i]
	}
	return nil
}

// absent returns the first thread of each member that a collective lacks.
func (a *Analysis) absent(c *run.Collective) (threads []int) {
	came := map[int]bool{}
	for _, ref := range c.Calls {
		came[a.Rank(int(ref.Thread))] = true
	}
	for _, task := range slices.Sorted(slices.Values(a.Groups[c.Group].Tasks)) {
		if !came[task] {
			threads = append(threads, a.FirstThread[task])
		}
	}
	return threads
}
