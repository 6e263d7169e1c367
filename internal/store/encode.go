package store

import (
	"cmp"
	"hash/crc32"
	"slices"

	"github.com/prvlens/prvlens/internal/store/column"
)

// An encoder packs sealed stages into blocks. decode.go reads what it writes.
type encoder struct {
	catalog catalog

	// The result, with offsets from the start of out.
	out    []byte
	blocks []packed
	cpus   []cpuUse

	// Scratch space.
	byKind  [3][]ref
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

func (e *encoder) reset(c catalog) {
	e.catalog, e.out, e.blocks, e.cpus = c, e.out[:0], e.blocks[:0], e.cpus[:0]
	for len(e.values) < len(c.Types) {
		e.values = append(e.values, nil)
	}
}

func (e *encoder) encode(s sealed) {
	states, lines, messages := e.byKind[0][:0], e.byKind[1][:0], e.byKind[2][:0]
	var lastCPU int64
	for at, order := 0, s.first; at < len(s.words); order++ {
		h, r := head(s.words[at]), ref{int32(at), order}
		switch h.kind() {
		case kindState:
			states, at = append(states, r), at+stateWords
		case kindEvents:
			lines, at = append(lines, r), at+2+len(e.catalog.Lists[h.detail()])
		default:
			messages, at = append(messages, r), at+messageWords
		}
		if cpu := h.cpu(); cpu != lastCPU && cpu != 0 {
			e.cpus, lastCPU = append(e.cpus, cpuUse{s.thread, uint32(cpu)}), cpu
		}
	}
	e.byKind = [3][]ref{states, lines, messages}
	e.block(s, kindState, states, e.states)
	e.block(s, kindEvents, lines, e.events)
	e.block(s, kindSend, messages, e.messages)
}

// block writes the count of some records and has columns write the rest.
func (e *encoder) block(s sealed, kind recordKind, refs []ref, columns func([]int64, []ref) Block) {
	if len(refs) == 0 {
		return
	}
	start := len(e.out)
	e.out = column.AppendInt(e.out, len(refs))
	b := columns(s.words, refs)
	b.offset, b.size, b.checksum = int64(start), uint32(len(e.out)-start), crc32.Checksum(e.out[start:], castagnoli)
	e.blocks = append(e.blocks, packed{b, s.thread, kind})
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
		c.order[i], c.incoming[i], c.cpu[i] = int64(r.order), int64(h.kind()-kindSend), h.cpu()
		c.partner[i], c.partnerCPU[i], c.size[i], c.tag[i] = h.detail(), w[1], w[6], w[7]
		b.Min, b.Max = min(b.Min, ls, ps, lr, pr), max(b.Max, ls, ps, lr, pr)
	}
	e.out = column.AppendDeltas(column.AppendDeltas(e.out, c.logicalSend), c.order)
	for _, col := range plain {
		e.out = column.Append(e.out, col)
	}
	return b
}
