package trace_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// openEvents opens a trace of one thread. Each line is "TIME:TYPE:VALUE...".
func openEvents(t *testing.T, lines ...string) *trace.Trace {
	t.Helper()
	text := "#Paraver (01/01/2026 at 00:00):100:0:1:1(1:1)\n2:0:1:1:1:" + strings.Join(lines, "\n2:0:1:1:1:") + "\n"
	tr, err := parser.OpenFS(t.Context(), fstest.MapFS{"t.prv": {Data: []byte(text)}}, "t.prv", parser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tr.Close() })
	return tr
}

func nestingOf(eventType uint32) trace.Nesting {
	return map[uint32]trace.Nesting{1: trace.Nested, 2: trace.Nested, 3: trace.Replacing, 4: trace.Instant}[eventType]
}

func TestSlices(t *testing.T) {
	kinds := map[trace.EdgeKind]string{trace.Enter: "enter", trace.Leave: "leave", trace.Abandon: "abandon", trace.StrayExit: "stray", trace.Mark: "mark"}
	for name, c := range map[string]struct{ lines, want string }{
		"nested":             {"1:1:7 2:1:8 3:1:0 4:1:0", "enter 7 at 1, enter 8 at 2, leave 8 at 3, leave 7 at 4"},
		"replacing":          {"0:3:0 1:3:7 2:3:8 3:3:0", "enter 7 at 1, leave 7 at 2, enter 8 at 2, leave 8 at 3"},
		"a missing exit":     {"1:1:7 2:2:8 3:1:0 4:1:9", "enter 7 at 1, enter 8 at 2, abandon 8 at 3, leave 7 at 3, enter 9 at 4, abandon 9 at 100"},
		"a missing entry":    {"1:1:0 2:4:5", "stray 0 at 1, mark 5 at 2"},
		"exits in any order": {"1:1:7 2:2:8 3:1:0:2:0", "enter 7 at 1, enter 8 at 2, leave 8 at 3, leave 7 at 3"},
	} {
		tr := openEvents(t, strings.Fields(c.lines)...)
		var edges []string
		for edge, err := range tr.Slices(t.Context(), 0, tr.Select(anyType), nestingOf) {
			if err != nil {
				t.Fatal(err)
			}
			edges = append(edges, fmt.Sprintf("%s %d at %d", kinds[edge.Kind], edge.Value, edge.Time))
		}
		if got := strings.Join(edges, ", "); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestArgumentsOfEntriesAtOneTime(t *testing.T) {
	tr := openEvents(t, "5:9:1", "5:3:7:9:2", "5:9:3", "5:3:8:9:4")
	arguments := map[int64][]int64{}
	for edge := range tr.Slices(t.Context(), 0, tr.Select(anyType), nestingOf) {
		for _, e := range edge.Arguments {
			if edge.Kind == trace.Enter && e.Type == 9 {
				arguments[edge.Value] = append(arguments[edge.Value], e.Value)
			}
		}
	}
	if got, want := fmt.Sprint(arguments), "map[7:[1 2 3] 8:[4]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSlicesOfAnyDepth(t *testing.T) {
	const depth = 50_000
	tr := openEvents(t, strings.Fields(strings.Repeat("1:1:7:3:1:3:0 ", depth))...)
	deepest := 0
	for edge := range tr.Slices(t.Context(), 0, tr.Select(anyType), nestingOf) {
		deepest = max(deepest, edge.Depth)
	}
	if deepest != depth {
		t.Errorf("the deepest edge is at %d, want %d", deepest, depth)
	}
}

func TestDerivedEventsMergeWithTheTracesOwn(t *testing.T) {
	tr := openEvents(t, "1:1:11", "5:1:12", "9:1:13")
	builder := store.NewBuilder(new(store.Memory), 1, 16)
	w := builder.NewWriter()
	w.Events(0, 0, 3, []int64{8, 21})
	w.Events(0, 0, 5, []int64{8, 22})
	w.Stage()
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	derived, err := builder.Snapshot()
	if err != nil {
		t.Fatal(err)
	}
	tr = tr.With(tr.Info, derived)

	var values []int64
	for _, e := range drain(t, tr.Events(t.Context(), 0, 0, tr.Select(anyType)), eventTime) {
		values = append(values, e.Value)
	}
	if got, want := fmt.Sprint(values), "[11 21 12 22 13]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
