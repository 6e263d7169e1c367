//go:build linux

package debugger

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/dev/debugtest"
	"github.com/prvlens/prvlens/internal/dev/mpitest"
	_ "github.com/prvlens/prvlens/ui/internal/display/locale"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/x11"
)

func TestMain(m *testing.M) {
	debugtest.ActAsHelper()
	m.Run()
}

// A rig works the window of a real job by pointer and keys.
type rig struct {
	*Window
	t       *testing.T
	driver  *x11.Headless
	user    *x11.User
	program string // the name of its source
}

func newRig(t *testing.T, job debug.Job) *rig {
	r := &rig{t: t, driver: x11.NewHeadless(1)}
	r.driver.Settings().SetTheme(&kit.Theme{Ink: ink.Dark, Dark: true})
	job.Ranks = debug.DefaultRanks
	r.Window = Open(r.driver, job)
	r.user = r.driver.User(r.window)
	t.Cleanup(func() { _ = r.End() })
	return r
}

func launch(t *testing.T, m mpitest.MPI, source, fault string) *rig {
	debugtest.Prepare(t)
	r := newRig(t, debug.Job{Command: m.Command(t, 3, m.Build(t, source, "-O0"), fault)})
	r.program = source
	r.awaitStart()
	return r
}

func (r *rig) awaitStart() {
	r.t.Helper()
	r.await("the start", func() bool { return r.state.Phase == debug.Debugging && r.source.lines != nil })
}

func (r *rig) await(what string, holds func() bool) {
	r.t.Helper()
	if !r.driver.Await(holds) {
		r.t.Fatalf("waited in vain for %s\nbanner: %s\nstatus: %s\n%v\n%s", what, r.banner.Text, r.refusal, debug.Groups(r.state.Ranks), r.valuesText())
	}
	r.driver.Drain()
}

func (r *rig) line(comment string) int { return mpitest.Line(r.t, r.program, comment) }

// pointOf scrolls to a line of a list, and returns a point on it.
func (r *rig) pointOf(list *kit.List, line, x int) fyne.Position {
	r.t.Helper()
	if line < 0 {
		r.t.Fatal("the list has no such line")
	}
	list.ScrollTo(line)
	r.driver.Drain()
	return list.OnCanvas(image.Pt(x, list.Line(line).Min.Y+kit.LineHeight/2))
}

func (r *rig) press(label string) {
	r.t.Helper()
	at, found := r.user.Find(label)
	if !found {
		r.t.Fatalf("there is no %q", label)
	}
	r.user.Click(at)
}

func (r *rig) enter(entry *kit.Entry, text string) {
	r.user.Click(r.user.Centre(entry))
	r.user.Type(text)
	r.user.Key(fyne.KeyReturn, 0)
}

// awaitRanksAt waits until the source shows just these ranks at a line.
func (r *rig) awaitRanksAt(comment string, ranks ...int) {
	r.t.Helper()
	r.await(fmt.Sprint(ranks, " at ", comment), func() bool { return slices.Equal(r.source.standing[r.line(comment)], ranks) })
}

func (r *rig) runTo(comment string) {
	r.t.Helper()
	r.user.Click(r.pointOf(r.source.list, r.line(comment)-1, numbersEdge-5))
	r.user.Key(fyne.KeyF5, 0)
	r.awaitRanksAt(comment, 0, 1, 2)
}

func (r *rig) valuesText() (text string) {
	for _, row := range r.values.rows {
		text += fmt.Sprintln(row.variable.Name, row.value.Ranks, row.value.IsOdd, row.value.Text)
	}
	return text
}

func (r *rig) awaitValue(text string) {
	r.t.Helper()
	r.await(text, func() bool { return strings.Contains(r.valuesText(), text) })
}

func TestFindingADeadlock(t *testing.T) {
	r := launch(t, mpitest.MPICH, "faults.f90", "deadlock")
	r.runTo("filled")
	for try := 0; try < 100 && len(r.state.Numbers(func(rank debug.Rank) bool { return rank.Stack.InMPI() })) < 3; try++ {
		r.press("Continue")
		r.await("the ranks to run", func() bool { return !r.has(debug.Stopped) })
		r.press("Pause")
		r.await("the pause", func() bool { return !r.has(debug.Running) })
	}
	r.awaitRanksAt("stuck", 1)
	r.awaitRanksAt("reduce", 0, 2)

	// The first stack is the odd rank's, and its last frame is the main program.
	r.user.Click(r.pointOf(r.stacks.list, 3, 60))
	r.awaitValue("last [1] false 99.5")
	if !slices.Equal(r.group, []int{1}) || r.toolbar.entry.Text != "1" || len(r.outputPanel.lines) != 1 {
		t.Errorf("the group is %v, shown as %q, with the output %v", r.group, r.toolbar.entry.Text, r.outputPanel.lines)
	}
	r.user.Key(fyne.KeyF10, 0)
	r.await("one rank to run", func() bool { return r.summary() == "1 running  ·  2 stopped" })
	r.press("All")
	r.awaitValue("mine [2] false 2")
}

