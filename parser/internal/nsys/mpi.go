package nsys

import (
	"hash/crc32"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/parser/internal/capture"
	"github.com/prvlens/prvlens/parser/internal/emit"
	"github.com/prvlens/prvlens/parser/internal/sqlite"
)

// An mpiTable says which table a row is from.
type mpiTable int64

const (
	messageTable mpiTable = iota
	requestTable
	collectiveTable
	otherTable
)

var mpiTables = [...]string{
	messageTable:    "MPI_P2P_EVENTS",
	requestTable:    "MPI_START_WAIT_EVENTS",
	collectiveTable: "MPI_COLLECTIVES_EVENTS",
	otherTable:      "MPI_OTHER_EVENTS",
}

// An mpiRow is a row of any of those tables. A call has one for each of its messages or requests.
type mpiRow struct {
	start, end, thread, name  int64
	communicator, request     int64
	peer, tag, size, sizeBack int64 // The peer of a collective is its root.
	table                     mpiTable
}

// An mpiReader reads the calls to MPI, and ties their requests together.
type mpiReader struct {
	*reader
	// slices has the type, value, name and state of each call.
	slices map[string]capture.Slice
	// ranges counts the calls that are only NVTX ranges.
	ranges int

	communicators map[handle][]*communicator // in the order of their creation
	worlds        map[*process]*communicator
	hasOthers     map[*process]bool // says who has communicators beside the world

	// calls has the last call of each thread, to which further rows may belong.
	calls      map[int64]*call
	requests   map[handle][]request
	persistent map[handle]mpiRow
	// unknown counts the messages and collectives whose partners are not recorded.
	unknown int
}

func newMPIReader(r *reader) *mpiReader {
	return &mpiReader{
		reader:        r,
		slices:        map[string]capture.Slice{},
		communicators: map[handle][]*communicator{},
		worlds:        map[*process]*communicator{},
		hasOthers:     map[*process]bool{},
		calls:         map[int64]*call{},
		requests:      map[handle][]request{},
		persistent:    map[handle]mpiRow{},
	}
}

// sliceOf returns the slice of a call, without a row and times.
func (m *mpiReader) sliceOf(name string) capture.Slice {
	s, known := m.slices[name]
	if known {
		return s
	}
	if !emit.IsMPI(name, true) {
		return capture.Slice{Type: extrae.UserFunction, Name: m.file.Name([]byte(name))}
	}
	labels := emit.FixedLabels()
	call, state := emit.MPICall(&labels, name, emit.NewNumbering(extrae.FirstUnlistedCall))
	if call.Value == extrae.FirstUnlistedCall { // Each file must find the same value by itself.
		const unlistedValues = 1 << 20
		call.Value += int64(crc32.ChecksumIEEE([]byte(call.Name)) % unlistedValues)
	}
	s = capture.Slice{Type: call.Type, Value: call.Value, Name: m.file.Name([]byte(call.Name)), State: uint8(state)}
	m.slices[name] = s
	return s
}

// addRange adds a call of an export that has only NVTX ranges for MPI.
func (m *mpiReader) addRange(times capture.Slice, name string) {
	s := m.sliceOf(name)
	s.Row = times.Row
	s.Begin = times.Begin
	s.End = times.End
	m.file.AddSlice(s)
	m.ranges++
}

// read goes through the calls of all tables in the order of time.
func (m *mpiReader) read() {
	m.readCommunicators()
	rows := paged.NewSorter[mpiRow](m.file.Scratch(), nil)
	for table := range mpiTables {
		m.scanRows(mpiTable(table), rows)
	}
	for row := range rows.Sorted() {
		m.apply(row)
	}
	m.finishCalls()
	if m.ranges > 0 && len(m.calls) == 0 {
		m.file.Warn(0, "its MPI calls are only NVTX ranges, without peers or communicators, so it has no messages")
	}
	if m.unknown > 0 {
		m.file.Warn(0, "messages and collectives whose communicator or peer is not recorded are not matched: %d", m.unknown)
	}
}

func (m *mpiReader) scanRows(table mpiTable, rows *paged.Sorter[mpiRow]) {
	row := mpiRow{table: table}
	peer := "remoteRank"
	if table == collectiveTable {
		peer = "rootRank"
	}
	columns := []sqlite.Column{
		sqlite.Int("start", &row.start), sqlite.Int("end", &row.end),
		sqlite.IntOr("globalTid", &row.thread, 0), sqlite.Int("textId", &row.name),
		sqlite.IntOr("commHandle", &row.communicator, 0), sqlite.IntOr("requestHandle", &row.request, 0),
		sqlite.IntOr(peer, &row.peer, sqlite.Null), sqlite.IntOr("tag", &row.tag, capture.Any),
		sqlite.IntOr("size", &row.size, 0), sqlite.IntOr("recvSize", &row.sizeBack, 0),
	}
	m.db.Scan(mpiTables[table], columns, func() {
		row.end = m.endOf(row.start, row.end)
		rows.Add(row)
	})
}
