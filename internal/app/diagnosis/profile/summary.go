package profile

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
	chosen := selection{Metrics: p.Trees[Metrics].chosen(metrics.within(p.Trees[Metrics]))}
	own := p.exclusive(Calls, chosen)
	all := p.Trees[Calls].Inclusive(own)
	maxima := p.inclusiveMaxima(chosen[Metrics])
	roots, children := p.children(Calls, all)
	var add func(nodes []int, depth int, offset float64)
	add = func(nodes []int, depth int, offset float64) {
		for _, node := range nodes {
			paths = append(paths, Summary{
				Node: node, Depth: depth, Inclusive: all[node], Exclusive: own[node], InclusiveMax: maxima[node], Offset: offset,
			})
			add(children[node], depth+1, offset)
			offset += all[node]
		}
	}
	add(roots, 0, 0)
	return paths
}

// inclusiveMaxima forms each location's inclusive values first, since maxima do
// not add. It relies on a location's cells being together.
func (p *Profile) inclusiveMaxima(metrics []bool) []float64 {
	type runningSum struct {
		location int32
		value    float64
	}
	tree := p.Trees[Calls]
	maxima := make([]float64, len(tree))
	sums := make([]runningSum, len(tree))
	for _, c := range p.Cells {
		if !metrics[c.At[Metrics]] {
			continue
		}
		for node := int(c.At[Calls]); node >= 0; node = tree[node].Parent {
			if sums[node].location != c.At[System] {
				sums[node] = runningSum{location: c.At[System]}
			}
			sums[node].value += c.Value
			maxima[node] = max(maxima[node], sums[node].value)
		}
	}
	return maxima
}
