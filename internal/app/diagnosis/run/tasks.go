package run

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A source is what the readers of all threads share.
type source struct {
	run         *linker
	task        *progress.Task
	taskThreads int            // that the task has
	states      *semantic.Rows // as every other view sees them
	events      trace.Selection
	meanings    map[uint32]*producer.Type // of the selected events
	streams     streamSource
	tree        *treeBuilder

	mu      sync.Mutex
	readers []*reader // those that are free, each with what it has learnt of the labels
}

// readTasks gives each thread its steps and calls, and ties the threads of each task together.
func (l *linker) readTasks(ctx context.Context) error {
	s, err := newSource(l)
	if err != nil {
		return err
	}
	var results []taskResult
	if tasks := l.Count(trace.Task); tasks > 1 && workers.Count(ctx) > 0 {
		results, err = s.gather(ctx)
	} else {
		results, err = s.readShare(ctx, workers.Share{End: tasks})
	}
	if err != nil {
		return err
	}
	for _, result := range results {
		if result.team.Regions.Len() > 0 {
			l.Teams = append(l.Teams, result.team)
		}
		if result.meetings.Len() > 0 {
			l.matched = append(l.matched, result.meetings)
		}
		l.Gaps.add(result.gaps)
	}
	return nil
}

// readShare reads some tasks. One core reads all threads of a task, unless that would leave others idle.
func (s *source) readShare(ctx context.Context, tasks workers.Share) ([]taskResult, error) {
	s.task = progress.Start(ctx)
	defer s.task.End()
	first, end := s.run.threadsOf(tasks)
	s.taskThreads = end - first
	results := make([]taskResult, tasks.Len())
	err := tasks.Each(ctx, func(ctx context.Context, task int) (err error) {
		results[task-tasks.First], err = s.readTask(ctx, task, tasks.Len() < runtime.GOMAXPROCS(0))
		return err
	})
	return results, err
}

// threadsOf returns the threads of some tasks.
func (r *Run) threadsOf(tasks workers.Share) (first, end int) {
	first, _ = r.Within(trace.Task, tasks.First, trace.Thread)
	_, end = r.Within(trace.Task, tasks.End-1, trace.Thread)
	return first, end
}

// A taskResult is what reading a task adds to the run, besides its threads.
type taskResult struct {
	team     Team
	meetings Collectives
	gaps     Gaps
}

func newSource(r *linker) (*source, error) {
	states, err := semantic.Bind(new(semantic.Window), r.trace)
	if err != nil {
		return nil, err
	}
	s := &source{run: r, states: states, meanings: map[uint32]*producer.Type{}}
	for _, eventType := range r.EventTypes {
		meaning := producer.Lookup(&r.Labels, eventType)
		if !slices.Contains(unreadRoles, meaning.Role) && !slices.Contains(unreadDetails, meaning.Detail) {
			s.meanings[eventType] = &meaning
		}
	}
	s.events = r.trace.Select(func(eventType uint32) bool { return s.meanings[eventType] != nil })
	s.streams = newStreamSource(r.trace)
	s.tree = newTreeBuilder(&r.Tree, s.rootName())
	return s, nil
}

// unreadRoles has those that say nothing of what a host's thread is doing.
var unreadRoles = []trace.Role{trace.RoleNone, trace.RoleCounter, trace.RoleKernel, trace.RoleCopy}

// unreadDetails has the arguments that no analysis needs.
var unreadDetails = []producer.Detail{producer.Text, producer.CopyBytes, producer.LaunchOperator, producer.LaunchRange, producer.CollectiveNumber}

// rootName returns that of the function that all stacks start from, if they tell.
func (s *source) rootName() string {
	for eventType, meaning := range s.meanings {
		namesFunctions := meaning.Role == trace.RoleFunction || meaning.Role == trace.RoleCaller || meaning.Role == trace.RoleSample
		if !namesFunctions {
			continue
		}
		for _, name := range s.run.Labels.Types[eventType].Values {
			if strings.TrimSpace(name) == "main" {
				return "main"
			}
		}
	}
	return "program"
}

func (s *source) readTask(ctx context.Context, task int, onAllCores bool) (result taskResult, _ error) {
	first, end := s.run.Within(trace.Task, task, trace.Thread)
	team := newTeamBuilder(s, first)
	var streams []int
	for thread := first; thread < end; thread++ {
		s.run.Threads[thread].Task = task
		s.run.Threads[thread].Principal = thread
		switch s.run.Kind(thread) {
		case trace.HostThread:
			team.add(thread)
		case trace.DeviceStream:
			streams = append(streams, thread)
		}
	}
	// Workers take their call paths from their master, so that is read first.
	for i, m := range team.members {
		if onAllCores && i > 0 {
			rest := team.members[i:]
			err := semantic.EachRow(ctx, len(rest), func(ctx context.Context, i int) error { return s.readThread(ctx, team, rest[i]) })
			if err != nil {
				return result, err
			}
			break
		}
		if err := s.readThread(ctx, team, m); err != nil {
			return result, err
		}
	}
	if s.run.IsCapture {
		team.linkHelpers()
	}
	for _, m := range team.members {
		result.gaps.add(m.gaps)
		team.placeTies(m)
	}
	if err := s.readStreams(ctx, team, streams, &result.gaps); err != nil {
		return result, err
	}
	result.meetings = team.link()
	result.team = team.Team
	return result, nil
}

func (s *source) readThread(ctx context.Context, team *teamBuilder, m *member) error {
	reader := s.takeReader()
	defer s.returnReader(reader)
	if err := reader.read(ctx, team, m); err != nil {
		return err
	}
	calls := s.run.Threads[m.thread].Calls.Len()
	if calls > math.MaxInt32 {
		return fmt.Errorf("%s makes more than %d calls, which is too many to diagnose", s.run.Name(trace.Thread, m.thread), math.MaxInt32)
	}
	s.run.explained[m.thread] = newBitSet(calls)
	return nil
}

func (s *source) takeReader() *reader {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.readers) == 0 {
		return newReader(s)
	}
	last := s.readers[len(s.readers)-1]
	s.readers = s.readers[:len(s.readers)-1]
	return last
}

func (s *source) returnReader(r *reader) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readers = append(s.readers, r)
}

// CanWait reports whether a trace has MPI calls, OpenMP constructs, other collectives, or a GPU at work.
func CanWait(info *trace.Info) bool {
	return producer.HasStreams(&info.Objects) || slices.ContainsFunc(info.EventTypes, func(eventType uint32) bool {
		role := info.Role(eventType)
		return role == trace.RoleMPICall || role == trace.RoleOpenMP || role == trace.RoleCollective
	})
}
