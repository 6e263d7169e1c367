package store

import (
	"fmt"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/base/store/column"
)

// A decoder is the scratch space for unpacking one block. Pooling them keeps
// cursors small, which matters when one row has 100,000 of them open.
type decoder struct {
	bytes   []byte
	columns column.Set
	values  []int64
	next    []int // by slot: the position in values of the type's next value
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// release, when deferred, gives a decoder back. Decoding checks little, for
// speed, so it panics if a sound block is not what the directory says. That
// panic becomes the error *err.
func (s *Store) release(d *decoder, err *error) {
	decoders.Put(d)
	if cause := recover(); cause != nil {
		*err = s.damaged(fmt.Errorf("%w (%v)", ErrDamaged, cause))
	}
}

// checkCount keeps a wrong count from exhausting the memory. No block has more
// items than a stage has words.
func checkCount(count int) int {
	if count < 0 || count > stagingBudget {
		panic("a block has an impossible count")
	}
	return count
}

// extend lengthens dst by count and also returns the new part.
func extend[T any](dst []T, count int) (all, added []T) {
	all = slices.Grow(dst, count)[:len(dst)+count]
	return all, all[len(dst):]
}

// AppendStates appends the states of a block to dst.
func (s *Store) AppendStates(dst []State, b Block) (_ []State, err error) {
	s = s.holder(b)
	d := decoders.Get().(*decoder)
	defer s.release(d, &err)
	r, err := s.read(b, &d.bytes)
	if err != nil {
		return dst, err
	}
	dst, states := extend(dst, checkCount(r.Int()))
	var gaps, lengths, values, cpus, orders []int64
	d.columns.Resize(len(states), &gaps, &lengths, &values, &cpus, &orders)
	for _, col := range [...][]int64{gaps, lengths, values, cpus} {
		r.Read(col)
	}
	r.ReadDeltas(orders)
	end := b.Min
	for i := range states {
		s := &states[i]
		s.Begin = end + gaps[i]
		end = s.Begin + lengths[i]
		s.End = end
		s.Value = uint32(values[i])
		s.CPU = uint32(cpus[i])
		s.Order = b.firstOrder + uint32(orders[i])
	}
	return dst, nil
}

// AppendEvents appends the selected events of a block to dst.
func (s *Store) AppendEvents(dst []Event, b Block, selection *Selection) (_ []Event, err error) {
	s = s.holder(b)
	sel := &selection.parts[b.part]
	if b.types&sel.mask == 0 {
		return dst, nil
	}
	d := decoders.Get().(*decoder)
	defer s.release(d, &err)
	r, err := s.read(b, &d.bytes)
	if err != nil {
		return dst, err
	}
	var times, orders, lists, cpus []int64
	d.columns.Resize(checkCount(r.Int()), &times, &orders, &lists, &cpus)
	r.ReadDeltas(times)
	r.ReadDeltas(orders)
	r.Read(lists)
	r.Read(cpus)

	values := d.values[:0]
	next, _ := extend(d.next[:0], len(sel.wanted))
	for range r.Int() {
		slot := r.Int()
		count := checkCount(r.Int())
		if !sel.wanted[slot] {
			r.Skip(count)
			continue
		}
		next[slot] = len(values)
		var col []int64
		values, col = extend(values, count)
		r.Read(col)
	}
	d.values = values
	d.next = next

	dst, events := extend(dst, len(values))
	n := 0
	for i, list := range lists {
		for _, p := range sel.picks[list] {
			e := &events[n]
			e.Time = times[i]
			e.Value = values[next[p.slot]]
			e.Type = p.eventType
			e.Pair = p.pair
			e.CPU = uint32(cpus[i])
			e.Order = b.firstOrder + uint32(orders[i])
			next[p.slot]++
			n++
		}
	}
	return dst, nil
}

// AppendMessages appends the messages of one of a thread's blocks to dst, in file order.
func (s *Store) AppendMessages(dst []Message, thread int, b Block) (_ []Message, err error) {
	s = s.holder(b)
	d := decoders.Get().(*decoder)
	defer s.release(d, &err)
	r, err := s.read(b, &d.bytes)
	if err != nil {
		return dst, err
	}
	dst, messages := extend(dst, checkCount(r.Int()))
	var c messageColumns
	plain := c.resize(&d.columns, len(messages))
	r.ReadDeltas(c.logicalSend)
	r.ReadDeltas(c.order)
	for _, col := range plain {
		r.Read(col)
	}
	for i := range messages {
		m := &messages[i]
		m.LogicalSend = c.logicalSend[i]
		m.PhysicalSend = m.LogicalSend + c.sendLength[i]
		m.PhysicalRecv = m.LogicalSend + c.flight[i]
		m.LogicalRecv = m.PhysicalRecv - c.recvLength[i]
		m.Size = c.size[i]
		m.Tag = c.tag[i]
		m.Order = uint32(c.order[i])
		if c.flags[i]&flagNumbered == 0 {
			m.Order += b.firstOrder
		}
		m.Kind = LinkKind(c.flags[i] >> flagKindShift & linkKindMask)
		m.Outgoing = c.flags[i]&flagIncoming == 0
		m.From, m.To = int32(thread), s.rowOf(c.partner[i])
		m.FromCPU, m.ToCPU = uint32(c.cpu[i]), uint32(c.partnerCPU[i])
		if !m.Outgoing {
			m.From, m.To = m.To, m.From
			m.FromCPU, m.ToCPU = m.ToCPU, m.FromCPU
		}
	}
	return dst, nil
}
