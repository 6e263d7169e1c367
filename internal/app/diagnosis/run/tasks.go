package run

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A source is what the readers of all threads share.
type source struct {
	run      *Run
	states   *semantic.Rows // as every other view sees them
	events   trace.Selection
	meanings map[uint32]*producer.Type // of the selected events
	tree     *treeBuilder

	mu      sync.Mutex
	readers []*reader // those that are free, each with what it has learnt of the labels
}

// A taskResult is what reading a task adds to the run, besides its threads.
type taskResult struct {
	team        Team
	collectives []Collective
	gaps        Gaps
}

// readTasks gives each thread its steps and calls, and ties the threads of each task together.
func (r *Run) readTasks(ctx context.Context) error {
	r.TaskRuntime = producer.Has(r.Info, producer.RuntimeTask) && !producer.Has(r.Info, producer.RegionFunction)
	s, err := newSource(r)
	if err != nil {
		return err
	}
	results := make([]taskResult, r.Count(trace.Task))
	// Workers take their call paths from their master, so a task is read in one go.
	err = semantic.EachRow(ctx, len(results), func(ctx context.Context, task int) error {
		return s.readTask(ctx, task, &results[task])
	})
	if err != nil {
		return err
	}
	for _, result := range results {
		if len(result.team.Regions) > 0 {
			r.Teams = append(r.Teams, result.team)
		}
		r.Collectives = append(r.Collectives, result.collectives...)
		r.Gaps.add(result.gaps)
	}
	return nil
}

func newSource(r *Run) (*source, error) {
	states, err := semantic.Bind(new(semantic.Window), r.trace)
	if err != nil {
		return nil, err
	}
	s := &source{run: r, states: states, meanings: map[uint32]*producer.Type{}}
	for _, eventType := range r.EventTypes {
		meaning := producer.Lookup(&r.Labels, eventType)
		if !slices.Contains(unreadRoles, meaning.Role) {
			s.meanings[eventType] = &meaning
		}
	}
	s.events = r.trace.Select(func(eventType uint32) bool { return s.meanings[eventType] != nil })
	s.tree = newTreeBuilder(&r.Tree, s.rootName())
	return s, nil
}

// unreadRoles has those that say nothing of what a host's thread is doing.
var unreadRoles = []trace.Role{trace.RoleNone, trace.RoleCounter, trace.RoleKernel, trace.RoleCopy}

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

func (s *source) readTask(ctx context.Context, task int, result *taskResult) error {
	reader := s.takeReader()
	defer s.returnReader(reader)

	first, end := s.run.Within(trace.Task, task, trace.Thread)
	team := &teamBuilder{run: s.run, Team: Team{Master: first}}
	for thread := first; thread < end; thread++ {
		s.run.Threads[thread].Task = task
		if s.run.Kind(thread) != trace.HostThread {
			continue
		}
		if err := reader.read(ctx, thread, team, &result.gaps); err != nil {
			return err
		}
	}
	result.collectives = team.link()
	result.team = team.Team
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

// CanWait reports whether a trace has MPI calls or OpenMP constructs.
func CanWait(info *trace.Info) bool {
	return len(info.TypesOf(trace.RoleMPICall))+len(info.TypesOf(trace.RoleOpenMP)) > 0
}
