package pending

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/live/stack"
)

// A Deadlock is some ranks of which none can go on before another of them does.
type Deadlock struct {
	Ranks []int `json:"ranks"`
	// Cycle has ranks of which each waits for the next, and the last for the first.
	// It is empty if they wait for a rank that has left MPI.
	Cycle []int `json:"cycle"`
	// IsSure is not set if a wait in it may also be for a slow transfer.
	IsSure bool   `json:"sure"`
	Text   string `json:"text"`
}

// findDeadlock returns nil if there is none.
func (j *Job) findDeadlock(waits []wait) *Deadlock {
	for _, mustBeSure := range []bool{true, false} {
		blocked := map[int]wait{}
		for _, w := range waits {
			if !w.mayEndAlone && (w.isSure || !mustBeSure) {
				blocked[w.rank] = w
			}
		}
		j.release(blocked)
		if len(blocked) > 0 {
			return j.describeDeadlock(blocked, mustBeSure)
		}
	}
	return nil
}

// canAct reports whether a rank may still do what another waits for.
func (j *Job) canAct(number int, blocked map[int]wait) bool {
	_, isBlocked := blocked[number]
	return !isBlocked && !j.hasFinalized(number)
}

func (j *Job) hasFinalized(number int) bool {
	return j.ranks[number] != nil && j.ranks[number].hasFinalized
}

// release removes the ranks that others can still set free, and those that they can then.
func (j *Job) release(blocked map[int]wait) {
	canAct := func(number int) bool { return j.canAct(number, blocked) }
	cannotAct := func(number int) bool { return !canAct(number) }
	for before := 0; before != len(blocked); {
		before = len(blocked)
		maps.DeleteFunc(blocked, func(_ int, w wait) bool {
			if w.needsAll {
				return !slices.ContainsFunc(w.awaited, cannotAct)
			}
			return slices.ContainsFunc(w.awaited, canAct)
		})
	}
}

// describeDeadlock follows the waits from the lowest rank, until they close or reach a rank that has left MPI.
func (j *Job) describeDeadlock(blocked map[int]wait, isSure bool) *Deadlock {
	d := &Deadlock{Ranks: slices.Sorted(maps.Keys(blocked)), Cycle: []int{}, IsSure: isSure}
	var path []int
	positions := map[int]int{}
	for at := d.Ranks[0]; d.Text == ""; {
		positions[at] = len(path)
		path = append(path, at)
		awaited := blocked[at].awaited
		next := awaited[slices.IndexFunc(awaited, func(number int) bool { return !j.canAct(number, blocked) })]
		if position, isSeen := positions[next]; isSeen {
			d.Cycle = path[position:]
			d.Text = describeCycle(d.Cycle, blocked)
		} else if j.hasFinalized(next) {
			d.Text = fmt.Sprintf("rank %d waits in %s for rank %d, which has left MPI_Finalize.", at, blocked[at].site.name(), next)
		}
		at = next
	}
	if isSure {
		d.Text = "Deadlock: " + d.Text
	} else {
		d.Text = "Likely a deadlock: " + d.Text + " The records do not say which of a rank's open requests it waits for."
	}
	if len(d.Ranks) > max(1, len(d.Cycle)) {
		d.Text += " In all, it holds up " + stack.Who(d.Ranks) + "."
	}
	return d
}

func describeCycle(cycle []int, blocked map[int]wait) string {
	const maxSpelledOut, maxListed = 3, 8
	if len(cycle) == 1 {
		return fmt.Sprintf("rank %d waits in %s for itself.", cycle[0], blocked[cycle[0]].site.name())
	}
	var steps []string
	if len(cycle) <= maxSpelledOut {
		for i, number := range cycle {
			steps = append(steps, fmt.Sprintf("waits in %s for rank %d", blocked[number].site.name(), cycle[(i+1)%len(cycle)]))
		}
		return fmt.Sprintf("rank %d %s.", cycle[0], strings.Join(steps, ", which "))
	}
	for _, number := range cycle {
		steps = append(steps, fmt.Sprint(number))
	}
	if len(steps) > maxListed {
		steps = slices.Replace(steps, maxListed-2, len(steps)-1, "...")
	}
	return fmt.Sprintf("%d ranks wait in a cycle, each for the next: %s, %d.", len(cycle), strings.Join(steps, ", "), cycle[0])
}
