package cfg_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Pieces of files. What follows first starts on line 4.
const (
	first     = "#ParaverCFG\n" + single
	single    = "window_name A\nwindow_type single\n"
	composed  = "window_name D\nwindow_type composed\n"
	histogram = "< NEW ANALYZER2D >\nAnalyzer2D.ControlWindow: 1\nAnalyzer2D.Statistic: Time\n"
)

func TestWindows(t *testing.T) {
	type calls = [trace.NumLevels]semantic.Call
	for _, c := range []struct {
		name, lines string
		want        semantic.Window
	}{
		{"defaults", "", semantic.Window{}},
		{"a repeated key overrides", "window_units Seconds\nwindow_units Hours", semantic.Window{Unit: trace.Hours}},
		{"the old name of a level", "window_level ptask", semantic.Window{Level: trace.Application}},
		{"the old spelling of a function", "window_selected_functions { 1, { {task, Adding Sign} } }",
			semantic.Window{Functions: calls{trace.Task: {Name: "AddingSign"}}}},
		{"parameters count for the function in the slot only",
			"window_selected_functions { 1, { {thread, In State} } }\n" +
				"window_semantic_module thread In State { 1, { 2 1 4 } }\nwindow_semantic_module thread Given State { 1, { 1 9 } }",
			semantic.Window{Functions: calls{trace.Thread: {Name: "In State", Params: [][]float64{{1, 4}}}}}},
		{"topcompose2 runs first and extra composes last",
			"window_compose_functions { 4, { {extratopcompose1, Abs}, {extratopcompose1, Prod}, {topcompose1, Sign}, {topcompose2, Floor} } }\n" +
				"window_semantic_module extratopcompose1 Prod { 1, { 1 2.5 } }",
			semantic.Window{Top: []semantic.Call{{Name: "Floor"}, {Name: "Sign"}, {Name: "Abs"}, {Name: "Prod", Params: [][]float64{{2.5}}}}}},
		{"old compose slots", "window_compose_functions { 3, { {compose1, Sign}, {topcompose, Floor}, {task, Abs} } }",
			semantic.Window{Composes: calls{trace.Task: {Name: "Abs"}}, Top: []semantic.Call{{Name: "Floor"}, {Name: "Sign"}}}},
		{"filter lists append",
			"window_selected_functions { 1, { {evt_type, [x,y]} } }\nwindow_filter_module evt_type 1 10\nwindow_filter_module evt_type 1 20",
			semantic.Window{Filter: filter.Filter{Type: filter.Test{Op: filter.Between, Values: []float64{10, 20}}}}},
		{"filtered means passing", "window_logical_filtered false\nwindow_physical_filtered true\nwindow_comm_tagsize false",
			semantic.Window{Filter: filter.Filter{NoLogical: true, Physical: true, TagOrSize: true}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := parse(t, first+c.lines).Timelines[0].Window; !reflect.DeepEqual(got, c.want) {
				t.Errorf("got  %+v\nwant %+v", got, c.want)
			}
		})
	}
}

func TestDerivedWindowTakesTheFinerLevel(t *testing.T) {
	f := parse(t, first+"window_level appl\n"+single+"window_level task\n"+
		composed+"window_factors 2 0.5\nwindow_shifts 0 -1\nwindow_operation substract\nwindow_identifiers 1 2")
	want := semantic.Window{Level: trace.Task, Derived: &semantic.Derived{
		Operation: "substract",
		A:         semantic.Operand{Window: &f.Timelines[0].Window, Factor: 2},
		B:         semantic.Operand{Window: &f.Timelines[1].Window, Factor: 0.5, Shift: -1},
	}}
	if got := f.Timelines[2].Window; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestErrorsGiveFileLineAndCause(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{first + "window_level floor", `x.cfg:4: window_level: "floor" is not one of thread, task`},
		{first + "window_open perhaps", `x.cfg:4: window_open: "perhaps" is not one of true, false`},
		{first + "window_maximum_y 1,5", `x.cfg:4: window_maximum_y: "1,5" is not a number`},
		{first + "window_selected_functions { 1, { {thread, Usefull} } }", `x.cfg:4: window_selected_functions: unknown thread function "Usefull"`},
		{first + "window_selected_functions { 2, { {thread, Useful} } }", "x.cfg:4: window_selected_functions: the count is 2, but the list has 1"},
		{first + "window_selected_functions { 1, { {thread, Useful}", "x.cfg:4: window_selected_functions: expected a list"},
		{first + "window_filter_module evt_type 1 ten", `x.cfg:4: window_filter_module: "ten" is not a number`},
		{first + "window_filter_module evt_type_label 1 “MPI”", "x.cfg:4: window_filter_module: each label must stand between two plain double quotes"},
		{first + "window_filter_module evt_type 2 1 2\nwindow_filter_module evt_type_label 1 \"a\"", `x.cfg:2: view "A": evt_type lists 2, but evt_type_label 1`},
		{first + composed + "window_identifiers 1 2", "x.cfg:6: window_identifiers: there is no timeline 2 before this view"},
		{first + composed + "window_identifiers 1 1", `x.cfg:4: view "D": it is derived, but has no window_operation`},
		{first + composed + "window_operation add", `x.cfg:4: view "D": it is derived, but has no window_identifiers`},
		{first + composed + "window_selected_functions { 1, { {evt_type, =} } }", "x.cfg:6: window_selected_functions: a derived window has no filter"},
		{first + "window_name B\nwindow_level task", "x.cfg:5: window_level comes before the timeline's window_type"},
		{first + "Analyzer2D.Delta: 1", "x.cfg:4: Analyzer2D.Delta: comes before the line < NEW ANALYZER2D >"},
		{first + histogram + "Analyzer2D.Statistic: Median", `x.cfg:7: Analyzer2D.Statistic: unknown statistic "Median"`},
		{first + "< NEW ANALYZER2D >", `x.cfg:4: view "": it has no Analyzer2D.ControlWindow`},
		{first + "window_level task\n" + single + histogram + "Analyzer2D.DataWindow: 2", "x.cfg:7: view \"\": its window \"A\" is at thread level"},
		{"#ParaverCFG\n", "x.cfg: it has no timeline and no histogram"},
	} {
		if _, err := cfg.Parse("x.cfg", strings.NewReader(c.text)); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got  %v\nwant %s", err, c.want)
		}
	}
}

