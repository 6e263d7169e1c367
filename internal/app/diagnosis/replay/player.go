package replay

import (
	"sort"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// A player replays one thread.
type player struct {
	call *run.Call // that is to be replayed next, or nil
	// history ends with the stay in that call, or else with an empty one after the last.
	history []stay
	erased  []erasedLane

	// These are what is still to come.
	calls paged.Cursor[run.Call]
	needs paged.Cursor[run.Need]
	waits paged.Cursor[waits.Wait]

	end int64 // of the span
	*run.Thread
}

// A stay is a call's part of the span, with the time of its entry in the replay.
type stay struct {
	trace.Span
	entry lanes
}

// historySize returns how many stays a thread remembers. Beyond that it forgets every
// other one of the older half, so a message that has been under way for so many calls of
// its sender is timed by a later call, at most an eighth of that way on.
func historySize(threads int) int {
	const allStays, least, most = 1 << 20, 32, 1 << 12
	return max(least, min(most, allStays/max(1, threads)))
}

func (p *player) start(a *waits.Analysis, thread int, s trace.Span, changes []Change) {
	p.Thread = &a.Threads[thread]
	p.end = s.To
	first := p.CallAfter(s.From)
	p.calls = p.Calls.From(first)
	p.needs = p.Needs.From(p.Needs.Search(int64(first)))
	p.waits = a.Waits[thread].From(a.After(thread, s.From))
	var entry lanes
	for lane, change := range changes {
		entry[lane] = s.From
		if list := change.Erased.join(a, thread, s); list.Len() > 0 {
			p.erased = append(p.erased, erasedLane{lane: lane, list: list})
		}
	}
	p.goOn(s.From, &entry)
}

// now returns the stay in the call that is to be replayed.
func (p *player) now() *stay { return &p.history[len(p.history)-1] }

// leave ends that call at some times of the replay.
func (p *player) leave(exit *lanes, historySize int) {
	if len(p.history) == historySize {
		older := historySize / 4
		for i := range older {
			p.history[i] = p.history[2*i+1]
		}
		p.history = append(p.history[:older], p.history[2*older:]...)
	}
	p.calls.Drop()
	p.goOn(p.now().To, exit)
}

// goOn goes from a time, which the replay has reached as given, to the entry of the next call.
func (p *player) goOn(from int64, replayed *lanes) {
	next := stay{Span: trace.Span{From: from, To: from}}
	p.call = p.calls.Peek()
	if p.call != nil && p.call.Enter >= p.end {
		p.call = nil
	}
	if p.call != nil {
		next.Span = trace.Span{From: max(from, p.call.Enter), To: min(p.call.Exit, p.end)}
	}
	p.shift(&next.entry, replayed, from, next.From)
	p.history = append(p.history, next)
}

// shift sets the replay's times for one moment from those of another, with no call's exit between them.
func (p *player) shift(times, known *lanes, from, to int64) {
	for lane := range times {
		times[lane] = known[lane] + to - from
	}
	for i := range p.erased {
		e := &p.erased[i]
		times[e.lane] -= e.between(from, to)
	}
}

// replayed returns the times at which the thread reaches a moment in the replay, perhaps in spare.
// If that lies in a call which has not been replayed yet, all that is known is the call's entry.
func (p *player) replayed(time int64, spare *lanes) *lanes {
	// Most moments are recent, so the search starts from the end, in growing strides.
	last := len(p.history) - 1
	low, high := last, last
	for stride := 1; low > 0 && p.history[low-1].To > time; stride *= 2 {
		high = low - 1
		low = max(0, high-stride)
	}
	if low < high {
		low += sort.Search(high-low, func(i int) bool { return p.history[low+i].To > time })
	}
	s := &p.history[low]
	if time == s.From || time > s.From && low == last && p.call != nil {
		return &s.entry
	}
	p.shift(spare, &s.entry, s.From, time)
	return spare
}
