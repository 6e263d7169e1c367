package semantic

import "math/bits"

// A wheel queues members by time, first in first out among equals, for a clock
// that never goes back. A workload merges millions of bursts from thousands of
// children, where a heap would mispredict a branch at each of its levels.
//
// A member waits in the slot named by the highest digit in which its time
// differs from the clock. When the clock comes to a slot, its members move to
// those of lower digits. Equal times always share a slot, and so keep their order.
type wheel struct {
	now, end int64
	members  []wheelMember
	due      slot // the members whose time is now

	rings []ring // by digit
	used  uint32 // a bit for each ring that has members
}

const (
	digitBits = 5
	noMember  = -1
)

type wheelMember struct {
	time int64
	next int32
}

// A ring has a slot for each value of one digit.
type ring struct {
	used  uint32 // a bit for each slot that has members
	slots [1 << digitBits]slot
}

// A slot is a list of members.
type slot struct {
	first, last int32
	earliest    int64
}

// newWheel returns an empty wheel for n members, and times from 0 to end.
func newWheel(n int, end int64) wheel {
	return wheel{
		end: end, members: make([]wheelMember, n), due: slot{first: noMember},
		rings: make([]ring, bits.Len64(uint64(end))/digitBits+1),
	}
}

// add queues a member. A time out of range, which only a failed run has, counts
// as the nearest within it.
func (w *wheel) add(member int32, time int64) {
	time = max(w.now, min(time, w.end))
	w.members[member] = wheelMember{time: time, next: noMember}
	s := &w.due
	empty := w.due.first == noMember
	if time != w.now {
		digit := uint(bits.Len64(uint64(time^w.now))-1) / digitBits
		r := &w.rings[digit]
		// The masks on the shifts change nothing, but spare the compiler a check.
		i := uint(time>>(digit*digitBits&63)) % (1 << digitBits)
		s = &r.slots[i]
		empty = r.used&(1<<i) == 0
		r.used |= 1 << i
		w.used |= 1 << (digit & 31)
	}
	if empty {
		*s = slot{first: member, last: member, earliest: time}
		return
	}
	w.members[s.last].next = member
	s.last = member
	s.earliest = min(s.earliest, time)
}

func withoutLowestBit(set uint32) uint32 { return set & (set - 1) }

// hasDue reports whether the clock shows the time of a member.
func (w *wheel) hasDue() bool { return w.due.first != noMember }

// take removes the first member that is due.
func (w *wheel) take() int32 {
	member := w.due.first
	w.due.first = w.members[member].next
	return member
}

// advance moves the clock to the earliest time of any member, and returns it.
func (w *wheel) advance() int64 {
	if w.hasDue() {
		return w.now
	}
	r := &w.rings[bits.TrailingZeros32(w.used)]
	s := r.slots[bits.TrailingZeros32(r.used)]
	r.used = withoutLowestBit(r.used)
	if r.used == 0 {
		w.used = withoutLowestBit(w.used)
	}
	w.now = s.earliest
	if s.first == s.last {
		w.due = s
		return w.now
	}
	for member := s.first; member != noMember; {
		m := w.members[member]
		w.add(member, m.time)
		member = m.next
	}
	return w.now
}
