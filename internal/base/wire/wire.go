// Package wire turns plain Go values into bytes and back, exactly.
//
// The usual encodings lose what the engine's values depend on: gob turns a
// pointer to zero into nil and an empty list of rows into all rows, JSON has no
// NaN, and none keeps unexported fields or writes a shared operand only once.
//
// No types are sent: both ends must have the same, which [Describe] lets them
// check. A slice goes as columns, one for each field, with integers as
// differences, which is what makes frames and tables compress well.
package wire

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"
)

// A column is n values of one type, stride bytes apart. Addresses are what lets
// reflection reach unexported fields.
type column struct {
	of     reflect.Type
	first  unsafe.Pointer
	stride uintptr
	n      int
}

func single(pointer reflect.Value) column {
	return column{of: pointer.Type().Elem(), first: pointer.UnsafePointer(), n: 1}
}

func elements(slice reflect.Value) column {
	of := slice.Type().Elem()
	return column{of: of, first: slice.UnsafePointer(), stride: of.Size(), n: slice.Len()}
}

func (c column) at(i int) reflect.Value {
	return reflect.NewAt(c.of, unsafe.Add(c.first, uintptr(i)*c.stride)).Elem()
}

// part returns the column of what lies at an offset within each value.
func (c column) part(of reflect.Type, offset uintptr) column {
	return column{of: of, first: unsafe.Add(c.first, offset), stride: c.stride, n: c.n}
}

// split visits the parts of a column of structs or arrays, and
// reports whether that leaves nothing to do.
func (c column) split(visit func(column)) bool {
	switch {
	case c.n == 0 || c.of.Size() == 0:
	case c.of.Kind() == reflect.Struct:
		for f := range c.of.Fields() {
			if isSent(f) {
				visit(c.part(f.Type, f.Offset))
			}
		}
	case c.of.Kind() == reflect.Array:
		for i := range c.of.Len() {
			visit(c.part(c.of.Elem(), uintptr(i)*c.of.Elem().Size()))
		}
	default:
		return false
	}
	return true
}

// isSent reports whether a field lacks the tag wire:"-". One that has it is decoded as zero.
func isSent(f reflect.StructField) bool { return f.Tag.Get("wire") != "-" }

// A pointer is sent as null, as newPointer and its value, or as firstReference
// plus the number of a value that has been sent whole. A slice or a map is sent
// as null, or as its length plus 1 and its elements.
const (
	null = iota
	newPointer
	firstReference
)

// maxDepth bounds the nesting, so that neither a cycle nor bad input exhausts the stack.
const maxDepth = 10_000

// Most floats are times, with few decimals. One is sent as a whole number with
// the index of its divisor in the low bits, or else as rawFloat and its eight bytes.
var divisors = [...]float64{1, 1e3, 1e6}

const (
	divisorBits = 2
	divisorMask = 1<<divisorBits - 1
	rawFloat    = 3 // in place of the index of a divisor
)

// Describe returns a text that is the same for types that are sent alike. It is
// an error if the type holds a function, a channel or an interface.
func Describe(t reflect.Type) (string, error) {
	var text strings.Builder
	var err error
	seen := map[reflect.Type]int{}
	var describe func(reflect.Type)
	describe = func(t reflect.Type) {
		if number, ok := seen[t]; ok {
			fmt.Fprintf(&text, "#%d ", number)
			return
		}
		seen[t] = len(seen)
		fmt.Fprintf(&text, "%s(", t.Kind())
		switch t.Kind() {
		case reflect.Struct:
			for f := range t.Fields() {
				if isSent(f) {
					text.WriteString(f.Name + " ")
					describe(f.Type)
				}
			}
		case reflect.Array:
			fmt.Fprint(&text, t.Len())
			describe(t.Elem())
		case reflect.Map:
			describe(t.Key())
			describe(t.Elem())
		case reflect.Pointer, reflect.Slice:
			describe(t.Elem())
		case reflect.Func, reflect.Chan, reflect.Interface, reflect.UnsafePointer, reflect.Complex64, reflect.Complex128:
			err = notPlain(t)
		}
		text.WriteString(")")
	}
	describe(t)
	return text.String(), err
}

func notPlain(t reflect.Type) error { return fmt.Errorf("%s is no plain value, and cannot be sent", t) }
