package timeline_test

import (
	"math"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

func TestClock(t *testing.T) {
	ns := timeline.Clock{Unit: trace.Nanoseconds}
	us := timeline.Clock{Unit: trace.Microseconds}
	for _, c := range [][2]string{
		{ns.Duration(0), "0 ns"},
		{ns.Duration(999), "999 ns"},
		{ns.Duration(18_912_345), "18.91 ms"},
		{ns.Duration(-1500), "-1.5 µs"},
		{ns.Duration(7200e9), "7,200 s"},
		{us.Duration(0), "0 µs"},
		{us.Duration(1500), "1.5 ms"},
		{ns.Time(412_080_001, 1), "412.080001 ms"},
		{ns.Time(412_080_001, 10_000), "412.08 ms"},
		{ns.Time(412_080_001, 1e9), "412 ms"},
		{ns.Time(-1_050, 10), "-1.05 µs"},
		{ns.Time(math.MaxInt64, 1), "9,223,372,036.854775807 s"},
		{timeline.Clock{Unit: trace.Nanoseconds, Shown: trace.Microseconds}.Time(2e9, 1000), "2,000,000 µs"},
		{timeline.Clock{Unit: trace.Microseconds, Shown: trace.Nanoseconds}.Time(5, 1), "5 µs"},
		{timeline.Clock{Unit: trace.Nanoseconds, Shown: trace.Minutes}.Time(90e9, 1e9), "90 s"},
		{ns.Span(900e6, 1250e6), "0.900 s – 1.250 s"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestParseTime(t *testing.T) {
	info := &trace.Info{Unit: trace.Microseconds, End: 4000}
	for text, want := range map[string]int64{
		"0": 0, "1.5s": 1_500_000, " 200 US ": 200, "7\u00b5s": 7, "7\u03bcs": 7, ".5ms": 500, "2.ms": 2000, "1,500 ms": 1_500_000,
		"1600ns": 2, "25%": 1000, "2min": 120e6, "1h": 3600e6, "1e-3s": 1000, "2.5E3us": 2500,
	} {
		if got, err := timeline.ParseTime(text, info); got != want || err != nil {
			t.Errorf("%q is %d, %v; want %d", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"": "not a time", "-1s": "not a time", "1,5s": "not a time", "1e999s": "not a time", "s": "not a time",
		"5": "needs a unit", "5 weeks": "needs a unit", "1e30s": "later than any trace",
	} {
		if _, err := timeline.ParseTime(text, info); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestAnExactTimeReadsBack(t *testing.T) {
	d := newDice(0)
	for range 1000 {
		info := &trace.Info{Unit: []trace.Unit{trace.Nanoseconds, trace.Microseconds, trace.Milliseconds}[d.IntN(3)]}
		want := d.Int64() >> d.IntN(63)
		text := timeline.Clock{Unit: info.Unit}.Time(want, 1)
		if got, err := timeline.ParseTime(text, info); got != want || err != nil {
			t.Fatalf("%d %v is written %q and read as %d, %v", want, info.Unit, text, got, err)
		}
	}
}
