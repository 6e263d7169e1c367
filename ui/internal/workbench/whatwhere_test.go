//go:build linux

package workbench

import (
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// twoTasks has a message that the second task waits for, and an event too large for a float64.
const twoTasks = `#Paraver (01/01/2026 at 00:00):1000_ns:1(2):1:2(1:1,1:1)
1:1:1:1:1:0:1000:1
1:2:1:2:1:0:400:1
1:2:1:2:1:400:800:3
1:2:1:2:1:800:1000:1
2:1:1:1:1:100:7:9007199254740993
3:1:1:1:1:600:610:2:1:2:1:400:800:4096:42
`

func openTwoTasks(t *testing.T) *rig {
	r := start(t, t.TempDir(), 1)
	r.model.OpenFiles([]string{r.write("two.prv", twoTasks)})
	r.settle()
	return r
}

func TestHoverNamesTheValue(t *testing.T) {
	r := openTwoTasks(t)
	r.user.Move(r.plot(useful, 0.2, 0.75))
	r.settle()
	contains(t, "status", r.status.hint, "THREAD 1.2.1 (rank 1)", "400 ns")
}

func TestWhatWhere(t *testing.T) {
	r := openTwoTasks(t)
	r.click(r.plot(useful, 0.3, 0.25))
	equal(t, "burst", r.trace().Pick.Burst, trace.Span{From: 0, To: 1000})
	contains(t, "What/Where", r.whatWhereText(), "9007199254740993", "Message to Rank 1", "4,096 bytes, tag 42",
		"logical 600 ns to 400 ns", "physical 610 ns to 800 ns")

	r.press("labels", "hex")
	contains(t, "What/Where", r.whatWhereText(), "0x20000000000001")
	for i, option := range []string{"Value", "Events", "Messages"} {
		r.press(option)
		equal(t, "lines without "+option, len(r.workspace().whatWhere.Lines), 2-i)
	}
	r.press("Events", "Whole burst")
	equal(t, "events near the click", len(r.workspace().whatWhere.Lines), 0)
	r.click(r.plot(useful, 0.115, 0.25))
	r.press("2 px", "25 px")
	equal(t, "events near a wider click", len(r.workspace().whatWhere.Lines), 1)
}

func TestFollowAMessageAndStep(t *testing.T) {
	r := openTwoTasks(t)
	r.click(r.plot(useful, 0.3, 0.25))
	panel := r.workspace().whatWhere
	line := slices.IndexFunc(panel.Lines, func(l model.Line) bool { return strings.HasPrefix(l.Name, "Message") })
	r.click(middle(panel.List.Surface, panel.List.Line(line)))
	equal(t, "row", r.trace().Pick.Row, 1)
	equal(t, "the burst that waited", r.trace().Pick.Burst, trace.Span{From: 400, To: 800})
	r.keys(".")
	equal(t, "the next burst", r.trace().Pick.Burst, trace.Span{From: 800, To: 1000})
	r.keys(",", ",")
	equal(t, "the first burst", r.trace().Pick.Burst, trace.Span{From: 0, To: 400})
}

func TestCopyAndSaveWhatWhere(t *testing.T) {
	r := openTwoTasks(t)
	r.click(r.plot(useful, 0.3, 0.25))
	r.press("Copy", "Save…")
	r.enter(r.path("here"))
	contains(t, "clipboard", r.app.Clipboard().Content(), "9007199254740993")
	equal(t, "file", r.read("here.txt"), r.app.Clipboard().Content())
}
