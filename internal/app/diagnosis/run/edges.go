package run

import (
	"math"
	"regexp"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// apply follows one edge of the thread's slices.
func (r *reader) apply(edge *trace.Edge) {
	meaning := r.meaningOf(edge.Type)
	switch edge.Kind {
	case trace.Enter:
		r.enter(edge, meaning)
	case trace.Leave, trace.Abandon:
		r.leave(edge, meaning)
	case trace.StrayExit:
		if meaning.Detail == producer.UserFunction {
			r.gaps.NeverEntered++
		}
	case trace.Mark:
		r.mark(edge, meaning)
	}
}

// constructOfDetail has the activity inside a slice.
var constructOfDetail = map[producer.Detail]Activity{
	producer.Barrier:     InBarrier,
	producer.TaskWait:    InTaskWait,
	producer.Flush:       Flushing,
	producer.TracerStart: TracerStarting,
}

var blockingThreadCall = regexp.MustCompile(`join|wait|_\*?(rd|wr)?lock`)

func (r *reader) enter(edge *trace.Edge, meaning *producer.Type) {
	inner := *r.top()
	inner.detail = meaning.DetailOf(edge.Value)
	enters := false
	switch {
	case meaning.Role == trace.RoleMPICall:
		r.enterCall(edge)
		enters = !r.thread.isSummedAt(edge.Time) // A total is no visit.
	case meaning.Role == trace.RoleDeviceCall:
		enters = r.enterDeviceCall(&inner, edge, meaning)
	case meaning.Role == trace.RoleCollective:
		enters = r.enterHostCollective(&inner, edge)
	case inner.detail == producer.ThreadFunction && r.hasRole(edge.Arguments, trace.RoleThreadCall):
		inner.detail = producer.NoDetail // The creator of a thread only names its function.
	case meaning.Role == trace.RoleFunction || meaning.Role == trace.RoleTask:
		r.enterFunction(&inner, edge, meaning)
		enters = !r.inCall
	case inner.detail == producer.ParallelRegion:
		inner.site = r.siteOfCallers(edge, "")
		r.enterRegion(edge.Time, inner.site)
	case meaning.Role == trace.RoleFileCall:
		inner.site = r.siteOfCallers(edge, r.run.Labels.Types[edge.Type].Values[edge.Value])
		inner.construct = UsingFiles
	case meaning.Role == trace.RoleThreadCall && blockingThreadCall.MatchString(r.run.Labels.Types[edge.Type].Values[edge.Value]):
		inner.construct = Blocked
	case constructOfDetail[inner.detail] != Absent:
		inner.construct = constructOfDetail[inner.detail]
	case meaning.Role == trace.RoleThreadCall:
		inner.construct = Scheduling
	}
	r.stack = append(r.stack, inner)
	r.step(edge.Time, enters)
}

// siteOfCallers returns the site of an entry by the callers that were recorded with it, or else the thread's present site.
func (r *reader) siteOfCallers(edge *trace.Edge, leaf string) Site {
	if r.inCall || !r.hasRole(edge.Arguments, trace.RoleCaller) {
		return r.top().site
	}
	return r.sites.ofStack(r.top().site, leaf, edge.Arguments, producer.CallerLevel)
}

func (r *reader) enterFunction(inner *frame, edge *trace.Edge, meaning *producer.Type) {
	base := inner.site
	if base == 0 && !r.isMaster {
		base = r.team.siteOfForkAt(edge.Time)
	}
	line, _ := valueOf(edge.Arguments, meaning.LineType)
	inner.site = r.sites.ofFunction(base, edge.Slice, meaning, line)
	if !inner.inDeviceCall && inner.construct != InCollective {
		inner.construct = Absent
	}
	switch inner.detail {
	case producer.UserFunction:
		r.hasFunctions = true
	case producer.Operator:
		r.hasFunctions = true
		r.member.doesRanksWork = true
	case producer.OpenMPTask, producer.RuntimeTask:
		inner.inTask = true
	case producer.RegionFunction:
		inner.inShare = true
	}
}

func (r *reader) enterRegion(time int64, site Site) {
	if !r.isMaster {
		return
	}
	r.openRegions++
	if r.openRegions == 1 {
		r.team.forks.Add(Fork{Span: trace.Span{From: time, To: r.run.End}, Site: site})
	}
}

func (r *reader) leave(edge *trace.Edge, meaning *producer.Type) {
	inner := *r.top()
	r.stack = r.stack[:len(r.stack)-1]
	switch {
	case meaning.Role == trace.RoleMPICall:
		r.leaveCall(edge.Time)
	case inner.inDeviceCall && !r.top().inDeviceCall:
		r.leaveDeviceCall(edge, &inner)
	case inner.construct == InCollective && r.top().construct != InCollective:
		r.leaveHostCollective(edge.Time)
	}
	switch inner.detail {
	case producer.UserFunction:
		if edge.Kind == trace.Abandon {
			r.gaps.NeverLeft++
		}
	case producer.RegionFunction:
		if !r.top().inShare {
			r.member.shares.Add(Fork{Span: trace.Span{From: edge.Begin, To: edge.Time}, Site: inner.site})
		}
	case producer.OpenMPTask, producer.ThreadFunction:
		r.member.taskEvents.Add(moment{time: edge.Time, thread: r.member.thread})
	case producer.Barrier:
		r.member.newBarriers.Add(Call{Enter: edge.Time, Exit: edge.Time, Site: inner.site, Op: TeamBarrier})
	case producer.ParallelRegion:
		r.leaveRegion(edge.Time)
	}
	r.step(edge.Time, false)
}

func (r *reader) leaveRegion(time int64) {
	if !r.isMaster {
		return
	}
	r.openRegions--
	if r.openRegions == 0 {
		r.team.forks.Last().To = time
	}
}

func (r *reader) mark(edge *trace.Edge, meaning *producer.Type) {
	detail := meaning.DetailOf(edge.Value)
	switch {
	case meaning.Role == trace.RoleSample && edge.Value != 0:
		r.sample(edge)
	case meaning.Role == trace.RoleIteration && edge.Value != 0:
		r.iterations.Add(edge.Time)
		r.thread.LoopEnd = 0
	case meaning.Role == trace.RoleIteration:
		r.thread.LoopEnd = edge.Time
	case detail == producer.TaskCreation:
		r.member.taskEvents.Add(moment{time: edge.Time, thread: r.member.thread})
	case meaning.Role == trace.RoleOpenMP:
		r.markLock(edge.Time, detail)
	default:
		r.markTracer(edge, detail)
	}
}

func (r *reader) markLock(time int64, stage producer.Detail) {
	r.inLock = stage == producer.LockRequest
	if stage == producer.LockRelease {
		r.member.unlocks.Add(moment{time: time, thread: r.member.thread})
	}
	r.step(time, false)
}

func (r *reader) enterCall(edge *trace.Edge) {
	r.leaveCall(edge.Time)
	key := trace.Slice{Type: edge.Type, Value: edge.Value}
	kind, known := r.kinds[key]
	if !known {
		kind = kindOf(producer.MPICallName(&r.run.Labels, edge.Type, edge.Value))
		r.kinds[key] = kind
	}
	call := Call{Enter: edge.Time, Op: kind.op, Collective: None}
	call.Site = r.sites.ofStack(r.top().site, kind.name, edge.Arguments, producer.CallerLevel)
	if ops[kind.op].collective {
		r.describeCollective(&call, edge.Arguments)
	}
	if r.run.knowsPartners() {
		r.describePartners(&call, edge.Arguments)
	}
	if kind.nonBlocking && call.Op == kind.op {
		call.Part |= NonBlocking
	}
	r.calls.Add(call)
	r.thread.ops |= 1 << call.Op
	r.inCall = true
	r.callActivity = kind.activity
}

func (r *reader) leaveCall(time int64) {
	if r.inCall {
		r.calls.Last().Exit = time
		r.inCall = false
	}
}

// describeCollective reads the arguments with which a member enters.
func (r *reader) describeCollective(call *Call, arguments []trace.Event) {
	call.communicator = noCommunicator
	call.Part = Sends | Receives
	for i := range arguments {
		e := &arguments[i]
		switch detail := r.meaningOf(e.Type).Detail; {
		case detail == producer.Communicator:
			call.communicator = int32(e.Value & math.MaxInt32)
		case detail == producer.BytesSent && e.Value <= 0:
			call.Part &^= Sends
		case detail == producer.BytesReceived && e.Value <= 0:
			call.Part &^= Receives
		case detail == producer.RootFlag && e.Value == 1:
			call.Part |= MarkedAsRoot
		}
	}
	if call.Op == Init || call.Op == Finalize {
		call.communicator = wholeProgram
	}
}

// knowsPartners reports whether the trace says more of a call's partners than Extrae does. Our own recorder and importers do.
func (r *Run) knowsPartners() bool { return r.Job != nil || r.IsCapture }

// describePartners reads what the trace knows of the calls that one depends on.
func (r *reader) describePartners(call *Call, arguments []trace.Event) {
	for i := range arguments {
		e := &arguments[i]
		switch r.meaningOf(e.Type).DetailOf(e.Value) {
		case producer.RequestAge:
			r.member.ties.Add(tie{start: e.Time - r.run.ticks(e.Value), completion: e.Time})
		case producer.Awaited:
			if e.Value > 0 && e.Value <= int64(r.run.Count(trace.Task)) {
				r.thread.Awaited = append(r.thread.Awaited, int(e.Value-1))
			}
		case producer.NoPartner:
			call.Op = Local
		case producer.UnknownPartners:
			if ops[call.Op].activity == MPIFile {
				call.Op = File
			} else {
				call.Op = Unhandled
			}
		}
	}
}

func (r *reader) hasRole(arguments []trace.Event, role trace.Role) bool {
	for i := range arguments {
		if r.meaningOf(arguments[i].Type).Role == role && arguments[i].Value != 0 {
			return true
		}
	}
	return false
}

// valueOf returns the last value of a type, since the exit of one slice may come before the entry of another.
func valueOf(arguments []trace.Event, eventType uint32) (value int64, found bool) {
	for i := range arguments {
		if arguments[i].Type == eventType {
			value = arguments[i].Value
			found = true
		}
	}
	return value, found
}
