package timeline_test

import (
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// These are faults that users of Paraver and its peers have met.

// A scene is a view of the events of one thread.
type scene struct {
	t     *testing.T
	trace *trace.Trace
	view  timeline.View
}

// newScene takes events as "time:type:value".
func newScene(t *testing.T, end int64, function, labels string, events ...string) *scene {
	text := fmt.Sprintf("#Paraver (01/02/2020 at 10:00):%d_ns:1(1):1:1(1:1)\n2:1:1:1:1:%s\n", end, strings.Join(events, "\n2:1:1:1:1:"))
	tr, err := parser.OpenFS(t.Context(), fstest.MapFS{"t.prv": {Data: []byte(text)}, "t.pcf": {Data: []byte(labels)}}, "t.prv", parser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := &scene{t: t, trace: tr, view: timeline.View{Style: timeline.Style{Fit: true}}}
	s.view.Window.Functions[trace.Thread].Name = function
	s.view.Window.Filter.Type = filter.Test{Op: filter.Greater, Values: []float64{0}}
	return s
}

func (s *scene) rows() *semantic.Rows {
	rows, err := semantic.Bind(s.view.Drawn(&s.trace.Info), s.trace)
	if err != nil {
		s.t.Fatal(err)
	}
	return rows
}

func (s *scene) swatches(theme *ink.Theme) []timeline.Swatch {
	legend, err := timeline.Survey(s.t.Context(), s.rows(), &s.trace.Info, &s.view)
	if err != nil {
		s.t.Fatal(err)
	}
	return (&timeline.Picture{Info: &s.trace.Info, View: &s.view, Legend: legend}).Swatches(theme)
}

func (s *scene) at(time int64) *timeline.Details {
	d, err := timeline.Inspect(s.t.Context(), s.trace, s.rows(), &s.view, timeline.Probe{From: time, To: time + 1, NoRecords: true})
	if err != nil {
		s.t.Fatal(err)
	}
	return d
}

func (s *scene) hover(time int64) string {
	return s.view.Describer(&s.trace.Info)(s.at(time).Burst.Value)
}

func TestValuesUpTo255AreVisibleAndAnswer(t *testing.T) {
	var events []string
	for value := 1; value <= 255; value++ {
		events = append(events, fmt.Sprintf("%d:7:%[1]d", value))
	}
	s := newScene(t, 256, "Last Evt Val", "", events...)
	gap := func(a, b uint8) int { return max(int(a)-int(b), int(b)-int(a)) }
	for _, theme := range []*ink.Theme{&ink.Dark, &ink.Light} {
		swatches := s.swatches(theme)
		for _, e := range swatches {
			if c, back := e.Color, theme.Plot; max(gap(c.R, back.R), gap(c.G, back.G), gap(c.B, back.B)) < 32 || s.hover(int64(e.Value)) != e.Label {
				t.Errorf("%+v is on %v, and answers %q", e, back, s.hover(int64(e.Value)))
			}
		}
		if len(swatches) != 255 {
			t.Errorf("%d values are drawn", len(swatches))
		}
	}
}

func TestNamesAndColoursOfValues(t *testing.T) {
	for name, c := range map[string]struct {
		labels string
		events []string
	}{
		"far apart": {"EVENT_TYPE\n0 7 A\nVALUES\n600 first\n50000000 second\n1900000000 third\n", []string{"0:7:600", "40:7:50000000", "70:7:1900000000", "90:7:0"}},
		"one number in two types": {
			"EVENT_TYPE\n0 7 A\nVALUES\n1 first\n2 third\n\nEVENT_TYPE\n0 4000000000 B\nVALUES\n1 second\n",
			[]string{"0:7:1", "40:4000000000:1", "70:7:2", "90:7:0"},
		},
	} {
		s := newScene(t, 100, "Last Evt Val", c.labels, c.events...)
		colors := map[color.RGBA]bool{}
		swatches := s.swatches(&ink.Dark)
		for i, want := range []string{"first", "second", "third"} {
			colors[swatches[i].Color] = true
			if swatches[i].Label != want || s.hover(int64(10+35*i)) != want {
				t.Errorf("%s: got %q and %q, want %q", name, swatches[i].Label, s.hover(int64(10+35*i)), want)
			}
		}
		if len(colors) != 3 || len(swatches) != 3 || s.at(95).Burst.Value != 0 {
			t.Errorf("%s: got %+v", name, swatches)
		}
	}
}

func TestZeroIsToldFromNoData(t *testing.T) {
	for function, want := range map[string]string{"Next Evt Val": "false false true", "Last Evt Val": "true false false"} {
		s := newScene(t, 100, function, "", "30:42000050:0", "60:42000050:0")
		if got := fmt.Sprint(s.at(10).NoData, s.at(40).NoData, s.at(80).NoData); got != want {
			t.Errorf("%s: no data is %s, want %s", function, got, want)
		}
	}
}

func TestFlagAfterAnHourInTenNanoseconds(t *testing.T) {
	const time = 3_600_000_000_001
	s := newScene(t, 2*time, "Last Evt Val", "", fmt.Sprint(time, ":7:1"))
	s.view.Style.Flags = true
	s.view.From = time - 3
	s.view.To = time + 7
	marks, err := timeline.Mark(t.Context(), s.trace, &s.view, image.Pt(1000, 50))
	if err != nil {
		t.Fatal(err)
	}
	if column := marks.Columns * 3 / 10; !marks.Flags[0][column] {
		t.Errorf("column %d of %d has no flag", column, marks.Columns)
	}
}
