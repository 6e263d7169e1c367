package run

import (
	"iter"
	"slices"
	"sort"
)

// lastToEnter returns the last member that enters by a time, or else the first.
func (c *Collective) lastToEnter(time int64) *Member {
	if c.Last().Enter <= time {
		return c.Last()
	}
	return &c.Calls[max(0, sort.Search(len(c.Calls), func(i int) bool { return c.Calls[i].Enter > time })-1)]
}

// root returns the root's call in a collective that has one, or nil. That is the only
// member that sends to the others, or receives from them. Only failing that is
// it the marked one, as Extrae marks the wrong rank in a smaller communicator.
func (c *Collective) root() (root *Member) {
	if c.Inferred || c.Op != OneToAll && c.Op != AllToOne {
		return nil
	}
	alone := Sends
	if c.Op == AllToOne {
		alone = Receives
	}
	for _, part := range []Part{alone, MarkedAsRoot} {
		found := 0
		for i := range c.Calls {
			if c.Calls[i].Part&part != 0 {
				root = &c.Calls[i]
				found++
			}
		}
		if found == 1 {
			return root
		}
	}
	return nil
}

// A Hold says that one member of a collective waits until another enters it.
type Hold struct {
	Waiter, Awaited *Member
	Pattern         Pattern
}

// Holds yields whom each member of a blocking collective waits for. A member
// may have two holds, of which the second begins where the first ends.
func (r *Run) Holds(c *Collective) iter.Seq[Hold] {
	return func(yield func(Hold) bool) {
		if !r.IsWhole(c) || c.Op.Pattern() == NoWait || c.Calls[0].Part&NonBlocking != 0 {
			return
		}
		required := r.required(c)
		for i := range c.Calls {
			m := &c.Calls[i]
			pattern := c.Op.Pattern()
			var first *Member
			if required != nil {
				first = required(m)
				if first != nil && !yield(Hold{Waiter: m, Awaited: first, Pattern: pattern}) {
					return
				}
				pattern = LateMember
			}
			second := c.releaserOf(m)
			if second != nil && second != first && !yield(Hold{Waiter: m, Awaited: second, Pattern: pattern}) {
				return
			}
		}
	}
}

// required returns the rule by which the definition of a collective makes one
// member wait for another or for none. It returns nil if the trace does not tell.
func (r *Run) required(c *Collective) func(*Member) (awaited *Member) {
	root := c.root()
	switch {
	case r.Meets(c) || c.Op == Finalize:
		return func(*Member) *Member { return c.Last() }
	case c.Op == AllToOne && root != nil:
		return func(m *Member) *Member {
			if m != root {
				return nil
			}
			return c.lastToEnter(root.deadline())
		}
	case c.Op == Scan && !c.Inferred:
		latest := r.latestOfLowerRanks(c)
		return func(m *Member) *Member { return latest[m] }
	case c.Op == OneToAll || c.Op == AllToOne:
		return func(*Member) *Member { return root }
	}
	return nil
}

// latestOfLowerRanks returns for each member the last to enter of the ranks up to its own.
func (r *Run) latestOfLowerRanks(c *Collective) map[*Member]*Member {
	group := &r.Groups[c.Group]
	inRankOrder := make([]*Member, len(c.Calls))
	for i := range c.Calls {
		inRankOrder[i] = &c.Calls[i]
	}
	slices.SortFunc(inRankOrder, func(a, b *Member) int {
		return group.rankOf(r.Threads[a.Thread].Task) - group.rankOf(r.Threads[b.Thread].Task)
	})
	latest := map[*Member]*Member{}
	last := inRankOrder[0]
	for _, m := range inRankOrder {
		if m.Enter > last.Enter {
			last = m
		}
		latest[m] = last
	}
	return latest
}

// releaserOf returns the last member to enter before one leaves, if the times show
// that it was waited for: it did not leave much later than that other did. Else it returns nil.
func (c *Collective) releaserOf(m *Member) *Member {
	late := c.lastToEnter(m.deadline())
	waited := late.Enter - m.Enter
	rest := m.Exit - late.Enter
	if waited > 0 && rest <= max(waited, 2*late.Span().Duration()) {
		return late
	}
	return nil
}
