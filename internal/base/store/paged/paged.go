// Package paged has lists of records that need not fit in memory.
//
// A [List] is immutable. Its records lie packed in a pile, a page at a time, and
// the pages that were used last stay unpacked in a cache of fixed size. Reading a
// record from there costs little more than indexing a slice. A page that leaves
// the cache is left to the garbage collector, so a pointer into it stays valid.
//
// Records have no pointers, and begin with an int64, their key. A list that is in
// the order of its keys can be searched.
//
// Analyses touch records in their innermost loops, where an error result would
// drown the logic. So a failure to read or write ends the goroutine's work through
// [panics.Fail], and comes out as the error of whoever catches panics.
package paged

import (
	"context"
	"errors"
	"sync"
	"unsafe"

	"github.com/prvlens/prvlens/internal/base/store/pile"
)

// A Store holds the pages of some lists.
type Store struct {
	ctx      context.Context // stops the writing
	pile     *pile.Pile
	pageSize int

	mu      sync.Mutex
	tables  []*table
	annexes []*Store
}

// MaxPageSize is the most bytes of a page in memory. Tests lower it.
var MaxPageSize = 32 << 10

// PageSize returns the size of page that lets so many lists be read side by side.
func PageSize(lists int) int {
	const (
		openPages   = 24 << 20
		minPageSize = 1 << 10
	)
	return min(MaxPageSize, max(minPageSize, openPages/max(1, lists)))
}

// NewStore returns a store that writes to a pile until ctx ends, and closes the pile in the end.
func NewStore(ctx context.Context, p *pile.Pile, pageSize int) *Store {
	return &Store{ctx: ctx, pile: p, pageSize: pageSize}
}

// Scratch returns another store of the same kind, for lists that are not kept.
func (s *Store) Scratch() *Store { return NewStore(s.ctx, s.pile.Scratch(), s.pageSize) }

// Close frees the pages of all its lists.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.tables {
		for i := range t.loaded {
			t.loaded[i].Store(nil)
		}
	}
	s.tables = nil
	err := s.pile.Close()
	for _, annex := range s.annexes {
		err = errors.Join(err, annex.Close())
	}
	s.annexes = nil
	return err
}

// Annex makes another store close with this one.
func (s *Store) Annex(other *Store) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.annexes = append(s.annexes, other)
}

// A Catalog lists the lists of a store. Encoded in one value together with them,
// it lets [Open] bring them back.
type Catalog struct{ tables []*table }

// Catalog returns the lists that have been built so far.
func (s *Store) Catalog() Catalog {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Catalog{tables: s.tables}
}

// Open ties the decoded lists of a catalog to their pile.
func Open(p *pile.Pile, c Catalog) *Store {
	s := &Store{pile: p}
	for _, t := range c.tables {
		s.adopt(t)
	}
	return s
}

func (s *Store) adopt(t *table) {
	t.pile = s.pile
	t.loaded = make([]pageSlot, len(t.keys))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tables = append(s.tables, t)
}

func keyOf[T any](record *T) int64 { return *(*int64)(unsafe.Pointer(record)) }

func sizeOf[T any]() int {
	var record T
	return int(unsafe.Sizeof(record))
}

// wordsOf returns the memory of some records.
func wordsOf[T any](records []T) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(records))), len(records)*sizeOf[T]()/wordSize)
}
