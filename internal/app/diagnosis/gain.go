package diagnosis

import (
	"context"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/replay"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// replay finds the gain of each loss. It returns the length of the span on an
// ideal network if that is wanted, or else nil.
func (q *inquiry) replay(ctx context.Context, losses []*loss, wantsIdeal bool) (ideal *float64, _ error) {
	changes := make([]replay.Change, len(losses))
	isKnown := make([]bool, len(losses))
	err := semantic.EachRow(ctx, len(losses), func(ctx context.Context, i int) (err error) {
		changes[i], isKnown[i], err = q.changeFor(ctx, losses[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	var replayed []*loss
	var wanted []replay.Change
	for i, l := range losses {
		if isKnown[i] {
			replayed = append(replayed, l)
			wanted = append(wanted, changes[i])
		}
	}
	if wantsIdeal {
		wanted = append(wanted, replay.Change{IdealNetwork: true})
	}
	lengths, err := replay.Lengths(ctx, q.Analysis.Analysis, q.span, wanted...)
	if err != nil {
		return nil, err
	}
	for i, l := range replayed {
		l.gain = new(q.gain(l, lengths[i]))
	}
	if wantsIdeal {
		ideal = new(float64(lengths[len(replayed)]))
	}
	return ideal, nil
}

// changeFor returns the change that takes a loss out of a replay, if the trace tells what that is.
func (q *inquiry) changeFor(ctx context.Context, l *loss) (_ replay.Change, isKnown bool, err error) {
	change := replay.Change{Erased: replay.NewErased(q.scratch, len(q.Threads))}
	switch {
	case q.TaskRuntime:
		return change, false, nil
	case l.onDevice != nil:
		change.Erased = l.onDevice.Erased
	case l.group == nil:
		err = q.eraseActivity(ctx, change.Erased, l.share)
	case l.group.pattern.IsOwnCause():
		change.Dropped = l.group.pattern
	case len(l.slow) == 0 || l.slow[0].Share == run.Unknown:
		return change, false, nil
	case l.group.pattern == run.IdleThreads:
		q.shareSerialCode(change.Erased)
	default:
		q.eraseDelays(change.Erased, l)
	}
	return change, true, err
}

// gain returns the share of the span that is saved without a loss, given the length of that replay.
func (q *inquiry) gain(l *loss, length int64) float64 {
	if l.group != nil && l.isPairwise() {
		// Threads that take turns would each lose their work to the one before, so the replay needs this floor.
		listeners := q.listeners()
		var useful []int64
		for _, thread := range q.Judged {
			if _, listens := slices.BinarySearch(listeners, thread); !listens {
				useful = append(useful, q.account.timeOf(thread, run.Useful))
			}
		}
		length = max(length, typical(useful))
	}
	if l.onDevice != nil && deviceFindings[l.deviceFinding].share.IsIdle() {
		// The trace does not show every order among streams, so the replay might overlap what cannot be.
		length = max(length, q.lostOnDevices.MostWork)
	}
	gain := max(0, 1-float64(length)/float64(q.span.Duration()))
	if l.group != nil && q.isOfTasks(l) {
		// The replay keeps each task on its thread, while a runtime could give it to one that waits.
		gain = max(gain, l.time()/q.account.capacity)
	}
	return gain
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

func (q *inquiry) eraseActivity(ctx context.Context, erased *replay.Erased, share run.Share) error {
	isOfLoss := func(step *run.Step) bool {
		return step.Wait == run.NoWait && step.Activity != run.Untraced && step.Share() == share
	}
	hosts := slices.DeleteFunc(q.Waiters(), func(thread int) bool { return q.Kind(thread) != trace.HostThread })
	return semantic.EachRow(ctx, len(hosts), func(_ context.Context, i int) error {
		thread := hosts[i]
		for stretch := range q.Threads[thread].Stretches(q.span, isOfLoss) {
			erased.Add(thread, stretch)
		}
		return nil
	})
}

// shareSerialCode leaves each master only its own part of what it computes between regions.
func (q *inquiry) shareSerialCode(erased *replay.Erased) {
	for _, team := range q.Teams {
		if len(team.Workers) == 0 {
			continue
		}
		threads := int64(1 + len(team.Workers))
		for _, w := range q.Within(team.Workers[0], q.span) {
			if w.Pattern != run.IdleThreads {
				continue
			}
			for serial := range q.Threads[team.Master].Stretches(w.Clip(q.span), func(step *run.Step) bool { return step.Activity.IsUseful() }) {
				serial.From += serial.Duration() / threads
				erased.Add(team.Master, serial)
			}
		}
	}
}

// eraseDelays lets the late threads come on time: in a collective with its typical
// member, and elsewhere with the thread that waits for them.
func (q *inquiry) eraseDelays(erased *replay.Erased, l *loss) {
	isOfLoss := make([]bool, len(q.blame.slow))
	for _, place := range l.slow {
		isOfLoss[place.number] = true
	}
	hasLateMembers := make([]bool, q.Collectives.Len())
	for _, delay := range q.blame.delays.All() {
		switch {
		case !isOfLoss[delay.place]:
		case delay.collective == run.None:
			end := min(delay.end, q.span.To)
			q.eraseChain(erased, int(delay.cause), trace.Span{From: end - int64(delay.direct), To: end})
		default:
			hasLateMembers[delay.collective] = true
		}
	}
	var c run.Collective
	for position, isLate := range hasLateMembers {
		if isLate {
			q.Collectives.Load(int32(position), &c)
			q.eraseLateness(erased, &c)
		}
	}
}

func (q *inquiry) eraseLateness(erased *replay.Erased, c *run.Collective) {
	entries := make([]int64, len(c.Calls))
	for i := range c.Calls {
		entries[i] = c.Calls[i].Enter
	}
	onTime := typical(entries)
	for i := range c.Calls {
		if m := &c.Calls[i]; m.Enter > onTime {
			q.eraseChain(erased, int(m.Thread), trace.Span{From: onTime, To: m.Enter})
		}
	}
}

// eraseChain erases what brings a thread to the end of a span, wherever in its rank that runs.
func (q *inquiry) eraseChain(erased *replay.Erased, thread int, s trace.Span) {
	for leg := range q.Chain(thread, s) {
		erased.Add(leg.Thread, leg.Span)
	}
}
