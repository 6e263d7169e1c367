//go:build linux

package workbench

import (
	"context"
	"image"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote/remotetest"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
	_ "github.com/prvlens/prvlens/ui/internal/display/locale"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
	"github.com/prvlens/prvlens/ui/internal/x11"
)

func TestMain(m *testing.M) {
	remotetest.ActAsEngine(func(ctx context.Context, in io.Reader, out io.Writer) error { return engine.Serve(ctx, in, out, nil) })
	tracetest.Main(m)
}

// The views that the demo opens with.
const (
	useful     = "Useful duration"
	calls      = "MPI calls"
	mpiProfile = "MPI profile"
	histogram  = "Duration histogram"
)

var (
	lateSender = tracetest.Path("testdata/traces/late-sender.prv")
	hybrid     = tracetest.Path("testdata/traces/hybrid.prv.gz")
)

// A rig is a workbench with someone at its mouse and keyboard. Each of its
// gestures waits until the window has come to rest.
type rig struct {
	*Workbench
	t      *testing.T
	driver *x11.Headless
	user   *x11.User
	folder string // of the preferences, and for files that a test saves
}

func demo(t *testing.T) *rig { return start(t, t.TempDir(), 1, engine.DemoPath) }

func start(t *testing.T, folder string, scale float32, files ...string) *rig {
	r := &rig{t: t, driver: x11.NewHeadless(scale), folder: folder}
	r.Workbench = New(r.driver, model.New(folder, fyne.Do))
	r.window.Resize(fyne.NewSize(1280, 720))
	r.Start(files)
	r.user = r.driver.User(r.window)
	t.Cleanup(func() { r.quit(false) })
	r.settle()
	return r
}

func (r *rig) quit(cutShort bool) {
	if r.autosave.finished {
		return
	}
	if err := r.Close(cutShort); err != nil {
		r.t.Error(err)
	}
}

func (r *rig) busy() bool {
	for _, ws := range r.workspaces {
		for _, p := range ws.panes {
			if p.Busy() {
				return true
			}
		}
		if p := ws.panels[ws.trace.Panel]; p != nil && p.Busy() {
			return true
		}
		if ws.overview.Busy() || ws.whatWhere.Busy() || ws.trace.Focus.IsSearching() {
			return true
		}
	}
	return r.status.task.title != ""
}

func (r *rig) settle() { r.await("rest", func() bool { return !r.busy() }) }

func (r *rig) await(what string, done func() bool) {
	r.t.Helper()
	if !r.driver.Await(done) {
		r.t.Fatalf("waited in vain for %s", what)
	}
}

func (r *rig) keys(keys ...string) {
	for _, key := range keys {
		if s := parseKey(key); len(key) == 1 {
			r.user.Type(strings.ToLower(key))
		} else {
			r.user.Key(s.KeyName, s.Modifier)
		}
		r.settle()
	}
}

// enter types a text and confirms it.
func (r *rig) enter(text string) {
	r.user.Type(text)
	r.keys("Return")
}

// command does an action through the palette.
func (r *rig) command(name string) {
	r.keys("Ctrl+P")
	r.enter(name)
}

func (r *rig) click(at fyne.Position) {
	r.user.Click(at)
	r.settle()
}

func (r *rig) drag(mods fyne.KeyModifier, from, to fyne.Position) {
	r.user.Mods = mods
	r.user.Drag(from, to)
	r.user.Mods = 0
	r.settle()
}

// press clicks some texts of widgets, in turn.
func (r *rig) press(texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		at, found := r.user.Find(text)
		if !found {
			r.t.Fatalf("%q is not on screen", text)
		}
		r.click(at)
	}
}

// fill replaces the text of an entry.
func (r *rig) fill(at fyne.Position, text string) {
	r.click(at)
	r.keys("Ctrl+A", "BackSpace")
	r.enter(text)
}

// beside returns a place on the control to the right of a label.
func (r *rig) beside(label string) fyne.Position {
	r.t.Helper()
	at, found := r.user.Find(label)
	if !found {
		r.t.Fatalf("%q is not on screen", label)
	}
	return at.AddXY(140, 0)
}

func (r *rig) page(name string) {
	r.click(middle(r.settings.tabs.Surface, r.settings.tabs.Area(slices.Index(r.editor(r.view()).PageNames(), name))))
}

