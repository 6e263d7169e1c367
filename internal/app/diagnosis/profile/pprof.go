package profile

import (
	"io"
	"math"

	pprof "github.com/google/pprof/profile"
)

// WritePprof writes a metric, with all below it, in pprof's format. Each sample
// has its location as a label.
func (p *Profile) WritePprof(out io.Writer, metric int) error {
	about := p.About[metric]
	kind := &pprof.ValueType{Type: about.Key, Unit: string(about.Unit)}
	scale := 1.0
	if about.Unit == Seconds {
		kind.Unit = "nanoseconds"
		scale = 1e9
	}
	file := &pprof.Profile{SampleType: []*pprof.ValueType{kind}}
	stacks := addStacks(file, p.Trees[Calls])
	chosen := p.Trees[Metrics].chosen(Pane{Selected: []int{metric}})
	for _, c := range p.Cells {
		if !chosen[c.At[Metrics]] {
			continue
		}
		file.Sample = append(file.Sample, &pprof.Sample{
			Location: stacks[c.At[Calls]],
			Value:    []int64{int64(math.Round(c.Value * scale))},
			Label:    map[string][]string{"location": {p.Trees[System].Path(int(c.At[System]))}},
		})
	}
	return file.Compact().Write(out)
}

// addStacks adds the functions of a call tree to a file, and returns the stack of each node, from the innermost.
func addStacks(file *pprof.Profile, calls Tree) [][]*pprof.Location {
	stacks := make([][]*pprof.Location, len(calls))
	locations := map[string]*pprof.Location{}
	for i, node := range calls {
		location := locations[node.Name]
		if location == nil {
			id := uint64(len(locations) + 1)
			function := &pprof.Function{ID: id, Name: node.Name}
			location = &pprof.Location{ID: id, Line: []pprof.Line{{Function: function}}}
			locations[node.Name] = location
			file.Function = append(file.Function, function)
			file.Location = append(file.Location, location)
		}
		stacks[i] = []*pprof.Location{location}
		if node.Parent >= 0 {
			stacks[i] = append(stacks[i], stacks[node.Parent]...)
		}
	}
	return stacks
}
