package store

import (
	"cmp"
	"hash/crc32"
	"slices"

	"github.com/prvlens/prvlens/internal/base/store/column"
)

// An encoder packs sealed stages into blocks. decode.go reads what it writes.
type encoder struct {
	catalog catalog

	// These fields hold the result. Offsets count from the start of out.
	out    []byte
	blocks []packed
	cpus   []cpuUse

	// These fields are scratch space.
	members []member
	columns column.Set
	values  [][]int64 // by slot
	present []int32   // the slots that have values
}

// A packed block is not in the directory yet.
type packed struct {
	Block
	thread int
	kind   recordKind
}

// A cpuUse says that a thread has a record on a CPU.
type cpuUse struct {
	thread int
	cpu    uint32
}

// A ref points to a staged record.
type ref struct {
	at    int32
	order uint32
}

// A member is one of the threads of a stage.
type member struct {
	states, lines, messages []ref

	order uint32 // of its next record
	cpu   int64  // of its last
}

// encode replaces the result with the blocks of a stage.
func (e *encoder) encode(s stage, c catalog) {
	e.catalog = c
	e.out = e.out[:0]
	e.blocks = e.blocks[:0]
	e.cpus = e.cpus[:0]
	e.values, _ = extend(e.values, max(0, len(c.Types)-len(e.values)))
	e.members, _ = extend(e.members[:0], len(s.orders))
	for i := range e.members {
		m := &e.members[i]
		*m = member{states: m.states[:0], lines: m.lines[:0], messages: m.messages[:0], order: s.orders[i]}
	}
	e.separate(s)
	for i := range e.members {
		m := &e.members[i]
		e.block(s.words, s.thread+i, kindState, m.states, e.states)
		e.block(s.words, s.thread+i, kindEvents, m.lines, e.events)
		e.block(s.words, s.thread+i, kindSend, m.messages, e.messages)
	}
}

// separate lists the records of a stage by thread and kind.
func (e *encoder) separate(s stage) {
	words := s.words
	members := e.members
	lists := e.catalog.Lists
	for at := 0; at < len(words); {
		h := head(words[at])
		i := h.member(len(members) - 1)
		m := &members[i]
		r := ref{at: int32(at), order: m.order}
		m.order++
		switch h.kind() {
		case kindState:
			m.states = append(m.states, r)
			at += stateWords
		case kindEvents:
			m.lines = append(m.lines, r)
			at += eventWords + len(lists[h.detail()])
		default:
			m.messages = append(m.messages, r)
			at += messageWords
		}
		if cpu := h.cpu(); cpu != m.cpu && cpu != 0 {
			e.cpus = append(e.cpus, cpuUse{thread: s.thread + i, cpu: uint32(cpu)})
			m.cpu = cpu
		}
	}
}

// block writes the count of some records and calls columns to write their fields.
func (e *encoder) block(words []int64, thread int, kind recordKind, refs []ref, columns func([]int64, []ref) Block) {
	if len(refs) == 0 {
		return
	}
	start := len(e.out)
	e.out = column.AppendInt(e.out, len(refs))
	b := columns(words, refs)
	b.offset = int64(start)
	b.size = uint32(len(e.out) - start)
	b.checksum = crc32.Checksum(e.out[start:], castagnoli)
	e.blocks = append(e.blocks, packed{Block: b, thread: thread, kind: kind})
}

// sortByTime orders states or event lines. Most are in order already, which a
// look at their times shows.
func sortByTime(words []int64, refs []ref, compare func(a, b ref) int) {
	for i := 1; i < len(refs); i++ {
		if words[refs[i-1].at+1] >= words[refs[i].at+1] && compare(refs[i-1], refs[i]) > 0 {
			slices.SortFunc(refs, compare)
			return
		}
	}
}

func (e *encoder) states(words []int64, refs []ref) Block {
	sortByTime(words, refs, func(a, b ref) int {
		return CompareStates(
			State{Begin: words[a.at+1], End: words[a.at+2], Order: a.order},
			State{Begin: words[b.at+1], End: words[b.at+2], Order: b.order})
	})
	var gaps, lengths, values, cpus, orders []int64
	e.columns.Resize(len(refs), &gaps, &lengths, &values, &cpus, &orders)
	b := Block{Min: words[refs[0].at+1]}
	previousEnd := b.Min
	for i, r := range refs {
		h := head(words[r.at])
		begin, end := words[r.at+1], words[r.at+2]
		// States mostly follow one another without a gap, which then costs no bits.
		gaps[i] = begin - previousEnd
		lengths[i] = end - begin
		values[i] = h.detail()
		cpus[i] = h.cpu()
		orders[i] = int64(r.order)
		previousEnd = end
		b.Max = max(b.Max, begin, end)
	}
	for _, col := range [...][]int64{gaps, lengths, values, cpus} {
		e.out = column.Append(e.out, col)
	}
	e.out = column.AppendDeltas(e.out, orders)
	return b
}