// field scrolls to a setting, and returns a place on it.
func (r *rig) field(label string) fyne.Position {
	r.t.Helper()
	control := r.settings.form.Control(label)
	if control == nil {
		r.t.Fatalf("there is no setting %q", label)
	}
	r.settings.scroll.ScrollToOffset(fyne.NewPos(0, control.Position().Y))
	r.driver.Drain()
	return r.user.Centre(control).SubtractXY(control.Size().Width/2-20, 0)
}

func (r *rig) choose(label, option string) {
	r.t.Helper()
	r.click(r.field(label))
	r.press(option)
}

func (r *rig) named(name string) *model.View {
	r.t.Helper()
	i := slices.IndexFunc(r.trace().Views, func(v model.View) bool { return v.Name == name })
	if i < 0 {
		r.t.Fatalf("there is no view %q among %q; the notice is %q", name, r.names(), r.model.Notice.Text)
	}
	return &r.trace().Views[i]
}

func (r *rig) names() (names []string) {
	for _, v := range r.trace().Views {
		names = append(names, v.Name)
	}
	return names
}

// line returns the pixels of the browser's line for a view of the current trace.
func (r *rig) line(name string) image.Rectangle {
	return r.browser.Line(slices.IndexFunc(r.browser.lines, func(e entry) bool { return e.view == r.named(name).ID }))
}

func (r *rig) selectView(name string) { r.click(middle(r.browser.Surface, r.line(name))) }

func (r *rig) workspace() *workspace { return r.workspaces[r.trace()] }

func (r *rig) timelinePane(name string) *pane.Timeline {
	return r.workspace().pane(r.named(name).ID).(*pane.Timeline)
}

func (r *rig) tablePane(name string) *pane.Table {
	return r.workspace().pane(r.named(name).ID).(*pane.Table)
}

// plot returns the place that lies some parts of the way across and down a timeline.
func (r *rig) plot(name string, x, y float64) fyne.Position {
	p := r.timelinePane(name)
	return within(p.Surface, p.Plot, x, y)
}

func within(s *kit.Surface, area image.Rectangle, x, y float64) fyne.Position {
	return s.OnCanvas(area.Min.Add(image.Pt(int(x*float64(area.Dx())), int(y*float64(area.Dy())))))
}

func middle(s *kit.Surface, area image.Rectangle) fyne.Position { return within(s, area, 0.5, 0.5) }

func (r *rig) span(name string) trace.Span { return r.trace().Range(r.named(name)) }

// zoomTo drags over a timeline.
func (r *rig) zoomTo(name string, from, to float64) {
	r.drag(0, r.plot(name, from, 0.5), r.plot(name, to, 0.5))
}

// shows checks a span against two parts of the whole trace, to within a few pixels.
func (r *rig) shows(span trace.Span, from, to float64) {
	r.t.Helper()
	end := float64(r.trace().Info().End)
	gotFrom := float64(span.From) / end
	gotTo := float64(span.To) / end
	if max(math.Abs(gotFrom-from), math.Abs(gotTo-to)) > 0.004 {
		r.t.Errorf("the span is from %.3f to %.3f of the trace, want %.3f to %.3f", gotFrom, gotTo, from, to)
	}
}

// pixels returns what a timeline's plot looks like, with the pointer elsewhere.
func (r *rig) pixels(name string) []byte {
	r.user.Leave()
	from, to := r.plot(name, 0, 0), r.plot(name, 1, 1)
	img := r.user.Capture()
	pixels := []byte{}
	for y := int(from.Y); y < int(to.Y); y++ {
		pixels = append(pixels, img.Pix[img.PixOffset(int(from.X), y):img.PixOffset(int(to.X), y)]...)
	}
	return pixels
}

// repaints checks that an act changes what a timeline looks like.
func (r *rig) repaints(name, what string, act func()) {
	r.t.Helper()
	before := r.pixels(name)
	act()
	if slices.Equal(before, r.pixels(name)) {
		r.t.Errorf("%s left the picture as it was", what)
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.folder, name) }

func (r *rig) read(name string) string {
	r.t.Helper()
	text, err := os.ReadFile(r.path(name))
	if err != nil {
		r.t.Fatalf("%v; the notice is %q", err, r.model.Notice.Text)
	}
	return string(text)
}

func (r *rig) write(name, text string) string {
	if err := os.WriteFile(r.path(name), []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
	return r.path(name)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q: %.400q", what, part, text)
		}
	}
}

func builtinCfg(name string) string { return tracetest.Path("assets/views/" + name + ".cfg") }
