package recording

import (
	"fmt"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/raw"
	"github.com/prvlens/prvlens/internal/base/symbols"
	"github.com/prvlens/prvlens/parser/internal/emit"
)

// A site is what a node of a thread becomes in the trace.
type site struct {
	class raw.Class
	state uint32
	// entry and exit have the types and values of its events.
	entry, exit []int64
	// scope is the name of a region or a task.
	scope string
	// inRuntime marks a sample that is not of the program's code.
	inRuntime bool
}

// A siteKey has a node, with the region or task that gives the end of its stack a name.
type siteKey struct {
	node     int
	scope    string
	isSample bool
}

var stateOfClass = map[raw.Class]uint32{
	raw.Frame:        extrae.StateRunning,
	raw.File:         extrae.StateIO,
	raw.ThreadWait:   extrae.StateSynchronization,
	raw.Region:       extrae.StateForkJoin,
	raw.Share:        extrae.StateRunning,
	raw.Barrier:      extrae.StateSynchronization,
	raw.Task:         extrae.StateRunning,
	raw.TaskCreation: extrae.StateForkJoin,
	raw.TaskWait:     extrae.StateSynchronization,
	raw.Lock:         extrae.StateSynchronization,
	raw.Unlock:       extrae.StateRunning,
}

var typeOfLock = map[string]int64{"critical": extrae.UnnamedLock, "ordered": extrae.Ordered, "lock": extrae.NamedLock}

// siteOf returns the site of a node, where the thread is now.
func (r *row) siteOf(node int, isSample bool) *site {
	key := siteKey{node: node, scope: r.scope(), isSample: isSample}
	s := r.sites[key]
	if s == nil {
		s = r.newSite(key)
		r.sites[key] = s
	}
	return s
}

func (r *row) newSite(key siteKey) *site {
	if key.isSample {
		return r.newSample(key)
	}
	node := r.thread.Nodes[key.node]
	s := &site{class: node.Class, state: stateOfClass[node.Class]}
	withCallers := func(eventType, value int64) {
		callers := r.names.stackOf(r.thread.Nodes, node.Parent, false).within(key.scope)
		s.addEvent(eventType, value)
		s.entry = append(s.entry, r.names.pairsOf(callers, extrae.Caller, extrae.CallerLine)...)
	}
	switch node.Class {
	case raw.Frame:
		if function := r.names.functionAt(node); !isOutlined(function.Function) {
			r.addFunction(s, extrae.UserFunction, function)
		}
	case raw.MPI:
		var call extrae.MPICall
		call, s.state = emit.MPICall(&r.labels, "MPI_"+strings.TrimPrefix(node.Name, "MPI_"), r.unlistedCalls)
		withCallers(int64(call.Type), call.Value)
	case raw.File:
		withCallers(extrae.SystemFileCall, r.files.Of(node.Name))
	case raw.ThreadWait:
		withCallers(extrae.ThreadCall, r.threadCalls.Of(node.Name))
	case raw.Region:
		withCallers(extrae.Region, extrae.ParallelRegion)
	case raw.Share:
		s.scope = r.addFunction(s, extrae.RegionFunction, r.bodyOf(node))
	case raw.Task:
		s.scope = r.addFunction(s, extrae.TaskFunction, r.bodyOf(node))
	case raw.Barrier:
		s.addEvent(extrae.Barrier, extrae.Begin)
	case raw.TaskWait:
		s.addEvent(extrae.TaskWait, extrae.Begin)
	case raw.TaskCreation:
		s.addEvent(extrae.TaskCreate, extrae.Begin)
	case raw.Lock:
		s.addStages(node.Name, extrae.LockAsked, extrae.LockHeld)
	case raw.Unlock:
		s.addStages(node.Name, extrae.LockReleased, 0)
	}
	return s
}

func (r *row) newSample(key siteKey) *site {
	node := r.thread.Nodes[key.node]
	if node.Class == raw.Sleep {
		callers := r.names.stackOf(r.thread.Nodes, node.Parent, false).within(key.scope)
		frames := append([]symbols.Frame{{Function: node.Name}}, callers...)
		return &site{class: raw.Sleep, entry: r.names.pairsOf(frames, extrae.Sample, extrae.SampleLine)}
	}
	stack := r.names.stackOf(r.thread.Nodes, key.node, true)
	return &site{entry: r.names.pairsOf(stack.within(key.scope), extrae.Sample, extrae.SampleLine), inRuntime: stack.inRuntime}
}

// addEvent adds one that has a value from the entry to the exit.
func (s *site) addEvent(eventType, value int64) {
	s.entry = append(s.entry, eventType, value)
	s.exit = append(s.exit, eventType, 0)
}

func (s *site) addStages(lock string, atEntry, atExit int64) {
	if eventType, isKnown := typeOfLock[lock]; isKnown {
		s.entry = []int64{eventType, atEntry}
		s.exit = []int64{eventType, atExit}
	}
}

// addFunction adds the events of a function, and returns its name.
func (r *row) addFunction(s *site, eventType int64, f symbols.Frame) string {
	function, line := r.names.valuesOf(f)
	s.addEvent(eventType, function)
	if line != 0 {
		s.addEvent(eventType+extrae.ToLine, line)
	}
	return f.Function
}

// bodyOf returns the function of a region or a task. If the node has a name, its parent is
// not that function but the call that started it, which then has to name it.
func (r *row) bodyOf(node raw.Node) symbols.Frame {
	code := r.thread.Nodes[node.Parent]
	if node.Name == "" {
		return r.names.functionAt(code)
	}
	frames := r.names.framesAt(code)
	if len(frames) == 0 || r.names.moduleOf(code).owner != program {
		return symbols.Frame{Function: "omp_" + node.Name}
	}
	body := frames[0]
	name := "omp_" + node.Name
	if body.Line > 0 {
		name += fmt.Sprint(".", body.Line)
	}
	if !isOutlined(body.Function) {
		name = body.Function + "._" + name
	}
	body.Function = name
	return body
}
