package run

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/base/duration"
	"github.com/prvlens/prvlens/internal/base/hardware"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// Gaps counts what a trace leaves unknown, and what was assumed in its place.
type Gaps struct {
	NeverLeft, NeverEntered int // functions
	OpenCalls               int
	Messages                int64 // with both ends in calls
	LooseMessages           int64 // with an end that lies in no call
	CutCollectives          int
	// These count the calls to collectives of other libraries than MPI that have found their partners, and that have not.
	MatchedCalls, UnmatchedCalls int64
	UntimedPolls                 int64
	Bystanders                   int // threads that only read counters

	// Violations counts the calls that end before one that they depend on
	// begins, and Skew is the most that they do so. Both are of the corrected clocks.
	Violations int
	Skew       int64
	// ClockShift is the most by which a time was corrected.
	ClockShift   int64
	ClocksByNode bool

	NoStates         bool // some thread has none
	BurstMode        bool
	Summed           bool // some thread has only totals for some time
	LoneReceives     bool // some call receives, and the trace does not say what
	InferredLaunches bool // some stream has work, and no links to its launches
	WrongGroups      bool // some communicator cannot have the members that it is said to
}

// add adds what reading a thread has found.
func (g *Gaps) add(thread Gaps) {
	g.NeverLeft += thread.NeverLeft
	g.NeverEntered += thread.NeverEntered
	g.OpenCalls += thread.OpenCalls
	g.UntimedPolls += thread.UntimedPolls
	g.NoStates = g.NoStates || thread.NoStates
	g.BurstMode = g.BurstMode || thread.BurstMode
	g.Summed = g.Summed || thread.Summed
	g.InferredLaunches = g.InferredLaunches || thread.InferredLaunches
}

func (r *Run) hasRole(roles ...trace.Role) bool {
	return slices.ContainsFunc(r.EventTypes, func(eventType uint32) bool { return slices.Contains(roles, r.Role(eventType)) })
}

// HasMPI reports whether the trace has calls to it, or their time.
func (r *Run) HasMPI() bool { return r.hasRole(trace.RoleMPICall) || r.Gaps.BurstMode }

// HasDevices reports whether the trace shows a GPU at work, or calls to one.
func (r *Run) HasDevices() bool {
	return r.hasRole(trace.RoleDeviceCall, trace.RoleKernel) || len(r.Devices) > 0
}

// LacksRanks reports whether a capture has only some ranks of its run.
func (r *Run) LacksRanks() bool {
	return r.IsCapture && max(r.WorldSize, r.RankLimit()) > r.Count(trace.Task)
}

// RanksPresent says how many those are, as in "2 of 128 ranks".
func (r *Run) RanksPresent() string {
	if r.WorldSize < r.RankLimit() {
		return fmt.Sprintf("%d of at least %d ranks", r.Count(trace.Task), r.RankLimit())
	}
	return fmt.Sprintf("%d of %d ranks", r.Count(trace.Task), r.WorldSize)
}

// LacksMessages reports whether threads receive, and the trace does not say from whom.
func (r *Run) LacksMessages() bool {
	return r.Gaps.Messages == 0 && r.Gaps.LoneReceives
}

// Notes says what cannot be known of the run, and what follows from that.
func (r *Run) Notes() []string {
	if producer.HasOnlySlices(&r.Objects) {
		return []string{}
	}
	g := &r.Gaps
	notes := append([]string{}, hardware.Cautions(r.Job)...)
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	hasMPI := r.HasMPI()
	clockOwner := "rank"
	if g.ClocksByNode {
		clockOwner = "node"
	}

	hasCollectives := g.MatchedCalls+g.UnmatchedCalls > 0
	note(!hasMPI && !hasCollectives && r.Count(trace.Task) > 1,
		"The trace has no MPI calls, so waiting between processes, serialisation and transfer are unknown.")
	note(r.LacksRanks(), "The capture has %s. Waiting for the others cannot be told from communication, and they may be later still.", r.RanksPresent())
	note(g.UnmatchedCalls > 0 && r.Count(trace.Task) > 1, "No partner was found for %s of the %s to collectives; waiting in those is not counted.",
		humanize.Comma(g.UnmatchedCalls), count(g.MatchedCalls+g.UnmatchedCalls, "call"))
	note(g.BurstMode, "Burst mode records no MPI calls. A rank is taken to wait for one that comes to MPI late and leaves with it; "+
		"the rest of its time in MPI, serialisation and transfer are unknown.")
	note(g.Summed, "Where ranks kept only totals, the trace has the time of each call path, but not who waited for whom.")
	note(r.LacksMessages(), "The trace has no messages between its calls, so late senders and receivers, serialisation and transfer are unknown.")
	note(g.LooseMessages > 0, "No call holds one end of %s; waiting for those is not counted.", count(g.LooseMessages, "message"))
	note(g.CutCollectives > 0 && !g.Summed, "Some members' calls are missing from %s; waiting in those is not counted.", count(g.CutCollectives, "collective"))
	note(g.WrongGroups, "Some communicator cannot have the members that the trace gives it, so collectives on the smaller ones are matched by their times.")
	note(g.UntimedPolls > 0, "The trace does not have the time of %s, which counts as computation.", count(g.UntimedPolls, "failed test"))
	note(g.ClockShift > 0, "The clocks were out of step. Each %s's was corrected, by up to %s.", clockOwner, duration.Format(g.ClockShift, r.Unit))
	note(g.Violations > 0, "The clocks are out of step by up to %s, as effect comes before cause %s. Distrust shorter waits.",
		duration.Format(g.Skew, r.Unit), count(g.Violations, "time"))
	note(g.OpenCalls > 0, "The trace ends with %s inside MPI. The moment at its end shows where.", count(g.OpenCalls, "thread"))
	note(g.NeverLeft > 0, "The exit is missing from %s of functions; each ends with its caller, or its thread.", count(g.NeverLeft, "visit"))
	note(g.NeverEntered > 0, "The entry is missing from %s of functions; their time goes to their callers.", count(g.NeverEntered, "visit"))
	note(g.Bystanders > 0, "Left out: %s of an application that makes no calls and never changes its state.", count(g.Bystanders, "thread"))
	note(len(r.Sites) >= maxSites, "The trace has over %s in its code. The time of the others counts for their callers, and has no lines or regions.",
		count(maxSites, "place"))
	note(r.HasDevices() && len(r.Devices) == 0, "The trace has calls to a GPU, but not what the GPU does.")
	note(r.WorldSize > 1 && len(r.Devices) > 0 && !hasMPI && !hasCollectives,
		"No kernel is known to communicate. If some do, match their names with the regular expression in PRVLENS_COMMUNICATION_KERNELS.")
	note(g.InferredLaunches, "The trace does not tie a GPU's work to its launch. Each is taken to come from the host's last call before it.")
	note(r.hasHelpers(), "Of each rank, the main thread is judged. While it seems to wait for another of its threads, what that one does counts as its own.")
	note(g.NoStates && !r.IsCapture, "Some threads have no states, so all their time outside calls counts as computation.")
	note(hasMPI && !r.TaskRuntime && !r.hasRole(trace.RoleCaller), "The trace has no callers, so its MPI calls have no source lines.")
	note(!hasMPI && !r.HasDevices() && !r.hasRole(trace.RoleSample, trace.RoleFunction, trace.RoleTask), "The trace names no functions, so all computation has one call path.")
	return notes
}

func count[N int | int64](n N, what string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(int(n), what, "")
}
