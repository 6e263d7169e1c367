package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
)

var errDamaged = errors.New("a damaged message")

// expansion is more than the memory that one byte of a sound message stands for.
const expansion = 64

// Decode returns the value of some bytes. Whatever they are, it takes memory
// only in proportion to them, and the result has no cycle.
func Decode[T any](data []byte) (T, error) {
	var value, none T
	d := decoder{data: data, room: expansion * uint64(len(data))}
	if d.column(single(reflect.ValueOf(&value))); d.damaged || len(d.data) > 0 {
		return none, errDamaged
	}
	return value, nil
}

type decoder struct {
	data     []byte
	received []reflect.Value // pointers
	room     uint64          // bytes that may still be allocated
	depth    int
	damaged  bool
}

// sound notes damage unless ok, and reports whether there has been none.
func (d *decoder) sound(ok bool) bool {
	d.damaged = d.damaged || !ok
	return !d.damaged
}

func (d *decoder) take(n uint64) (bytes []byte) {
	if d.sound(n <= uint64(len(d.data))) {
		bytes, d.data = d.data[:n], d.data[n:]
	}
	return bytes
}

func (d *decoder) count() uint64 {
	n, size := binary.Uvarint(d.data)
	if !d.sound(size > 0) {
		return 0
	}
	d.data = d.data[size:]
	return n
}

func (d *decoder) signed() int64 {
	n := d.count()
	return int64(n>>1) ^ -int64(n&1)
}

// reserve reports whether there is room for n values of some size.
func (d *decoder) reserve(n uint64, size uintptr) bool {
	if d.sound(n <= d.room/uint64(max(1, size))) {
		d.room -= n * uint64(size)
	}
	return !d.damaged
}

func (d *decoder) column(c column) {
	if d.damaged || c.split(d.column) {
		return
	}
	d.depth++
	var last int64
	for i := 0; i < c.n && d.sound(d.depth <= deepest); i++ {
		switch v := c.at(i); {
		case v.CanInt():
			last += d.signed()
			v.SetInt(last)
		case v.CanUint():
			last += d.signed()
			v.SetUint(uint64(last))
		case v.CanFloat():
			v.SetFloat(d.float())
		default:
			d.value(v, d.count())
		}
	}
	d.depth--
}

func (d *decoder) float() float64 {
	n := d.signed()
	if i := n & (1<<divisorBits - 1); i != raw {
		return float64(n>>divisorBits) / divisors[i]
	}
	if bytes := d.take(8); bytes != nil {
		return math.Float64frombits(binary.LittleEndian.Uint64(bytes))
	}
	return 0
}

// value reads the rest of a value that began with n.
func (d *decoder) value(v reflect.Value, n uint64) {
	switch t, kind := v.Type(), v.Kind(); {
	case n == null:
	case kind == reflect.Bool:
		v.SetBool(true)
	case kind == reflect.String:
		v.SetString(string(d.take(n)))
	case kind == reflect.Slice && d.reserve(n-1, t.Elem().Size()):
		v.Set(reflect.MakeSlice(t, int(n-1), int(n-1)))
		d.column(elements(v))
	case kind == reflect.Map && d.reserve(n-1, t.Key().Size()+t.Elem().Size()):
		keys, values := newSlice(t.Key(), int(n-1)), newSlice(t.Elem(), int(n-1))
		d.column(elements(keys))
		d.column(elements(values))
		v.Set(reflect.MakeMap(t))
		for i := range keys.Len() {
			v.SetMapIndex(keys.Index(i), values.Index(i))
		}
	case kind == reflect.Pointer && n == fresh && d.reserve(1, t.Elem().Size()):
		v.Set(reflect.New(t.Elem()))
		d.column(single(v))
		d.received = append(d.received, v)
	case kind == reflect.Pointer && n-earlier < uint64(len(d.received)) && d.received[n-earlier].Type() == t:
		v.Set(d.received[n-earlier])
	default:
		d.damaged = true
	}
}
