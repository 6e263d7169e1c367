package paged

import (
	"math/bits"

	"github.com/prvlens/prvlens/internal/base/panics"
)

// A Builder makes a list, and holds one page of it at a time.
type Builder[T any] struct {
	page    []T
	room    int // of a page
	written int
	store   *Store
	table   *table // nil until a page is written
}

// NewBuilder starts a list in a store.
func NewBuilder[T any](s *Store) Builder[T] {
	records := max(1, s.pageSize/sizeOf[T]())
	return Builder[T]{store: s, room: 1 << (bits.Len(uint(records)) - 1)}
}

// NewBuilders starts some lists.
func NewBuilders[T any](s *Store, count int) []Builder[T] {
	builders := make([]Builder[T], count)
	for i := range builders {
		builders[i] = NewBuilder[T](s)
	}
	return builders
}

// Add appends a record.
func (b *Builder[T]) Add(record T) {
	if len(b.page) == b.room {
		b.writePage()
	}
	b.page = append(b.page, record)
}

// Len returns the number of records so far.
func (b *Builder[T]) Len() int { return b.written + len(b.page) }

// Last returns the last record, which may be changed until the next is added, or nil.
func (b *Builder[T]) Last() *T {
	if len(b.page) == 0 {
		return nil
	}
	return &b.page[len(b.page)-1]
}

func (b *Builder[T]) writePage() {
	if err := b.store.ctx.Err(); err != nil {
		panics.Fail(err)
	}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = pack((*buffer)[:0], wordsOf(b.page), sizeOf[T]()/wordSize)
	block, err := b.store.pile.Add(*buffer)
	if err != nil {
		panics.Fail(err)
	}
	if b.table == nil {
		b.table = &table{shift: uint8(bits.TrailingZeros(uint(b.room)))}
	}
	b.table.keys = append(b.table.keys, keyOf(&b.page[0]))
	b.table.blocks = append(b.table.blocks, block)
	b.written += len(b.page)
	b.page = b.page[:0]
}

// List returns the list, and leaves the builder empty.
func (b *Builder[T]) List() List[T] {
	if len(b.page) == 0 {
		return List[T]{}
	}
	b.writePage()
	b.store.adopt(b.table)
	list := List[T]{length: b.written, table: b.table}
	*b = Builder[T]{store: b.store, room: b.room}
	return list
}

// Copy returns a copy of a list in a store. It passes each record through change, unless that is nil.
func Copy[T any](s *Store, l List[T], change func(position int, record *T)) List[T] {
	b := NewBuilder[T](s)
	for i, record := range l.All() {
		b.Add(*record)
		if change != nil {
			change(i, b.Last())
		}
	}
	return b.List()
}

// Reversed returns a copy of a list in a store, back to front.
func Reversed[T any](s *Store, l List[T]) List[T] {
	b := NewBuilder[T](s)
	for i := l.Len() - 1; i >= 0; i-- {
		b.Add(*l.At(i))
	}
	return b.List()
}
