// Package run reads a trace as the run of a program: what each thread was doing
// and in which code, and what each of its calls needed from other threads.
//
// A thread has three lists in time order. Its steps say what it does. Its calls
// are the stays in which it may depend on others: MPI calls, and stretches of
// polling, of OpenMP barriers and the like. Its needs tie calls to the moments
// of other threads that they depend on, as collectives do for whole groups. So
// the analyses need to know nothing of MPI, OpenMP or any tracer.
//
// All that grows with the trace is in paged lists, which are found by binary
// search, so a run of any length takes the same memory and a range costs by the
// range. The lists are immutable: a pass that changes one writes the next.
package run

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/trace"
)

// A Run is all that the analyses know of a trace.
type Run struct {
	*trace.Info `wire:"-"`
	Tree
	Threads []Thread
	// Judged lists the threads that belong to the program and run on a host.
	Judged []int
	// Followers lists the streams and helper threads, whose work is part of their principals'.
	Followers   []int
	Devices     []GPU
	Teams       []Team
	Groups      []Group
	Collectives Collectives
	Gaps        Gaps

	// LastToFinalize is the thread that enters MPI_Finalize last, or None.
	LastToFinalize int
	// TaskRuntime is set if the threads are workers, which are idle outside tasks.
	TaskRuntime bool
	// IsCapture is set for a profiler's capture. WorldSize is the number of ranks that its run had, or 0.
	IsCapture bool
	WorldSize int

	edition uint64
	trace   *trace.Trace `wire:"-"`
}

// Edition tells this reading of a trace from any other, whose sites may have other numbers.
func (r *Run) Edition() uint64 { return r.edition }

// Stores say where the lists of a run go. Those in Scratch are needed only until its waits are marked.
type Stores struct{ Kept, Scratch *paged.Store }

// Attach ties a run that has been decoded to its trace.
func (r *Run) Attach(tr *trace.Trace) {
	r.Info = &tr.Info
	r.trace = tr
}

// NewScratch returns a store for the lists of one question.
func (r *Run) NewScratch(ctx context.Context) *paged.Store {
	return paged.NewStore(ctx, pile.ShelfOf(r.trace).NewPile().Scratch(), paged.PageSize(len(r.Threads)))
}

// A linker holds what is known of a run while its threads are being tied together.
type linker struct {
	*Run
	Stores
	// explained marks, by thread, the calls of which the trace has shown what they depend on, even if that is nothing.
	explained []bitSet
	newNeeds  []paged.Builder[Need] // by thread, in any order
	matched   []Collectives         // not yet attached to their calls
}

func newLinker(tr *trace.Trace, stores Stores) *linker {
	r := &Run{Threads: make([]Thread, tr.Count(trace.Thread)), LastToFinalize: None, edition: rand.Uint64()}
	r.Attach(tr)
	r.TaskRuntime = producer.Has(r.Info, producer.RuntimeTask) && !producer.Has(r.Info, producer.RegionFunction)
	r.WorldSize, r.IsCapture = producer.Capture(&r.Objects)
	l := &linker{Run: r, Stores: stores, explained: make([]bitSet, len(r.Threads))}
	l.newNeeds = paged.NewBuilders[Need](stores.Scratch, len(r.Threads))
	return l
}

// Read reads a whole trace. Each thread's steps are complete once a [WaitPainter] has gone over them.
func Read(ctx context.Context, tr *trace.Trace, stores Stores) (*Run, error) {
	l := newLinker(tr, stores)
	r := l.Run
	if err := l.readTasks(progress.Doing(ctx, "Reading the threads")); err != nil {
		return nil, err
	}
	r.chooseJudged()
	r.chooseFollowers()
	if err := l.linkMessages(progress.Doing(ctx, "Matching messages")); err != nil {
		return nil, err
	}
	if err := l.matchCollectives(progress.Doing(ctx, "Matching collectives")); err != nil {
		return nil, err
	}
	return r, l.complete(progress.Doing(ctx, "Linking calls"))
}

// matchCollectives also corrects the clocks. Matching by order needs no common
// clock and gives them their constraints, while matching by overlap needs one.
func (l *linker) matchCollectives(ctx context.Context) error {
	leftOver, err := l.matchByOrder(ctx)
	if err != nil {
		return err
	}
	l.takeNeeds()
	wereInStep, err := l.correctClocks(progress.Doing(ctx, "Checking the clocks"), &leftOver)
	if err != nil {
		return err
	}
	strays := paged.NewSorter[Member](l.Scratch, nil)
	strays.AddAll(leftOver)
	if !wereInStep {
		l.dropImpossibleCollectives(strays)
		if err := l.countViolations(ctx); err != nil {
			return err
		}
	}
	l.matchByOverlap(strays.Sorted())
	return l.matchByTimes(ctx)
}

// takeNeeds makes the new needs those of their threads.
func (l *linker) takeNeeds() {
	for thread := range l.Threads {
		l.Threads[thread].Needs = l.newNeeds[thread].List()
	}
}

// Whole returns the span of the run.
func (r *Run) Whole() trace.Span { return trace.Span{From: 0, To: r.End} }

// Seconds converts a length of time.
func (r *Run) Seconds(ticks float64) float64 {
	return ticks * float64(r.Unit) / float64(trace.Seconds)
}

// ticks converts nanoseconds to the trace's unit.
func (r *Run) ticks(nanoseconds int64) int64 { return nanoseconds / int64(r.Unit) }

// Slabs cuts a span into pieces whose steps, of all threads, fit well in the cache of
// pages. A pass that looks from each thread into others goes a slab at a time.
func (r *Run) Slabs(s trace.Span) []trace.Span {
	type page struct {
		begin int64
		size  int
	}
	var pages []page
	for thread := range r.Threads {
		for begin, size := range r.Threads[thread].Steps.PageKeys() {
			if begin > s.From && begin < s.To {
				pages = append(pages, page{begin, size})
			}
		}
	}
	slices.SortFunc(pages, func(a, b page) int { return cmp.Compare(a.begin, b.begin) })
	var slabs []trace.Span
	size := 0
	for _, p := range pages {
		if size >= paged.CacheSize()/4 && p.begin > s.From {
			slabs = append(slabs, trace.Span{From: s.From, To: p.begin})
			s.From = p.begin
			size = 0
		}
		size += p.size
	}
	return append(slabs, s)
}

// A bitSet has a bit for each call of a thread.
type bitSet []uint64

func newBitSet(size int) bitSet { return make(bitSet, (size+63)/64) }

func (b bitSet) has(i int) bool { return b[i/64]&(1<<(i%64)) != 0 }
func (b bitSet) add(i int)      { b[i/64] |= 1 << (i % 64) }
func (b bitSet) remove(i int)   { b[i/64] &^= 1 << (i % 64) }
