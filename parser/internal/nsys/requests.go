package nsys

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser/internal/capture"
	"github.com/prvlens/prvlens/parser/internal/emit"
	"github.com/prvlens/prvlens/parser/internal/sqlite"
)

// A call is one to MPI, with what its rows have said so far.
type call struct {
	capture.Slice
	name    string
	process *process
	rows    int

	// These say what is known of the ranks that the call may depend on.
	hasPartner, lacksPartner bool
	// lastTie is the entry of the last call whose request this one completes.
	lastTie int64
}

// A request stands for what a call has started.
type request struct {
	thread  *capture.Row
	started int64
	// receive has no group unless the request is one to receive.
	receive                  capture.Endpoint
	hasPartner, lacksPartner bool
}

func (m *mpiReader) apply(row *mpiRow) {
	c := m.callOf(row)
	switch {
	case row.table == messageTable:
		m.applyMessage(c, row)
	case row.table == collectiveTable:
		m.applyCollective(c, row)
	case row.table == requestTable && strings.HasPrefix(c.name, "MPI_Start"):
		m.start(c, row.request)
	case row.table == requestTable:
		m.complete(c, row.request)
	}
}

// callOf returns the call of a row, which is the thread's last if they begin together.
func (m *mpiReader) callOf(row *mpiRow) *call {
	name := m.texts[row.name]
	c := m.calls[row.thread]
	switch {
	case c == nil:
		c = new(call)
		m.calls[row.thread] = c
	case c.Begin == row.start && c.name == name:
		c.End = max(c.End, row.end)
		c.rows++
		return c
	default:
		m.finishCall(c)
	}
	*c = call{Slice: m.sliceOf(name), name: name, process: m.process(row.thread), rows: 1, lastTie: sqlite.Null}
	c.Row = m.thread(row.thread)
	c.Begin = row.start
	c.End = row.end
	return c
}

// addArgument adds an event to a call's entry.
func (m *mpiReader) addArgument(c *call, eventType uint32, value int64) {
	m.file.AddEvent(capture.Place{Row: c.Row, Time: c.Begin}, eventType, value)
}

func (m *mpiReader) finishCall(c *call) {
	m.file.AddSlice(c.Slice)
	mayWait := c.Type == extrae.PointToPoint && c.State != extrae.StateProbing
	switch {
	case c.hasPartner:
	case c.lacksPartner:
		m.addArgument(c, extrae.Partners, extrae.UnknownPartners)
	case mayWait:
		m.addArgument(c, extrae.Partners, extrae.NoPartner)
	}
}

// finishCalls adds the last calls, and the receives that never complete.
func (m *mpiReader) finishCalls() {
	for _, thread := range slices.Sorted(maps.Keys(m.calls)) {
		m.finishCall(m.calls[thread])
	}
	var open []capture.Endpoint
	for _, queue := range m.requests {
		for _, r := range queue {
			if r.receive.Group != nil {
				open = append(open, r.receive)
			}
		}
	}
	slices.SortFunc(open, func(a, b capture.Endpoint) int {
		return cmp.Or(cmp.Compare(a.Posted, b.Posted), cmp.Compare(a.Tag, b.Tag))
	})
	for _, receive := range open {
		m.abandon(receive)
	}
	if len(m.calls) > 0 {
		m.file.Label(extrae.RequestAge, emit.RequestAgeLabel)
		m.file.Label(extrae.Partners, emit.PartnersLabel)
	}
}

func (m *mpiReader) abandon(receive capture.Endpoint) {
	receive.IsOpen = true
	m.file.AddEndpoint(receive)
}

// sends reports whether a row is a send. A call that does both has its send first.
func sends(name string, position int) bool {
	lower := strings.ToLower(name)
	return strings.Contains(lower, "send") && (position == 1 || !strings.Contains(lower, "recv"))
}

func (m *mpiReader) applyMessage(c *call, row *mpiRow) {
	switch {
	case strings.HasSuffix(c.name, "_init"):
		m.persistent[handle{c.process, row.request}] = *row
	case c.State == extrae.StateProbing:
	case strings.HasSuffix(c.name, "_replace") && c.rows == 1 && row.end > row.start: // It has one row for two peers.
		c.lacksPartner = true
		m.unknown++
	default:
		m.post(c, row, sends(c.name, c.rows))
	}
}

