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
	w, call := *t.window, semantic.Call{Name: name}
	for _, p := range params {
		call.Params = append(call.Params, []float64{p})
	}
	w.Top = append(slices.Clip(w.Top), call)
	return term{window: &w}
}

// functions maps those of one argument to compose functions.
var functions = map[string]string{
	"abs": "Abs", "sign": "Sign", "sqrt": "sqrt (abs)", "log": "log N",
	"duration": "Burst Time", "rate": "Divide by Burst Time",
}

// An operator joins two terms, either of which may be a number.
type operator struct {
	numbers func(a, b float64) float64
	// derived joins two windows. If it is empty, test compares their difference with 0.
	derived string
	// right and left are the compose functions for a number on that side.
	right, left string
	// test gives the range of a - b in which a comparison holds.
	test *[2]float64
}

const huge, tiny = math.MaxFloat64, math.SmallestNonzeroFloat64

var operators = map[string]operator{
	"+":   {numbers: func(a, b float64) float64 { return a + b }, derived: "add", right: "Add", left: "Add"},
	"-":   {numbers: func(a, b float64) float64 { return a - b }, derived: "substract", right: "Subs", left: "Complement"},
	"*":   {numbers: func(a, b float64) float64 { return a * b }, derived: "product", right: "Prod", left: "Prod"},
	"/":   {numbers: divide, derived: "divide", right: "Div", left: "Inverse Div"},
	"min": {numbers: math.Min, derived: "minimum"},
	"max": {numbers: math.Max, derived: "maximum"},
	"<":   {test: &[2]float64{-huge, -tiny}},
	"<=":  {test: &[2]float64{-huge, 0}},
	">":   {test: &[2]float64{tiny, huge}},
	">=":  {test: &[2]float64{0, huge}},
	"==":  {test: &[2]float64{0, 0}},
	"!=":  {test: &[2]float64{tiny, -tiny}}, // an empty range stands for all but 0
}

func divide(a, b float64) float64 {
	if b == 0 {
		return 0 // as between windows
	}
	return a / b
}

func (op operator) apply(a, b term) term {
	if op.test != nil {
		return compare(operators["-"].arithmetic(a, b), op.test[0], op.test[1])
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

// compare returns 1 where a difference lies in a range, and 0 elsewhere.
func compare(difference term, low, high float64) (result term) {
	switch d := difference.number; {
	case difference.window == nil:
		if low <= d && d <= high || low > high && d != 0 {
			result.number = 1
		}
		return result
	case low > high:
		result = difference.compose("Sign")
	case low == tiny: // a cfg has too few decimals for that
		result = difference.compose("Is In Range", 0, -huge).compose("1-Sign")
	case high == -tiny:
		result = difference.compose("Is In Range [)", 0, low)
	default:
		result = difference.compose("Is In Range", high, low)
	}
	result.mask = true
	return result
}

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