func (e *encoder) events(words []int64, refs []ref) Block {
	sortByTime(words, refs, func(a, b ref) int {
		return cmp.Or(cmp.Compare(words[a.at+1], words[b.at+1]), cmp.Compare(a.order, b.order))
	})
	var times, orders, lists, cpus []int64
	e.columns.Resize(len(refs), &times, &orders, &lists, &cpus)
	present := e.present[:0]
	bySlot := e.values
	for i, r := range refs {
		h := head(words[r.at])
		times[i] = words[r.at+1]
		orders[i] = int64(r.order)
		lists[i] = h.detail()
		cpus[i] = h.cpu()
		slots := e.catalog.Lists[h.detail()]
		values := words[r.at+eventWords:][:len(slots)]
		for j, slot := range slots {
			col := &bySlot[slot]
			if len(*col) == 0 {
				present = append(present, slot)
			}
			*col = append(*col, values[j])
		}
	}
	e.present = present

	b := Block{Min: times[0], Max: times[len(times)-1]}
	e.out = column.AppendDeltas(e.out, times)
	e.out = column.AppendDeltas(e.out, orders)
	e.out = column.Append(e.out, lists)
	e.out = column.Append(e.out, cpus)
	e.out = column.AppendInt(e.out, len(present))
	for _, slot := range present {
		e.out = column.AppendInt(e.out, int(slot))
		e.out = column.AppendInt(e.out, len(bySlot[slot]))
		e.out = column.Append(e.out, bySlot[slot])
		bySlot[slot] = bySlot[slot][:0]
		b.types |= maskOf(slot)
	}
	return b
}

// messageColumns are the fields of a block of messages, which keeps file order.
type messageColumns struct {
	logicalSend, order []int64 // as deltas
	// Each of the other times is kept as its distance from a near one.
	sendLength, flight, recvLength []int64

	flags, cpu, partner, partnerCPU, size, tag []int64
}

// The flags of a message are its link's kind, above a bit that marks the
// receiver's copy. Plain messages thus pay nothing for having a kind. Above it,
// a bit marks a numbered message.
const (
	flagIncoming  = 1
	flagKindShift = 1
	flagNumbered  = 1 << 3
)

// resize makes room for count messages, and returns the columns that are not deltas.
func (c *messageColumns) resize(set *column.Set, count int) (plain [9][]int64) {
	set.Resize(count, &c.logicalSend, &c.order, &c.sendLength, &c.flight, &c.recvLength,
		&c.flags, &c.cpu, &c.partner, &c.partnerCPU, &c.size, &c.tag)
	return [...][]int64{c.sendLength, c.flight, c.recvLength, c.flags, c.cpu, c.partner, c.partnerCPU, c.size, c.tag}
}

func (e *encoder) messages(words []int64, refs []ref) Block {
	var c messageColumns
	plain := c.resize(&e.columns, len(refs))
	b := Block{Min: words[refs[0].at+2]}
	for i, r := range refs {
		w := words[r.at:][:messageWords]
		h := head(w[0])
		linkKind := w[1] >> linkKindShift & linkKindMask
		logicalSend, physicalSend := w[2], w[3]
		logicalRecv, physicalRecv := w[4], w[5]

		flags := linkKind << flagKindShift
		if h.kind() == kindReceive {
			flags |= flagIncoming
		}
		c.order[i] = int64(r.order)
		if order := uint64(w[1]) >> orderShift; order != 0 {
			flags |= flagNumbered
			c.order[i] = int64(order)
		}
		c.flags[i] = flags
		c.logicalSend[i] = logicalSend
		c.sendLength[i] = physicalSend - logicalSend
		c.flight[i] = physicalRecv - logicalSend
		c.recvLength[i] = physicalRecv - logicalRecv
		c.cpu[i] = h.cpu()
		c.partner[i] = h.detail()
		c.partnerCPU[i] = int64(uint32(w[1]))
		c.size[i] = w[6]
		c.tag[i] = w[7]

		b.Min = min(b.Min, logicalSend, physicalSend, logicalRecv, physicalRecv)
		b.Max = max(b.Max, logicalSend, physicalSend, logicalRecv, physicalRecv)
	}
	e.out = column.AppendDeltas(e.out, c.logicalSend)
	e.out = column.AppendDeltas(e.out, c.order)
	for _, col := range plain {
		e.out = column.Append(e.out, col)
	}
	return b
}
