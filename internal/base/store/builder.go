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

	"github.com/prvlens/prvlens/internal/base/panics"
)

// These sizes are in words.
const (
	stagingBudget = 10 << 20  // for all threads together
	maxShare      = 24 << 10  // of a thread, so that an unpacked block fits in a core's cache
	minShare      = 256       // below it, the directory would outgrow the records
	maxStageSize  = 128 << 10 // of a group, so that it is packed within a core's cache
)

// Each record of a wide trace belongs to another thread than the last, and
// appending to thousands of stages in turn misses the processor's caches of
// memory and of addresses every time. So beyond maxStages threads, neighbours
// share a stage, up to 1<<groupBits of them, and packing tells them apart.
const (
	maxStages = 64
	groupBits = 7
)

// StageSize returns a good share of the stages for each thread of a trace of
// about textSize bytes.
func StageSize(threads int, textSize int64) int {
	budget := int(min(stagingBudget, textSize))
	return max(minShare, min(maxShare, budget/max(1, threads)))
}

// A File takes blocks as they are packed and gives them back.
type File interface {
	Data
	io.Writer
}

// A Builder makes a store out of the records that its writers collect.
type Builder struct {
	registry    registry
	shift       uint // from a thread to its group
	pool        pool
	stringsMu   sync.Mutex
	strings     stringTable
	threadCount atomic.Int64 // with those that have no stage yet

	// These fields belong to the writer whose turn it is.
	stageSize int
	stages    []stage // by group
	tallies   []tally // by thread
	counts    Counts

	unwritten sync.WaitGroup // counts the stages that are sealed and not yet written
	stopped   atomic.Bool

	mu      sync.Mutex
	file    File
	size    int64
	threads []Thread
	end     int64
}

// A stage holds the latest records of a group of threads, in file order.
type stage struct {
	words  []int64
	limit  int      // in words
	thread int      // the first of the group
	orders []uint32 // of each thread's first record
}

// NewBuilder returns a builder that writes to an empty file. Records are packed
// whenever they fill about share words for each thread.
func NewBuilder(file File, threads, share int) *Builder {
	var shift uint
	for threads>>shift > maxStages && shift < groupBits && 2*share<<shift <= maxStageSize {
		shift++
	}
	groups := groupsOf(threads, shift)
	b := &Builder{
		registry:  registry{slots: map[uint32]int32{}, lists: map[string]cachedList{}},
		shift:     shift,
		stageSize: share << shift,
		pool:      pool{size: share << shift, expected: groups},
		stages:    make([]stage, groups),
		tallies:   make([]tally, groups<<shift),
		file:      file,
		threads:   make([]Thread, threads),
	}
	b.threadCount.Store(int64(threads))
	return b
}

func groupsOf(threads int, shift uint) int { return (threads + 1<<shift - 1) >> shift }

// NewWriter returns a writer for one goroutine.
func (b *Builder) NewWriter() *Writer { return &Writer{builder: b} }

// Stop makes packing fail with [context.Canceled] from now on. Any goroutine may call it.
func (b *Builder) Stop() { b.stopped.Store(true) }

// seal takes the stage of a group, which the caller must then pack.
func (b *Builder) seal(group int) stage {
	s := b.stages[group]
	b.stages[group] = stage{}
	b.unwritten.Add(1)
	return s
}

// open gives a group an empty stage that has room for a record of some size.
func (b *Builder) open(group, size int) {
	// The threads of a regular program would all fill their stages at once, and
	// need as many again while those are packed. So their limits differ a little.
	hash := int(uint64(group) * goldenRatio >> 33)
	limit := b.stageSize - hash%(b.stageSize/8+1)
	thread := group << b.shift
	orders := make([]uint32, 1<<b.shift)
	for i := range orders {
		orders[i] = b.tallies[thread+i].records
	}
	b.stages[group] = stage{
		words:  slices.Grow(b.pool.get(), size),
		limit:  max(limit, size),
		thread: thread,
		orders: orders,
	}
}

