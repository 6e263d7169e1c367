package semantic

import (
	"slices"
	"strings"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/trace"
)

// A Slot is a place in a window that takes one family of functions.
type Slot int

// The slots.
const (
	ThreadSlot  Slot = iota // records to bursts
	CPUSlot                 // threads to a CPU
	GroupSlot               // children to a task, application, workload, node or system
	ComposeSlot             // bursts to bursts
	DerivedSlot             // two windows to one
)

var slotNames = [...]string{"thread function", "CPU function", "level function", "compose function", "operation"}

// SlotOf returns the slot of the function that computes a level.
func SlotOf(level trace.Level) Slot {
	switch level {
	case trace.Thread:
		return ThreadSlot
	case trace.CPU:
		return CPUSlot
	}
	return GroupSlot
}

// Default returns the name of the function that computes a level unless another is chosen.
func Default(level trace.Level) string { return catalog[SlotOf(level)][0].Name }

// A Function describes a semantic function.
type Function struct {
	Name   string // as in cfg files
	Help   string
	Params []Param

	kind    Kind
	history bool // a value depends on everything since time 0
	passes  bool // its values are 0 and those of its input, or of events
	isMask  bool // its values are 0 and 1
}

// A Param is a parameter of a function: a list of numbers.
type Param struct {
	Name    string
	Default []float64
}

// catalog lists the functions of each slot, its default first. Each is declared
// once, in the table of its family.
var catalog = [...][]Function{
	ThreadSlot:  describe(threadFunctions),
	CPUSlot:     describe(cpuFunctions),
	GroupSlot:   describe(groupFunctions),
	ComposeSlot: describe(composeFunctions),
	DerivedSlot: describe(operations),
}

// Functions lists the functions that fit a slot.
func Functions(slot Slot) []Function { return slices.Clone(catalog[slot]) }

// Lookup finds a function by its name, whatever its spaces and letter case.
func Lookup(slot Slot, name string) (Function, bool) {
	if i := indexOf(slot, name); i >= 0 {
		return catalog[slot][i], true
	}
	return Function{}, false
}

func indexOf(slot Slot, name string) int {
	if i := slices.IndexFunc(catalog[slot], func(f Function) bool { return f.Name == name }); i >= 0 {
		return i // Nearly all names are spelt exactly, and this allocates nothing.
	}
	squeeze := func(s string) string { return strings.ReplaceAll(s, " ", "") }
	name = squeeze(name)
	return slices.IndexFunc(catalog[slot], func(f Function) bool { return strings.EqualFold(squeeze(f.Name), name) })
}

// position returns where a call's function stands in its table, or -1.
func (c Call) position(slot Slot) int {
	if c.Name == "" && slot != DerivedSlot {
		return 0
	}
	return indexOf(slot, c.Name)
}

// An entry is a row of a table of functions.
type entry[T any] struct {
	Function
	impl T
}

func describe[T any](table []entry[T]) []Function {
	functions := make([]Function, len(table))
	for i, e := range table {
		functions[i] = e.Function
	}
	return functions
}

// def declares a function. Unless it is marked with history, its value depends only on nearby records.
func def[T any](name string, kind Kind, help string, impl T, params ...Param) entry[T] {
	return entry[T]{Function: Function{Name: name, Help: help, Params: params, kind: kind}, impl: impl}
}

// withHistory marks a function as one whose input must run from time 0.
func (e entry[T]) withHistory() entry[T] {
	e.history = true
	return e
}

// passing marks a function as one that does no arithmetic on values, and so works on codes.
func (e entry[T]) passing() entry[T] {
	e.passes = true
	return e
}

// masking marks a function as a test whose result is 0 or 1. It works on codes too.
func (e entry[T]) masking() entry[T] {
	e.isMask = true
	return e
}

func param(name string, defaults ...float64) Param { return Param{Name: name, Default: defaults} }

// A setting is what a function knows about its place in a window.
type setting struct {
	params [][]float64 // with the defaults filled in
	first  float64     // the first number of the first parameter, which is all that most have
	toUnit trace.Conversion
	filter *filter.Bound
	trace  *trace.Trace

	exact [][]int64 // see [Call.Exact]
	book  *codebook // nil unless the function's input has codes
}

// bind returns s with the parameters of a call of f.
func (s setting) bind(f Function, call Call) *setting {
	s.exact = make([][]int64, len(f.Params))
	copy(s.exact, call.Exact)
	s.params = make([][]float64, len(f.Params))
	for i, p := range f.Params {
		s.params[i] = p.Default
		if i < len(call.Params) {
			s.params[i] = call.Params[i]
		}
	}
	if len(s.params) > 0 {
		s.first = s.number(0)
	}
	return &s
}

// number returns a parameter that is one number.
func (s *setting) number(i int) float64 {
	if len(s.params[i]) == 0 {
		return 0
	}
	return s.params[i][0]
}

// listed reports whether x is in the first parameter.
func (s *setting) listed(x float64) bool {
	if n, ok := s.integer(x); ok {
		return filter.Test{Op: filter.Equal, Values: s.params[0], Exact: s.exact[0]}.PassesInteger(n)
	}
	return slices.Contains(s.params[0], x)
}

// integer returns the event value that x stands for, if the function's input has codes.
func (s *setting) integer(x float64) (n int64, ok bool) {
	if s.book == nil {
		return 0, false
	}
	if value, isCode := s.book.decode(x); isCode {
		return value.Number, true
	}
	return nearestInteger(x), true
}

// compare compares an event value with the number at position i of a parameter.
func (s *setting) compare(n int64, param, i int) int {
	exact := s.exact[param]
	test := filter.Test{Op: filter.Less, Values: s.params[param][i : i+1], Exact: exact[min(i, len(exact)):]}
	if test.PassesInteger(n) {
		return -1
	}
	test.Op = filter.Greater
	if test.PassesInteger(n) {
		return 1
	}
	return 0
}

// when returns x if the condition holds, else 0.
func when(condition bool, x float64) float64 {
	if condition {
		return x
	}
	return 0
}

// quotient is division in which anything over 0 is 0.
func quotient(a, b float64) float64 { return when(b != 0, a/b) }
