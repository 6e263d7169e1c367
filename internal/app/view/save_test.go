package view_test

import (
	"fmt"
	"image/color"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
)

// survives checks that saving and loading a view changes neither its numbers nor its look.
func survives(t *testing.T, s *engine.Snapshot, v view.View) {
	t.Helper()
	back := saveAndLoad(t, s.Info, v)[0]
	if got, want := numbers(t, s, back), numbers(t, s, v); got != want {
		t.Errorf("%s comes back as\n%.600s\nwant\n%.600s", v.Name, got, want)
	}
	look := func(v view.View) string {
		from, to := v.Range(s.Info)
		return fmt.Sprintf("%q %v %+v %+v %d-%d %q", v.Name, v.Kind, v.Style, v.Table.Look, from, to, v.Formula)
	}
	if got, want := look(back), look(v); got != want {
		t.Errorf("the look comes back as\n%s\nwant\n%s", got, want)
	}
}

func TestBuiltinsSurviveSaving(t *testing.T) {
	s := load(t, everything(t))
	for _, o := range view.Offers(s.Info) {
		survives(t, s, named(t, o.Name, s.Info))
	}
}

func TestRandomViewsSurviveSaving(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d := rand.New(rand.NewPCG(seed, 0))
			s := load(t, write(t, "random.prv", tracetest.Random(seed).String()))
			v := view.New("Random", *tracetest.Window(seed), s.Info)
			for composes := semantic.Functions(semantic.ComposeSlot); seed%3 == 0 && d.IntN(6) > 0; {
				v.Window.Top = append(v.Window.Top, semantic.Call{Name: composes[d.IntN(len(composes))].Name})
			}
			if rows := d.Perm(v.NumRows(s.Info)); d.IntN(2) == 0 {
				v.SetRows(rows[:1+d.IntN(len(rows))])
			}
			if from := d.Int64N(s.Info.End); d.IntN(3) > 0 {
				v.SetRange(from, from+1+d.Int64N(s.Info.End-from))
			}
			for _, kind := range []view.Kind{view.Timeline, view.Histogram, view.Statistics} {
				survives(t, s, v.As(kind))
			}
		})
	}
}

func TestPublicCfgsSurviveSaving(t *testing.T) {
	traces := map[string]*engine.Snapshot{}
	for i, c := range tracetest.PublicCases(t) {
		if i%6 != 0 || strings.HasSuffix(c.Trace, ".gz") { // The rest take too long.
			continue
		}
		if traces[c.Trace] == nil {
			traces[c.Trace] = load(t, c.Trace)
		}
		t.Run(filepath.Base(c.Name), func(t *testing.T) { survives(t, traces[c.Trace], named(t, c.Cfg, traces[c.Trace].Info)) })
	}
}

func TestWhatParaverHasNoKeyForGoesOnOneLine(t *testing.T) {
	info := load(t, tiny).Info
	line := named(t, "Instructions * useful", info)
	line.Stacked = true
	line.Group = 2
	line.Hidden = true
	line.Rows = []int{1, 0}
	line.Names = map[float64]string{-0.5: "a \"half\"\nless"}
	line.RowNames = map[int]string{1: "wörker\u00a01"}
	line.Style.Custom = map[float64]color.RGBA{3: {1, 2, 3, 255}}
	table := named(t, "states", info).As(view.Statistics)
	table.Hidden = true
	table.Table.Measures = []string{"sends", "x=max(1,2)"}
	table.Table.LogBins = true
	table.Table.Look.Bars = true
	table.Table.Look.OrderBy = "sends"
	table.Table.Look.Ascending = true

	if text := save(t, info, line, table); strings.Count(text, "\nprvlens {") != 2 {
		t.Errorf("the cfg is\n%s", text)
	}
	own := func(v view.View) []any {
		return []any{v.Kind, v.Formula, v.Stacked, v.Group, v.Hidden, v.Rows, v.Names, v.RowNames, v.Style.Custom, v.Table.Measures, v.Table.LogBins, v.Table.Look}
	}
	views := []view.View{line, table}
	for i, back := range saveAndLoad(t, info, saveAndLoad(t, info, views...)...) {
		if got, want := own(back), own(views[i]); !reflect.DeepEqual(got, want) {
			t.Errorf("got  %v\nwant %v", got, want)
		}
	}
}

func TestForeignAndDamagedLinesAreKept(t *testing.T) {
	info := load(t, tiny).Info
	text := save(t, info, named(t, "states", info)) + "window_from_the_future 7\nprvlens {damaged\nprvlens {\"rowOrder\":[9,1,-1,1,0]}\n"
	views, _, err := view.FromCfg(must(cfg.Parse("a.cfg", strings.NewReader(text))), info)
	if err != nil || !reflect.DeepEqual(views[0].Rows, []int{1, 0}) {
		t.Fatalf("the views are %+v, %v", views, err)
	}
	if again := save(t, info, views...); !strings.Contains(again, "window_from_the_future 7\nprvlens {damaged\n") {
		t.Errorf("saved again, the cfg is\n%s", again)
	}
}

func TestPortMatchesEventsByLabelAndTimesByShare(t *testing.T) {
	from, to := load(t, tiny).Info, *load(t, tiny).Info
	to.End = 1000
	to.EventTypes = []uint32{42000099}
	to.Labels.Types[42000099] = to.Labels.Types[tracetest.Counter]
	delete(to.Labels.Types, tracetest.Counter)
	v := named(t, "Instructions", from)
	v.SetRange(20, 50)
	v.Style.TimeMode = timeline.Average
	got, warnings, err := v.Port(from, &to)
	if err != nil || len(warnings) > 0 || got.From != 200 || got.To != 500 || got.Window.Filter.Type.Values[0] != 42000099 || got.Style.TimeMode != timeline.Average {
		t.Errorf("the view becomes %+v: %q, %v", got.View, warnings, err)
	}
}

func TestDotColoursSurviveSaving(t *testing.T) {
	s := load(t, tiny)
	v := named(t, "useful-duration", s.Info)
	states := named(t, "states", s.Info)
	v.Style.Colors = timeline.Punctual
	v.DotColors = &states.View
	back := saveAndLoad(t, s.Info, v)[0]
	if !back.IsTinted() || back.DotColors.Name != states.Name || !reflect.DeepEqual(back.DotColors.Style, states.Style) {
		t.Errorf("the colours come back as %+v", back.DotColors)
	}
}
