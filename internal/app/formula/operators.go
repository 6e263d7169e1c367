package formula

import (
	"math"
	"slices"

	"github.com/prvlens/prvlens/semantic"
)

// A term is a window, or if that is nil a number.
type term struct {
	window *semantic.Window
	number float64
	exact  int64 // all the digits of a number that a float64 may round, or 0
	mask   bool  // its values are 0 and 1
}

// compose applies a compose function to a window.
func (t term) compose(name string, params ...float64) term {
	w := *t.window
	call := semantic.Call{Name: name}
	for _, p := range params {
		call.Params = append(call.Params, []float64{p})
	}
	w.Top = append(slices.Clip(w.Top), call)
	return term{window: &w}
}

// functions maps the functions of one argument to compose functions.
var functions = map[string]string{
	"abs": "Abs", "sign": "Sign", "sqrt": "sqrt (abs)", "log": "log N",
	"duration": "Burst Time", "rate": "Divide by Burst Time",
}

// An operator joins two terms, either of which may be a number.
type operator struct {
	numbers func(a, b float64) float64
	// derived is the operation that joins two windows.
	derived string
	// right and left are the compose functions for a number on that side.
	right, left string
	// compare, which only a comparison has, tests a window of a - b against 0.
	compare func(difference term) term
}

const huge = math.MaxFloat64

var operators = map[string]operator{
	"+":   {numbers: func(a, b float64) float64 { return a + b }, derived: "add", right: "Add", left: "Add"},
	"-":   {numbers: func(a, b float64) float64 { return a - b }, derived: "substract", right: "Subs", left: "Complement"},
	"*":   {numbers: func(a, b float64) float64 { return a * b }, derived: "product", right: "Prod", left: "Prod"},
	"/":   {numbers: divide, derived: "divide", right: "Div", left: "Inverse Div"},
	"min": {numbers: math.Min, derived: "minimum"},
	"max": {numbers: math.Max, derived: "maximum"},
	"<":   {numbers: comparing(func(d float64) bool { return d < 0 }), compare: isNegative},
	"<=":  {numbers: comparing(func(d float64) bool { return d <= 0 }), compare: isAtMostZero},
	">":   {numbers: comparing(func(d float64) bool { return d > 0 }), compare: isPositive},
	">=":  {numbers: comparing(func(d float64) bool { return d >= 0 }), compare: isAtLeastZero},
	"==":  {numbers: comparing(func(d float64) bool { return d == 0 }), compare: isZero},
	"!=":  {numbers: comparing(func(d float64) bool { return d != 0 }), compare: isNotZero},
}

func divide(a, b float64) float64 {
	if b == 0 {
		return 0 // Windows divide like this too.
	}
	return a / b
}

func (op operator) apply(a, b term) term {
	if op.compare != nil && (a.window != nil || b.window != nil) {
		result := op.compare(operators["-"].arithmetic(a, b))
		result.mask = true
		return result
	}
	result := op.arithmetic(a, b)
	result.mask = a.mask && b.mask && op.derived == "product"
	return result
}

func (op operator) arithmetic(a, b term) term {
	switch {
	case a.window == nil && b.window == nil:
		return term{number: op.numbers(a.number, b.number)}
	case b.window == nil && op.right != "":
		return a.compose(op.right, b.number)
	case a.window == nil && op.left != "":
		return b.compose(op.left, a.number)
	case b.window == nil:
		b = a.compose("Prod", 0).compose("Add", b.number)
	case a.window == nil:
		a = b.compose("Prod", 0).compose("Add", a.number)
	}
	return term{window: Derive(op.derived, a.window, b.window)}
}

// comparing makes the comparison of two numbers from a test of their difference.
func comparing(holds func(difference float64) bool) func(a, b float64) float64 {
	return func(a, b float64) float64 {
		if holds(a - b) {
			return 1
		}
		return 0
	}
}

// A range takes its maximum first.
func isNegative(t term) term    { return t.compose("Is In Range [)", 0, -huge) }
func isAtMostZero(t term) term  { return t.compose("Is In Range", 0, -huge) }
func isPositive(t term) term    { return isAtMostZero(t).compose("1-Sign") }
func isAtLeastZero(t term) term { return t.compose("Is In Range", huge, 0) }
func isZero(t term) term        { return t.compose("Is In Range", 0, 0) }
func isNotZero(t term) term     { return t.compose("Sign") }

// mirrored gives, for each comparison, the one that holds with the operands swapped.
var mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// compareExactly compares a window with a 64-bit integer. Their difference would be rounded.
func compareExactly(comparison string, window, number term) term {
	value := []float64{number.number}
	exact := []int64{number.exact}
	var test semantic.Call
	switch comparison {
	case "==", "!=":
		test = semantic.Call{Name: "Is Equal (Sign)", Params: [][]float64{value}, Exact: [][]int64{exact}}
	case "<=", ">":
		test = semantic.Call{Name: "Is In Range", Params: [][]float64{value, {-huge}}, Exact: [][]int64{exact}}
	default:
		test = semantic.Call{Name: "Is In Range", Params: [][]float64{{huge}, value}, Exact: [][]int64{nil, exact}}
	}
	w := *window.window
	w.Top = append(slices.Clip(w.Top), test)
	result := term{window: &w}
	if comparison == "!=" || comparison == ">" || comparison == "<" {
		result = result.compose("1-Sign")
	}
	result.mask = true
	return result
}

// Derive returns the window that joins two others, at the finer of their levels.
func Derive(operation string, a, b *semantic.Window) *semantic.Window {
	return &semantic.Window{Level: min(a.Level, b.Level), Unit: a.Unit, Derived: &semantic.Derived{
		Operation: operation, A: semantic.Operand{Window: a, Factor: 1}, B: semantic.Operand{Window: b, Factor: 1},
	}}
}
