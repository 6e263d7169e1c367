package export

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// outputs returns each kind of output for the states of a trace from 35 to 75.
func outputs(t *testing.T, tr *trace.Trace, format Format) map[string]string {
	w := &semantic.Window{Unit: trace.Nanoseconds}
	span := analyzer.Range{From: 35, To: 75}
	scale := analyzer.Scale{Min: 1, Max: 3, Delta: 1}
	texts := map[string]string{}
	var out strings.Builder
	take := func(kind string, err error) {
		must(t, err)
		texts[kind] = out.String()
		out.Reset()
	}
	for kind, plane := range map[string]*semantic.Window{"table": nil, "planes": w} {
		table, err := analyzer.Tabulate(t.Context(), tr, analyzer.Spec{Control: w, Plane: plane, Statistic: "Time", Columns: scale, Planes: scale, Range: span})
		must(t, err)
		take(kind, Table(&out, format, "States", table, analyzer.Layout{HideEmpty: true}))
	}
	summary, err := analyzer.Summarize(t.Context(), tr, analyzer.SummarySpec{Window: w, Range: span, Columns: []string{"mean", "nonzero_time"}})
	must(t, err)
	take("summary", Summary(&out, format, "States", summary))

	intervals := NewIntervals(&out, format, "States", &tr.Info, w, span)
	must(t, intervals.Write(1, tracetest.Bursts(t, tracetest.Bind(t, w, tr), 1, span.From, span.To)))
	take("intervals", intervals.Close())
	return texts
}

func TestLayouts(t *testing.T) {
	tr := tracetest.Conformance(t, "tiny")
	for _, c := range []struct {
		format      Format
		kind, start string
	}{
		{CSV, "table", "object,Running,Waiting a message\nT1.1.1,15,\nT1.1.2,25,15\nTotal,40,15\n"},
		{CSV, "planes", "plane,object,Running,Waiting a message\nRunning,T1.1.1,15,\nRunning,T1.1.2,25,\n"},
		{CSV, "summary", "object,mean,nonzero_time\nT1.1.1,0.875,20\nT1.1.2,1.75,40\n"},
		{CSV, "intervals", "object,begin_ns,duration_ns,value,label\nT1.1.2,35,25,1,Running\nT1.1.2,60,15,3,Waiting a message\n"},
		{Text, "table", "States: Time in ns, from 35 to 75 ns\n\n" +
			"         Running  Waiting a message\n" +
			"T1.1.1        15                  -\n"},
		{Text, "summary", "States: by thread, from 35 to 75 ns\n\n        mean  nonzero_time (ns)\nT1.1.1  0.88                 20\n"},
		{JSON, "table", `{"name":"States","level":"thread","begin_ns":35,"end_ns":75,"statistic":"Time","unit":"ns","planes":[`},
	} {
		if got := outputs(t, tr, c.format)[c.kind]; !strings.HasPrefix(got, c.start) {
			t.Errorf("%s as %s:\n%s\ndoes not start with\n%s", c.kind, c.format, got, c.start)
		}
	}
}

// The names in a trace are someone else's text, which a spreadsheet or a terminal must not run.
func TestTraceTextStaysText(t *testing.T) {
	const controls = "\x1b\r\u009b\u202e\x7f"
	for name, inCSV := range map[string]string{
		"=1+1": "'=1+1", " +x": "' +x", "@x": "'@x", "-x(1)": "'-x(1)", "-1,000.5": "-1,000.5",
		`f(a, "b");`: `f(a, "b");`, "two\nlines": "two\nlines",
		"\x1b[1mbold": " [1mbold", "\x1b=1+1": "' =1+1", "a\rb\u009b2J\u202ec\x7f": "a b 2J c ",
	} {
		tr := tracetest.Conformance(t, "tiny")
		tr.Names[trace.Thread][1] = name
		tr.Labels.States[1] = name
		for kind, text := range outputs(t, tr, CSV) {
			records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
			if all := fmt.Sprintf("%q", records); err != nil || !strings.Contains(all, strconv.Quote(inCSV)) || name != inCSV && strings.Contains(all, strconv.Quote(name)) {
				t.Errorf("%q in a CSV %s: %v\n%s", name, kind, err, text)
			}
		}
		for kind, text := range outputs(t, tr, JSON) {
			var decoded any
			if err := json.Unmarshal([]byte(text), &decoded); err != nil || !strings.Contains(fmt.Sprint(decoded), name) || strings.ContainsAny(text, controls) {
				t.Errorf("%q in a JSON %s: %v\n%s", name, kind, err, text)
			}
		}
		for kind, text := range outputs(t, tr, Text) {
			if strings.ContainsAny(text, controls) || strings.Contains(text, "two\n") {
				t.Errorf("%q in a text %s:\n%s", name, kind, text)
			}
		}
	}
}

func printed(write func(*printer)) string {
	var p printer
	write(&p)
	return string(p.buf)
}

func TestNumbers(t *testing.T) {
	for _, c := range []struct {
		value              float64
		fixed, json, human string
	}{
		{1234567, "1234567.00", "1234567", "1,234,567.00"},
		{0.125, "0.12", "0.125", "0.12"},
		{-1e-9, "-0.00", "-1e-09", "-1e-09"},
		{1 << 60, "1152921504606846976.00", "1.152921504606847e+18", "≈1,152,921,504,606,846,976"},
		{math.NaN(), "-nan", "null", "-"},
		{math.Inf(1), "inf", "null", "+Inf"},
	} {
		fixed := printed(func(p *printer) { p.fixed(c.value, 2) })
		json := printed(func(p *printer) { p.jsonNumber(c.value) })
		if human := forPeople(c.value, false); fixed != c.fixed || json != c.json || human != c.human {
			t.Errorf("got %s, %s and %s, want %+v", fixed, json, human, c)
		}
	}
}

func TestFixedRoundsLikePrintf(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		// Thousandths are often a hair to one side of a tie, and eighths exactly on it.
		n := random.Int64N(1<<random.IntN(62)+1) * (random.Int64N(2)*2 - 1)
		v := float64(n) / []float64{1, 8, 1000, 1e6, 1e15}[random.IntN(5)]
		for _, decimals := range []int{2, 3, 10} {
			if got, want := printed(func(p *printer) { p.fixed(v, decimals) }), strconv.FormatFloat(v, 'f', decimals, 64); got != want {
				t.Fatalf("%v: got %s, want %s", v, got, want)
			}
		}
	}
}

func TestCancellationStopsTheOutput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var out strings.Builder
	timeline := NewParamedirTimeline(Until(ctx, &out), trace.Conversion{}, true)
	if err := timeline.Write("", make([]semantic.Burst, bufferSize)); !errors.Is(err, context.Canceled) || out.Len() > 0 {
		t.Errorf("wrote %d bytes with %v", out.Len(), err)
	}
}
