package translate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser/internal/emit"
	"github.com/prvlens/prvlens/parser/internal/otf2"
	"github.com/prvlens/prvlens/trace"
)

// A rowKind says what a row of the trace stands for. A task's rows are sorted by it.
type rowKind int

const (
	hostRow rowKind = iota
	streamRow
	metricsRow
)

var rowPrefixes = map[rowKind]string{streamRow: extrae.StreamPrefix, metricsRow: extrae.MetricsPrefix}

func kindOf(l *otf2.Location) rowKind {
	switch {
	case l.Type == otf2.MetricsOnly, l.IsSampler:
		return metricsRow
	case l.Type == otf2.Accelerator:
		return streamRow
	}
	return hostRow
}

// A place is where the records of a location go.
type place struct {
	*otf2.Location
	task, row int
	cpu       uint32
	// sharesRow marks a location that is defined as one of metrics. A process
	// may have dozens, so they are all shown on its first row.
	sharesRow bool
}

// addObjects makes a task of each process, with MPI's ranks first.
func (p *Plan) addObjects() error {
	processes, locations := p.sortedProcesses()
	if len(processes) == 0 {
		return errors.New("it defines no location")
	}
	a := p.archive
	info := &p.Info
	info.FirstTask = []int{0, len(processes)}
	info.FirstThread = []int{0}
	p.placeIndex = map[uint64]int{}
	nodes := map[uint32]int{}
	for _, id := range processes {
		process := a.Processes[id]
		if _, found := nodes[process.Node]; !found {
			nodes[process.Node] = len(nodes)
			info.Names[trace.Node] = append(info.Names[trace.Node], a.Strings[a.Nodes[process.Node].Name])
		}
		p.addTask(a.Strings[process.Name], nodes[process.Node], locations[id])
	}
	p.hasStreams = slices.Contains(p.rowKinds, streamRow)
	cpus := emit.AddCPUs(&info.Objects, len(nodes))
	for i := range p.places {
		p.places[i].cpu = cpus[p.places[i].row]
	}
	return nil
}

// sortedProcesses returns the processes in the order of their tasks, and the
// locations of each in the order of their rows.
func (p *Plan) sortedProcesses() (processes []uint32, locations map[uint32][]*otf2.Location) {
	ranks := map[uint64]int{}
	for rank, id := range p.archive.Ranks[otf2.MPI] {
		ranks[id] = rank
	}
	rankOf := func(l *otf2.Location) int {
		if rank, found := ranks[l.ID]; found {
			return rank
		}
		return math.MaxInt
	}
	locations = p.locationsByProcess()
	processRank := map[uint32]int{}
	for id, own := range locations {
		slices.SortFunc(own, func(a, b *otf2.Location) int {
			return cmp.Or(
				cmp.Compare(kindOf(a), kindOf(b)),
				cmp.Compare(rankOf(a), rankOf(b)),
				cmp.Compare(a.Type, b.Type),
				cmp.Compare(a.ID, b.ID),
			)
		})
		processRank[id] = math.MaxInt
		for _, l := range own {
			processRank[id] = min(processRank[id], rankOf(l))
		}
	}
	processes = slices.SortedFunc(maps.Keys(locations), func(a, b uint32) int {
		firstOfA, firstOfB := locations[a][0], locations[b][0]
		return cmp.Or(cmp.Compare(processRank[a], processRank[b]), cmp.Compare(kindOf(firstOfA), kindOf(firstOfB)), cmp.Compare(a, b))
	})
	return processes, locations
}

// locationsByProcess gives the locations of an accelerator to the process that created its context.
func (p *Plan) locationsByProcess() map[uint32][]*otf2.Location {
	a := p.archive
	byProcess := map[uint32][]*otf2.Location{}
	seen := map[uint64]bool{}
	for i := range a.Locations {
		l := &a.Locations[i]
		if seen[l.ID] {
			continue
		}
		seen[l.ID] = true
		owner := l.Process
		if group, found := a.Processes[owner]; found && group.Creator != otf2.Undefined {
			owner = group.Creator
		}
		byProcess[owner] = append(byProcess[owner], l)
	}
	return byProcess
}

func (p *Plan) addTask(name string, node int, locations []*otf2.Location) {
	info := &p.Info
	task := len(info.TaskNode)
	name = cmp.Or(name, fmt.Sprint("Process ", task))
	firstRow := info.FirstThread[task]
	var rowNames []string
	for i, l := range locations {
		at := place{Location: l, task: task, row: firstRow, sharesRow: i > 0 && l.Type == otf2.MetricsOnly}
		if !at.sharesRow {
			at.row += len(rowNames)
			own := cmp.Or(p.archive.Strings[l.Name], fmt.Sprint("thread ", len(rowNames)))
			rowNames = append(rowNames, fmt.Sprintf("%s%.64s, %.64s", rowPrefixes[kindOf(l)], name, own))
			p.rowKinds = append(p.rowKinds, kindOf(l))
		}
		p.placeIndex[l.ID] = len(p.places)
		p.places = append(p.places, at)
	}
	if len(rowNames) == 1 && kindOf(locations[0]) == hostRow {
		rowNames[0] = name
	}
	info.FirstThread = append(info.FirstThread, firstRow+len(rowNames))
	info.TaskNode = append(info.TaskNode, node)
	info.Names[trace.Task] = append(info.Names[trace.Task], name)
	info.Names[trace.Thread] = append(info.Names[trace.Thread], rowNames...)
}
