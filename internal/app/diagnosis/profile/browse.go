package profile

import (
	"cmp"
	"math"
	"slices"
)

// A Mode is a way to show the values of a pane.
type Mode int

// The modes. A pane can refer only to itself and to those on its left.
const (
	Absolute Mode = iota
	OwnRoot
	MetricRoot
	MetricSelection
	CallRoot
	CallSelection
	PeerPercent
	PeerDistribution
)

var modeNames = []string{"absolute", "% of own root", "% of metric root", "% of selected metric", "% of call root", "% of selected call", "% of peers' maximum", "peer distribution"}

// ModeNames returns those of the modes that an axis has.
func (a Axis) ModeNames() []string {
	switch a {
	case Metrics:
		return modeNames[:MetricRoot]
	case Calls:
		return modeNames[:CallRoot]
	}
	return modeNames
}

// A Pane is how one tree is looked at. Its lists are replaced, never changed.
type Pane struct {
	Expanded, Selected []int // nodes; no selection means the first root
	Mode               Mode
}

// First returns the first selected node.
func (p Pane) First() int {
	if len(p.Selected) == 0 {
		return 0
	}
	return p.Selected[0]
}

// FirstLook returns the browser to start with. Its calls are open down to where the time divides.
func (p *Profile) FirstLook() (b Browser) {
	b.Panes[System].Expanded = []int{0}
	paths := p.Summarize(Pane{})
	for i := 1; i < len(paths) && paths[i].Depth == i; i++ {
		if i > 1 && paths[i-1].Inclusive <= paths[0].Inclusive/2 {
			break
		}
		b.Panes[Calls] = Pane{Expanded: p.Trees[Calls].Ancestors(paths[i].Node), Selected: []int{paths[i].Node}}
	}
	return b
}

// A Browser is how a profile is looked at. A collapsed node stands for all below
// it, and an expanded one only for itself. Each pane has the values of what is
// selected on its left.
type Browser struct {
	Panes [numAxes]Pane
	// Flat lists functions in place of call paths. The first path of each stands for it.
	Flat bool
	// Flame shows the call paths as a flame graph.
	Flame bool
	// Maximum gives a collapsed node of the system the value of its largest location, and not their sum.
	Maximum bool
}

// A Row is a line of a pane.
type Row struct {
	Node, Depth int
	Name        string
	Value       float64 // in the pane's unit
	Unit        Unit
	Share       float64 // of the root, or in the system of the largest peer

	HasChildren, Expanded, Selected bool
}

// A selection marks the nodes of each axis whose cells count.
type selection [numAxes][]bool

// references has what is 100% in each mode that refers to a pane on the left.
type references map[Mode]float64

// Browse returns the rows of each pane.
func (p *Profile) Browse(b Browser) (panes [numAxes][]Row) {
	var chosen selection
	whole := references{}
	unit := Seconds
	for axis := range numAxes {
		tree := p.Trees[axis]
		pane := b.Panes[axis].within(tree)
		own := p.exclusive(axis, chosen)
		all := tree.Inclusive(own)
		if axis == System && b.Maximum {
			all = tree.maxima(own)
		}
		if axis == Calls && b.Flat {
			panes[axis], chosen[axis] = flat(tree, own, pane)
		} else {
			panes[axis] = p.rows(axis, own, all, pane)
			chosen[axis] = tree.chosen(pane)
		}
		switch axis {
		case Metrics:
			unit = p.About[pane.First()].Unit
			whole[MetricRoot] = all[tree.root(pane.First())]
			whole[MetricSelection] = sumOf(own, chosen[axis])
		case Calls:
			whole[CallRoot] = all[tree.root(pane.First())]
			whole[CallSelection] = sumOf(own, chosen[axis])
		}

		peers := peerLimits(tree, all)
		for i := range panes[axis] {
			row := &panes[axis][i]
			whole[OwnRoot] = all[tree.root(row.Node)]
			row.Unit = unit
			row.Share = percent(row.Value, whole[OwnRoot]) / 100
			switch axis {
			case Metrics:
				row.Unit = p.About[row.Node].Unit
			case System: // Locations are compared with their peers, and not with their sum.
				row.Share = percent(row.Value, peers[row.Depth].largest) / 100
			}
			row.show(pane.Mode, whole, peers[row.Depth])
		}
	}
	return panes
}

// within returns the pane with only those selected nodes that a tree has, or else its first root.
func (p Pane) within(tree Tree) Pane {
	p.Selected = slices.DeleteFunc(slices.Clone(p.Selected), func(node int) bool { return node >= len(tree) })
	if len(p.Selected) == 0 {
		p.Selected = []int{0}
	}
	return p
}

