package replay

import (
	"sync"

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

var sorters = sync.Pool{New: func() any { return paged.NewSorter[trace.Span](nil, nil) }}

// join joins a thread's spans, and leaves out the waits in them, which the replay works out anew.
func (e *Erased) join(a *waits.Analysis, thread int, within trace.Span) paged.List[erasure] {
	if e == nil || e.threads[thread].Len() == 0 {
		return paged.List[erasure]{}
	}
	spans := sorters.Get().(*paged.Sorter[trace.Span])
	spans.Use(e.scratch)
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
	sorters.Put(spans)
	return list.List()
}

// erasures has those of one thread in one lane.
type erasures struct {
	lane int
	list paged.List[erasure]
}

// erasuresOf returns the erasures of a thread in the lanes that have any.
func erasuresOf(a *waits.Analysis, thread int, s trace.Span, changes []Change) (all []erasures) {
	for lane, change := range changes {
		if list := change.Erased.join(a, thread, s); list.Len() > 0 {
			all = append(all, erasures{lane: lane, list: list})
		}
	}
	return all
}

// upTo returns how much is erased before a time, if this is the last erasure that begins before it.
func (e *erasure) upTo(time int64) int64 { return e.before + min(time, e.To) - e.From }

// before returns how much is erased before a time.
func (e erasures) before(time int64) int64 {
	if next := e.list.Search(time); next > 0 {
		return e.list.At(next - 1).upTo(time)
	}
	return 0
}

// An erasedLane answers the same for times that never go back.
type erasedLane struct {
	lane    int
	current erasure
	later   paged.Cursor[erasure]
}

func (e *erasedLane) before(time int64) int64 {
	for next := e.later.Peek(); next != nil && next.From < time; next = e.later.Peek() {
		e.current = *next
		e.later.Drop()
	}
	return e.current.upTo(time)
}
