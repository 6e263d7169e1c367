package profile

import (
	"regexp"
	"slices"
)

// leaves numbers those of a tree from 0, by their node.
func (t Tree) leaves() map[int32]int {
	isParent := make([]bool, len(t))
	for _, node := range t {
		if node.Parent >= 0 {
			isParent[node.Parent] = true
		}
	}
	numbers := map[int32]int{}
	for node := range t {
		if !isParent[node] {
			numbers[int32(node)] = len(numbers)
		}
	}
	return numbers
}

// ByFunction returns a metric's value in each function itself, for each location.
func (p *Profile) ByFunction(metric int) map[string][]float64 {
	locations := p.Trees[System].leaves()
	chosen := p.Trees[Metrics].chosen(Pane{Selected: []int{metric}})
	values := map[string][]float64{}
	for _, c := range p.Cells {
		location, isLeaf := locations[c.At[System]]
		if !isLeaf || !chosen[c.At[Metrics]] {
			continue
		}
		name := p.Trees[Calls][c.At[Calls]].Name
		if values[name] == nil {
			values[name] = make([]float64, len(locations))
		}
		values[name][location] += c.Value
	}
	return values
}

// waitState matches our keys of wait states, and Scalasca's.
var waitState = regexp.MustCompile(
	`^(late|early|wait-at|omp)-|^(idle-threads|polling|burst-wait|blocked)$|^mpi_(late|early)[a-z]+$|^(mpi|omp)_.*wait(_nxn)?$|^omp_idle_threads$`)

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
	all := new(Profile)
	all.add(System, Node{Name: "Runs", Parent: -1})
	calls := map[Node]int{}
	for i, p := range profiles {
		// These give the place in the united trees of each of p's nodes.
		places := [numAxes][]int{Metrics: all.addMetrics(p), Calls: all.addCalls(p, calls), System: all.addSystem(p, names[i])}
		for _, c := range p.Cells {
			for axis, node := range c.At {
				c.At[axis] = int32(places[axis][node])
			}
			all.Cells = append(all.Cells, c)
		}
	}
	return all
}

func (p *Profile) add(axis Axis, node Node) int {
	p.Trees[axis] = append(p.Trees[axis], node)
	return len(p.Trees[axis]) - 1
}

// moved returns a node with the new place of its parent.
func (n Node) moved(places []int) Node {
	if n.Parent >= 0 {
		n.Parent = places[n.Parent]
	}
	return n
}

func (p *Profile) addMetrics(other *Profile) (places []int) {
	for i, node := range other.Trees[Metrics] {
		place := slices.IndexFunc(p.About, func(m Metric) bool { return m.Key == other.About[i].Key })
		if place < 0 {
			place = p.add(Metrics, node.moved(places))
			p.About = append(p.About, other.About[i])
		}
		places = append(places, place)
	}
	return places
}

func (p *Profile) addCalls(other *Profile, known map[Node]int) (places []int) {
	for i, node := range other.Trees[Calls] {
		node = node.moved(places)
		if i == 0 && len(known) > 0 {
			node = p.Trees[Calls][0] // Roots match whatever their names.
		}
		if _, isKnown := known[node]; !isKnown {
			known[node] = p.add(Calls, node)
		}
		places = append(places, known[node])
	}
	return places
}

func (p *Profile) addSystem(other *Profile, name string) (places []int) {
	for _, node := range other.Trees[System] {
		node = node.moved(places)
		if node.Parent < 0 {
			node = Node{Name: name, Parent: 0}
		}
		places = append(places, p.add(System, node))
	}
	return places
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
