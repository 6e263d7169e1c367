package cli

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/view"
)

func TestInfo(t *testing.T) {
	facts := jsonOutput[map[string]any](t, "info", tiny)
	for key, want := range map[string]any{
		"duration_ns": 100., "applications": 1., "tasks": 1., "threads": 2., "nodes": 1., "cpus": 2.,
		"states": 5., "events": 6., "messages": 1., "warnings": []any{},
	} {
		if !reflect.DeepEqual(facts[key], want) {
			t.Errorf("%s is %v, want %v", key, facts[key], want)
		}
	}
	if got := csvOutput(t, "info", tiny)[1]; !slices.Equal(got, []string{"100", "1", "1", "2", "1", "2", "5", "6", "1", "0", "0", "0"}) {
		t.Errorf("the CSV is %q", got)
	}
	mentions(t, output(t, "info", tiny), "Duration      100 ns\n", "60000019  Function\n")
}

func TestMissingLabelsAreExplained(t *testing.T) {
	inFolder(t, "missing.prv", read(t, tiny), "empty.prv", read(t, tiny), "empty.pcf", "")
	for _, fault := range []string{"missing", "empty"} {
		r := call("table", fault+".prv", "state-profile")
		mentions(t, r.stderr, fault+".prv: its .pcf is "+fault)
		if r.status != success || strings.Count(r.stderr, "warning") != 1 {
			t.Errorf("%s: status %d, and %s", fault, r.status, r.stderr)
		}
	}
}

func TestTimesOfATraceInMicrosecondsAreWrittenInNanoseconds(t *testing.T) {
	inFolder(t, "old.pcf", someLabels, "old.prv", "#Paraver (01/02/2020 at 10:00):100:0:1:1(1:0)\n1:0:1:1:1:0:100:1\n")
	if got := jsonOutput[map[string]any](t, "info", "old.prv")["duration_ns"]; got != 100_000. {
		t.Errorf("the duration is %v", got)
	}
	if got := csvOutput(t, "table", "old.prv", "states", "--from", "0.02ms")[1][1:3]; !slices.Equal(got, []string{"20000", "80000"}) {
		t.Errorf("the interval is %q", got)
	}
}

func TestDamagedLinesAreNamedAndSkipped(t *testing.T) {
	inFolder(t, "run.prv", read(t, tiny)+"1:1:1:1:1:95:92:1\n")
	for _, args := range [][]string{{"info", "run.prv"}, {"views", "run.prv"}, {"table", "run.prv", "states"}, {"image", "run.prv", "states", "-o", "a.svg"}} {
		r := call(args...)
		if r.status != success {
			t.Errorf("%q: status %d", args, r.status)
		}
		mentions(t, r.stderr, "warning: run.prv:12: ", "ends before it begins")
	}
	var facts struct {
		States   int
		Warnings []string
	}
	if err := json.Unmarshal([]byte(output(t, "info", "run.prv", "--json")), &facts); err != nil || facts.States != 5 || len(facts.Warnings) == 0 {
		t.Errorf("got %+v, %v", facts, err)
	}
}

func TestViews(t *testing.T) {
	names := func(args ...string) (names []string) {
		for _, o := range jsonOutput[[]view.Offer](t, args...) {
			names = append(names, o.Name)
		}
		return names
	}
	all, suiting := names("views"), names("views", tiny)
	for name, suits := range map[string]bool{"states": true, "state-profile": true, "user-functions": true, "mpi-calls": false, "ipc": false} {
		if !slices.Contains(all, name) || slices.Contains(suiting, name) != suits {
			t.Errorf("%s: all views are %q, and those that suit %q", name, all, suiting)
		}
	}
	if records := csvOutput(t, "views"); len(records) != 1+len(all) {
		t.Errorf("the CSV has %d lines for %d views", len(records), len(all))
	}
	for _, name := range suiting {
		if records := csvOutput(t, "table", tiny, name); len(records) < 2 {
			t.Errorf("%s is offered but gives %q", name, records)
		}
	}
}
