package nsys

import (
	"crypto/sha256"
	"fmt"
	"math"
	"sort"

	"github.com/prvlens/prvlens/parser/internal/capture"
	"github.com/prvlens/prvlens/parser/internal/sqlite"
)

// A communicator is one of MPI, as one process sees it.
type communicator struct {
	key     string
	group   *capture.Group
	created int64
	// place is the process's rank within it.
	place int32
	// copies counts the duplicates that were made of it.
	copies int
}

// A handle is how a process refers to a communicator or a request. MPI uses it again once that is freed.
type handle struct {
	process *process
	value   int64
}

// A creation is a row of MPI_COMMUNICATORS. That of a duplicate has no place and no size.
type creation struct {
	rank, time, handle, parent, place, size int64
	// Newer files have a unique id. Older ones have the first member, with its own count of such communicators.
	id, root, rootCount int64
}

// readRanks gives the processes their ranks, and returns those of each rank in the order of their jobs.
func (m *mpiReader) readRanks() map[int64][]*process {
	var thread, rank int64
	m.db.Scan("MPI_RANKS", []sqlite.Column{sqlite.Int("globalTid", &thread), sqlite.Int("rank", &rank)}, func() {
		if thread != sqlite.Null && rank >= 0 && rank <= math.MaxInt32 {
			m.process(thread).mpiRank = int(rank)
		}
	})
	byRank := map[int64][]*process{}
	for _, p := range m.sortedProcesses() {
		if p.mpiRank == capture.UnknownRank {
			continue
		}
		rank := int64(p.mpiRank)
		p.job = len(byRank[rank])
		if p.job == 0 {
			p.Rank = p.mpiRank
		}
		byRank[rank] = append(byRank[rank], p)
	}
	return byRank
}

func (m *mpiReader) readCommunicators() {
	byRank := m.readRanks()
	var c creation
	columns := []sqlite.Column{
		sqlite.Int("rank", &c.rank), sqlite.IntOr("timestamp", &c.time, 0),
		sqlite.Int("commHandle", &c.handle), sqlite.IntOr("parentHandle", &c.parent, 0),
		sqlite.IntOr("localRank", &c.place, -1), sqlite.IntOr("size", &c.size, 0), sqlite.IntOr("commUid", &c.id, 0),
		sqlite.IntOr("groupRoot", &c.root, -1), sqlite.IntOr("groupRootUid", &c.rootCount, 0),
	}
	jobs := map[int64]int{} // The table has no processes, but each job begins with its world.
	m.db.Select(sqlite.Query{Table: "MPI_COMMUNICATORS", OrderBy: "timestamp"}, columns, func() {
		if c.isWorld() {
			jobs[c.rank]++
		}
		if processes := byRank[c.rank]; len(processes) > 0 {
			job := min(max(1, jobs[c.rank]), len(processes)) - 1
			m.create(processes[job], &c)
		}
	})
}

func (c *creation) isWorld() bool { return c.parent == 0 && c.root < 0 && c.place == c.rank }

func (m *mpiReader) create(p *process, c *creation) {
	created := &communicator{created: c.time, place: int32(min(c.place, math.MaxInt32))}
	size := int(sqlite.Unsigned(c.size))
	parent := m.communicatorAt(p, c.parent, c.time)
	switch {
	case c.isWorld():
		created.key = fmt.Sprintf("MPI %d", p.job)
		m.worlds[p] = created
		m.file.WorldSize = max(m.file.WorldSize, size)
	case c.place >= 0 && c.id != 0:
		created.key = fmt.Sprintf("MPI %d id %d", p.job, c.id)
	case c.place >= 0 && c.root >= 0:
		created.key = fmt.Sprintf("MPI %d root %d %d", p.job, c.root, c.rootCount)
	case parent != nil: // All members make their duplicates in one order.
		parent.copies++
		created.key = fmt.Sprintf("MPI copy %d of %x", parent.copies, sha256.Sum256([]byte(parent.key)))
		created.place = parent.place
		size = parent.group.Size
	}
	if created.key != "" {
		created.group = m.file.Group(created.key)
		created.group.Size = size
		created.group.Place(p.Process, created.place)
	}
	if !c.isWorld() {
		m.hasOthers[p] = true
	}
	h := handle{p, c.handle}
	m.communicators[h] = append(m.communicators[h], created)
}

// communicatorAt returns what a handle stands for at a time, or nil if that is unknown.
func (m *mpiReader) communicatorAt(p *process, value, time int64) *communicator {
	if value == 0 && !m.hasOthers[p] { // MPI_Mrecv names none.
		return m.worlds[p]
	}
	uses := m.communicators[handle{p, value}]
	later := sort.Search(len(uses), func(i int) bool { return uses[i].created > time })
	if later == 0 || uses[later-1].group == nil {
		return nil
	}
	return uses[later-1]
}
