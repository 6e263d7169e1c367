package parser_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

func plainSlice(name string, ts, dur any) string { return onHost("", name, ts, dur, "") }

func edge(phase, name string, ts int, more string) string {
	return fmt.Sprintf(`{"ph": %q, "name": %q, "pid": 10, "tid": 10, "ts": %d%s}`, phase, name, ts, more)
}

func TestJSONTimesAreExact(t *testing.T) {
	const first = "1700000000000000"
	for ts, want := range map[string]int64{
		first + ".001": 1, `"1700000000000002"`: 2000, "1.700000000000000007E+15": 7, "17000000000000000100e-4": 10,
		first + ".0014999": 1, first + ".0015": 2, first + ".0025": 2, first + ".00251": 3, "1700000000000003.": 3000,
	} {
		if tr := mustOpenJSON(t, eventList(plainSlice("a", first, 0), plainSlice("b", ts, 0))); tr.End != want {
			t.Errorf("%s is %d ns after the first, want %d", ts, tr.End, want)
		}
	}
	wantLines(t, outline(t, mustOpenJSON(t, eventList(plainSlice("a", -2.5, 5))), 0), "a 0-5")
}

func TestJSONProcessesAndThreads(t *testing.T) {
	tr := mustOpenJSON(t, eventList(
		`{}`,
		`{"ph": "X", "cat": "kernel", "name": "not of a GPU", "pid": "driver", "tid": "worker:8", "ts": 1, "dur": 1}`,
		`{"ph": "X", "name": "a", "pid": "2", "tid": 3, "ts": "1", "dur": "2"}`,
		`{"ph": "X", "name": "b", "pid": 2, "tid": "3", "ts": 5, "dur": 1}`,
		`{"ph": "i", "name": "cycle", "ts": 2, "s": "g"}`,
		`{"ph": "M", "name": "process_name", "pid": 2, "args": {"name": "Browser"}}`,
		`{"ph": "M", "name": "thread_name", "pid": 2, "tid": 3, "args": {"name": "counters"}}`,
		`{"ph": "M", "name": "process_name", "pid": 7, "args": {"name": "without events"}}`,
		`{"ph": "P", "name": "sample", "pid": 8, "tid": 8, "ts": 1}`,
	))
	wantLines(t, tr.Warnings)
	wantLines(t, tr.Names[trace.Application], "Slices")
	wantLines(t, tr.Names[trace.Thread], "process 2 (Browser), thread 3 (counters)", "driver, worker:8", "process, thread")
	wantLines(t, outline(t, tr, 0), "a 0-2", "b 4-5")
	wantLines(t, statesOf(t, tr, 0), "0-2000 Running", "4000-5000 Running")
	wantLines(t, outline(t, tr, 2), "cycle at 1")
}

func TestJSONBeginsAndEnds(t *testing.T) {
	tr := mustOpenJSON(t, eventList(
		edge("E", "", 9, `, "args": {"result": 1}`), edge("B", "inner", 2, ""),
		edge("B", "outer", 0, ""), edge("E", "unknown", 1, ""), edge("E", "outer", 10, ""),
		edge("B", "closed by any name", 11, ""), edge("E", "end", 12, ""),
		edge("B", "open", 13, ""), plainSlice("last", 14, 6),
	))
	wantLines(t, outline(t, tr, 0), "outer 0-10", " inner 2-9", "closed by any name 11-12", "open 13-20", " last 14-20")
	wantLines(t, argumentsOf(t, tr, 0), `{"result":1}`)
	wantLines(t, tr.Warnings, "t.json: slices that have no end last until the file's last event: 1", "t.json: ends of slices that have no begin are left out: 1")
}

func TestJSONSlicesThatCrossKeepTheirTimes(t *testing.T) {
	tr := mustOpenJSON(t, eventList(
		plainSlice("a", 0, 10), plainSlice("b", 5, 10),
		edge("b", "load", 20, `, "id": "0x1"`), edge("b", "load", 21, `, "id2": {"local": "0x2"}`),
		edge("e", "load", 22, `, "id": "0x1"`), edge("e", "load", 23, `, "id2": {"local": "0x2"}`),
	))
	wantLines(t, tr.Names[trace.Thread], "process 10, thread 10", "process 10, thread 10, lane 2", "process 10, thread 10, lane 3")
	wantLines(t, outline(t, tr, 0), "a 0-10")
	wantLines(t, outline(t, tr, 1), "b 5-15", "load 20-22")
	wantLines(t, outline(t, tr, 2), "load 21-23")
}

