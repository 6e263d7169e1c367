package semantic

import "cmp"

// A queue is a binary heap of members by time, then by ticket. Its one change,
// to the head, costs half of container/heap's and no indirect calls.
type queue []waiting

type waiting struct {
	time   int64
	ticket int64
	member int32
}

func (a *waiting) before(b *waiting) bool {
	return a.time < b.time || a.time == b.time && a.ticket < b.ticket
}

// compareWaiting sorts members, which makes them a queue.
func compareWaiting(a, b waiting) int {
	return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.ticket, b.ticket), cmp.Compare(a.member, b.member))
}

// requeue moves the head to its place for a new time and ticket.
func (q queue) requeue(time, ticket int64) {
	moved := waiting{time, ticket, q[0].member}
	hole := 0
	for child := 1; child < len(q); child = 2*hole + 1 {
		if child+1 < len(q) && q[child+1].before(&q[child]) {
			child++
		}
		if !q[child].before(&moved) {
			break
		}
		q[hole], hole = q[child], child
	}
	q[hole] = moved
}
