// Package translate turns an OTF2 archive into the records that Extrae would
// have written of the same run, so that no code after the store needs to know OTF2.
//
// Objects and labels follow from what [otf2.Open] has read, so a trace can be
// reopened from its index without translating the events again.
//
// OTF2 has each location's events in a file of their own, and the two ends of a
// message in two such files, with nothing but their order to pair them. Reading
// file after file would hold most messages in memory until their other end came.
// Instead, processes take turns, and the process that is furthest behind goes next,
// so only the messages that are under way are held. Several readers can share
// the processes; see share.go.
package translate

import (
	"context"
	"fmt"
	"math/bits"
	"time"

	"github.com/prvlens/prvlens/internal/base/minheap"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/parser/internal/emit"
	"github.com/prvlens/prvlens/parser/internal/otf2"
	"github.com/prvlens/prvlens/trace"
)

// Version changes whenever an archive would give different records, so that old indexes are rebuilt.
const Version = 4

// A Plan says what each definition of an archive becomes.
type Plan struct {
	Info trace.Info

	archive *otf2.Archive
	places  []place
	// placeIndex maps the id of a location to its index in places.
	placeIndex    map[uint64]int
	rowKinds      []rowKind
	hasStreams    bool
	communicators map[uint32]*communicator
	// firstSelf is the id of the first task's MPI_COMM_SELF. The other tasks' ids follow in order.
	firstSelf int64

	functions, lines *emit.Numbering
	kernels          *emit.Numbering
	regions          map[uint32]*region
	contexts         map[uint32]*callingContext
	// counters holds the counters of each metric, by the metric's id.
	counters map[uint32][]*counter
	// parameters holds the event type of each parameter, by the parameter's id.
	parameters map[uint32]int64
}

// NewPlan describes the trace that an archive gives.
func NewPlan(a *otf2.Archive) (*Plan, error) {
	p := &Plan{archive: a, Info: trace.Info{Path: a.Path, Unit: trace.Nanoseconds, Labels: emit.FixedLabels()}}
	if a.Epoch != 0 {
		p.Info.Date = emit.Date(time.Unix(0, int64(a.Epoch)))
	}
	if err := p.addDefinitions(); err != nil {
		return nil, fmt.Errorf("%s: %w", a.DefinitionsFile(), err)
	}
	return p, nil
}

func (p *Plan) addDefinitions() error {
	if err := p.addObjects(); err != nil {
		return err
	}
	p.addCommunicators()
	p.addRegions()
	p.labelWork()
	p.addContexts()
	p.addParameters()
	return p.addCounters()
}

// A translation is one pass over the events.
type translation struct {
	*Plan
	out emit.Output
	// origin is the tick that becomes time 0.
	origin uint64
	// processes holds the processes that have events left, the furthest behind first.
	processes minheap.Heap[*process]
	matcher   emit.Matcher
	warnings  warnings
	bytesRead int64
}

// Run writes all records to b, and returns warnings about the archive. Between batches, when
// b is ready for a snapshot, Run calls progress with the bytes of events read so far.
func (p *Plan) Run(ctx context.Context, b *store.Builder, progress func(bytes int64) error) (notes []string, err error) {
	t := p.newTranslation()
	if err := t.translate(ctx, 0, p.Info.Count(trace.Task), b, progress); err != nil {
		return nil, err
	}
	t.warnings.loneSends, t.warnings.loneReceives = t.matcher.Unmatched()
	return t.warnings.texts(p.archive), nil
}

func (p *Plan) newTranslation() *translation {
	t := &translation{Plan: p, origin: p.archive.Offset}
	// When a message is delivered depends on how the processes are shared, so its order must not.
	t.matcher.Deliver = func(m *store.Message, send, receive *emit.Endpoint) {
		t.out.NumberedMessage(m, send.Number, receive.Number)
	}
	return t
}

// translate writes the records of a range of the tasks.
func (t *translation) translate(ctx context.Context, firstTask, endTask int, b *store.Builder, progress func(bytes int64) error) error {
	if err := t.openLocations(ctx, firstTask, endTask); err != nil {
		return err
	}
	return t.out.Fill(ctx, b, t.translateBatch, func() error { return progress(t.bytesRead) })
}

// openLocations reads the first event of each location of some tasks, and queues the processes that have any.
func (t *translation) openLocations(ctx context.Context, firstTask, endTask int) error {
	processes := make([]process, t.Info.Count(trace.Task))
	threads := make([]thread, t.Info.Count(trace.Thread))
	for task := range processes {
		first, end := t.Info.Within(trace.Task, task, trace.Thread)
		processes[task] = process{translation: t, task: task, threads: threads[first:end]}
	}
	for i, at := range t.places {
		if at.task < firstTask || at.task >= endTask {
			continue
		}
		p := &processes[at.task]
		if !at.sharesRow {
			threads[at.row] = thread{process: p, Row: emit.NewRow(&t.out, at.row, at.cpu), kind: kindOf(at.Location)}
		}
		stream, err := t.archive.Stream(ctx, at.Location)
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		t.bytesRead += stream.Offset()
		if stream.Kind == otf2.End {
			continue
		}
		if stream.HasDefinitions {
			t.warnings.defined++
		} else {
			t.warnings.undefined++
		}
		t.origin = min(t.origin, stream.Time)
		l := &location{Stream: stream, thread: &threads[at.row], onlyMetrics: kindOf(at.Location) == metricsRow}
		p.locations.Push(heapKey(stream.Time), int64(i), l)
	}
	for task := range processes {
		if p := &processes[task]; p.locations.Len() > 0 {
			t.processes.Push(p.locations.Head().Key, int64(task), p)
		}
	}
	return nil
}

// translateBatch translates a batch of events that is small enough to stay in a core's cache.
func (t *translation) translateBatch() (more bool, _ error) {
	const eventsPerBatch, eventsPerTurn = 8192, 256
	for done := 0; done < eventsPerBatch && t.processes.Len() > 0; {
		p := t.processes.Head().Value
		turnEnd := done + eventsPerTurn
		for ; done < turnEnd && p.locations.Len() > 0; done++ {
			if err := p.step(); err != nil {
				return false, err
			}
		}
		if p.locations.Len() > 0 {
			t.processes.ReplaceHead(p.locations.Head().Key, int64(p.task))
		} else {
			t.processes.Pop()
			p.finish()
		}
	}
	return t.processes.Len() > 0, nil
}

// nanoseconds converts a tick to the time since the origin. It reports false if
// that time is later than a trace can hold.
func (t *translation) nanoseconds(tick uint64) (_ int64, ok bool) {
	elapsed := max(tick, t.origin) - t.origin
	// The product can exceed 64 bits. Div64 panics if the quotient does too.
	high, low := bits.Mul64(elapsed, uint64(time.Second))
	if high >= t.archive.TicksPerSecond {
		return 0, false
	}
	ns, _ := bits.Div64(high, low, t.archive.TicksPerSecond)
	return int64(ns), ns <= store.LatestTime
}
