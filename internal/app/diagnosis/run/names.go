package run

import (
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/internal/base/numberset"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// Rank returns the task of a thread, from 0 and over all applications. A capture's tasks have the ranks that they had in the run.
func (r *Run) Rank(thread int) int { return r.RankOfTask(r.Threads[thread].Task) }

// RankOfTask returns the rank of a task.
func (r *Run) RankOfTask(task int) int {
	if r.IsCapture {
		return producer.RankOf(&r.Objects, task)
	}
	return task
}

// RankLimit returns the length of a list that is indexed by rank.
func (r *Run) RankLimit() int {
	limit := 0
	for task := range r.Count(trace.Task) {
		limit = max(limit, r.RankOfTask(task)+1)
	}
	return limit
}

// InRank returns the number of a thread within its task, from 0.
func (r *Run) InRank(thread int) int {
	first, _ := r.Within(trace.Task, r.Threads[thread].Task, trace.Thread)
	return thread - first
}

// Who names some threads as their programmer would: "rank 3", "ranks 0-2, 5",
// "threads 1-3 of ranks 0, 1". They must be in order.
func (r *Run) Who(threads ...int) string {
	var ranks, numbers []int
	for _, thread := range threads {
		ranks = append(ranks, r.Rank(thread))
		numbers = append(numbers, r.numberOf(thread))
	}
	slices.Sort(numbers)
	ranks = slices.Compact(ranks)
	numbers = slices.Compact(numbers)
	tasks := r.Count(trace.Task)
	switch {
	case len(r.Threads) == tasks, r.IsCapture, (tasks > 1 || len(r.Judged) <= 1) && numbers[len(numbers)-1] == 0: // A rank's master stands for it.
		return numberset.Brief("rank", ranks)
	case tasks == 1:
		return numberset.Brief("thread", numbers)
	case len(ranks)*len(numbers) == len(threads):
		return numberset.Brief("thread", numbers) + " of " + numberset.Brief("rank", ranks)
	}
	return fmt.Sprintf("%d threads of %s", len(threads), numberset.Brief("rank", ranks))
}

// numberOf returns the number under which a thread is named. A stream goes by its principal's.
func (r *Run) numberOf(thread int) int {
	if r.Kind(thread) == trace.DeviceStream {
		return 0
	}
	return r.InRank(thread)
}

// Ranks names the ranks of some threads, which must be in order.
func (r *Run) Ranks(threads ...int) string {
	var ranks []int
	for _, thread := range threads {
		ranks = append(ranks, r.Rank(thread))
	}
	return numberset.Brief("rank", slices.Compact(ranks))
}
