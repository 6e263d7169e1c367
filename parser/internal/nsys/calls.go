package nsys

import (
	"regexp"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser/internal/capture"
	"github.com/prvlens/prvlens/parser/internal/sqlite"
)

// A callTable has calls of host threads to one library.
type callTable struct {
	name      string
	eventType uint32
	label     string // if a capture has none for the type
	// state returns the thread's state in a call, or 0 to leave that to the capture.
	state func(call string) uint8
}

// callTables ends with the C library, so that the processes that do anything else are known by then.
var callTables = []callTable{
	{name: runtimeTable, eventType: extrae.RuntimeCall},
	{name: "CUBLAS_EVENTS", eventType: extrae.Operator},
	{name: "CUDNN_EVENTS", eventType: extrae.Operator},
	{name: "CUPTI_ACTIVITY_KIND_OPENACC_OTHER", eventType: extrae.OpenACCCall, label: "OpenACC construct", state: openACCState},
	{name: "CUPTI_ACTIVITY_KIND_OPENACC_DATA", eventType: extrae.OpenACCData, label: "OpenACC data", state: openACCState},
	{name: "CUPTI_ACTIVITY_KIND_OPENACC_LAUNCH", eventType: extrae.OpenACCLaunch, label: "OpenACC launch", state: openACCState},
	{name: libraryTable, eventType: extrae.LibraryCall, state: libraryState},
}

var (
	// versionSuffix is the version of CUDA that brought a call, as in cudaMemcpy_v3020. The _v2 of the driver is part of a name.
	versionSuffix = regexp.MustCompile(`_v\d{4,}$`)

	openACCWait = regexp.MustCompile(`^Wait`)
	threadWait  = regexp.MustCompile(`^(pthread_(join|mutex_(timed)?lock|cond_(timed|clock)?wait|barrier_wait|spin_lock|rwlock_\w*(rd|wr)lock)|sem_(timed)?wait|futex)$`)
	fileCall    = regexp.MustCompile(`^(p?(read|write)v?|f(read|write|open|close|flush|sync|datasync)|open(at)?|close)(64)?$`)
)

func openACCState(call string) uint8 {
	if openACCWait.MatchString(call) {
		return extrae.StateSynchronization
	}
	return extrae.StateLaunching
}

func libraryState(call string) uint8 {
	switch {
	case threadWait.MatchString(call):
		return extrae.StateSynchronization
	case fileCall.MatchString(call):
		return extrae.StateIO
	}
	return 0
}

func (r *reader) readCalls() {
	for _, table := range callTables {
		if table.label != "" && r.db.Has(table.name) {
			r.file.Label(table.eventType, table.label)
		}
		r.scanCalls(table)
	}
}

func (r *reader) scanCalls(table callTable) {
	var start, end, thread, name, correlation int64
	columns := []sqlite.Column{sqlite.Int("start", &start), sqlite.Int("end", &end), sqlite.IntOr("globalTid", &thread, 0), sqlite.Int("nameId", &name)}
	if table.eventType == extrae.RuntimeCall {
		columns = append(columns, sqlite.IntOr("correlationId", &correlation, 0))
	}
	// A launcher such as mpirun is recorded too, but it is no rank.
	skipsNew := table.eventType == extrae.LibraryCall && len(r.processes) > 0
	skipped := map[int64]bool{}
	calls := map[int64]capture.Slice{} // by name
	r.db.Scan(table.name, columns, func() {
		if skipsNew && r.processes[processOf(thread)] == nil {
			skipped[processOf(thread)] = true
			return
		}
		if thread&idMask == 0 { // A row of no thread only says that the profiler has started or stopped.
			return
		}
		s, known := calls[name]
		if !known {
			s = r.newCall(table, r.texts[name])
			calls[name] = s
		}
		s.Row = r.thread(thread)
		s.Begin = start
		s.End = r.endOf(start, end)
		s.Correlation = correlation
		r.file.AddSlice(s)
	})
	if len(skipped) > 0 {
		r.file.Warn(0, "processes that call only the C library, as a launcher does, are left out: %d", len(skipped))
	}
}

func (r *reader) newCall(table callTable, name string) capture.Slice {
	s := capture.Slice{Type: table.eventType, Name: r.file.Name([]byte(versionSuffix.ReplaceAllString(name, "")))}
	if table.state != nil {
		s.State = table.state(name)
	}
	return s
}
