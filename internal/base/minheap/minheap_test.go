package minheap

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestHeapAgreesWithASortedList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var heap Heap[int]
	var sorted []Entry[int]
	for step := range 5000 {
		key := random.Int64N(40) - 20
		tie := int64(step)
		switch choice := random.IntN(5); {
		case choice < 2 || len(sorted) == 0:
			heap.Push(key, tie, step)
			sorted = append(sorted, Entry[int]{Key: key, Tie: tie, Value: step})
		case choice < 4:
			if got := heap.Pop(); got != sorted[0] {
				t.Fatalf("step %d: popped %v, want %v", step, got, sorted[0])
			}
			sorted = sorted[1:]
		default:
			heap.ReplaceHead(key, tie)
			sorted[0] = Entry[int]{Key: key, Tie: tie, Value: sorted[0].Value}
		}
		slices.SortFunc(sorted, func(a, b Entry[int]) int {
			return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Tie, b.Tie))
		})
		if heap.Len() != len(sorted) {
			t.Fatalf("step %d: %d entries, want %d", step, heap.Len(), len(sorted))
		}
		if len(sorted) > 0 && heap.Head() != sorted[0] {
			t.Fatalf("step %d: the head is %v, want %v", step, heap.Head(), sorted[0])
		}
	}
}
