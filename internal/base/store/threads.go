package store

import (
	"fmt"
	"slices"
)

// MaxThreads bounds the threads of a store.
const MaxThreads = 1 << 22

// AddThread adds a thread that was found while reading, and returns the number
// by which writers know it. Any goroutine may call it. Since threads are found
// in any order, [Store.Arrange] gives them their rows later.
func (b *Builder) AddThread() (int, error) {
	count := b.threadCount.Add(1)
	if count > MaxThreads {
		b.threadCount.Add(-1)
		return 0, LimitError(fmt.Sprintf("the trace has more than %d threads", MaxThreads))
	}
	return int(count) - 1, nil
}

// grow makes room for the threads that were added. The caller must have the turn.
func (b *Builder) grow() {
	threads := int(b.threadCount.Load())
	if threads == len(b.threads) {
		return
	}
	groups := groupsOf(threads, b.shift)
	b.stages = append(b.stages, make([]stage, groups-len(b.stages))...)
	b.tallies = append(b.tallies, make([]tally, groups<<b.shift-len(b.tallies))...)

	// New stages shrink as the threads outgrow the budget.
	for groups*b.stageSize > stagingBudget && b.stageSize/2 >= minShare<<b.shift {
		b.stageSize /= 2
		b.pool.resize(b.stageSize)
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	b.threads = append(b.threads, make([]Thread, threads-len(b.threads))...)
}

// Arrange moves each thread of a new snapshot to its row: the one that writers
// know as i goes to rows[i]. The list may also have threads that were added
// after the snapshot was taken.
func (s *Store) Arrange(rows []int) error {
	if len(rows) < s.Threads() || !isPermutation(rows) {
		return fmt.Errorf("%d threads were not given a row each", s.Threads())
	}
	arranged := make([]Thread, len(rows))
	for i := range s.Threads() {
		arranged[rows[i]] = *s.Thread(i)
	}
	s.listThreads(arranged)
	s.rows = slices.Clone(rows)
	return nil
}

// rowOf returns the row of a thread that a block names.
func (s *Store) rowOf(thread int64) int32 {
	if s.rows == nil {
		return int32(thread)
	}
	return int32(s.rows[thread])
}

// isPermutation reports whether a list has each of its own indexes once.
func isPermutation(list []int) bool {
	seen := make([]bool, len(list))
	for _, i := range list {
		if i < 0 || i >= len(list) || seen[i] {
			return false
		}
		seen[i] = true
	}
	return true
}
