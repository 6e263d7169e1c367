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
	return modeNames[:[...]Mode{MetricRoot, CallRoot, PeerDistribution + 1}[a]]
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
	for i := 1; i < len(paths) && paths[i].Depth == i && (i == 1 || paths[i-1].Inclusive > paths[0].Inclusive/2); i++ {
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

// Browse returns the rows of each pane.
func (p *Profile) Browse(b Browser) (panes [numAxes][]Row) {
	var chosen [numAxes][]bool
	var bases [PeerPercent]float64 // what is 100% in each mode
	unit := Seconds
	for axis := range numAxes {
		tree, pane := p.Trees[axis], b.Panes[axis]
		if pane.Selected = slices.DeleteFunc(slices.Clone(pane.Selected), func(node int) bool { return node >= len(tree) }); len(pane.Selected) == 0 {
			pane.Selected = []int{0}
		}
		own := p.exclusive(axis, chosen)
		all := tree.Inclusive(own)
		if axis == System && b.Maximum {
			all = tree.maxima(own)
		}
		if axis == Calls && b.Flat {
			panes[axis], chosen[axis] = flat(tree, own, pane)
		} else {
			panes[axis], chosen[axis] = p.rows(axis, own, all, pane), tree.chosen(pane)
		}
		if axis < System {
			bases[MetricRoot+2*Mode(axis)] = all[tree.root(pane.Selected[0])]
			bases[MetricSelection+2*Mode(axis)] = sumOf(own, chosen[axis])
		}
		if axis == Metrics {
			unit = p.About[pane.Selected[0]].Unit
		}
		peers := peerLimits(tree, all)
		for i := range panes[axis] {
			row := &panes[axis][i]
			if row.Unit = unit; axis == Metrics {
				row.Unit = p.About[row.Node].Unit
			}
			bases[OwnRoot] = all[tree.root(row.Node)]
			if row.Share = percent(row.Value, bases[OwnRoot]) / 100; axis == System { // where peers are what one compares
				row.Share = percent(row.Value, peers[row.Depth][1]) / 100
			}
			row.show(pane.Mode, bases[:], peers[row.Depth])
		}
	}
	return panes
}

// show puts a row's value in a mode. peers has the least and the largest value at its depth.
func (r *Row) show(mode Mode, bases []float64, peers [2]float64) {
	switch mode {
	case Absolute:
		return
	case PeerPercent:
		r.Value = percent(r.Value, peers[1])
	case PeerDistribution:
		r.Value = percent(max(0, r.Value-peers[0]), peers[1]-peers[0])
	default:
		r.Value = percent(r.Value, bases[mode])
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

func peerLimits(t Tree, values []float64) (limits [][2]float64) {
	depths := make([]int, len(t))
	for i, node := range t {
		if node.Parent >= 0 {
			depths[i] = depths[node.Parent] + 1
		}
		if depths[i] == len(limits) {
			limits = append(limits, [2]float64{values[i], values[i]})
		}
		l := &limits[depths[i]]
		l[0], l[1] = min(l[0], values[i]), max(l[1], values[i])
	}
	return limits
}

// exclusive sums the cells by the nodes of an axis, where they are chosen on the axes before it.
func (p *Profile) exclusive(axis Axis, chosen [numAxes][]bool) []float64 {
	values := make([]float64, len(p.Trees[axis]))
	for _, c := range p.Cells {
		if (axis <= Metrics || chosen[Metrics][c.At[Metrics]]) && (axis <= Calls || chosen[Calls][c.At[Calls]]) {
			values[c.At[axis]] += c.Value
		}
	}
	return values
}

// chosen marks the selected nodes, and all below those that are collapsed.
func (t Tree) chosen(pane Pane) []bool {
	chosen, covers := make([]bool, len(t)), make([]bool, len(t))
	for _, node := range pane.Selected {
		chosen[node], covers[node] = true, !slices.Contains(pane.Expanded, node)
	}
	for i, node := range t {
		if node.Parent >= 0 && covers[node.Parent] {
			chosen[i], covers[i] = true, true
		}
	}
	return chosen
}

// children lists those of each node, with the roots last. Metrics and calls
// without a value are left out, and calls come by their value.
func (p *Profile) children(axis Axis, inclusive []float64) [][]int {
	tree := p.Trees[axis]
	children := make([][]int, len(tree)+1)
	for i, node := range tree {
		if parent := (node.Parent + len(children)) % len(children); inclusive[i] != 0 || axis == System || i == 0 {
			children[parent] = append(children[parent], i)
		}
	}
	for _, nodes := range children {
		if axis == Calls {
			slices.SortFunc(nodes, func(a, b int) int {
				return cmp.Or(cmp.Compare(inclusive[b], inclusive[a]), cmp.Compare(tree[a].Name, tree[b].Name))
			})
		}
	}
	return children
}

func (p *Profile) rows(axis Axis, own, all []float64, pane Pane) (rows []Row) {
	children, expanded := p.children(axis, all), make([]bool, len(own))
	for _, node := range pane.Expanded {
		if node < len(expanded) {
			expanded[node] = true
		}
	}
	var add func(nodes []int, depth int)
	add = func(nodes []int, depth int) {
		for _, node := range nodes {
			row := Row{Node: node, Depth: depth, Name: p.Trees[axis][node].Name, Value: all[node], HasChildren: len(children[node]) > 0}
			if row.Selected, row.Expanded = slices.Contains(pane.Selected, node), row.HasChildren && expanded[node]; row.Expanded {
				row.Value = own[node]
			}
			if rows = append(rows, row); row.Expanded {
				add(children[node], depth+1)
			}
		}
	}
	add(children[len(own)], 0)
	return rows
}

// flat sums paths by their last function.
func flat(t Tree, own []float64, pane Pane) (rows []Row, chosen []bool) {
	positions := map[string]int{}
	for i, node := range t {
		if _, known := positions[node.Name]; !known {
			selected := slices.ContainsFunc(pane.Selected, func(other int) bool { return t[other].Name == node.Name })
			positions[node.Name], rows = len(rows), append(rows, Row{Node: i, Name: node.Name, Selected: selected})
		}
		row := &rows[positions[node.Name]]
		row.Value, chosen = row.Value+own[i], append(chosen, row.Selected)
	}
	rows = slices.DeleteFunc(rows, func(r Row) bool { return r.Value == 0 })
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.Name, b.Name)) })
	return rows, chosen
}

