package parser_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// header has two nodes of two CPUs. Task 1 has two threads on the first node
// and task 2 has one on the second.
const header = "#Paraver (01/02/2020 at 10:00):1000_ns:2(2,2):1:2(2:1,1:2)\n"

const aState = "1:1:1:1:1:0:10:1\n"

// openText opens t.prv. More files follow as a name and a text each. Unless one
// is a .pcf, there is an empty one, which spares the warning of its absence.
func openText(t testing.TB, text string, more ...string) (*trace.Trace, error) {
	files := fstest.MapFS{"t.prv": {Data: []byte(text)}}
	if !slices.ContainsFunc(more, func(name string) bool { return strings.HasPrefix(name, "t.pcf") }) {
		files["t.pcf"] = new(fstest.MapFile)
	}
	for file := range slices.Chunk(more, 2) {
		files[file[0]] = &fstest.MapFile{Data: []byte(file[1])}
	}
	return parser.OpenFS(t.Context(), files, "t.prv", parser.Options{})
}

func mustOpen(t testing.TB, text string, more ...string) *trace.Trace {
	t.Helper()
	tr, err := openText(t, text, more...)
	check(t, err)
	return tr
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got the error %v, want one with %q", err, part)
	}
}

func wantLines(t testing.TB, got []string, want ...string) {
	t.Helper()
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			t.Fatalf("got %d lines, want %d; from line %d on,\ngot  %q\nwant %q",
				len(got), len(want), i+1, got[i:min(len(got), i+3)], want[i:min(len(want), i+3)])
		}
	}
}

// readRecords writes a trace's records in the syntax of the file, one pair to a
// line. Thread by thread, it gives states, events and the messages sent.
func readRecords(t testing.TB, tr *trace.Trace) (lines []string, err error) {
	object := func(cpu uint32, thread int32) string {
		return fmt.Sprint(cpu, ":", strings.ReplaceAll(tr.ID(trace.Thread, int(thread)), ".", ":"))
	}
	all := tr.Select(func(uint32) bool { return true })
	for thread := range tr.Count(trace.Thread) {
		statesErr := each(tr.States(t.Context(), thread, 0), func(s trace.State) {
			lines = append(lines, fmt.Sprintf("1:%s:%d:%d:%d", object(s.CPU, int32(thread)), s.Begin, s.End, s.Value))
		})
		eventsErr := each(tr.Events(t.Context(), thread, 0, all), func(e trace.Event) {
			lines = append(lines, fmt.Sprintf("2:%s:%d:%d:%d", object(e.CPU, int32(thread)), e.Time, e.Type, e.Value))
		})
		messagesErr := each(tr.Points(t.Context(), thread, 0, trace.LogicalSend), func(p trace.Point) {
			m := p.Message
			lines = append(lines, fmt.Sprintf("3:%s:%d:%d:%s:%d:%d:%d:%d", object(m.FromCPU, m.From), m.LogicalSend, m.PhysicalSend,
				object(m.ToCPU, m.To), m.LogicalRecv, m.PhysicalRecv, m.Size, m.Tag))
		})
		err = cmp.Or(err, statesErr, eventsErr, messagesErr)
	}
	return lines, err
}

func each[R any](c *trace.Cursor[R], visit func(R)) error {
	for batch := c.Next(); batch != nil; batch = c.Next() {
		for _, r := range batch {
			visit(r)
		}
	}
	return c.Err()
}

func records(t testing.TB, tr *trace.Trace) []string {
	t.Helper()
	lines, err := readRecords(t, tr)
	check(t, err)
	return lines
}

func gzipped(t testing.TB, text string) string {
	var b bytes.Buffer
	w, err := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	check(t, err)
	writeAll(t, w, text)
	return b.String()
}

func zstded(t testing.TB, text string) string {
	var b bytes.Buffer
	w, err := zstd.NewWriter(&b, zstd.WithEncoderLevel(zstd.SpeedFastest))
	check(t, err)
	writeAll(t, w, text)
	return b.String()
}

func writeAll(t testing.TB, w io.WriteCloser, text string) {
	t.Helper()
	_, err := io.WriteString(w, text)
	check(t, cmp.Or(err, w.Close()))
}
