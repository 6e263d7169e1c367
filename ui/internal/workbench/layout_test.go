//go:build linux

package workbench

import (
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/model"
)

func (r *rig) height(name string) float32 { return r.timelinePane(name).Size().Height }

func TestTimelinesResizeMoveAndMaximise(t *testing.T) {
	r := demo(t)
	before := r.height(useful)
	edge := r.plot(useful, 0.5, 1).AddXY(0, 1)
	r.drag(0, edge, edge.AddXY(0, 30))
	equal(t, "height after a drag of its edge", r.height(useful), before+30)
	r.drag(0, r.plot(useful, 0.5, 0.1), r.plot(useful, 0.5, 0.9))
	equal(t, "range after upright drags", r.span(useful), r.trace().Whole())

	header := r.timelinePane(useful)
	r.drag(0, within(header.Surface, header.Header, 0.02, 0.5), r.plot(calls, 0.02, 0.5))
	equal(t, "order", r.names()[:2], []string{calls, useful})

	r.keys("X")
	equal(t, "a maximised timeline has the room of the tabs too", r.height(useful) > 500, true)
	r.keys("Escape")
	equal(t, "timelines after Escape", len(r.workspace().timelines.Objects), 2)
}

func TestPanelsFoldAway(t *testing.T) {
	r := demo(t)
	before := r.timelinePane(calls).Size()
	r.keys("Ctrl+J", "Ctrl+B")
	after := r.timelinePane(calls).Size()
	equal(t, "the timeline has grown both ways", after.Height > before.Height+100 && after.Width > before.Width+200, true)
	r.keys("1", "Ctrl+B")
	equal(t, "size once a panel is asked for", r.timelinePane(calls).Size(), before)
}

func TestAnEmptyTabTakesNoRoom(t *testing.T) {
	r := start(t, t.TempDir(), 1, engine.DemoPath, builtinCfg("MPI/mpi-calls"))
	tall := r.height(calls)
	r.click(r.plot(calls, 0.5, 0.5))
	equal(t, "What/Where has come up", r.height(calls) < tall-100, true)
}

func TestMarkersAndHeightsStayInTheSession(t *testing.T) {
	r := demo(t)
	r.trace().Measure(trace.Span{From: 1000, To: 5_000_000})
	r.keys("T")
	r.enter("a <note>")
	r.workspace().resize(r.named(useful).ID, 200)
	markers := r.trace().Markers
	equal(t, "marked span", markers[0].Span, trace.Span{From: 1000, To: 5_000_000})
	r.keys("Ctrl+Shift+S")
	r.enter(r.path("work"))
	r.quit(false)

	r = start(t, r.folder, 1, r.path("work.prvlens"))
	equal(t, "markers", r.trace().Markers, markers)
	equal(t, "height", r.height(useful), 200)
	r.keys("G", "Return")
	equal(t, "zoomed to it", r.span(calls).To < 6_000_000, true)
	bar := r.workspace().markers
	r.click(middle(bar.Surface, bar.Plot))
	r.press("  Delete  ")
	equal(t, "markers left", len(r.trace().Markers), 0)
}

func TestAThreadUnfoldsIntoItsCallStack(t *testing.T) {
	const stack = "Call stack"
	r := demo(t)
	labels := r.timelinePane(calls)
	r.user.RightClick(within(labels.Surface, labels.Labels, 0.5, 0.01))
	r.press("Show Its Call Stack")
	equal(t, "rows", r.named(stack).Rows, []int{0})
	equal(t, "rows of the linked view", r.named(calls).Rows, nil)

	r.keys("X")
	const thirdLine = 50 // pixels below the top
	r.click(r.plot(stack, 0.5, 0).AddXY(0, thirdLine))
	lines := r.workspace().whatWhere.Lines
	contains(t, "What/Where", model.Text(lines), "Own time", "Called from\tmain")
	burst := r.trace().Pick.Burst
	equal(t, "the slice holds the click", burst.From <= r.trace().Pick.To && r.trace().Pick.From <= burst.To, true)
}

func TestWhatWhereSumsTheBurstsCounters(t *testing.T) {
	r := start(t, t.TempDir(), 1)
	r.write("run.pcf", "EVENT_TYPE\n7 42000050 PAPI_TOT_INS\n7 42000059 PAPI_TOT_CYC\n")
	r.model.OpenFiles([]string{r.write("run.prv", `#Paraver (01/02/2020 at 10:00):3000_ns:0:1:1(1:0)
1:0:1:1:1:0:1000:5
1:0:1:1:1:1000:2000:1
2:0:1:1:1:1000:42000050:777:42000059:888
2:0:1:1:1:1500:42000050:1000:42000059:500
1:0:1:1:1:2000:3000:5
2:0:1:1:1:2000:42000050:2000:42000059:1500
`)})
	r.settle()
	r.click(r.plot(useful, 0.5, 0.5))
	lines := r.workspace().whatWhere.Lines
	equal(t, "second line", lines[1].Text, "3,000 instructions, IPC 1.50, 2.00 GHz")
	equal(t, "the counts of the call before are listed", strings.Contains(model.Text(lines), "777"), false)
}

func TestTypingIsHelped(t *testing.T) {
	r := demo(t)
	r.fill(r.field("To"), "-")
	equal(t, "a refusal shows", r.model.Notice.Trouble, true)
	r.fill(r.field("To"), "0.25 s")
	equal(t, "it has gone", r.model.Notice.Text, "")
	r.click(r.field("From"))
	r.keys("Tab")
	r.enter("125.5")
	equal(t, "a bare number, in the field's milliseconds", r.span(calls).To, 125_500_000)

	r.keys("=")
	r.user.Type("2 * useful_d")
	r.keys("Tab", "Return")
	equal(t, "completed formula", r.view().Formula, "2 * useful_duration")
}
