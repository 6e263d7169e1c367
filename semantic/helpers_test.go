package semantic_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

func TestMain(m *testing.M) { tracetest.Main(m) }

// call makes a call whose parameters are one number each.
func call(name string, params ...float64) semantic.Call {
	c := semantic.Call{Name: name}
	for _, p := range params {
		c.Params = append(c.Params, []float64{p})
	}
	return c
}

// window makes a window of a thread function, in nanoseconds.
func window(name string, params ...float64) *semantic.Window {
	w := &semantic.Window{Unit: trace.Nanoseconds}
	w.Functions[trace.Thread] = call(name, params...)
	return w
}

// ofType makes a window of a thread function that sees one type of event.
func ofType(eventType float64, name string) *semantic.Window {
	w := window(name)
	w.Filter.Type = filter.Test{Op: filter.Equal, Values: []float64{eventType}}
	return w
}

// at raises a window to a level, which the given function computes.
func at(level trace.Level, f semantic.Call, w *semantic.Window) *semantic.Window {
	w.Level = level
	w.Functions[level] = f
	return w
}

func topped(w *semantic.Window, composes ...semantic.Call) *semantic.Window {
	w.Top = composes
	return w
}

func derive(operation string, a, b *semantic.Window) *semantic.Window {
	return &semantic.Window{Level: min(a.Level, b.Level), Unit: trace.Nanoseconds, Derived: &semantic.Derived{
		Operation: operation, A: semantic.Operand{Window: a, Factor: 1}, B: semantic.Operand{Window: b, Factor: 1},
	}}
}

func shift(a int, w *semantic.Window) *semantic.Window {
	w.Derived.A.Shift = a
	return w
}

// show writes bursts as begin-end:value.
func show(bursts []semantic.Burst) string {
	var words []string
	for _, b := range bursts {
		words = append(words, fmt.Sprintf("%d-%d:%g", b.Begin, b.End, b.Value))
	}
	return strings.Join(words, " ")
}

// open parses a trace that ends at 100, of one task with three threads, on the first node's two CPUs.
func open(t *testing.T, records ...string) *trace.Trace {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.prv")
	text := "#Paraver (01/02/2020 at 10:00):100_ns:2(2,1):1:1(3:1)\n" + strings.Join(records, "\n") + "\n"
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	tr, err := parser.Open(t.Context(), path, parser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tr.Close() })
	return tr
}
