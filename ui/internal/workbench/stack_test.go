//go:build linux

package workbench

import (
	"slices"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/trace"
)

// inSight reports whether all of a timeline shows among those that scroll.
func (r *rig) inSight(name string) bool {
	p := r.timelinePane(name)
	scroll := r.workspace().scroll
	top := p.Position().Y - scroll.Offset.Y
	return top >= 0 && top+p.Size().Height <= scroll.Size().Height+1
}

func TestTimelinesScrollToWhatIsWanted(t *testing.T) {
	r := demo(t)
	for range 5 {
		r.keys("Ctrl+D")
	}
	equal(t, "the last clone in sight", r.inSight(r.view().Name), true)
	equal(t, "a ruler in sight", slices.ContainsFunc(r.names()[4:], func(name string) bool {
		return r.inSight(name) && !r.timelinePane(name).Ruler.Empty()
	}), true)

	r.keys("]")
	equal(t, "the selected one in sight", r.inSight(useful), true)

	table := r.tablePane(mpiProfile)
	r.click(within(table.Surface, table.Layout.Cells, 0.3, 0.1))
	equal(t, "the selected cell's bursts in sight", r.inSight("Selected in "+mpiProfile), true)
}

func TestTheBurstsOfCellsStayLinked(t *testing.T) {
	r := demo(t)
	r.zoomTo(calls, 0.25, 0.75)
	table := r.tablePane(mpiProfile)
	r.click(within(table.Surface, table.Layout.Cells, 0.3, 0.1))
	r.zoomTo(calls, 0.5, 0.9)
	r.shows(r.span("Selected in "+mpiProfile), 0.5, 0.7)
}

func TestANewViewShowsTheRowsOfItsGroup(t *testing.T) {
	r := demo(t)
	r.drag(fyne.KeyModifierControl, r.plot(calls, 0.25, 0.01), r.plot(calls, 0.5, 0.24))
	r.trace().RenameRow(trace.Thread, 0, "master")
	r.keys("=")
	r.enter("useful_duration / 1000")
	equal(t, "rows", r.view().Rows, []int{0, 1, 2, 3})
	equal(t, "name", r.view().RowName(r.trace().Info(), 0), "master")
}
