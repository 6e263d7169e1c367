package inspect

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/live/pending"
	"github.com/prvlens/prvlens/internal/app/live/snapshot"
	"github.com/prvlens/prvlens/internal/app/live/stack"
)

// A Report says where the ranks of a job are.
type Report struct {
	Program string `json:"program"`
	// Size is the number of ranks that the job has, whether they were found or not.
	Size      int       `json:"size"`
	Processes []Process `json:"processes"`
	Looks     int       `json:"looks"`
	// Seconds is from the first look to the last. Pause bounds how long any thread was stopped at a time.
	Seconds float64 `json:"seconds"`
	Pause   float64 `json:"pause_seconds"`

	Verdict string `json:"verdict"`
	// Groups has the first threads at the last look, and Threads the program's other threads. Both begin with the rarest.
	Groups  []Group       `json:"groups"`
	Threads []ThreadGroup `json:"threads"`
	Unread  []Unread      `json:"unread"`
	// Recorded is nil unless the job runs under prvlens record.
	Recorded *pending.Result `json:"recorded"`
	Notes    []string        `json:"notes"`
}

// A Process is a rank that was found.
type Process struct {
	Rank int    `json:"rank"`
	Host string `json:"host"`
	PID  int    `json:"pid"`
}

// A Group is some ranks that have the same stack.
type Group struct {
	stack.Group
	// Still has those whose threads were all at the same place in every look. It is nil after a
	// single look, and for ranks that some looks could not read and the others found at one place.
	Still []int `json:"still"`
	// Running and Asleep have those of Still that are outside MPI, and were so at every look.
	Running []int `json:"running"`
	Asleep  []int `json:"asleep"`
	// Repeating has those that were in one MPI call at every look, while the variables of its callers kept changing.
	Repeating []int `json:"repeating"`
	// Within is the innermost function that the others were in at every look, if they share one.
	Within *string `json:"within"`
}

// A ThreadGroup is some threads, other than the first of their ranks, that have the same stack.
type ThreadGroup struct {
	stack.Group
	Count int `json:"count"`
}

// An Unread is some ranks whose stacks could not be read, for one reason.
type Unread struct {
	Ranks  []int  `json:"ranks"`
	Reason string `json:"reason"`
}

func newReport(job *liveJob, h *history, recorded *pending.Result) *Report {
	if recorded != nil {
		h.markMoved(recorded.Moved)
	}
	r := &Report{
		Program: job.Program, Size: job.Size, Looks: h.looks, Seconds: h.last.Sub(h.first).Seconds(), Pause: h.pause.Seconds(),
		Groups: h.groups(), Threads: h.threadGroups(), Unread: append([]Unread{}, h.problems()...), Recorded: recorded, Notes: []string{},
	}
	for _, rank := range slices.Sorted(maps.Keys(job.pids)) {
		r.Processes = append(r.Processes, Process{Rank: rank, Host: job.hosts[rank], PID: job.pids[rank]})
		r.Size = max(r.Size, rank+1)
	}
	r.noteMissingRanks(job)
	r.noteStates(h)
	if ranks := r.undecided(); r.Looks > 1 && len(ranks) > 0 {
		r.note("Some looks could not read %s, which the others found at one place.", stack.Who(ranks))
	}
	r.noteMissingLines()
	if job.Recording == "" && slices.ContainsFunc(r.Groups, func(g Group) bool { return g.Frames.InMPI() && len(g.Still) > 0 }) {
		r.note("To learn who waits for whom, run the job under 'prvlens record' and look again.")
	}
	return r
}

func (h *history) groups() []Group {
	decided, undecided := map[int]stack.Stack{}, map[int]stack.Stack{}
	for rank, r := range h.ranks {
		switch {
		case r.problem != "":
		case h.looks == 1, r.looks < h.looks && !r.hasMoved: // Too few looks have read it to tell that it stands still.
			undecided[rank] = r.threads[0]
		default:
			decided[rank] = r.threads[0]
		}
	}
	groups := []Group{}
	for _, merged := range stack.Merge(decided) {
		g := Group{Group: merged}
		h.addMotion(&g)
		groups = append(groups, g)
	}
	for _, merged := range stack.Merge(undecided) {
		groups = append(groups, Group{Group: merged})
	}
	// Among groups of one size, those that stand still are the ones to look at.
	slices.SortStableFunc(groups, func(a, b Group) int {
		if len(a.Ranks) == len(b.Ranks) {
			return len(b.Still) - len(a.Still)
		}
		return len(a.Ranks) - len(b.Ranks)
	})
	return groups
}

