package profile

import (
	"io"
	"math"

	pprof "github.com/google/pprof/profile"
)

// WritePprof writes a metric, with all below it, in pprof's format. Each sample
// has its location as a label.
func (p *Profile) WritePprof(out io.Writer, metric int) error {
	about, scale := p.About[metric], 1.0
	kind := &pprof.ValueType{Type: about.Key, Unit: string(about.Unit)}
	if about.Unit == Seconds {
		kind.Unit, scale = "nanoseconds", 1e9
	}
	file := &pprof.Profile{SampleType: []*pprof.ValueType{kind}}
	stacks, functions := make([][]*pprof.Location, len(p.Trees[Calls])), map[string]*pprof.Location{}
	for i, node := range p.Trees[Calls] {
		if functions[node.Name] == nil {
			id := uint64(len(functions) + 1)
			function := &pprof.Function{ID: id, Name: node.Name}
			functions[node.Name] = &pprof.Location{ID: id, Line: []pprof.Line{{Function: function}}}
			file.Function, file.Location = append(file.Function, function), append(file.Location, functions[node.Name])
		}
		if stacks[i] = []*pprof.Location{functions[node.Name]}; node.Parent >= 0 {
			stacks[i] = append(stacks[i], stacks[node.Parent]...)
		}
	}
	chosen := p.Trees[Metrics].chosen(Pane{Selected: []int{metric}})
	for _, c := range p.Cells {
		if chosen[c.At[Metrics]] {
			file.Sample = append(file.Sample, &pprof.Sample{
				Location: stacks[c.At[Calls]], Value: []int64{int64(math.Round(c.Value * scale))},
				Label: map[string][]string{"location": {p.Trees[System].Path(int(c.At[System]))}},
			})
		}
	}
	return file.Compact().Write(out)
}
