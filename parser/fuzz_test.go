package parser_test

import (
	"cmp"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

var longDuration = regexp.MustCompile(`\d+_`)

var largeCount = regexp.MustCompile(`\d{5,}`)

// FuzzOpen checks that any files give an error or a trace that has what it
// counts, and whose records, written out again, are sound and read the same.
func FuzzOpen(f *testing.F) {
	for seed := range uint64(3) {
		first, body, _ := strings.Cut(tracetest.Random(seed).String(), "\n")
		f.Add(longDuration.ReplaceAllString(first, "1000_"), body, "")
	}
	f.Add(header, "c:1:1:2:1:2\n1:9:1:1:1:5:-1:1\r\n2:1:1:1:2:5:7:-3:8\n#\n3:1:1:1:1:5:6:3:1:2:1:2:1:-1:0", "LEVEL THREAD SIZE 2\na\n")
	f.Add("#Paraver ():1:0:2:1(1:0),0:1(2:0),1", "2:0:2:1:2:1:1:18446744073709551615\n", "EVENT_TYPE\n0 1 a\nVALUES\n1 b\nPRECISION 1\nSTATES_COLOR\n1 {1,2,3}")
	f.Fuzz(func(t *testing.T, first, body, companion string) {
		first = strings.TrimSpace(first)
		if largeCount.MatchString(strings.Join(strings.Fields(first), "")) || !strings.HasPrefix(first, "#") || strings.Contains(first, "\n") {
			t.Skip("want one header line, of a trace that is quick to walk")
		}
		tr, err := openText(t, first+"\n"+body, "t.pcf", companion, "t.row", companion)
		if err != nil {
			return
		}
		lines := countedRecords(t, tr)
		again := mustOpen(t, first+"\n"+strings.Join(lines, "\n")+"\n")
		wantLines(t, records(t, again), lines...)
	})
}

func countedRecords(t *testing.T, tr *trace.Trace) []string {
	lines := records(t, tr)
	if c := tr.Counts; c.States+c.Events+c.Messages != int64(len(lines)) {
		t.Fatalf("counted %v, but read %d records", c, len(lines))
	}
	return lines
}

func testFile(t testing.TB, name string) []byte {
	data, err := os.ReadFile(tracetest.Path("testdata/" + name))
	check(t, err)
	return data
}

// FuzzPRV is like FuzzOpen for a whole file, which may be compressed.
func FuzzPRV(f *testing.F) {
	tiny := string(testFile(f, "conformance/traces/tiny.prv"))
	for _, seed := range []string{tiny, "\ufeff" + tiny, gzipped(f, tiny), zstded(f, tiny)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		tr, err := openText(t, string(data))
		if err != nil && !strings.HasPrefix(err.Error(), "t.prv") {
			t.Fatalf("the error %q does not name the file", err)
		}
		if err == nil && tr.Count(trace.Thread) < 1000 {
			countedRecords(t, tr)
		}
	})
}

// checkLabel checks that a label can be shown, and written back as one line.
func checkLabel(t *testing.T, label string) {
	if !utf8.ValidString(label) || strings.Contains(label, "\n") {
		t.Fatalf("got the label %q", label)
	}
}

func checkLabels(t *testing.T, tr *trace.Trace) {
	for _, label := range tr.Labels.States {
		checkLabel(t, label)
	}
	for _, eventType := range tr.Labels.Types {
		checkLabel(t, eventType.Label)
		for _, label := range eventType.Values {
			checkLabel(t, label)
		}
	}
	for level := range trace.Level(trace.NumLevels) {
		for row := range tr.Count(level) {
			checkLabel(t, tr.Name(level, row))
		}
	}
}

// fuzzCompanion checks that no such file keeps a trace from opening, or floods it with warnings.
func fuzzCompanion(f *testing.F, suffix string) {
	for _, name := range []string{"conformance/traces/tiny", "conformance/traces/mixed", "traces/late-sender"} {
		f.Add(testFile(f, name+suffix))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		tr := mustOpen(t, header+aState, "t"+suffix, string(data))
		checkLabels(t, tr)
		if len(tr.Warnings) > 15 {
			t.Fatalf("got the warnings %q", tr.Warnings)
		}
	})
}

func FuzzPCF(f *testing.F) { fuzzCompanion(f, ".pcf") }
func FuzzRow(f *testing.F) { fuzzCompanion(f, ".row") }

// FuzzOTF2 checks that any archive gives an error that names a file, or a trace
// that has what it counts, on objects that exist.
func FuzzOTF2(f *testing.F) {
	const recorded = "otf2/late-sender/eztrace_log"
	f.Add(testFile(f, recorded+".otf2"), testFile(f, recorded+".def"), testFile(f, recorded+"/0.def"), testFile(f, recorded+"/0.evt"), testFile(f, recorded+"/536870911.evt"))
	for _, a := range []*archive{ringArchive(2, 2), teamArchive(), metricArchive(), requestArchive(), communicatorArchive()} {
		a.defineLocally(0, 5, byte(3), 1, byte(1), 0, 0)
		a.defineLocally(0, 6, fixed(0), 1, fixed(0))
		a.defineLocally(0, 6, fixed(9), 2, fixed(0))
		files := a.fileSystem()
		other := cmp.Or(files["t/1.evt"], files["t/4294967296.evt"])
		f.Add(files["t.otf2"].Data, files["t.def"].Data, files["t/0.def"].Data, files["t/0.evt"].Data, other.Data)
	}
	f.Fuzz(func(t *testing.T, anchor, global, local, events, others []byte) {
		files := fstest.MapFS{"t.otf2": {Data: anchor}, "t.def": {Data: global}, "t/0.def": {Data: local}, "t/0.evt": {Data: events}}
		for _, id := range []string{"1", "2", "4294967296", "8589934592", "536870911", "1073741822", "1610612733"} {
			files["t/"+id+".evt"] = &fstest.MapFile{Data: others}
		}
		tr, err := parser.OpenFS(t.Context(), files, "t.otf2", parser.Options{})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "t.") && !strings.HasPrefix(err.Error(), "t/") {
				t.Fatalf("the error %q names no file", err)
			}
			return
		}
		checkLabels(t, tr)
		countedRecords(t, tr)
		waited(t, tr)
	})
}
