package waits

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/minheap"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Delay is the share of a wait that goes to one place of its cause, which spent
// more time there than the waiting thread did.
type Delay struct {
	Thread int // that waits
	Wait   *Wait
	// Place stands for all with the same path and region. Its site is None for
	// the share of the wait that no delay explains.
	Place run.Place
	// Short is its part of the wait itself, and Long of the waits that followed from that.
	Short, Long float64
}

var unexplained = run.Place{Site: run.None}

func (w *Wait) hasDelays() bool {
	return w.Cause != Nobody && !w.Pattern.IsOwnCause() && !w.Pattern.HandsOver()
}

// A blamer passes the cost of each wait back to its causes. It goes back in time
// a slab at a time. It weighs the waits of a slab on all cores, then passes their
// costs on from the latest to the earliest, and then reports them.
type blamer struct {
	*Analysis
	span    trace.Span
	threads []backlog
}

// A backlog is the waits of one thread that are still to be reported.
type backlog struct {
	first, end int // their positions
	// passedOn has, from the last of them back, the later waiting that each has caused. It grows as needed.
	passedOn []float64

	// These describe those in the slab, from the earliest on.
	episodes []episode
	excess   []excess
}

// slabFirst returns the position of the first wait in the slab.
func (b *backlog) slabFirst() int { return b.end - len(b.episodes) }

// caused returns the later waiting that the wait at a position has caused.
func (b *backlog) caused(position int) *float64 {
	back := b.end - 1 - position
	for len(b.passedOn) <= back {
		b.passedOn = append(b.passedOn, 0)
	}
	return &b.passedOn[back]
}

// Delays reports the causes of the waiting in a span, as far back as they lie.
// Their costs add up to at most that waiting. The delays of one wait come together.
func (a *Analysis) Delays(ctx context.Context, s trace.Span, report func(*Delay)) error {
	task := progress.Start(progress.Doing(ctx, "Finding the causes of the waits"))
	defer task.End()
	b := &blamer{Analysis: a, span: s, threads: make([]backlog, len(a.Threads))}
	for thread := range b.threads {
		b.threads[thread].first, b.threads[thread].end = a.During(thread, s)
	}
	weighers := sync.Pool{New: func() any { return a.newWeigher(s) }}
	reportRounded := a.rounding(s, report)
	slabs := a.Slabs(s)
	for _, slab := range slices.Backward(slabs) {
		err := semantic.EachRow(ctx, len(a.Threads), func(_ context.Context, thread int) error {
			g := weighers.Get().(*weigher)
			defer weighers.Put(g)
			b.weighSlab(g, thread, slab.From)
			return nil
		})
		if err != nil {
			return err
		}
		b.passOnSlab()
		for thread := range b.threads {
			b.reportSlab(thread, reportRounded)
		}
		task.Add(1 / float64(len(slabs)))
	}
	return nil
}

// rounding drops the bits of a delay's costs that the sum of all costs has no room for.
// Any sum of them is then exact, and so the same in every order and on every machine.
func (a *Analysis) rounding(s trace.Span, report func(*Delay)) func(*Delay) {
	const mantissaBits = 53
	_, exponent := math.Frexp(float64(len(a.Threads)) * float64(s.Duration()))
	unit := math.Ldexp(1, exponent+1-mantissaBits)
	perUnit := 1 / unit
	return func(d *Delay) {
		d.Short = math.RoundToEven(d.Short*perUnit) * unit
		d.Long = math.RoundToEven(d.Long*perUnit) * unit
		report(d)
	}
}

// weighSlab weighs a thread's waits that end after the begin of a slab.
func (b *blamer) weighSlab(g *weigher, thread int, begin int64) {
	log := &b.threads[thread]
	waits := b.Waits[thread]
	first := log.first
	if begin > b.span.From {
		first = max(first, b.After(thread, begin))
		// Such a wait has no episode to wait for, so those of the next slab can still charge it.
		if first < log.end && waits.At(first).From < begin && !waits.At(first).hasDelays() {
			first++
		}
	}
	log.episodes = log.episodes[:0]
	log.excess = log.excess[:0]
	for i := first; i < log.end; i++ {
		var e episode
		if waits.At(i).hasDelays() {
			e, log.excess = g.weigh(thread, i, log.excess)
		}
		log.episodes = append(log.episodes, e)
	}
}

// passOnSlab charges each cause's own waits with their share of what it caused.
func (b *blamer) passOnSlab() {
	var latest minheap.Heap[int] // of each thread's next wait, by its position
	pushNext := func(thread, end int) {
		log := &b.threads[thread]
		for i := end - 1; i >= log.slabFirst(); i-- {
			if log.episodes[i-log.slabFirst()].inherited > 0 {
				latest.Push(-b.Waits[thread].At(i).To, -int64(thread), i)
				return
			}
		}
	}
	for thread := range b.threads {
		pushNext(thread, b.threads[thread].end)
	}
	for latest.Len() > 0 {
		head := latest.Pop()
		thread := int(-head.Tie)
		b.passOn(thread, head.Value)
		pushNext(thread, head.Value)
	}
}

// rates returns the cost of each unit by which the cause is late: in the wait itself, and in those that followed from it.
func (b *blamer) rates(w *Wait, e *episode, caused float64) (short, long float64) {
	short = float64(w.Clip(b.span).Duration()) / e.total
	if w.Pattern.IsPairwise() {
		short = min(short, 1)
	}
	return short, caused / e.total
}

func (b *blamer) passOn(thread, position int) {
	log := &b.threads[thread]
	w := b.Waits[thread].At(position)
	e := &log.episodes[position-log.slabFirst()]
	short, long := b.rates(w, e, *log.caused(position))
	rate := (short + long) * e.inherited / e.causeWaited

	cause := &b.threads[w.Cause]
	for i := min(int(e.causeEnd), cause.end) - 1; i >= cause.first; i-- {
		earlier := b.Waits[w.Cause].At(i)
		if earlier.To <= e.lead.From {
			break
		}
		// A wait that has passed on its own cost can take no more.
		canTakeMore := !earlier.hasDelays() || precedes(earlier.To, int(w.Cause), w.To, thread)
		if canTakeMore && !earlier.Pattern.HandsOver() {
			*cause.caused(i) += rate * float64(earlier.Clip(e.lead).Duration())
		}
	}
}

// reportSlab reports the delays of a thread's waits in the slab, and forgets those.
func (b *blamer) reportSlab(thread int, report func(*Delay)) {
	log := &b.threads[thread]
	excess := log.excess
	first := log.slabFirst()
	d := &Delay{Thread: thread}
	for i := range log.episodes {
		e := &log.episodes[i]
		d.Wait = b.Waits[thread].At(first + i)
		d.Place = unexplained
		d.Short = float64(d.Wait.Clip(b.span).Duration())
		d.Long = *log.caused(first + i)
		if d.Wait.Pattern.HandsOver() {
			continue
		}
		if e.total == 0 {
			report(d)
			continue
		}
		short, long := b.rates(d.Wait, e, d.Long)
		if d.Wait.Pattern.IsPairwise() && d.Short > e.total {
			d.Short -= e.total
			d.Long = 0
			report(d)
		}
		for _, x := range excess[:e.excess] {
			d.Place = run.PlaceOf(x.place)
			d.Short = short * x.time
			d.Long = long * x.time
			report(d)
		}
		excess = excess[e.excess:]
	}
	log.passedOn = slices.Delete(log.passedOn, 0, len(log.episodes))
	log.end = first
}
