package view_test

import (
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/internal/app/chart"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

func loadCase(t *testing.T, name string) *engine.Snapshot {
	return load(t, filepath.Join("testdata", name+".prv"))
}

// loadEvents loads a thread of 1000 ns with labels, and events written as time:type:value.
func loadEvents(t *testing.T, pcf string, events ...string) *engine.Snapshot {
	text := "#Paraver (01/01/24 at 00:00):1000_ns:0:1:1(1:1)\n1:0:1:1:1:0:1000:1\n2:0:1:1:1:" + strings.Join(events, "\n2:0:1:1:1:") + "\n"
	path := write(t, "events.prv", text)
	if err := os.WriteFile(strings.TrimSuffix(path, "prv")+"pcf", []byte(pcf), 0o600); err != nil {
		t.Fatal(err)
	}
	return load(t, path)
}

// lastValues returns the timeline of the last event of any type.
func lastValues(s *engine.Snapshot, top ...semantic.Call) view.View {
	w := semantic.Window{Top: top}
	w.Functions[trace.Thread].Name = "Last Evt Val"
	return view.New("Values", w, s.Info)
}

// checkTable compares the header and the first row of a table, before and after it is saved.
func checkTable(t *testing.T, s *engine.Snapshot, v view.View, want string) {
	t.Helper()
	if got := numbers(t, s, v); !strings.HasPrefix(got, want+"\n") {
		t.Errorf("%s is\n%s\nwant\n%s", v.Name, got, want)
	}
	survives(t, s, v)
}

// valuesAndLabels returns those two fields of each interval of a timeline.
func valuesAndLabels(t *testing.T, s *engine.Snapshot, v view.View) string {
	t.Helper()
	var fields []string
	for _, line := range strings.Split(strings.TrimSpace(numbers(t, s, v)), "\n")[1:] {
		fields = append(fields, strings.TrimSuffix(strings.SplitN(line, ",", 4)[3], ","))
	}
	return strings.Join(fields, " ")
}

func TestOwnTablesGiveEachValueAColumn(t *testing.T) {
	s := loadCase(t, "far-ids")
	checkTable(t, s, named(t, "function-profile", s.Info), "object,solve,output,End,setup\nTHREAD 1.1.1,50,20,20,10")

	s = loadCase(t, "hashed-values")
	checkTable(t, s, named(t, "event(9)", s.Info).As(view.Histogram), "object,assemble,factor,solve\nTHREAD 1.1.1,30,50,20")

	s = loadCase(t, "wide-values")
	table := named(t, "event(9)", s.Info).As(view.Histogram)
	checkTable(t, s, table, "object,two64m1,value 0,two31,two32p1,two63m1\nTHREAD 1.1.1,20,20,20,20,20")
	var text strings.Builder
	if err := s.WriteNumbers(t.Context(), &text, &table, export.JSON); err != nil {
		t.Fatal(err)
	}
	if want := `"lower_limits":[-1,0,2147483648,4294967297,9223372036854775807]`; !strings.Contains(text.String(), want) {
		t.Errorf("%s lacks %s", &text, want)
	}

	s = loadCase(t, "above-2p53")
	checkTable(t, s, named(t, "event(9)", s.Info).As(view.Histogram),
		`object,"value 9,007,199,254,740,992","value 9,007,199,254,740,993"`+"\nTHREAD 1.1.1,0.1,0.1")
}

func TestAColumnPerValueStillMeasuresTheValues(t *testing.T) {
	s := loadCase(t, "hashed-values")
	table := named(t, "event(9)", s.Info).As(view.Histogram)
	table.Table.Statistic = "Maximum"
	checkTable(t, s, table, "object,assemble,factor,solve\nTHREAD 1.1.1,1000000000,1000005000,1900000000")
}

func TestTooManyUnnamedValuesAreBinned(t *testing.T) {
	var events []string
	for i := range 12_000 {
		events = append(events, fmt.Sprintf("%d:9:%d", i/12, 1_000_000+7*i))
	}
	s := loadEvents(t, "EVENT_TYPE\n0 9 Task\nVALUES\n0 End\n", events...)
	v := lastValues(s).As(view.Histogram)
	if bins := must(s.Table(t.Context(), &v)).ColumnBins; bins.PerValue || bins.Count != 200 {
		t.Errorf("the bins are %+v", bins)
	}
}

func TestEachNamedValueHasAPlane(t *testing.T) {
	s := loadEvents(t, "EVENT_TYPE\n0 9 Task\nVALUES\n5 near\n8070450532247928833 left\n8070450532247928834 right\n",
		"0:9:8070450532247928834", "100:9:5", "300:9:8070450532247928833")
	tasks := lastValues(s)
	v := named(t, "states", s.Info).As(view.Histogram)
	v.Table.Plane = view.Input{Name: "Tasks", Window: &tasks.Window}
	v.Table.Planes = analyzer.Scale{Fit: true, Codes: true, Delta: 1}
	v.Table.Statistic = "Time"
	survives(t, s, v)

	table := must(s.Table(t.Context(), &v))
	var got []string
	for i, plane := range table.Planes {
		got = append(got, fmt.Sprint(plane.Label, " ", plane.Cells[0].Value))
		if at := table.PlaneAt((plane.Low + plane.High) / 2); at != i {
			t.Errorf("%s chooses plane %d, want %d", plane.Label, at, i)
		}
	}
	if want := []string{"near 0.2", "left 0.7", "right 0.1"}; !slices.Equal(got, want) {
		t.Fatalf("the planes are %q, want %q", got, want)
	}

	v.Table.Look.Plane, v.Table.Look.HasPlane = table.Planes[2].Low, true
	selected := chart.New(s.Info, &v, table).Bursts(image.Rect(0, 0, 1, 1))
	if got, want := valuesAndLabels(t, s, selected), "1 0 0"; got != want {
		t.Errorf("the bursts of the last plane are %q, want %q", got, want)
	}
}

func TestUsersCfgsKeepParaversBins(t *testing.T) {
	s := loadCase(t, "far-ids")
	text := save(t, s.Info, named(t, "function-profile", s.Info))
	v := named(t, write(t, "user.cfg", regexp.MustCompile(`(?m)^prvlens .*$`).ReplaceAllString(text, "")), s.Info)
	if bins := must(s.Table(t.Context(), &v)).ColumnBins; bins.PerValue || bins.Count != 200 {
		t.Errorf("the bins are %+v", bins)
	}
}

func TestTypesThatShareANumberKeepTheirNames(t *testing.T) {
	s := loadCase(t, "clash")
	v := named(t, "testdata/clash.cfg", s.Info)
	if got, want := valuesAndLabels(t, s, v), "0 5,a_small 5,b_small 4198400,a_big 4198400,b_big 0"; got != want {
		t.Errorf("the intervals are %q, want %q", got, want)
	}
	checkTable(t, s, v.As(view.Histogram), "object,value 0,a_small,b_small,a_big,b_big\nTHREAD 1.1.1,60,10,10,10,10")

	s = loadCase(t, "two-types")
	table := lastValues(s, semantic.Call{Name: "Stacked Val"}).As(view.Histogram)
	checkTable(t, s, table, "object,Outside MPI / End,MPI_Isend,solve\nTHREAD 1.1.1,40,40,20")
	table.Table.PerValue = false
	checkTable(t, s, table, "object,Outside MPI / End,MPI_Isend / solve\nTHREAD 1.1.1,40,60")
}

func TestAValueDoesNotBorrowTheNameOfAnotherType(t *testing.T) {
	s := loadEvents(t, "EVENT_TYPE\n0 8 Size\n\nEVENT_TYPE\n0 9 Task\nVALUES\n3 solve\n", "0:8:3", "400:9:3")
	v := lastValues(s)
	checkTable(t, s, v.As(view.Histogram), "object,solve,value 3\nTHREAD 1.1.1,60,40")
	masked := must(view.FromFormula("Values * useful", s.Info, []view.View{v}))
	if got, want := valuesAndLabels(t, s, masked), "3 3,solve"; !strings.HasSuffix(got, want) {
		t.Errorf("the intervals are %q, want %q", got, want)
	}
}

func TestWideValuesAreExactOrMarked(t *testing.T) {
	for _, c := range []struct{ trace, formula, want string }{
		{"wide-values", "event(9)", "0 2147483648,two31 4294967297,two32p1 9223372036854775807,two63m1 -1,two64m1 0"},
		{"wide-values", "event(9) == 18446744073709551615", "0 0 0 0 1 0"},
		{"wide-values", "event(9) == 0x7fffffffffffffff", "0 0 0 1 0 0"},
		{"above-2p53", "event(9)", "0 9007199254740993 9007199254740992 0"},
		{"above-2p53", "event(9) + 1", "1 9.007199254740992e+15 9.007199254740992e+15 1"},
		{"above-2p53", "event(9) == 9007199254740993", "0 1 0 0"},
		{"above-2p53", "event(9) != 9007199254740992", "1 1 0 1"},
		{"above-2p53", "event(9) > 9007199254740992", "0 1 0 0"},
		{"above-2p53", "9007199254740993 > event(9)", "1 0 1 1"},
		{"above-2p53", "event(9) * (event(9) == 9007199254740993)", "0 9007199254740993 0 0"},
	} {
		s := loadCase(t, c.trace)
		v := named(t, c.formula, s.Info)
		if got := valuesAndLabels(t, s, v); got != c.want {
			t.Errorf("%s on %s is %q, want %q", c.formula, c.trace, got, c.want)
		}
		survives(t, s, v)
	}
}

func TestAFilterComparesEveryDigitButNotForParamedir(t *testing.T) {
	s := loadCase(t, "above-2p53")
	text := strings.Replace(save(t, s.Info, named(t, "event(9)", s.Info)), "{evt_value, All}", "{evt_value, =}", 1)
	path := write(t, "filter.cfg", text+"window_filter_module evt_value 1 9007199254740992\n")
	v := named(t, path, s.Info)
	if got, want := valuesAndLabels(t, s, v), "0 9007199254740992"; got != want {
		t.Errorf("the intervals are %q, want %q", got, want)
	}
	survives(t, s, v)

	test := must(must(cfg.Load(path)).Resolve(s.Info)).Timelines[0].Window.Filter.Value
	if !test.PassesInteger(9007199254740993) {
		t.Errorf("%+v tells apart what Paraver does not", test)
	}
}

func TestPicturesKeepWideValues(t *testing.T) {
	s := loadEvents(t, "EVENT_TYPE\n0 9 Task\nVALUES\n9007199254740992 even\n9007199254740993 odd\n",
		"0:9:9007199254740993", "500:9:9007199254740992", "800:9:1234567890123456789")
	shown := lastValues(s)
	v := &shown.View

	legend := must(s.Exact(t.Context(), v, image.Pt(100, 10))).Legend
	var labels []string
	colors := map[color.RGBA]bool{}
	for _, swatch := range (&timeline.Picture{Info: s.Info, View: v, Legend: legend}).Swatches(&ink.Light) {
		labels = append(labels, swatch.Label)
		colors[swatch.Color] = true
	}
	want := []string{"odd", "even", "1,234,567,890,123,456,789"}
	if !slices.Equal(labels, want) || len(colors) != len(want) {
		t.Errorf("the legend has %q in %d colours, want %q", labels, len(colors), want)
	}

	for _, mode := range []timeline.ColorMode{timeline.Code, timeline.NotNullGradient} {
		v.Style.Colors = mode
		for i, time := range []int64{100, 600, 900} {
			details := must(s.Inspect(t.Context(), v, timeline.Probe{From: time, To: time + 1}))
			if got := shown.Describe(s.Info, details); got != want[i] {
				t.Errorf("in mode %d, the value at %d is %q, want %q", mode, time, got, want[i])
			}
		}
		target := timeline.Target{IsExact: true, Value: 9007199254740992}
		if place := must(s.Find(t.Context(), v, target, timeline.Place{Time: -1}, false)); place == nil || place.Time != 500 {
			t.Errorf("in mode %d, the value is found at %v, want 500", mode, place)
		}
	}
}

func TestACfgOfTheFirstReleaseOpensWhole(t *testing.T) {
	s := loadCase(t, "clash")
	views, warnings, err := view.FromCfg(must(cfg.Load("testdata/saved-by-first-release.cfg")), s.Info)
	if err != nil || len(warnings) > 0 || len(views) != 4 {
		t.Fatalf("%d views open: %q, %v", len(views), warnings, err)
	}
	line := views[0]
	profile := views[1]
	histogram := views[2]
	statistics := views[3]
	secondFive := semantic.EventValue{Number: 5, Name: "b_small"}.Code()
	for setting, c := range map[string]struct{ got, want any }{
		"name":        {line.Name, "Both types"},
		"stacked":     {line.Stacked, true},
		"group":       {line.Group, 2},
		"trail":       {line.Trail, uint32(60000019)},
		"range":       {[]int64{line.From, line.To}, []int64{10, 60}},
		"row names":   {line.RowNames, map[int]string{0: "the only thread"}},
		"value names": {valuesAndLabels(t, s, line), "5,first five 5,second five 4198400,a_big 4198400,b_big 0"},
		"colour":      {line.Style.Custom, map[float64]color.RGBA{secondFive: {R: 1, G: 2, B: 3, A: 255}}},
		"formula":     {profile.Formula, "event(60000019) * useful"},
		"hidden":      {profile.Hidden, true},
		"bars":        {profile.Table.Look.Bars, true},
		"order":       {profile.Table.Look.OrderBy, "b_small"},
		"ascending":   {profile.Table.Look.Ascending, true},
		"log bins":    {histogram.Table.LogBins, true},
		"kind":        {statistics.Kind, view.Statistics},
		"measures":    {statistics.Table.Measures, []string{"events", "twice=2*bursts"}},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", setting, c.got, c.want)
		}
	}
}
