package rewrite

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// An edges is what a cut needs to know of a thread's events outside its range.
type edges struct {
	carried     []trace.Event // the events in force at the start that are alone of their type
	stacked     []trace.Event // the other events in force, which replace the events of their types at the start
	first       period        // the period of the counter reading that covers the start
	lastReading []trace.Event // the range's share of the reading that covers the end

	// replacesStart says that carried and stacked replace all the events at the start.
	replacesStart bool
}

// A period is a stretch of time, such as the one that a reading of counters covers.
type period struct{ begin, end int64 }

var noPeriod = period{noTime, noTime}

// divide reduces a reading to the share of its period that lies in a range.
func (p period) divide(info *trace.Info, reading []trace.Event, from, to int64) {
	inside := min(p.end, to) - max(p.begin, from)
	if inside == p.end-p.begin {
		return
	}
	share := float64(inside) / float64(p.end-p.begin)
	for i := range reading {
		if e := &reading[i]; info.Role(e.Type) == trace.RoleCounter {
			e.Value = int64(math.Round(float64(e.Value) * share))
		}
	}
}

func findEdges(ctx context.Context, tr *trace.Trace, c *cut) ([]edges, error) {
	counters := tr.Select(func(id uint32) bool { return tr.Role(id) == trace.RoleCounter })
	others := tr.Select(func(id uint32) bool { return tr.Role(id) != trace.RoleCounter })
	nestings := producer.Nestings(&tr.Info)
	isFromProfiler := producer.IsFromProfiler(&tr.Objects)
	all := make([]edges, len(c.chosen))
	return all, semantic.EachRow(ctx, len(all), func(ctx context.Context, thread int) (err error) {
		e := &all[thread]
		e.first = noPeriod
		if !c.chosen[thread] || c.NoEvents {
			return nil
		}
		if c.From > 0 && isFromProfiler && tr.Kind(thread) != trace.MetricsOnly {
			return e.startWithSlices(ctx, tr, thread, c.From, nestings)
		}
		if c.From > 0 {
			e.carried, e.stacked, err = inForce(tr.Events(ctx, thread, 0, others), c.From)
			if err != nil {
				return err
			}
			e.first, _, err = readingAt(ctx, tr, thread, counters, c.From)
			if err != nil {
				return err
			}
		}
		last, reading, err := readingAt(ctx, tr, thread, counters, c.To)
		if last.end > c.To {
			last.divide(c.info, reading, c.From, c.To)
			e.lastReading = reading
		}
		return err
	})
}

// readingAt returns a thread's first reading of counters at or after a time.
// Without one, the period ends at noTime.
func readingAt(ctx context.Context, tr *trace.Trace, thread int, counters trace.Selection, time int64) (p period, reading []trace.Event, err error) {
	// Search back for the previous reading, doubling the distance each time.
	for back := tr.Stride(thread); ; back *= 2 {
		start := max(0, time-back)
		p = noPeriod
		events := feed[trace.Event]{cursor: tr.Events(ctx, thread, start, counters)}
		for events.more() && events.batch[0].Time < time {
			p.begin = events.take().Time
		}
		if !events.more() {
			return p, nil, events.cursor.Err()
		}
		if p.begin != noTime || start == 0 {
			p = period{max(0, p.begin), events.batch[0].Time}
			return p, slices.DeleteFunc(slices.Clone(events.batch), func(e trace.Event) bool { return e.Time != p.end }), nil
		}
	}
}

// maxStackDepth bounds what is kept of a type whose values are never closed.
const maxStackDepth = 1 << 14

// A history is what the events of one type leave at the start of a cut.
type history struct {
	open   []trace.Event // values that no 0 has closed, oldest first
	closed []trace.Event // if the last event is a 0: the value that it closed, and itself

	// The events after the start change the depth, which counts from 0 there.
	depth, lowest int
}

// before notes an event up to the start.
func (h *history) before(e *trace.Event) {
	h.closed = h.closed[:0]
	switch top := len(h.open) - 1; {
	case e.Value != 0:
		if len(h.open) == 2*maxStackDepth {
			h.open = slices.Delete(h.open, 0, maxStackDepth)
		}
		h.open = append(h.open, *e)
	case top >= 0:
		h.closed = append(h.closed, h.open[top], *e)
		h.open = h.open[:top]
	}
}

// after notes an event after the start.
func (h *history) after(e *trace.Event) {
	if e.Value != 0 {
		h.depth++
	} else {
		h.depth--
		h.lowest = min(h.lowest, h.depth)
	}
}

// inForce returns the events that give each type the last value and the stack
// that it has at a time. Single events of that very time are left out.
//
// A file does not say which types nest, as functions do, and which just take one
// value after another. So an open value counts if a later 0 closes or uncovers it.
func inForce(cursor *trace.Cursor[trace.Event], time int64) (single, stacked []trace.Event, _ error) {
	histories := map[uint32]*history{}
	for batch := cursor.Next(); batch != nil; batch = cursor.Next() {
		for i := range batch {
			e := &batch[i]
			h := histories[e.Type]
			if e.Time > time {
				if h != nil {
					h.after(e)
				}
				continue
			}
			if h == nil {
				h = new(history)
				histories[e.Type] = h
			}
			h.before(e)
		}
	}
	for _, h := range histories {
		// Each later 0 below the start's depth closes a value, and the last uncovers one more.
		open := h.open[max(0, len(h.open)+h.lowest-1):]
		staysClosed := len(h.closed) > 0 && h.lowest == 0
		switch {
		case len(open) == 0 || staysClosed:
		case len(open)+len(h.closed) > 1:
			stacked = append(stacked, open...)
			stacked = append(stacked, h.closed...)
		case open[0].Time < time:
			single = append(single, open[0])
		}
	}
	slices.SortFunc(single, inFileOrder)
	slices.SortFunc(stacked, inFileOrder)
	return single, stacked, cursor.Err()
}

func inFileOrder(a, b trace.Event) int {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Order, b.Order), cmp.Compare(a.Pair, b.Pair))
}
