package prv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/prvtext"
	"github.com/prvlens/prvlens/parser/internal/importer"
	"github.com/prvlens/prvlens/trace"
)

// pieceSize is small enough for a piece and its records to stay in a core's cache.
const pieceSize = 256 << 10

// A body parses the records of a trace. Each worker in turn reads a piece of
// the text, parses it beside the others, waits for the piece before it to be
// staged, stages its own, and packs the blocks that this completed. Inflating
// is part of reading, so one worker inflates while the rest parse.
type body struct {
	source *source
	out    importer.Output

	// These fields belong to the worker that reads.
	reading    sync.Mutex
	carry      []byte // the start of a line that the last piece cut
	ended      bool
	lastStaged chan struct{} // closed when the last piece read has been staged

	// These fields belong to the worker that stages.
	damage damage
	order  order
	lines  int64
	bytes  int64
}

// A piece is some whole lines of the text.
type piece struct {
	text   []byte        // with wordSlack bytes of capacity to spare
	ending error         // why no piece follows, if none does
	turn   chan struct{} // closed when the piece before it has been staged
	staged chan struct{}
}

var errNoNewline = errors.New("the last line has no line end, so the file may have been cut short")

func (b *body) parse(ctx context.Context, objects *trace.Objects) error {
	b.lines = b.source.Line
	b.lastStaged = make(chan struct{})
	close(b.lastStaged)

	layout := newLayout(objects)
	workers, ctx := panics.WithContext(ctx)
	for range runtime.GOMAXPROCS(0) {
		parser := &lineParser{layout: layout, out: b.out.Builder.NewWriter()}
		workers.Go(func() error { return b.work(ctx, parser) })
	}
	return workers.Wait()
}

func (b *body) work(ctx context.Context, parser *lineParser) error {
	var p piece
	for ctx.Err() == nil && b.read(&p) {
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

// read fills p with the next piece, if there is one.
func (b *body) read(p *piece) bool {
	b.reading.Lock()
	defer b.reading.Unlock()
	if b.ended {
		return false
	}
	text, whole, err := b.readLines(append(p.text[:0], b.carry...))
	atEnd := err == io.EOF || errors.Is(err, prvtext.ErrTrailingData)
	if atEnd && len(bytes.TrimSpace(text[whole:])) > 0 {
		text = append(text, '\n')
		whole = len(text)
		err = errNoNewline
	}
	b.carry = append(b.carry[:0], text[whole:]...)
	b.ended = err != nil
	*p = piece{text: text[:whole], ending: err, turn: b.lastStaged, staged: make(chan struct{})}
	b.lastStaged = p.staged
	return true
}

// readLines appends to text until it has a line end, or reading fails. It also
// returns the size of the whole lines.
func (b *body) readLines(text []byte) (_ []byte, whole int, err error) {
	for whole == 0 && err == nil {
		start := len(text)
		text = slices.Grow(text, pieceSize+len("\n")+wordSlack)
		for len(text) < start+pieceSize && err == nil {
			var n int
			n, err = b.source.Read(text[len(text) : start+pieceSize])
			text = text[:len(text)+n]
		}
		if i := bytes.LastIndexByte(text[start:], '\n'); i >= 0 {
			whole = start + i + 1
		} else if len(text) > prvtext.MaxLine {
			err = prvtext.ErrLongLine
		}
	}
	return text, whole, err
}

// stage does all that must happen in file order.
func (b *body) stage(parser *lineParser, p *piece) error {
	parser.out.Stage()
	b.damage.merge(&parser.damage, b.lines)
	b.order.merge(parser.order, parser.lines, b.lines)
	b.lines += parser.lines

	switch {
	case p.ending == nil:
		// The last piece is not counted, so that no partial trace comes just before the whole.
		b.bytes += int64(len(p.text))
	case errors.Is(p.ending, errNoNewline), errors.Is(p.ending, prvtext.ErrTrailingData):
		b.damage.note(p.ending.Error())
	case errors.Is(p.ending, io.ErrUnexpectedEOF):
		b.damage.note(fmt.Sprintf("the compressed stream is cut short after line %d", b.lines))
	case p.ending != io.EOF:
		return fmt.Errorf("%s:%d: %w", b.source.path, b.lines+1, p.ending)
	}
	return b.out.Advance(importer.Position{Read: b.source.read.Load(), Text: b.bytes}, parser.out)
}
