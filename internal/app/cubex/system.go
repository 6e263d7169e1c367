package cubex

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
)

// addSystem makes the system tree, and returns the leaf for each value of a row.
func (f *File) addSystem(roots []*systemNode) ([]int32, error) {
	s := new(system)
	top := noParent
	if len(roots) > 1 {
		top = s.add("All", noParent)
	}
	s.addNodes(roots, top)
	if len(s.leaves) == 0 {
		return nil, errors.New("the profile has no locations")
	}
	slices.SortStableFunc(s.ranks, byNumber)
	for _, rank := range s.ranks {
		f.RankNode = append(f.RankNode, s.tree[s.tree[rank.node].Parent].Name)
	}
	f.Profile.Trees[profile.System] = s.tree
	f.Ranks = len(s.ranks)
	f.Threads = s.threads

	slices.SortStableFunc(s.leaves, byNumber)
	leaves := make([]int32, len(s.leaves))
	for i, leaf := range s.leaves {
		leaves[i] = int32(leaf.node)
	}
	return leaves, nil
}

// system is the system tree while it is being made.
type system struct {
	tree          profile.Tree
	ranks, leaves []numbered
	threads       int
}

// A numbered is a node of the system tree, with its rank or the id of its location.
type numbered struct {
	number uint64
	node   int
}

func byNumber(a, b numbered) int { return cmp.Compare(a.number, b.number) }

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
	node := s.add(g.Name, parent)
	if g.Type == "process" || g.Type == "" {
		s.tree[node].Name = fmt.Sprint("rank ", g.Rank)
		s.ranks = append(s.ranks, numbered{uint64(g.Rank), node})
	}
	for _, l := range g.Locations {
		name := l.Name
		leaf := node
		if strings.HasSuffix(l.Type, "thread") || l.Type == "" {
			name = fmt.Sprint("thread ", l.Number)
			s.threads++
		}
		if len(g.Locations) > 1 {
			leaf = s.add(name, node)
		}
		s.leaves = append(s.leaves, numbered{l.ID, leaf})
	}
}
