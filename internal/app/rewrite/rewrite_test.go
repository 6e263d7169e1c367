package rewrite_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/prvlens/prvlens/internal/app/rewrite"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

func TestMain(m *testing.M) { tracetest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *trace.Trace {
	t.Helper()
	tr, err := parser.Open(t.Context(), path, parser.Options{})
	must(t, err)
	t.Cleanup(func() { _ = tr.Close() })
	return tr
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// inFolder moves to a new folder with some files, given as name and text, and opens the first.
func inFolder(t *testing.T, files ...string) *trace.Trace {
	t.Helper()
	t.Chdir(t.TempDir())
	for pair := range slices.Chunk(files, 2) {
		must(t, os.WriteFile(pair[0], []byte(pair[1]), 0o600))
	}
	return open(t, files[0])
}

func listing(t *testing.T) string {
	t.Helper()
	names, err := filepath.Glob("*")
	must(t, err)
	return strings.Join(names, " ")
}

// records returns the record lines of a file, and checks that they are sorted.
func records(t *testing.T, path string) (lines []string) {
	t.Helper()
	last := 0
	for line := range strings.Lines(read(t, path)) {
		if '1' <= line[0] && line[0] <= '3' {
			time, _ := strconv.Atoi(strings.Split(line, ":")[5])
			if time < last {
				t.Errorf("%q comes after the time %d", line, last)
			}
			lines = append(lines, strings.TrimSpace(line))
			last = time
		}
	}
	return lines
}

const header = "#Paraver (01/02/2020 at 10:00):100_ns:1(2):1:2(1:1,1:1)"

func TestConvertSortsAndCleans(t *testing.T) {
	tr := inFolder(t, "t.prv", strings.ReplaceAll(header+`,2
c:1:7:2:2:1
i:1:9:7:1:7:2
#a note
1:1:1:1:1:60:-1:3
2:2:1:2:1:20:5:-1:6:9007199254740993
nonsense
1:1:1:1:1:0:-1:1
3:1:1:1:1:25:28:2:1:2:1:15:45:8589934592:7
1:1:1:9:1:0:5:1
`, "\n", "\r\n"))
	must(t, rewrite.Convert(t.Context(), tr, "out.prv"))
	want := header + `,2
c:1:7:2:2:1
i:1:9:7:1:7:2
#a note
1:1:1:1:1:0:60:1
2:2:1:2:1:20:5:-1:6:9007199254740993
3:1:1:1:1:25:28:2:1:2:1:15:45:8589934592:7
1:1:1:1:1:60:100:3
`
	if got := read(t, "out.prv"); got != want || listing(t) != "out.prv t.prv" {
		t.Errorf("wrote %s:\n%s\nwant\n%s", listing(t), got, want)
	}
}

func TestConvertLosesNothing(t *testing.T) {
	for _, name := range []string{"traces/late-sender.prv", "traces/hybrid.prv.gz", "conformance/traces/micro.prv", "conformance/traces/wide.prv"} {
		source := open(t, tracetest.Path("testdata/"+name))
		t.Chdir(t.TempDir())
		tr := source
		for _, path := range []string{"a.prv", "b c.prv.gz", "C.PRV.ZST", "d.prv"} {
			must(t, rewrite.Convert(t.Context(), tr, path))
			tr = open(t, path)
			got, want := tr.Info, source.Info
			for level := range trace.Level(trace.NumLevels) {
				for row := range want.Count(level) {
					if got.Name(level, row) != want.Name(level, row) {
						t.Errorf("%s as %s: %q is now %q", name, path, want.Name(level, row), got.Name(level, row))
					}
				}
			}
			// The files differ, and the names have been compared above.
			got.Path = want.Path
			got.Files = want.Files
			got.Names = want.Names
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s as %s:\n got %+v\nwant %+v", name, path, got, want)
			}
		}
		if read(t, "a.prv") != read(t, "d.prv") || read(t, "b c.prv.gz")[:2] != "\x1f\x8b" || read(t, "C.PRV.ZST")[:2] != "\x28\xb5" {
			t.Errorf("%s: the compressed files are not the plain one, compressed", name)
		}
	}
}

func TestConvertKeepsEveryLine(t *testing.T) {
	for seed := range uint64(20) {
		made := tracetest.Random(seed)
		inFolder(t, "t.prv", made.String())
		must(t, rewrite.Convert(t.Context(), made.Open(1+int(seed)*7), "out.prv"))
		want := slices.DeleteFunc(strings.Split(made.String(), "\n"), func(line string) bool { return line == "" || line[0] > '3' || line[0] == '#' })
		if got := records(t, "out.prv"); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("seed %d:\n got %q\nwant %q", seed, got, want)
		}
	}
}

