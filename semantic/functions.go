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

// def declares a local function.
func def[T any](name string, kind Kind, help string, impl T, params ...Param) entry[T] {
	return entry[T]{Function{Name: name, Help: help, Params: params, kind: kind}, impl}
}

// withHistory marks a function as one whose input must run from time 0.
func (e entry[T]) withHistory() entry[T] {
	e.history = true
	return e
}

func param(name string, defaults ...float64) Param { return Param{name, defaults} }

// A setting is what a function knows about its place in a window.
type setting struct {
	params [][]float64 // with the defaults filled in
	first  float64     // the first number of the first parameter, which is all that most have
	toUnit trace.Conversion
	filter *filter.Bound
	trace  *trace.Trace
}

// bind returns s with the parameters of a call of f.
func (s setting) bind(f Function, call Call) *setting {
	s.params = make([][]float64, len(f.Params))
	for i, p := range f.Params {
		if s.params[i] = p.Default; i < len(call.Params) {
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
func (s *setting) listed(x float64) bool { return slices.Contains(s.params[0], x) }

// when returns x if the condition holds, else 0.
func when(condition bool, x float64) float64 {
	if condition {
		return x
	}
	return 0
}

// quotient is division in which anything over 0 is 0.
func quotient(a, b float64) float64 { return when(b != 0, a/b) }
