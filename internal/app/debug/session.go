package debug

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/app/debug/node"
	"github.com/prvlens/prvlens/internal/app/live/stack"
)

// A session is a [Session] on this host.
type session struct {
	job    Job
	chosen stack.Set

	ctx     context.Context // ends as the session closes
	cancel  context.CancelFunc
	helpers sync.WaitGroup // the launcher's keeper and the agents

	// editing keeps the changes of breakpoints in one order on all ranks.
	editing sync.Mutex

	mu       sync.Mutex
	state    State // without its ranks and its output
	changed  chan struct{}
	ranks    map[int]*rank
	expected int // the number of chosen ranks, as far as that is known
	agents   map[string]*agent
	output   output
	lastID   int // of a breakpoint
}

func startLocal(ctx context.Context, job Job) (Session, error) {
	if runtime.GOOS != "linux" {
		return nil, node.ErrNeedsLinux
	}
	chosen, err := stack.ParseSet(job.Ranks)
	if err != nil {
		return nil, err
	}
	s := &session{job: job, chosen: chosen, changed: make(chan struct{}), ranks: map[int]*rank{}, agents: map[string]*agent{}}
	s.state.Version = 1
	s.ctx, s.cancel = context.WithCancel(context.Background())
	if job.IsOurs() {
		err = s.launch(ctx)
	} else {
		err = s.attach(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// change edits the session under its lock, and wakes those who watch.
func (s *session) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	s.advancePhase()
	s.state.Version++
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *session) advancePhase() {
	count := func(status Status) (n int) {
		for _, r := range s.ranks {
			if r.shown.Status == status {
				n++
			}
		}
		return n
	}
	if s.state.Phase == Preparing && len(s.ranks) > 0 {
		ready, all := len(s.ranks)-count(Starting), max(s.expected, len(s.ranks))
		s.state.Note = fmt.Sprintf("Starting gdb: %d of %d ranks are ready", ready, all)
		if ready == all {
			s.state.Phase = Debugging
			s.state.Note = ""
		}
	}
	if s.state.Phase == Debugging && !s.job.IsOurs() && count(Ended) == len(s.ranks) {
		s.end(Finished, "The ranks have ended")
	}
}

// end notes the first reason why the session is over, and lets go of the job. The caller holds the lock.
func (s *session) end(phase Phase, note string) {
	if s.state.Phase.IsOver() {
		return
	}
	s.state.Phase = phase
	s.state.Note = note
	for _, r := range s.ranks {
		r.setEnded()
	}
	s.cancel()
}

// warn adds a warning once. The caller holds the lock.
func (s *session) warn(text string) {
	if !slices.Contains(s.state.Warnings, text) {
		s.state.Warnings = append(slices.Clip(s.state.Warnings), text)
	}
}

// admit learns of a rank, and starts its gdb if it is chosen. The caller holds the lock.
func (s *session) admit(p node.Process) {
	if s.state.Phase.IsOver() {
		return
	}
	if p.Size > 0 && s.state.Size == 0 {
		s.state.Size = p.Size
		s.expected = s.chosen.Count(p.Size)
		if s.expected == 0 {
			s.end(Failed, fmt.Sprintf("The job has %d ranks, and --ranks %s chooses none of them", p.Size, s.job.Ranks))
		} else if s.expected < p.Size {
			s.warn(fmt.Sprintf("--ranks %s chooses %d of the %d ranks for debugging. The others run free.", s.job.Ranks, s.expected, p.Size))
		}
	}
	switch {
	case !s.chosen.Has(p.Rank):
	case s.ranks[p.Rank] != nil:
		s.end(Failed, fmt.Sprintf("Two processes are %s. The command must start one MPI job, with a launcher that numbers its ranks", stack.Who([]int{p.Rank})))
	default:
		s.ranks[p.Rank] = s.newRank(p)
	}
}

// Watch implements [Session].
func (s *session) Watch(ctx context.Context, seen Seen) (State, error) {
	for {
		s.mu.Lock()
		if s.state.Version != seen.Version {
			defer s.mu.Unlock()
			return s.stateSince(seen), nil
		}
		changed := s.changed
		s.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return State{}, ctx.Err()
		}
	}
}

func (s *session) stateSince(seen Seen) State {
	state := s.state
	for _, number := range slices.Sorted(maps.Keys(s.ranks)) {
		state.Ranks = append(state.Ranks, s.ranks[number].shown)
	}
	state.Output = s.output.since(seen.Lines)
	state.Lines = s.output.count
	return state
}

// checkReady refuses a command outside the phase of debugging. The caller holds the lock.
func (s *session) checkReady() error {
	switch {
	case s.state.Phase == Preparing:
		return errors.New("the ranks are still starting")
	case s.state.Phase.IsOver():
		return errors.New("the job has ended")
	}
	return nil
}

// A stoppedRank is a rank with what was known of it at one moment.
type stoppedRank struct {
	*rank
	Rank
}

// stopped returns those of some ranks that are stopped. It is an error if none is.
func (s *session) stopped(numbers ...int) (found []stoppedRank, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.checkReady(); err != nil {
		return nil, err
	}
	for _, number := range numbers {
		if r := s.ranks[number]; r != nil && r.shown.IsStopped() {
			found = append(found, stoppedRank{r, r.shown})
		}
	}
	switch {
	case found != nil:
		return found, nil
	case len(numbers) == 1:
		return nil, fmt.Errorf("%s is not stopped", stack.Who(numbers))
	}
	return nil, fmt.Errorf("none of %s is stopped", stack.Who(numbers))
}

// Close implements [Session].
func (s *session) Close() {
	s.change(func() { s.end(Finished, "The session is closed") })
	s.helpers.Wait()
}

// inParallel returns what a function gives for each item.
func inParallel[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	var calls sync.WaitGroup
	for i, item := range items {
		calls.Go(func() { results[i] = f(item) })
	}
	calls.Wait()
	return results
}
