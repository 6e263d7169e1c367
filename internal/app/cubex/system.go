package cubex

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
)

// A column is the location that one value of each row belongs to.
type column struct {
	id           uint64
	node         int // node is the location's leaf in the system tree.
	isHostThread bool
}

// A process is a location group that has CPU threads.
type process struct {
	rank int
	node int
	// threads holds the threads' nodes in the system tree.
	threads []int
}

// system is the system tree while it is being made.
type system struct {
	tree      profile.Tree
	processes []process
	columns   []column
}

// addSystem makes the system tree, and returns the location of each value of a row.
func (f *File) addSystem(roots []*systemNode) ([]column, error) {
	s := new(system)
	top := noParent
	if len(roots) > 1 {
		top = s.add("All", noParent)
	}
	s.addNodes(roots, top)
	if len(s.columns) == 0 {
		return nil, errors.New("the profile has no locations")
	}
	slices.SortStableFunc(s.processes, func(a, b process) int { return cmp.Compare(a.rank, b.rank) })
	slices.SortStableFunc(s.columns, func(a, b column) int { return cmp.Compare(a.id, b.id) })

	leaves := s.leafPositions()
	for rank, p := range s.processes {
		host := s.tree[p.node].Parent
		f.RankNode = append(f.RankNode, s.tree[host].Name)
		for _, thread := range p.threads {
			f.HostThreads = append(f.HostThreads, Thread{Leaf: leaves[thread], Rank: rank})
		}
	}
	f.Ranks = len(s.processes)
	f.Threads = len(f.HostThreads)
	f.Profile.Trees[profile.System] = s.tree
	return s.columns, nil
}

// leafPositions returns for each node how many leaves come before it.
func (s *system) leafPositions() []int {
	positions := make([]int, len(s.tree))
	for node := 1; node < len(s.tree); node++ {
		positions[node] = positions[node-1]
		// The tree is listed depth first, so a node's first child follows it at once.
		if s.tree[node].Parent != node-1 {
			positions[node]++
		}
	}
	return positions
}

func (s *system) add(name string, parent int) int {
	s.tree = append(s.tree, profile.Node{Name: name, Parent: parent})
	return len(s.tree) - 1
}

func (s *system) addNodes(nodes []*systemNode, parent int) {
	for _, n := range nodes {
		node := s.add(n.Name, parent)
		for _, g := range n.Groups {
			s.addGroup(g, node)
		}
		s.addNodes(n.Children, node)
	}
}

// addGroup names ranks and threads as the profile of a trace does.
func (s *system) addGroup(g *group, parent int) {
	p := process{rank: g.Rank, node: s.add(g.Name, parent)}
	for _, l := range g.Locations {
		at := column{id: l.ID, node: p.node, isHostThread: g.isProcess() && l.isThread()}
		name := l.Name
		if at.isHostThread {
			name = fmt.Sprint("thread ", l.Number)
		}
		if len(g.Locations) > 1 {
			at.node = s.add(name, p.node)
		}
		if at.isHostThread {
			p.threads = append(p.threads, at.node)
		}
		s.columns = append(s.columns, at)
	}
	if len(p.threads) > 0 {
		s.tree[p.node].Name = fmt.Sprint("rank ", g.Rank)
		s.processes = append(s.processes, p)
	}
}

// isProcess is false for a group of metrics or of an accelerator. Old files give no type.
func (g *group) isProcess() bool {
	groupType := strings.ToLower(strings.TrimSpace(g.Type))
	return groupType == "process" || groupType == ""
}

// isThread is false for a location of metrics or of an accelerator. Old files give no type.
func (l *location) isThread() bool {
	locationType := strings.ToLower(strings.TrimSpace(l.Type))
	if locationType == "" {
		return !streamName.MatchString(l.Name)
	}
	return strings.HasSuffix(locationType, "thread")
}

// streamName matches the names that Score-P gives to streams, such as CUDA[0:7].
var streamName = regexp.MustCompile(`^\s*(CUDA|HIP|OpenCL) ?\[\d`)
