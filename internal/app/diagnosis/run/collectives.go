package run

import (
	"iter"
	"math"
	"slices"
	"sort"
)

// A Group is the tasks of a communicator.
type Group struct {
	Tasks []int       // in its rank order
	ranks map[int]int // by task
}

func newGroup(tasks []int) Group {
	g := Group{Tasks: tasks, ranks: make(map[int]int, len(tasks))}
	for rank, task := range tasks {
		g.ranks[task] = rank
	}
	return g
}

// A Collective is one operation of MPI, or one barrier of an OpenMP team.
type Collective struct {
	// Calls has those of the members, in the order of their entry. It lacks the
	// members that never came, if the trace ends before they do.
	Calls []Ref
	Group int32 // None for a team, and if it is inferred
	Op    Op
	// Inferred is set if only their times tie the calls together.
	Inferred bool
}

// IsWhole reports whether the trace has every member's call.
func (r *Run) IsWhole(c *Collective) bool {
	return c.Group == None || len(c.Calls) == len(r.Groups[c.Group].Tasks)
}

// Includes reports whether a thread's task is known to take part in a collective.
func (r *Run) Includes(c *Collective, thread int) bool {
	task := r.Threads[thread].Task
	if c.Group == None {
		return !c.Inferred && r.Threads[c.Calls[0].Thread].Task == task
	}
	_, isMember := r.Groups[c.Group].ranks[task]
	return isMember
}

// Meets reports whether all members were certainly in the collective at once.
// One of no bytes may return without waiting.
func (r *Run) Meets(c *Collective) bool {
	if c.Inferred || !r.IsWhole(c) || !r.Call(c.Calls[0]).synchronizes() {
		return false
	}
	return c.Op != AllToAll || !slices.ContainsFunc(c.Calls, func(ref Ref) bool { return r.Call(ref).Part&(Sends|Receives) == 0 })
}

// violationIn returns by how much a member leaves before another enters, or 0.
func (r *Run) violationIn(c *Collective) int64 {
	lastEntry := int64(0)
	firstExit := int64(math.MaxInt64)
	for _, ref := range c.Calls {
		lastEntry = max(lastEntry, r.Call(ref).Enter)
		firstExit = min(firstExit, r.Call(ref).Exit)
	}
	return max(0, lastEntry-firstExit)
}

// attachCollectives tells each call its collective, once all have been matched.
func (r *Run) attachCollectives() {
	for i := range r.Collectives {
		c := &r.Collectives[i]
		r.sortByEntry(c.Calls)
		if !r.IsWhole(c) {
			r.Gaps.CutCollectives++
		}
		// A task runtime's trace may have the workers of all ranks in one task.
		isExplained := r.IsWhole(c) && (len(c.Calls) > 1 || !c.Inferred && !r.TaskRuntime)
		for _, ref := range c.Calls {
			call := r.Call(ref)
			call.Collective = int32(i)
			call.explained = isExplained
		}
		if r.IsWhole(c) && r.Call(c.Calls[0]).Part&NonBlocking != 0 {
			r.linkRequests(c)
		}
	}
}

// linkRequests gives the needs of a non-blocking collective to the calls that complete it.
func (r *Run) linkRequests(c *Collective) {
	last := c.Calls[len(c.Calls)-1]
	root, hasRoot := r.Root(c)
	for _, ref := range c.Calls {
		t := &r.Threads[ref.Thread]
		awaited := ref // Without a known need, the next wait completes the request.
		switch {
		case c.Op.Synchronizes(), c.Op == AllToOne && hasRoot && ref == root:
			awaited = last
		case c.Op == OneToAll && hasRoot:
			awaited = root
		}
		completion := t.completionOf(ref.Call, r.Call(awaited).Enter)
		if completion == None {
			continue
		}
		if c.Op == Uneven || c.Op == Neighbours || c.Op == Scan {
			awaited = c.Calls[max(0, r.lastToEnter(c.Calls, t.Calls[completion].deadline()))]
		}
		t.Calls[completion].explained = true
		t.Needs = append(t.Needs, Need{Time: r.Call(awaited).Enter, From: awaited, Call: completion, Pattern: c.Op.Pattern(), Inherent: true})
	}
}

