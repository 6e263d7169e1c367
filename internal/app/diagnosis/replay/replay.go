// Package replay says how long a span of a run would take if something were
// different. Computation keeps its length unless it is erased, and a call lasts
// until what it depends on has happened.
//
// Calls are replayed in the real order of their exits, and each depends only on
// what had really happened by then. So a replay cannot deadlock, whatever the
// clocks say or a cut has lost, and it never outlasts the run.
//
// Most of the cost lies in finding what each call depends on, which no change
// alters. So one pass replays several changes side by side, each in its own lane.
package replay

import (
	"context"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/minheap"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Change is what is different in a replay.
type Change struct {
	// IdealNetwork makes MPI's calls cost nothing but their dependencies.
	IdealNetwork bool
	// Erased, unless nil, has spans that take no time.
	Erased *Erased
	// Dropped is a pattern whose waits hold nobody back, or NoWait.
	Dropped run.Pattern
}

// MaxChanges is the most that one pass replays.
const MaxChanges = 6

// lanes has a time for each change, and a laneSet has a bit for each.
type (
	lanes   [MaxChanges]int64
	laneSet uint8
)

func (s laneSet) has(lane int) bool { return s>>lane&1 != 0 }

type replayer struct {
	*waits.Analysis
	span        trace.Span
	lanes       int
	all, ideal  laneSet
	keeping     [run.NumPatterns]laneSet // those that do not drop a pattern
	historySize int

	players []player
	gates   map[int32]*gate // of the collectives that some members are still in
	ready   ready           // of the call that is being replayed
}

// ready is the time from which nothing holds a call back: in the run, and in the replay.
type ready struct{ real, replayed lanes }

// after holds a call back in some lanes until a moment.
func (x *replayer) after(in laneSet, real int64, replayed *lanes) {
	for lane := range x.lanes {
		if in.has(lane) {
			x.ready.real[lane] = max(x.ready.real[lane], real)
			x.ready.replayed[lane] = max(x.ready.replayed[lane], replayed[lane])
		}
	}
}

// Lengths returns how long a span would take after each of some changes.
func Lengths(ctx context.Context, a *waits.Analysis, s trace.Span, changes ...Change) ([]int64, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	ctx = progress.Doing(ctx, "Replaying the run")
	x := newReplayer(a, s, changes)
	err := semantic.EachRow(ctx, len(x.players), func(_ context.Context, thread int) error {
		x.players[thread].start(a, thread, s, changes)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := x.playAll(ctx); err != nil {
		return nil, err
	}
	return x.lengths(), nil
}

func newReplayer(a *waits.Analysis, s trace.Span, changes []Change) *replayer {
	x := &replayer{Analysis: a, span: s, lanes: len(changes), players: make([]player, len(a.Threads)), gates: map[int32]*gate{}}
	x.historySize = historySize(len(a.Threads))
	for lane, change := range changes {
		x.all |= 1 << lane
		if change.IdealNetwork {
			x.ideal |= 1 << lane
		}
		for p := range run.NumPatterns {
			if p != change.Dropped {
				x.keeping[p] |= 1 << lane
			}
		}
	}
	return x
}

func (x *replayer) playAll(ctx context.Context) error {
	const callsPerLook = 1 << 12
	task := progress.Start(ctx)
	defer task.End()
	span := task.Span(1, x.span.From, x.span.To)
	var exits minheap.Heap[struct{}]
	for thread := range x.players {
		if p := &x.players[thread]; p.call != nil {
			exits.Push(p.now().To, int64(thread), struct{}{})
		}
	}
	for n := 0; exits.Len() > 0; n++ {
		head := exits.Head()
		if n%callsPerLook == 0 {
			span.Reach(head.Key)
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		p := &x.players[head.Tie]
		x.play(p)
		if p.call != nil {
			exits.ReplaceHead(p.now().To, head.Tie)
		} else {
			exits.Pop()
		}
	}
	return nil
}

// lengths returns the time at which the last thread ends, of those that each lane says something about.
func (x *replayer) lengths() []int64 {
	lengths := make([]int64, x.lanes)
	for _, thread := range x.Judged {
		p := &x.players[thread]
		var takesPart laneSet
		if p.CallsMPI() {
			takesPart = x.ideal
		}
		if p.Calls.Len() > 0 {
			takesPart |= x.all &^ x.ideal
		}
		for i := range p.erased {
			takesPart |= 1 << p.erased[i].lane
		}
		var spare lanes
		end := p.replayed(min(p.Life().To, x.span.To), &spare)
		for lane := range lengths {
			if takesPart.has(lane) {
				lengths[lane] = max(lengths[lane], end[lane]-x.span.From)
			}
		}
	}
	return lengths
}

// play replays a thread's next call.
func (x *replayer) play(p *player) {
	c := p.call
	stay := p.now()
	x.ready.replayed = stay.entry
	for lane := range x.ready.real {
		x.ready.real[lane] = stay.From
	}
	x.awaitNeeds(p, stay.To)
	waited := x.awaitWaits(p, stay.To)
	if c.Collective != run.None && c.Part&run.NonBlocking == 0 {
		x.passGate(c.Collective, x.gatedLanes(c, waited), stay.To)
	}

	exit := &x.ready.replayed
	isFree := c.Op != run.File && c.Op != run.FileCollective // No network makes a disk faster.
	for lane := range x.lanes {
		switch {
		case !x.ideal.has(lane):
			exit[lane] += stay.To - x.ready.real[lane]
		case !c.Op.IsMPI():
			exit[lane] = stay.entry[lane] + stay.Duration()
		case !isFree:
			exit[lane] += stay.To - x.ready.real[lane]
		}
	}
	for i := range p.erased {
		e := &p.erased[i]
		exit[e.lane] -= e.between(x.ready.real[e.lane], stay.To)
	}
	p.leave(exit, x.historySize)
}

func (x *replayer) awaitNeeds(p *player, exit int64) {
	for need := p.needs.Peek(); need != nil && need.Call <= int64(p.calls.Position()); need = p.needs.Peek() {
		p.needs.Drop()
		held := x.all
		if !need.IsMessage {
			held = x.keeping[need.Pattern]
		}
		if !need.Inherent {
			held &^= x.ideal
		}
		if need.Time <= exit && need.From != run.None && held != 0 {
			x.await(held, need.From, need.Time)
		}
	}
}

// awaitWaits reports whether the call has any waits.
func (x *replayer) awaitWaits(p *player, exit int64) (waited bool) {
	for w := p.waits.Peek(); w != nil && w.From < exit; w = p.waits.Peek() {
		p.waits.Drop()
		waited = true
		end := min(w.To, exit)
		kept := x.keeping[w.Pattern] &^ x.ideal
		if dropped := x.all &^ x.ideal &^ kept; dropped != 0 {
			x.after(dropped, end, &x.ready.replayed)
		}
		if w.Cause != run.None && kept != 0 {
			x.await(kept, w.Cause, end)
		}
	}
	return waited
}

// await holds a call back in some lanes until another thread reaches a time.
func (x *replayer) await(in laneSet, thread int32, time int64) {
	var spare lanes
	time = max(time, x.span.From)
	x.after(in, time, x.players[thread].replayed(time, &spare))
}
