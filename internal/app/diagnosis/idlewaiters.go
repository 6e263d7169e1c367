package diagnosis

import (
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// Some threads are meant to wait for messages: a rank that hands out work, and a thread that
// listens beside the main one. The trace shows only that they have no work of their own.

// explainIdleWaiters says so if the threads that wait for messages may be meant to.
func (q *inquiry) explainIdleWaiters(f *Finding, waiters []int) {
	idle := q.idleThreads()
	who := capitalize(q.Who(waiters...))
	switch {
	case areAmong(waiters, q.listeners()):
		f.Why = fmt.Sprintf("%s hardly %s. A thread that only listens for messages is expected to wait.", who, q.verb(waiters, "compute"))
		f.brief = "on threads that hardly compute"
	case len(idle) == 1 && slices.Equal(waiters, idle) && len(q.Judged) > 2:
		f.Why += fmt.Sprintf(" %s hardly computes. If it only hands out work, its waiting is to be expected.", who)
	}
}

// idleThreads returns those that compute next to nothing, beside the busiest.
func (q *inquiry) idleThreads() []int {
	const nextToNothing = 0.05
	var most int64
	for _, thread := range q.Judged {
		most = max(most, q.account.timeOf(thread, run.Useful))
	}
	return slices.DeleteFunc(slices.Clone(q.Judged), func(thread int) bool {
		return float64(q.account.timeOf(thread, run.Useful)) >= nextToNothing*float64(most)
	})
}

// listeners returns the idle threads that are not the first of their rank, and spend most of their time in MPI.
func (q *inquiry) listeners() []int {
	return slices.DeleteFunc(q.idleThreads(), func(thread int) bool {
		return q.InRank(thread) == 0 || 2*q.Threads[thread].Time(q.span, run.Activity.IsMPI) < q.span.Duration()
	})
}

// areAmong reports whether there are some threads, and a sorted list has them all.
func areAmong(threads, sorted []int) bool {
	for _, thread := range threads {
		if _, found := slices.BinarySearch(sorted, thread); !found {
			return false
		}
	}
	return len(threads) > 0
}