// lastToEnter returns the position of the last of some calls, sorted by their entry, that is entered by a time.
func (r *Run) lastToEnter(calls []Ref, time int64) int {
	return sort.Search(len(calls), func(i int) bool { return r.Call(calls[i]).Enter > time }) - 1
}

// Root returns the root's call in a collective that has one. That is the only
// member that sends to the others, or receives from them. Only failing that is
// it the marked one, as Extrae marks the wrong rank in a smaller communicator.
func (r *Run) Root(c *Collective) (root Ref, known bool) {
	if c.Inferred || c.Op != OneToAll && c.Op != AllToOne {
		return Ref{}, false
	}
	alone := Sends
	if c.Op == AllToOne {
		alone = Receives
	}
	for _, part := range []Part{alone, MarkedAsRoot} {
		found := 0
		for _, ref := range c.Calls {
			if r.Call(ref).Part&part != 0 {
				root = ref
				found++
			}
		}
		if found == 1 {
			return root, true
		}
	}
	return Ref{}, false
}

// A Hold says that one member of a collective waits until another enters it.
type Hold struct {
	Waiter, Awaited Ref
	Pattern         Pattern
}

// Holds yields whom each member of a blocking collective waits for. A member
// may have two holds, of which the second begins where the first ends.
func (r *Run) Holds(c *Collective) iter.Seq[Hold] {
	return func(yield func(Hold) bool) {
		if !r.IsWhole(c) || c.Op.Pattern() == NoWait || r.Call(c.Calls[0]).Part&NonBlocking != 0 {
			return
		}
		required := r.required(c)
		for _, ref := range c.Calls {
			pattern := c.Op.Pattern()
			if required != nil {
				if awaited, isHeld := required(ref); isHeld && !yield(Hold{Waiter: ref, Awaited: awaited, Pattern: pattern}) {
					return
				}
				pattern = LateMember
			}
			if awaited, isHeld := r.releaserOf(c, ref); isHeld && !yield(Hold{Waiter: ref, Awaited: awaited, Pattern: pattern}) {
				return
			}
		}
	}
}

// required returns the rule by which the definition of a collective makes one
// member wait for another, or nil if the trace does not tell.
func (r *Run) required(c *Collective) func(member Ref) (awaited Ref, isHeld bool) {
	last := c.Calls[len(c.Calls)-1]
	root, hasRoot := r.Root(c)
	switch {
	case r.Meets(c) || c.Op == Finalize:
		return func(Ref) (Ref, bool) { return last, true }
	case c.Op == OneToAll && hasRoot:
		return func(Ref) (Ref, bool) { return root, true }
	case c.Op == AllToOne && hasRoot:
		return func(member Ref) (Ref, bool) {
			awaited := c.Calls[r.lastToEnter(c.Calls, r.Call(root).deadline())]
			return awaited, member == root
		}
	case c.Op == Scan && !c.Inferred:
		latest := r.latestOfLowerRanks(c)
		return func(member Ref) (Ref, bool) { return latest[member], true }
	case c.Op == OneToAll || c.Op == AllToOne:
		return func(Ref) (Ref, bool) { return Ref{}, false }
	}
	return nil
}

// latestOfLowerRanks returns for each member the last to enter of the ranks up to its own.
func (r *Run) latestOfLowerRanks(c *Collective) map[Ref]Ref {
	ranks := r.Groups[c.Group].ranks
	inRankOrder := slices.SortedFunc(slices.Values(c.Calls), func(a, b Ref) int {
		return ranks[r.Threads[a.Thread].Task] - ranks[r.Threads[b.Thread].Task]
	})
	latest := map[Ref]Ref{}
	last := inRankOrder[0]
	for _, ref := range inRankOrder {
		if r.Call(ref).Enter > r.Call(last).Enter {
			last = ref
		}
		latest[ref] = last
	}
	return latest
}

// releaserOf returns the last member to enter before one leaves, if the times
// show that it was waited for: it did not leave much later than that other did.
func (r *Run) releaserOf(c *Collective, member Ref) (releaser Ref, isHeld bool) {
	call := r.Call(member)
	releaser = c.Calls[r.lastToEnter(c.Calls, call.deadline())]
	late := r.Call(releaser)
	waited := late.Enter - call.Enter
	rest := call.Exit - late.Enter
	return releaser, waited > 0 && rest <= max(waited, 2*late.Span().Duration())
}
