package diagnosis

import (
	"context"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/app/diagnosis/efficiency"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/trace"
)

// Shares splits the time of all threads of the host. They sum to 1.
type Shares [run.NumShares]float64

// MarshalJSON writes them as an object, in their order.
func (s Shares) MarshalJSON() ([]byte, error) { return run.MarshalShares[run.Share](s[:]) }

// An account says what every thread does with every moment of a span.
type account struct {
	// capacity is the time of all threads, or of a task runtime's workers.
	capacity float64
	byShare  [run.NumShares]int64
	// These are parts of the shares of set-up, tracing and idle time.
	finalizeWait, untraced, parked int64

	entries [][]entry          // by thread; those of streams are in no share
	usages  []efficiency.Usage // of the threads that are judged
}

// An entry is the time that one thread spends at one place, without waiting.
type entry struct {
	run.Place
	time    int64
	visits  int
	longest trace.Span
	counts  run.Counts
}

// An accountQuestion asks for the account of a span.
type accountQuestion struct {
	span         trace.Span
	withCounters bool
}

// accountFor adds up the steps of a span.
var accountFor = workers.Declare("account", func(a *Analysis, ctx context.Context, q accountQuestion) (*account, error) {
	cores := len(a.Judged)
	if a.TaskRuntime {
		cores = efficiency.WorkersOf(a.Run).Count
	}
	var counters *run.Counters
	if q.withCounters {
		counters = a.Counters()
	}
	streams := slices.DeleteFunc(slices.Clone(a.Followers), func(thread int) bool { return a.Kind(thread) != trace.DeviceStream })
	threads := slices.Concat(a.Judged, streams)
	slices.Sort(threads) // Each share then has its part of both.
	tallies := sync.Pool{New: func() any { return run.NewTally[entry](a.Places()) }}
	ledgers, err := workers.Map(ctx, "threads", len(threads), func(ctx context.Context, i int) (ledger, error) {
		tally := tallies.Get().(*run.Tally[entry])
		defer tallies.Put(tally)
		return a.ledgerOf(ctx, tally, threads[i], q.span, counters)
	})
	if err != nil {
		return nil, err
	}
	all := &account{capacity: float64(cores) * float64(q.span.Duration()), entries: make([][]entry, len(a.Threads))}
	for i, thread := range threads {
		all.entries[thread] = ledgers[i].entries
	}
	for _, thread := range a.Judged {
		i, _ := slices.BinarySearch(threads, thread)
		all.add(&ledgers[i].sums)
		all.usages = append(all.usages, ledgers[i].usage)
	}
	return all, nil
})

// A ledger is one thread's part of an account.
type ledger struct {
	sums    account
	entries []entry
	usage   efficiency.Usage
}

// ledgerOf adds up the steps of a thread. counters may be nil.
func (a *Analysis) ledgerOf(ctx context.Context, tally *run.Tally[entry], thread int, s trace.Span, counters *run.Counters) (l ledger, err error) {
	tally.Reset()
	l.sums, l.usage = a.addSteps(tally, thread, s)
	if counters != nil && a.Kind(thread) != trace.DeviceStream {
		err = counters.Spread(ctx, thread, s, func(step *run.Step, _ trace.Span, counts run.Counts) {
			tally.At(run.Place{Site: step.Site, Share: run.Useful}.Key()).counts.Add(counts)
			l.usage.Counts.Add(counts)
		})
	}
	l.entries = entriesOf(tally)
	return l, err
}

func entriesOf(tally *run.Tally[entry]) []entry {
	entries := slices.Clone(tally.Values)
	for i := range entries {
		entries[i].Place = run.PlaceOf(tally.Keys[i])
	}
	return entries
}

// addSteps tallies those of a thread, and returns their sums.
func (a *Analysis) addSteps(tally *run.Tally[entry], thread int, s trace.Span) (own account, usage efficiency.Usage) {
	afterCall := true
	var lastRegion run.RegionID
	for step, part := range a.Effective(thread, s) {
		usage.Add(step, part.Duration())
		share := step.Share()
		own.byShare[share] += part.Duration()
		switch {
		case step.Wait == run.WaitAtFinalize:
			own.finalizeWait += part.Duration()
		case step.Wait == run.IdleThreads:
			own.parked += part.Duration()
		case step.Activity == run.Untraced:
			own.untraced += part.Duration()
		}

		region := a.Sites[step.Site].Region
		beginsVisit := step.Enters && step.Time >= s.From && !step.Activity.Communicates() && step.Activity != run.UsingDevice
		if share == run.Useful && a.Regions[region].Kind == run.BetweenCalls {
			beginsVisit = afterCall || region != lastRegion
			lastRegion = region
			afterCall = false
		}
		afterCall = afterCall || step.Activity.IsMPI() || step.Activity == run.UsingDevice
		if beginsVisit {
			tally.At(run.Place{Site: step.Site, Share: run.Useful}.Key()).visits++
		}
		if step.Wait == run.NoWait && step.Activity != run.Absent {
			e := tally.At(run.Place{Site: step.Site, Share: share}.Key())
			e.time += part.Duration()
			if part.Duration() > e.longest.Duration() {
				e.longest = part
			}
		}
	}
	return own, usage
}

func (c *account) add(other *account) {
	for share, time := range other.byShare {
		c.byShare[share] += time
	}
	c.finalizeWait += other.finalizeWait
	c.untraced += other.untraced
	c.parked += other.parked
}

// shares gives to idle time all that no step has, such as the time before a thread starts.
func (c *account) shares() Shares {
	var shares Shares
	if c.capacity == 0 {
		shares[run.Unknown] = 1
		return shares
	}
	busy := c.busy()
	capacity := max(c.capacity, busy)
	for share, time := range c.byShare {
		shares[share] = float64(time) / capacity
	}
	shares[run.Idle] = (capacity - busy) / capacity
	return shares
}

// busy returns all time but that of idle threads.
func (c *account) busy() float64 {
	var busy float64
	for share, time := range c.byShare {
		if run.Share(share) != run.Idle {
			busy += float64(time)
		}
	}
	return busy
}

// ofBusyTime returns the share of that which some time is.
func (c *account) ofBusyTime(time int64) float64 { return float64(time) / max(1, c.busy()) }

// timeOf returns one thread's time of a share, without its waits.
func (c *account) timeOf(thread int, share run.Share) int64 {
	var time int64
	for _, e := range c.entries[thread] {
		if e.Share == share {
			time += e.time
		}
	}
	return time
}
