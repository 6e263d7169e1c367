package summary

import (
	"context"

	"github.com/prvlens/prvlens/internal/base/drawmode"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Slot is the place of one summary on a trace's shelf. The zero Slot keeps nothing.
type Slot struct {
	shelf *pile.Shelf
	key   partKey
}

// A partKey holds all that a part depends on, beside the trace.
type partKey struct {
	Window *semantic.Window
	Mode   drawmode.Mode
	Part   Part
}

// A directory is what a kept part has beside its blocks: the root of each stretch, unless that is empty.
type directory [][]node

// SlotFor returns the slot of a window in a draw mode.
func SlotFor(tr *trace.Trace, w *semantic.Window, mode drawmode.Mode) Slot {
	return Slot{shelf: pile.ShelfOf(tr), key: partKey{Window: w, Mode: mode}}
}

func (slot Slot) ofPart(p Part) pile.Slot[directory] {
	key := slot.key
	key.Part = p
	return pile.SlotFor[directory](slot.shelf, "summary", key)
}

// ofCount returns the place of the number of parts. That is empty for a summary that one process has made.
func (slot Slot) ofCount() pile.Slot[int] {
	return pile.SlotFor[int](slot.shelf, "summary's parts", slot.key)
}

func (slot Slot) isWhole() bool { return slot.ofPart(Part{Count: 1}).IsFilled() }

// IsFilled reports whether the slot has a summary, or some parts of one.
func (slot Slot) IsFilled() bool { return slot.isWhole() || slot.ofCount().IsFilled() }

// count returns the number of parts that the summary has been begun in, or else a default.
func (slot Slot) count(otherwise int) int {
	if slot.isWhole() {
		return 1
	}
	if count, ok := slot.ofCount().Load(); ok {
		return count
	}
	return otherwise
}

// Missing returns the parts that are not kept. A summary that has not been begun has as many as are wanted.
func (slot Slot) Missing(wanted int) (missing []Part) {
	count := slot.count(wanted)
	for index := range count {
		if p := (Part{Index: index, Count: count}); !slot.ofPart(p).IsFilled() {
			missing = append(missing, p)
		}
	}
	return missing
}

// Start returns the summary with the parts that are kept. It starts to evaluate
// the others, and keeps each once it is complete.
func (slot Slot) Start(ctx context.Context, r *Recipe) *Summary {
	ctx, cancel := context.WithCancel(ctx)
	s := &Summary{level: r.Source.Level(), unit: r.Source.Unit(), cancel: cancel, ended: make(chan struct{})}
	s.rows = make([][]*tree, r.Rows)
	var missing []*piece
	count := slot.count(1)
	for index := range count {
		p, isKept := slot.open(r, Part{Index: index, Count: count})
		if !isKept {
			missing = append(missing, p)
		}
		s.piles = append(s.piles, p.pile)
		for i := range p.trees {
			t := &p.trees[i]
			s.rows[t.row] = append(s.rows[t.row], t)
		}
	}
	if len(missing) == 0 {
		close(s.ended)
		return s
	}
	go func() {
		defer close(s.ended)
		defer panics.Catch(&s.err)
		for _, p := range missing {
			s.err = p.make(ctx, r)
			if s.err != nil {
				return
			}
		}
	}()
	return s
}

// keepPart evaluates one part and keeps it, unless it or the whole summary is kept already.
func (slot Slot) keepPart(ctx context.Context, r *Recipe, part Part) error {
	if slot.shelf == nil || len(slot.Missing(part.Count)) == 0 {
		return nil
	}
	if slot.count(0) != part.Count {
		slot.ofCount().Save(part.Count)
	}
	p, isKept := slot.open(r, part)
	defer p.pile.Close()
	if isKept {
		return nil
	}
	return p.make(ctx, r)
}

// A piece is a part that is open.
type piece struct {
	slot  pile.Slot[directory]
	pile  *pile.Pile
	trees []tree
}

// open returns a part as it is kept, or else with empty trees.
func (slot Slot) open(r *Recipe, part Part) (_ *piece, isKept bool) {
	p := &piece{slot: slot.ofPart(part)}
	var roots directory
	p.pile, roots, isKept = p.slot.Open()
	if !isKept {
		p.pile = slot.shelf.NewPile()
	}
	stretches := part.stretches(r.Rows, r.To)
	p.trees = make([]tree, len(stretches))
	for i := range p.trees {
		t := &p.trees[i]
		t.stretch = stretches[i]
		t.pile = p.pile
		if isKept {
			t.roots.Store(&roots[i])
			t.isComplete.Store(true)
		}
	}
	return p, isKept
}

// make evaluates the piece, and keeps it.
func (p *piece) make(ctx context.Context, r *Recipe) error {
	if err := r.grow(ctx, p.trees); err != nil {
		return err
	}
	d := make(directory, len(p.trees))
	for i := range p.trees {
		if roots := p.trees[i].roots.Load(); roots != nil {
			d[i] = *roots
		}
	}
	p.slot.Keep(p.pile, d)
	return nil
}
