// Package nsys reads the SQLite export of NVIDIA's Nsight Systems.
//
// Each kind of record has a table, which is usually absent if it would be empty.
// Columns come and go between versions, so all are found by name. Tables are read
// once and in their own order, since package capture sorts and joins their records.
// Only the table of strings is held in memory.
//
// An export also describes the recording host: its environment, its other
// processes, and the program's output. Those tables are never read.
package nsys

import (
	"github.com/prvlens/prvlens/parser/internal/capture"
	"github.com/prvlens/prvlens/parser/internal/sqlite"
)

// Schema is that of the export.
var Schema = sqlite.Schema{Version: 1, Recognize: recognize, Read: read}

const (
	kernelTable  = "CUPTI_ACTIVITY_KIND_KERNEL"
	copyTable    = "CUPTI_ACTIVITY_KIND_MEMCPY"
	setTable     = "CUPTI_ACTIVITY_KIND_MEMSET"
	graphTable   = "CUPTI_ACTIVITY_KIND_GRAPH_TRACE"
	runtimeTable = "CUPTI_ACTIVITY_KIND_RUNTIME"
	rangeTable   = "NVTX_EVENTS"
	libraryTable = "OSRT_API"
)

func recognize(db *sqlite.DB) bool {
	return db.Has("StringIds") || db.Has("META_DATA_EXPORT") || db.Has("EXPORT_META_DATA")
}

// A reader gives one database to its file.
type reader struct {
	db   *sqlite.DB
	file *capture.File

	texts map[int64]string
	names map[int64]capture.Name // of those texts, as they are needed

	processes   map[int64]*process
	threads     map[int64]*capture.Row
	threadNames map[int64]string
	streams     map[streamID]*capture.Row
	// gpus has the physical number of each device that a process sees.
	gpus map[deviceID]int

	mpi *mpiReader
	// duration is that of the recording, or 0 if it is unknown.
	duration int64
}

func read(db *sqlite.DB, f *capture.File) {
	r := &reader{
		db:          db,
		file:        f,
		texts:       db.Texts("StringIds", "id", "value"),
		names:       map[int64]capture.Name{},
		processes:   map[int64]*process{},
		threads:     map[int64]*capture.Row{},
		threadNames: map[int64]string{},
		streams:     map[streamID]*capture.Row{},
		gpus:        map[deviceID]int{},
	}
	r.mpi = newMPIReader(r)
	r.readClock()
	r.readGPUs()
	r.readThreadNames()

	r.readKernels()
	r.readGraphs()
	r.readCopies()
	r.readRanges()
	r.mpi.read()
	r.readCalls()
	r.readMemory()
	r.readMetrics()
	r.finishProcesses()
}

func (r *reader) readClock() {
	r.db.Scan("TARGET_INFO_SESSION_START_TIME", []sqlite.Column{sqlite.IntOr("utcEpochNs", &r.file.ClockBase, 0)}, func() {})
	r.db.Scan("ANALYSIS_DETAILS", []sqlite.Column{sqlite.IntOr("duration", &r.duration, 0)}, func() {})
}

// name returns the name of a string's id.
func (r *reader) name(id int64) capture.Name {
	name, known := r.names[id]
	if text, exists := r.texts[id]; exists && !known {
		name = r.file.Name([]byte(text))
		r.names[id] = name
	}
	return name
}

// endOf returns the end of an interval. One that has none lasts to the end of the recording.
func (r *reader) endOf(start, end int64) int64 {
	if end == sqlite.Null {
		return max(start, r.duration)
	}
	return end
}
