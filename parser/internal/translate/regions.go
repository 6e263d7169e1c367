package translate

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser/internal/emit"
	"github.com/prvlens/prvlens/parser/internal/otf2"
)

// A region says which state and events a visit to it becomes.
type region struct {
	name  string
	kind  regionKind
	state uint32

	// These events are written on entry, and again with the value 0 on exit.
	function  event // function names the region as a function.
	line      event
	construct event // construct says which call or construct the region is.

	// lockType is the event type of the lock that the region asks for, or 0.
	lockType int64
	// onStream, unless nil, replaces the region on an accelerator's stream.
	onStream *region
	// withinWork replaces a workRegion that is entered within another.
	withinWork *region
}

// An event is a type and a value. The zero event is none.
type event struct{ eventType, value int64 }

// A regionKind marks the regions that a thread treats in a way of their own.
type regionKind byte

const (
	plainRegion regionKind = iota
	mpiRegion
	parallelRegion
	implicitBarrier
	taskRegion
	measurementOff
	workRegion // A kernel or a copy on a stream.
)

// These regions have no definition in an archive. Their names cannot clash with an archive's names.
var (
	// forkRegion lasts from a master's fork to its join.
	forkRegion = &region{name: "\x00fork", state: extrae.StateForkJoin, construct: event{extrae.Region, extrae.ParallelRegion}}
	// teamRegion lasts while a thread is a member of a team.
	teamRegion = &region{name: "\x00team", state: extrae.StateForkJoin}
)

func (p *Plan) addRegions() {
	p.functions = emit.NewNumbering(extrae.FirstFunction)
	p.lines = emit.NewNumbering(extrae.FirstFunction)
	p.kernels = emit.NewNumbering(1)
	p.regions = map[uint32]*region{}
	unlistedCalls := emit.NewNumbering(extrae.FirstUnlistedCall)
	byDefinition := map[otf2.Region]*region{} // EZTrace defines a region again for each process.
	for _, id := range slices.Sorted(maps.Keys(p.archive.Regions)) {
		defined := p.archive.Regions[id]
		if byDefinition[defined] == nil {
			name := cmp.Or(p.archive.Strings[defined.Name], fmt.Sprint("region ", id))
			byDefinition[defined] = p.newRegion(name, defined, unlistedCalls)
		}
		p.regions[id] = byDefinition[defined]
	}
}

func (p *Plan) newRegion(name string, defined otf2.Region, unlistedCalls *emit.Numbering) *region {
	if emit.IsMPI(name, defined.Paradigm == otf2.MPI) {
		call, state := emit.MPICall(&p.Info.Labels, name, unlistedCalls)
		return &region{name: call.Name, kind: mpiRegion, state: state, construct: event{int64(call.Type), call.Value}}
	}
	r, functionType := classify(name, defined)
	r.name = name
	if functionType == 0 {
		return &r
	}
	r.function = event{functionType, p.functions.Of(name)}
	if line := p.line(defined.Source); line != 0 {
		r.line = event{functionType + extrae.ToLine, line}
	}
	if p.hasStreams {
		r.onStream = p.streamRegion(&r, defined)
	}
	return &r
}

// line returns the value of a line, labelled as "24 (solve.c)", or 0 if it is unknown.
func (p *Plan) line(s otf2.Source) int64 {
	file := p.archive.Strings[s.File]
	if s.Line == 0 || s.Line == otf2.Undefined || file == "" {
		return 0
	}
	return p.lines.Of(fmt.Sprintf("%d (%s)", s.Line, file))
}

// classify says what a region means that is no MPI call. It also returns the
// event type that names the region as a function, or 0 if it is not one.
func classify(name string, defined otf2.Region) (r region, functionType int64) {
	isArtificial := defined.Role == otf2.Artificial
	switch {
	case name == "TRACE BUFFER FLUSH", isArtificial && (name == "BUFFER FLUSH" || name == "flush_cupti_activity_buffer"):
		return region{state: extrae.StateIO, construct: event{extrae.Flush, extrae.Begin}}, 0
	case name == "MEASUREMENT OFF":
		return region{kind: measurementOff, state: extrae.StateTracingDisabled}, 0
	case name == "COMPUTE IDLE", isArtificial && idleName.MatchString(name):
		return region{state: extrae.StateIdle}, 0
	case isDeviceCall(name, defined):
		return deviceCall(name, defined), extrae.UserFunction
	case defined.Paradigm == otf2.OpenMP || strings.HasPrefix(name, "!$omp "):
		return classifyOpenMP(name, defined.Role)
	}
	return classifyFunction(name, defined), extrae.UserFunction
}

