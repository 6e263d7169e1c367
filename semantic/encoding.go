package semantic

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/base/wideint"
	"github.com/prvlens/prvlens/trace"
)

// An Encoding says how the value of an event becomes that of a burst.
//
// A float64 alone loses two things: the last digits of an integer from 2^53 on,
// and the event's type, which matters when two types name one number
// differently. So such a value travels through a window as a code: a number
// beyond all 64-bit integers, which stands for one number under one name. Every
// other value stands for itself.
//
// Codes make sense only while values pass unchanged, so a window that computes
// with them always has [Floats].
type Encoding int

// The encodings.
const (
	// Floats rounds each value to a float64, as Paraver does.
	Floats Encoding = iota
	// Integers rounds too, but keeps every digit for [Burst.Integer].
	Integers
	// Codes is like Integers, but leaves a named value as a code where its float64
	// would not tell its name. A [Labeler] reads codes.
	Codes
)

// maxRemembered bounds the memory for codes. Further values without a name are rounded.
const maxRemembered = 1 << 20

func isWide(n int64) bool { return n >= wideint.FirstRounded || n <= -wideint.FirstRounded }

// Encoded returns a copy of the window that has an encoding, or the window
// itself if its values are not those of events, unchanged.
func (w *Window) Encoded(e Encoding) *Window {
	if w.Check(nil) != nil || !w.passesEventValues(w.steps()) {
		return w
	}
	encoded := *w
	encoded.Encoding = e
	return &encoded
}

// passesEventValues reports whether the first steps of a window give only 0 and
// the values of events.
func (w *Window) passesEventValues(steps []step) bool {
	for _, s := range steps {
		if s.slot == DerivedSlot {
			if !w.Derived.masksEventValues() {
				return false
			}
		} else if !s.function().passes {
			return false
		}
	}
	return true
}

// masksEventValues reports whether d multiplies the values of events by 0 or 1.
func (d *Derived) masksEventValues() bool {
	a, b := d.A.Window, d.B.Window
	if d.Operation != "product" || d.A.Factor != 1 || d.B.Factor != 1 {
		return false
	}
	return b.isMask() && a.passesEventValues(a.steps())
}

// isMask reports whether all the window's values are 0 or 1.
func (w *Window) isMask() bool {
	for _, s := range slices.Backward(w.steps()) {
		if f := s.function(); !f.passes || s.slot == ThreadSlot {
			return f.isMask
		}
	}
	return false
}

// eventTypes returns the types whose values a window that passes them may have.
func (w *Window) eventTypes(info *trace.Info) (types []uint32) {
	for w.Derived != nil {
		w = w.Derived.A.Window
	}
	for _, t := range info.EventTypes {
		if w.Filter.MayPassType(t) {
			types = append(types, t)
		}
	}
	return types
}

// An EventValue is what a code stands for.
type EventValue struct {
	Number int64
	Name   string // empty if the event's type has none for the number
}

// Code returns the value's code. It is a hash of 56 bits, so it is the same in
// every window, trace and run of the program, and users' colours can refer to it.
func (v EventValue) Code() float64 {
	hash := fnv.New64a()
	_, _ = hash.Write(binary.LittleEndian.AppendUint64([]byte(v.Name), uint64(v.Number))) // a hash never fails
	return math.Float64frombits(math.Float64bits(wideint.FirstCode) + hash.Sum64()%(1<<56))
}

// A codebook gives codes to the values of one bound window, and remembers them.
type codebook struct {
	labels    *trace.Labels
	keepNamed bool // named values leave the window as codes

	// firstNames has the name that each number stands for by itself: that of the
	// first type to name it. It is nil unless the names of types must be told apart.
	firstNames map[int64]string
	// firstTypes has that type for the small numbers, which spares most events a map.
	firstTypes [1024]uint32

	used   atomic.Bool
	mu     sync.RWMutex
	values map[float64]EventValue
}