func TestFindingAWrongValue(t *testing.T) {
	r := launch(t, mpitest.OpenMPI, "faults.c", "value")
	r.user.RightClick(r.pointOf(r.source.list, r.line("cell")-1, 300))
	r.user.Type("i == 7")
	r.user.Key(fyne.KeyReturn, 0)
	r.await("the dialog to close", func() bool { return r.window.Canvas().Overlays().Top() == nil })
	r.user.Key(fyne.KeyF5, 0)
	r.awaitValue("scale [2] true -0.5\nscale [0 1] false 0.5\ni [0 1 2] false 7")
	r.enter(r.values.entry, "grid->field[0]@8")
	r.awaitValue("grid->field[0]@8 [2] true {-0, -0.5")
	r.user.Click(r.pointOf(r.values.list, 0, 60))
	r.await("the array", func() bool { return r.tab == arrayTab && len(r.arrayPanel.shown.Series) == 2 })
	if note := r.arrayPanel.note(); note != "8 elements; the ranks first differ at element 0" {
		t.Errorf("the array's note is %q", note)
	}
	if !hasColor(r.arrayPanel.plot.Pixels(), ink.Dark.Warning) {
		t.Error("the plot has no line of the odd rank")
	}

	r.user.Key(fyne.KeyF11, fyne.KeyModifierShift)
	r.awaitRanksAt("last", 0, 1, 2)
	r.press("Restart")
	r.awaitStart()
	r.user.Key(fyne.KeyF5, 0)
	r.awaitValue("grid->field[0]@8 [2] true {-0, -0.5")
	r.user.Click(r.pointOf(r.source.list, r.line("cell")-1, dotCentre))
	r.await("the breakpoint to go", func() bool { return len(r.state.Breakpoints) == 0 })
}

// hasColor reports whether some pixel is close to a colour, as those of a smooth line are.
func hasColor(pixels *image.RGBA, c color.RGBA) bool {
	isClose := func(a, b uint8) bool { return max(a, b)-min(a, b) < 30 }
	for pixel := range slices.Chunk(pixels.Pix, 4) {
		if isClose(pixel[0], c.R) && isClose(pixel[1], c.G) && isClose(pixel[2], c.B) {
			return true
		}
	}
	return false
}

func TestFindingACrash(t *testing.T) {
	r := launch(t, mpitest.MPICH, "faults.c", "crash")
	r.user.Key(fyne.KeyF5, 0)
	r.awaitRanksAt("crash", 1)
	want := fmt.Sprintf("Rank 1 crashed: SIGSEGV, segmentation fault, in fail (faults.c:%d)", r.line("crash"))
	if r.banner.Text != want || r.source.list.Marked != r.line("crash")-1 || r.focus.Number != 1 {
		t.Errorf("the banner says %q, with line %d of rank %d marked", r.banner.Text, r.source.list.Marked+1, r.focus.Number)
	}
	r.awaitValue("grid [1] false 0x") // Until then the panel has the last stop, with main's own grid.
	r.user.Click(r.pointOf(r.values.list, 0, 10))
	r.awaitValue("grid->spacing [1] false 0.25\ngrid->field [1] false 0x0")
	r.user.Click(r.pointOf(r.values.list, 0, 10))
	r.await("the pointer to close", func() bool { return len(r.values.rows) == 1 })
}

func TestAJobThatCannotStartSaysWhy(t *testing.T) {
	r := newRig(t, debug.Job{Command: []string{"./absent"}})
	r.await("the failure", func() bool { return strings.Contains(r.banner.Text, "./absent: no such command") })
	for _, key := range []fyne.KeyName{fyne.KeyF5, fyne.KeyF6, fyne.KeyF10} {
		r.user.Key(key, 0)
	}
	r.enter(r.toolbar.entry, "3")
	r.press("All")
	r.press("Open file…")
	if err := r.End(); err == nil || r.refusal == "" {
		t.Errorf("the window ends with %v, and its status is %q", err, r.refusal)
	}
}
