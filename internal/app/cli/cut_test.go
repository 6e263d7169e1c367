package cli

import (
	"os"
	"strings"
	"testing"
)

func TestCutHasTheTableOfItsRange(t *testing.T) {
	inFolder(t)
	output(t, "cut", demo, "-o", "part.prv.zst", "--from", "400ms", "--to", "900ms")
	if info := jsonOutput[map[string]any](t, "info", "part.prv.zst"); info["duration_ns"] != 5e8 {
		t.Errorf("the cut lasts %v", info["duration_ns"])
	}
	got := output(t, "table", "part.prv.zst", "state-profile", "--format", "csv")
	if want := output(t, "table", demo, "state-profile", "--format", "csv", "--from", "400ms", "--to", "900ms"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestCutByNumbersAndLabels(t *testing.T) {
	inFolder(t)
	output(t, "cut", tiny, "part.prv", "--states", "waiting, 4", "--min-duration", "30ns", "--drop-types", "Function", "--min-size", "1KiB")
	want := "\n2:1:1:1:1:20:42000050:500\n1:2:1:1:2:60:100:3\n2:1:1:1:1:80:42000050:900\n"
	if got := read(t, "part.prv"); !strings.HasSuffix(got, `:0:0:100`+want) {
		t.Errorf("got\n%s", got)
	}
}

func TestConvertWritesLabelsAndTables(t *testing.T) {
	inFolder(t)
	output(t, "convert", tiny, "t.prv.gz")
	if got, want := output(t, "table", "t.prv.gz", "states"), output(t, "table", tiny, "states"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	output(t, "convert", "t.prv.gz", "-o", "t.parquet")
	mentions(t, read(t, "t.states.parquet"), "PAR1", "duration_ns")
}

func TestWrongCallsToRewrite(t *testing.T) {
	inFolder(t, "t.prv", read(t, tiny))
	for args, reason := range map[string]string{
		"convert t.prv":                   "-o FILE is missing",
		"convert t.prv -o t.txt":          "must end in .prv",
		"convert t.prv -o ./t.prv":        "would overwrite the input",
		"cut t.prv o.prv --tasks 0-1":     "tasks count from 1",
		"cut t.prv o.prv --tasks 3-1":     `--tasks: "3-1"`,
		"cut t.prv o.prv --min-size big":  "--min-size",
		"cut t.prv o.prv --states Asleep": `"Asleep" is not`,
		"cut t.prv o.prv --from 1s":       "not before the end",
	} {
		r := call(strings.Fields(args)...)
		files, _ := os.ReadDir(".")
		if r.status != wrongCall || !strings.Contains(r.stderr, reason) || len(files) != 1 {
			t.Errorf("%s: got %+v and %v, want %q", args, r, files, reason)
		}
	}
}
