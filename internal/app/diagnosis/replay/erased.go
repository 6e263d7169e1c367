package replay

import (
	"math"

	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// Erased has, for each thread, spans that take no time in a replay.
type Erased struct {
	scratch *paged.Store
	threads []paged.Builder[trace.Span]
}

// NewErased returns an empty set, which keeps its lists in a store.
func NewErased(scratch *paged.Store, threads int) *Erased {
	return &Erased{scratch: scratch, threads: paged.NewBuilders[trace.Span](scratch, threads)}
}

// Add adds a span. Spans may overlap, and come in any order. Different threads may be given theirs at once.
func (e *Erased) Add(thread int, s trace.Span) { e.threads[thread].Add(s) }

// An erasure is one such span.
type erasure struct {
	trace.Span
	before int64 // the length of all earlier ones
}

// join joins a thread's spans, and leaves out the waits in them, which the replay works out anew.
func (e *Erased) join(a *waits.Analysis, thread int, within trace.Span) paged.List[erasure] {
	if e == nil || e.threads[thread].Len() == 0 {
		return paged.List[erasure]{}
	}
	spans := paged.NewSorter[trace.Span](e.scratch, nil)
	spans.AddAll(e.threads[thread].List())
	list := paged.NewBuilder[erasure](e.scratch)
	var total int64
	add := func(s trace.Span) {
		if s.Duration() > 0 {
			list.Add(erasure{Span: s, before: total})
			total += s.Duration()
		}
	}
	waits := a.Waits[thread].From(a.After(thread, within.From))
	for whole := range spans.Sorted() {
		s := whole.Clip(within)
		within.From = max(within.From, s.To)
		for w := waits.Peek(); w != nil && w.From < s.To; w = waits.Peek() {
			add(trace.Span{From: s.From, To: w.From})
			s.From = max(s.From, w.To)
			if w.To > s.To {
				break
			}
			waits.Drop()
		}
		add(s)
	}
	return list.List()
}

// An erasedLane has one thread's erasures in one lane.
type erasedLane struct {
	// These describe the times that were asked about last: after the begin of an erasure, up to that of the next.
	current erasure
	until   int64
	next    int

	lane int
	list paged.List[erasure]
}

// between returns how much is erased from one time to another. It is negative if that is the earlier.
func (e *erasedLane) between(from, to int64) int64 {
	if from == to {
		return 0
	}
	first := e.before(from)
	return e.before(to) - first
}

// before returns how much is erased before a time.
func (e *erasedLane) before(time int64) int64 {
	if time <= e.current.From || time > e.until {
		e.seek(time)
	}
	return e.current.before + min(time, e.current.To) - e.current.From
}

func (e *erasedLane) seek(time int64) {
	e.next = e.list.SearchNear(time, e.next)
	e.current = erasure{Span: trace.Span{From: -1, To: -1}}
	if e.next > 0 {
		e.current = *e.list.At(e.next - 1)
	}
	e.until = math.MaxInt64
	if e.next < e.list.Len() {
		e.until = e.list.At(e.next).From
	}
}
