package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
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
		entry := v.MapRange()
		for i := 0; entry.Next(); i++ {
			keys.Index(i).SetIterKey(entry)
			values.Index(i).SetIterValue(entry)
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
