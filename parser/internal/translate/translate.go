// Package translate turns an OTF2 archive into the records that Extrae would
// have written of the same run, so that nothing after the store need know of it.
//
// Objects and labels follow from the definitions alone, so an index serves
// again without the events being read.
//
// OTF2 has each location's events in a file of their own, and the two ends of a
// message in two such files, with nothing but their order to pair them. Reading
// file after file would hold most messages in memory until their other end came.
// So processes take turns, the one that is furthest behind in time going next,
// and only the messages that are under way are held.
package translate

import (
	"container/heap"
	"context"
	"fmt"
	"math/bits"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/parser/internal/otf2"
	"github.com/prvlens/prvlens/trace"
)

// Version changes whenever an archive would give other records, so that old indexes are rebuilt.
const Version = 1

// A Plan says what each definition of an archive becomes.
type Plan struct {
	Info trace.Info

	archive       *otf2.Archive
	places        []place
	taskOf        map[uint64]int // by location
	communicators map[uint32]*communicator
	firstSelf     int64 // the id of the first task's communicator with itself

	functions, lines *numbering
	regions          map[uint32]*region
	contexts         map[uint32]*frameLabel
	counters         map[uint32][]*counter // by metric
	parameters       map[uint32]int64      // event types
}

// NewPlan describes the trace that an archive gives.
func NewPlan(a *otf2.Archive) (*Plan, error) {
	p := &Plan{archive: a, Info: trace.Info{Path: a.Path, Unit: trace.Nanoseconds, Labels: fixedLabels()}}
	if a.Epoch != 0 {
		p.Info.Date = time.Unix(0, int64(a.Epoch)).UTC().Format("02/01/2006 at 15:04")
	}
	err := p.addObjects()
	if err == nil {
		p.addCommunicators()
		p.addRegions()
		p.addContexts()
		p.addParameters()
		err = p.addCounters()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.DefinitionsFile(), err)
	}
	return p, nil
}

// A translation is one pass over the events.
type translation struct {
	*Plan
	out     *store.Writer
	origin  uint64 // the tick of time 0
	matcher matcher
	flaws   flaws
	read    int64 // bytes
}

// Run gives all records to a builder, and returns what it found amiss. It tells
// progress how many bytes of events it has read, at times when progress may take a snapshot.
func (p *Plan) Run(ctx context.Context, b *store.Builder, progress func(bytes int64) error) (notes []string, err error) {
	t := &translation{Plan: p, origin: p.archive.Offset, matcher: matcher{}}
	behind, err := t.start(ctx)
	if err != nil {
		return nil, err
	}
	// One writer packs its blocks while the other collects.
	free := make(chan *store.Writer, 2)
	for range cap(free) {
		free <- b.NewWriter()
	}
	packers, packing := errgroup.WithContext(ctx)
	for len(behind) > 0 && err == nil && packing.Err() == nil {
		out := <-free
		t.out = out
		if err = t.batch(&behind); err != nil {
			break
		}
		out.Stage()
		packers.Go(func() error {
			defer func() { free <- out }()
			return out.Flush()
		})
		err = progress(t.read)
	}
	for _, err := range []error{packers.Wait(), ctx.Err(), err} {
		if err != nil {
			return nil, err
		}
	}
	t.flaws.countUnmatched(t.matcher)
	return t.flaws.notes(), nil
}

// start opens the locations, and returns the processes that have events.
func (t *translation) start(ctx context.Context) (earliest[*process], error) {
	processes := make([]process, t.Info.Count(trace.Task))
	threads := make([]thread, t.Info.Count(trace.Thread))
	defined := 0
	for _, at := range t.places {
		s, err := t.archive.Stream(ctx, at.Location)
		if err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if t.read += s.Offset(); s.Kind == otf2.End {
			continue
		}
		if s.HasDefinitions {
			defined++
		} else {
			t.flaws.undefined++
		}
		p := &processes[at.task]
		p.translation, p.task = t, at.task
		l := &location{Stream: s, thread: &threads[at.thread], metricsOnly: at.Type == otf2.MetricsOnly}
		l.process, l.row, l.cpu = p, at.thread, at.cpu
		heap.Push(&p.locations, l)
		t.origin = min(t.origin, s.Time)
	}
	if defined == 0 && !strings.HasPrefix(t.archive.Creator, "Score-P") {
		t.flaws.undefined = 0 // this writer needs none
	}
	var behind earliest[*process]
	for task := range processes {
		if p := &processes[task]; len(p.locations) > 0 {
			first, end := t.Info.Within(trace.Task, task, trace.Thread)
			p.threads = threads[first:end]
			heap.Push(&behind, p)
		}
	}
	return behind, nil
}

// batch translates as many events as stay in a core's cache.
func (t *translation) batch(behind *earliest[*process]) error {
	const batchSize, turn = 8192, 256
	for done := 0; done < batchSize && len(*behind) > 0; {
		p := (*behind)[0]
		for end := done + turn; done < end && len(p.locations) > 0; done++ {
			if err := p.step(); err != nil {
				return err
			}
		}
		if len(p.locations) > 0 {
			heap.Fix(behind, 0)
		} else {
			heap.Pop(behind)
			p.finish()
		}
	}
	return nil
}

// nanoseconds converts a tick. It fails beyond the latest time that a trace may have.
func (t *translation) nanoseconds(tick uint64) (_ int64, ok bool) {
	high, low := bits.Mul64(max(tick, t.origin)-t.origin, 1e9)
	if high >= t.archive.TicksPerSecond {
		return 0, false
	}
	ns, _ := bits.Div64(high, low, t.archive.TicksPerSecond)
	return int64(ns), ns <= store.LatestTime
}

// earliest is a heap by the tick of the next event.
type earliest[T interface{ tick() uint64 }] []T

func (h earliest[T]) Len() int           { return len(h) }
func (h earliest[T]) Less(i, j int) bool { return h[i].tick() < h[j].tick() }
func (h earliest[T]) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *earliest[T]) Push(x any)        { *h = append(*h, x.(T)) }

func (h *earliest[T]) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
