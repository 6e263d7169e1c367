//go:build linux

package workbench

import (
	"testing"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// only checks just the items of a picker that match a query.
func (r *rig) only(query string) {
	r.user.Type(query)
	r.press("  Those listed  ", "  Done  ")
}

func (r *rig) legend() (labels []string) {
	_, items := r.swatches(r.view())
	for _, item := range items {
		labels = append(labels, item.Text)
	}
	return labels
}

func TestEventFilterByName(t *testing.T) {
	r := demo(t)
	r.selectView(calls)
	before := r.legend()
	r.page("Filter")
	r.click(r.field("Types"))
	r.only("MPI Collective")
	equal(t, "types", r.view().Window.Filter.Type, filter.Test{Op: filter.Equal, Values: []float64{50000002}})
	r.click(r.field("Values"))
	r.only("MPI_Allreduce")
	equal(t, "legend", r.legend(), []string{"MPI_Allreduce"})
	r.keys("Ctrl+U", "Ctrl+U")
	equal(t, "legend after undoing", r.legend(), before)
}

func TestMessageFilter(t *testing.T) {
	r := demo(t)
	r.selectView(calls)
	inView := func() int { return r.picture(r.view()).Marks.InView }
	equal(t, "all messages", int64(inView()), r.trace().Info().Counts.Messages)
	r.page("Filter")
	r.click(r.field("Senders"))
	r.only("THREAD 1.5.1")
	equal(t, "senders", r.view().Window.Filter.From.Values, []float64{5})
	if n := inView(); n == 0 || n > 1440/8 {
		t.Errorf("one of 16 senders has %d of 1440 messages", n)
	}
	r.choose("Size is", "greater than")
	r.fill(r.field("Bytes"), "1e12")
	equal(t, "huge messages", inView(), 0)
}

func TestSemanticFunctions(t *testing.T) {
	r := demo(t)
	r.keys("Ctrl+N")
	r.enter("States")
	r.page("Semantic")
	enabled := func(label string) bool { return !r.settings.form.Control(label).(fyne.Disableable).Disabled() }
	equal(t, "task function at thread level", enabled("Task"), false)

	r.click(r.field("Thread"))
	r.enter("Given State")
	r.click(r.field("   by name"))
	r.only("Group Communication")
	equal(t, "legend", r.legend(), []string{"Group Communication"})
	r.click(r.field("Top 1"))
	r.enter("Sign")
	r.choose("Level", "Workload")
	equal(t, "task function at workload level", enabled("Task"), true)
	equal(t, "CPU function at workload level", enabled("CPU"), false)
	equal(t, "level", r.view().Window.Level, trace.Workload)
	equal(t, "largest value", r.picture(r.view()).Legend.Max, 1)

	r.click(r.field("Top 2"))
	r.enter("Prod")
	r.fill(r.field("   Value"), "3")
	equal(t, "largest value", r.picture(r.view()).Legend.Max, 3)
	equal(t, "colours of a quantity", r.view().Style.Colors, timeline.NotNullGradient)
}

func TestDerivedOperands(t *testing.T) {
	r := demo(t)
	r.keys("=")
	r.enter("useful + useful")
	r.page("Semantic")
	r.fill(r.field("Factor B"), "4")
	equal(t, "largest value", r.picture(r.view()).Legend.Max, 5)
	r.choose("Window", "Operand B")
	r.click(r.field("Top 1"))
	r.enter("1-Sign")
	legend := r.picture(r.view()).Legend
	equal(t, "values", [2]float64{legend.Min, legend.Max}, [2]float64{1, 4})
}

func TestDotsInTheColoursOfAnotherTimeline(t *testing.T) {
	r := demo(t)
	r.page("Drawing")
	r.choose("Paint as", "Dots")
	r.repaints(useful, "choosing the colours", func() {
		r.click(r.field("Dot colours"))
		r.enter("States")
	})
	contains(t, "caption", r.picture(r.view()).Caption(), "coloured by States")
}
