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
	plane  int64
}

// eras divides a row by plane. A message goes to the plane in which the control
// burst that holds it begins, and those in empty bursts go with the next.
func (j *job) eras(ctx context.Context, row int) ([]era, error) {
	if j.planes.Count == 0 {
		return []era{{}}, nil
	}
	plane := follow(ctx, j.plane, row, j.span)
	defer plane.stop()
	var eras []era
	var opener semantic.Burst // the burst after the last that was not empty
	opened := false
	for bursts, err := range j.control.Bursts(ctx, row, j.span.From, j.span.To) {
		if err != nil {
			return nil, err
		}
		for _, b := range bursts {
			if !opened {
				opener = b
			}
			if opened = b.Begin == b.End; opened {
				continue
			}
			if begin := max(b.Begin, j.span.From); plane.absent {
				plane.value = b.Value
			} else if plane.end <= begin {
				plane.reach(begin)
			}
			if at := j.planes.index(plane.value); len(eras) == 0 || eras[len(eras)-1].plane != at {
				eras = append(eras, era{opener, at})
			}
		}
	}
	return eras, plane.err
}
