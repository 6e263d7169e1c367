package rewrite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/prvlens/prvlens/trace"
)

// A Range holds the numbers from Low to High, both included.
type Range struct{ Low, High int64 }

func (r Range) has(n int64) bool { return r.Low <= n && n <= r.High }

// Ranges is a set of numbers.
type Ranges []Range

// Has reports whether n is in the set.
func (r Ranges) Has(n int64) bool {
	return slices.ContainsFunc(r, func(r Range) bool { return r.has(n) })
}

// ParseRanges reads a list such as "1-4,7", of numbers that fit in 32 bits.
func ParseRanges(list string) (ranges Ranges, err error) {
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ';' }) {
		item = strings.TrimSpace(item)
		if item == "" {
			continue
		}
		first, last := item, item
		if dash := strings.IndexFunc(item, isDash); dash >= 0 {
			first, last = item[:dash], strings.TrimLeftFunc(item[dash:], isDash)
		}
		low, errLow := strconv.ParseUint(strings.TrimSpace(first), 10, 32)
		high, errHigh := strconv.ParseUint(strings.TrimSpace(last), 10, 32)
		if errLow != nil || errHigh != nil || low > high {
			return nil, fmt.Errorf("%.40q is neither a number nor a range such as 1-4", item)
		}
		ranges = append(ranges, Range{int64(low), int64(high)})
	}
	return ranges, nil
}

func isDash(r rune) bool { return unicode.Is(unicode.Dash, r) }

// threadsOfTasks marks the threads of the tasks whose numbers, from 1 in each
// application, lie in some ranges. No range means all.
func threadsOfTasks(o *trace.Objects, tasks Ranges) (chosen []bool, err error) {
	chosen = make([]bool, o.Count(trace.Thread))
	maxTasks := 0
	for app := range o.Count(trace.Application) {
		first, end := o.Within(trace.Application, app, trace.Task)
		maxTasks = max(maxTasks, end-first)
		for task := first; task < end; task++ {
			if len(tasks) > 0 && !tasks.Has(int64(task-first+1)) {
				continue
			}
			for thread := o.FirstThread[task]; thread < o.FirstThread[task+1]; thread++ {
				chosen[thread] = true
			}
		}
	}
	if !slices.Contains(chosen, true) {
		return nil, fmt.Errorf("no task is chosen: the trace has the tasks 1 to %d", maxTasks)
	}
	return chosen, nil
}

// Labelled returns the numbers that have a label, in any letter case.
func Labelled(labels map[uint32]string, label string) (ranges Ranges) {
	for id, l := range labels {
		if strings.EqualFold(l, label) {
			ranges = append(ranges, Range{int64(id), int64(id)})
		}
	}
	return ranges
}