func TestOtherFilesAreToldApart(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "empty",
		"#DIMEMAS_CONFIGURATION\n": "Dimemas",
		"#Paraver (01/02/2020":     "a trace",
		"\x1f\x8b\x08\x00":         "not text",
		"[section]\nkey = value\n": "no line #ParaverCFG",
	} {
		if _, err := cfg.Parse("x.cfg", strings.NewReader(text)); !errors.Is(err, cfg.ErrNotCfg) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{first + "window_units Weeks", `x.cfg:4: window_units: "Weeks" is not one of`},
		{first + "  Window_Level task", "x.cfg:4: this is read as window_level, but Paraver skips"},
		{first + "window_filter_module evt_type 1 10 20", "x.cfg:4: window_filter_module: the count is 1, so the rest"},
		{"#ParaverCFG\nConfigFile.BeginDescription\ntext\n" + single, "x.cfg:2: the description has no end"},
	} {
		if got := parse(t, c.text).Warnings; len(got) != 1 || !strings.HasPrefix(got[0], c.want) {
			t.Errorf("got  %q\nwant %s", got, c.want)
		}
	}
}

func TestWhatWeDoNotActOnIsKept(t *testing.T) {
	kept := []string{
		"ConfigFile.Future: 1", "CFG4D_ENABLED", "A profile.",
		"window_labels_to_draw 2", "cfg4d Begin time|From", "cfg4dparam thread|In State|0|States", `cfg4dlink 1|"Level"`,
		"Analyzer2D.Parameters: 2 0 100", "cfg4dstatistic Time|Seconds",
	}
	text := written(t, parse(t, "version 3.1\nnumber_of_windows 1\n"+strings.Join(kept[:2], "\n")+
		"\nbegin_description\nA profile.\nend_description\n"+
		single+strings.Join(kept[3:7], "\n")+"\n"+histogram+strings.Join(kept[7:], "\n")))
	for _, line := range kept {
		if strings.Count(text, "\n"+line+"\n") != 1 {
			t.Errorf("%q is not once in\n%s", line, text)
		}
	}
}

func TestDescriptionCannotActAsKeys(t *testing.T) {
	f := parse(t, first)
	f.Description = "Set this:\nwindow_level task"
	text := written(t, f)
	if got := parse(t, text).Description; got != f.Description || strings.Contains(text, "\nwindow_level task") {
		t.Errorf("the description is %q in\n%s", got, text)
	}
}

func TestWriteRefusesWhatWouldNotLoad(t *testing.T) {
	unknown := cfg.NewTimeline("A", semantic.Window{Top: []semantic.Call{{Name: "Cube"}}})
	cycle := cfg.NewTimeline("B", semantic.Window{})
	itself := semantic.Operand{Window: &cycle.Window, Factor: 1}
	cycle.Window.Derived = &semantic.Derived{Operation: "add", A: itself, B: itself}
	for want, timeline := range map[string]*cfg.Timeline{`"Cube"`: unknown, "depends on itself": cycle} {
		var out strings.Builder
		err := (&cfg.File{Timelines: []*cfg.Timeline{timeline}}).Write(&out)
		if err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("wrote %d bytes with %v, want %s", out.Len(), err, want)
		}
	}
}
