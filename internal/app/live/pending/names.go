package pending

import (
	"os"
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

// tableOf returns nil for a file that has been built anew, which would give wrong names.
func (n names) tableOf(m raw.Module) *symbols.Table {
	if table, isKnown := n[m]; isKnown {
		return table
	}
	n[m] = nil
	stat, err := os.Stat(m.Path)
	if err == nil && stat.Mode().IsRegular() && stat.Size() == m.Size && stat.ModTime().Unix() == m.Modified {
		n[m], _ = symbols.Open(m.Path) // Its frames then go by their addresses.
	}
	return n[m]
}
