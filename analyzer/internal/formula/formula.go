// Package formula evaluates the arithmetic of the 1-D analyzer's own columns.
// A formula is an expression in Go's syntax, in which every number is a float64.
package formula

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"math"
	"strconv"
)

// A Formula computes a number from the values of the variables.
type Formula func(variables []float64) float64

// Variables returns the position of a variable's value, given its name.
type Variables func(name string) (int, error)

var operators = map[token.Token]func(a, b float64) float64{
	token.ADD: func(a, b float64) float64 { return a + b },
	token.SUB: func(a, b float64) float64 { return a - b },
	token.MUL: func(a, b float64) float64 { return a * b },
	token.QUO: func(a, b float64) float64 {
		if b == 0 {
			return 0 // Tables divide like this too.
		}
		return a / b
	},
}

var (
	unary  = map[string]func(float64) float64{"abs": math.Abs, "sqrt": math.Sqrt, "log": math.Log}
	binary = map[string]func(a, b float64) float64{"pow": math.Pow, "min": math.Min, "max": math.Max}
)

// Parse reads a formula.
func Parse(text string, variables Variables) (Formula, error) {
	expr, err := parser.ParseExpr(text)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok && len(list) > 0 {
		return nil, fmt.Errorf("at character %d: %s", list[0].Pos.Column, list[0].Msg)
	}
	if err != nil {
		return nil, err
	}
	return variables.compile(expr)
}

func (v Variables) compile(expr ast.Expr) (Formula, error) {
	switch e := expr.(type) {
	case *ast.ParenExpr:
		return v.compile(e.X)
	case *ast.Ident:
		i, err := v(e.Name)
		return func(values []float64) float64 { return values[i] }, err
	case *ast.BasicLit:
		if number, err := strconv.ParseFloat(e.Value, 64); err == nil {
			return func([]float64) float64 { return number }, nil
		}
	case *ast.UnaryExpr:
		if e.Op == token.SUB || e.Op == token.ADD {
			return v.apply2(operators[e.Op], &ast.BasicLit{Value: "0"}, e.X)
		}
	case *ast.BinaryExpr:
		if op, ok := operators[e.Op]; ok {
			return v.apply2(op, e.X, e.Y)
		}
		return nil, fmt.Errorf("unknown operator %v; there are + - * / and pow(x, y)", e.Op)
	case *ast.CallExpr:
		name := fmt.Sprint(e.Fun)
		if f, ok := unary[name]; ok && len(e.Args) == 1 {
			x, err := v.compile(e.Args[0])
			return func(values []float64) float64 { return f(x(values)) }, err
		}
		if f, ok := binary[name]; ok && len(e.Args) == 2 {
			return v.apply2(f, e.Args[0], e.Args[1])
		}
		return nil, fmt.Errorf("at character %d: the functions are abs(x), sqrt(x), log(x), pow(x, y), min(x, y) and max(x, y)", e.Pos())
	}
	return nil, fmt.Errorf("at character %d: this is not arithmetic", expr.Pos())
}

func (v Variables) apply2(f func(a, b float64) float64, left, right ast.Expr) (Formula, error) {
	a, err := v.compile(left)
	if err != nil {
		return nil, err
	}
	b, err := v.compile(right)
	return func(values []float64) float64 { return f(a(values), b(values)) }, err
}
