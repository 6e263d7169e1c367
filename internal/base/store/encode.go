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

	// The result, with offsets from the start of out.
	out    []byte
	blocks []packed
	cpus   []cpuUse

	// Scratch space.
	members []member
	columns column.Set
	values  [][]int64 // by slot
	present []int32   // the slots that have values
}

type packed struct {
	Block
	thread int
	kind   recordKind
}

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
	e.catalog, e.out, e.blocks, e.cpus = c, e.out[:0], e.blocks[:0], e.cpus[:0]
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
	words, members, lists := s.words, e.members, e.catalog.Lists
	for at := 0; at < len(words); {
		h := head(words[at])
		i := h.member(len(members) - 1)
		m := &members[i]
		r := ref{int32(at), m.order}
		m.order++
		switch h.kind() {
		case kindState:
			m.states, at = append(m.states, r), at+stateWords
		case kindEvents:
			m.lines, at = append(m.lines, r), at+2+len(lists[h.detail()])
		default:
			m.messages, at = append(m.messages, r), at+messageWords
		}
		if cpu := h.cpu(); cpu != m.cpu && cpu != 0 {
			e.cpus, m.cpu = append(e.cpus, cpuUse{s.thread + i, uint32(cpu)}), cpu
		}
	}
}

// block writes the count of some records and has columns write the rest.
func (e *encoder) block(words []int64, thread int, kind recordKind, refs []ref, columns func([]int64, []ref) Block) {
	if len(refs) == 0 {
		return
	}
	start := len(e.out)
	e.out = column.AppendInt(e.out, len(refs))
	b := columns(words, refs)
	b.offset, b.size, b.checksum = int64(start), uint32(len(e.out)-start), crc32.Checksum(e.out[start:], castagnoli)
	e.blocks = append(e.blocks, packed{b, thread, kind})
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
		h, begin, end := head(words[r.at]), words[r.at+1], words[r.at+2]
		// States mostly follow one another without a gap, which then costs no bits.
		gaps[i], lengths[i], previousEnd = begin-previousEnd, end-begin, end
		values[i], cpus[i], orders[i] = h.detail(), h.cpu(), int64(r.order)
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
	present, bySlot := e.present[:0], e.values
	for i, r := range refs {
		h := head(words[r.at])
		times[i], orders[i], lists[i], cpus[i] = words[r.at+1], int64(r.order), h.detail(), h.cpu()
		slots := e.catalog.Lists[h.detail()]
		values := words[r.at+2:][:len(slots)]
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
	e.out = column.AppendDeltas(column.AppendDeltas(e.out, times), orders)
	e.out = column.Append(column.Append(e.out, lists), cpus)
	e.out = column.AppendInt(e.out, len(present))
	for _, slot := range present {
		e.out = column.AppendInt(column.AppendInt(e.out, int(slot)), len(bySlot[slot]))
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

	incoming, cpu, partner, partnerCPU, size, tag []int64
}

func (c *messageColumns) resize(set *column.Set, count int) (plain [9][]int64) {
	set.Resize(count, &c.logicalSend, &c.order, &c.sendLength, &c.flight, &c.recvLength,
		&c.incoming, &c.cpu, &c.partner, &c.partnerCPU, &c.size, &c.tag)
	return [...][]int64{c.sendLength, c.flight, c.recvLength, c.incoming, c.cpu, c.partner, c.partnerCPU, c.size, c.tag}
}

func (e *encoder) messages(words []int64, refs []ref) Block {
	var c messageColumns
	plain := c.resize(&e.columns, len(refs))
	b := Block{Min: words[refs[0].at+2]}
	for i, r := range refs {
		w := words[r.at:][:messageWords]
		h, ls, ps, lr, pr := head(w[0]), w[2], w[3], w[4], w[5]
		c.logicalSend[i], c.sendLength[i], c.flight[i], c.recvLength[i] = ls, ps-ls, pr-ls, pr-lr
		c.order[i], c.incoming[i], c.cpu[i] = int64(r.order), int64(h.kind()-kindSend)|w[1]>>32<<1, h.cpu()
		c.partner[i], c.partnerCPU[i], c.size[i], c.tag[i] = h.detail(), int64(uint32(w[1])), w[6], w[7]
		b.Min, b.Max = min(b.Min, ls, ps, lr, pr), max(b.Max, ls, ps, lr, pr)
	}
	e.out = column.AppendDeltas(column.AppendDeltas(e.out, c.logicalSend), c.order)
	for _, col := range plain {
		e.out = column.Append(e.out, col)
	}
	return b
}