func (h *history) addMotion(g *Group) {
	g.Still = []int{}
	g.Running = []int{}
	g.Asleep = []int{}
	g.Repeating = []int{}
	shared := g.Frames
	for _, rank := range g.Ranks {
		switch r := h.ranks[rank]; {
		case r.looks < h.looks:
			shared = nil
		case r.hasMoved:
			shared = sharedFrames(shared, r.shared)
		case r.repeatsCall():
			g.Repeating = append(g.Repeating, rank)
		default:
			g.addStill(rank, r)
		}
	}
	// That a rank has stayed within main says nothing.
	if len(g.Still)+len(g.Repeating) < len(g.Ranks) && len(shared) > 1 {
		g.Within = &shared[0].Function
	}
}

func (g *Group) addStill(rank int, r *rankHistory) {
	g.Still = append(g.Still, rank)
	switch {
	case g.Frames.InMPI(): // Most MPIs spin as they wait, so that running tells nothing.
	case r.runningLooks == r.looks:
		g.Running = append(g.Running, rank)
	case r.runningLooks == 0 && r.state != snapshot.Stopped:
		g.Asleep = append(g.Asleep, rank)
	}
}

func (h *history) threadGroups() []ThreadGroup {
	groups := []ThreadGroup{}
	positions := map[string]int{}
	for _, rank := range slices.Sorted(maps.Keys(h.ranks)) {
		if h.ranks[rank].problem != "" {
			continue
		}
		for _, frames := range h.ranks[rank].threads[1:] {
			key := frames.Key()
			if _, isKnown := positions[key]; !isKnown {
				positions[key] = len(groups)
				groups = append(groups, ThreadGroup{Group: stack.Group{Frames: frames}})
			}
			g := &groups[positions[key]]
			g.Count++
			if len(g.Ranks) == 0 || g.Ranks[len(g.Ranks)-1] != rank {
				g.Ranks = append(g.Ranks, rank)
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b ThreadGroup) int { return a.Count - b.Count })
	return groups
}

// undecided returns the ranks of which the looks do not tell whether they have moved.
func (r *Report) undecided() (ranks []int) {
	for _, g := range r.Groups {
		if g.Still == nil {
			ranks = append(ranks, g.Ranks...)
		}
	}
	return ranks
}

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Report) noteMissingRanks(job *liveJob) {
	const maxSize = 1 << 22 // It comes from an environment.
	var missing []int
	for rank := range min(r.Size, maxSize) {
		if job.pids[rank] == 0 {
			missing = append(missing, rank)
		}
	}
	if len(missing) == 0 {
		return
	}
	reason := "ended, not yet started, or not a program of MPI"
	switch {
	case job.silentNodes > 0:
		reason = fmt.Sprintf("not found, and %s of the job did not answer", count(job.silentNodes, "node"))
	case job.Hidden != "":
		reason = "not found, and " + job.Hidden
	case job.isLocal && job.Slurm.Job != "":
		reason = fmt.Sprintf("not on this node; --job %s looks on all nodes", job.Slurm.Job)
	case job.isLocal:
		reason = "not on this node, or ended"
	}
	r.Unread = append(r.Unread, Unread{Ranks: missing, Reason: reason})
}

func (r *Report) noteStates(h *history) {
	inState := func(state snapshot.State) (ranks []int) {
		for rank, r := range h.ranks {
			if r.problem == "" && r.state == state {
				ranks = append(ranks, rank)
			}
		}
		return ranks
	}
	if ranks := inState(snapshot.Stopped); len(ranks) > 0 {
		r.note("A signal has stopped %s. SIGCONT lets a process go on.", stack.Who(ranks))
	}
	if ranks := inState(snapshot.Uninterruptible); len(ranks) > 0 {
		r.note("The kernel held %s in an uninterruptible wait at every look, as it does for a file system or a device.", stack.Who(ranks))
	}
}

func (r *Report) noteMissingLines() {
	hasLines := func(g Group) bool { return g.Frames.Site().File != "" }
	reachesProgram := func(g Group) bool { return !slices.Contains(g.Frames, stack.UnknownCallers) }
	switch {
	case len(r.Groups) > 0 && strings.HasPrefix(programName(r.Program), "python"):
		r.note("These are the frames of Python's interpreter. The script's own functions and lines are not read.")
	case slices.ContainsFunc(r.Groups, reachesProgram) && !slices.ContainsFunc(r.Groups, hasLines):
		r.note("%s has no source lines. Build it with -g, and do not strip it.", programName(r.Program))
	}
}

func programName(program string) string { return path.Base(program) }