// A Summary is a call path with its values, summed over locations but for the maximum.
type Summary struct {
	Node, Depth                        int
	Inclusive, Exclusive, InclusiveMax float64
	// Offset is the inclusive value of all that lies to its left in a flame graph.
	Offset float64
}

// Summarize lists the call paths that have some of the selected metrics, each
// before its children, and the larger first.
func (p *Profile) Summarize(metrics Pane) (paths []Summary) {
	if len(metrics.Selected) == 0 {
		metrics.Selected = []int{0}
	}
	tree, chosen := p.Trees[Calls], [numAxes][]bool{Metrics: p.Trees[Metrics].chosen(metrics)}
	own := p.exclusive(Calls, chosen)
	all, most := tree.Inclusive(own), p.inclusiveMaxima(chosen[Metrics])
	children := p.children(Calls, all)
	var add func(nodes []int, depth int, offset float64)
	add = func(nodes []int, depth int, offset float64) {
		for _, node := range nodes {
			paths = append(paths, Summary{node, depth, all[node], own[node], most[node], offset})
			add(children[node], depth+1, offset)
			offset += all[node]
		}
	}
	add(children[len(tree)], 0, 0)
	return paths
}

// inclusiveMaxima forms each location's inclusive values first, since maxima do
// not add. It relies on a location's cells being together.
func (p *Profile) inclusiveMaxima(metrics []bool) []float64 {
	tree := p.Trees[Calls]
	most, sums, owners := make([]float64, len(tree)), make([]float64, len(tree)), make([]int32, len(tree))
	for _, c := range p.Cells {
		for node := int(c.At[Calls]); node >= 0 && metrics[c.At[Metrics]]; node = tree[node].Parent {
			if owners[node] != c.At[System] {
				owners[node], sums[node] = c.At[System], 0
			}
			sums[node] += c.Value
			most[node] = max(most[node], sums[node])
		}
	}
	return most
}