// newCodebook returns nil if the window's events have scaled values, which are no integers.
func newCodebook(w *Window, info *trace.Info, e Encoding) *codebook {
	types := w.eventTypes(info)
	if slices.ContainsFunc(types, func(t uint32) bool { return info.Labels.Types[t].Precision != 0 }) {
		return nil
	}
	b := &codebook{labels: &info.Labels, keepNamed: e == Codes, values: map[float64]EventValue{}}
	if e != Codes || len(types) < 2 {
		return b
	}
	b.firstNames = map[int64]string{}
	for _, t := range slices.Backward(types) {
		for number, name := range info.Labels.Types[t].Values {
			b.firstNames[number] = name
			if uint64(number) < uint64(len(b.firstTypes)) {
				b.firstTypes[number] = t
			}
		}
	}
	return b
}

// encode returns an event's value, or its code. 0 always stands for itself.
func (b *codebook) encode(e *trace.Event) float64 {
	n := e.Value
	isFirstType := uint64(n) < uint64(len(b.firstTypes)) && b.firstTypes[n] == e.Type
	if n == 0 || isFirstType || b.firstNames == nil && !isWide(n) {
		return float64(n)
	}
	value := EventValue{Number: n}
	if b.keepNamed {
		value.Name = b.labels.Types[e.Type].Values[n]
	}
	if !isWide(n) && value.Name == b.firstNames[n] {
		return float64(n)
	}
	return b.remember(value)
}

// remember returns the code of a value, or the rounded value if there is no room for it.
func (b *codebook) remember(value EventValue) float64 {
	code := value.Code()
	if _, known := b.decode(code); known {
		return code
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.values) >= maxRemembered && !b.isKept(value) {
		return float64(value.Number)
	}
	b.values[code] = value
	b.used.Store(true)
	return code
}

// decode returns what x stands for, if it is a code. The codebook may be nil.
func (b *codebook) decode(x float64) (value EventValue, ok bool) {
	if b == nil || !wideint.IsCode(x) {
		return EventValue{}, false
	}
	b.mu.RLock()
	defer b.mu.RUnlock()
	value, ok = b.values[x]
	return value, ok
}

// isKept reports whether a value leaves the window as a code. A labeler must be
// able to read it from the trace's labels alone.
func (b *codebook) isKept(value EventValue) bool {
	return value.Name != "" || b.firstNames[value.Number] != ""
}

// decoded returns a plan like p in which only the codes that are kept remain.
func (b *codebook) decoded(p plan) plan {
	return func(r *run, row int, from int64) stream { return &decoder{in: p(r, row, from), book: b} }
}

// A decoder is a stream that turns codes back into numbers.
type decoder struct {
	in   stream
	book *codebook
}

func (d *decoder) next() []Burst {
	batch := d.in.next()
	if !d.book.used.Load() {
		return batch
	}
	for i := range batch {
		if value, ok := d.book.decode(batch[i].Value); ok && !d.book.isKept(value) {
			batch[i].SetInteger(value.Number)
		}
	}
	return batch
}

// A burst has 32 bytes, and a further field would slow down every window. So the
// last digits of a value replace the CPU, which only functions read: isInteger
// marks that, and the low 16 bits hold the error of rounding, which is at most 512.
const isInteger = 1 << 31

// SetInteger gives the burst a value of which [Burst.Integer] keeps every digit.
func (b *Burst) SetInteger(n int64) {
	b.Value = float64(n)
	roundingError := int16(n - nearestInteger(b.Value))
	b.cpu = isInteger | uint32(uint16(roundingError))
}

// Integer returns the value of a burst with every digit, if Value may be
// rounded and the digits are known.
func (b *Burst) Integer() (n int64, ok bool) {
	if b.cpu&isInteger == 0 || !wideint.MayBeRounded(b.Value) {
		return 0, false
	}
	return nearestInteger(b.Value) + int64(int16(b.cpu)), true
}

// nearestInteger undoes the conversion of an int64, which may have rounded up to 2^63.
func nearestInteger(x float64) int64 {
	if x >= 1<<63 {
		return math.MaxInt64
	}
	return int64(x)
}

// rounded returns a plan like p with floats in place of its codes, for the functions that compute.
func (b *codebook) rounded(p plan) plan {
	return func(r *run, row int, from int64) stream {
		return &mapper{in: p(r, row, from), value: func(burst *Burst) float64 {
			if value, ok := b.decode(burst.Value); ok {
				return float64(value.Number)
			}
			return burst.Value
		}}
	}
}
