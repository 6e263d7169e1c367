package paramedir_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/paramedir"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

func TestMain(m *testing.M) { tracetest.Main(m) }

type result struct {
	status         int
	stdout, stderr string
}

func run(t *testing.T, args ...string) result {
	var stdout, stderr strings.Builder
	status := paramedir.Run(t.Context(), args, &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

const (
	states = "#ParaverCFG\nwindow_name States\nwindow_type single\nwindow_units Nanoseconds\n"
	events = states + "window_selected_functions { 2, { {thread, Last Evt Val}, {evt_type, =} } }\n"
	table  = "< NEW ANALYZER2D >\nAnalyzer2D.ControlWindow: 1\nAnalyzer2D.Statistic: Time\n"
)

// inFolder moves to a new folder that has t.prv, which is tiny.prv, and some cfgs.
func inFolder(t *testing.T) (inputs []string) {
	t.Chdir(t.TempDir())
	files := map[string]string{
		"line.cfg":    states,
		"table.cfg":   states + table,
		"cpus.cfg":    states + "window_level cpu\n",
		"absent.cfg":  events + "window_filter_module evt_type 1 77\n",
		"partly.cfg":  events + "window_filter_module evt_type 2 77 60000019\n",
		"nobody.cfg":  states + "window_object appl { 1, { None } }\n",
		"broken.cfg":  states + "window_level floor\n",
		"dimemas.cfg": "#DIMEMAS_CONFIGURATION\n",
		"empty.prv":   "",
		"planes.cfg": states + table + "Analyzer2D.HideCols: True\nAnalyzer2D.SortCols: True\n" +
			"Analyzer2D.3D_ControlWindow: 1\nAnalyzer2D.3D_FixedValue: 3\n",
	}
	for _, suffix := range []string{".prv", ".pcf", ".row"} {
		files["t"+suffix] = read(t, tracetest.Path("testdata/conformance/traces/tiny"+suffix))
	}
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		inputs = append(inputs, name)
	}
	return inputs
}

func TestCalls(t *testing.T) {
	for _, c := range []struct {
		args           string
		status         int
		files          string // that it writes
		stdout, stderr string // a part of each
	}{
		{"", 0, "", "Usage: paramedir", ""},
		{"-v", 0, "", "paraver-kernel 1.0", ""},
		{"t.prv line.cfg", 0, "line.csv", "line.csv file written.\n", ""},
		{"line.cfg x t.prv", 0, "x.csv", "x.csv file written.\n", ""},
		{"t.prv line.cfg a.csv.txt", 0, "a.csv.txt", "a.csv.txt file written.\n", ""},
		{"t.prv line.cfg first line.cfg second", 0, "second.csv", "second.csv", ""},
		{"-m t.prv line.cfg", 0, "line.csv_00001 line.csv_00002", "line.csv_* files written.\n", ""},
		{"t.prv table.cfg", 0, "table", "", ""},
		{"t.prv table.cfg out line.cfg", 0, "line.csv out", "line.csv", ""},
		{"t.prv stray table.cfg", 0, "table", "", "Ignoring 'stray'"},
		{"t.prv partly.cfg", 0, "partly.csv", "partly.cfg: Some of the events specified in the filter doesn't", "no events of type 77"},

		{"-x t.prv line.cfg", 2, "", "", "  [ERROR] Invalid option '-x'\n"},
		{"t.prv", 2, "", "", "  [ERROR] Missing arguments.\n"},
		{"gone.prv line.cfg", 1, "", "", "  [ERROR] Missing tracefile or unrecognized tracefile format.\n"},
		{"empty.prv line.cfg", 1, "", "", "  [ERROR] Cannot load empty.prv"},
		{"t.prv gone.cfg dimemas.cfg", 1, "", "", "  [ERROR] No valid cfgs found.\n"},
		{"t.prv broken.cfg table.cfg", 1, "table", "", "Cannot load 'broken.cfg' file.\n    broken.cfg:5: window_level"},
		{"t.prv absent.cfg", 1, "", "absent.cfg: None of the events specified", "no events of type 77"},
		{"t.prv nobody.cfg", 1, "", "nobody.cfg: Some timeline has 0 objects", "selects no object"},
		{"t.prv table.cfg no/such/folder", 1, "", "", "writing no/such/folder"},
		{"t.prv table.cfg t.pcf", 1, "", "", "would overwrite the input t.pcf"},
	} {
		t.Run(c.args, func(t *testing.T) {
			inputs := inFolder(t)
			r := run(t, strings.Fields(c.args)...)
			all, _ := filepath.Glob("*")
			files := strings.Join(slices.DeleteFunc(all, func(name string) bool { return slices.Contains(inputs, name) }), " ")
			has := func(text, part string) bool { return strings.Contains(text, part) && (part != "" || text == "") }
			if r.status != c.status || files != c.files || !has(r.stdout, c.stdout) || !has(r.stderr, c.stderr) {
				t.Errorf("wrote %q with %+v\nwant %+v", files, r, c)
			}
		})
	}
}

func TestOutputs(t *testing.T) {
	for _, c := range []struct{ name, args, file, start string }{
		{"times have two decimals", "line.cfg", "line.csv", "1.1.1\t0.00\t30.00\t1.00\n"},
		{"trace units are whole", "-tu line.cfg", "line.csv", "1.1.1\t0\t30\t1.00\n"},
		{"a file for each object has no labels", "-m line.cfg", "line.csv_00002", "0.00\t10.00\t0.00\n10.00\t50.00\t1.00\n"},
		{"CPUs have paramedir's labels", "cpus.cfg", "cpus.csv", "0\t0.00\t30.00\t1.00\n"},
		{"-e hides the columns that are empty", "-e table.cfg", "table", "\tRunning\tWaiting a message\tBlocking Send\t\nT1.1.1\t50.00\t0.00\t20.00\t\n"},
		{"-npr gives ten decimals", "-e -npr table.cfg", "table", "\tRunning\tWaiting a message\tBlocking Send\t\nT1.1.1\t50.0000000000\t"},
		{"each plane keeps its own columns", "planes.cfg", "planes", "Running\n\tRunning\t\nT1.1.1\t50.00\t\n"},
		{"-p prints the selected plane", "-p planes.cfg", "planes", "Waiting a message\n\tWaiting a message\t\nT1.1.1\t0.00\t\nT1.1.2\t40.00\t\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			inFolder(t)
			if r := run(t, strings.Fields("t.prv "+c.args)...); r.status != 0 {
				t.Fatalf("%+v", r)
			}
			if got := read(t, c.file); !strings.HasPrefix(got, c.start) {
				t.Errorf("got %q, want it to start with %q", got, c.start)
			}
		})
	}
}

func TestCaptureIsATraceAndOtherJSONAnOutput(t *testing.T) {
	output := filepath.Join(t.TempDir(), "table.json")
	for _, capture := range []string{"gloo-4", "gloo-4/rank0.json.gz"} {
		run(t, tracetest.Path("testdata/captures/"+capture), tracetest.Path("assets/views/General/state-profile.cfg"), output)
		if table := read(t, output); !strings.Contains(table, "Group Communication") {
			t.Errorf("%s gave the table %q", capture, table)
		}
		if err := os.WriteFile(output, []byte("{}"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
