package trace

import (
	"fmt"
	"sort"
	"strconv"
)

// Objects is the process and resource model of a trace. An object is known by
// its level and its row, which counts from 0 over the whole trace.
//
// The first three lists hold the row of each parent's first child, and end
// with the number of children in all.
type Objects struct {
	FirstTask   []int // by application
	FirstThread []int // by task
	FirstCPU    []int // by node; nil without a resource model
	TaskNode    []int // the node of each task; nil without a resource model

	// Names holds the names of the .row file. A list may be short or have gaps.
	Names [NumLevels][]string

	// Rows describes each thread. It is nil if all are threads of a host.
	Rows []Row
}

// Count returns the number of objects at a level. It is 0 at the resource
// levels of a trace without a resource model.
func (o *Objects) Count(level Level) int {
	switch {
	case level.IsResource() && len(o.FirstCPU) == 0:
		return 0
	case level == Workload || level == System:
		return 1
	case level == Application:
		return len(o.FirstTask) - 1
	case level == Node:
		return len(o.FirstCPU) - 1
	}
	first := o.firstChildren(level + 1)
	return first[len(first)-1]
}

// firstChildren returns the list that divides the children of a level's
// objects, or nil for a level that has one object or no children.
func (o *Objects) firstChildren(level Level) []int {
	switch level {
	case Task:
		return o.FirstThread
	case Application:
		return o.FirstTask
	case Node:
		return o.FirstCPU
	}
	return nil
}

// Within returns the rows, from first up to but not including end, that lie
// inside an object at a finer level of its hierarchy, or at its own.
func (o *Objects) Within(level Level, row int, finer Level) (first, end int) {
	if level == Workload || level == System {
		return 0, o.Count(finer)
	}
	first, end = row, row+1
	for ; level > finer; level-- {
		children := o.firstChildren(level)
		first, end = children[first], children[end]
	}
	return first, end
}

// Containing returns the row that holds an object at a coarser level of its
// hierarchy, or at its own.
func (o *Objects) Containing(level Level, row int, coarser Level) int {
	if coarser == Workload || coarser == System {
		return 0
	}
	for ; level < coarser; level++ {
		row = sort.SearchInts(o.firstChildren(level+1), row+1) - 1
	}
	return row
}

// ID returns an object's position in its hierarchy, counted from 1 within each
// parent: "1.3.2" for a thread, "2.1" for a CPU, and "" for the two roots.
func (o *Objects) ID(level Level, row int) string {
	switch level {
	case Workload, System:
		return ""
	case Application, Node:
		return strconv.Itoa(row + 1)
	}
	parent := o.Containing(level, row, level+1)
	return o.ID(level+1, parent) + "." + strconv.Itoa(row-o.firstChildren(level + 1)[parent]+1)
}

var levelTitles = [NumLevels]string{"THREAD", "TASK", "APPL", "WORKLOAD", "CPU", "NODE", "SYSTEM"}

// Name returns an object's name in the .row file, or else one like "THREAD 1.3.2".
func (o *Objects) Name(level Level, row int) string {
	if names := o.Names[level]; row < len(names) && names[row] != "" {
		return names[row]
	}
	if id := o.ID(level, row); id != "" {
		return fmt.Sprint(levelTitles[level], " ", id)
	}
	return levelTitles[level]
}

// RowOf returns the object of a level that a record with this thread and CPU
// belongs to. It is -1 at the resource levels for a record without a CPU.
func (o *Objects) RowOf(level Level, thread int, cpu uint32) int {
	switch {
	case !level.IsResource():
		return o.Containing(Thread, thread, level)
	case cpu == 0:
		return -1
	}
	return o.Containing(CPU, int(cpu)-1, level)
}