// pack turns sealed stages into blocks, writes them and lists them.
func (b *Builder) pack(e *encoder, stages []stage) error {
	defer b.unwritten.Add(-len(stages))
	if err := b.registry.check(); err != nil {
		return err
	}
	for _, s := range stages {
		if b.stopped.Load() {
			return context.Canceled
		}
		e.encode(s, b.registry.snapshot())
		b.pool.put(s.words)
		if err := b.write(e); err != nil {
			return err
		}
	}
	return nil
}

// write appends the blocks of an encoder to the file and to the directory.
func (b *Builder) write(e *encoder) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	offset, err := b.appendToFile(e.out)
	if err != nil {
		return err
	}
	for _, p := range e.blocks {
		p.offset += offset
		t := &b.threads[p.thread]
		switch p.kind {
		case kindState:
			t.States = append(t.States, p.Block)
			b.end = max(b.end, p.Max)
		case kindEvents:
			t.Events = append(t.Events, p.Block)
			b.end = max(b.end, p.Max)
		default:
			t.Messages = append(t.Messages, p.Block)
		}
	}
	for _, use := range e.cpus {
		t := &b.threads[use.thread]
		if i, found := slices.BinarySearch(t.CPUs, use.cpu); !found {
			// Clipping forces a copy, since snapshots share the old list.
			t.CPUs = slices.Insert(slices.Clip(t.CPUs), i, use.cpu)
		}
	}
	return nil
}

// appendToFile returns where it wrote data. The caller must hold the lock.
func (b *Builder) appendToFile(data []byte) (offset int64, err error) {
	if _, err := b.file.Write(data); err != nil {
		return 0, &WriteError{err}
	}
	offset = b.size
	b.size += int64(len(data))
	return offset, nil
}

// A WriteError reports that the file would not take the blocks. Another file might.
type WriteError struct{ Err error }

func (e *WriteError) Error() string { return fmt.Sprintf("writing the index: %v", e.Err) }
func (e *WriteError) Unwrap() error { return e.Err }

// Snapshot returns a store of all that has been staged. It takes a turn like
// [Writer.Stage], and the caller's own writer must have been flushed. All
// snapshots read the builder's file, so closing one closes them all.
func (b *Builder) Snapshot() (*Store, error) {
	b.grow()
	var rest []stage
	for group := range b.stages {
		if len(b.stages[group].words) > 0 {
			rest = append(rest, b.seal(group))
		}
	}
	packers, _ := panics.WithContext(context.Background())
	const minStages = 8 // that are worth the memory of an encoder
	for share := range slices.Chunk(rest, max(minStages, len(rest)/runtime.GOMAXPROCS(0)+1)) {
		packers.Go(func() error { return b.pack(new(encoder), share) })
	}
	err := packers.Wait()
	b.unwritten.Wait()
	if err != nil {
		return nil, err
	}
	stringBlocks, err := b.stringBlocks()
	if err != nil {
		return nil, err
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	for i := range b.threads {
		t := &b.threads[i]
		t.States = byMin(t.States)
		t.Events = byMin(t.Events)
		t.Messages = byMin(t.Messages)
		t.tally = b.tallies[i]
	}
	s := &Store{End: b.end, Counts: b.counts, catalog: b.registry.snapshot(), strings: stringBlocks, data: b.file}
	s.listThreads(slices.Clone(b.threads))
	return s, nil
}

// byMin returns blocks by their earliest time. It leaves the list itself alone, since earlier
// snapshots share it.
func byMin(blocks []Block) []Block {
	compare := func(a, b Block) int { return cmp.Compare(a.Min, b.Min) }
	if slices.IsSortedFunc(blocks, compare) {
		return blocks
	}
	return slices.SortedFunc(slices.Values(blocks), compare)
}
