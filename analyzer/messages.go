package analyzer

import (
	"context"
	"sort"

	"github.com/prvlens/prvlens/semantic"
)

// addMessages adds the message records of a row under their partners.
func (j *job) addMessages(ctx context.Context, row int, acc *accumulator) error {
	runs, err := j.planeRuns(ctx, row)
	if err != nil {
		return err
	}
	wantsSends := j.statistic.input == sends
	return j.records.messages(ctx, row, func(p passingRecord) {
		run := sort.Search(len(runs)-1, func(i int) bool { return runs[i+1].opener.OpensAfter(p.Point) })
		at := address{plane: runs[run].plane, column: int64(j.records.partner(p.Message))}
		if at.plane < 0 || at.column < 0 {
			return
		}
		acc.cell(at) // A record in either direction makes the cell exist.
		if p.Message.Outgoing != wantsSends {
			return
		}
		if p.logical {
			acc.add(at, 0, float64(p.Message.Size))
		}
		if p.physical {
			acc.add(at, 0, float64(p.Message.Size))
		}
	})
}

// noPlane is the plane of a value that is outside all planes.
const noPlane = -1

// A planeRun is a run of control bursts whose messages go to one plane.
type planeRun struct {
	opener semantic.Burst
	plane  int64 // may be noPlane
}

// planeRuns divides a row by plane. As in Paraver, the messages of a control burst go
// to the plane of its first piece that has one, or else wait for the next burst.
func (j *job) planeRuns(ctx context.Context, row int) ([]planeRun, error) {
	if j.planes.Count == 0 {
		return []planeRun{{}}, nil
	}
	plane := follow(ctx, j.plane, row, j.span)
	defer plane.stop()
	var runs []planeRun
	waiting := false // whether the last run is still without a plane
	for bursts, err := range j.control.Bursts(ctx, row, j.span.From, j.span.To) {
		if err != nil {
			return nil, err
		}
		for _, b := range bursts {
			if !waiting {
				runs = append(runs, planeRun{opener: b})
			}
			last := len(runs) - 1
			at := j.firstPlane(b, plane)
			runs[last].plane = at
			waiting = at < 0
			if last > 0 && runs[last-1].plane == at {
				runs = runs[:last]
			}
		}
	}
	if len(runs) == 0 {
		runs = []planeRun{{plane: noPlane}}
	}
	return runs, plane.err
}

// firstPlane returns the plane of the first piece of a burst that has one, or noPlane.
func (j *job) firstPlane(b semantic.Burst, plane *follower) int64 {
	if plane.absent {
		plane.value = b.Value
	}
	for t := max(b.Begin, j.span.From); t < min(b.End, j.span.To); t = plane.end {
		if plane.end <= t {
			plane.reach(t)
		}
		if at := j.planes.index(plane.value); at >= 0 {
			return at
		}
	}
	return noPlane
}
