package trace

import "slices"

// A Level is a layer of one of a trace's two hierarchies: the processes, from
// Thread up to Workload, and the resources, from CPU up to System.
type Level int

// The levels, each hierarchy from its finest to its coarsest.
const (
	Thread Level = iota
	Task
	Application
	Workload
	CPU
	Node
	System

	// NumLevels is the length of an array indexed by Level.
	NumLevels = int(System) + 1
)

var levelNames = [NumLevels]string{"thread", "task", "appl", "workload", "cpu", "node", "system"}

// String returns the level's name as cfg files spell it.
func (l Level) String() string {
	if l < Thread || l > System {
		return "unknown level"
	}
	return levelNames[l]
}

// ParseLevel is the inverse of [Level.String].
func ParseLevel(name string) (level Level, ok bool) {
	i := slices.Index(levelNames[:], name)
	return Level(max(i, 0)), i >= 0
}

// IsResource reports whether l is CPU, Node or System.
func (l Level) IsResource() bool { return l >= CPU }

// Contains reports whether l is other, or coarser than it in the same hierarchy.
func (l Level) Contains(other Level) bool {
	return l.IsResource() == other.IsResource() && l >= other
}
