package translate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/parser/internal/otf2"
	"github.com/prvlens/prvlens/trace"
)

// A place is where the records of a location go. One that has only metrics
// gets no row, which would count as an idle thread, and shares its task's first.
type place struct {
	*otf2.Location
	task, thread int
	cpu          uint32
}

// addObjects makes a task of each process, with MPI's ranks first.
func (p *Plan) addObjects() error {
	a, info := p.archive, &p.Info
	byProcess, known := map[uint32][]*otf2.Location{}, map[uint64]bool{}
	for i := range a.Locations {
		l := &a.Locations[i]
		if known[l.ID] {
			continue
		}
		owner := l.Process
		if group, found := a.Processes[owner]; found && group.Creator != otf2.Undefined {
			owner = group.Creator
		}
		known[l.ID], byProcess[owner] = true, append(byProcess[owner], l)
	}
	if len(byProcess) == 0 {
		return errors.New("it defines no location")
	}
	ranks := map[uint64]int{}
	for rank, id := range a.Ranks[otf2.MPI] {
		ranks[id] = rank - len(a.Ranks[otf2.MPI]) // below the 0 of any other location
	}
	for _, locations := range byProcess {
		slices.SortFunc(locations, func(a, b *otf2.Location) int {
			return cmp.Or(ranks[a.ID]-ranks[b.ID], cmp.Compare(a.Type, b.Type), cmp.Compare(a.ID, b.ID))
		})
	}
	processes := slices.SortedFunc(maps.Keys(byProcess), func(a, b uint32) int {
		return cmp.Or(ranks[byProcess[a][0].ID]-ranks[byProcess[b][0].ID], cmp.Compare(a, b))
	})

	info.FirstTask, info.FirstThread, p.taskOf = []int{0, len(processes)}, []int{0}, map[uint64]int{}
	nodes := map[uint32]int{}
	for _, id := range processes {
		process := a.Processes[id]
		if _, found := nodes[process.Node]; !found {
			nodes[process.Node] = len(nodes)
			info.Names[trace.Node] = append(info.Names[trace.Node], a.Strings[a.Nodes[process.Node].Name])
		}
		p.addTask(a.Strings[process.Name], nodes[process.Node], byProcess[id])
	}
	p.addCPUs(len(nodes))
	return nil
}

func (p *Plan) addTask(name string, node int, locations []*otf2.Location) {
	info, task := &p.Info, len(p.Info.TaskNode)
	name = cmp.Or(name, fmt.Sprint("Process ", task))
	first, names := info.FirstThread[task], []string(nil)
	for i, l := range locations {
		at := place{Location: l, task: task, thread: first}
		if i == 0 || l.Type != otf2.MetricsOnly {
			at.thread += len(names)
			names = append(names, fmt.Sprintf("%.64s, %.64s", name, cmp.Or(p.archive.Strings[l.Name], fmt.Sprint("thread ", len(names)))))
		}
		p.places, p.taskOf[l.ID] = append(p.places, at), task
	}
	if len(names) == 1 {
		names[0] = name
	}
	info.FirstThread, info.TaskNode = append(info.FirstThread, first+len(names)), append(info.TaskNode, node)
	info.Names[trace.Task], info.Names[trace.Thread] = append(info.Names[trace.Task], name), append(info.Names[trace.Thread], names...)
}

// addCPUs gives each thread a CPU of its own, as Extrae does.
func (p *Plan) addCPUs(nodes int) {
	info := &p.Info
	info.FirstCPU = make([]int, nodes+1)
	before := make([]int, len(info.TaskNode)) // threads of other tasks on the node
	for task, node := range info.TaskNode {
		before[task] = info.FirstCPU[node+1]
		info.FirstCPU[node+1] += info.FirstThread[task+1] - info.FirstThread[task]
	}
	for node := range nodes {
		info.FirstCPU[node+1] += info.FirstCPU[node]
	}
	for i := range p.places {
		at := &p.places[i]
		at.cpu = uint32(1 + info.FirstCPU[info.TaskNode[at.task]] + before[at.task] + at.thread - info.FirstThread[at.task])
	}
}

// A communicator has one group, or two if it is an intercommunicator.
type communicator struct {
	id           int64
	group, other *group
}

type group struct {
	tasks []int // in rank order
	peers []int // by the ranks that events give
	self  bool
	has   map[int]bool // made when first needed
}

// peer returns the task that a rank means to a task, or -1.
func (c *communicator) peer(task int, rank uint32) int {
	if c == nil {
		return -1
	}
	g := c.group
	if c.other != nil && g.holds(task) {
		g = c.other
	}
	switch {
	case g.self:
		return task
	case uint64(rank) < uint64(len(g.peers)):
		return g.peers[rank]
	}
	return -1
}

func (g *group) holds(task int) bool {
	if g.has == nil {
		g.has = map[int]bool{}
		for _, member := range g.tasks {
			g.has[member] = true
		}
	}
	return g.self || g.has[task]
}

// groups returns those of MPI whose members are all known.
func (p *Plan) groups() map[uint32]*group {
	var world []int
	for _, location := range p.archive.Ranks[otf2.MPI] {
		task, found := p.taskOf[location]
		if !found {
			task = -1
		}
		world = append(world, task)
	}
	groups := map[uint32]*group{}
	for id, defined := range p.archive.Groups {
		g := &group{self: defined.Self}
		for _, rank := range defined.Members {
			if rank < uint64(len(world)) && world[rank] >= 0 {
				g.tasks = append(g.tasks, world[rank])
			}
		}
		if g.peers = g.tasks; defined.Global {
			g.peers = world
		}
		if defined.Paradigm == otf2.MPI && len(g.tasks) == len(defined.Members) {
			groups[id] = g
		}
	}
	return groups
}

// addCommunicators numbers them from 1, the world first. One that stands for
// whoever uses it becomes one for each task.
func (p *Plan) addCommunicators() {
	a, groups := p.archive, p.groups()
	ids := slices.Sorted(maps.Keys(a.Communicators))
	if i := slices.IndexFunc(ids, func(id uint32) bool { return a.Strings[a.Communicators[id].Name] == "MPI_COMM_WORLD" }); i > 0 {
		ids = slices.Concat(ids[i:i+1], ids[:i], ids[i+1:])
	}
	p.communicators = map[uint32]*communicator{}
	next, anySelf := int64(1), false
	for _, id := range ids {
		defined := a.Communicators[id]
		c := &communicator{id: next, group: groups[defined.Group], other: groups[defined.Other]}
		if c.group == nil || c.other == nil && defined.Other != otf2.Undefined {
			continue
		}
		if p.communicators[id] = c; c.isSelf() {
			anySelf = true
			continue
		}
		if next++; c.other == nil {
			p.Info.Communicators = append(p.Info.Communicators, trace.Communicator{ID: c.id, Tasks: c.group.tasks})
		}
	}
	if p.firstSelf = next; anySelf {
		for task := range p.Info.Count(trace.Task) {
			p.Info.Communicators = append(p.Info.Communicators, trace.Communicator{ID: next + int64(task), Tasks: []int{task}})
		}
	}
}

func (c *communicator) isSelf() bool { return c.group.self && c.other == nil }
