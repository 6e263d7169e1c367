package chrome

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/base/panics"
)

// chunkSize is small enough for a chunk and its events to stay in a core's cache. Tests lower it.
var chunkSize = 128 << 10

// maxParsers is about how many parsers the one goroutine that takes their events can keep busy.
const maxParsers = 8

// A chunk is some text of the list, parsed on the guess that it begins between two events.
type chunk struct {
	text   []byte
	batch  batch
	ending error      // why no chunk follows, if none does
	parsed chan error // gives nil, or the panic of its parser
}

// chunks hands out the chunks of a text in order. With several workers, it reads and parses ahead.
type chunks struct {
	text    io.Reader
	carry   []byte // what the last chunk has cut off
	current *chunk

	ready, free chan *chunk // nil if there is one worker
	cancel      context.CancelFunc
	running     sync.WaitGroup
}

func newChunks(ctx context.Context, text io.Reader, workers int) *chunks {
	c := &chunks{text: text, current: newChunk()}
	ctx, c.cancel = context.WithCancel(ctx)
	if workers <= 1 {
		return c
	}
	ahead := 2 * min(workers, maxParsers)
	// There is room for all chunks, and for one that tells of a cancellation.
	c.ready = make(chan *chunk, ahead+2)
	c.free = make(chan *chunk, ahead+1)
	for range ahead {
		c.free <- newChunk()
	}
	c.running.Go(func() { c.readAhead(ctx) })
	return c
}

func newChunk() *chunk { return &chunk{parsed: make(chan error, 1)} }

// stop waits until nothing reads the text any more.
func (c *chunks) stop() {
	c.cancel()
	c.running.Wait()
}

// next returns the next chunk, which is valid until the one after it. None follows a chunk with an ending.
func (c *chunks) next() *chunk {
	if c.ready == nil {
		c.fill(c.current)
		c.current.batch.parse(c.current.text, false)
		return c.current
	}
	c.free <- c.current
	c.current = <-c.ready
	if err := <-c.current.parsed; err != nil {
		panics.Fail(err)
	}
	return c.current
}

func (c *chunks) readAhead(ctx context.Context) {
	for {
		var next *chunk
		select {
		case next = <-c.free:
		case <-ctx.Done():
			next = newChunk()
		}
		err := ctx.Err()
		if err == nil {
			err = panics.Call(func() error {
				c.fill(next)
				return nil
			})
		}
		isLast := err != nil || next.ending != nil
		if err != nil {
			next.parsed <- err
		} else {
			c.running.Go(next.parse)
		}
		c.ready <- next
		if isLast {
			return
		}
	}
}

func (c *chunk) parse() {
	c.parsed <- panics.Call(func() error {
		c.batch.parse(c.text, false)
		return nil
	})
}

// fill reads the next chunk's text.
func (c *chunks) fill(next *chunk) {
	text := slices.Grow(append(next.text[:0], c.carry...), chunkSize)
	size := len(text) + chunkSize
	var err error
	for len(text) < size && err == nil {
		var n int
		n, err = c.text.Read(text[len(text):size])
		text = text[:len(text)+n]
	}
	cut := len(text)
	if err == nil {
		cut = guessCut(text)
	}
	c.carry = append(c.carry[:0], text[cut:]...)
	next.text = text[:cut]
	next.ending = err
}

// guessCut returns the position of the last opening brace that follows a closing one, with
// only commas and space between. If there is none, it returns the text's length.
func guessCut(text []byte) int {
	for end := len(text); ; {
		brace := bytes.LastIndexByte(text[:end], '{')
		if brace < 0 {
			return len(text)
		}
		end = len(bytes.TrimRight(text[:brace], ", \t\r\n"))
		if end > 0 && text[end-1] == '}' {
			return brace
		}
	}
}

// A chunkReader gives the text that follows the list, part of which has been read as chunks.
type chunkReader struct {
	chunks *chunks
	rest   []byte
	ending error
}

func (r *chunkReader) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		if r.ending != nil {
			return 0, r.ending
		}
		next := r.chunks.next()
		r.rest = next.text
		r.ending = next.ending
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
