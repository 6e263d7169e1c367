package engine

import (
	"context"
	"io"

	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// writeIntervals writes the bursts of a timeline. That text may be as large as the
// trace, so workers hand their shares of it over in the cache folder.
func (l *localTrace) writeIntervals(ctx context.Context, out io.Writer, q numbers) error {
	rows := q.View.NumRows(l.info)
	count := workers.Count(ctx)
	if count == 0 || q.View.Span(l.info).From >= l.info.End {
		return l.writeRows(ctx, out, q, workers.Share{End: rows})
	}
	shares, err := keepIntervals(l, ctx, q)
	if err != nil {
		for _, share := range workers.Divide(rows, count) { // Some may be finished.
			l.slotOfIntervals(q, share).Remove()
		}
		return err
	}
	// All leave the cache folder before the first write, which a closed pipe may answer with a kill.
	texts := make([]handedText, len(shares))
	for i, share := range shares {
		t := &texts[i]
		t.pile, t.blocks, t.isThere = l.slotOfIntervals(q, share).Take()
		if t.isThere {
			defer t.pile.Close()
		}
	}
	for i, share := range shares {
		if texts[i].isThere {
			err = texts[i].copyTo(out)
		} else {
			err = l.writeRows(ctx, out, q, share)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A handedText is what a worker has written of some rows.
type handedText struct {
	pile    *pile.Pile
	blocks  []pile.Ref
	isThere bool
}

func (t handedText) copyTo(out io.Writer) (err error) {
	var data []byte
	for _, block := range t.blocks {
		data, err = t.pile.Append(data[:0], block)
		if err != nil {
			return err
		}
		if _, err := out.Write(data); err != nil {
			return err
		}
	}
	return nil
}

// slotOfIntervals returns the place of the text of some rows. Its directory lists the blocks in their order.
func (l *localTrace) slotOfIntervals(q numbers, positions workers.Share) pile.Slot[[]pile.Ref] {
	return pile.SlotFor[[]pile.Ref](pile.ShelfOf(l.trace), "intervals", about[workers.Share, numbers]{positions, q})
}

// keepIntervals keeps the text of each share of the rows, and returns those shares.
var keepIntervals = workers.Declare("intervals", func(l *localTrace, ctx context.Context, q numbers) ([]workers.Share, error) {
	// The diagnosis, if the view needs it, is then made once and not by every worker.
	if _, err := l.records(ctx, listedTypes(&q.View.Window)...); err != nil {
		return nil, err
	}
	return workers.Split(ctx, "rows", q.View.NumRows(l.info), func(ctx context.Context, positions workers.Share) (workers.Share, error) {
		text := pile.ShelfOf(l.trace).NewPile()
		defer text.Close()
		var blocks []pile.Ref
		addBlock := partFunc(func(data []byte) error {
			block, err := text.Add(data)
			blocks = append(blocks, block)
			return err
		})
		if err := l.writeRows(ctx, addBlock, q, positions); err != nil {
			return positions, err
		}
		l.slotOfIntervals(q, positions).HandOver(text, blocks)
		return positions, nil
	})
})

// writeRows writes the rows at some positions. The first row brings the head of the text, and the last its end.
func (l *localTrace) writeRows(ctx context.Context, out io.Writer, q numbers, positions workers.Share) error {
	v := q.View
	tr, err := l.records(ctx, listedTypes(&v.Window)...)
	if err != nil {
		return err
	}
	rows, err := semantic.Bind(v.Drawn(l.info), tr)
	if err != nil {
		return err
	}
	span := v.Span(l.info)
	info := withRowNames(l.infoOf(tr), v)
	var intervals *export.Intervals
	if positions.First == 0 {
		intervals = export.NewIntervals(out, q.Format, v.Name, info, &v.Window, span)
	} else {
		intervals = export.ResumeIntervals(out, q.Format, info, &v.Window, span)
	}
	intervals.Rename(v.Names)
	intervals.Split = v.Splitter(l.info)
	for position := positions.First; position < positions.End; position++ {
		for bursts, err := range rows.Bursts(ctx, v.Row(position), span.From, span.To) {
			if err != nil {
				return err
			}
			if err := intervals.Write(v.Row(position), bursts); err != nil {
				return err
			}
		}
	}
	if positions.End < v.NumRows(l.info) {
		return intervals.Flush()
	}
	return intervals.Close()
}

// withRowNames returns the trace's description with the names that a view gives its rows.
func withRowNames(info *trace.Info, v *view.View) *trace.Info {
	if len(v.RowNames) == 0 {
		return info
	}
	names := make([]string, info.Count(v.Window.Level))
	for row := range names {
		names[row] = v.RowName(info, row)
	}
	renamed := *info
	renamed.Names[v.Window.Level] = names
	return &renamed
}