func TestJSONLanesAreLimited(t *testing.T) {
	var stairs []string
	for i := range 300 {
		stairs = append(stairs, plainSlice("a", i, 1000))
	}
	tr := mustOpenJSON(t, eventList(stairs...))
	wantLines(t, tr.Warnings, "t.json: slices that cross those of all 256 lanes of their row are left out: 44")
}

func TestJSONFlowsAndCounters(t *testing.T) {
	point := `{"ph": %q, "cat": "data", "id": 1, "pid": 10, "tid": %d, "ts": %d}`
	tr := mustOpenJSON(t, eventList(
		fmt.Sprintf(point, "f", 10, 3), fmt.Sprintf(point, "t", 11, 2), fmt.Sprintf(point, "s", 10, 0),
		fmt.Sprintf(point, "s", 11, 5), fmt.Sprintf(point, "t", 10, 6),
		edge("C", "queue", 1, `, "args": {"value": 3, "load": 0.25, "unit": "jobs"}`),
		edge("C", "queue", 4, `, "args": {"value": "4", "load": NaN}`),
	))
	wantLines(t, messagesOf(t, tr),
		"3:0:1:1:1:0:0:0:1:1:2:2000:2000:0:55099", "3:0:1:1:2:2000:2000:0:1:1:1:3000:3000:0:55099", "3:0:1:1:2:5000:5000:0:1:1:1:6000:6000:0:55099")
	const first = extrae.FirstCaptureCounter
	wantLines(t, eventsOf(t, tr, 2, first, first+1), "1000 63200000=3", "1000 63200001=25", "4000 63200000=4")
	wantLines(t, []string{fmt.Sprint(tr.Labels.Types[first], tr.Labels.Types[first+1])}, "{queue map[] 0} {queue: load map[] 2}")
}

func TestJSONThatIsNotStrict(t *testing.T) {
	tr := mustOpenJSON(t, `[{"ph":"X","ts":0,"dur":1,"name":"caf\u00e9 \ud83d\ude00 \"q\"\n C:\dir `+"\x01\xff"+`",
		"args":{"ratio":inf,"raw":"a`+"\t"+`b","none":,"list":[1,],"fine":{"a":[-1e3,null,"},{"]},}}
		{"ph":"X","ts":2,"dur":1},`)
	wantLines(t, tr.Warnings)
	wantLines(t, outline(t, tr, 0), "café 😀 \"q\"  C:\\dir  \ufffd 0-1", "(no name) 2-3")
	wantLines(t, argumentsOf(t, tr, 0), `{"ratio":"inf","raw":"a\tb","none":"","list":"[1,]","fine":{"a":[-1e3,null,"},{"]}}`)

	tr = mustOpenJSON(t, plainSlice("a", 0, 1)+"\n"+plainSlice("b", 1, 1)+"\n")
	wantLines(t, append(tr.Warnings, outline(t, tr, 0)...), "a 0-1", "b 1-2")
}

func TestJSONDamageCostsOnlyItsEvent(t *testing.T) {
	a, b := plainSlice("a", 0, 1), plainSlice("b", 2, 1)
	object := `{"traceEvents": ` + eventList(a, b)
	for name, c := range map[string]struct{ content, warning string }{
		"quote":      {eventList(a, `{"ph": "X", "name": "say "hi"", "args": {"list": [{"a": 1}]}}`, b), `:3: found "h" in place of a comma, at byte 119; event skipped`},
		"no end":     {eventList(a, `{"ph": "X", "args": {}`, b), `:4: found "{" in place of a key in quotes`},
		"open quote": {eventList(a, `{"ph": "X", "name": "a}`, b), `:4: found "p" in place of a comma`},
		"null":       {eventList(a, "null", b), `:3: found "n" in place of an event`},
		"nesting":    {eventList(a, onHost("", "c", 1, 1, `"a":`+strings.Repeat("[", 200)+strings.Repeat("]", 200)), b), ":3: values are nested more than 128 deep"},
		"size":       {eventList(a, onHost("", strings.Repeat("c", 17<<20), 1, 1, ""), b), ":3: an event is larger than 16 MB"},
		"time":       {eventList(a, plainSlice("c", `"soon"`, 1), plainSlice("d", "1e30", 1), b), ":3: the event's ts or dur is missing, no number or out of range; events skipped for that: 2"},
		"length":     {eventList(a, plainSlice("c", 1, -1), b), ": events that end before they begin"},
		"cut":        {"[" + a + ",\n" + b + ",\n" + a[:20], ":3: the file is cut short within an event; what comes before is kept"},
		"killed":     {strings.TrimSuffix(object, "]"), ":4: the file is cut short after an event"},
		"zeros":      {"[" + a + b + "\x00\x00\x00", `:1: found "\x00" in place of an event`},
		"trailer":    {object + `, "traceName": "ra`, ":4: the file is cut short outside its list of events"},
		"base":       {object + `, "baseTimeNanoseconds": "x"}`, `:4: baseTimeNanoseconds is "\"x\"", which is no time`},
		"twice":      {object + "}\n" + object + "}", ":5: the text after the end of the trace is ignored"},
		"gzip":       {strings.TrimSuffix(gzipped(t, object+"}"), "\x00"), ":4: the compressed stream is cut short"},
	} {
		t.Run(name, func(t *testing.T) {
			tr := mustOpenJSON(t, c.content)
			if len(tr.Warnings) != 1 || !strings.HasPrefix(tr.Warnings[0], "t.json"+c.warning) {
				t.Errorf("got the warnings %.300q, want %q", tr.Warnings, c.warning)
			}
			wantLines(t, outline(t, tr, 0), "a 0-1", "b 2-3")
		})
	}
}

