package cubex

import "slices"

// Score-P gathers the call trees of tasks under the artificial region TASKS, and
// those of threads and kernels likewise. Such a container lies below the root,
// whose inclusive values may leave it out. A task also has a stub, a leaf at the
// place where it ran, so the file has its time twice. The tree under TASKS is
// the one that counts, since only it says what the task called.

const tasksContainer = "TASKS"

var containerNames = []string{tasksContainer, "THREADS", "KERNELS"}

const taskNote = "The time of OpenMP tasks is under TASKS, and not also in the call paths in which they ran."

func (r *region) isContainer() bool {
	return slices.Contains(containerNames, r.Name) && (r.Role == "artificial" || r.Role == "")
}

// findContainers lists the containers and the stubs of tasks.
func (c *calls) findContainers() {
	taskRegions := map[uint32]bool{}
	taskTrees := map[*call]bool{}
	for call, node := range c.nodes {
		r := c.regions[call.Region]
		if !r.isContainer() {
			continue
		}
		c.containers = append(c.containers, node)
		if r.Name != tasksContainer {
			continue
		}
		for _, task := range call.Children {
			taskRegions[task.Region] = true
			taskTrees[task] = true
		}
	}
	for call, node := range c.nodes {
		if taskRegions[call.Region] && !taskTrees[call] && len(call.Children) == 0 {
			c.taskStubs = append(c.taskStubs, node)
		}
	}
}

// containersApart returns the containers that their parent's inclusive values
// leave out. That shows where the parent has less than its children together.
func (c *calls) containersApart(m matrix) map[int]bool {
	apart := map[int]bool{}
	if len(c.containers) == 0 {
		return apart
	}
	children := map[int][]int{}
	for _, node := range m.calls() {
		parent := c.tree[node].Parent
		children[parent] = append(children[parent], node)
	}
	// Checking each parent once bounds the work, however many containers it has.
	rests := map[int][]float64{}
	for _, container := range c.containers {
		if m[container] == nil {
			continue
		}
		parent := c.tree[container].Parent
		if rests[parent] == nil {
			rests[parent] = m.rest(parent, children[parent])
		}
		for i, value := range m[container] {
			const noise = 1e-6
			if value > 0 && rests[parent][i] < -noise*value {
				apart[container] = true
			}
		}
	}
	return apart
}

// rest returns what is left of a parent's row without the rows of its children, of which it has at least one.
func (m matrix) rest(parent int, children []int) []float64 {
	rest := make([]float64, len(m[children[0]]))
	copy(rest, m[parent])
	for _, child := range children {
		for i, value := range m[child] {
			rest[i] -= value
		}
	}
	return rest
}

// dropTaskStubs removes from an exclusive matrix the values that it has twice.
func (v *values) dropTaskStubs(m matrix) {
	for _, stub := range v.calls.taskStubs {
		if m[stub] != nil {
			delete(m, stub)
			v.held -= v.locations
		}
	}
}
