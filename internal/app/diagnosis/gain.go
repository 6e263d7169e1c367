package diagnosis

import (
	"context"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/replay"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/trace"
)

// gain returns the share of the span that a replay saves without a loss, or nil if it cannot tell.
func (q *inquiry) gain(ctx context.Context, l *loss) (*float64, error) {
	change := replay.Change{Erased: map[int][]trace.Span{}}
	switch {
	case l.group == nil:
		q.eraseActivity(change.Erased, l.share)
	case l.group.pattern.IsOwnCause():
		change.Dropped = l.group.pattern
	case len(l.slow) == 0 || l.slow[0].Share == run.Unknown:
		return nil, nil
	case l.group.pattern == run.IdleThreads:
		q.shareSerialCode(change.Erased)
	default:
		q.eraseDelays(change.Erased, l)
	}
	length, err := replay.Without(ctx, q.Analysis.Analysis, q.span, change)
	if err != nil {
		return nil, err
	}
	if l.group != nil && l.isPairwise() {
		// Threads that take turns would each lose their work to the one before, so the replay needs this floor.
		useful := make([]int64, len(q.Judged))
		for i, thread := range q.Judged {
			useful[i] = q.account.timeOf(thread, run.Useful)
		}
		length = max(length, typical(useful))
	}
	gain := max(0, 1-float64(length)/float64(q.span.Duration()))
	if l.group != nil && q.isOfTasks(l) {
		// The replay keeps each task on its thread, while a runtime could give it to one that waits.
		gain = max(gain, l.time()/q.account.capacity)
	}
	return &gain, nil
}

// typical returns what all of some values would be without their imbalance: that
// of the majority if a few are large, and their mean if most are, as their work is then real.
func typical(values []int64) int64 {
	slices.Sort(values)
	var aboveLeast float64
	for _, value := range values {
		aboveLeast += float64(value - values[0])
	}
	mean := values[0] + int64(aboveLeast/float64(len(values)))
	return min(values[(len(values)-1)/2], mean)
}

func (q *inquiry) eraseActivity(erased map[int][]trace.Span, share run.Share) {
	for _, thread := range q.Judged {
		erased[thread] = q.Threads[thread].Stretches(q.span, func(step *run.Step) bool {
			return step.Wait == run.NoWait && step.Activity != run.Untraced && step.Share() == share
		})
	}
}

// shareSerialCode leaves each master only its own part of what it computes between regions.
func (q *inquiry) shareSerialCode(erased map[int][]trace.Span) {
	for _, team := range q.Teams {
		if len(team.Workers) == 0 {
			continue
		}
		threads := int64(1 + len(team.Workers))
		for _, w := range q.Within(team.Workers[0], q.span) {
			if w.Pattern != run.IdleThreads {
				continue
			}
			for _, serial := range q.Threads[team.Master].Stretches(w.Clip(q.span), func(step *run.Step) bool { return step.Activity.IsUseful() }) {
				serial.From += serial.Duration() / threads
				erased[team.Master] = append(erased[team.Master], serial)
			}
		}
	}
}

// eraseDelays lets the late threads come on time: in a collective with its typical
// member, and elsewhere with the thread that waits for them.
func (q *inquiry) eraseDelays(erased map[int][]trace.Span, l *loss) {
	isOfLoss := map[*slowPlace]bool{}
	for _, place := range l.slow {
		isOfLoss[place] = true
	}
	done := map[int32]bool{} // collectives
	for _, delay := range q.blame.delays {
		if !isOfLoss[delay.place] {
			continue
		}
		w := delay.wait
		call := q.Call(run.Ref{Thread: delay.thread, Call: w.Call})
		switch {
		case call.Collective == run.None || w.Pattern == run.LateBroadcast || w.Pattern == run.EarlyScan:
			end := min(w.To, q.span.To)
			erased[int(w.Cause)] = append(erased[int(w.Cause)], trace.Span{From: end - int64(delay.direct), To: end})
		case !done[call.Collective]:
			done[call.Collective] = true
			q.eraseLateness(erased, &q.Collectives[call.Collective])
		}
	}
}

func (q *inquiry) eraseLateness(erased map[int][]trace.Span, c *run.Collective) {
	entries := make([]int64, len(c.Calls))
	for i, ref := range c.Calls {
		entries[i] = q.Call(ref).Enter
	}
	onTime := typical(entries)
	for _, ref := range c.Calls {
		if entry := q.Call(ref).Enter; entry > onTime {
			erased[int(ref.Thread)] = append(erased[int(ref.Thread)], trace.Span{From: onTime, To: entry})
		}
	}
}
