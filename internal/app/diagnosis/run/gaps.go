package run

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/timeline"
)

// Gaps counts what a trace leaves unknown.
type Gaps struct {
	NeverLeft      int // functions
	OpenCalls      int
	LooseMessages  int // with an end that lies in no call
	CutCollectives int
	NoRoot         int // collectives

	// Violations counts the calls that end before one that they depend on
	// begins, and Skew is the most that they do so.
	Violations int
	Skew       int64

	NoStates bool // some thread has none
	Placed   bool // computation was placed by the callers around it
}

func (g *Gaps) add(other Gaps) {
	g.NeverLeft += other.NeverLeft
	g.OpenCalls += other.OpenCalls
	g.LooseMessages += other.LooseMessages
	g.Violations += other.Violations
	g.Skew = max(g.Skew, other.Skew)
	g.NoStates, g.Placed = g.NoStates || other.NoStates, g.Placed || other.Placed
}

func (g *Gaps) violation(early int64) {
	if early > 0 {
		g.Violations, g.Skew = g.Violations+1, max(g.Skew, early)
	}
}

func (r *Run) anyCall(test func(Call) bool) bool {
	return slices.ContainsFunc(r.Threads, func(t Thread) bool { return slices.ContainsFunc(t.Calls, test) })
}

// HasMPI reports whether the trace has calls to it.
func (r *Run) HasMPI() bool { return r.anyCall(func(Call) bool { return true }) }

// LacksMessages reports whether threads receive, and the trace does not say from whom.
func (r *Run) LacksMessages() bool {
	return !slices.ContainsFunc(r.Threads, func(t Thread) bool { return len(t.Received) > 0 }) &&
		r.anyCall(func(c Call) bool { return c.Op == Receive || c.Op == SendReceive })
}

func (r *Run) schedulingOutsideRegions() (time int64) {
	isScheduling := func(a Activity) bool { return a == Scheduling }
	for _, team := range r.Teams {
		master := &r.Threads[team.Master]
		time += master.Time(r.Whole(), isScheduling)
		for _, region := range team.Regions {
			time -= master.Time(region.Span, isScheduling)
		}
	}
	return time
}

// Notes says what cannot be known of the run, and what follows from that.
func (r *Run) Notes() (notes []string) {
	g := &r.Gaps
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	count := func(n int, what string) string {
		return humanize.Comma(int64(n)) + " " + english.PluralWord(n, what, "")
	}
	has := func(types ...uint32) bool {
		return slices.ContainsFunc(types, func(t uint32) bool { return slices.Contains(r.EventTypes, t) })
	}
	hasMPI, clock := r.HasMPI(), timeline.Clock{Unit: r.Unit}
	note(!hasMPI, "The trace has no MPI calls, so waiting between processes, serialisation and transfer are unknown.")
	note(r.LacksMessages(), "The trace has no messages between its calls, so late senders and receivers, serialisation and transfer are unknown.")
	note(hasMPI && g.LooseMessages > 0, "No call holds one end of %s; waiting for those is not counted.", count(g.LooseMessages, "message"))
	note(g.CutCollectives > 0, "Some members' calls are missing from %s; waiting in those is not counted.", count(g.CutCollectives, "collective"))
	note(g.NoRoot > 0, "The trace does not name the root of %s; waiting in those is not counted.", count(g.NoRoot, "collective"))
	note(g.Violations > 0, "The clocks are out of step by up to %s, as effect comes before cause %s. Distrust shorter waits.",
		clock.Duration(g.Skew), count(g.Violations, "time"))
	note(g.OpenCalls > 0, "The trace ends with %s inside MPI. The moment at its end shows where.", count(g.OpenCalls, "thread"))
	note(g.NeverLeft > 0, "The exit is missing from %s of functions; each ends with its caller, or its thread.", count(g.NeverLeft, "visit"))
	stuck := r.schedulingOutsideRegions()
	note(stuck > r.End*int64(len(r.Teams))/100, "Masters spend %s in the state Scheduling and Fork/Join outside any region. "+
		"That is not useful time here, though the tracer may only have failed to end the state.", clock.Duration(stuck))
	note(g.NoStates, "Some threads have no states, so all their time outside MPI counts as computation.")
	note(hasMPI && !has(extrae.Caller), "The trace has no callers, so its MPI calls have no source lines.")
	note(g.Placed, "The trace has no user functions, so computation between two MPI calls is put in the innermost function that made both.")
	note(!has(extrae.Caller, extrae.Sample, extrae.UserFunction, extrae.RegionFunction, extrae.ThreadFunction, extrae.TaskFunction),
		"The trace names no functions, so all computation has one call path.")
	return notes
}
