package run

import (
	"context"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A source is what the readers of all threads share.
type source struct {
	run    *Run
	trace  *trace.Trace
	states *semantic.Rows // as every other view sees them
	events trace.Selection
	grower *grower

	mu   sync.Mutex
	idle []*reader // each with what it has learnt of the labels
}

func newSource(r *Run, tr *trace.Trace) (*source, error) {
	states, err := semantic.Bind(new(semantic.Window), tr)
	return &source{run: r, trace: tr, states: states, events: tr.Select(isWanted), grower: newGrower(&r.Tree, rootName(&tr.Labels))}, err
}

func (s *source) readTask(ctx context.Context, task int, team *Team) error {
	s.mu.Lock()
	if len(s.idle) == 0 {
		s.idle = append(s.idle, &reader{source: s, sites: newSites(s), kinds: map[[2]int64]callKind{}})
	}
	r := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	s.mu.Unlock()

	first, end := s.trace.Within(trace.Task, task, trace.Thread)
	team.Master = first
	var gaps Gaps
	for thread := first; thread < end; thread++ {
		t := &s.run.Threads[thread]
		t.Task, r.reading = task, reading{Thread: t, team: team, isMaster: thread == first, gaps: &gaps, call: -1}
		if err := r.read(ctx, thread); err != nil {
			return err
		}
		if thread != first && len(t.Shares) > 0 {
			team.Workers = append(team.Workers, thread)
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, r)
	s.run.Gaps.add(gaps)
	return nil
}

// A reader turns the records of one thread after another into steps and calls.
type reader struct {
	*source
	reading
	sites *sites
	kinds map[[2]int64]callKind

	// These are reused, so that what a thread keeps is allocated once, at its size.
	changes []change
	steps   []Step
	calls   []Call
}

// A change is one of the state.
type change struct {
	time     int64
	activity Activity
}

// reading is how far a reader has come in its thread.
type reading struct {
	*Thread
	team     *Team
	isMaster bool
	gaps     *Gaps

	next      int // of the changes
	state     Activity
	stack     []visit
	call      int // the one that is open, or -1
	inCall    Activity
	doing     Step  // the last step, before samples refined it
	sampledAt int64 // within that step; 0 if it has no sample

	regions       int   // how many are open
	barrier, lock int64 // when they were entered, plus 1; else 0
	instrumented  bool  // it has user functions
}

type visit struct {
	eventType uint32
	site      Site
	since     int64
}

// deepest bounds the stack of a trace whose functions are never left.
const deepest = 256

func (r *reader) read(ctx context.Context, thread int) error {
	r.changes, r.steps, r.calls = r.changes[:0], r.steps[:0], r.calls[:0]
	last := Absent
	for bursts, err := range r.states.Bursts(ctx, thread, 0, r.run.End) {
		if err != nil {
			return err
		}
		for _, b := range bursts {
			if a := activityOf(b.Value); a != last && b.Begin < b.End {
				r.changes, last = append(r.changes, change{b.Begin, a}), a
			}
		}
	}
	cursor := r.trace.Events(ctx, thread, 0, r.events)
	for events := cursor.Next(); events != nil; events = cursor.Next() {
		for len(events) > 0 {
			n := recordLength(events)
			r.advance(events[0].Time)
			r.apply(events[:n])
			events = events[n:]
		}
	}
	r.finish()
	return cursor.Err()
}

// recordLength returns how many events belong to the first: those of its time,
// up to the end of a call that it enters.
func recordLength(events []trace.Event) int {
	entered := false
	for i := range events {
		e := &events[i]
		if e.Time != events[0].Time || entered && isCall(e.Type) {
			return i
		}
		entered = entered || isCall(e.Type) && e.Value != 0
	}
	return len(events)
}

// advance applies the changes of state up to a time.
func (r *reader) advance(time int64) {
	for ; r.next < len(r.changes) && r.changes[r.next].time <= time; r.next++ {
		r.state = r.changes[r.next].activity
		r.step(r.changes[r.next].time, false)
	}
}

func (r *reader) apply(record []trace.Event) {
	for i := range record {
		switch e := &record[i]; {
		case isCall(e.Type):
			r.applyCall(e, record)
		case isFunction(e.Type) && e.Value != 0:
			r.enter(e, record)
		case isFunction(e.Type):
			r.leave(e)
		case e.Type == extrae.Sample && e.Value != 0:
			r.sample(e.Time, record)
		case extrae.Region <= e.Type && e.Type <= extrae.Join:
			r.applyOpenMP(e)
		}
	}
}

// site returns that of the innermost function.
func (r *reader) site() Site {
	if len(r.stack) == 0 {
		return 0
	}
	return r.stack[len(r.stack)-1].site
}

// step notes what the thread does from a time on.
func (r *reader) step(time int64, enters bool) {
	now := Step{Site: r.site(), Activity: r.state}
	switch {
	case r.call >= 0:
		now = Step{Site: r.calls[r.call].Site, Activity: r.inCall}
	case now.Activity == Absent && len(r.stack) > 0:
		now.Activity = Other
	}
	if now == r.doing && !enters {
		return
	}
	r.doing, r.sampledAt = now, 0
	now.Time, now.Enters = time, enters
	r.push(now)
}

// push adds a step, in place of one that it leaves no time.
func (r *reader) push(s Step) {
	if n := len(r.steps); n > 0 && r.steps[n-1].Time == s.Time && !r.steps[n-1].Enters {
		r.steps = r.steps[:n-1]
	}
	r.steps = append(r.steps, s)
}

func valueOf(record []trace.Event, eventType uint32) (value int64, found bool) {
	for i := range record {
		if record[i].Type == eventType {
			return record[i].Value, true
		}
	}
	return 0, false
}

func (r *reader) applyCall(e *trace.Event, record []trace.Event) {
	if r.call >= 0 {
		r.calls[r.call].Exit, r.call = e.Time, -1
	}
	if e.Value != 0 {
		key := [2]int64{int64(e.Type), e.Value}
		kind, known := r.kinds[key]
		if !known {
			kind = kindOf(&r.run.Labels, e.Type, e.Value)
			r.kinds[key] = kind
		}
		call := Call{Enter: e.Time, Site: r.sites.ofCall(r.site(), kind.name, record), Op: kind.op, Link: -1}
		if call.Op >= Barrier {
			call.describe(record)
		}
		r.call, r.inCall, r.calls = len(r.calls), kind.activity, append(r.calls, call)
	}
	r.step(e.Time, e.Value != 0)
}

func (r *reader) enter(e *trace.Event, record []trace.Event) {
	if len(r.stack) == deepest {
		r.stack = r.stack[:deepest-1]
		r.gaps.NeverLeft++
	}
	base := r.site()
	if regions := r.team.Regions; len(r.stack) == 0 && !r.isMaster {
		if i := sort.Search(len(regions), func(i int) bool { return regions[i].To >= e.Time }); i < len(regions) && regions[i].From <= e.Time {
			base = regions[i].Site
		}
	}
	line, _ := valueOf(record, e.Type+extrae.ToLine)
	r.stack = append(r.stack, visit{e.Type, r.sites.ofFunction(base, e.Type, e.Value, line), e.Time})
	r.instrumented = r.instrumented || e.Type == extrae.UserFunction
	r.step(e.Time, r.call < 0)
}

func (r *reader) leave(e *trace.Event) {
	for i, v := range slices.Backward(r.stack) {
		if v.eventType != e.Type {
			continue
		}
		r.gaps.NeverLeft += len(r.stack) - 1 - i
		r.stack = r.stack[:i]
		if e.Type == extrae.RegionFunction && !slices.ContainsFunc(r.stack, func(v visit) bool { return v.eventType == e.Type }) {
			r.Shares = append(r.Shares, Span{v.since, e.Time})
		}
		r.step(e.Time, false)
		return
	}
}

// sample lets a stack stand for the part of its step that is nearer to it than to another.
func (r *reader) sample(time int64, record []trace.Event) {
	// Extrae may leave a master in the state of its last fork.
	if a := r.doing.Activity; a != Computing && (a != Scheduling || !r.isMaster || r.regions > 0) {
		return
	}
	last := r.steps[len(r.steps)-1]
	s := Step{Time: last.Time, Site: r.sites.ofSample(r.site(), record), Activity: last.Activity}
	if r.sampledAt != 0 {
		s.Time = r.sampledAt + (time-r.sampledAt)/2
	}
	if r.sampledAt = time; s.Site != last.Site {
		r.push(s)
	}
}

func (r *reader) applyOpenMP(e *trace.Event) {
	isLock := e.Type == extrae.NamedLock || e.Type == extrae.UnnamedLock
	switch {
	case e.Type == extrae.Region:
		r.applyRegion(e)
	case isLock && e.Value == extrae.LockAsked:
		r.lock = e.Time + 1
	case isLock && e.Value == extrae.LockHeld && r.lock != 0:
		r.Locks, r.lock = append(r.Locks, Span{r.lock - 1, e.Time}), 0
	case isLock && e.Value == extrae.LockReleased:
		r.Unlocks = append(r.Unlocks, e.Time)
	case isLock:
	case e.Value != 0 && (e.Type == extrae.Barrier || e.Value == extrae.JoinWithWait):
		r.barrier = e.Time + 1
	case e.Value == 0 && r.barrier != 0:
		r.Barriers, r.barrier = append(r.Barriers, Span{r.barrier - 1, e.Time}), 0
	}
}

func (r *reader) applyRegion(e *trace.Event) {
	switch {
	case !r.isMaster:
	case e.Value != 0:
		if r.regions++; r.regions == 1 {
			r.team.Regions = append(r.team.Regions, Region{Span{e.Time, r.run.End}, r.site()})
		}
	case r.regions > 0:
		if r.regions--; r.regions == 0 {
			r.team.Regions[len(r.team.Regions)-1].To = e.Time
		}
	}
}

// finish ends what is still open: a call with the trace, as the thread may be
// stuck in it, and functions with the thread's last activity.
func (r *reader) finish() {
	r.advance(math.MaxInt64)
	end := r.run.End
	if r.call >= 0 {
		r.calls[r.call].Exit, r.calls[r.call].Open = end, true
		r.gaps.OpenCalls++
	} else if r.state == Absent && len(r.steps) > 0 {
		end = r.steps[len(r.steps)-1].Time
	}
	r.gaps.NeverLeft += len(r.stack)
	r.stack, r.call, r.state = nil, -1, Absent
	r.step(end, false)
	if len(r.changes) == 0 {
		r.assumeComputing()
	}
	if !r.instrumented {
		r.placeComputation()
	}
	r.Steps, r.Calls = slices.Clone(r.steps), slices.Clone(r.calls)
}

// assumeComputing serves a thread that has events and no states.
func (r *reader) assumeComputing() {
	for i := range max(0, len(r.steps)-1) {
		if s := &r.steps[i]; !s.Activity.IsMPI() {
			s.Activity, r.gaps.NoStates = Computing, true
		}
	}
}

// placeComputation puts what lies between two calls, and has no function, in
// the innermost function that made both.
func (r *reader) placeComputation() {
	for i := 1; i+1 < len(r.steps); i++ {
		before, s, after := &r.steps[i-1], &r.steps[i], &r.steps[i+1]
		if s.Site == 0 && s.Activity == Computing && before.Activity.IsMPI() && after.Activity.IsMPI() {
			s.Site = r.sites.between(before.Site, after.Site)
			r.gaps.Placed = r.gaps.Placed || s.Site != 0
		}
	}
}
