package semantic

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/trace"
)

// A level with fewer rows than cores, such as the workload, would leave cores
// idle. So its rows are cut into slices of time, which are evaluated side by side
// and handed on in order. A range in mid-trace has the same bursts as the whole
// row, so the cuts do not show.

const (
	// A slice has at least so many records, and so many blocks of the busiest
	// thread, since the blocks at its edges are unpacked twice.
	minSliceRecords = 1 << 18
	minSliceBlocks  = 12

	// A slice that waits for its turn holds at most sliceChunks chunks of bursts.
	chunkBursts = 1 << 11
	sliceChunks = 1 << 8
)

var errNeedsReplay = errors.New("the slice depends on what came before it")

// sliceLength returns the time for a slice of the window's rows, or 0.
func (w *Window) sliceLength(tr *trace.Trace) int64 {
	records := tr.Counts.States + tr.Counts.Events + tr.Counts.Messages
	if tr.Count(w.Level) >= runtime.GOMAXPROCS(0) || records < minSliceRecords || w.hasHistory() {
		return 0
	}
	stride := tr.End / minSliceBlocks
	for thread := range tr.Count(trace.Thread) {
		stride = min(stride, tr.Stride(thread))
	}
	return max(1, stride*minSliceBlocks, tr.End/(records/minSliceRecords))
}

// hasHistory reports whether a range of the window is evaluated from time 0.
func (w *Window) hasHistory() bool {
	if slices.ContainsFunc(w.steps(), func(s step) bool { return s.function().history }) {
		return true
	}
	if d := w.Derived; d != nil {
		return d.A.Shift != 0 || d.B.Shift != 0 || d.A.Window.hasHistory() || d.B.Window.hasHistory()
	}
	return false
}

// sliceEdges returns the times at which the slices of a range begin, and its end.
func (r *Rows) sliceEdges(from, to int64) []int64 {
	length := r.sliceLength
	if length == 0 {
		return nil
	}
	edges := []int64{from}
	for edge := from + length; edge < min(to, r.trace.End)-length/2; edge += length {
		edges = append(edges, edge)
	}
	return append(edges, to)
}

// A slice is the evaluation of one stretch of a row.
type slice struct {
	chunks chan *[]Burst // closed at the end
	err    error         // set before that
}

var chunks = sync.Pool{New: func() any { return new(make([]Burst, 0, chunkBursts)) }}

// evaluateInSlices yields the bursts between the first and the last edge.
func (r *Rows) evaluateInSlices(ctx context.Context, row int, edges []int64, yield func([]Burst, error) bool) {
	to := edges[len(edges)-1]
	sliceCtx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer cancel()

	var started []*slice
	for i := range len(edges) - 1 {
		for len(started) < min(i+1+runtime.GOMAXPROCS(0), len(edges)-1) {
			s := &slice{chunks: make(chan *[]Burst, sliceChunks)}
			position := len(started)
			started = append(started, s)
			workers.Go(func() { r.fill(sliceCtx, s, row, edges, position) })
		}
		yielded := 0
		for chunk := range started[i].chunks {
			batch, isLast := r.upTo(*chunk, to)
			yielded += len(batch)
			if !yield(batch, nil) || isLast {
				return
			}
			chunks.Put(chunk)
		}
		switch err := started[i].err; {
		case errors.Is(err, errNeedsReplay):
			cancel()
			if i > 0 {
				yielded++
			}
			r.evaluate(r.newRun(ctx), row, edges[i], to, skipping(yielded, yield))
			return
		case err != nil:
			yield(nil, err)
			return
		}
	}
}

// fill evaluates the slice at a position. It ends with the first burst that ends
// after its stretch, with which the next would begin, so that one skips it.
func (r *Rows) fill(ctx context.Context, s *slice, row int, edges []int64, position int) {
	defer close(s.chunks)
	defer panics.Catch(&s.err)
	chunk := chunks.Get().(*[]Burst)
	*chunk = (*chunk)[:0]
	send := func() {
		select {
		case s.chunks <- chunk:
		case <-ctx.Done():
			s.err = ctx.Err()
		}
		chunk = chunks.Get().(*[]Burst)
		*chunk = (*chunk)[:0]
	}
	gather := func(batch []Burst, err error) bool {
		s.err = err
		if len(*chunk) > 0 && len(*chunk)+len(batch) > chunkBursts {
			send()
		}
		*chunk = append(*chunk, batch...)
		return s.err == nil
	}
	run := r.newRun(ctx)
	run.isSlice = position > 0
	to := edges[position+1]
	if position+2 < len(edges) {
		to++
	}
	r.evaluate(run, row, edges[position], to, skipping(min(position, 1), gather))
	if s.err == nil && len(*chunk) > 0 {
		send()
	}
}

// skipping returns a yield that drops the first bursts.
func skipping(count int, yield func([]Burst, error) bool) func([]Burst, error) bool {
	return func(batch []Burst, err error) bool {
		skipped := min(count, len(batch))
		count -= skipped
		if skipped == len(batch) && err == nil {
			return true
		}
		return yield(batch[skipped:], err)
	}
}
