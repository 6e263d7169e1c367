package diagnosis

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"testing"

	pprof "github.com/google/pprof/profile"

	"github.com/prvlens/prvlens/internal/app/diagnosis/costs"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

func profileOf(t *testing.T, a *Analysis) *profile.Profile {
	return must(costs.Of(t.Context(), a.Analysis, a.Whole()))
}

// exclusive returns a metric by call path, with times in microseconds.
func exclusive(p *profile.Profile, name string) map[string]int {
	metric := must(p.Metric(name))
	values := map[string]int{}
	for _, s := range p.Summarize(profile.Pane{Selected: []int{metric}}) {
		if p.About[metric].Unit == profile.Seconds {
			s.Exclusive *= 1e6
		}
		if s.Exclusive != 0 {
			values[p.Trees[profile.Calls].Path(s.Node)] = int(math.Round(s.Exclusive))
		}
	}
	return values
}

func TestCallPaths(t *testing.T) {
	for name, c := range map[string]struct {
		write func(*script)
		want  map[string]int
	}{
		"callers fill in below user functions": {func(s *script) {
			s.function(0, "solve", 10, 90)
			s.call(0, "Barrier", 20, 30, "70000001:3:70000002:2:70000003:1")
		}, map[string]int{"main": 20, "main/solve": 70, "main/solve/halo/MPI_Barrier": 10}},
		"callers alone place the computation between them": {func(s *script) {
			s.call(0, "Barrier", 20, 30, "70000001:3:70000002:2")
			s.call(0, "Barrier", 70, 80, "70000001:4:70000002:2")
		}, map[string]int{"main": 40, "main/.../solve": 40, "main/.../solve/halo/MPI_Barrier": 10, "main/.../solve/kernel/MPI_Barrier": 10}},
		"samples share their burst": {func(s *script) {
			s.function(0, "solve", 10, 90)
			s.event(0, 20, "30000000:3:30000001:2")
			s.event(0, 40, "30000000:4:30000001:2")
		}, map[string]int{"main": 20, "main/solve/halo": 20, "main/solve/kernel": 60}},
		"an exit without an entry changes nothing": {func(s *script) {
			s.event(0, 5, "60000019:0:50000001:0")
			s.function(0, "main", 10, 90)
		}, map[string]int{"main": 100}},
	} {
		s := newScript(1, 100)
		c.write(s)
		if got := exclusive(profileOf(t, s.analyze(t)), "time"); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestMetrics(t *testing.T) {
	p := profileOf(t, chain().analyze(t))
	for name, want := range map[string]map[string]int{
		"Late Sender": {"main/solve/MPI_Recv": 40, "main/MPI_Recv": 40},
		"bytes-sent":  {"main/MPI_Send": 16},
		"visits":      {"main/kernel": 1, "main/MPI_Send": 2, "main/solve/MPI_Recv": 1, "main/MPI_Recv": 1, "main/MPI_Finalize": 3},
	} {
		if got := exclusive(p, name); !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
	if got := exclusive(p, "critical-imbalance")["main/kernel"]; got != 27 { // 40, less the mean of 40, 0 and 0
		t.Errorf("the critical-path imbalance of kernel is %d", got)
	}
	if got := fmt.Sprint(p.Lines); len(p.Lines) != 1 || p.Lines[0].Number != 24 || p.Lines[0].Waiting != 40e-6 {
		t.Errorf("the lines are %s", got)
	}
}

func TestEachPaneAddsUpToTheSelectionOnItsLeft(t *testing.T) {
	p := profileOf(t, open(t, tracetest.Path("testdata/traces/hybrid.prv.gz")))
	b := p.FirstLook()
	mpi := must(p.Metric("mpi"))
	b.Panes[profile.Metrics] = profile.Pane{Expanded: []int{0}, Selected: []int{mpi, must(p.Metric("computation"))}}
	b.Panes[profile.System].Expanded = []int{0, 1}
	for _, b.Flat = range []bool{false, true} {
		panes := p.Browse(b)
		for axis := profile.Calls; axis <= profile.System; axis++ {
			var selected, shown float64
			for _, row := range panes[axis-1] {
				if row.Selected {
					selected += row.Value
				}
			}
			for _, row := range panes[axis] {
				shown += row.Value
			}
			near(t, fmt.Sprint("the sum of pane ", axis), shown, selected, 1e-9)
			if selected == 0 {
				t.Errorf("nothing is selected in pane %d", axis-1)
			}
		}
	}
}

func TestValueModes(t *testing.T) {
	p := profileOf(t, chain().analyze(t)) // whose ranks are 3, 43 and 41 in MPI, of 100
	var b profile.Browser
	b.Panes[profile.Metrics] = profile.Pane{Expanded: []int{0}, Selected: []int{must(p.Metric("mpi"))}}
	for mode, want := range map[profile.Mode]float64{
		profile.Absolute: 41e-6, profile.OwnRoot: 4100.0 / 87, profile.MetricRoot: 4100.0 / 300, profile.MetricSelection: 4100.0 / 87,
		profile.CallRoot: 4100.0 / 87, profile.CallSelection: 4100.0 / 87, profile.PeerPercent: 4100.0 / 43, profile.PeerDistribution: 95,
	} {
		b.Panes[profile.System] = profile.Pane{Expanded: []int{0}, Mode: mode}
		near(t, profile.System.ModeNames()[mode], p.Browse(b)[profile.System][3].Value, want, 1e-9)
	}
}

func TestPprof(t *testing.T) {
	var out bytes.Buffer
	p := profileOf(t, chain().analyze(t))
	if err := p.WritePprof(&out, must(p.Metric("computation"))); err != nil {
		t.Fatal(err)
	}
	leaves := map[string]int64{}
	for _, s := range must(pprof.Parse(&out)).Sample {
		leaves[s.Location[0].Line[0].Function.Name] += s.Value[0]
	}
	if want := map[string]int64{"kernel": 40_000, "main": 173_000}; !maps.Equal(leaves, want) {
		t.Errorf("got %v, want %v", leaves, want)
	}
}