func TestFileThatIsCutAmongItsKernelsSaysWhatThatMeans(t *testing.T) {
	whole := kinetoFile(0, onStream("kernel", "gemm", 100, 10, ""))
	wantLines(t, mustOpenJSON(t, strings.TrimSuffix(whole, "]}")).Warnings,
		"t.json:3: the file is cut short after an event; what comes before is kept",
		"t.json: the profiler writes kernels and their launches last, so the GPU may seem more idle than it was")
	if warnings := mustOpenJSON(t, strings.TrimSuffix(whole, "}")).Warnings; len(warnings) != 1 {
		t.Errorf("a file with all its events gives %q", warnings)
	}
}

func TestLargeArgumentsAreLeftOut(t *testing.T) {
	tr := mustOpenJSON(t, eventList(onHost("", "a", 0, 1, fmt.Sprintf(`"picture":%q`, strings.Repeat("x", 2<<20)))))
	wantLines(t, argumentsOf(t, tr, 0), `{"left out":"2097165 bytes of arguments"}`)
}

func TestFilesThatAreNoCapturesAreNamed(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"my run.nsys-rep", "NVIDIA", "nsys export -t sqlite --include-json true 'my run.nsys-rep'"},
		{"t.json", `{"rocprofiler-sdk-tool": [{}]}`, "t.json: is rocprofv3's own JSON"},
		{"trace", "\n\x03\x40\x01\x02\n\x02\x40\x05", "trace: is a trace in Perfetto's protobuf format"},
		{"t.pftrace", "?", "t.pftrace: is a trace in Perfetto's protobuf format"},
		{"t.json", `{"name": "x", "nested": {"traceEvents": []}}`, "t.json: is JSON, but no trace in Chrome's format"},
		{"t.json", `[{"ph": 7.4}]`, "t.json: is a JSON list, but no trace"},
		{"t.json", "<html>", "t.json: is no trace in Chrome's format: it is not JSON"},
		{"t.json", "", "t.json: is empty"},
		{"t.json", "[" + oneOperator(0) + "]", "t.json: is a list of whole traces"},
		{"t.qdstrm", "?", "t.qdstrm: is a raw recording of Nsight Systems"},
		{"7_kernel_trace.csv", `"Kind"`, "7_kernel_trace.csv: is a profiler's table"},
		{"t.json", "version https://git-lfs.github.com/spec/v1\n", "t.json: is only the pointer of Git LFS"},
		{"t.json.gz", gzipped(t, gzipped(t, oneOperator(0))), "t.json.gz: is compressed twice"},
		{"app", "\x7fELF\x02", "app: is a program, not a trace"},
		{"t.zip", "PK\x03\x04\x14", "t.zip: is a zip archive"},
		{"t.tar.gz", gzipped(t, strings.Repeat("\x00", 257)+"ustar\x0000"), "t.tar.gz: is a tar archive"},
		{"t.prv.xz", "\xfd7zXZ\x00\x00", "t.prv.xz: is compressed with xz"},
		{"t.prv.bz2", "BZh91AY&SY", "t.prv.bz2: is compressed with bzip2"},
		{"t.json", "{\n'traceEvents': []}", `t.json:2: found "'" in place of a key in quotes`},
		{"t.json", "{\"traceEvents\": [\n{\"ph\": \"X\"", "t.json:2: the file is cut short within an event"},
		{"t.json", `{"traceEvents": []}`, "t.json: has no events with a time"},
		{"t.json", eventList(plainSlice("a", "-4e15", 1), plainSlice("a", "4e15", 1)), "t.json: its events lie more than 70 years apart"},
	} {
		_, err := openNamed(t, c.name, c.content)
		wantError(t, err, c.want)
	}
	tr, err := openNamed(t, "paraver.json", header+aState)
	check(t, err)
	wantLines(t, records(t, tr), strings.TrimSpace(aState))
}
