package model

import (
	"slices"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/semantic"
)

// A cfgPart is one view of a cfg, as a cfg of its own in which that view comes last.
type cfgPart struct {
	name   string
	file   *cfg.File
	hidden bool // a cfg opens its last timeline even if that was saved closed
}

// splitCfg returns a part for each view of a cfg, the timelines first. A cfg
// applies to a trace wholly or not at all, but its parts can fail one by one.
func splitCfg(file *cfg.File) []cfgPart {
	owners := timelineOwners{}
	for _, t := range file.Timelines {
		owners[&t.Window] = t
	}
	var inputs []*cfg.Timeline // the timelines that other views are computed from
	for _, t := range file.Timelines {
		inputs = append(inputs, owners.inputs(t)...)
	}
	for _, h := range file.Histograms {
		inputs = append(inputs, h.Control, h.Data, h.Plane)
	}

	var parts []cfgPart
	for _, t := range file.Timelines {
		if !t.Open && slices.Contains(inputs, t) {
			continue
		}
		part := &cfg.File{Timelines: owners.withInputs(t)}
		parts = append(parts, cfgPart{name: t.Name, file: part, hidden: !t.Open})
	}
	for _, h := range file.Histograms {
		part := &cfg.File{
			Timelines:  owners.withInputs(h.Control, h.Data, h.Plane),
			Histograms: []*cfg.Histogram{h},
		}
		parts = append(parts, cfgPart{name: h.Name, file: part})
	}
	return parts
}

// timelineOwners finds the timeline of a cfg that holds a window.
type timelineOwners map[*semantic.Window]*cfg.Timeline

// inputs returns the timelines that t uses directly. Some may be nil.
func (o timelineOwners) inputs(t *cfg.Timeline) []*cfg.Timeline {
	inputs := []*cfg.Timeline{t.DotColors}
	if d := t.Window.Derived; d != nil {
		inputs = append(inputs, o[d.A.Window], o[d.B.Window])
	}
	return inputs
}

// withInputs returns some timelines, each after all that it uses.
func (o timelineOwners) withInputs(roots ...*cfg.Timeline) []*cfg.Timeline {
	var ordered []*cfg.Timeline
	seen := map[*cfg.Timeline]bool{}
	var visit func([]*cfg.Timeline)
	visit = func(timelines []*cfg.Timeline) {
		for _, t := range timelines {
			if t == nil || seen[t] {
				continue
			}
			seen[t] = true
			visit(o.inputs(t))
			ordered = append(ordered, t)
		}
	}
	visit(roots)
	return ordered
}
