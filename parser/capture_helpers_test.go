package parser_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// folderOf returns a file system with the folder run. Its files follow as a name and a text each.
func folderOf(files ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for file := range slices.Chunk(files, 2) {
		fsys["run/"+file[0]] = &fstest.MapFile{Data: []byte(file[1])}
	}
	return fsys
}

func openRanks(t testing.TB, files ...string) (*trace.Trace, error) {
	return parser.OpenFS(t.Context(), folderOf(files...), "run", parser.Options{})
}

func mustOpenRanks(t testing.TB, files ...string) *trace.Trace {
	t.Helper()
	tr, err := openRanks(t, files...)
	check(t, err)
	return tr
}

func openNamed(t testing.TB, name, content string) (*trace.Trace, error) {
	return parser.OpenFS(t.Context(), fstest.MapFS{name: {Data: []byte(content)}}, name, parser.Options{})
}

func mustOpenJSON(t testing.TB, content string) *trace.Trace {
	t.Helper()
	tr, err := openNamed(t, "t.json", content)
	check(t, err)
	return tr
}

// eventList returns a list with an event on each line, from the second.
func eventList(events ...string) string { return "[\n" + strings.Join(events, ",\n") + "\n]" }

// kinetoFile returns the file of one of four ranks.
func kinetoFile(rank int, events ...string) string {
	return fmt.Sprintf(`{"distributedInfo": {"rank": %d, "world_size": 4}, "traceEvents": %s}`, rank, eventList(events...))
}

// onHost returns a slice of the main thread. Times are in microseconds.
func onHost(category, name string, ts, dur any, args string) string {
	return fmt.Sprintf(`{"ph": "X", "cat": %q, "name": %q, "pid": 10, "tid": 10, "ts": %v, "dur": %v, "args": {%s}}`, category, name, ts, dur, args)
}

// onStream returns a slice of stream 7 of device 1.
func onStream(category, name string, ts, dur any, args string) string {
	return fmt.Sprintf(`{"ph": "X", "cat": %q, "name": %q, "pid": 1, "tid": 7, "ts": %v, "dur": %v, "args": {%s}}`, category, name, ts, dur, args)
}

// outline lists the slices and instants of a row as they begin, in microseconds, and indented by their depth.
func outline(t *testing.T, tr *trace.Trace, thread int) []string {
	t.Helper()
	nesting := func(eventType uint32) trace.Nesting {
		if eventType == extrae.Instant {
			return trace.Instant
		}
		return producer.Lookup(&tr.Labels, eventType).Nesting
	}
	var lines []string
	var open []int
	for edge, err := range tr.Slices(t.Context(), thread, tr.Select(func(eventType uint32) bool { return eventType != extrae.Step }), nesting) {
		check(t, err)
		time := fmt.Sprint(float64(edge.Time) / 1000)
		label := strings.Repeat(" ", edge.Depth) + tr.Labels.Types[edge.Type].Values[edge.Value]
		switch edge.Kind {
		case trace.Enter:
			open = append(open, len(lines))
			lines = append(lines, label+" "+time)
		case trace.Leave:
			lines[open[len(open)-1]] += "-" + time
			open = open[:len(open)-1]
		case trace.Mark:
			lines = append(lines, label+" at "+time)
		default:
			t.Fatalf("%s at %s has no entry or no exit", label, time)
		}
	}
	return lines
}

// argumentsOf returns the JSON objects of a row's slices.
func argumentsOf(t *testing.T, tr *trace.Trace, thread int) (objects []string) {
	t.Helper()
	selection := tr.Select(func(eventType uint32) bool { return eventType == extrae.Arguments })
	check(t, each(tr.Events(t.Context(), thread, 0, selection), func(e trace.Event) {
		object, err := tr.Text(e.Value)
		check(t, err)
		objects = append(objects, object)
	}))
	return objects
}
