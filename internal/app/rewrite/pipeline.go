package rewrite

import (
	"context"

	"github.com/prvlens/prvlens/internal/base/panics"
)

// A pipeline makes the pieces of a file side by side, and writes them in order.
type pipeline struct {
	ctx     context.Context // ends at the first error
	workers panics.Group
	write   func(piece []byte) error
	written chan struct{} // closed when the last piece that was added has been written
	buffers chan []byte   // those that no piece is using
}

// newPipeline returns a pipeline that holds at most so many pieces.
func newPipeline(ctx context.Context, maxPieces int, write func(piece []byte) error) *pipeline {
	p := &pipeline{write: write, written: make(chan struct{}), buffers: make(chan []byte, maxPieces)}
	p.workers, p.ctx = panics.WithContext(ctx)
	for range maxPieces {
		p.buffers <- nil
	}
	close(p.written)
	return p
}

// add starts to make the next piece, once there is room for it. If an earlier one has failed, it returns that error.
func (p *pipeline) add(appendPiece func(buffer []byte) []byte) error {
	buffer := <-p.buffers
	turn := p.written
	written := make(chan struct{})
	p.written = written
	p.workers.Go(func() error {
		defer func() { p.buffers <- buffer }()
		buffer = appendPiece(buffer[:0])
		select {
		case <-turn:
		case <-p.ctx.Done():
			return p.ctx.Err()
		}
		if err := p.write(buffer); err != nil {
			return err
		}
		close(written)
		return nil
	})
	return context.Cause(p.ctx)
}

// wait waits until all pieces are written.
func (p *pipeline) wait() error { return p.workers.Wait() }
