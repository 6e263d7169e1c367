package inspect

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prvlens/prvlens/internal/app/live/snapshot"
	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/base/numberset"
)

// A history has what the looks so far show of each rank.
type history struct {
	ranks       map[int]*rankHistory
	looks       int
	first, last time.Time
	pause       time.Duration // the longest
}

type rankHistory struct {
	// threads has the stacks of the latest look, the first thread's first. It is empty if there is a problem.
	threads []stack.Stack
	problem string
	looks   int // that have shown it
	// hasMoved is set if any thread was at another place in some look.
	hasMoved bool
	// shared has the outer frames that the first thread had in all looks. Only the innermost may have changed its line.
	shared stack.Stack
	// state is the kernel's, if it was the same in all looks.
	state snapshot.State
	// runningLooks counts those that found a thread of the program running.
	runningLooks int
	// variables has the different digests of the variables around its MPI call.
	variables map[uint64]bool
}

// repeatsCall reports whether a rank that every look found in one MPI call has left it in between.
// One change of its variables is not enough, since a message that arrives during the call makes one too.
func (r *rankHistory) repeatsCall() bool {
	const minDigests = 3
	return !r.hasMoved && len(r.variables) >= minDigests
}

const noAnswer = "its node has not answered"

func newHistory(pids map[int]int) *history {
	h := &history{ranks: map[int]*rankHistory{}}
	for rank := range pids {
		h.ranks[rank] = &rankHistory{variables: map[uint64]bool{}}
	}
	return h
}

func (h *history) add(at time.Time, replies []reply) {
	if h.looks == 0 {
		h.first = at
	}
	h.last = at
	h.looks++
	for _, r := range h.ranks {
		r.problem = noAnswer
	}
	for _, node := range replies {
		for _, seen := range node.Ranks {
			if r := h.ranks[seen.Rank]; r != nil {
				r.add(seen, node.Stacks)
				h.pause = max(h.pause, seen.Pause)
			}
		}
	}
}

func (r *rankHistory) add(seen rankReply, stacks []stack.Stack) {
	r.problem = seen.Problem
	if r.problem != "" {
		return
	}
	var threads []stack.Stack
	for _, position := range seen.Threads {
		threads = append(threads, stacks[position])
	}
	if r.looks == 0 {
		r.shared = threads[0]
		r.state = seen.State
	} else {
		r.hasMoved = r.hasMoved || !slices.EqualFunc(threads, r.threads, slices.Equal)
		r.shared = sharedFrames(r.shared, threads[0])
	}
	if r.state != seen.State {
		r.state = ""
	}
	if seen.IsRunning {
		r.runningLooks++
	}
	if seen.Variables != 0 {
		r.variables[seen.Variables] = true
	}
	r.threads = threads
	r.looks++
}

// sharedFrames returns the outer frames that two stacks share, down to the function within which they part.
func sharedFrames(a, b stack.Stack) stack.Stack {
	i, j := len(a), len(b)
	for i > 0 && j > 0 && a[i-1].Function == b[j-1].Function {
		i--
		j--
		if a[i] != b[j] {
			return append(stack.Stack{{Function: a[i].Function}}, a[i+1:]...)
		}
	}
	return a[i:]
}

// markMoved corrects the looks by the records. A rank that has made calls has moved, even if each look found it at one place.
func (h *history) markMoved(ranks []int) {
	for _, rank := range ranks {
		if r := h.ranks[rank]; r != nil && !r.repeatsCall() {
			r.hasMoved = true
			r.shared = nil
		}
	}
}

// Threads implements [pending.Looks].
func (h *history) Threads(rank int) (count int, isKnown bool) {
	r := h.ranks[rank]
	if r == nil || r.problem != "" {
		return 0, false
	}
	return len(r.threads), true
}

// Confirms implements [pending.Looks].
func (h *history) Confirms(rank int, call string) bool {
	r := h.ranks[rank]
	switch {
	case r == nil, r.problem == snapshot.ErrEnded.Error(), r.problem == noAnswer, r.state == snapshot.Stopped:
		return false
	case r.problem != "": // Only the records can tell.
		return true
	case r.repeatsCall(), r.hasMoved && len(r.threads) == 1:
		return false
	}
	return slices.ContainsFunc(r.threads, func(s stack.Stack) bool { return len(s) > 0 && strings.TrimSuffix(s[0].Function, "_c") == call })
}

// problems returns the ranks that the latest look lacks, by the reason.
func (h *history) problems() (unread []Unread) {
	reasons := map[int]string{}
	for rank, r := range h.ranks {
		if r.problem != "" {
			reasons[rank] = r.problem
		}
	}
	for _, ranks := range numberset.PartitionEqual(reasons) {
		unread = append(unread, Unread{Ranks: ranks, Reason: reasons[ranks[0]]})
	}
	return unread
}

// failure says why nothing is known of any rank.
func (h *history) failure(recordingErr error) error {
	var problems []error
	for _, u := range h.problems() {
		problems = append(problems, fmt.Errorf("cannot look into %s: %s", stack.Who(u.Ranks), u.Reason))
	}
	if len(problems) == 1 && h.problems()[0].Reason == snapshot.ErrEnded.Error() {
		return errors.New("the job has ended")
	}
	if recordingErr != nil {
		problems = append(problems, fmt.Errorf("nor can its recording tell: %w", recordingErr))
	}
	return errors.Join(problems...)
}
