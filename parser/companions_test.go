package parser_test

import (
	"image/color"
	"reflect"
	"strconv"
	"testing"
	"testing/fstest"

	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

func TestPCF(t *testing.T) {
	tr := mustOpen(t, header+aState, "t.pcf", `DEFAULT_OPTIONS
LEVEL THREAD
STATES
0	Idle
1  Old name

# A blank line does not end a section.
1  Running  hard
oops
STATES_COLOR
1 { 0, 10,255 }
2 {0,0,256}
GRADIENT_NAMES
0 Gradient 0
EVENT_TYPE
0  10  Phase
0  4000000000  Parent phase
0  12
VALUES
-1  Back
5000000000  solve [solve_long_name]
EVENT_TYPE
7  20  Temperature
VALUES
0 Cold
PRECISION 2
EVENT_TYPE
0  10  Phase again
VALUES
2  More
`)
	want := trace.Labels{
		States: map[uint32]string{0: "Idle", 1: "Running  hard"},
		Colors: map[uint32]color.RGBA{1: {0, 10, 255, 255}},
		Types: map[uint32]trace.EventType{
			10:  {Label: "Phase again", Values: map[int64]string{-1: "Back", 5e9: "solve [solve_long_name]", 2: "More"}},
			4e9: {Label: "Parent phase", Values: map[int64]string{-1: "Back", 5e9: "solve [solve_long_name]"}},
			20:  {Label: "Temperature", Values: map[int64]string{0: "Cold"}, Precision: 2},
		},
	}
	want.Roles = tr.Labels.Roles // The file does not give them.
	if !reflect.DeepEqual(tr.Labels, want) {
		t.Errorf("got  %v\nwant %v", tr.Labels, want)
	}
	wantLines(t, tr.Warnings,
		"t.pcf:9: not a line of the section STATES; line skipped",
		"t.pcf:12: not a line of the section STATES_COLOR; line skipped",
		"t.pcf:18: event type 12 has no name; line skipped")
}

func TestWhatAPCFSkipsIsNamed(t *testing.T) {
	const block = "EVENT_TYPE\n0 9 Thing\n"
	for text, want := range map[string]string{
		block + "VALUES\n1 one\n2\n":                  "t.pcf:5: value 2 has no name; line skipped",
		block + "VALUES\n18446744073709551616 over\n": "t.pcf:4: not a line of the section VALUES; line skipped",
		block + "VALUES\n\n# none\n":                  "t.pcf:3: VALUES lists no value",
		block + "VALUES\n\n" + block:                  "t.pcf:3: VALUES lists no value",
		block + "PRECISION two\n":                     "t.pcf:3: not a line of the section EVENT_TYPE; line skipped",
		"STATES\n1\n":                                 "t.pcf:2: state 1 has no name; line skipped",
		"STATES\n1 Busy\nVALUES\n1 one\n":             "t.pcf:3: VALUES follows no event type; its values are skipped",
		"\n0 8 Lost\n" + block:                        "t.pcf:2: the text before the first section is skipped",
	} {
		wantLines(t, mustOpen(t, header+aState, "t.pcf", text).Warnings, want)
	}
	flood := mustOpen(t, header+aState, "t.pcf", block+"VALUES\n"+numbered("%d\n", 50)).Warnings
	wantLines(t, flood[9:], "t.pcf:13: value 10 has no name; line skipped", "t.pcf: 50 lines or sections in all were skipped")
}

func TestMissingPCF(t *testing.T) {
	tr, err := parser.OpenFS(t.Context(), fstest.MapFS{"t.prv": {Data: []byte(header + aState)}}, "t.prv", parser.Options{})
	check(t, err)
	wantLines(t, tr.Warnings, "t.prv: its .pcf is missing, so values show as numbers")
}

func TestWideValuesKeepTheirNames(t *testing.T) {
	values := []string{"9007199254740992", "9007199254740993", "9223372036854775807", "9223372036854775808", "18446744073709551615"}
	prv := header
	pcf := "EVENT_TYPE\n0 9 Thing\nVALUES\n"
	for _, value := range values {
		prv += "2:1:1:1:1:5:9:" + value + "\n"
		pcf += value + " " + value + "\n"
	}
	tr := mustOpen(t, prv, "t.pcf", pcf)
	var numbers, names []string
	check(t, each(tr.Events(t.Context(), 0, 0, tr.Select(func(uint32) bool { return true })), func(e trace.Event) {
		numbers = append(numbers, strconv.FormatUint(uint64(e.Value), 10))
		names = append(names, tr.Labels.Types[9].Values[e.Value])
	}))
	wantLines(t, numbers, values...)
	wantLines(t, names, values...)
}

func TestRolesAreFilledIn(t *testing.T) {
	tr := mustOpen(t, header+"2:1:1:1:1:5:9:1\n", "t.pcf", "EVENT_TYPE\n0 9 Iteration\n")
	if role := tr.Role(9); role != trace.RoleIteration {
		t.Errorf("got the role %v", role)
	}
}

func TestRow(t *testing.T) {
	tr := mustOpen(t, header+aState, "t.ROW", `LEVEL NODE SIZE 5
alpha
LEVEL RACK SIZE 1
left
LEVEL THREAD SIZE 3
# main

last one
surplus
more surplus
LEVEL SYSTEM SIZE 1
cluster`)
	var got []string
	for _, level := range []trace.Level{trace.Node, trace.Thread, trace.System, trace.Task} {
		for row := range tr.Count(level) {
			got = append(got, tr.Name(level, row))
		}
	}
	wantLines(t, got, "alpha", "NODE 2", "# main", "THREAD 1.1.2", "last one", "cluster", "TASK 1.1", "TASK 1.2")
	wantLines(t, tr.Warnings, "t.ROW:3: want a level such as THREAD and a number of names; block skipped")
}

func TestRowWithSpacing(t *testing.T) {
	tr := mustOpen(t, header+aState, "t.Row", "\nLEVEL THREAD SIZE 3\n\na\n\nb\n\nc\n\n")
	wantLines(t, tr.Names[trace.Thread], "a", "b", "c")
}

func TestUnreadableCompanionIsAWarning(t *testing.T) {
	if tr := mustOpen(t, header+aState, "t.pcf/inside", ""); len(tr.Warnings) != 1 {
		t.Errorf("got the warnings %q", tr.Warnings)
	}
}

func TestLabelsInAnyScript(t *testing.T) {
	const label = "Résolution 求解 Решение =1+1 <b>"
	pcf := "EVENT_TYPE\n0\t7\t" + label + " \t\nVALUES\n9007199254740993 " + label
	row := "LEVEL\tTHREAD  SIZE 1 \n" + label
	for _, files := range [][]string{
		{"t.pcf", pcf, "t.row", row},
		{"t.pcf.gz", gzipped(t, pcf), "t.row.zst", zstded(t, row)},
		{"t.pcf.zst", skippableFrame + zstded(t, pcf), "t.row.zst", skippableFrame + zstded(t, row)},
	} {
		tr := mustOpen(t, header+aState, files...)
		wantLines(t, append(tr.Warnings, tr.Labels.Types[7].Label, tr.Labels.Types[7].Values[1<<53+1], tr.Name(trace.Thread, 0)), label, label, label)
	}
}

func TestCompanionsThatCannotBeRead(t *testing.T) {
	cut := gzipped(t, "STATES\n1 Busy\n")
	for _, c := range []struct{ name, text, warning string }{
		{"t.pcf", "STATES\n1 R\xe9solution\n2 \xe9\n", "t.pcf:2: the text is not UTF-8, so some letters are lost; save the file as UTF-8"},
		{"t.pcf", "STATES\r0 Idle\r1 Busy\r", "t.pcf:1: the lines end in CR alone; convert that to LF; file ignored"},
		{"t.pcf", "<html>\nNot found\n", `t.pcf: no line starts a section, as "EVENT_TYPE" would; file ignored`},
		{"t.row", "alpha\nbeta\n", `t.row: no line starts a section, as "LEVEL THREAD SIZE 4" would; file ignored`},
		{"t.pcf.gz", cut[:len(cut)-4], "t.pcf.gz:2: the compressed stream is cut short"},
	} {
		wantLines(t, mustOpen(t, header+aState, c.name, c.text).Warnings, c.warning)
	}
}

func TestEmptyCompanionsAreLikeAbsentOnes(t *testing.T) {
	tr := mustOpen(t, header+aState, "t.pcf", "", "t.row", "\ufeff\r\n")
	wantLines(t, append(tr.Warnings, tr.Name(trace.Thread, 0), tr.Labels.States[1]), "THREAD 1.1.1", "")
}
