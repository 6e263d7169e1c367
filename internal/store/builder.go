package store

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Sizes of stages, in words.
const (
	stagingBudget = 10 << 20 // for all threads together
	largestStage  = 24 << 10 // so that an unpacked block fits in a core's cache
	smallestStage = 256      // below it, the directory would outgrow the records
)

// StageSize returns a good size of stage for a trace of about textSize bytes.
func StageSize(threads int, textSize int64) int {
	return max(smallestStage, min(largestStage, int(min(stagingBudget, textSize))/threads))
}

// A File takes blocks as they are packed and gives them back.
type File interface {
	Data
	io.Writer
}

// A Builder makes a store out of the records that its writers collect.
type Builder struct {
	registry  registry
	stageSize int
	pool      pool

	// Owned by the writer whose turn it is.
	stages []stage
	counts Counts

	unwritten sync.WaitGroup // sealed stages
	stopped   atomic.Bool

	mu      sync.Mutex
	file    File
	size    int64
	threads []Thread
	end     int64
}

// A stage holds the latest records of a thread, in file order.
type stage struct {
	words        []int64
	first, count uint32 // the order of the first record, and the number of records
	limit        int32  // in words
}

type sealed struct {
	stage
	thread int
}

// NewBuilder returns a builder that writes to an empty file. A thread's records
// are packed whenever they fill stageSize words.
func NewBuilder(file File, threads, stageSize int) *Builder {
	return &Builder{
		registry:  registry{slots: map[uint32]int32{}, lists: map[string]cachedList{}},
		stageSize: stageSize,
		pool:      pool{size: stageSize, expected: threads},
		stages:    make([]stage, threads),
		file:      file,
		threads:   make([]Thread, threads),
	}
}

// NewWriter returns a writer for one goroutine.
func (b *Builder) NewWriter() *Writer { return &Writer{builder: b} }

// Stop makes packing fail with [context.Canceled] from now on. Any goroutine may call it.
func (b *Builder) Stop() { b.stopped.Store(true) }

// seal takes a thread's records out of its stage. They must then be packed.
func (b *Builder) seal(thread int) sealed {
	s := b.stages[thread]
	b.stages[thread] = stage{first: s.first + s.count}
	b.unwritten.Add(1)
	return sealed{s, thread}
}

// open gives a thread an empty stage that has room for a record of some size.
func (b *Builder) open(thread, size int) {
	// The threads of a regular program would all fill their stages at once, and
	// need as many again while those are packed. So their limits differ a little.
	limit := b.stageSize - int(uint64(thread)*goldenRatio>>33)%(b.stageSize/8+1)
	s := &b.stages[thread]
	s.words, s.limit = slices.Grow(b.pool.get(), size), int32(max(limit, size))
}

// pack turns sealed stages into blocks, writes them and lists them.
func (b *Builder) pack(e *encoder, stages []sealed) error {
	defer b.unwritten.Add(-len(stages))
	for group := range slices.Chunk(stages, 256) { // a write for many small stages, but not for all
		if b.stopped.Load() {
			return context.Canceled
		}
		e.reset(b.registry.snapshot())
		for _, s := range group {
			e.encode(s)
		}
		b.pool.put(group)
		if err := b.write(e); err != nil {
			return err
		}
	}
	return nil
}

func (b *Builder) write(e *encoder) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, err := b.file.Write(e.out); err != nil {
		return &WriteError{err}
	}
	for _, p := range e.blocks {
		p.offset += b.size
		t := &b.threads[p.thread]
		switch p.kind {
		case kindState:
			t.States, b.end = append(t.States, p.Block), max(b.end, p.Max)
		case kindEvents:
			t.Events, b.end = append(t.Events, p.Block), max(b.end, p.Max)
		default:
			t.Messages = append(t.Messages, p.Block)
		}
	}
	for _, use := range e.cpus {
		t := &b.threads[use.thread]
		if i, found := slices.BinarySearch(t.CPUs, use.cpu); !found {
			t.CPUs = slices.Insert(slices.Clip(t.CPUs), i, use.cpu) // a copy: snapshots share the old list
		}
	}
	b.size += int64(len(e.out))
	return nil
}

// A WriteError reports that the file would not take the blocks. Another might.
type WriteError struct{ Err error }

func (e *WriteError) Error() string { return fmt.Sprintf("writing the index: %v", e.Err) }
func (e *WriteError) Unwrap() error { return e.Err }

// Snapshot returns a store of all that has been staged. It takes a turn like
// [Writer.Stage], and the caller's own writer must have been flushed. All
// snapshots read the builder's file, so closing one closes them all.
func (b *Builder) Snapshot() (*Store, error) {
	var rest []sealed
	for thread := range b.stages {
		if b.stages[thread].count > 0 {
			rest = append(rest, b.seal(thread))
		}
	}
	var packers errgroup.Group
	for share := range slices.Chunk(rest, len(rest)/runtime.GOMAXPROCS(0)+1) {
		packers.Go(func() error { return b.pack(new(encoder), share) })
	}
	err := packers.Wait()
	b.unwritten.Wait()
	if err != nil {
		return nil, err
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	for i := range b.threads {
		t := &b.threads[i]
		t.States, t.Events, t.Messages = byMin(t.States), byMin(t.Events), byMin(t.Messages)
	}
	return &Store{
		Threads: slices.Clone(b.threads), End: b.end, Counts: b.counts,
		catalog: b.registry.snapshot(), data: b.file,
	}, nil
}

// byMin returns blocks in order. It leaves the list itself alone, since earlier
// snapshots share it.
func byMin(blocks []Block) []Block {
	compare := func(a, b Block) int { return cmp.Compare(a.Min, b.Min) }
	if slices.IsSortedFunc(blocks, compare) {
		return blocks
	}
	return slices.SortedFunc(slices.Values(blocks), compare)
}
