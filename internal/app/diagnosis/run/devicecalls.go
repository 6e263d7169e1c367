package run

import (
	"math"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// A deviceCall is a host's call to the runtime of a GPU, without those inside it.
type deviceCall struct {
	trace.Span
	site   Site
	detail producer.Detail
}

// A deviceCallKind is what the label of such a call says of it.
type deviceCallKind struct {
	name   string
	detail producer.Detail
}

// briefDeviceCall is the most nanoseconds that a call takes by itself to queue some work.
// A longer one may be waiting for room in the queue.
const briefDeviceCall = 100_000

func (c *deviceCall) awaitsWork() bool {
	return c.detail == producer.AwaitsDevice || c.detail == producer.AwaitsCopy
}

// enterDeviceCall reports whether the call has a site of its own.
func (r *reader) enterDeviceCall(inner *frame, edge *trace.Edge, meaning *producer.Type) bool {
	inner.construct = UsingDevice
	inner.inDeviceCall = true
	if meaning.Values != nil {
		return false // The function around the call names it.
	}
	key := trace.Slice{Type: edge.Type, Value: edge.Value}
	kind, known := r.deviceCallKinds[key]
	if !known {
		kind.name = r.run.Labels.Types[edge.Type].Values[edge.Value]
		kind.detail = producer.DeviceCallDetail(kind.name)
		r.deviceCallKinds[key] = kind
	}
	inner.detail = kind.detail
	if kind.name == "" && r.state == Blocked {
		inner.detail = producer.AwaitsDevice
	}
	if r.inCall || kind.name == "" {
		return false
	}
	inner.site = r.sites.ofStack(inner.site, kind.name, edge.Arguments, producer.CallerLevel)
	return true
}

func (r *reader) leaveDeviceCall(edge *trace.Edge, inner *frame) {
	c := deviceCall{Span: trace.Span{From: edge.Begin, To: edge.Time}, site: inner.site, detail: inner.detail}
	r.member.deviceCalls.Add(c)
	if c.detail == producer.Launches {
		r.member.doesRanksWork = true
	}
	if c.awaitsWork() || c.Duration() > r.run.ticks(briefDeviceCall) {
		r.addInnerCall(Call{Enter: c.From, Exit: c.To, Site: c.site, Op: DeviceSync, Collective: None})
	}
}

// addInnerCall adds a call that has just ended, unless it overlaps another.
func (r *reader) addInnerCall(c Call) {
	if last := r.calls.Last(); r.inCall || r.top().construct == InCollective || last != nil && last.Exit > c.Enter {
		return
	}
	r.calls.Add(c)
	r.thread.ops |= 1 << c.Op
}

// enterHostCollective reports whether the thread was in none before.
func (r *reader) enterHostCollective(inner *frame, edge *trace.Edge) bool {
	if r.inCall || inner.construct == InCollective {
		return false
	}
	name := r.run.Labels.Types[edge.Type].Values[edge.Value]
	inner.site = r.sites.ofStack(inner.site, name, nil, producer.CallerLevel)
	inner.construct = InCollective
	r.member.doesRanksWork = true
	r.collective = Call{Enter: edge.Time, Site: inner.site, Op: HostCollective, Collective: None}
	r.collective.communicator, r.collective.kind = r.describeLibraryCollective(edge, r.meaningOf)
	return true
}

func (r *reader) leaveHostCollective(time int64) {
	r.collective.Exit = time
	r.addInnerCall(r.collective)
}

// describeLibraryCollective reads the group and the operation of a collective that is not MPI's, at its entry.
func (r *reader) describeLibraryCollective(edge *trace.Edge, meaningOf func(uint32) *producer.Type) (communicator int32, _ producer.CollectiveKind) {
	communicator = noCommunicator
	named := trace.Slice{Type: edge.Type, Value: edge.Value}
	for i := range edge.Arguments {
		e := &edge.Arguments[i]
		switch detail := meaningOf(e.Type).Detail; {
		case e.Value == 0:
		case detail == producer.Communicator:
			communicator = int32(e.Value & math.MaxInt32)
		case detail == producer.CollectiveName:
			named = trace.Slice{Type: e.Type, Value: e.Value}
		}
	}
	kind, known := r.collectiveKinds[named]
	if !known {
		kind = producer.CollectiveKindOf(r.run.Labels.Types[named.Type].Values[named.Value])
		r.collectiveKinds[named] = kind
	}
	return communicator, kind
}
