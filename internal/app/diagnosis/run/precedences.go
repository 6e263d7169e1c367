package run

import (
	"context"
	"iter"
	"sync"

	"github.com/prvlens/prvlens/semantic"
)

// violations sums up by how much effects come before their causes.
type violations struct {
	count        int
	total, worst int64
}

func (f *clockFit) corrected(m moment) int64 {
	clock := f.clocks[f.clockOf[m.thread]]
	if clock == (Clock{}) {
		return m.time
	}
	return clock.Corrected(m.time)
}

// eachPart calls job, on all cores, with the precedences that matter with the clocks
// as they are: those of each list of collectives, and those of each thread's messages.
func (f *clockFit) eachPart(ctx context.Context, job func(iter.Seq[precedence])) error {
	matched := f.run.matched
	return semantic.EachRow(ctx, len(matched)+len(f.run.Threads), func(_ context.Context, i int) error {
		if i < len(matched) {
			job(f.ofCollectives(matched[i]))
		} else {
			job(f.ofMessages(i - len(matched)))
		}
		return nil
	})
}

func (f *clockFit) ofMessages(thread int) iter.Seq[precedence] {
	return func(yield func(precedence) bool) {
		t := &f.run.Threads[thread]
		for _, need := range t.Needs.All() {
			if !need.IsMessage && (need.Pattern != LateReceiver || !t.makes(SyncSend)) {
				continue
			}
			call := t.Calls.At(int(need.Call))
			p := precedence{cause: moment{time: need.Time, thread: int(need.From)}, effect: moment{time: call.Exit, thread: thread}}
			if (need.IsMessage || call.Op == SyncSend) && !yield(p) {
				return
			}
		}
	}
}

func (f *clockFit) ofCollectives(collectives Collectives) iter.Seq[precedence] {
	entry := func(m *Member) moment { return moment{time: m.Enter, thread: int(m.Thread)} }
	return func(yield func(precedence) bool) {
		for _, c := range collectives.All() {
			if c.Group == None || !f.run.Meets(c) {
				continue
			}
			last := entry(&c.Calls[0])
			for i := range c.Calls {
				if f.corrected(entry(&c.Calls[i])) > f.corrected(last) {
					last = entry(&c.Calls[i])
				}
			}
			for i := range c.Calls {
				if !yield(precedence{cause: last, effect: moment{time: c.Calls[i].Exit, thread: int(c.Calls[i].Thread)}}) {
					return
				}
			}
		}
	}
}

func (f *clockFit) violations(ctx context.Context, counts func(p precedence) bool) (violations, error) {
	var mu sync.Mutex
	var all violations
	err := f.eachPart(ctx, func(part iter.Seq[precedence]) {
		var v violations
		for p := range part {
			if early := f.corrected(p.cause) - f.corrected(p.effect); early > 0 && counts(p) {
				v = violations{count: v.count + 1, total: v.total + early, worst: max(v.worst, early)}
			}
		}
		mu.Lock()
		defer mu.Unlock()
		all = violations{count: all.count + v.count, total: all.total + v.total, worst: max(all.worst, v.worst)}
	})
	return all, err
}

func anyPrecedence(precedence) bool { return true }

// A bound is the least by which one clock must be moved more than another, in one part of the run.
type bound struct{ cause, effect, window int }

type bounds map[bound]int64

func (b bounds) tighten(key bound, early int64) {
	if known, found := b[key]; !found || early > known {
		b[key] = early
	}
}

// bounds returns the tightest ones, with the clocks as they are.
func (f *clockFit) bounds(ctx context.Context) (bounds, error) {
	var mu sync.Mutex
	all := bounds{}
	err := f.eachPart(ctx, func(part iter.Seq[precedence]) {
		some := bounds{}
		for p := range part {
			key := bound{cause: f.clockOf[p.cause.thread], effect: f.clockOf[p.effect.thread]}
			key.window = int(float64(p.effect.time) / float64(f.run.End+1) * clockWindows)
			if key.cause != key.effect {
				some.tighten(key, f.corrected(p.cause)-f.corrected(p.effect))
			}
		}
		mu.Lock()
		defer mu.Unlock()
		for key, early := range some {
			all.tighten(key, early)
		}
	})
	return all, err
}
