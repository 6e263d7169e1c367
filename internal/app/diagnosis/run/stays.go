package run

import (
	"cmp"
	"iter"

	"github.com/prvlens/prvlens/internal/base/store/paged"
)

// addStays adds to the recorded calls one for each stretch of an activity that may wait.
// It also adds each of the meetings, which take no time, unless a stretch of its kind ends there.
func (r *reader) addStays() {
	t := r.thread
	stays := r.stays()
	if stays.Len()+r.member.barriers.Len()+r.member.joins.Len() == 0 {
		return
	}
	calls := paged.NewBuilder[Call](r.run.Scratch)
	for c := range merged(t.Calls, stays, r.member.barriers, r.member.joins) {
		c.Collective = None
		switch last := calls.Last(); {
		case last == nil:
		case c.Enter < last.Exit && ops[c.Op].recorded:
			last.Exit = c.Enter // A recorded call that takes no time cuts a stretch short.
		case c.Enter < last.Exit:
			continue
		case c.Enter == c.Exit && !ops[c.Op].recorded && last.Op == c.Op && last.Exit == c.Exit:
			continue
		}
		calls.Add(c)
		t.ops |= 1 << c.Op
	}
	t.Calls = calls.List()
}

func (r *reader) stays() paged.List[Call] {
	t := r.thread
	stays := paged.NewBuilder[Call](r.draft)
	mayWait := false
	for a := range NumActivities {
		mayWait = mayWait || t.Does(a) && activities[a].stay != NoOp
	}
	if !mayWait {
		return stays.List()
	}
	for step, part := range t.During(t.Life()) {
		op := activities[step.Activity].stay
		switch last := stays.Last(); {
		case op == NoOp || part.Duration() == 0:
		case last != nil && last.Op == op && last.Exit == part.From:
			last.Exit = part.To
		default:
			stays.Add(Call{Enter: part.From, Exit: part.To, Site: step.Site, Op: op})
		}
	}
	return stays.List()
}

// merged yields the calls of some lists by their entry and then their exit. Of equal ones, the earlier list's comes first.
func merged(lists ...paged.List[Call]) iter.Seq[Call] {
	return func(yield func(Call) bool) {
		cursors := make([]paged.Cursor[Call], len(lists))
		for i, list := range lists {
			cursors[i] = list.From(0)
		}
		for {
			var first *Call
			var from int
			for i := range cursors {
				c := cursors[i].Peek()
				if c != nil && (first == nil || cmp.Or(cmp.Compare(c.Enter, first.Enter), cmp.Compare(c.Exit, first.Exit)) < 0) {
					first = c
					from = i
				}
			}
			if first == nil || !yield(*first) {
				return
			}
			cursors[from].Drop()
		}
	}
}
