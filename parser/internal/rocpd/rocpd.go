// Package rocpd reads the SQLite databases that AMD's rocprofv3 writes.
//
// The name of each table ends in the id of a session, and a database that was
// merged has a set of tables for each. Rows refer to each other by their ids within
// a set. A call and the work that it starts have events with the same stack_id.
package rocpd

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/parser/internal/capture"
	"github.com/prvlens/prvlens/parser/internal/sqlite"
)

// Schema is that of rocpd.
var Schema = sqlite.Schema{Version: 3, Recognize: func(db *sqlite.DB) bool { return len(suffixes(db)) > 0 }, Read: read}

// suffixes returns the ends of the tables' names, one for each session.
func suffixes(db *sqlite.DB) (all []string) {
	for _, table := range db.Tables() {
		if suffix, found := strings.CutPrefix(table, "rocpd_info_process"); found {
			all = append(all, suffix)
		}
	}
	return all
}

// A session is one set of tables.
type session struct {
	db     *sqlite.DB
	file   *capture.File
	suffix string

	texts map[int64]string
	// These are by the ids of their rows.
	processes map[int64]*capture.Process
	threads   map[int64]*capture.Row
	gpus      map[int64]int
	streams   map[streamID]*capture.Row
	// ranks has those that the launcher has given.
	ranks map[*capture.Process]int
}

type streamID struct {
	process int64
	gpu     int
	stream  int64
}

func read(db *sqlite.DB, f *capture.File) {
	hasCounters := false
	for _, suffix := range suffixes(db) {
		s := &session{
			db:        db,
			file:      f,
			suffix:    suffix,
			processes: map[int64]*capture.Process{},
			threads:   map[int64]*capture.Row{},
			gpus:      map[int64]int{},
			streams:   map[streamID]*capture.Row{},
			ranks:     map[*capture.Process]int{},
		}
		if db.HasColumn(s.table("kernel_dispatch"), "start_id") {
			f.Fail("is rocpd of a schema that keeps its times in a table of their own; prvlens reads schema 3")
		}
		s.texts = db.Texts(s.table("string"), "id", "string")
		s.readProcesses()
		s.readThreads()
		s.readAgents()
		s.readRegions()
		s.readKernels()
		s.readCopies()
		hasCounters = hasCounters || s.hasKernelCounters()
	}
	if hasCounters {
		f.Warn(0, "has hardware counters, for which rocprofv3 runs one kernel at a time; record without --pmc to judge idle time and overlap")
	}
}

func (s *session) table(name string) string { return "rocpd_" + name + s.suffix }

// withEvents returns the query for a table's rows, each with its event.
func (s *session) withEvents(name string) sqlite.Query {
	return sqlite.Query{Table: s.table(name), Join: s.table("event"), JoinBy: "event_id"}
}

func (s *session) readProcesses() {
	var id, pid int64
	var environment []byte
	columns := []sqlite.Column{sqlite.Int("id", &id), sqlite.IntOr("pid", &pid, 0), sqlite.Text("environment", &environment)}
	s.db.Scan(s.table("info_process"), columns, func() {
		p := s.file.NewProcess(pid)
		s.processes[id] = p
		s.ranks[p] = rankIn(environment)
	})
}

// rankVariables are those in which launchers give a process its rank. Torchrun's comes first, since it may run within another.
var rankVariables = []string{"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}

var numberVariable = regexp.MustCompile(`"(\w*RANK)"\s*:\s*"?(\d{1,9})["\s,}]`)

// rankIn returns the rank in a process's environment. Nothing else of that is kept.
func rankIn(environment []byte) int {
	matches := numberVariable.FindAllSubmatch(environment, -1)
	for _, variable := range rankVariables {
		if i := slices.IndexFunc(matches, func(match [][]byte) bool { return string(match[1]) == variable }); i >= 0 {
			rank, _ := strconv.Atoi(string(matches[i][2])) // The pattern takes only numbers that fit.
			return rank
		}
	}
	return capture.UnknownRank
}

func (s *session) process(id int64) *capture.Process {
	if s.processes[id] == nil {
		s.processes[id] = s.file.NewProcess(id)
	}
	return s.processes[id]
}

func (s *session) readThreads() {
	var id, process, tid int64
	var name []byte
	columns := []sqlite.Column{sqlite.Int("id", &id), sqlite.IntOr("pid", &process, 0), sqlite.IntOr("tid", &tid, 0), sqlite.Text("name", &name)}
	s.db.Scan(s.table("info_thread"), columns, func() {
		row := s.file.NewThread(s.process(process), tid)
		row.IsFirst = tid == row.Process.ID
		if len(name) > 0 {
			row.Name = fmt.Sprintf("thread %d (%.64s)", tid, name)
		}
		s.threads[id] = row
	})
}

func (s *session) thread(process, id int64) *capture.Row {
	if s.threads[id] == nil {
		s.threads[id] = s.file.NewThread(s.process(process), id)
	}
	return s.threads[id]
}

// readAgents numbers the GPUs among themselves, since the CPUs are agents too.
func (s *session) readAgents() {
	var id, index int64
	var kind []byte
	columns := []sqlite.Column{sqlite.Int("id", &id), sqlite.Text("type", &kind), sqlite.IntOr("type_index", &index, 0)}
	s.db.Scan(s.table("info_agent"), columns, func() {
		if string(kind) == "GPU" {
			s.gpus[id] = int(sqlite.Unsigned(index))
		}
	})
}

func (s *session) stream(process int64, gpu int, stream int64) *capture.Row {
	id := streamID{process, gpu, stream}
	if s.streams[id] == nil {
		p := s.process(process)
		// A rank's helpers inherit its environment, so only a process with work takes the rank.
		if rank, known := s.ranks[p]; known {
			p.Rank = rank
		}
		s.streams[id] = s.file.NewStream(p, gpu, stream)
	}
	return s.streams[id]
}
