package profile

import (
	"regexp"
	"slices"
)

// locations returns the position of each leaf of the system among the leaves, and their number.
func (p *Profile) locations() (positions []int, count int) {
	tree := p.Trees[System]
	positions = make([]int, len(tree))
	for _, node := range tree {
		if node.Parent >= 0 {
			positions[node.Parent] = -1
		}
	}
	for i := range positions {
		if positions[i] == 0 {
			positions[i], count = count, count+1
		}
	}
	return positions, count
}

// ByFunction returns a metric's value in each function itself, for each location.
func (p *Profile) ByFunction(metric int) map[string][]float64 {
	positions, count := p.locations()
	chosen, values := p.Trees[Metrics].chosen(Pane{Selected: []int{metric}}), map[string][]float64{}
	for _, c := range p.Cells {
		if name, at := p.Trees[Calls][c.At[Calls]].Name, positions[c.At[System]]; chosen[c.At[Metrics]] && at >= 0 {
			if values[name] == nil {
				values[name] = make([]float64, count)
			}
			values[name][at] += c.Value
		}
	}
	return values
}

// waitState matches our keys of wait states, and Scalasca's.
var waitState = regexp.MustCompile(`^(late|early|wait-at|omp)-|^idle-threads$|^mpi_(late|early)[a-z]+$|^(mpi|omp)_.*wait(_nxn)?$|^omp_idle_threads$`)

// WaitStates lists the metrics that are such.
func (p *Profile) WaitStates() (metrics []int) {
	for i, m := range p.About {
		if m.Unit == Seconds && waitState.MatchString(m.Key) {
			metrics = append(metrics, i)
		}
	}
	return metrics
}

// Unite returns one profile of several, in whose system each is a subtree with
// a name. Metrics are matched by key, and call paths by their functions.
func Unite(names []string, profiles []*Profile) *Profile {
	all := &Profile{Trees: [numAxes]Tree{System: {{"Runs", -1}}}}
	calls := map[Node]int{}
	for i, p := range profiles {
		var to [numAxes][]int // where each of p's nodes is in all
		add := func(axis Axis, node Node) int {
			all.Trees[axis] = append(all.Trees[axis], node)
			return len(all.Trees[axis]) - 1
		}
		for axis, tree := range p.Trees {
			for n, node := range tree {
				if node.Parent >= 0 {
					node.Parent = to[axis][node.Parent]
				}
				at := -1
				switch Axis(axis) {
				case Metrics:
					if at = slices.IndexFunc(all.About, func(m Metric) bool { return m.Key == p.About[n].Key }); at < 0 {
						at, all.About = add(Metrics, node), append(all.About, p.About[n])
					}
				case Calls:
					if n == 0 && i > 0 { // roots match whatever their names
						node = all.Trees[Calls][0]
					}
					if _, known := calls[node]; !known {
						calls[node] = add(Calls, node)
					}
					at = calls[node]
				case System:
					if node.Parent < 0 {
						node = Node{names[i], 0}
					}
					at = add(System, node)
				}
				to[axis] = append(to[axis], at)
			}
		}
		for _, c := range p.Cells {
			for axis := range c.At {
				c.At[axis] = int32(to[axis][c.At[axis]])
			}
			all.Cells = append(all.Cells, c)
		}
	}
	return all
}

// maxima gives each node the largest value at or below it.
func (t Tree) maxima(exclusive []float64) []float64 {
	values := slices.Clone(exclusive)
	for i, node := range slices.Backward(t) {
		if node.Parent >= 0 {
			values[node.Parent] = max(values[node.Parent], values[i])
		}
	}
	return values
}
