//go:build linux

package studies

import (
	"image"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
	_ "github.com/prvlens/prvlens/ui/internal/display/locale"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/x11"
)

func TestMain(m *testing.M) { tracetest.Main(m) }

// A rig works one window, and saves what that asks for in a folder.
type rig struct {
	Host
	t      *testing.T
	driver *x11.Headless
	user   *x11.User
	window *window
	folder string
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, driver: x11.NewHeadless(1), folder: t.TempDir()}
	r.driver.Settings().SetTheme(&kit.Theme{Ink: ink.Dark, Dark: true})
	r.App = r.driver
	r.MovedFocuses = func() map[string]trace.Span { return nil }
	r.Export = func(_ fyne.Canvas, exports []figure.Export, _ func(string, error)) {
		for _, suffix := range figure.Suffixes {
			path := filepath.Join(r.folder, exports[0].Name+suffix)
			err := outfile.Write(path, func(out io.Writer) error { return exports[0].Write(t.Context(), out, path, image.Point{}, ink.Light) })
			if err != nil {
				t.Error(err)
			}
		}
	}
	return r
}

func (r *rig) use(w *window) {
	r.window = w
	r.user = r.driver.User(w.Window)
	r.t.Cleanup(w.Close)
}

func (r *rig) await(what string, done func() bool) {
	r.t.Helper()
	if !r.driver.Await(done) {
		r.t.Fatalf("waited in vain for %s; the status is %q", what, r.window.statusText)
	}
}

func middle(s *kit.Surface, area image.Rectangle) fyne.Position {
	return s.OnCanvas(area.Min.Add(area.Max).Div(2))
}

func (r *rig) tab(i int) { r.user.Click(middle(r.window.tabs.Surface, r.window.tabs.Area(i))) }

func (r *rig) press(text string) {
	r.t.Helper()
	at, found := r.user.Find(text)
	if !found {
		r.t.Fatalf("%q is not on screen", text)
	}
	r.user.Click(at)
}

func (r *rig) fill(label, text string) {
	r.user.Click(r.user.Centre(r.window.bar.Control(label)))
	r.user.Key(fyne.KeyA, fyne.KeyModifierControl)
	r.user.Type(text)
	r.user.Key(fyne.KeyReturn, 0)
}

// shows waits until a sheet has a line with some cells.
func (r *rig) shows(s *sheet, cells ...string) {
	r.t.Helper()
	r.await(strings.Join(cells, "|"), func() bool {
		return slices.ContainsFunc(s.lines, func(l sheetLine) bool { return strings.Contains(strings.Join(l.cells, "|"), strings.Join(cells, "|")) })
	})
}

func TestScaling(t *testing.T) {
	r := newRig(t)
	s := r.OpenScaling([]string{tracetest.Series(t)})
	r.use(&s.window)
	r.shows(s.times, "That is over each run's focus, of 4 iterations.")
	r.user.Click(r.user.Centre(s.bar.Control("Over")))
	r.press("whole traces")
	r.shows(s.times, "16", "3", "289 ms")
	r.await("the charts", func() bool { return s.picture.Ready })
	r.fill("Iteration event", "1000")
	r.shows(s.times, "16", "3", "288 ms")
	r.fill("Iterations", "2")
	r.shows(s.times, "16", "3", "72 ms")

	r.press("Export…")
	r.tab(1)
	r.press("Export…")
	for name, want := range map[string]string{"Scaling.png": "PNG", "Scaling.csv": "16,16,3,0.072", "POP efficiencies.svg": "Global efficiency"} {
		if text, _ := os.ReadFile(filepath.Join(r.folder, name)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}

	r.tab(1)
	r.shows(s.pop, "Global efficiency", "100.0%")
	good := s.pop.lines[2].edges[1] + 3
	poor := s.pop.lines[2].edges[5] + 3
	color := func(x int) (red, green uint8) {
		at := s.pop.OnCanvas(image.Pt(x, s.pop.Line(2).Min.Y+3))
		c := r.user.Capture().RGBAAt(int(at.X), int(at.Y))
		return c.R, c.G
	}
	if red, green := color(good); red >= green {
		t.Error("a good efficiency is not green")
	}
	if red, green := color(poor); red <= green {
		t.Error("a poor efficiency is not red")
	}

	r.tab(2)
	r.fill("Extrapolate to", "1000")
	r.shows(s.functions, "growing", "grows", "32 ms", "2 s")

	r.tab(callTreeTab)
	last := func() float64 {
		rows := append([]profile.Row{{}}, s.browser.Trees[profile.System].Rows...)
		return rows[len(rows)-1].Value
	}
	r.await("the sum of the last run", func() bool { return last() > 0 })
	sum := last()
	r.press("Each run's largest thread, not its sum")
	r.await("its maximum", func() bool { return math.Abs(last()-sum/16) < 1e-9 })
}

func TestComparison(t *testing.T) {
	r := newRig(t)
	before := tracetest.Program{Ranks: 4}.Write(t, r.folder, "a")
	after := tracetest.Program{Ranks: 4, Slow: []int{2}}.Write(t, r.folder, "b")
	c := r.OpenComparison(before, after)
	r.use(&c.window)
	r.shows(c.differences, "shared", "320 ms", "400 ms", "+80 ms", "unknown")

	r.tab(timelinesTab)
	p := c.pair
	painted := func() bool {
		if p.b.pane == nil {
			return false
		}
		r.user.Capture()
		return !p.a.pane.Busy() && !p.b.pane.Busy()
	}
	r.await("the timelines", painted)
	a, b := p.a.pane.Picture(), p.b.pane.Picture()
	if a.View.Style.Max != b.Legend.Max || a.Legend.Max >= b.Legend.Max || a.View.To != b.Info.End {
		t.Errorf("A has the scale %+v up to %d, and B the values %+v up to %d", a.View.Style, a.View.To, b.Legend, b.Info.End)
	}
	plot := p.b.pane.Plot
	from := middle(p.b.pane.Surface, plot)
	r.user.Drag(from, from.AddXY(float32(plot.Dx())/4, 0))
	r.await("the zoom", painted)
	if a.Frame.From != b.Frame.From || math.Abs(float64(a.Frame.From)/673_000-0.5) > 0.01 {
		t.Errorf("the timelines begin at %d and %d", a.Frame.From, b.Frame.From)
	}
	r.press("Fit Time and Rows")
	r.await("the whole runs", painted)
	if a.Frame.From != 0 || a.Frame.To != b.Info.End {
		t.Errorf("A shows %d to %d, want all of the longer run", a.Frame.From, a.Frame.To)
	}
}

func TestRunsThatCannotBeRead(t *testing.T) {
	r := newRig(t)
	s := r.OpenScaling([]string{r.folder})
	r.use(&s.window)
	r.await("the reason", func() bool { return strings.Contains(s.times.Empty, "holds no traces") })
}

func TestCube(t *testing.T) {
	r := newRig(t)
	c := r.OpenCube(tracetest.Shared(t, "public/cubex/scalasca-btmz-8x4/scout.cubex"))
	r.use(&c.window)
	r.await("the rows", func() bool { return len(c.browser.Trees[profile.Calls].Rows) > 1 })
	r.press("Flat")
	r.await("functions", func() bool {
		return slices.ContainsFunc(c.browser.Trees[profile.Calls].Rows, func(row profile.Row) bool { return row.Name == "MPI_Waitall" })
	})
}
