package paged

import (
	"iter"
	"sort"

	"github.com/prvlens/prvlens/internal/base/minheap"
)

// BatchSize is the most records that a sorter holds in memory. Tests lower it.
var BatchSize = 1 << 17

// A Sorter puts any number of records in the order of a key. Those with equal keys keep their order.
type Sorter[T any] struct {
	scratch *Store
	key     func(*T) int64
	batch   []T
	order   []rank
	spare   []rank
	runs    []List[T] // the earlier batches, each sorted
}

// A rank is the key of a record in a batch.
type rank struct {
	key      int64
	position int
}

// NewSorter returns a sorter by the records' own keys, or by another if key is not nil.
func NewSorter[T any](scratch *Store, key func(*T) int64) *Sorter[T] {
	if key == nil {
		key = keyOf[T]
	}
	return &Sorter[T]{scratch: scratch, key: key}
}

// Use makes an empty sorter write to another store.
func (s *Sorter[T]) Use(scratch *Store) { s.scratch = scratch }

// Sort sorts records in memory, with the room of an empty sorter.
func (s *Sorter[T]) Sort(records []T) {
	s.batch = append(s.batch, records...)
	for i, r := range s.sortBatch() {
		records[i] = s.batch[r.position]
	}
	s.batch = s.batch[:0]
}

// Add takes a record.
func (s *Sorter[T]) Add(record T) {
	if len(s.batch) == BatchSize {
		s.writeRun()
	}
	s.batch = append(s.batch, record)
}

// AddAll takes the records of a list.
func (s *Sorter[T]) AddAll(l List[T]) {
	for _, record := range l.All() {
		s.Add(*record)
	}
}

func (s *Sorter[T]) sortBatch() []rank {
	s.order = s.order[:0]
	for i := range s.batch {
		s.order = append(s.order, rank{key: s.key(&s.batch[i]), position: i})
	}
	s.mergeSort(s.order)
	return s.order
}

// mergeSort merges only what overlaps. Records mostly come nearly in order, or as
// a few sequences that are, and then it is several times quicker than package slices.
func (s *Sorter[T]) mergeSort(ranks []rank) {
	if len(ranks) < 2 {
		return
	}
	left, right := ranks[:len(ranks)/2], ranks[len(ranks)/2:]
	s.mergeSort(left)
	s.mergeSort(right)
	if left[len(left)-1].key <= right[0].key {
		return
	}
	at := sort.Search(len(left), func(i int) bool { return left[i].key > right[0].key })
	s.spare = append(s.spare[:0], left[at:]...)
	for left = s.spare; len(left) > 0; at++ {
		if len(right) > 0 && right[0].key < left[0].key {
			ranks[at] = right[0]
			right = right[1:]
		} else {
			ranks[at] = left[0]
			left = left[1:]
		}
	}
}

func (s *Sorter[T]) writeRun() {
	run := NewBuilder[T](s.scratch)
	for _, r := range s.sortBatch() {
		run.Add(s.batch[r.position])
	}
	s.runs = append(s.runs, run.List())
	s.batch = s.batch[:0]
}

// Sorted yields the records, each valid until the next, and leaves the sorter empty.
func (s *Sorter[T]) Sorted() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		defer func() {
			s.batch = s.batch[:0]
			s.runs = nil
		}()
		if len(s.runs) > 0 {
			s.writeRun()
			s.merge(yield)
			return
		}
		for _, r := range s.sortBatch() {
			if !yield(&s.batch[r.position]) {
				return
			}
		}
	}
}

func (s *Sorter[T]) merge(yield func(*T) bool) {
	var heads minheap.Heap[*Cursor[T]]
	for i, run := range s.runs {
		cursor := run.From(0)
		heads.Push(s.key(cursor.Peek()), int64(i), &cursor)
	}
	for heads.Len() > 0 {
		head := heads.Head()
		if !yield(head.Value.Peek()) {
			return
		}
		head.Value.Drop()
		if next := head.Value.Peek(); next != nil {
			heads.ReplaceHead(s.key(next), head.Tie)
		} else {
			heads.Pop()
		}
	}
}

// List returns the records as a list in a store, and leaves the sorter empty.
func (s *Sorter[T]) List(store *Store) List[T] {
	b := NewBuilder[T](store)
	for record := range s.Sorted() {
		b.Add(*record)
	}
	return b.List()
}
