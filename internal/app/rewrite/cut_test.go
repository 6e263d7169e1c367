package rewrite_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/app/rewrite"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Type 5 nests, type 6 does not, and 42000050 is a hardware counter.
const toCut = header + `
1:1:1:1:1:0:20:2
1:2:1:2:1:0:100:1
2:1:1:1:1:0:5:1:6:1:42000050:0
2:1:1:1:1:10:5:2:6:2:42000050:70
3:1:1:1:1:15:15:2:1:2:1:15:30:8:1
1:1:1:1:1:20:50:1
2:1:1:1:1:30:5:0:42000050:200
3:1:1:1:1:30:31:2:1:2:1:5:40:64:2
1:1:1:1:1:50:90:3
3:1:1:1:1:55:55:2:1:2:1:55:70:8:3
2:1:1:1:1:70:42000050:400
2:1:1:1:1:100:5:0
`

func TestCut(t *testing.T) {
	for _, c := range []struct {
		name string
		opts rewrite.CutOptions
		end  int64
		want string
	}{
		{"a range", rewrite.CutOptions{From: 20, To: 60}, 40, `
			2:1:1:1:1:0:6:2  1:1:1:1:1:0:30:1  1:2:1:2:1:0:40:1  2:1:1:1:1:1:5:1  2:1:1:1:1:1:5:2  2:1:1:1:1:10:5:0:42000050:100
			3:1:1:1:1:10:11:2:1:2:1:0:20:64:2  1:1:1:1:1:30:40:3  2:1:1:1:1:40:42000050:300`},
		{"within one reading, at the same times", rewrite.CutOptions{From: 35, To: 45, KeepTimes: true}, 45, `
			2:1:1:1:1:35:6:2  1:1:1:1:1:35:45:1  2:1:1:1:1:35:5:1  2:1:1:1:1:35:5:2  2:1:1:1:1:35:5:0  1:2:1:2:1:35:45:1  2:1:1:1:1:45:42000050:100`},
		{"a task and its large messages", rewrite.CutOptions{Tasks: rewrite.Ranges{{2, 2}}, Filter: rewrite.Filter{MinSize: 64}}, 100, `
			1:2:1:2:1:0:100:1  3:1:1:1:1:30:31:2:1:2:1:5:40:64:2`},
		{"a state and a type", rewrite.CutOptions{From: 50, Filter: rewrite.Filter{
			States: rewrite.Ranges{{3, 3}}, Types: []rewrite.TypeRule{{Range: rewrite.Range{Low: 6, High: 6}}}, NoMessages: true,
		}}, 50, `2:1:1:1:1:0:6:2  1:1:1:1:1:0:40:3`},
	} {
		t.Run(c.name, func(t *testing.T) {
			must(t, rewrite.Cut(t.Context(), inFolder(t, "t.prv", toCut), "out.prv", c.opts))
			got := records(t, "out.prv")
			if end := open(t, "out.prv").End; end != c.end || !slices.Equal(got, strings.Fields(c.want)) {
				t.Errorf("ends at %d, with\n%s", end, strings.Join(got, "\n"))
			}
		})
	}
}

func TestCutRefusals(t *testing.T) {
	tr := inFolder(t, "t.prv", oneState)
	for reason, opts := range map[string]rewrite.CutOptions{
		"is empty":          {From: 100},
		"tasks 1 to 2":      {Tasks: rewrite.Ranges{{3, 9}}},
		"no record is left": {From: 70},
	} {
		if err := rewrite.Cut(t.Context(), tr, "out.prv", opts); err == nil || !strings.Contains(err.Error(), reason) || listing(t) != "t.prv" {
			t.Errorf("got %v and the files %s, want %q", err, listing(t), reason)
		}
	}
}

func TestCutOfACutNamesBothSources(t *testing.T) {
	must(t, rewrite.Cut(t.Context(), inFolder(t, "t.prv", toCut), "a.prv", rewrite.CutOptions{From: 20}))
	must(t, rewrite.Cut(t.Context(), open(t, "a.prv"), "b.prv", rewrite.CutOptions{From: 5, To: 9}))
	if lines := strings.Split(read(t, "b.prv"), "\n"); !strings.HasSuffix(lines[1], `a.prv":5:5:9`) || !strings.HasSuffix(lines[2], `t.prv":20:20:100`) {
		t.Errorf("the comments are %q", lines[1:3])
	}
}

// seen returns what a row shows in a range, with times from the range's begin.
func seen(t *testing.T, w *semantic.Window, tr *trace.Trace, row int, from, to int64) (bursts []semantic.Burst) {
	for _, b := range tracetest.Bursts(t, tracetest.Bind(t, w, tr), row, from, to) {
		b.Begin, b.End = max(b.Begin, from)-from, min(b.End, to)-from
		if last := len(bursts) - 1; last >= 0 && bursts[last].Value == b.Value {
			bursts[last].End = max(b.End, bursts[last].End)
		} else if b.Begin < b.End {
			bursts = append(bursts, b)
		}
	}
	return bursts
}

func TestCutShowsWhatTheTraceShows(t *testing.T) {
	window := func(function string, types ...float64) *semantic.Window {
		w := &semantic.Window{Unit: trace.Nanoseconds}
		w.Functions[trace.Thread].Name = function
		if len(types) > 0 {
			w.Filter.Type = filter.Test{Op: filter.Equal, Values: types}
		}
		return w
	}
	stacked := window("Last Evt Val", tracetest.Function)
	stacked.Composes[trace.Thread].Name = "Stacked Val"
	windows := []*semantic.Window{window("State As Is"), window("Last Evt Val", 50000001, 50000002, 50000003), window("Last Evt Val", tracetest.Function)}
	check := func(tr *trace.Trace, windows ...*semantic.Window) {
		for _, tenths := range [][2]int64{{0, 3}, {1, 9}, {4, 5}, {7, 10}} {
			from, to := tr.End*tenths[0]/10, tr.End*tenths[1]/10
			must(t, rewrite.Cut(t.Context(), tr, "out.prv", rewrite.CutOptions{From: from, To: to}))
			cut := open(t, "out.prv")
			records(t, "out.prv") // which checks their order
			if cut.End != to-from {
				t.Fatalf("the cut of %d to %d ends at %d", from, to, cut.End)
			}
			for i, w := range windows {
				for row := range tr.Count(trace.Thread) {
					var start int64
					if i >= 2 { // stacks begin at time 1
						start = 1
					}
					if got, want := seen(t, w, cut, row, start, cut.End), seen(t, w, tr, row, from+start, to); !tracetest.SameBursts(got, want) {
						t.Fatalf("%s, window %d, row %d, from %d to %d:\n got %v\nwant %v", tr.Path, i, row, from, to, got, want)
					}
				}
			}
		}
	}
	t.Chdir(t.TempDir())
	for seed := range uint64(30) {
		check(tracetest.Random(seed).Open(1+int(seed)*5), windows...)
	}
	windows = append(windows, stacked, window("Last Evt Val", 70000001), window("Last Evt Val", 1000))
	for _, name := range []string{"testdata/traces/hybrid.prv.gz", "assets/demo/stencil.prv.zst"} {
		check(open(t, tracetest.Path(name)), windows...)
	}
}
