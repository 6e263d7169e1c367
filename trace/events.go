package trace

import (
	"cmp"
	"context"
	"slices"

	"github.com/prvlens/prvlens/internal/base/store"
)

// A Selection is a set of event types, prepared for reading.
type Selection struct {
	own     *store.Selection
	derived *store.Selection // nil unless it has types that an analysis added
}

// Select prepares the reading of the events whose type satisfies wanted.
// The values of other types are never decoded.
func (t *Trace) Select(wanted func(eventType uint32) bool) Selection {
	selection := Selection{own: t.store.Select(wanted)}
	if t.extra != nil && slices.ContainsFunc(t.extra.EventTypes(), wanted) {
		selection.derived = t.extra.Select(wanted)
	}
	return selection
}

// derivedOrder puts a derived event after the trace's own events of its time.
const derivedOrder = 1 << 28

// Events returns a cursor over the selected events of a thread from a time on.
func (t *Trace) Events(ctx context.Context, thread int, from int64, selection Selection) *Cursor[Event] {
	blocks := t.store.Thread(thread).Events
	var isDerived []bool
	if selection.derived != nil {
		blocks, isDerived = mergeBlocks(blocks, t.extra.Thread(thread).Events)
	}
	return &Cursor[Event]{
		ctx: ctx, blocks: blocks, from: from,
		time:    func(e *Event) int64 { return e.Time },
		compare: compareEvents,
		decode: func(block int, dst []Event) (_ []Event, err error) {
			start := len(dst)
			if isDerived != nil && isDerived[block] {
				dst, err = t.extra.AppendEvents(dst, blocks[block], selection.derived)
				for i := start; i < len(dst); i++ {
					dst[i].Order |= derivedOrder
				}
			} else {
				dst, err = t.store.AppendEvents(dst, blocks[block], selection.own)
			}
			if blocks[block].Min < from {
				dst = dropAfter(dst, start, func(e Event) bool { return e.Time < from })
			}
			return dst, err
		},
	}
}

func compareEvents(a, b Event) int {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Order, b.Order), cmp.Compare(a.Pair, b.Pair))
}

// mergeBlocks joins two lists of blocks by their earliest time.
func mergeBlocks(own, derived []store.Block) (blocks []store.Block, isDerived []bool) {
	for len(own)+len(derived) > 0 {
		takeDerived := len(own) == 0 || len(derived) > 0 && derived[0].Min < own[0].Min
		if takeDerived {
			blocks = append(blocks, derived[0])
			derived = derived[1:]
		} else {
			blocks = append(blocks, own[0])
			own = own[1:]
		}
		isDerived = append(isDerived, takeDerived)
	}
	return blocks, isDerived
}
