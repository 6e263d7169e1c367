package waits

import (
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// remembered is how many late senders a later message can show to be in the wrong order.
const remembered = 100

// lateSenders charges each call that completes receives once, for its latest sender.
func (a *Analysis) lateSenders(thread int) {
	type suspect struct {
		wait int
		sent int64
	}
	var suspects []suspect
	for messages := a.Threads[thread].Received; len(messages) > 0; {
		done, latest := messages[0].Done, messages[0].Sender
		earliest := a.Call(latest).Enter
		for ; len(messages) > 0 && messages[0].Done == done; messages = messages[1:] {
			sent := a.Call(messages[0].Sender).Enter
			if earliest = min(earliest, sent); sent > a.Call(latest).Enter {
				latest = messages[0].Sender
			}
		}
		// Their send times rise, since each ended its wait.
		for n := len(suspects) - 1; n >= 0 && suspects[n].sent > earliest; n-- {
			if w := suspects[n].wait; len(a.Waits[thread])-w <= remembered {
				a.Waits[thread][w].Pattern = run.WrongOrder
			}
			suspects = suspects[:n]
		}
		if op, n := a.Threads[thread].Calls[done].Op, len(a.Waits[thread]); op == run.Receive || op == run.SendReceive {
			if a.inCall(run.LateSender, run.Ref{Thread: int32(thread), Call: done}, latest); len(a.Waits[thread]) > n {
				suspects = append(suspects, suspect{n, a.Call(latest).Enter})
			}
		}
	}
}

// lateReceivers knows only blocking sends: no record ties the others to the call that completes them.
func (a *Analysis) lateReceivers(thread int) {
	t := &a.Threads[thread]
	for i := range t.Calls {
		if c := &t.Calls[i]; (c.Op == run.Send || c.Op == run.SyncSend) && c.Link >= 0 {
			if post := t.Posts[c.Link].Ref; a.Call(post).Enter < c.Exit {
				a.inCall(run.LateReceiver, run.Ref{Thread: int32(thread), Call: int32(i)}, post)
			}
		}
	}
}

func (a *Analysis) inCollective(c *run.Collective) {
	if !a.IsWhole(c) || !a.MovesData(c) {
		return
	}
	switch c.Op {
	case run.Barrier:
		a.forAll(run.WaitAtBarrier, c.Calls, a.last(c.Calls, 0))
	case run.Finalize:
		a.forAll(run.WaitAtFinalize, c.Calls, a.last(c.Calls, 0))
	case run.AllToAll:
		last := a.last(c.Calls, 0)
		if slices.ContainsFunc(c.Calls, func(ref run.Ref) bool { return a.Call(ref).Exit <= a.Call(last).Enter }) {
			last = a.last(c.Calls, run.Sends) // some did not need to wait for all
		}
		a.forAll(run.WaitAtNxN, c.Calls, last)
	case run.OneToAll, run.AllToOne:
		a.inRooted(c)
	case run.Scan:
		last := c.Calls[0]
		for _, ref := range c.Calls {
			last = a.last([]run.Ref{last, ref}, run.Sends)
			a.inCall(run.EarlyScan, ref, last)
		}
	}
}

func (a *Analysis) inRooted(c *run.Collective) {
	root, known := a.Root(c)
	switch {
	case !known:
		a.Gaps.NoRoot++
	case c.Op == run.AllToOne:
		a.inCall(run.EarlyReduce, root, a.last(c.Calls, run.Sends))
	default:
		for _, ref := range c.Calls {
			if a.Call(ref).Role&run.Receives != 0 {
				a.inCall(run.LateBroadcast, ref, root)
			}
		}
	}
}

func (a *Analysis) forAll(p run.Pattern, calls []run.Ref, awaited run.Ref) {
	for _, ref := range calls {
		a.inCall(p, ref, awaited)
	}
}

// last returns the latest to be entered of the calls that have a role. If none
// has, it returns the earliest of all, for which nobody waits.
func (a *Analysis) last(calls []run.Ref, role run.Role) run.Ref {
	last, found := calls[0], false
	for _, ref := range calls {
		switch c := a.Call(ref); {
		case c.Role&role == role && (!found || c.Enter > a.Call(last).Enter):
			last, found = ref, true
		case !found && c.Enter < a.Call(last).Enter:
			last = ref
		}
	}
	return last
}
