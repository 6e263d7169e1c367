package store

import "slices"

// A staged record is a few words, of which the first is its head:
//
//	state    head(value)    begin  end
//	events   head(list id)  time   value...
//	message  head(partner)  order, kind of link and partner's CPU, four times, size, tag
//
// From its lowest bit, a head holds the record's kind, the thread's place in its
// group, the CPU, and the detail that the table gives in parentheses.
type head int64

// The fields of a head begin at these bits.
const (
	memberShift = 2
	cpuShift    = memberShift + groupBits
	detailShift = 32
)

// MaxCPU is the largest CPU number that a record can carry.
const MaxCPU = 1<<(detailShift-cpuShift) - 1

type recordKind int64

const (
	kindState recordKind = iota
	kindEvents
	kindSend
	kindReceive
)

// These are the sizes of staged records. An event line also has a word for each value.
const (
	stateWords   = 3
	eventWords   = 2
	messageWords = 8
)

// One word of a message has its partner's CPU, its kind and, unless that is 0, its order.
const (
	linkKindShift = 32
	linkKindMask  = 3
	orderShift    = 34
)

// firstNumbered is the order of a thread's first numbered message.
const firstNumbered = 1 << 27

func makeHead(kind recordKind, thread int, cpu, detail uint32) int64 {
	member := int64(thread & (1<<groupBits - 1))
	return int64(kind) | member<<memberShift | int64(cpu)<<cpuShift | int64(detail)<<detailShift
}

func (h head) kind() recordKind    { return recordKind(h & (1<<memberShift - 1)) }
func (h head) member(mask int) int { return int(h>>memberShift) & mask }
func (h head) cpu() int64          { return int64(uint32(h) >> cpuShift) }
func (h head) detail() int64       { return int64(uint64(h) >> detailShift) }

// A Writer collects the records of one piece of a file at a time, for one
// goroutine. After each piece, call [Writer.Stage], then [Writer.Flush].
type Writer struct {
	builder *Builder
	lists   listCache

	words   []int64
	records []collected
	counts  Counts

	full    []stage
	encoder encoder
}

// A collected record has its words in the writer, and is not staged yet.
type collected struct{ thread, size int32 }

// State adds a state. A negative end leaves it open.
func (w *Writer) State(thread int, cpu uint32, begin, end int64, value uint32) {
	w.words = append(w.words, makeHead(kindState, thread, cpu, value), begin, end)
	w.added(thread, stateWords)
	w.counts.States++
}

// Events adds an event line, unless one of its types is negative or larger than
// 32 bits. Its pairs are type, value, type, value and so on, at least one.
func (w *Writer) Events(thread int, cpu uint32, time int64, pairs []int64) (added bool) {
	start := len(w.words)
	count := len(pairs) / 2
	size := eventWords + count
	if cap(w.words)-start < size {
		w.words = slices.Grow(w.words, size)
	}
	words := w.words[start : start+size]
	list := w.lists.guess(pairs)
	for !takeValues(words[eventWords:], list.types, pairs) {
		found, ok := w.lists.find(&w.builder.registry, pairs)
		if !ok {
			return false
		}
		*list = found
	}
	words[0] = makeHead(kindEvents, thread, cpu, list.id)
	words[1] = time
	w.words = w.words[:start+len(words)]
	w.added(thread, len(words))
	w.counts.Events += int64(count)
	return true
}

// takeValues copies the values of pairs, and reports whether the pairs have these types.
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
	w.message(m, 0, 0)
}

// NumberedMessage adds a message whose order on each thread does not depend on when it
// is added. It follows the thread's other records, by the number that it has there.
func (w *Writer) NumberedMessage(m *Message, onSender, onReceiver uint32) {
	w.message(m, firstNumbered+onSender, firstNumbered+onReceiver)
}

func (w *Writer) message(m *Message, sendOrder, receiveOrder uint32) {
	w.side(m, kindSend, sendOrder, m.From, m.FromCPU, m.To, m.ToCPU)
	w.side(m, kindReceive, receiveOrder, m.To, m.ToCPU, m.From, m.FromCPU)
	w.counts.Messages++
}

// side adds the copy of a message that one of its threads holds.
func (w *Writer) side(m *Message, kind recordKind, order uint32, thread int32, cpu uint32, partner int32, partnerCPU uint32) {
	w.words = append(w.words,
		makeHead(kind, int(thread), cpu, uint32(partner)),
		int64(order)<<orderShift|int64(m.Kind)<<linkKindShift|int64(partnerCPU),
		m.LogicalSend, m.PhysicalSend, m.LogicalRecv, m.PhysicalRecv, m.Size, m.Tag)
	w.added(int(thread), messageWords)
}

func (w *Writer) added(thread, size int) {
	w.records = append(w.records, collected{thread: int32(thread), size: int32(size)})
}

// Stage hands the collected records to their threads. Writers must call it one
// at a time, in the order of their pieces.
func (w *Writer) Stage() {
	b := w.builder
	b.grow()

	// Local copies stay in registers. The mask spares the shift a check of its range.
	words := w.words
	stages := b.stages
	tallies := b.tallies
	shift := b.shift & 31
	for _, r := range w.records {
		group := int(r.thread >> shift)
		s := &stages[group]
		start, end := len(s.words), len(s.words)+int(r.size)
		if end > s.limit {
			if start > 0 {
				w.full = append(w.full, b.seal(group))
			}
			b.open(group, int(r.size))
			start, end = 0, int(r.size)
		}
		s.words = s.words[:end]
		if r.size == stateWords { // Most records are this short, and not worth a call.
			to := s.words[start:end]
			to[2] = words[2]
			to[1] = words[1]
			to[0] = words[0]
		} else {
			copy(s.words[start:], words[:r.size])
		}
		tallies[r.thread].add(head(words[0]).kind(), words[1])
		words = words[r.size:]
	}
	b.counts.add(w.counts)
	w.words = w.words[:0]
	w.records = w.records[:0]
	w.counts = Counts{}
}

// Flush packs and writes the stages that the last [Writer.Stage] filled. It may
// run beside other writers.
func (w *Writer) Flush() error {
	full := w.full
	w.full = w.full[:0]
	return w.builder.pack(&w.encoder, full)
}