// post takes the send or the receive of a row, as made by a call.
func (m *mpiReader) post(c *call, row *mpiRow, isSend bool) {
	r := request{thread: c.Row, started: c.Begin}
	within := m.communicatorAt(c.process, row.communicator, row.start)
	switch {
	case row.peer == sqlite.Null, isSend && row.peer < 0: // The peer is MPI_PROC_NULL.
	case within == nil:
		r.lacksPartner = true
		m.unknown++
	default:
		r.hasPartner = true
		e := capture.Endpoint{
			Row: c.Row, Group: within.group, Peer: wildcardOr(row.peer), Tag: wildcardOr(row.tag),
			Size: row.size, Posted: c.Begin, Done: c.End, IsSend: isSend,
		}
		if isSend || row.request == 0 {
			m.file.AddEndpoint(e)
		} else {
			r.receive = e
		}
	}
	m.addRequest(c, row.request, r)
}

// wildcardOr returns a rank or a tag. Each MPI has its own negative number for any.
func wildcardOr(value int64) int32 { return int32(max(capture.Any, min(value, math.MaxInt32))) }

// addRequest notes what a call has started, and keeps that if the call has not completed it.
func (m *mpiReader) addRequest(c *call, value int64, r request) {
	c.hasPartner = c.hasPartner || r.hasPartner
	c.lacksPartner = c.lacksPartner || r.lacksPartner
	if value == 0 {
		return
	}
	// Sends that complete at once may share a handle. A receive has its own, so an earlier one there was freed unseen.
	const maxShared = 1 << 12
	h := handle{c.process, value}
	queue := m.requests[h]
	if len(queue) == maxShared {
		queue = queue[1:]
	}
	if len(queue) > 0 && queue[0].started != r.started && (queue[0].receive.Group != nil || r.receive.Group != nil) {
		for _, earlier := range queue {
			if earlier.receive.Group != nil {
				m.abandon(earlier.receive)
			}
		}
		queue = nil
	}
	m.requests[h] = append(queue, r)
}

// start starts a persistent request.
func (m *mpiReader) start(c *call, value int64) {
	prepared, known := m.persistent[handle{c.process, value}]
	if !known || prepared.table != messageTable {
		m.addRequest(c, value, request{lacksPartner: true})
		return
	}
	m.post(c, &prepared, sends(m.texts[prepared.name], 1))
}

// complete ends a request in a wait, or in a test that succeeds.
func (m *mpiReader) complete(c *call, value int64) {
	h := handle{c.process, value}
	queue := m.requests[h]
	if len(queue) == 0 {
		_, isIdle := m.persistent[h]
		c.lacksPartner = c.lacksPartner || value != 0 && !isIdle
		return
	}
	if len(queue) == 1 {
		delete(m.requests, h)
	} else {
		m.requests[h] = queue[1:]
	}
	r := queue[0]
	c.hasPartner = c.hasPartner || r.hasPartner
	c.lacksPartner = c.lacksPartner || r.lacksPartner
	switch {
	case r.receive.Group != nil:
		r.receive.Row = c.Row
		r.receive.Done = c.End
		m.file.AddEndpoint(r.receive)
	case r.hasPartner && r.thread == c.Row && r.started != c.lastTie:
		m.addArgument(c, extrae.RequestAge, c.Begin-r.started)
		c.lastTie = r.started
	}
}

func (m *mpiReader) applyCollective(c *call, row *mpiRow) {
	if strings.HasSuffix(c.name, "_init") {
		m.persistent[handle{c.process, row.request}] = *row
		return
	}
	within := m.communicatorAt(c.process, row.communicator, row.start)
	m.addRequest(c, row.request, request{thread: c.Row, started: c.Begin, hasPartner: within != nil, lacksPartner: within == nil})
	if within == nil {
		m.unknown++
		return
	}
	c.Group = within.group
	if row.peer == int64(within.place) {
		m.addArgument(c, extrae.IsRoot, 1)
	}
	sent, received := ownSizes(c.name, row, int64(max(1, within.group.Size)))
	if sent > 0 || received > 0 {
		m.addArgument(c, extrae.BytesSent, sent)
		m.addArgument(c, extrae.BytesReceived, received)
	}
}

// ownSizes returns the sizes of a collective's buffers, as Extrae gives them. The export counts a buffer once for each rank that it reaches.
func ownSizes(name string, row *mpiRow, ranks int64) (sent, received int64) {
	operation := strings.TrimPrefix(strings.ToLower(name), "mpi_")
	switch strings.TrimPrefix(operation, "i") {
	case "allreduce":
		return row.size / ranks, row.sizeBack / ranks
	case "bcast", "allgather", "allgatherv":
		return row.size / ranks, row.sizeBack
	case "reduce":
		return row.size, row.sizeBack / ranks
	}
	return row.size, row.sizeBack
}
