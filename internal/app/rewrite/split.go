package rewrite

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/trace"
)

// maxParts stops a frequent type, given by mistake, from filling a folder.
const maxParts = 10000

// A mark is the place of an event line among the records of its task.
type mark struct {
	time   int64
	thread int
	order  uint32
}

// Split writes a trace in parts. Each event line with the given type begins the
// next part for its whole task. Times are unchanged and states are not divided.
// Parts count from 1, and name gives the path of each.
func Split(ctx context.Context, tr *trace.Trace, eventType uint32, name func(part int) string) error {
	marks, parts, err := findMarks(ctx, tr, eventType)
	if err != nil {
		return err
	}
	j := newToolJob(tr)
	lanes := j.lanes(ctx)
	for part := range parts {
		stop := func(r *record) bool {
			if part >= len(marks[r.thread]) {
				return false
			}
			m := marks[r.thread][part]
			if r.time != m.time {
				return r.time > m.time
			}
			return r.thread != m.thread || r.order >= m.order
		}
		err := j.save(ctx, name(part+1), stream{lanes: lanes, stop: stop})
		if err != nil {
			return err
		}
	}
	return nil
}

// findMarks returns, for each thread, the marks of its task.
func findMarks(ctx context.Context, tr *trace.Trace, eventType uint32) (byThread [][]mark, parts int, err error) {
	selection := tr.Select(func(id uint32) bool { return id == eventType })
	for task := range tr.Count(trace.Task) {
		var marks []mark
		first, end := tr.Within(trace.Task, task, trace.Thread)
		for thread := first; thread < end; thread++ {
			events := tr.Events(ctx, thread, 0, selection)
			for batch := events.Next(); batch != nil; batch = events.Next() {
				for _, e := range batch {
					m := mark{time: e.Time, thread: thread, order: e.Order}
					if len(marks) == 0 || marks[len(marks)-1] != m {
						marks = append(marks, m)
					}
				}
				if len(marks) >= maxParts {
					return nil, 0, fmt.Errorf("the events of type %d would make more than %d parts", eventType, maxParts)
				}
			}
			if err := events.Err(); err != nil {
				return nil, 0, err
			}
		}
		slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.time, b.time) })
		for range end - first {
			byThread = append(byThread, marks)
		}
		parts = max(parts, len(marks)+1)
	}
	if parts == 1 {
		return nil, 0, fmt.Errorf("the trace has no event of type %d", eventType)
	}
	return byThread, parts, nil
}
