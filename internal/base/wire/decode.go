package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
)

var errDamaged = errors.New("a damaged message")

// expansion is more than the memory that one byte of a valid message stands for.
const expansion = 64

// Decode returns the value of some bytes. Whatever they are, it takes memory
// only in proportion to them, and the result has no cycle.
func Decode[T any](data []byte) (T, error) {
	var value, none T
	d := decoder{data: data, room: expansion * uint64(len(data))}
	d.column(single(reflect.ValueOf(&value)))
	if d.damaged || len(d.data) > 0 {
		return none, errDamaged
	}
	return value, nil
}

type decoder struct {
	data     []byte
	received []reflect.Value // the pointers whose values are complete, by their numbers
	room     uint64          // bytes that may still be allocated
	depth    int
	damaged  bool
}

// require notes damage unless ok, and reports whether there has been none.
func (d *decoder) require(ok bool) bool {
	d.damaged = d.damaged || !ok
	return !d.damaged
}

func (d *decoder) take(n uint64) []byte {
	if !d.require(n <= uint64(len(d.data))) {
		return nil
	}
	bytes := d.data[:n]
	d.data = d.data[n:]
	return bytes
}

func (d *decoder) count() uint64 {
	n, size := binary.Uvarint(d.data)
	if !d.require(size > 0) {
		return 0
	}
	d.data = d.data[size:]
	return n
}

func (d *decoder) signed() int64 {
	n, size := binary.Varint(d.data)
	if !d.require(size > 0) {
		return 0
	}
	d.data = d.data[size:]
	return n
}

// reserve reports whether there is room for n values of some size.
func (d *decoder) reserve(n uint64, size uintptr) bool {
	if d.require(n <= d.room/uint64(max(1, size))) {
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
	for i := 0; i < c.n && d.require(d.depth <= maxDepth); i++ {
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
	if i := n & divisorMask; i != rawFloat {
		return float64(n>>divisorBits) / divisors[i]
	}
	if bytes := d.take(8); bytes != nil {
		return math.Float64frombits(binary.LittleEndian.Uint64(bytes))
	}
	return 0
}

// value reads the rest of a value that began with the count n.
func (d *decoder) value(v reflect.Value, n uint64) {
	if n == null {
		return
	}
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.String:
		v.SetString(string(d.take(n)))
	case reflect.Slice:
		d.slice(v, n-1)
	case reflect.Map:
		d.entries(v, n-1)
	case reflect.Pointer:
		d.pointer(v, n)
	default:
		d.damaged = true
	}
}

func (d *decoder) slice(v reflect.Value, length uint64) {
	if d.reserve(length, v.Type().Elem().Size()) {
		v.Set(reflect.MakeSlice(v.Type(), int(length), int(length)))
		d.column(elements(v))
	}
}

func (d *decoder) entries(v reflect.Value, length uint64) {
	t := v.Type()
	if !d.reserve(length, t.Key().Size()+t.Elem().Size()) {
		return
	}
	keys := newSlice(t.Key(), int(length))
	values := newSlice(t.Elem(), int(length))
	d.column(elements(keys))
	d.column(elements(values))
	v.Set(reflect.MakeMap(t))
	for i := range keys.Len() {
		v.SetMapIndex(keys.Index(i), values.Index(i))
	}
}

func (d *decoder) pointer(v reflect.Value, code uint64) {
	if code >= firstReference {
		number := code - firstReference
		if d.require(number < uint64(len(d.received)) && d.received[number].Type() == v.Type()) {
			v.Set(d.received[number])
		}
		return
	}
	if d.reserve(1, v.Type().Elem().Size()) {
		v.Set(reflect.New(v.Type().Elem()))
		d.column(single(v))
		d.received = append(d.received, v)
	}
}
