// Package formula turns text such as
//
//	PAPI_TOT_INS / PAPI_TOT_CYC * useful
//
// into a derived window. The syntax is that of Go's expressions. Every part
// becomes one of Paraver's own functions, so the result saves as an ordinary cfg.
package formula

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/base/wideint"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Help says in one sentence what a formula can have.
const Help = `Use counters by name, views (useful, mpi_calls, "My view"), numbers, + - * / < <= > >= == !=, ` +
	`and abs, sign, sqrt, log, min, max, duration, rate, event(TYPE) and counter(TYPE).`

// Check reports whether text has the syntax of a formula.
func Check(text string) error {
	_, err := parse(text)
	return err
}

func parse(text string) (ast.Expr, error) {
	expr, err := parser.ParseExpr(text)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok && len(list) > 0 {
		return nil, fmt.Errorf("at character %d: %s", list[0].Pos.Column, strings.Replace(list[0].Msg, "'EOF'", "the end", 1))
	}
	if err != nil {
		return nil, err
	}
	// To Go, a // b is a and a comment.
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", 1, len(text)), []byte(text), nil, scanner.ScanComments)
	for at, kind, word := s.Scan(); kind != token.EOF; at, kind, word = s.Scan() {
		if kind == token.COMMENT {
			return nil, fmt.Errorf("at character %d: unknown operator %s", at, word[:2])
		}
	}
	return expr, nil
}

// Compile returns the window of a formula. views gives the window of a name, or nil.
func Compile(text string, info *trace.Info, views func(name string) *semantic.Window) (*semantic.Window, error) {
	expr, err := parse(text)
	if err != nil {
		return nil, err
	}
	c := &compiler{info: info, views: views}
	t, err := c.compile(expr)
	switch {
	case err != nil:
		return nil, err
	case t.window == nil:
		return nil, errors.New("a formula needs a counter, an event or a view, not only numbers")
	}
	return t.window, t.window.Check(&info.Objects)
}

type compiler struct {
	info  *trace.Info
	views func(name string) *semantic.Window
}

func (c *compiler) compile(expr ast.Expr) (term, error) {
	switch e := expr.(type) {
	case *ast.ParenExpr:
		return c.compile(e.X)
	case *ast.Ident:
		return c.named(e.Name)
	case *ast.BasicLit:
		if name, err := strconv.Unquote(e.Value); err == nil {
			return c.named(name)
		}
		if number, err := strconv.ParseFloat(e.Value, 64); err == nil {
			exact := wideint.Parse(e.Value)
			return term{number: number, exact: exact}, nil
		}
		if n, err := strconv.ParseUint(e.Value, 0, 64); err == nil { // An address is written as 0x7f00.
			return c.compile(&ast.BasicLit{Value: strconv.FormatUint(n, 10)})
		}
	case *ast.UnaryExpr:
		switch e.Op {
		case token.ADD:
			return c.compile(e.X)
		case token.SUB:
			if literal, ok := e.X.(*ast.BasicLit); ok && literal.Kind == token.INT && literal.Value[0] != '0' {
				return c.compile(&ast.BasicLit{Value: "-" + literal.Value})
			}
			return c.binary("-", &ast.BasicLit{Value: "0"}, e.X)
		}
	case *ast.BinaryExpr:
		return c.binary(e.Op.String(), e.X, e.Y)
	case *ast.CallExpr:
		if name, ok := e.Fun.(*ast.Ident); ok {
			return c.call(strings.ToLower(name.Name), e.Args)
		}
	}
	return term{}, fmt.Errorf("at character %d: this is not arithmetic", expr.Pos())
}

func (c *compiler) binary(name string, left, right ast.Expr) (term, error) {
	op, known := operators[name]
	if !known {
		return term{}, fmt.Errorf("unknown operator %s", name)
	}
	a, err := c.compile(left)
	if err != nil {
		return term{}, err
	}
	b, err := c.compile(right)
	if err != nil {
		return term{}, err
	}
	if op.compare != nil && a.window != nil && b.exact != 0 {
		return compareExactly(name, a, b), nil
	}
	if op.compare != nil && b.window != nil && a.exact != 0 {
		return compareExactly(mirrored[name], b, a), nil
	}
	if name == "*" && a.mask && !b.mask && b.window != nil {
		a, b = b, a // A derived window has the names of its first operand.
	}
	return c.quantity(op.apply(a, b), b, name), nil
}

// quantity keeps the result of arithmetic from being named like its first
// operand, unless b only masks that, as in mpi_calls * (useful == 0), or both
// measure the same thing, as two times that are added.
func (c *compiler) quantity(result, b term, op string) term {
	if result.window == nil || op == "*" && b.mask {
		return result
	}
	kindOf := func(t term) semantic.Kind { return semantic.NewLabeler(t.window, c.info).Kind() }
	switch kind := kindOf(result); kind {
	case semantic.NumberKind:
		return result
	case semantic.TimeKind, semantic.SizeKind, semantic.BandwidthKind:
		if op != "*" && op != "/" && (b.window == nil || kindOf(b) == kind) {
			return result
		}
	}
	return result.compose("Prod", 1)
}

func (c *compiler) call(name string, args []ast.Expr) (term, error) {
	if (name == "min" || name == "max") && len(args) == 2 {
		return c.binary(name, args[0], args[1])
	}
	compose, isFunction := functions[name]
	reader, isReader := readers[name]
	if !isFunction && !isReader || len(args) != 1 {
		names := slices.Concat(slices.Sorted(maps.Keys(functions)), slices.Sorted(maps.Keys(readers)))
		return term{}, fmt.Errorf("there is no function %s of %d arguments; there are %s of one, and min and max of two",
			name, len(args), strings.Join(names, ", "))
	}
	if isReader {
		return c.events(reader, args[0])
	}
	x, err := c.compile(args[0])
	if err == nil && x.window == nil {
		err = fmt.Errorf("%s takes a counter or a view, not a number", name)
	}
	if err != nil {
		return x, err
	}
	if name == "log" { // Paraver's logarithm is 0 below 1, so this is log(x) - log(1/x).
		aboveOne := x.compose(compose)
		belowOne := x.compose("Inverse Div", 1).compose(compose)
		return term{window: Derive("substract", aboveOne.window, belowOne.window)}, nil
	}
	x = x.compose(compose)
	x.mask = name == "sign"
	return x, nil
}
