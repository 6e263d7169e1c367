package view_test

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
)

const header = "#Paraver (01/02/2020 at 10:00):1000_ns:1(2):1:2(1:1,1:1)\n"

// everything returns a trace with the event types of every runtime, as Extrae numbers them.
func everything(t *testing.T) string {
	text := header + "1:1:1:1:1:0:400:1\n1:1:1:1:1:400:500:4\n1:2:1:2:1:0:1000:1\n3:1:1:1:1:400:410:2:1:2:1:420:450:64:0\n"
	for _, eventType := range []int{
		8000000, 40000004, 40000011, 40000040, 40000041, 42000050, 42000059, 46000002, 50000002, 50100001, 60000001, 60000006,
		60000018, 60000019, 60000020, 60000023, 61000000, 63000000, 63000006, 70000001, 80000001, 30000000, 90000001,
		42100001, 42100002, 45100001,
	} {
		text += fmt.Sprintf("2:1:1:1:1:100:%d:3\n2:1:1:1:1:300:%[1]d:0\n", eventType)
	}
	text += "2:1:1:1:1:400:50000001:1\n2:1:1:1:1:410:50000001:0\n2:2:1:2:1:350:50000001:2\n2:2:1:2:1:450:50000001:0\n" // a late sender
	return write(t, "everything.prv", text)
}

func names(offers []view.Offer) (names []string) {
	for _, o := range offers {
		names = append(names, o.Name)
	}
	return names
}

// showsSomething reports whether a view has a value other than 0.
func showsSomething(t *testing.T, s *engine.Snapshot, v view.View) bool {
	if v.Kind == view.Timeline {
		return len(must(s.Exact(t.Context(), &v.View, image.Pt(50, 50))).Legend.Values) > 0
	}
	table := must(s.Table(t.Context(), &v))
	return v.Kind == view.Totals && len(table.Rows) > 0 || slices.ContainsFunc(table.Planes[0].Cells, func(c analyzer.Cell) bool {
		return c.Value != 0 && (table.Partners || table.Columns[c.Column].Low != 0)
	})
}

func TestEveryBuiltinShowsSomethingOfATraceThatSuitsIt(t *testing.T) {
	hosts, capture := load(t, everything(t)), load(t, tracetest.Capture(t, 2))
	for _, o := range view.Builtins() {
		s := hosts
		if o.Category == "GPU" || slices.Contains([]string{"allocated-memory", "slices", "slice-profile"}, o.Name) {
			s = capture
		}
		offered := names(view.Offers(s.Info))
		v, warnings, err := o.View(s.Info)
		switch {
		case err != nil || len(warnings) > 0:
			t.Errorf("%s: %v, %q", o.Name, err, warnings)
		case !slices.Contains(offered, o.Name):
			t.Errorf("%s is not offered", o.Name)
		case v.Name != o.Title || o.Description == "" || o.IsTable != (v.Kind != view.Timeline) || v.Hidden:
			t.Errorf("the offer %+v gives %+v", o, v)
		case !showsSomething(t, s, v):
			t.Errorf("%s is empty", o.Name)
		}
	}
	if all := names(view.Builtins()); len(slices.Compact(slices.Sorted(slices.Values(all)))) != len(all) {
		t.Errorf("a name is used twice in %q", all)
	}
}

func TestEveryOfferOfARecordedTraceWorks(t *testing.T) {
	for _, path := range []string{engine.DemoPath, tracetest.Path("testdata/traces/hybrid.prv.gz")} {
		s := load(t, path)
		for _, o := range view.Offers(s.Info) {
			v, warnings, err := o.View(s.Info)
			if err != nil || len(warnings) > 0 {
				t.Errorf("%s of %s: %v, %q", o.Name, path, err, warnings)
			} else if !showsSomething(t, s, v) && o.Category != "Events" {
				t.Errorf("%s of %s is empty", o.Name, path)
			}
		}
	}
}

func TestDefaultsSuitTheTrace(t *testing.T) {
	for path, want := range map[string]string{
		engine.DemoPath: "useful-duration mpi-calls mpi-profile useful-histogram",
		tiny:            "useful-duration states user-functions state-profile useful-histogram",

		tracetest.Path("testdata/traces/hybrid.prv.gz"):        "useful-duration mpi-calls omp-functions mpi-profile useful-histogram",
		write(t, "events.prv", header+"2:1:1:1:1:5:7:1:8:1\n"): "event(7) event(8)",
	} {
		if got := strings.Join(names(view.Defaults(load(t, path).Info)), " "); got != want {
			t.Errorf("%s opens with %s, want %s", path, got, want)
		}
	}
}

func TestFirstViewsFollowRoles(t *testing.T) {
	info := *loadCase(t, "hashed-values").Info
	info.Counts.States = 1
	info.Labels.Roles = map[uint32]trace.Role{9: trace.RoleTask}
	var names []string
	for _, o := range view.Defaults(&info) {
		names = append(names, o.Name)
	}
	if got, want := strings.Join(names, " "), "tasks threads-in-tasks task-profile task-granularity"; got != want {
		t.Errorf("the first views are %s, want %s", got, want)
	}
}
