package store

import "slices"

// A staged record is a few words. The first is its head.
//
//	state    head(value)   begin end
//	events   head(list id) time value...
//	message  head(partner) kind of link and partner's CPU, four times, size, tag
type head int64

type recordKind int64

const (
	kindState recordKind = iota
	kindEvents
	kindSend
	kindReceive
)

// MaxCPU is the largest CPU number that a record can carry.
const MaxCPU = 1<<(30-groupBits) - 1

const (
	stateWords   = 3
	messageWords = 8
)

// makeHead keeps of the thread only what tells it from the others of its stage.
func makeHead(kind recordKind, thread int, cpu, detail uint32) int64 {
	return int64(kind) | int64(thread&(1<<groupBits-1))<<2 | int64(cpu)<<(2+groupBits) | int64(detail)<<32
}

func (h head) kind() recordKind    { return recordKind(h & 3) }
func (h head) member(mask int) int { return int(h>>2) & mask }
func (h head) cpu() int64          { return int64(uint32(h) >> (2 + groupBits)) }
func (h head) detail() int64       { return int64(uint64(h) >> 32) }

// A Writer collects the records of one piece of a file at a time, for one
// goroutine. After each piece, call [Writer.Stage], then [Writer.Flush].
type Writer struct {
	builder *Builder
	lists   listCache

	words   []int64
	records []struct{ thread, size int32 }
	counts  Counts

	full    []stage
	encoder encoder
}

// State adds a state. A negative end leaves it open.
func (w *Writer) State(thread int, cpu uint32, begin, end int64, value uint32) {
	w.words = append(w.words, makeHead(kindState, thread, cpu, value), begin, end)
	w.added(thread, stateWords)
	w.counts.States++
}

// Events adds an event line, unless one of its types is negative or larger than
// 32 bits. Its pairs are type, value, type, value and so on, at least one.
func (w *Writer) Events(thread int, cpu uint32, time int64, pairs []int64) (added bool) {
	start, count := len(w.words), len(pairs)/2
	if cap(w.words)-start < 2+count {
		w.words = slices.Grow(w.words, 2+count)
	}
	words := w.words[start : start+2+count]
	list := w.lists.guess(pairs)
	for !takeValues(words[2:], list.types, pairs) {
		found, ok := w.lists.find(&w.builder.registry, pairs)
		if !ok {
			return false
		}
		*list = found
	}
	words[0], words[1] = makeHead(kindEvents, thread, cpu, list.id), time
	w.words = w.words[:start+len(words)]
	w.added(thread, len(words))
	w.counts.Events += int64(count)
	return true
}

// takeValues copies the values of pairs, and reports whether it has these types.
func takeValues(values, types, pairs []int64) bool {
	if len(types) != len(values) {
		return false
	}
	var differences int64
	for i, t := range types {
		values[i] = pairs[2*i+1]
		differences |= pairs[2*i] ^ t
	}
	return differences == 0
}

// Message adds a message to both of its threads.
func (w *Writer) Message(m *Message) {
	w.side(m, kindSend, m.From, m.FromCPU, m.To, m.ToCPU)
	w.side(m, kindReceive, m.To, m.ToCPU, m.From, m.FromCPU)
	w.counts.Messages++
}

func (w *Writer) side(m *Message, kind recordKind, thread int32, cpu uint32, partner int32, partnerCPU uint32) {
	w.words = append(w.words, makeHead(kind, int(thread), cpu, uint32(partner)), int64(m.Kind)<<32|int64(partnerCPU),
		m.LogicalSend, m.PhysicalSend, m.LogicalRecv, m.PhysicalRecv, m.Size, m.Tag)
	w.added(int(thread), messageWords)
}

func (w *Writer) added(thread, size int) {
	w.records = append(w.records, struct{ thread, size int32 }{int32(thread), int32(size)})
}

// Stage hands the collected records to their threads. Writers must call it one
// at a time, in the order of their pieces.
func (w *Writer) Stage() {
	b := w.builder
	words, stages, lines, shift := w.words, b.stages, b.lines, b.shift&31
	for _, r := range w.records {
		group := int(r.thread >> shift)
		s := &stages[group]
		start, end := len(s.words), len(s.words)+int(r.size)
		if end > int(s.limit) {
			if start > 0 {
				w.full = append(w.full, b.seal(group))
			}
			b.open(group, int(r.size))
			start, end = 0, int(r.size)
		}
		s.words = s.words[:end]
		if r.size == 3 { // most records, and not worth a call
			to := s.words[start:end]
			to[0], to[1], to[2] = words[0], words[1], words[2]
		} else {
			copy(s.words[start:], words[:r.size])
		}
		lines[r.thread]++
		words = words[r.size:]
	}
	b.counts.States += w.counts.States
	b.counts.Events += w.counts.Events
	b.counts.Messages += w.counts.Messages
	w.words, w.records, w.counts = w.words[:0], w.records[:0], Counts{}
}

// Flush packs and writes the stages that the last [Writer.Stage] filled. It may
// run beside other writers.
func (w *Writer) Flush() error {
	full := w.full
	w.full = w.full[:0]
	return w.builder.pack(&w.encoder, full)
}
