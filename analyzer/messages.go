package analyzer

import (
	"context"
	"sort"

	"github.com/prvlens/prvlens/semantic"
)

// bookMessages books the message records of a row under their partners.
func (j *job) bookMessages(ctx context.Context, row int, l *ledger) error {
	eras, err := j.eras(ctx, row)
	if err != nil {
		return err
	}
	return j.records.messages(ctx, row, func(p passing) {
		era := sort.Search(len(eras)-1, func(i int) bool { return eras[i+1].opener.OpensAfter(p.Point) })
		at := address{plane: eras[era].plane, column: int64(j.records.partner(p.Message))}
		if at.plane < 0 || at.column < 0 {
			return
		}
		l.cell(at) // a record in either direction makes the cell exist
		if p.Message.Outgoing != (j.statistic.input == sends) {
			return
		}
		if p.logical {
			l.add(at, 0, float64(p.Message.Size))
		}
		if p.physical {
			l.add(at, 0, float64(p.Message.Size))
		}
	})
}

// An era is a run of control bursts whose messages go to one plane.
type era struct {
	opener semantic.Burst
	plane  int64 // -1 for none
}

// eras divides a row by plane. As in Paraver, the messages of a control burst go
// to the plane of its first piece that has one, or else wait for the next burst.
func (j *job) eras(ctx context.Context, row int) ([]era, error) {
	if j.planes.Count == 0 {
		return []era{{}}, nil
	}
	plane := follow(ctx, j.plane, row, j.span)
	defer plane.stop()
	var eras []era
	waiting := false // whether the last era is still without a plane
	for bursts, err := range j.control.Bursts(ctx, row, j.span.From, j.span.To) {
		if err != nil {
			return nil, err
		}
		for _, b := range bursts {
			if !waiting {
				eras = append(eras, era{opener: b})
			}
			last, at := len(eras)-1, j.firstPlane(b, plane)
			eras[last].plane, waiting = at, at < 0
			if last > 0 && eras[last-1].plane == at {
				eras = eras[:last]
			}
		}
	}
	if len(eras) == 0 {
		eras = []era{{plane: -1}}
	}
	return eras, plane.err
}

// firstPlane returns the plane of the first piece of a burst that has one, or -1.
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
	return -1
}