// show puts a row's value in a mode.
func (r *Row) show(mode Mode, whole references, peers limits) {
	switch mode {
	case Absolute:
		return
	case PeerPercent:
		r.Value = percent(r.Value, peers.largest)
	case PeerDistribution:
		r.Value = percent(max(0, r.Value-peers.least), peers.largest-peers.least)
	default:
		r.Value = percent(r.Value, whole[mode])
	}
	r.Unit = Percent
}

func percent(part, whole float64) float64 {
	switch {
	case part == 0:
		return 0
	case whole == 0:
		return math.NaN()
	}
	return 100 * part / whole
}

func sumOf(values []float64, chosen []bool) (sum float64) {
	for i, value := range values {
		if chosen[i] {
			sum += value
		}
	}
	return sum
}

type limits struct{ least, largest float64 }

// peerLimits returns those of the values at each depth.
func peerLimits(t Tree, values []float64) []limits {
	var byDepth []limits
	depths := make([]int, len(t))
	for i, node := range t {
		if node.Parent >= 0 {
			depths[i] = depths[node.Parent] + 1
		}
		if depths[i] == len(byDepth) {
			byDepth = append(byDepth, limits{least: values[i], largest: values[i]})
		}
		peers := &byDepth[depths[i]]
		peers.least = min(peers.least, values[i])
		peers.largest = max(peers.largest, values[i])
	}
	return byDepth
}

// exclusive sums the cells by the nodes of an axis, where they are chosen on the axes before it.
func (p *Profile) exclusive(axis Axis, chosen selection) []float64 {
	values := make([]float64, len(p.Trees[axis]))
	for _, c := range p.Cells {
		hasMetric := axis <= Metrics || chosen[Metrics][c.At[Metrics]]
		hasCall := axis <= Calls || chosen[Calls][c.At[Calls]]
		if hasMetric && hasCall {
			values[c.At[axis]] += c.Value
		}
	}
	return values
}

// chosen marks the selected nodes, and all below those that are collapsed.
func (t Tree) chosen(pane Pane) []bool {
	chosen := make([]bool, len(t))
	coversChildren := make([]bool, len(t))
	for _, node := range pane.Selected {
		chosen[node] = true
		coversChildren[node] = !slices.Contains(pane.Expanded, node)
	}
	for i, node := range t {
		if node.Parent >= 0 && coversChildren[node.Parent] {
			chosen[i] = true
			coversChildren[i] = true
		}
	}
	return chosen
}

// children returns the roots, and the children of each node. Metrics and calls
// without a value are left out, and calls come by their value.
func (p *Profile) children(axis Axis, inclusive []float64) (roots []int, children [][]int) {
	tree := p.Trees[axis]
	children = make([][]int, len(tree))
	for i, node := range tree {
		switch {
		case inclusive[i] == 0 && axis != System && i != 0:
		case node.Parent < 0:
			roots = append(roots, i)
		default:
			children[node.Parent] = append(children[node.Parent], i)
		}
	}
	if axis == Calls {
		largerFirst := func(a, b int) int {
			return cmp.Or(cmp.Compare(inclusive[b], inclusive[a]), cmp.Compare(tree[a].Name, tree[b].Name))
		}
		slices.SortFunc(roots, largerFirst)
		for _, nodes := range children {
			slices.SortFunc(nodes, largerFirst)
		}
	}
	return roots, children
}

func (p *Profile) rows(axis Axis, own, all []float64, pane Pane) (rows []Row) {
	roots, children := p.children(axis, all)
	expanded := map[int]bool{}
	for _, node := range pane.Expanded {
		expanded[node] = true
	}
	var add func(nodes []int, depth int)
	add = func(nodes []int, depth int) {
		for _, node := range nodes {
			row := Row{Node: node, Depth: depth, Name: p.Trees[axis][node].Name, Value: all[node]}
			row.HasChildren = len(children[node]) > 0
			row.Selected = slices.Contains(pane.Selected, node)
			row.Expanded = row.HasChildren && expanded[node]
			if row.Expanded {
				row.Value = own[node]
			}
			rows = append(rows, row)
			if row.Expanded {
				add(children[node], depth+1)
			}
		}
	}
	add(roots, 0)
	return rows
}

// flat sums paths by their last function.
func flat(t Tree, own []float64, pane Pane) (rows []Row, chosen []bool) {
	positions := map[string]int{}
	for i, node := range t {
		if _, known := positions[node.Name]; !known {
			selected := slices.ContainsFunc(pane.Selected, func(other int) bool { return t[other].Name == node.Name })
			positions[node.Name] = len(rows)
			rows = append(rows, Row{Node: i, Name: node.Name, Selected: selected})
		}
		row := &rows[positions[node.Name]]
		row.Value += own[i]
		chosen = append(chosen, row.Selected)
	}
	rows = slices.DeleteFunc(rows, func(r Row) bool { return r.Value == 0 })
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.Name, b.Name)) })
	return rows, chosen
}
