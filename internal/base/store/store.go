// Package store keeps the records of a trace in a form that is small, quick to
// read for one thread at any time, and need not fit in memory.
//
// A trace file interleaves all threads, while every question follows one thread
// through time. So a [Builder] stages each thread's records, under one memory
// budget, and packs each full stage into up to three immutable blocks for a
// thread: states, event lines and messages. A message is kept on both of its
// threads. Inside a block every field is a column (see package column).
// An event line stores its time once, with the id of its list of types, and the
// values of each type are a column of their own, so a filter unpacks only what
// it wants.
//
// Blocks are sorted inside but may overlap in time; cursors merge them. What
// stays in memory is the directory, which gives each block's thread, extent in
// time, event types, position and checksum. Blocks sit behind an io.ReaderAt:
// memory for a small trace, else the index file, which ends with the directory.
//
// Some formats name their threads only among the records, and have more text
// than memory holds. So a builder can add threads as it goes, and keeps strings
// in blocks too, which are read on demand.
//
// Builders that share nothing, in one process or in many, may each take a share of
// a trace. [Join] then makes one store of their parts, and leaves the blocks where they are.
package store

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/prvlens/prvlens/internal/base/store/column"
	"github.com/prvlens/prvlens/internal/base/store/pile"
)

// ErrDamaged reports an index that no longer holds what was written to it.
var ErrDamaged = errors.New("the index is damaged")

// ErrEvicted reports an index that the server of a network file system has dropped.
var ErrEvicted = errors.New("the index was removed from its cache folder by another node; open the trace again, or set PRVLENS_CACHE to a folder of this node")

// A Store is an immutable set of records.
type Store struct {
	End    int64 // the latest time of a state or event
	Counts Counts

	// OnDamage, if set, is told of a damaged block and returns the error to report.
	OnDamage func(error) error

	// Shelf, if set, keeps the results that are computed from the records.
	Shelf *pile.Shelf

	// A process that works on some rows pays only for their part of the directory.
	threads []atomic.Pointer[Thread] // nil until it is asked for
	lookUp  func(thread int) *Thread

	catalog catalog
	strings []Block
	rows    []int // of the threads as blocks name them; nil if that is by row

	// A store has either data of its own, or parts that have it.
	data  Data
	parts []*Store

	indexCPUs sync.Once
	threadsOn map[uint32][]int
}

// Data is where blocks are read from.
type Data interface {
	io.ReaderAt
	io.Closer
}

// Counts holds the number of states, type:value pairs and messages.
type Counts struct{ States, Events, Messages int64 }

func (c *Counts) add(other Counts) {
	c.States += other.States
	c.Events += other.Events
	c.Messages += other.Messages
}

// A Thread lists one thread's blocks of each kind, by their earliest time.
type Thread struct {
	States, Events, Messages []Block
	CPUs                     []uint32 // that its records carry, ascending, without 0

	tally
}

// A Block is the directory's entry for some records of one kind and thread.
type Block struct {
	Min, Max int64 // the earliest and the latest time in any of its records

	offset   int64
	size     uint32
	checksum uint32
	types    typeMask

	// These fields are 0 unless the store is joined.
	part       uint32
	firstOrder uint32 // of the thread's records in that part
}

// Threads returns the number of threads.
func (s *Store) Threads() int { return len(s.threads) }

// Thread returns the blocks of a thread.
func (s *Store) Thread(thread int) *Thread {
	t := s.threads[thread].Load()
	if t == nil {
		t = s.lookUp(thread)
		s.threads[thread].Store(t)
	}
	return t
}

// setThreads gives the store its threads, and the function that finds the blocks of one.
func (s *Store) setThreads(count int, lookUp func(thread int) *Thread) {
	s.threads = make([]atomic.Pointer[Thread], count)
	s.lookUp = lookUp
}

func (s *Store) listThreads(list []Thread) {
	s.setThreads(len(list), func(thread int) *Thread { return &list[thread] })
}

// Close releases the data.
func (s *Store) Close() (err error) {
	if s.parts == nil {
		return s.data.Close()
	}
	for _, p := range s.parts {
		err = errors.Join(err, p.Close())
	}
	return err
}

// EventTypes returns the event types that occur, ascending.
func (s *Store) EventTypes() []uint32 { return slices.Sorted(slices.Values(s.catalog.Types)) }

// TypesOn returns the event types that the directory does not rule out for a thread, ascending.
func (s *Store) TypesOn(thread int) (types []uint32) {
	if thread >= s.Threads() {
		return nil
	}
	masks := map[*Store]typeMask{}
	for _, b := range s.Thread(thread).Events {
		masks[s.holder(b)] |= b.types
	}
	for holder, mask := range masks {
		for slot, eventType := range holder.catalog.Types {
			if mask&maskOf(int32(slot)) != 0 {
				types = append(types, eventType)
			}
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// ThreadsOn returns the threads that have a record on a CPU, ascending.
func (s *Store) ThreadsOn(cpu uint32) []int {
	s.indexCPUs.Do(func() {
		s.threadsOn = map[uint32][]int{}
		for i := range s.Threads() {
			for _, c := range s.Thread(i).CPUs {
				s.threadsOn[c] = append(s.threadsOn[c], i)
			}
		}
	})
	return s.threadsOn[cpu]
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// read returns the verified bytes of a block, using buf if it is large enough.
func (s *Store) read(b Block, buf *[]byte) (column.Reader, error) {
	size := int(b.size)
	*buf, _ = extend((*buf)[:0], size+column.Padding)
	data := (*buf)[:size]
	n, err := s.data.ReadAt(data, b.offset)
	switch {
	case errors.Is(err, syscall.ESTALE):
		return nil, ErrEvicted
	case n < size && !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("reading the index: %w", err)
	case n < size || crc32.Checksum(data, castagnoli) != b.checksum:
		return nil, s.damaged(ErrDamaged)
	}
	return *buf, nil
}

func (s *Store) damaged(err error) error {
	if s.OnDamage != nil {
		return s.OnDamage(err)
	}
	return err
}
