package pending

import (
	"path"

	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/base/raw"
	"github.com/prvlens/prvlens/internal/base/symbols"
)

// names has the table of each module that has been asked for, or nil if it has none.
type names map[raw.Module]*symbols.Table

// stackOf returns the recorded stack of a call.
func (n names) stackOf(s site) stack.Stack {
	frames := stack.Stack{{Function: s.name()}}
	nodes := s.thread.Nodes
	for i := nodes[s.node].Parent; i != 0; i = nodes[i].Parent {
		if module := nodes[i].Module; module != nil {
			frames = append(frames, stack.At(n.tableOf(*module), path.Base(module.Path), nodes[i].Address)...)
		}
	}
	frames = frames.ForPeople()
	frames[0] = stack.Frame{Function: s.name()}
	return frames
}

func (n names) tableOf(m raw.Module) *symbols.Table {
	if _, isKnown := n[m]; !isKnown {
		n[m] = symbols.OpenUnchanged(m.Path, m.Size, m.Modified)
	}
	return n[m]
}
