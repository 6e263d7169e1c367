package cubex

import (
	"errors"
	"fmt"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
)

// noParent is the parent of a tree's root.
const noParent = -1

// calls is the call tree.
type calls struct {
	tree  profile.Tree
	kinds []kind
	// An index names a node by its place in one of these two walks, by the type of its metric.
	exclusive, inclusive []int
	// containers has the nodes under which Score-P gathers tasks, threads or kernels.
	containers []int
	// taskStubs has the nodes that mark where a task ran, whose values the container of tasks has too.
	taskStubs []int

	regions map[uint32]*region
	nodes   map[*call]int
}

func newCalls(a *anchor) (*calls, error) {
	if len(a.Calls) == 0 {
		return nil, errors.New("the profile has no call paths")
	}
	c := &calls{regions: map[uint32]*region{}, nodes: map[*call]int{}}
	for _, r := range a.Regions {
		c.regions[r.ID] = r
	}
	top := noParent
	if len(a.Calls) > 1 { // Threads that the program created may have roots of their own.
		top = c.addNode("program", noParent, computation)
	}
	if err := c.addCalls(a.Calls, top); err != nil {
		return nil, err
	}
	for _, root := range a.Calls {
		c.inclusive = append(c.inclusive, c.nodes[root])
		c.walkInclusive(root)
	}
	c.findContainers()
	return c, nil
}

func (c *calls) addNode(name string, parent int, k kind) int {
	c.tree = append(c.tree, profile.Node{Name: name, Parent: parent})
	c.kinds = append(c.kinds, k)
	return len(c.tree) - 1
}

// addCalls adds subtrees depth first, which is the exclusive walk.
func (c *calls) addCalls(calls []*call, parent int) error {
	for _, call := range calls {
		r := c.regions[call.Region]
		if r == nil {
			return fmt.Errorf("a call path names region %d, which is not defined", call.Region)
		}
		node := c.addNode(call.name(r), parent, kindOf(r))
		c.nodes[call] = node
		c.exclusive = append(c.exclusive, node)
		if err := c.addCalls(call.Children, node); err != nil {
			return err
		}
	}
	return nil
}

// walkInclusive lists all children of a call, and then those of each child in turn.
func (c *calls) walkInclusive(parent *call) {
	for _, child := range parent.Children {
		c.inclusive = append(c.inclusive, c.nodes[child])
	}
	for _, child := range parent.Children {
		c.walkInclusive(child)
	}
}

// isStored reports whether the file has a node. It lacks noParent and a root that was added.
func (c *calls) isStored(node int) bool { return node >= c.exclusive[0] }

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
