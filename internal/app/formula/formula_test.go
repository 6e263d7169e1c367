package formula_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/formula"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

func threadWindow(function string) *semantic.Window {
	w := new(semantic.Window)
	w.Functions[trace.Thread].Name = function
	return w
}

var views = map[string]*semantic.Window{
	"states": {}, "useful": threadWindow("Useful"), "length": threadWindow("State Record Dur."),
	"All threads": {Level: trace.Workload}, "cpus": {Level: trace.CPU},
}

func compile(text string, info *trace.Info) (*semantic.Window, error) {
	return formula.Compile(text, info, func(name string) *semantic.Window { return views[name] })
}

// values returns a formula's value on the first thread at some times.
func values(t *testing.T, tr *trace.Trace, text string, times ...int64) (values []float64) {
	t.Helper()
	w, err := compile(text, &tr.Info)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	bursts := tracetest.Bursts(t, tracetest.Bind(t, w, tr), 0, 0, tr.End)
	for _, time := range times {
		values = append(values, bursts[slices.IndexFunc(bursts, func(b semantic.Burst) bool { return b.End > time })].Value)
	}
	return values
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(1, math.Abs(b)) }

// At 10, 25, 60 and 75 ns, the first thread of tiny is in the states 1, 1, 0 and 4,
// and the other in 1, 1, 3 and 3. Its events are Instructions 500 at 20 and 900
// at 80, and Function 2 at 20, 3 at 40 and 0 at 70.
func TestValues(t *testing.T) {
	tr := tracetest.Conformance(t, "tiny")
	for text, want := range map[string][]float64{
		"Instructions":                {500, 900, 900, 900},
		"counter(42000050) * useful":  {500, 900, 0, 0},
		`event("instructions")`:       {0, 500, 500, 500},
		"Function":                    {0, 2, 3, 0},
		"counter(Function)":           {2, 3, 0, 0},
		"2 + 3 * states - +1":         {4, 4, 1, 13},
		"-(states + 1) / (6 - 2*2)":   {-1, -1, -0.5, -2.5},
		"8 / states":                  {8, 8, 0, 2},
		"Instructions / Function":     {0, 450, 300, 0},
		"MAX(states, 2)":              {2, 2, 2, 4},
		"min(Function, states)":       {0, 1, 0, 0},
		"states * (2 > 1) + (1 != 1)": {1, 1, 0, 4},
		"log(states / 2)":             {-math.Ln2, -math.Ln2, 0, math.Ln2},
		"sqrt(states) + abs(-states)": {2, 2, 0, 6},
		"sign(Function - 2)":          {1, 0, 1, 1},
		"duration(states)":            {0.03, 0.03, 0.02, 0.02},
		"rate(Instructions)":          {25_000, 15_000, 15_000, 15_000},
		`states / "All threads"`:      {0.5, 0.5, 0, 4. / 7},
	} {
		if got := values(t, tr, text, 10, 25, 60, 75); !slices.EqualFunc(got, want, near) {
			t.Errorf("%s is %v, want %v", text, got, want)
		}
	}
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

var binary = []struct {
	format string
	apply  func(a, b float64) float64
}{
	{"(%s + %s)", func(a, b float64) float64 { return a + b }},
	{"(%s - %s)", func(a, b float64) float64 { return a - b }},
	{"(%s * %s)", func(a, b float64) float64 { return a * b }},
	{"(%s / %s)", func(a, b float64) float64 { return truth(b != 0) * a / (b + truth(b == 0)) }},
	{"min(%s, %s)", math.Min},
	{"max(%s, %s)", math.Max},
	{"(%s < %s)", func(a, b float64) float64 { return truth(a < b) }},
	{"(%s <= %s)", func(a, b float64) float64 { return truth(a <= b) }},
	{"(%s > %s)", func(a, b float64) float64 { return truth(a > b) }},
	{"(%s >= %s)", func(a, b float64) float64 { return truth(a >= b) }},
	{"(%s == %s)", func(a, b float64) float64 { return truth(a == b) }},
	{"(%s != %s)", func(a, b float64) float64 { return truth(a != b) }},
}

func TestRandomFormulasAreTheirArithmetic(t *testing.T) {
	tr := tracetest.Conformance(t, "tiny")
	d := rand.New(rand.NewPCG(1, 2))
	times := []int64{0, 20, 30, 45, 50, 70, 85, 99}
	var build func(depth int) (string, []float64)
	build = func(depth int) (string, []float64) {
		if number := float64(d.IntN(6)-1) / 2; d.IntN(4) == 0 {
			return fmt.Sprint(number), slices.Repeat([]float64{number}, len(times))
		} else if depth == 0 {
			name := []string{"states", "useful", "Function", "Instructions"}[d.IntN(4)]
			return name, values(t, tr, name, times...)
		}
		op := binary[d.IntN(len(binary))]
		left, a := build(depth - 1)
		right, b := build(d.IntN(depth))
		for i := range a {
			a[i] = op.apply(a[i], b[i])
		}
		return fmt.Sprintf(op.format, left, right), a
	}
	for range 500 {
		text, want := build(3)
		if got := values(t, tr, text+" + 0*states", times...); !slices.EqualFunc(got, want, near) {
			t.Fatalf("%s is %v, want %v", text, got, want)
		}
	}
}

func TestOnlyMasksAndLikeQuantitiesKeepNamesAndUnits(t *testing.T) {
	info := &tracetest.Conformance(t, "tiny").Info
	for text, want := range map[string]semantic.Kind{
		"Function * useful":       semantic.EventValueKind,
		"useful * Function":       semantic.EventValueKind,
		"states * (Function > 2)": semantic.StateKind,
		"length + length":         semantic.TimeKind,
		"max(length, 5)":          semantic.TimeKind,
		"length / length":         semantic.NumberKind,
		"length * Instructions":   semantic.NumberKind,
		"states + Function":       semantic.NumberKind,
		"Function * Instructions": semantic.NumberKind,
	} {
		w, err := compile(text, info)
		if err != nil {
			t.Fatal(err)
		}
		if got := semantic.NewLabeler(w, info).Kind(); got != want {
			t.Errorf("%s is of kind %d, want %d", text, got, want)
		}
	}
	if len(views["length"].Top)+len(views["states"].Top) > 0 {
		t.Error("a formula has changed a view that it names")
	}
}

func TestErrors(t *testing.T) {
	info := &tracetest.Conformance(t, "tiny").Info
	for text, want := range map[string]string{
		"":                 "at character 1: expected operand, found the end",
		"(states":          "at character 8",
		"states // useful": "at character 8: unknown operator //",
		"states ^ 2":       "unknown operator ^",
		"states ** 2":      "at character 9: this is not arithmetic",
		"math.Log(states)": "at character 1: this is not arithmetic",
		"1 + 2":            "not only numbers",
		"Cycles":           "no counter, event type or view named Cycles",
		"event(7)":         "no events of type 7",
		"exp(states)":      "no function exp",
		"min(states)":      "min and max of two",
		"sqrt(4)":          "not a number",
		"states + cpus":    "cannot be combined",

		strings.Repeat("log(", 40) + "states" + strings.Repeat(")", 40): "more than 4096",
	} {
		if _, err := compile(text, info); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestEachTypeHasANameThatLeadsBackToIt(t *testing.T) {
	info := &tracetest.Conformance(t, "tiny").Info
	info.EventTypes = []uint32{7, 42000001, 42000050, 42000059, 42001000, 43000050}
	info.Labels.Types = map[uint32]trace.EventType{
		42000050: {Label: "PAPI_TOT_INS [Instr completed]"}, 42000059: {Label: "Total cycles (PAPI_TOT_CYC)"},
		42001000: {Label: "PAPI_TOT_INS again"}, 43000050: {Label: "Absolute PAPI_TOT_INS [Instr completed]"},
	}
	info.Labels.Roles = map[uint32]trace.Role{
		42000001: trace.RoleCounter, 42000050: trace.RoleCounter, 42000059: trace.RoleCounter, 42001000: trace.RoleCounter,
	}
	for i, want := range []string{"event(7)", "counter(42000001)", "PAPI_TOT_INS", "PAPI_TOT_CYC", "counter(42001000)", "event(43000050)"} {
		name := formula.Name(info.EventTypes[i], info)
		if w, err := compile(name, info); name != want || err != nil || w.Filter.Type.Values[0] != float64(info.EventTypes[i]) {
			t.Errorf("type %d is %s, want %s; it gives %+v, %v", info.EventTypes[i], name, want, w, err)
		}
	}
}

// FuzzCompile checks that any text is refused, or gives a window that can be evaluated.
func FuzzCompile(f *testing.F) {
	for _, seed := range []string{"useful", "Instructions / length * 1e3", "max(useful, 2 - states)", "-(cpus + 1)", `"All threads" * useful`} {
		f.Add(seed)
	}
	tr := tracetest.Conformance(f, "tiny")
	f.Fuzz(func(t *testing.T, text string) {
		if w, err := compile(text, &tr.Info); err == nil && len(tracetest.Bursts(t, tracetest.Bind(t, w, tr), 0, 0, tr.End)) == 0 {
			t.Errorf("%q has no bursts", text)
		}
	})
}
