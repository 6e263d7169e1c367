package cli

import (
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

// sameColumns compares some columns of a CSV table with their first values.
func sameColumns(t *testing.T, records [][]string, want map[string][]float64) {
	t.Helper()
	for name, values := range want {
		column := slices.Index(records[0], name)
		if column < 0 {
			t.Errorf("no column %s in %q", name, records[0])
			continue
		}
		for row, value := range values {
			text := records[1+row][column]
			if got, _ := strconv.ParseFloat(text, 64); math.Abs(got-value) > 1e-9 {
				t.Errorf("%s of %s is %q, want %v", name, records[1+row][0], text, value)
			}
		}
	}
}

// The view counts in microseconds. The states of the first thread last 30, 20,
// 20, 20 and 10 ns with the values 1, 1, 0, 4, 0; those of the second 10, 50
// and 40 ns with 0, 1, 3.
func TestStats(t *testing.T) {
	sameColumns(t, csvOutput(t, "table", tiny, "states", "--stats", "all"), map[string][]float64{
		"sends": {1, 0}, "receives": {0, 1}, "events": {6, 0},
		"bytes_sent": {64, 0}, "bytes_received": {0, 64}, "message_size": {64, 64},
		"mean": {1.3, 1.7}, "minimum": {0, 0}, "maximum": {4, 3}, "integral": {0.130, 0.170},
		"bursts": {5, 3}, "burst_mean": {0.020, 0.1 / 3},
		"burst_stdev":  {math.Sqrt(2200./5-20*20) / 1000, math.Sqrt(4200./3-100.*100/9) / 1000},
		"nonzero_time": {0.070, 0.090}, "duration": {0.1, 0.1},
	})
}

func TestStatsOverARangeAndWithFormulas(t *testing.T) {
	records := csvOutput(t, "table", tiny, "states", "--from", "35ns", "--to", "75%",
		"--stats", "sends, events,bursts,mean,busy=100*nonzero_time/duration,most=max(busy,60)")
	if want := []string{"object", "sends", "events", "bursts", "mean", "busy", "most"}; !slices.Equal(records[0], want) {
		t.Errorf("the columns are %q", records[0])
	}
	sameColumns(t, records, map[string][]float64{
		"sends": {0, 0}, "events": {2, 0}, "bursts": {3, 2}, "mean": {(15 + 4*5) / 40., (25 + 3*15) / 40.}, "busy": {50, 100}, "most": {60, 100},
	})
	sameColumns(t, csvOutput(t, "table", tiny, "states", "--stats", "all,twice=2*sends"), map[string][]float64{"bursts": {5, 3}, "twice": {2, 0}})
	mentions(t, output(t, "table", tiny, "state-profile", "--stats", "bursts"), "States: by thread")
}

func TestIntervalsAreClippedToTheRange(t *testing.T) {
	want := `object,begin_ns,duration_ns,value,label
T1.1.1,40,10,1,Running
T1.1.1,50,20,0,Idle
T1.1.1,70,5,4,Blocking Send
T1.1.2,40,20,1,Running
T1.1.2,60,15,3,Waiting a message
`
	for _, name := range []string{"states", builtinCfg("General/states")} {
		if got := output(t, "table", tiny, name, "--from", "40%", "--to", "0.075us", "--format", "csv"); got != want {
			t.Errorf("%s gives\n%s", name, got)
		}
	}
	got := jsonOutput[struct {
		End       int `json:"end_ns"`
		Intervals []struct{ Label string }
	}](t, "table", tiny, "states", "--from", "90ns", "--to", "1h")
	if fmt.Sprint(got) != "{100 [{Idle} {Waiting a message}]}" {
		t.Errorf("the JSON holds %v", got)
	}
}

func TestProfile(t *testing.T) {
	sameColumns(t, csvOutput(t, "table", tiny, "state-profile"), map[string][]float64{
		"Idle": {30, 10, 40}, "Running": {50, 50, 100}, "Waiting a message": {0, 40, 40}, "Blocking Send": {20, 0, 20},
	})
	sameColumns(t, csvOutput(t, "table", tiny, "state-profile", "--from", "50%"), map[string][]float64{"Idle": {60, 0}, "Running": {0, 20}})
	mentions(t, output(t, "table", tiny, "state-profile"), "State profile: % Time", "Avg/Max")
}

func TestFormula(t *testing.T) {
	// Instructions is 500 until 20 ns and 900 until 80; the first thread computes until 50.
	sameColumns(t, csvOutput(t, "table", tiny, "(Instructions + 100) / 2 * useful", "--stats", "mean,maximum"),
		map[string][]float64{"mean": {(300*20 + 500*30) / 100., 50 * 50 / 100.}, "maximum": {500, 50}})
}

func TestAbsentEventsAreAWarning(t *testing.T) {
	r := call("table", tiny, "mpi-profile")
	if r.status != success {
		t.Errorf("status %d", r.status)
	}
	mentions(t, r.stderr, "warning:", "no events of type 50000001")
}

func TestMPIStatsAreParavers(t *testing.T) {
	packed, err := gzip.NewReader(strings.NewReader(read(t, tracetest.Shared(t, "conformance/public/epoch-16.mpi_stats.csv.gz"))))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(packed)
	if err != nil {
		t.Fatal(err)
	}
	var want [][]string
	for line := range strings.Lines(string(text)) {
		line = strings.TrimRight(line, "\t\n")
		if line != "" {
			want = append(want, strings.Split(line, "\t"))
		}
	}
	prv := tracetest.Shared(t, "public/traces/mpi-epoch-16-gz/epoch_16proc.prv.gz")
	for _, name := range []string{tracetest.Shared(t, "public/cfgs/paraver-standard/mpi/analysis/mpi_stats.cfg"), "mpi-profile"} {
		got := csvOutput(t, "table", prv, name)
		if len(got) != len(want) || len(got[0]) != len(want[0]) {
			t.Fatalf("%s: %d lines with the columns %q, want %d with %q", name, len(got), got[0], len(want), want[0])
		}
		for row := 1; row < len(want); row++ {
			for column := 1; column < len(want[row]); column++ {
				// The built-in view sorts its columns, and an empty cell is 0.
				value, _ := strconv.ParseFloat(got[row][max(0, slices.Index(got[0], want[0][column]))], 64)
				if fmt.Sprintf("%.2f", value) != want[row][column] {
					t.Errorf("%s: %s in %s is %v, want %s", name, want[row][0], want[0][column], value, want[row][column])
				}
			}
		}
	}
}

const (
	formulaLabel = `=HYPERLINK("x","y")`
	markupLabel  = `</text><script>&"`
)

// withOddLabels puts tiny, as run.prv, beside labels that mean something to a
// spreadsheet, a browser or a terminal.
func withOddLabels(t *testing.T) {
	inFolder(t, "run.prv", read(t, tiny), "run.row", "LEVEL THREAD SIZE 2\n@SUM(1)\n<b>\x1b[2J\ufffd\n",
		"run.pcf", "STATES\n1 "+formulaLabel+"\n3 "+markupLabel+"\n4 red\x1b[31m\n\nEVENT_TYPE\n0 50000001 bell\a\n")
}

func TestLabelsStayText(t *testing.T) {
	withOddLabels(t)
	for _, args := range [][]string{{"states"}, {"state-profile"}, {"states", "--stats", "bursts"}} {
		args = append([]string{"table", "run.prv"}, args...)
		records := csvOutput(t, args...)
		if records[1][0] != "'@SUM(1)" || slices.Contains(slices.Concat(records...), formulaLabel) {
			t.Errorf("%q gives formulas: %q", args, records)
		}
		if text := output(t, args...); strings.Contains(text, "\x1b") {
			t.Errorf("%q gives an escape: %q", args, text)
		}
	}
	mentions(t, fmt.Sprint(jsonOutput[any](t, "table", "run.prv", "states")), formulaLabel, markupLabel)
	if said := call("table", "run.prv", "mpi-calls").stderr; !strings.Contains(said, "bell") || strings.Contains(said, "\a") {
		t.Errorf("the warning is %q", said)
	}
}

func TestTraceOfEventsOnly(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"t.prv": "#Paraver (01/02/2020 at 10:00):100_ns:1(1):1:1(1:1)\n2:1:1:1:1:0:50000001:1\n2:1:1:1:1:40:50000002:1\n",
		"t.pcf": "EVENT_TYPE\n0 50000001 A\nVALUES\n1 first\n\nEVENT_TYPE\n0 50000002 B\nVALUES\n1 second\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(dir, "t.prv")
	if got := output(t, "table", path, "mpi-calls", "--format", "csv"); !strings.Contains(got, ",0,40,1,first\n") || !strings.Contains(got, ",40,60,1,second\n") {
		t.Errorf("two types that share a number give\n%s", got)
	}
	if r := call("table", path, "useful-duration"); !strings.Contains(r.stderr, "the trace has no states") {
		t.Errorf("got %+v", r)
	}
}
