package translate

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser/internal/otf2"
	"github.com/prvlens/prvlens/trace"
)

// A region says what entering one means.
type region struct {
	name             string
	state            uint32
	eventType, value int64 // the value is 0 on leaving
	line             int64 // a value, or 0
	lockType         int64 // of the lock that it asks for, or 0
	isCall           bool  // to MPI
}

// These stand on a thread's stack from a fork to its join, and within a team.
var (
	forked = &region{name: "\x00fork", state: forkJoin, eventType: extrae.Region, value: extrae.ParallelRegion}
	inTeam = &region{name: "\x00team", state: forkJoin}
)

// firstFunction leaves free the values by which Extrae says that it found no name.
const firstFunction = 3

func (p *Plan) addRegions() {
	a, calls := p.archive, newNumbering(firstOwnCall)
	p.functions, p.lines, p.regions = newNumbering(firstFunction), newNumbering(firstFunction), map[uint32]*region{}
	alike := map[otf2.Region]*region{} // EZTrace defines a region for each process
	for _, id := range slices.Sorted(maps.Keys(a.Regions)) {
		defined := a.Regions[id]
		if alike[defined] == nil {
			if name := p.regionName(id); isMPI(name, defined.Paradigm == otf2.MPI) {
				alike[defined] = p.mpiCall(name, calls)
			} else {
				alike[defined] = p.function(name, defined)
			}
		}
		p.regions[id] = alike[defined]
	}
	for eventType, label := range map[uint32]string{
		extrae.UserFunction: "User function", extrae.RegionFunction: "Executed OpenMP parallel function", extrae.TaskFunction: "Executed OpenMP task function",
	} {
		p.Info.Labels.Types[eventType] = trace.EventType{Label: label, Values: p.functions.labels}
		p.Info.Labels.Types[eventType+extrae.ToLine] = trace.EventType{Label: label + " line", Values: p.lines.labels}
	}
}

func (p *Plan) regionName(id uint32) string {
	return cmp.Or(p.archive.Strings[p.archive.Regions[id].Name], fmt.Sprint("region ", id))
}

// line returns the value of a line, labelled as "24 (solve.c)", or 0 if it is unknown.
func (p *Plan) line(s otf2.Source) int64 {
	file := p.archive.Strings[s.File]
	if s.Line == 0 || s.Line == otf2.Undefined || file == "" {
		return 0
	}
	return p.lines.of(fmt.Sprintf("%d (%s)", s.Line, file))
}

var (
	openMPLock   = regexp.MustCompile(`^omp_set_(nest_)?lock$`)
	pthreadWaits = regexp.MustCompile(`^pthread_(join|mutex_lock|cond_(timed)?wait|barrier_wait|spin_lock|rwlock_..lock)$`)
)

// function serves any region that is no MPI call.
func (p *Plan) function(name string, defined otf2.Region) *region {
	r := &region{name: name, state: running, eventType: extrae.UserFunction}
	switch paradigm, role := defined.Paradigm, defined.Role; {
	case paradigm == otf2.OpenMP && role == otf2.Barrier:
		return &region{name: name, state: synchronizing, eventType: extrae.Barrier, value: 1}
	case paradigm == otf2.OpenMP && role == otf2.ImplicitBarrier:
		return &region{name: name, state: synchronizing, eventType: extrae.Join, value: 1}
	case paradigm == otf2.OpenMP && role == otf2.Parallel:
		r.eventType = extrae.RegionFunction
	case paradigm == otf2.OpenMP && role == otf2.Task:
		r.eventType = extrae.TaskFunction
	case paradigm == otf2.OpenMP && role == otf2.Critical:
		r.state, r.lockType = synchronizing, extrae.UnnamedLock
	case openMPLock.MatchString(name):
		r.state, r.lockType = synchronizing, extrae.NamedLock
	case role == otf2.Barrier, role == otf2.TaskWait, role == otf2.Ordered, pthreadWaits.MatchString(name):
		r.state = synchronizing
	case name == "pthread_create":
		r.state = forkJoin
	case role == otf2.FileIO:
		r.state = inputOutput
	case paradigm == otf2.SHMEM:
		r.state = remoteAccess
	case role == otf2.Wrapper && (paradigm == otf2.CUDA || paradigm == otf2.HIP || paradigm == otf2.OpenCL):
		r.state = acceleratorCall(name)
	}
	r.value, r.line = p.functions.of(name), p.line(defined.Source)
	return r
}

func acceleratorCall(name string) uint32 {
	switch {
	case strings.Contains(name, "Synchronize") || name == "clFinish":
		return synchronizing
	case strings.Contains(name, "Memcpy"):
		return memoryTransfer
	}
	return others
}

// A frameLabel is a frame of an unwound stack.
type frameLabel struct {
	region         *region
	function, line int64
	parent         *frameLabel
}

// stackLevels is how many frames of a stack become events.
const stackLevels = 32

func (p *Plan) addContexts() {
	a := p.archive
	p.contexts = map[uint32]*frameLabel{}
	for _, id := range slices.Sorted(maps.Keys(a.Contexts)) {
		if c := a.Contexts[id]; p.regions[c.Region] != nil {
			r := p.regions[c.Region]
			p.contexts[id] = &frameLabel{region: r, function: p.functions.of(r.name), line: p.line(a.Sources[c.Source])}
		}
	}
	for id, f := range p.contexts {
		f.parent = p.contexts[a.Contexts[id].Parent]
	}
	types := p.Info.Labels.Types
	for _, f := range p.contexts {
		for level := uint32(0); f != nil && level < stackLevels; f, level = f.parent, level+1 {
			if _, labelled := types[extrae.Sample+level]; labelled {
				continue
			}
			types[extrae.Sample+level] = trace.EventType{Label: fmt.Sprintf("Sampled functions (depth %d)", level), Values: p.functions.labels}
			types[extrae.SampleLine+level] = trace.EventType{Label: fmt.Sprintf("Sampled line functions (depth %d)", level), Values: p.lines.labels}
			types[extrae.Caller+level] = trace.EventType{Label: fmt.Sprint("Caller at level ", level+1), Values: p.functions.labels}
			types[extrae.CallerLine+level] = trace.EventType{Label: fmt.Sprint("Caller line at level ", level+1), Values: p.lines.labels}
		}
	}
}
