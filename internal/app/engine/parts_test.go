package engine

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/prvlens/prvlens/internal/base/summary"
)

func TestSummariesInPartsGiveTheSameAnswers(t *testing.T) {
	for _, tasks := range []int{2, 3, 7} {
		path, _ := largeTrace(t)
		direct := withoutShelf(t, path)
		names := []string{"mpi-profile", "state-profile", "useful-histogram", "mpi-calls", "useful-duration", "parallelism"}
		s := loaded(t, path)
		for _, name := range names {
			v := named(t, s, name)
			for task := 1; task < tasks; task++ { // The first task's part is missing.
				if err := s.PreparePart(t.Context(), v, task, tasks); err != nil {
					t.Fatal(err)
				}
			}
		}
		calls := named(t, s, "mpi-calls")
		slot := summary.SlotFor(local(s).trace, calls.Drawn(s.Info), calls.Style.TimeMode)
		if missing := slot.Missing(1); len(missing) != 1 || missing[0] != (summary.Part{Count: tasks}) {
			t.Errorf("of %d parts, %v are missing", tasks, missing)
		}
		r := rand.New(rand.NewPCG(uint64(tasks), 7))
		for range 15 {
			v := randomTable(t, r, s)
			if got, want := must(s.Table(t.Context(), v)), must(direct.Table(t.Context(), v)); !sameBits(got, want) {
				t.Fatalf("%d parts, %s of %s in %v:\n got %v\nwant %v", tasks, v.Table.Statistic, v.Name, v.Span(s.Info), got, want)
			}
		}
		for _, name := range names[3:] {
			v := &named(t, s, name).View
			size := image.Pt(300, 40)
			if got, want := must(s.Exact(t.Context(), v, size)), must(direct.Exact(t.Context(), v, size)); !sameBits(got.Frame, want.Frame) {
				t.Errorf("in %d parts, the picture of %s differs", tasks, name)
			}
		}
		if missing := slot.Missing(1); len(missing) > 0 {
			t.Errorf("%v was not kept by the one who needed it", missing)
		}
	}
}
