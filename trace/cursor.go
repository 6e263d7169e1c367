package trace

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/prvlens/prvlens/internal/base/store"
)

// A Cursor reads one kind of record of one thread, in time order.
//
// The blocks that it reads are each sorted but may overlap one another: a
// message is written long before it is received, and a file need not be sorted
// at all. So the cursor holds back what the next block could still precede.
type Cursor[R any] struct {
	ctx     context.Context
	blocks  []store.Block // by their earliest time
	next    int           // the first block that is still to read
	from    int64
	decode  func(block int, dst []R) ([]R, error)
	time    func(*R) int64
	compare func(a, b R) int

	held  []R
	given int // how many of held the last call returned
	err   error
}

// Next returns the next batch of records, or nil at the end or after an error.
// Records of one time come in one batch. The caller may modify the batch, and
// use it until the next call.
func (c *Cursor[R]) Next() []R {
	c.held = c.held[:copy(c.held, c.held[c.given:])]
	c.given = 0
	for c.given == 0 && c.next < len(c.blocks) {
		c.err = c.load()
		if c.err != nil {
			c.next = len(c.blocks)
			c.held = nil
			return nil
		}
		limit := int64(math.MaxInt64)
		if c.next < len(c.blocks) {
			limit = c.blocks[c.next].Min
		}
		c.given = sort.Search(len(c.held), func(i int) bool { return c.time(&c.held[i]) >= limit })
	}
	if c.given == 0 {
		return nil
	}
	return c.held[:c.given:c.given]
}

// Err returns the error that stopped the cursor, if any.
func (c *Cursor[R]) Err() error { return c.err }

// load adds at least one block to the held records. It at least doubles them,
// so that merging a shuffled trace does not take quadratic time.
func (c *Cursor[R]) load() error {
	sorted := true
	enough := 2 * len(c.held)
	for c.next < len(c.blocks) {
		block := c.next
		c.next++
		if c.blocks[block].Max < c.from {
			continue
		}
		if err := c.ctx.Err(); err != nil {
			return err
		}
		seam := len(c.held)
		held, err := c.decode(block, c.held)
		if err != nil {
			return err
		}
		c.held = held
		if seam > 0 && seam < len(c.held) && c.compare(c.held[seam-1], c.held[seam]) > 0 {
			sorted = false
		}
		if len(c.held) >= enough {
			break
		}
	}
	if !sorted {
		sortNearly(c.held, c.compare)
	}
	return nil
}

// sortNearly sorts records of which most lie close to their place, as those of
// messages do. It inserts each in turn, until that proves to be the slow way.
func sortNearly[R any](records []R, compare func(a, b R) int) {
	const movesPerRecord = 8
	moves := 0
	for i := 1; i < len(records); i++ {
		r := records[i]
		at := i
		for ; at > 0 && compare(records[at-1], r) > 0; at-- {
			records[at] = records[at-1]
		}
		if at == i {
			continue
		}
		records[at] = r
		moves += i - at
		if moves > movesPerRecord*len(records) {
			slices.SortFunc(records, compare)
			return
		}
	}
}

// States returns a cursor over the states of a thread that reach the time from
// or lie after it, by their begin; empty states come first.
func (t *Trace) States(ctx context.Context, thread int, from int64) *Cursor[State] {
	blocks := t.store.Thread(thread).States
	return &Cursor[State]{
		ctx: ctx, blocks: blocks, from: from,
		time:    func(s *State) int64 { return s.Begin },
		compare: store.CompareStates,
		decode: func(block int, dst []State) ([]State, error) {
			start := len(dst)
			dst, err := t.store.AppendStates(dst, blocks[block])
			if blocks[block].Min < from {
				dst = dropAfter(dst, start, func(s State) bool { return max(s.Begin, s.End) < from })
			}
			return dst, err
		},
	}
}

// Points returns a cursor over the message records of the given kinds that a
// thread sees from a time on.
func (t *Trace) Points(ctx context.Context, thread int, from int64, kinds PointKind) *Cursor[Point] {
	if kinds == 0 {
		return new(Cursor[Point])
	}
	blocks := t.store.Thread(thread).Messages
	pointsPerMessage := (bits.OnesCount8(uint8(kinds)) + 1) / 2 // Each side sees half of the kinds.
	return &Cursor[Point]{
		ctx: ctx, blocks: blocks, from: from,
		time:    func(p *Point) int64 { return p.Time },
		compare: comparePoints,
		decode: func(block int, dst []Point) ([]Point, error) {
			messages, err := t.store.AppendMessages(nil, thread, blocks[block])
			start := len(dst)
			dst = slices.Grow(dst, len(messages)*pointsPerMessage)
			for i := range messages {
				dst = appendPoints(dst, &messages[i], kinds, from)
			}
			sortNearly(dst[start:], comparePoints)
			return dst, err
		},
	}
}

// dropAfter removes the unwanted records among those from start on.
func dropAfter[R any](records []R, start int, unwanted func(R) bool) []R {
	return records[:start+len(slices.DeleteFunc(records[start:], unwanted))]
}

// Stride returns the mean time that one block of a thread's records covers.
// Opening a cursor that much earlier costs about one more block.
func (t *Trace) Stride(thread int) int64 {
	th := t.store.Thread(thread)
	return max(1, t.End/int64(max(1, len(th.States), len(th.Events), len(th.Messages))))
}
