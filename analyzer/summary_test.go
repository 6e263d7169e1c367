package analyzer_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// The rows of tiny.prv, as begin-end:value, are
//
//	states, thread 1      0-30:1 30-50:1 50-70:0 70-90:4 90-100:0
//	states, thread 2      0-10:0 10-60:1 60-100:3
//	functions, thread 1   0-20:0 20-40:2 40-70:3 70-80:0 80-100:0
//
// Thread 1 also has a counter at 20 and 80. It sends 64 bytes at 25, which
// leave at 28; thread 2 waits for them from 15 to 45.
func states() *semantic.Window { return &semantic.Window{Unit: trace.Nanoseconds} }

func functions() *semantic.Window {
	w := states()
	w.Functions[trace.Thread].Name = "Last Evt Val"
	w.Filter.Type = filter.Test{Op: filter.Equal, Values: []float64{tracetest.Function}}
	return w
}

// with returns a window after a change.
func with(w *semantic.Window, change func(*semantic.Window)) *semantic.Window {
	change(w)
	return w
}

func at(level trace.Level, w *semantic.Window) *semantic.Window {
	return with(w, func(w *semantic.Window) { w.Level = level })
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(b) }

func TestMeasures(t *testing.T) {
	type byRow = map[string][]float64
	twice := semantic.Operand{Window: functions(), Factor: 1}
	for _, c := range []struct {
		name   string
		window *semantic.Window
		span   analyzer.Range
		want   byRow
	}{
		{"states", states(), analyzer.Range{}, byRow{
			"sends": {1, 0}, "receives": {0, 1}, "events": {6, 0},
			"bytes_sent": {64, 0}, "bytes_received": {0, 64}, "message_size": {64, 64},
			"mean": {1.3, 1.7}, "minimum": {0, 0}, "maximum": {4, 3}, "integral": {130, 170},
			"bursts": {5, 3}, "burst_mean": {20, 100.0 / 3}, "burst_stdev": {math.Sqrt(40), math.Sqrt(1400 - 10000.0/9)},
			"nonzero_time": {70, 90}, "duration": {100, 100},
		}},
		{"bursts are clipped", states(), analyzer.Range{From: 35, To: 75}, byRow{
			"sends": {0, 0}, "receives": {0, 1}, "events": {2, 0}, "minimum": {0, 1}, "integral": {35, 70},
			"bursts": {3, 2}, "burst_stdev": {math.Sqrt(650.0/3 - 1600.0/9), 5}, "nonzero_time": {20, 40},
		}},
		{"both ends count", states(), analyzer.Range{From: 25, To: 45}, byRow{"sends": {1, 0}, "receives": {0, 1}}},
		{"a range between ticks", states(), analyzer.RangeOf(25.5, 44.75), byRow{"sends": {0, 0}, "receives": {0, 0}, "integral": {19.25, 19.25}}},
		{"the filter chooses the events", functions(), analyzer.Range{}, byRow{"events": {4, 0}, "mean": {1.3, 0}, "bursts": {5, 1}}},
		{"and the messages", with(states(), func(w *semantic.Window) { w.Filter.Tag.Op = filter.None }), analyzer.Range{},
			byRow{"sends": {0, 0}, "message_size": {0, 0}}},
		{"a physical send is later", with(states(), func(w *semantic.Window) { w.Filter = filter.Filter{NoLogical: true, Physical: true} }),
			analyzer.Range{From: 26}, byRow{"sends": {1, 0}, "receives": {0, 1}}},
		{"a message counts once", with(states(), func(w *semantic.Window) { w.Filter.Physical = true }), analyzer.Range{},
			byRow{"sends": {1, 0}, "receives": {0, 1}}},
		{"and so under two operands", with(states(), func(w *semantic.Window) { w.Derived = &semantic.Derived{Operation: "add", A: twice, B: twice} }),
			analyzer.Range{}, byRow{"sends": {1, 0}, "events": {4, 0}, "maximum": {6, 0}}},
		{"a task has its threads' records", at(trace.Task, states()), analyzer.Range{},
			byRow{"sends": {1}, "receives": {1}, "events": {6}, "maximum": {7}, "mean": {3}, "bursts": {7}}},
		{"a CPU has its own", at(trace.CPU, states()), analyzer.Range{}, byRow{"sends": {1, 0}, "events": {6, 0}}},
		{"times are in the window's unit", &semantic.Window{}, analyzer.Range{}, byRow{"integral": {0.13, 0.17}, "nonzero_time": {0.07, 0.09}, "mean": {1.3, 1.7}}},
		{"formulas", states(), analyzer.Range{}, byRow{
			"busy = 100 * nonzero_time / duration": {70, 90}, "bytes_sent / sends": {64, 0},
			"-(maximum - 1) * 2": {-6, -4}, "max(sqrt(pow(sends, 2)), abs(-0.5))": {1, 0.5},
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			tr := tracetest.Conformance(t, "tiny")
			for column, want := range c.want {
				s, err := analyzer.Summarize(t.Context(), tr, analyzer.SummarySpec{Window: c.window, Range: c.span, Columns: []string{column}})
				if err != nil {
					t.Fatal(err)
				}
				if got := slices.Concat(s.Values...); !slices.EqualFunc(got, want, near) {
					t.Errorf("%s is %v, want %v", column, got, want)
				}
			}
		})
	}
}

func TestSummaryErrors(t *testing.T) {
	tr := tracetest.Conformance(t, "tiny")
	columns := func(c ...string) analyzer.SummarySpec { return analyzer.SummarySpec{Window: states(), Columns: c} }
	for want, spec := range map[string]analyzer.SummarySpec{
		`unknown measure "sent"; there are sends,`: columns("sent"),
		`unknown measure "b"`:                      columns("a = b", "b = 1"),
		"the name mean is taken":                   columns("mean = 1"),
		"at character 8":                           columns("sends +"),
		"unknown operator ^":                       columns("sends ^ 2"),
		"the functions are abs(x)":                 columns("min(sends)"),
		"this is not arithmetic":                   columns(`"text"`),
		"the trace has no thread 3":                {Window: states(), Rows: []int{2}},
		"is empty":                                 {Window: states(), Range: analyzer.Range{From: 100}},
		"no window":                                {},
	} {
		if _, err := analyzer.Summarize(t.Context(), tr, spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
