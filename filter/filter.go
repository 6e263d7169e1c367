// Package filter decides which events and messages a window sees. States
// always pass.
package filter

import "slices"

// A Filter is a plain description of the records that pass. The zero Filter
// passes every event and the logical records of every message.
type Filter struct {
	// Type and Value test events. Value counts only if it lists some values.
	Type, Value Test
	TypeOrValue bool // one of the two suffices

	NoLogical bool // reject the times at which the calls were made
	Physical  bool // pass the times at which the data left and arrived

	NoIntraNode, NoInterNode bool

	// NoLaunches rejects the links that are no messages, such as the launch of a kernel. Paraver cannot.
	NoLaunches bool

	// From and To test the number, from 1, of the sending and the receiving
	// object at the window's level.
	From, To Test
	FromOrTo bool // a sender that passes decides the whole filter; else To must pass

	Tag, Size Test
	TagOrSize bool // a tag that passes also overrides Bandwidth; else Size must pass

	// Bandwidth tests bytes per time unit of the window.
	Bandwidth Test
}

// A Test compares a number with a list.
type Test struct {
	Op     Op
	Values []float64

	// Exact may give each of the Values as an integer, for the event values that a
	// float64 would round. An entry counts only while it rounds to its value.
	// A value of 2^63 or more is given as the negative number with the same bits.
	Exact []int64
}

// An Op is the comparison that a [Test] makes.
type Op int

// With an empty list, every Op but All is false.
const (
	All      Op = iota // always
	None               // never
	Equal              // equal to some value
	NotEqual           // equal to none
	Greater            // greater than every value
	Less               // less than every value
	Between            // from the first value to the second, both included
)

var opNames = []string{"All", "None", "=", "!=", ">", "<", "[x,y]"}

// String returns the operator as cfg files spell it.
func (op Op) String() string { return opNames[op] }

// Passes reports whether x passes the test.
func (t Test) Passes(x float64) bool {
	if t.Op == All || len(t.Values) == 0 {
		return t.Op == All
	}
	switch t.Op {
	case Equal:
		return slices.Contains(t.Values, x)
	case NotEqual:
		return !slices.Contains(t.Values, x)
	case Greater:
		return x > slices.Max(t.Values)
	case Less:
		return x < slices.Min(t.Values)
	case Between:
		return len(t.Values) > 1 && t.Values[0] <= x && x <= t.Values[1]
	}
	return false
}

// MayPassType reports whether some event of a type could pass.
func (f *Filter) MayPassType(eventType uint32) bool {
	return f.Type.Passes(float64(eventType)) || f.TypeOrValue && len(f.Value.Values) > 0
}
