package run

import (
	"regexp"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// A framework hands parts of a step to helper threads: PyTorch its backward pass, and gloo
// its collectives. A profiler records neither the hand-over nor the wait for its result.
// Both show in the times: a helper starts just after another thread has done something, and
// a thread that has done nothing for long goes on just after a helper has finished.

// leastHelperWait is the fewest nanoseconds that a thread must do nothing new to be taken for waiting.
const leastHelperWait = 200_000

// A handOver is such a wait, with the moment that ends it.
type handOver struct {
	trace.Span
	until   int64
	site    Site
	from    int32
	pattern Pattern
}

// linkHelpers finds the hand-overs between the threads of a capture's process.
func (b *teamBuilder) linkHelpers() {
	if len(b.members) == 0 || b.members[0].thread != b.Master {
		return
	}
	threads := []int{b.Master}
	for _, m := range b.members[1:] {
		if m.doesRanksWork && !producer.IsLane(&b.run.Objects, m.thread) {
			threads = append(threads, m.thread)
		}
	}
	if len(threads) == 1 {
		return
	}
	found := []paged.List[handOver]{b.waitsForHelpers(threads[1:])}
	for _, helper := range threads[1:] {
		found = append(found, b.waitsForWork(helper, threads))
	}
	for i, thread := range threads {
		b.addHandOvers(thread, found[i])
	}
	for _, helper := range threads[1:] {
		b.fillPauses(helper)
	}
}

// waitingOperator matches the operators that may do nothing but wait.
var waitingOperator = regexp.MustCompile(`(?i)wait|barrier|c10d`)

// waitsForHelpers returns those of the main thread.
func (b *teamBuilder) waitsForHelpers(helpers []int) paged.List[handOver] {
	found := paged.NewBuilder[handOver](b.run.Scratch)
	main := &b.run.Threads[b.Master]
	for step, part := range main.During(main.Life()) {
		if step.Activity != Computing && step.Activity != Blocked || part.Duration() < b.run.ticks(leastHelperWait) {
			continue
		}
		wait := handOver{Span: part, site: step.Site, from: None, pattern: HelperWait}
		for _, helper := range helpers {
			end, wakes := b.endThatWakes(&b.run.Threads[helper], part)
			if !wakes && b.worksThrough(helper, &wait, found.Last()) {
				end, wakes = part.To, true
			}
			if wakes && end > wait.until {
				wait.until = end
				wait.from = int32(helper)
			}
		}
		if wait.from != None && b.mayWaitAt(step.Site) {
			found.Add(wait)
		}
	}
	return found.List()
}

// worksThrough reports whether a helper takes up operators as another thread begins to wait, and is
// still at them when that goes on. The backward pass does so when it hands a small task back.
func (b *teamBuilder) worksThrough(helper int, wait, previous *handOver) bool {
	t := &b.run.Threads[helper]
	soon := b.run.ticks(leastHelperWait)
	wasIdle := t.Time(trace.Span{From: wait.From - soon, To: wait.From}, isBusy) == 0
	resumes := previous != nil && int(previous.from) == helper && previous.site == wait.site && wait.From-previous.To < soon
	if !wasIdle && !resumes || t.makes(HostCollective) {
		return false
	}
	return t.Time(wait.Span, isBusy) >= wait.Duration()/2 && t.Time(trace.Span{From: wait.To - soon, To: wait.To}, isBusy) > 0
}

// mayWaitAt is false for an operator that computes.
func (b *teamBuilder) mayWaitAt(site Site) bool {
	region := b.tree.regionAt(site)
	return region.Kind != OperatorRegion || waitingOperator.MatchString(region.Name)
}

// isPause reports whether a helper has no work. Some captures show the calls of the C library in which it sleeps.
func isPause(a Activity) bool { return a == Absent || a == Other || a == Blocked }

func isBusy(a Activity) bool { return !isPause(a) }

func inPause(step *Step) bool { return isPause(step.Activity) }

// endThatWakes returns when a helper finishes its work, if that is shortly before the end of another thread's step.
func (b *teamBuilder) endThatWakes(helper *Thread, step trace.Span) (end int64, wakes bool) {
	soon := b.run.ticks(leastHelperWait)
	i := helper.StepAt(step.To)
	if i > 0 && helper.Steps.At(i).Activity == InCollective && inPause(helper.Steps.At(i-1)) {
		i-- // The next collective has begun already.
	}
	last := i // of the work
	for last >= 0 && inPause(helper.Steps.At(last)) && helper.Steps.At(last).Time > step.From {
		last--
	}
	if last < 0 || last == i || inPause(helper.Steps.At(last)) {
		return 0, false
	}
	end = helper.Steps.At(last + 1).Time
	delay := step.To - end
	if delay > max(step.Duration()/10, soon) {
		return 0, false
	}
	// A helper that only pauses between two operators works beside the other thread, and not for it.
	after := trace.Span{From: step.To, To: step.To + 4*delay + soon}
	return end, helper.Steps.At(last).Activity == InCollective || helper.Time(after, isBusy) == 0
}

// waitsForWork returns the pauses of a helper in which another thread has done something, which it then waits for.
func (b *teamBuilder) waitsForWork(helper int, threads []int) paged.List[handOver] {
	found := paged.NewBuilder[handOver](b.run.Scratch)
	t := &b.run.Threads[helper]
	near := make([]int, len(threads))
	consider := func(pause trace.Span) {
		wait := handOver{Span: pause, until: pause.From, from: None, pattern: IdleHelper}
		for i, other := range threads {
			steps := b.run.Threads[other].Steps
			near[i] = steps.SearchNear(pause.To+1, near[i])
			if other != helper && near[i] > 0 && steps.At(near[i]-1).Time > wait.until {
				wait.until = steps.At(near[i] - 1).Time
				wait.from = int32(other)
			}
		}
		if wait.from != None {
			found.Add(wait)
		}
	}
	first := trace.Span{From: 0, To: t.Life().From}
	if t.Steps.Len() == 0 || !inPause(t.Steps.At(0)) {
		consider(first)
	}
	for pause := range t.Stretches(t.Life(), inPause) {
		if pause.From == first.To {
			pause.From = first.From
		}
		consider(pause)
	}
	return found.List()
}

// addHandOvers adds a call with its need for each. A thread has no other needs yet, so its calls may still change their positions.
func (b *teamBuilder) addHandOvers(thread int, handOvers paged.List[handOver]) {
	t := &b.run.Threads[thread]
	calls := paged.NewBuilder[Call](b.run.Scratch)
	own := t.Calls.From(0)
	copyOwn := func(until int64) {
		for c := own.Peek(); c != nil && c.Enter < until; c = own.Peek() {
			if c.Op != Block || thread == b.Master { // A helper that is blocked only pauses.
				calls.Add(*c)
			}
			own.Drop()
		}
	}
	for _, h := range handOvers.All() {
		copyOwn(h.From + 1)
		switch last := calls.Last(); {
		case last == nil || last.Exit <= h.From:
			calls.Add(Call{Enter: h.From, Exit: h.To, Site: h.site, Op: HandOver, Collective: None})
		case last.Op == Block:
			last.Op = HandOver // Now it is known for whom the thread is blocked.
		default:
			continue
		}
		b.run.newNeeds[thread].Add(Need{Call: int64(calls.Len() - 1), Time: h.until, From: h.from, Pattern: h.pattern})
		t.ops |= 1 << HandOver
	}
	copyOwn(b.run.End + 1)
	t.Calls = calls.List()
	b.run.explained[thread] = newBitSet(t.Calls.Len())
}

// fillPauses counts a helper's time between its slices as its work, as a main thread's is. Its waits are marked on top.
func (b *teamBuilder) fillPauses(helper int) {
	t := &b.run.Threads[helper]
	p := t.newPainter(b.run.Scratch)
	for pause := range t.Stretches(t.Life(), inPause) {
		p.paint(pause, func(step *Step) { step.Activity = Computing })
	}
	p.Finish()
}
