package paged

import (
	"iter"
	"slices"
	"sync"
	"unsafe"

	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/store/pile"
)

// A List is a sequence of records. The zero List is empty. It is safe for concurrent use.
type List[T any] struct {
	length int
	table  *table
}

// A table says where the pages of a list are.
type table struct {
	shift  uint8   // from a record's position to its page
	keys   []int64 // of each page's first record
	blocks []pile.Ref

	pile   *pile.Pile `wire:"-"`
	loaded []pageSlot `wire:"-"`
	// translate is nil, or a func(*T) that changes each record as it is read.
	translate any `wire:"-"`
}

// Len returns the number of records.
func (l List[T]) Len() int { return l.length }

// At returns the record at a position. It must not be changed.
func (l List[T]) At(i int) *T {
	if uint(i) >= uint(l.length) {
		panic("a position is outside its list")
	}
	shift := l.table.shift & 63
	first := l.table.loaded[i>>shift].Load()
	if first == nil {
		first = l.load(i >> shift)
	}
	return (*T)(unsafe.Add(unsafe.Pointer(first), (i&(1<<shift-1))*sizeOf[T]()))
}

// Last returns the last record of a list that is not empty.
func (l List[T]) Last() *T { return l.At(l.length - 1) }

// page returns the records of a page, from the cache.
func (l List[T]) page(number int) []T {
	return unsafe.Slice(l.At(number<<l.table.shift), l.pageLength(number))
}

func (l List[T]) pageLength(number int) int {
	return min(1<<l.table.shift, l.length-number<<l.table.shift)
}

func (l List[T]) load(number int) *uint32 {
	words := wordsOf(l.read(nil, number))
	addToCache(&l.table.loaded[number], words)
	return &words[0]
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// read unpacks a page, into records if they have room.
func (l List[T]) read(records []T, number int) []T {
	if cap(records) < l.pageLength(number) {
		records = make([]T, l.pageLength(number))
	}
	records = records[:l.pageLength(number)]
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	data, err := l.table.pile.Append((*buffer)[:0], l.table.blocks[number])
	if err != nil {
		panics.Fail(err)
	}
	*buffer = data
	unpack(wordsOf(records), sizeOf[T]()/wordSize, data)
	if translate, ok := l.table.translate.(func(*T)); ok {
		for i := range records {
			translate(&records[i])
		}
	}
	return records
}

// Translate has each record changed whenever it is read, which spares a copy of the list.
// The list must not have been read yet, and the keys must stay as they are.
func (l List[T]) Translate(change func(*T)) {
	if l.table != nil {
		l.table.translate = change
	}
}

// Search returns the position of the first record whose key is at least key, or the list's length.
func (l List[T]) Search(key int64) int {
	if l.length == 0 {
		return 0
	}
	number, _ := slices.BinarySearch(l.table.keys, key)
	if number == 0 {
		return 0
	}
	return (number-1)<<l.table.shift + searchIn(l.page(number-1), key)
}

func searchIn[T any](records []T, key int64) int {
	low, high := 0, len(records)
	for low < high {
		middle := int(uint(low+high) >> 1)
		if keyOf(&records[middle]) < key {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// SearchNear is like Search, and quicker if the result is near a guess.
func (l List[T]) SearchNear(key int64, guess int) int {
	if l.length == 0 {
		return 0
	}
	guess = max(0, min(guess, l.length-1))
	t := l.table
	number := guess >> (t.shift & 63)
	isInPage := t.keys[number] < key && (number+1 == len(t.keys) || t.keys[number+1] >= key)
	if !isInPage {
		return l.Search(key)
	}
	records := l.page(number)
	first := number << (t.shift & 63)
	low, high := guess-first, guess-first
	for stride := 1; keyOf(&records[low]) >= key; stride *= 2 {
		high = low
		low = max(0, low-stride)
	}
	for stride := 1; high < len(records) && keyOf(&records[high]) < key; stride *= 2 {
		low = high
		high = min(len(records), high+stride)
	}
	return first + low + searchIn(records[low:high], key)
}

// IsSurelyAfter reports whether the record at a position is known to have a larger key, without reading its page.
func (l List[T]) IsSurelyAfter(position int, key int64) bool {
	return l.table.keys[position>>(l.table.shift&63)] > key
}

// PageKeys yields the key of each page's first record, with the page's size in bytes.
func (l List[T]) PageKeys() iter.Seq2[int64, int] {
	return func(yield func(int64, int) bool) {
		if l.length == 0 {
			return
		}
		for number, key := range l.table.keys {
			if !yield(key, l.pageLength(number)*sizeOf[T]()) {
				return
			}
		}
	}
}

// A Cursor reads a list forwards.
type Cursor[T any] struct {
	rest []T // of the current page

	list     List[T]
	position int // of the record after those
	pages    int // that it has read
	own      []T
}

// From returns a cursor at a position.
func (l List[T]) From(position int) Cursor[T] { return Cursor[T]{list: l, position: position} }

// Peek returns the current record, or nil at the end. It is valid until the cursor is next used after Drop.
func (c *Cursor[T]) Peek() *T {
	if len(c.rest) == 0 {
		return c.turnPage()
	}
	return &c.rest[0]
}

// Drop moves past the record that Peek returned.
func (c *Cursor[T]) Drop() { c.rest = c.rest[1:] }

// Position returns the position of the current record.
func (c *Cursor[T]) Position() int { return c.position - len(c.rest) }

// turnPage goes to the next page. A long scan unpacks into memory of its own,
// which spares the cache and the garbage collector.
func (c *Cursor[T]) turnPage() *T {
	const cachedPages = 3
	if c.position >= c.list.length {
		return nil
	}
	t := c.list.table
	number := c.position >> t.shift
	c.pages++
	if c.pages <= cachedPages || t.loaded[number].Load() != nil {
		c.rest = c.list.page(number)
	} else {
		c.own = c.list.read(c.own, number)
		c.rest = c.own
	}
	c.rest = c.rest[c.position-number<<t.shift:]
	c.position += len(c.rest)
	return &c.rest[0]
}

// Between yields the records from one position up to another. Each is valid until the next.
func (l List[T]) Between(first, end int) iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		cursor := l.From(first)
		for i := first; i < min(end, l.length); i++ {
			if !yield(i, cursor.Peek()) {
				return
			}
			cursor.Drop()
		}
	}
}

// All yields all records with their positions. Each is valid until the next.
func (l List[T]) All() iter.Seq2[int, *T] { return l.Between(0, l.length) }
