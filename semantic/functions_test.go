package semantic_test

import (
	"strings"
	"testing"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// The conformance cases compare each function with Paraver. These tables hold
// the rules of the model, and all that Paraver lacks or gets wrong.

type rowCase struct {
	name   string
	window *semantic.Window
	row    int
	want   string
}

func checkRows(t *testing.T, tr *trace.Trace, cases []rowCase) {
	t.Helper()
	for _, c := range cases {
		if got := show(tracetest.Bursts(t, tracetest.Bind(t, c.window, tr), c.row, 0, tr.End)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestRowsOfTiny(t *testing.T) {
	states := func() *semantic.Window { return window("State As Is") }
	functions := func() *semantic.Window { return ofType(tracetest.Function, "Last Evt Val") }
	busy := func() *semantic.Window { return at(trace.Task, call("Adding"), window("Useful")) }
	checkRows(t, tracetest.Conformance(t, "tiny"), []rowCase{
		{"equal neighbours stay apart", states(), 0, "0-30:1 30-50:1 50-70:0 70-90:4 90-100:0"},
		{"the time before the first state is no gap", window("In State", 0), 1, "0-10:0 10-60:0 60-100:0"},
		{"the last gap has its length", window("State Record Dur.", 0), 0, "0-30:0 30-50:0 50-70:20 70-90:0 90-100:10"},
		{"events of one time give empty bursts", window("Last Evt Val"), 0, "0-20:0 20-20:2 20-40:500 40-70:3 70-80:0 80-80:0 80-100:900"},
		{"the next event counts from time 0", ofType(tracetest.Counter, "Next Evt Val"), 0, "0-20:500 20-80:900 80-100:0"},
		{"a row without records is one burst", functions(), 1, "0-100:0"},
		{"Last Size", window("Last Size"), 1, "0-45:0 45-100:64"},
		{"a stack", topped(functions(), call("Stacked Val")), 0, "0-20:0 20-40:2 40-70:3 70-80:2 80-100:0"},
		{"top composes run in order", topped(window("Useful"), call("Add", 1), call("Prod", 3)), 1, "0-10:3 10-60:6 60-100:3"},
		{"Div by 0", topped(states(), call("Add", 0.5), call("Div", 0)), 1, "0-10:0 10-60:0 60-100:0"},
		{"a Timer, joined", topped(states(), call("Timer", 35), call("Join Bursts")), 0, "0-35:1 35-70:0 70-90:4 90-100:0"},
		{"a level is cut wherever a child is", at(trace.Task, call("Adding"), states()), 0, "0-10:1 10-30:2 30-50:2 50-60:1 60-70:3 70-90:7 90-100:3"},
		{"the older spelling", at(trace.Task, call("Adding Sign"), functions()), 0, "0-20:0 20-40:1 40-70:1 70-80:0 80-100:0"},
		{"Minimum counts zeros", at(trace.Task, call("Minimum"), states()), 0, "0-10:0 10-30:1 30-50:1 50-60:0 60-70:0 70-90:3 90-100:0"},
		{"a position out of range", at(trace.Task, call("Add Tasks", 2), functions()), 0, "0-20:0 20-40:0 40-70:0 70-80:0 80-100:0"},
		{"a product", derive("product", window("Useful"), functions()), 0, "0-20:0 20-30:2 30-40:2 40-50:3 50-70:0 70-80:0 80-90:0 90-100:0"},
		{"a coarser A stays first", derive("substract", busy(), window("Useful")), 1, "0-10:1 10-30:1 30-50:1 50-60:0 60-70:0 70-90:0 90-100:0"},
		{"a coarser A is folded", derive("controlled: add", busy(), states()), 1, "0-10:1 10-60:5 60-100:0"},
		{"a shift forwards", shift(1, derive("add", states(), functions())), 1, "0-10:1 10-60:3 60-100:0"},
		{"a shift backwards", shift(-2, derive("add", topped(states(), call("Add", 7)), functions())), 1, "0-10:0 10-60:0 60-100:7"},
	})
}

func TestStatesDoNotNest(t *testing.T) {
	tr := open(t, "1:1:1:1:1:40:80:1", "1:1:1:1:1:50:60:4", "1:1:1:1:2:10:30:2", "1:1:1:1:2:10:10:5", "1:1:1:1:2:50:50:3")
	checkRows(t, tr, []rowCase{
		{"an inner end opens a gap", window("State As Is"), 0, "0-40:0 40-50:1 50-60:4 60-80:0 80-100:0"},
		{"empty states come first", window("State As Is"), 1, "0-10:0 10-10:5 10-30:2 30-50:0 50-50:3 50-100:0"},
	})
}

func TestResources(t *testing.T) {
	// Threads 1 and 2 share CPU 1, until thread 2 joins thread 3 on CPU 2.
	tr := open(t, "1:1:1:1:1:0:60:2", "1:2:1:1:3:0:100:1", "1:1:1:1:2:20:40:6", "3:1:1:1:1:30:30:2:1:1:3:35:35:8:0", "1:2:1:1:2:40:100:3")
	onCPU := func(name string) *semantic.Window { return at(trace.CPU, call(name), window("State As Is")) }
	sentTo := func(cpu float64) *semantic.Window {
		w := at(trace.CPU, call("Maximum"), window("Last Send Size"))
		w.Filter.To = filter.Test{Op: filter.Equal, Values: []float64{cpu}}
		return w
	}
	checkRows(t, tr, []rowCase{
		{"Adding", onCPU("Adding"), 0, "0-20:2 20-40:8 40-60:2 60-100:0"},
		{"Adding Sign", onCPU("Adding Sign"), 0, "0-20:1 20-40:1 40-60:1 60-100:0"},
		{"Average", onCPU("Average"), 0, "0-20:2 20-40:4 40-60:2 60-100:0"},
		{"Maximum", onCPU("Maximum"), 1, "0-20:1 20-40:1 40-100:3"},
		{"Minimum", onCPU("Minimum"), 0, "0-20:2 20-40:2 40-60:2 60-100:0"},
		{"nodes count from 1", window("In Node ID", 1), 1, "0-20:0 20-40:1 40-40:1 40-100:1"},
		{"partners count from 1", sentTo(2), 0, "0-30:0 30-100:8"},
		{"another partner", sentTo(1), 0, "0-100:0"},
	})
}

func TestHighBandwidthDoesNotOverflow(t *testing.T) {
	tr := open(t, "3:1:1:1:1:10:10:2:1:1:2:20:20:1000000000:0", "3:1:1:1:1:15:15:2:1:1:2:25:25:1000000000:0")
	checkRows(t, tr, []rowCase{
		{"Send BandWidth", topped(window("Send BandWidth"), call("Join Bursts")), 0, "0-10:0 10-15:1e+08 15-20:2e+08 20-25:1e+08 25-100:0"},
	})
}

func TestEnumerateKeepsCounting(t *testing.T) {
	const steps = 1<<15 + 1 // of two states each
	tr := tracetest.Ring(1, steps).Open(largeBlocks)
	rows := tracetest.Bind(t, topped(window("State As Is"), call("Enumerate")), tr)
	if got := tracetest.Bursts(t, rows, 0, tr.End-1, tr.End); len(got) != 1 || got[0].Value != 2*steps {
		t.Errorf("the last burst is %s, want the value %d", show(got), 2*steps)
	}
}

func TestRanges(t *testing.T) {
	rows := tracetest.Bind(t, window("State As Is"), tracetest.Conformance(t, "tiny"))
	for _, c := range []struct {
		from, to int64
		want     string
	}{
		{35, 75, "30-50:1 50-70:0 70-90:4"},
		{30, 50, "30-50:1"},
		{-5, 1, "0-30:1"},
		{95, 500, "90-100:0 100-100:0"},
		{100, 500, ""},
	} {
		if got := show(tracetest.Bursts(t, rows, 0, c.from, c.to)); got != c.want {
			t.Errorf("from %d to %d: got %s, want %s", c.from, c.to, got, c.want)
		}
	}
}

func TestBadWindows(t *testing.T) {
	useful := func(level trace.Level) *semantic.Window { return at(level, semantic.Call{}, window("Useful")) }
	circular := derive("add", window("Useful"), window("Useful"))
	circular.Derived.B.Window = circular
	tooFine := derive("add", useful(trace.Task), useful(trace.Task))
	tooFine.Level = trace.Thread
	for _, c := range []struct {
		trace  string
		window *semantic.Window
		want   string
	}{
		{"tiny", window("Useless"), `unknown thread function "Useless"`},
		{"tiny", topped(window("Useful"), call("Adding")), `unknown compose function "Adding"`},
		{"tiny", derive("", window("Useful"), window("Useful")), "unknown operation"},
		{"tiny", &semantic.Window{Derived: &semantic.Derived{Operation: "add"}}, "lacks an operand"},
		{"tiny", circular, "or from itself"},
		{"tiny", tooFine, "cannot be shown at level thread"},
		{"tiny", derive("add", useful(trace.Task), useful(trace.CPU)), "cannot be combined"},
		{"tiny", shift(1<<20, derive("add", window("Useful"), window("Useful"))), "a shift must be at most"},
		{"tiny", &semantic.Window{Level: 99}, "no valid level"},
		{"tiny", &semantic.Window{Unit: 7}, "no valid time unit"},
		{"micro", useful(trace.Node), "needs a resource model"},
	} {
		if _, err := semantic.Bind(c.window, tracetest.Conformance(t, c.trace)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got the error %v, want %q", err, c.want)
		}
	}
}

func TestLabels(t *testing.T) {
	info := &tracetest.Random(1).Open(largeBlocks).Info
	calls := func() *semantic.Window { return ofType(tracetest.Call, "Last Evt Val") }
	for _, c := range []struct {
		window *semantic.Window
		value  float64
		want   string
	}{
		{window("State As Is"), 1, "Running"},
		{window("State As Is"), 2, "Unknown state 2"},
		{window("Last Evt Type"), tracetest.Counter, "Instructions"},
		{calls(), 4, "Barrier"},
		{calls(), 5000, "value 5,000"},
		{topped(calls(), call("Stacked Val")), 4, "Barrier"},
		{topped(calls(), call("Sign")), 1, "1"},
		{derive("product", calls(), window("Useful")), 4, "Barrier"},
		{ofType(tracetest.Function, "Last Evt Val"), 2, "solve "},
		{window("Int. Between Evt"), -1234.5, "-1,234.50 ns"},
		{window("Comm Size"), 64, "64 bytes"},
		{window("Send BandWidth"), 3, "3 GB/sec"},
		{window("TaskID"), 1, "TASK 1.1"},
	} {
		if got := semantic.NewLabeler(c.window, info).ShortLabel(c.value); got != c.want {
			t.Errorf("%g: got %q, want %q", c.value, got, c.want)
		}
	}
}
