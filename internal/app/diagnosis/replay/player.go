package replay

import (
	"cmp"
	"slices"
	"sort"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/trace"
)

// A player replays one thread.
type player struct {
	*run.Thread
	span       trace.Span
	first, end int // of its calls in the span
	// saved has, for each call that has been replayed, how far the thread is ahead
	// after it, on top of what was erased.
	saved []int64

	// These are what is still to come.
	needs []run.Need
	waits []waits.Wait

	erased   []erasure
	callsMPI bool
}

// An erasure is a span that takes no time in the replay.
type erasure struct {
	trace.Span
	before int64 // the length of all earlier ones
}

func (p *player) start(a *waits.Analysis, thread int, s trace.Span, erased []trace.Span) {
	p.Thread = &a.Threads[thread]
	p.span = s
	p.first = p.CallAfter(s.From)
	p.end = max(p.first, sort.Search(len(p.Calls), func(i int) bool { return p.Calls[i].Enter >= s.To }))
	p.saved = make([]int64, 0, p.end-p.first)
	p.needs = p.NeedsFrom(p.first)
	p.waits = a.Within(thread, s)
	p.erased = erasures(erased, s, p.waits)
	p.callsMPI = slices.ContainsFunc(p.Calls, func(c run.Call) bool { return c.Op.IsMPI() })
}

// erasures joins spans, and leaves out the waits in them, which the replay works out anew.
func erasures(spans []trace.Span, within trace.Span, waits []waits.Wait) []erasure {
	slices.SortFunc(spans, func(a, b trace.Span) int { return cmp.Compare(a.From, b.From) })
	var list []erasure
	var total int64
	add := func(s trace.Span) {
		if s.Duration() > 0 {
			list = append(list, erasure{Span: s, before: total})
			total += s.Duration()
		}
	}
	for _, s := range spans {
		s = s.Clip(within)
		within.From = max(within.From, s.To)
		for len(waits) > 0 && waits[0].From < s.To {
			add(trace.Span{From: s.From, To: waits[0].From})
			s.From = max(s.From, waits[0].To)
			if waits[0].To > s.To {
				break
			}
			waits = waits[1:]
		}
		add(s)
	}
	return list
}

// next returns the position of the call that is to be replayed.
func (p *player) next() int { return p.first + len(p.saved) }

func (p *player) hasNext() bool { return p.next() < p.end }

// nextCall returns that call's part of the span.
func (p *player) nextCall() trace.Span { return p.Calls[p.next()].Span().Clip(p.span) }

// takeDependencies returns the needs and the waits of the next call.
func (p *player) takeDependencies() ([]run.Need, []waits.Wait) {
	call := int32(p.next())
	n := 0
	for n < len(p.needs) && p.needs[n].Call <= call {
		n++
	}
	needs := p.needs[:n]
	p.needs = p.needs[n:]
	n = 0
	for n < len(p.waits) && p.waits[n].Call <= call {
		n++
	}
	waits := p.waits[:n]
	p.waits = p.waits[n:]
	return needs, waits
}

// leave ends the next call at a time of the replay.
func (p *player) leave(replayed int64) {
	p.saved = append(p.saved, p.withoutErased(p.nextCall().To)-replayed)
}

// withoutErased returns a time less all that is erased before it.
func (p *player) withoutErased(time int64) int64 {
	if len(p.erased) == 0 {
		return time
	}
	i := sort.Search(len(p.erased), func(i int) bool { return p.erased[i].From >= time }) - 1
	if i < 0 {
		return time
	}
	return time - p.erased[i].before - (min(time, p.erased[i].To) - p.erased[i].From)
}

// replayed returns the time at which the thread reaches a moment in the replay.
func (p *player) replayed(time int64) int64 {
	endsLater := func(i int) bool { return min(p.Calls[p.first+i].Exit, p.span.To) > time }
	// Most moments are recent, so the search starts from the end, in growing strides.
	low, high := len(p.saved), len(p.saved)
	for stride := 1; low > 0 && endsLater(low-1); stride *= 2 {
		high = low - 1
		low = max(0, high-stride)
	}
	ended := low + sort.Search(high-low, func(i int) bool { return endsLater(low + i) })
	if ended == 0 {
		return p.withoutErased(time)
	}
	return p.withoutErased(time) - p.saved[ended-1]
}
