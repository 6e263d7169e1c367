package wire

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"slices"
)

// Encode returns the bytes of a value.
func Encode[T any](value T) ([]byte, error) {
	e := encoder{sent: map[any]int{}}
	e.column(single(reflect.ValueOf(&value)))
	return e.data, e.err
}

type encoder struct {
	data  []byte
	sent  map[any]int // the number of each pointer whose value has been sent
	depth int
	err   error
}

func (e *encoder) count(n int)    { e.data = binary.AppendUvarint(e.data, uint64(n)) }
func (e *encoder) signed(n int64) { e.data = binary.AppendVarint(e.data, n) }

func (e *encoder) column(c column) {
	if e.err != nil || c.split(e.column) {
		return
	}
	e.depth++
	if e.depth > maxDepth {
		e.err = errors.New("the value is nested too deeply to be sent")
	}
	var last int64
	for i := 0; i < c.n && e.err == nil; i++ {
		switch v := c.at(i); {
		case v.CanInt():
			e.signed(v.Int() - last)
			last = v.Int()
		case v.CanUint():
			e.signed(int64(v.Uint()) - last)
			last = int64(v.Uint())
		case v.CanFloat():
			e.float(v.Float())
		default:
			e.value(v)
		}
	}
	e.depth--
}

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }

func (e *encoder) float(x float64) {
	const maxWhole = 1 << 50
	for i, divisor := range divisors {
		whole := math.Round(x * divisor)
		if math.Abs(whole) < maxWhole && sameBits(float64(int64(whole))/divisor, x) {
			e.signed(int64(whole)<<divisorBits | int64(i))
			return
		}
	}
	e.signed(rawFloat)
	e.data = binary.LittleEndian.AppendUint64(e.data, math.Float64bits(x))
}

func (e *encoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool && v.Bool():
		e.count(1)
	case kind == reflect.String:
		e.count(v.Len())
		e.data = append(e.data, v.String()...)
	case v.IsZero():
		e.count(null)
	case kind == reflect.Slice:
		e.count(v.Len() + 1)
		e.column(elements(v))
	case kind == reflect.Map:
		e.count(v.Len() + 1)
		keys, values := newSlice(v.Type().Key(), v.Len()), newSlice(v.Type().Elem(), v.Len())
		for i, entry := range sortedEntries(v) {
			keys.Index(i).Set(entry.key)
			values.Index(i).Set(entry.value)
		}
		e.column(elements(keys))
		e.column(elements(values))
	case kind == reflect.Pointer:
		if number, ok := e.sent[v.Interface()]; ok {
			e.count(firstReference + number)
			return
		}
		e.count(newPointer)
		e.column(single(v))
		e.sent[v.Interface()] = len(e.sent)
	default:
		e.err = notPlain(v.Type())
	}
}

func newSlice(of reflect.Type, n int) reflect.Value {
	return reflect.MakeSlice(reflect.SliceOf(of), n, n)
}

type mapEntry struct{ key, value reflect.Value }

// sortedEntries lists a map by key, so that equal maps give equal bytes and can
// be part of a cache's key. Keys that are no numbers or strings stay unordered.
func sortedEntries(m reflect.Value) []mapEntry {
	entries := make([]mapEntry, 0, m.Len())
	for key, value := range m.Seq2() {
		entries = append(entries, mapEntry{key, value})
	}
	slices.SortFunc(entries, func(a, b mapEntry) int {
		switch {
		case a.key.CanInt():
			return cmp.Compare(a.key.Int(), b.key.Int())
		case a.key.CanUint():
			return cmp.Compare(a.key.Uint(), b.key.Uint())
		case a.key.CanFloat():
			return cmp.Compare(a.key.Float(), b.key.Float())
		case a.key.Kind() == reflect.String:
			return cmp.Compare(a.key.String(), b.key.String())
		}
		return 0
	})
	return entries
}