var (
	idleName       = regexp.MustCompile(`(?i)\bidle\b`)
	openMPSetLock  = regexp.MustCompile(`^omp_set_(nest_)?lock$`)
	openMPTestLock = regexp.MustCompile(`^omp_(unset|test)_(nest_)?lock$`)
	pthreadWait    = regexp.MustCompile(`^pthread_(join|mutex_lock|cond_(timed)?wait|barrier_wait|spin_lock|rwlock_..lock)$`)
)

// classifyOpenMP is classify for OpenMP's constructs. Score-P may give a
// taskwait or a taskgroup the role of a barrier, so their names come first.
func classifyOpenMP(name string, role otf2.Role) (r region, functionType int64) {
	const waits = extrae.StateSynchronization
	switch {
	case strings.HasPrefix(name, "!$omp taskgroup"):
		return region{state: waits, construct: event{extrae.TaskGroup, extrae.TaskGroupEnd}}, extrae.UserFunction
	case strings.HasPrefix(name, "!$omp taskwait"), role == otf2.TaskWait:
		return region{state: waits, construct: event{extrae.TaskWait, extrae.Begin}}, extrae.UserFunction
	}
	switch role {
	case otf2.Barrier:
		return region{state: waits, construct: event{extrae.Barrier, extrae.Begin}}, 0
	case otf2.ImplicitBarrier:
		return region{kind: implicitBarrier, state: waits, construct: event{extrae.Join, extrae.JoinWithWait}}, 0
	case otf2.Parallel:
		return region{kind: parallelRegion, state: extrae.StateRunning}, extrae.RegionFunction
	case otf2.Task, otf2.UntiedTask:
		return region{kind: taskRegion, state: extrae.StateRunning}, extrae.TaskFunction
	case otf2.Critical:
		return region{state: waits, lockType: extrae.UnnamedLock}, extrae.UserFunction
	case otf2.Ordered:
		return region{state: waits, construct: event{extrae.Ordered, extrae.OrderedWaiting}}, extrae.UserFunction
	case otf2.OrderedBlock:
		return region{state: extrae.StateRunning, construct: event{extrae.Ordered, extrae.OrderedInside}}, extrae.UserFunction
	}
	return classifyFunction(name, otf2.Region{Paradigm: otf2.OpenMP, Role: role}), extrae.UserFunction
}

// synchronizingRoles are the roles of the regions in which a thread does no work of its own.
var synchronizingRoles = []otf2.Role{
	otf2.Barrier, otf2.ImplicitBarrier, otf2.TaskWait, otf2.ThreadWait, otf2.Critical, otf2.Ordered, otf2.Atomic, otf2.MemoryFlush,
}

// classifyFunction is classify for the regions that Extrae would know only as user functions.
func classifyFunction(name string, defined otf2.Region) region {
	switch role := defined.Role; {
	case openMPSetLock.MatchString(name):
		return region{state: extrae.StateSynchronization, lockType: extrae.NamedLock}
	case slices.Contains(synchronizingRoles, role), openMPTestLock.MatchString(name), pthreadWait.MatchString(name):
		return region{state: extrae.StateSynchronization}
	case role == otf2.ThreadCreate, role == otf2.TaskCreate, name == "pthread_create":
		return region{state: extrae.StateForkJoin}
	case role == otf2.FileIO, role == otf2.FileMetadata:
		return region{state: extrae.StateIO}
	case defined.Paradigm == otf2.SHMEM:
		return region{state: extrae.StateRemoteAccess}
	case role == otf2.Task, role == otf2.UntiedTask:
		return region{kind: taskRegion, state: extrae.StateRunning}
	}
	return region{state: extrae.StateRunning}
}
