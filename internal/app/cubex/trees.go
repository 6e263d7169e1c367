package cubex

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
)

// calls is the call tree, and the two walks by which an index names its nodes.
type calls struct {
	tree                 profile.Tree
	kinds                []kind
	exclusive, inclusive []int
}

func newCalls(a *anchor) (*calls, error) {
	if len(a.Calls) == 0 {
		return nil, errors.New("the profile has no call paths")
	}
	regions := map[uint32]*region{}
	for _, r := range a.Regions {
		regions[r.ID] = r
	}
	c, top := new(calls), -1
	if len(a.Calls) > 1 { // as for threads that the program created
		c.tree, c.kinds, top = profile.Tree{{Name: "program", Parent: -1}}, []kind{computation}, 0
	}
	nodes := map[*call]int{}
	var add func(calls []*call, parent int) error
	add = func(calls []*call, parent int) error {
		for _, call := range calls {
			r := regions[call.Region]
			if r == nil {
				return fmt.Errorf("a call path names region %d, which is not defined", call.Region)
			}
			nodes[call], c.exclusive = len(c.tree), append(c.exclusive, len(c.tree))
			c.tree, c.kinds = append(c.tree, profile.Node{Name: call.name(r), Parent: parent}), append(c.kinds, kindOf(r))
			if err := add(call.Children, nodes[call]); err != nil {
				return err
			}
		}
		return nil
	}
	if err := add(a.Calls, top); err != nil {
		return nil, err
	}
	var expand func(parent *call)
	expand = func(parent *call) {
		for _, child := range parent.Children {
			c.inclusive = append(c.inclusive, nodes[child])
		}
		for _, child := range parent.Children {
			expand(child)
		}
	}
	for _, root := range a.Calls {
		c.inclusive = append(c.inclusive, nodes[root])
		expand(root)
	}
	return c, nil
}

// name tells apart the calls of one region that differ in their parameters.
func (c *call) name(r *region) string {
	if len(c.Parameters) == 0 {
		return r.Name
	}
	var pairs []string
	for _, p := range c.Parameters {
		pairs = append(pairs, p.Key+"="+p.Value)
	}
	return fmt.Sprintf("%.256s [%s]", r.Name, strings.Join(pairs, ", "))
}

// addSystem makes the system tree, and returns the leaf for each value of a row.
func (f *File) addSystem(roots []*systemNode) ([]int32, error) {
	s := new(system)
	top := -1
	if len(roots) > 1 {
		top = s.add("All", -1)
	}
	s.addNodes(roots, top)
	if len(s.leaves) == 0 {
		return nil, errors.New("the profile has no locations")
	}
	slices.SortStableFunc(s.ranks, func(a, b numbered) int { return cmp.Compare(a.number, b.number) })
	for _, rank := range s.ranks {
		f.RankNode = append(f.RankNode, s.tree[s.tree[rank.node].Parent].Name)
	}
	f.Profile.Trees[profile.System], f.Ranks, f.Threads = s.tree, len(s.ranks), s.threads

	slices.SortStableFunc(s.leaves, func(a, b numbered) int { return cmp.Compare(a.number, b.number) })
	leaves := make([]int32, len(s.leaves))
	for i, leaf := range s.leaves {
		leaves[i] = int32(leaf.node)
	}
	return leaves, nil
}

type system struct {
	tree          profile.Tree
	ranks, leaves []numbered
	threads       int
}

type numbered struct {
	number uint64
	node   int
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
	node := s.add(g.Name, parent)
	if g.Type == "process" || g.Type == "" {
		s.tree[node].Name = fmt.Sprint("rank ", g.Rank)
		s.ranks = append(s.ranks, numbered{uint64(g.Rank), node})
	}
	for _, l := range g.Locations {
		name, leaf := l.Name, node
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
