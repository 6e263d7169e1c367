package prv

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/parser/internal/importer"
	"github.com/prvlens/prvlens/trace"
)

// A body parses the records of a trace, or of a share of it. Each worker in turn
// reads a piece of the text, parses it beside the others, waits for the piece before
// it to be staged, stages its own, and packs the blocks that this completed.
// Inflating is part of reading, so one worker inflates while the rest parse.
type body struct {
	read *atomic.Int64 // the bytes of the file so far
	out  importer.Output

	// These fields belong to the worker that reads.
	reading    sync.Mutex
	cutter     cutter
	ended      bool
	lastStaged chan struct{} // closed when the last piece read has been staged

	// These fields belong to the worker that stages.
	notes notes
	bytes int64
}

// A piece is some whole lines of the text.
type piece struct {
	text   []byte        // with wordSlack bytes of capacity to spare
	ending error         // why no piece follows, if none does
	turn   chan struct{} // closed when the piece before it has been staged
	staged chan struct{}
}

func (b *body) parse(ctx context.Context, objects *trace.Objects, cores int) error {
	b.lastStaged = make(chan struct{})
	close(b.lastStaged)

	layout := newLayout(objects)
	workers, ctx := panics.WithContext(ctx)
	for range cores {
		parser := &lineParser{layout: layout, out: b.out.Builder.NewWriter()}
		workers.Go(func() error { return b.work(ctx, parser) })
	}
	return workers.Wait()
}

func (b *body) work(ctx context.Context, parser *lineParser) error {
	var p piece
	for ctx.Err() == nil && b.readPiece(&p) {
		parser.parse(p.text)
		select {
		case <-p.turn:
		case <-ctx.Done():
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		stageErr := b.stage(parser, &p)
		if stageErr == nil {
			close(p.staged)
		}
		if err := errors.Join(stageErr, parser.out.Flush()); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// readPiece fills p with the next piece, if there is one.
func (b *body) readPiece(p *piece) bool {
	b.reading.Lock()
	defer b.reading.Unlock()
	if b.ended {
		return false
	}
	text, ending := b.cutter.next(p.text)
	b.ended = ending != nil
	*p = piece{text: text, ending: ending, turn: b.lastStaged, staged: make(chan struct{})}
	b.lastStaged = p.staged
	return true
}

// stage does all that must happen in file order.
func (b *body) stage(parser *lineParser, p *piece) error {
	parser.out.Stage()
	b.notes.addPiece(parser)
	if p.ending == nil {
		// The last piece is not counted, so that no partial trace comes just before the whole.
		b.bytes += int64(len(p.text))
	} else if err := b.notes.end(p.ending); err != nil {
		return err
	}
	return b.out.Advance(importer.Position{Read: b.read.Load(), Text: b.bytes}, parser.out)
}
