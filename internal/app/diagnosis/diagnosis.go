// Package diagnosis says why a run is slow. It puts into words what its parts find:
//
//	run         threads, calls and their needs, read from the trace
//	focus       the iterations of the main loop, without start-up
//	waits       wait states, the critical path and delay costs
//	replay      the run on an ideal network, or without one of its losses
//	devices     what the GPUs do, and why they are idle
//	efficiency  the POP factors
//	costs       all of that by metric, call path and location
//	profile     such costs as a plain value, to browse
//
// A trace is read and its waits and focus are found once. Each question is then
// about a span of time, and counts the part of each wait that lies in it.
//
// A verdict that misleads is worse than none. So a report first accounts for
// every second of every thread, and what is not understood stays a share of its
// own. The verdict names the largest loss, and the findings say where it comes from.
package diagnosis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/base/duration"
)

// Percentage writes a factor, which may be unknown.
func Percentage(factor *float64) string {
	if factor == nil {
		return "unknown"
	}
	return fmt.Sprintf("%.1f%%", 100**factor)
}

// roughly writes a share for a sentence, with a decimal only near either end.
func roughly(share float64) string {
	if share < 0.0995 || 0.995 <= share && share < 0.9995 {
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

func (a *Analysis) duration(ticks int64) string { return duration.Format(ticks, a.Unit) }

func (a *Analysis) seconds(ticks int64) float64 { return a.Seconds(float64(ticks)) }

// descending returns the keys of a map from that of the largest value on.
func descending[K comparable, V cmp.Ordered](m map[K]V, tie func(a, b K) int) []K {
	return slices.SortedFunc(maps.Keys(m), func(a, b K) int {
		if m[a] == m[b] {
			return tie(a, b)
		}
		return cmp.Compare(m[b], m[a])
	})
}

// largest returns the key of the largest value in a map, which must not be empty.
func largest[K comparable, V cmp.Ordered](m map[K]V, tie func(a, b K) int) K {
	return slices.MaxFunc(slices.Collect(maps.Keys(m)), func(a, b K) int {
		if m[a] == m[b] {
			return tie(b, a)
		}
		return cmp.Compare(m[a], m[b])
	})
}

func addTo[K comparable, V int64 | float64](sums, more map[K]V) {
	for key, value := range more {
		sums[key] += value
	}
}

func total[K comparable, V int64 | float64](m map[K]V) V {
	var sum V
	for _, value := range m {
		sum += value
	}
	return sum
}
