package chrome_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/parser/internal/chrome"
	"github.com/prvlens/prvlens/trace"
)

var seeds = []string{
	`{"distributedInfo":{"rank":1,"world_size":2,"pg_config":[{"pg_name":"0","pg_size":2,"ranks":[0,1]}]},"traceEvents":[
{"ph":"X","cat":"user_annotation","name":"ProfilerStep#1","pid":5,"tid":5,"ts":1,"dur":90},
{"ph":"X","cat":"python_function","name":"__enter__","pid":5,"tid":5,"ts":2,"dur":2},
{"ph":"X","cat":"cpu_op","name":"nccl:all_reduce","pid":5,"tid":5,"ts":3,"dur":9.5,"args":{"Input Dims":[[1]]}},
{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":5,"tid":5,"ts":4,"dur":2,"args":{"correlation":1}},
{"ph":"X","cat":"kernel","name":"ncclKernel","pid":0,"tid":7,"ts":8,"dur":3,"args":{"correlation":1,"grid":[1,2,3],"Collective name":"send","Process Group Ranks":"[0, 1]"}},
{"ph":"X","cat":"gpu_memcpy","name":"Memcpy HtoD","pid":0,"tid":"stream 7","ts":9,"dur":1e1,"args":{"bytes":8,"device":0}},
{"ph":"X","cat":"user_annotation","name":"gloo:barrier","pid":5,"tid":6,"ts":20,"dur":5},
{"ph":"i","name":"[memory]","pid":5,"tid":5,"ts":5,"args":{"Bytes":4}}
],"baseTimeNanoseconds":1700000000000000000}`,
	`[{"ph":"B","name":"a\u00e9","ts":0,"args":{"l":[{"ph":"X","ts":1},{"ph":"X","ts":2}],"s":"},{\"ph\":\"i\",\"ts\":3}]"}},
{"ph":"E","ts":"4"}{"ph":"b","id":1,"ts":1}
{"ph":"e","id":1,"ts":9},{"ph":"s","id":2,"ts":1},{"ph":"f","id":2,"tid":3,"ts":5},
{"ph":"C","name":"c","ts":2,"args":{"x":0.5,"y":NaN}},{"ph":"M","name":"thread_name","args":{"name":"t"}},`,
	`{"traceEvents":[{"ph":"X","ts":1,"dur":2},
{"ph":"X","name":"a"b","args":{"l":[{},{}]}},null,
{"ph":"i","ts":3},{"ph":"i"}],"files":[{"a":1},{"ph":"i","ts":9}]} more`,
	"{\"ph\":\"X\",\"ts\":1,\"dur\":2}\n{\"ph\":\"X\",\"ts\":2,\"du",
}

// FuzzJSON checks that any file gives an error that names it, or a trace whose slices
// all end. The result must not depend on where the file is cut into chunks.
func FuzzJSON(f *testing.F) {
	for _, seed := range seeds {
		for size := range uint8(100) {
			f.Add([]byte(seed), size)
		}
	}
	f.Fuzz(func(t *testing.T, content []byte, size uint8) {
		whole := describe(t, content)
		chrome.SetChunkSize(t, 1+int(size)+len(content)/100)
		// One core parses each chunk in its turn, and more parse ahead.
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1 + int(size%2)))
		if chunked := describe(t, content); chunked != whole {
			t.Fatalf("in chunks:\n%s\nas a whole:\n%s", chunked, whole)
		}
	})
}

// describe returns all that opening a file gives.
func describe(t *testing.T, content []byte) string {
	tr, err := parser.OpenFS(t.Context(), fstest.MapFS{"t.json": {Data: content}}, "t.json", parser.Options{})
	if err != nil {
		if !strings.HasPrefix(err.Error(), "t.json") {
			t.Fatalf("the error %q does not name the file", err)
		}
		return err.Error()
	}
	for _, eventType := range tr.Labels.Types {
		for _, label := range eventType.Values {
			if !utf8.ValidString(label) || strings.Contains(label, "\n") {
				t.Fatalf("got the label %q", label)
			}
		}
	}
	var all strings.Builder
	fmt.Fprintln(&all, tr.Warnings, tr.Names, tr.Counts, tr.Communicators)
	for thread := range tr.Count(trace.Thread) {
		describeRow(t, &all, tr, thread)
	}
	return all.String()
}

func describeRow(t *testing.T, all *strings.Builder, tr *trace.Trace, thread int) {
	nestings := producer.Nestings(&tr.Info)
	nesting := func(eventType uint32) trace.Nesting { return nestings[eventType] }
	for edge, err := range tr.Slices(t.Context(), thread, tr.Select(func(uint32) bool { return true }), nesting) {
		if err != nil {
			t.Fatal(err)
		}
		isSound := edge.Kind != trace.Abandon && edge.Kind != trace.StrayExit && edge.Time >= 0 && edge.Time <= tr.End
		if !isSound && producer.IsFromProfiler(&tr.Objects) {
			t.Fatalf("got the edge %+v in a trace that ends at %d", edge, tr.End)
		}
		fmt.Fprintln(all, thread, edge.Time, edge.Kind, tr.Labels.Types[edge.Type].Values[edge.Value], edge.Arguments)
		for _, e := range edge.Arguments {
			if e.Type == extrae.Arguments {
				all.WriteString(validObject(t, tr, e.Value))
			}
		}
	}
}

func validObject(t *testing.T, tr *trace.Trace, number int64) string {
	object, err := tr.Text(number)
	if err != nil || !json.Valid([]byte(object)) {
		t.Fatalf("got the arguments %q and the error %v", object, err)
	}
	return object
}