const oneState = header + "\n1:1:1:1:1:0:60:1\n"

func TestInputsAreSpared(t *testing.T) {
	const pcf = "STATES\r\n1 Running\r\n"
	tr := inFolder(t, "t.prv", oneState, "t.pcf", pcf)
	must(t, os.Symlink("t.prv", "link.prv"))
	must(t, os.Symlink("t.prv", "trap.pcf"))
	for _, path := range []string{"t.prv", "link.prv", "trap.prv", "t.txt"} {
		if rewrite.Convert(t.Context(), tr, path) == nil {
			t.Errorf("%s was written", path)
		}
	}
	if (rewrite.Counters{ByInterval: true}).Write(t.Context(), tr, "t.prv.zst") == nil {
		t.Error("new labels were written over the input's")
	}
	must(t, rewrite.Convert(t.Context(), tr, "t.prv.gz"))
	if read(t, "t.prv") != oneState || read(t, "t.pcf") != pcf || listing(t) != "link.prv t.pcf t.prv t.prv.gz trap.pcf" {
		t.Errorf("an input has changed, among %s", listing(t))
	}
}

func TestLabelsOfAnEarlierOutputDoNotStay(t *testing.T) {
	tr := inFolder(t, "t.prv", oneState, "out.pcf", "STATES\n1 Stale\n")
	must(t, rewrite.Convert(t.Context(), tr, "out.prv"))
	if labels := open(t, "out.prv").Labels.States; len(labels) != 0 {
		t.Errorf("the labels are %v", labels)
	}
}

func TestFailureLeavesNoFile(t *testing.T) {
	tr := inFolder(t, "t.prv", oneState)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, path := range []string{"out.prv.gz", "out.parquet"} {
		if err := rewrite.Convert(ctx, tr, path); !errors.Is(err, context.Canceled) || listing(t) != "t.prv" {
			t.Errorf("%s: got %v and the files %s", path, err, listing(t))
		}
	}
}

func TestParquet(t *testing.T) {
	tr := inFolder(t, "t.prv", strings.Replace(header, "_ns", "_ms", 1)+`
1:1:1:1:1:10:60:1
2:2:1:2:1:20:5:2:6:9007199254740993
3:1:1:1:1:25:28:2:1:2:1:15:45:64:7
`, "t.pcf", "STATES\n1 Càlcul\nEVENT_TYPE\n0 5 Phase\nVALUES\n2 =solve\n", "t.row", "LEVEL THREAD SIZE 1\nmain\n")
	must(t, rewrite.Convert(t.Context(), tr, "t.parquet"))
	type state struct {
		Object   string `parquet:"object"`
		Begin    int64  `parquet:"begin_ns"`
		Duration int64  `parquet:"duration_ns"`
		Label    string `parquet:"label,optional"`
	}
	type event struct {
		Task      int32   `parquet:"task"`
		Type      int64   `parquet:"type"`
		TypeLabel string  `parquet:"type_label,optional"`
		Value     int64   `parquet:"value"`
		Label     *string `parquet:"label,optional"`
	}
	type message struct {
		To      string `parquet:"to_object"`
		Arrival int64  `parquet:"physical_recv_ns"`
		Size    int64  `parquet:"size"`
	}
	hasRows(t, "t.states.parquet", state{"main", 10e6, 50e6, "Càlcul"})
	hasRows(t, "t.events.parquet", event{2, 5, "Phase", 2, new("=solve")}, event{2, 6, "", 9007199254740993, nil})
	hasRows(t, "t.messages.parquet", message{"THREAD 1.2.1", 45e6, 64})
}

func hasRows[Row any](t *testing.T, path string, want ...Row) {
	t.Helper()
	if got, err := parquet.ReadFile[Row](path); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, %v\nwant %+v", path, got, err, want)
	}
}

func TestParseRanges(t *testing.T) {
	got, err := rewrite.ParseRanges(" 1 - 4, 7;9–10,")
	if want := (rewrite.Ranges{{1, 4}, {7, 7}, {9, 10}}); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, list := range []string{"4-1", "-1", "1-", "a", "1 2", "4294967296"} {
		if _, err := rewrite.ParseRanges(list); err == nil {
			t.Errorf("%q is accepted", list)
		}
	}
}
