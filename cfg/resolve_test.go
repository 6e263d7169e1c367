package cfg_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/trace"
)

// machine has two applications, with tasks of 2 and 1 threads and of 3.
func machine() *trace.Info {
	return &trace.Info{
		Objects: trace.Objects{FirstTask: []int{0, 2, 3}, FirstThread: []int{0, 2, 3, 6}},
		Unit:    trace.Nanoseconds, End: 1000, EventTypes: []uint32{10, 11, 21},
		Labels: trace.Labels{Types: map[uint32]trace.EventType{
			10: {Label: "MPI calls", Values: map[int64]string{1: "Send", 2: "Recv"}},
			11: {Label: "MPI I/O", Values: map[int64]string{7: "Send"}},
			20: {Label: "Cycles"}, 21: {Label: "Cycles"}, 30: {Label: "Unused"},
		}},
	}
}

func TestLabelsWinOverNumbers(t *testing.T) {
	for _, c := range []struct {
		slot, label string
		want        []float64
		warning     string
	}{
		{"evt_type", "MPI I/O", []float64{11}, ""},
		{"evt_type", "Cycles", []float64{21}, ""},
		{"evt_type", "MPI*", []float64{10, 11}, ""},
		{"evt_type", "Unused", []float64{30}, "x.cfg: the trace has no events of type 30 (Unused)"},
		{"evt_type", "CUDA*", []float64{99}, "x.cfg: the trace has no events of type 99 (CUDA*)"},
		{"evt_type", "Unknown", []float64{99}, "x.cfg: the trace has no events of type 99"},
		{"evt_value", "Recv", []float64{2}, ""},
		{"evt_value", "Re*", []float64{99}, ""},
		{"evt_value", "Send", []float64{1, 7}, `x.cfg: several event values have the label "Send", and all of them pass`},
	} {
		t.Run(c.slot+" "+c.label, func(t *testing.T) {
			lines := "window_selected_functions { 1, { {SLOT, =} } }\nwindow_filter_module SLOT 1 99\nwindow_filter_module SLOT_label 1 "
			views := resolve(t, parse(t, first+strings.ReplaceAll(lines, "SLOT", c.slot)+`"`+c.label+`"`), machine())
			f := views.Timelines[0].Window.Filter
			got := append(f.Type.Values, f.Value.Values...)
			warning := strings.Join(views.Warnings, "\n")
			if !slices.Equal(got, c.want) || warning != c.warning {
				t.Errorf("got %v with %q, want %v with %q", got, warning, c.want, c.warning)
			}
		})
	}
}

func TestRows(t *testing.T) {
	all := []int{0, 1, 2, 3, 4, 5}
	for _, c := range []struct {
		name, lines     string
		timeline, table []int
	}{
		{"none mentioned", "", all, all},
		{"threads of one task", "window_object thread { 1, 0, 3, { 1, 0, 1 } }", []int{0, 1, 2, 3, 5}, []int{0, 1, 2, 3, 5}},
		{"tables ignore ancestors", "window_object appl { 2, { None, All } }", []int{3, 4, 5}, all},
		{"a parent that the trace lacks", "window_object thread { 0, 5, 1, { 0 } }", all, all},
		{"more objects than the trace has", "window_object thread { 0, 1, 2, { 0, 0 } }", all, all},
		{"a zoom is clamped", "window_zoom_objects 4 80", []int{4, 5}, []int{4, 5}},
		{"a level resets the zoom", "window_zoom_objects 1 1\nwindow_level task", []int{0, 1, 2}, []int{0, 1, 2}},
	} {
		t.Run(c.name, func(t *testing.T) {
			views := resolve(t, parse(t, first+c.lines+"\n"+histogram), machine())
			if timeline, table := views.Timelines[0].Rows, views.Tables[0].Spec.Rows; !slices.Equal(timeline, c.timeline) || !slices.Equal(table, c.table) {
				t.Errorf("the timeline has %v and the table %v", timeline, table)
			}
		})
	}
}

func TestObjectsOfALargerTrace(t *testing.T) {
	for list, want := range map[string][]int{"4,5,6,7": {4, 5}, "6,7": nil} {
		views := resolve(t, parse(t, first+histogram+"Analyzer2D.Objects: "+list), machine())
		if got := views.Tables[0].Spec.Rows; !slices.Equal(got, want) || (want == nil) != (len(views.Warnings) == 1) {
			t.Errorf("%s: got %v with %q", list, got, views.Warnings)
		}
	}
}

func TestSelectSurvivesSaving(t *testing.T) {
	f := parse(t, first)
	info := machine()
	rows := []int{1, 4}
	f.Timelines[0].Select(&info.Objects, rows)
	if got := resolve(t, parse(t, written(t, f)), info).Timelines[0].Rows; !slices.Equal(got, rows) {
		t.Errorf("got %v, want %v", got, rows)
	}
}

func TestTimeRanges(t *testing.T) {
	const half = "window_scale_relative 0.5\n"
	for _, c := range []struct {
		name, lines string
		want        analyzer.Range // of the main view
	}{
		{"fractions", half + "window_begin_time_relative 0.25", analyzer.Range{From: 250, To: 500}},
		{"between ticks", "window_end_time_relative 0.0625", analyzer.Range{To: 63, Early: 0.5}},
		{"from a longer trace", "window_begin_time 5000\nwindow_stop_time 9000", analyzer.Range{To: 1000}},
		{"a group has its first member's", half + "window_synchronize 0\n" + single + "window_synchronize 0", analyzer.Range{To: 500}},
		{"another group", half + "window_synchronize 0\n" + single + "window_synchronize 1", analyzer.Range{To: 1000}},
		{"a table of the trace", half + histogram, analyzer.Range{To: 1000}},
		{"a table of the window", half + histogram + "Analyzer2D.AnalysisLimits: Allwindow", analyzer.Range{To: 500}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got analyzer.Range
			if timeline, table := resolve(t, parse(t, first+c.lines), machine()).Main(); table != nil {
				got = table.Spec.Range
			} else {
				got = timeline.Range
			}
			if got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestViewsThatDoNotFitTheTrace(t *testing.T) {
	if _, err := parse(t, first+"window_object appl { 2, { None, None } }").Resolve(machine()); !errors.Is(err, cfg.ErrNoObjects) {
		t.Errorf("with nothing selected: %v", err)
	}
	const want = `x.cfg:2: view "A": level node needs a resource model`
	if _, err := parse(t, first+"window_level node").Resolve(machine()); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestDerivationIsBounded(t *testing.T) {
	text := first
	for i := range 200 { // Each step doubles the windows that it stands for.
		text += composed + fmt.Sprintf("window_operation add\nwindow_identifiers %[1]d %[1]d\n", i+1)
	}
	if _, err := parse(t, text).Resolve(machine()); err == nil || !strings.Contains(err.Error(), "more than 4096 others") {
		t.Errorf("got %v", err)
	}
}
