package parser

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/trace"
)

// pieceSize is small enough for a piece and its records to stay in a core's cache.
const pieceSize = 256 << 10

// A body parses the records of a trace. Each worker in turn reads a piece of
// the text, parses it beside the others, waits for the piece before it to be
// staged, stages its own, and packs the blocks that this completed. Inflating
// is part of reading, so one worker inflates while the rest parse.
type body struct {
	source  *source
	info    trace.Info
	opts    Options
	builder *store.Builder

	// Owned by the worker that reads.
	reading  sync.Mutex
	carry    []byte // the start of a line that the last piece cut
	ended    bool
	lastTurn chan struct{} // closed when the last piece read has been staged

	// Owned by the worker that stages.
	damage      damage
	lines       int64
	bytes       int64
	nextPartial int64
}

// A piece is some whole lines of the text.
type piece struct {
	text         []byte // with wordSlack bytes of capacity to spare
	ending       error  // why no piece follows, if none does
	turn, staged chan struct{}
}

var errNoNewline = errors.New("the last line has no line end, so the file may have been cut short")

func (b *body) parse(ctx context.Context) (*store.Store, error) {
	b.lines, b.lastTurn = b.source.lines, make(chan struct{})
	close(b.lastTurn)
	b.nextPartial = max(4<<20, firstPartial*int64(b.info.Count(trace.Thread)))

	defer context.AfterFunc(ctx, b.builder.Stop)()
	layout := newLayout(&b.info.Objects)
	workers, ctx := errgroup.WithContext(ctx)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() error { return b.work(ctx, &lineParser{layout: layout, out: b.builder.NewWriter()}) })
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	return b.builder.Snapshot()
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
		err := b.stage(parser, &p)
		if err == nil {
			close(p.staged)
		}
		if err := errors.Join(err, parser.out.Flush()); err != nil {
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
	text := append(p.text[:0], b.carry...)
	var err error
	whole := 0
	for whole == 0 && err == nil {
		start := len(text)
		text = slices.Grow(text, pieceSize+1+wordSlack)
		for len(text) < start+pieceSize && err == nil {
			var n int
			n, err = b.source.Read(text[len(text) : start+pieceSize])
			text = text[:len(text)+n]
		}
		if i := bytes.LastIndexByte(text[start:], '\n'); i >= 0 {
			whole = start + i + 1
		} else if len(text) > longestLine {
			err = errLongLine
		}
	}
	if (err == io.EOF || err == errTrailingData) && len(bytes.TrimSpace(text[whole:])) > 0 {
		text, err = append(text, '\n'), errNoNewline
		whole = len(text)
	}
	b.carry, b.ended = append(b.carry[:0], text[whole:]...), err != nil
	*p = piece{text: text[:whole], ending: err, turn: b.lastTurn, staged: make(chan struct{})}
	b.lastTurn = p.staged
	return true
}

// stage does all that must happen in file order.
func (b *body) stage(parser *lineParser, p *piece) error {
	parser.out.Stage()
	b.damage.merge(&parser.damage, b.lines)
	b.lines += parser.lines
	b.bytes += int64(len(p.text))
	if b.opts.Progress != nil {
		b.opts.Progress(b.source.read.Load(), max(0, b.source.size))
	}

	switch {
	case p.ending == nil:
		return b.offerPartial(parser.out)
	case errors.Is(p.ending, errNoNewline), errors.Is(p.ending, errTrailingData):
		b.damage.note(p.ending.Error())
	case errors.Is(p.ending, io.ErrUnexpectedEOF):
		b.damage.note(fmt.Sprintf("the compressed stream is cut short after line %d", b.lines))
	case p.ending != io.EOF:
		return fmt.Errorf("%s:%d: %w", b.source.path, b.lines+1, p.ending)
	}
	return nil
}

// A partial trace ends a block of each kind on every thread. The first comes when
// threads have a few records each; the others wait until they are worth their blocks.
const firstPartial, laterPartial = 128, 1024 // bytes of text for each thread

// offerPartial shows the records so far each time they have grown by half, so
// that drawing them all again costs a fixed multiple of drawing them once.
func (b *body) offerPartial(w *store.Writer) error {
	if b.opts.Partial == nil || b.bytes < b.nextPartial {
		return nil
	}
	b.nextPartial = b.bytes + max(b.bytes/2, laterPartial*int64(b.info.Count(trace.Thread)))
	if err := w.Flush(); err != nil {
		return err
	}
	records, err := b.builder.Snapshot()
	if err == nil {
		b.opts.Partial(trace.New(b.info, records))
	}
	return err
}
