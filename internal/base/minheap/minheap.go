// Package minheap is the priority queue with which streams are merged by time.
//
// Unlike container/heap, it compares integers in place, with no indirect call.
// A merge reads the head, advances that stream, and calls ReplaceHead, which
// costs half as much as a Pop and a Push.
package minheap

// An Entry is a value and its place in a heap.
type Entry[T any] struct {
	Key int64
	// Tie orders entries with equal keys, the lowest first. With a stream's
	// index as its Tie, a merge is stable.
	Tie   int64
	Value T
}

// A Heap yields its entries by Key, then by Tie. The zero value is an empty heap.
type Heap[T any] struct {
	entries []Entry[T]
}

// Len returns the number of entries.
func (h *Heap[T]) Len() int { return len(h.entries) }

// Head returns the first entry. The heap must not be empty.
func (h *Heap[T]) Head() Entry[T] { return h.entries[0] }

// Push adds an entry.
func (h *Heap[T]) Push(key, tie int64, value T) {
	added := Entry[T]{Key: key, Tie: tie, Value: value}
	h.entries = append(h.entries, added)
	hole := len(h.entries) - 1
	for hole > 0 {
		parent := (hole - 1) / 2
		above := &h.entries[parent]
		if !before(key, tie, above.Key, above.Tie) {
			break
		}
		h.entries[hole] = *above
		hole = parent
	}
	h.entries[hole] = added
}

// Pop removes the first entry and returns it. The heap must not be empty.
func (h *Heap[T]) Pop() Entry[T] {
	head := h.entries[0]
	end := len(h.entries) - 1
	last := h.entries[end]
	h.entries[end] = Entry[T]{} // The value may hold a pointer.
	h.entries = h.entries[:end]
	if end > 0 {
		h.entries[0] = last
		h.ReplaceHead(last.Key, last.Tie)
	}
	return head
}

// ReplaceHead gives the first entry a new key and tie, and moves it to its
// place. The heap must not be empty.
func (h *Heap[T]) ReplaceHead(key, tie int64) {
	entries := h.entries
	moved := Entry[T]{Key: key, Tie: tie, Value: entries[0].Value}
	hole := 0
	for child := 1; child < len(entries); child = 2*hole + 1 {
		right := child + 1
		if right < len(entries) && before(entries[right].Key, entries[right].Tie, entries[child].Key, entries[child].Tie) {
			child = right
		}
		if !before(entries[child].Key, entries[child].Tie, key, tie) {
			break
		}
		entries[hole] = entries[child]
		hole = child
	}
	entries[hole] = moved
}

// before takes integers rather than entries, so that it is inlined for every T.
func before(key, tie, otherKey, otherTie int64) bool {
	return key < otherKey || key == otherKey && tie < otherTie
}
