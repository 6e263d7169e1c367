package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/internal/base/wire"
	"github.com/prvlens/prvlens/trace"
)

// largeText is a trace that is just large enough for an index: two ranks that compute and call MPI at random.
var largeText = sync.OnceValue(func() string {
	const calls, period = 45_000, 10_000
	r := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	fmt.Fprintf(&text, "#Paraver (01/01/2026 at 00:00):%d_ns:1(2):1:2(1:1,1:1)\n", calls*period)
	for begin := 0; begin < calls*period; begin += period {
		call := 8 + 2*r.IntN(2)
		for rank := 1; rank <= 2; rank++ {
			entry := begin + r.IntN(period+1)
			fmt.Fprintf(&text, "1:%d:1:%[1]d:1:%d:%d:1\n1:%[1]d:1:%[1]d:1:%[3]d:%d:13\n", rank, begin, entry, begin+period)
			fmt.Fprintf(&text, "2:%d:1:%[1]d:1:%d:50000002:%d\n2:%[1]d:1:%[1]d:1:%[4]d:50000002:0\n", rank, entry, call, begin+period)
		}
	}
	return text.String()
})

// keepEverything has all results kept, in a cache of the test's own.
func keepEverything(t *testing.T) (cache string) {
	cache = t.TempDir()
	t.Setenv("PRVLENS_CACHE", cache)
	shelfAbove, slowEnough := pile.ShelfAbove, keepAbove
	t.Cleanup(func() { pile.ShelfAbove, keepAbove = shelfAbove, slowEnough })
	pile.ShelfAbove = 0
	keepAbove = 0
	return cache
}

// largeTrace writes that trace, and has all its results kept.
func largeTrace(t *testing.T) (path, cache string) {
	cache = keepEverything(t)
	path = writeTrace(t, largeText())
	writeLabels(t, path, "MPI_Barrier")
	return path, cache
}

func writeLabels(t *testing.T, path, call string) {
	labels := "STATES\n1 Running\n\nEVENT_TYPE\n9 50000002 MPI Collective Comm\nVALUES\n0 Outside MPI\n8 " + call + "\n10 MPI_Allreduce\n"
	if err := os.WriteFile(strings.TrimSuffix(path, ".prv")+".pcf", []byte(labels), 0o600); err != nil {
		t.Fatal(err)
	}
}

// withoutShelf opens a trace so that nothing is kept or taken from the cache.
func withoutShelf(t *testing.T, path string) *Snapshot {
	defer func(size int64) { pile.ShelfAbove = size }(pile.ShelfAbove)
	pile.ShelfAbove = 1 << 60
	return loaded(t, path)
}

// sameBits compares what reflect.DeepEqual cannot, since tables may hold NaN.
func sameBits[T any](a, b T) bool { return bytes.Equal(must(wire.Encode(a)), must(wire.Encode(b))) }

func randomTable(t *testing.T, r *rand.Rand, s *Snapshot) *view.View {
	names := []string{"mpi-profile", "state-profile", "useful-histogram"}
	v := named(t, s, names[r.IntN(len(names))])
	statistics := analyzer.Statistics()
	if r.IntN(3) > 0 {
		v.Table.Statistic = statistics[r.IntN(len(statistics))].Name
	}
	v.Table.PerValue = r.IntN(2) == 0
	v.Table.LogBins = v.Table.LogBins && r.IntN(2) == 0
	if r.IntN(4) == 0 {
		v.Table.Plane.Window = &named(t, s, "states").Window
		v.Table.Planes = analyzer.Scale{Fit: true, Codes: true}
	}
	if r.IntN(4) == 0 {
		v.SetRows([]int{r.IntN(2)})
	}
	from := r.Int64N(s.Info.End - 1)
	v.SetRange(from, from+1+r.Int64N(s.Info.End-from-1))
	return v
}

func TestKeptAndDirectAnswersAreEqual(t *testing.T) {
	path, cache := largeTrace(t)
	direct := withoutShelf(t, path)
	for round := range 2 { // The second opening finds all that the first has kept.
		s := loaded(t, path)
		r := rand.New(rand.NewPCG(7, 7))
		for i := range 40 + 40*round {
			v := randomTable(t, r, s)
			if got, want := must(s.Table(t.Context(), v)), must(direct.Table(t.Context(), v)); !sameBits(got, want) {
				t.Fatalf("table %d, %s of %s in %v:\n got %v\nwant %v", i, v.Table.Statistic, v.Name, v.Span(s.Info), got, want)
			}
		}
		for _, name := range []string{"mpi-calls", "useful-duration", "parallelism", "waits"} {
			v := &named(t, s, name).View
			size := image.Pt(300, 40)
			got, want := must(s.Exact(t.Context(), v, size)), must(direct.Exact(t.Context(), v, size))
			if !sameBits(got.Frame, want.Frame) || got.Legend.Min != want.Legend.Min || got.Legend.Max != want.Legend.Max {
				t.Errorf("the pictures of %s differ", name)
			}
		}
		span := trace.Span{From: s.Info.End / int64(3+round), To: s.Info.End / 2}
		if got, want := must(s.Diagnose(t.Context(), span)), must(direct.Diagnose(t.Context(), span)); !reflect.DeepEqual(got.Records(), want.Records()) {
			t.Errorf("the diagnoses differ:\n got %v\nwant %v", got.Records(), want.Records())
		}
	}
	if kept := must(filepath.Glob(filepath.Join(cache, "*.kept"))); len(kept) < 80 {
		t.Errorf("only %d results were kept", len(kept))
	}
}

func TestDamagedResultsAreComputedAgain(t *testing.T) {
	path, cache := largeTrace(t)
	keepAbove = time.Hour
	ask := func(s *Snapshot) []any {
		table := must(s.Table(t.Context(), named(t, s, "useful-histogram")))
		return []any{table.Planes, must(s.Diagnose(t.Context(), trace.Span{To: s.Info.End})).Records()}
	}
	want := ask(loaded(t, path))
	damaged := 0
	for _, kept := range must(filepath.Glob(filepath.Join(cache, "*.kept"))) {
		data := must(os.ReadFile(kept))
		if len(data) > 100_000 {
			clear(data[:len(data)/2])
			damaged++
		}
		if err := os.WriteFile(kept, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got := ask(loaded(t, path)); damaged != 2 || !reflect.DeepEqual(got, want) {
		t.Errorf("with %d results damaged:\n got %v\nwant %v", damaged, got, want)
	}
}

func TestKeptResultsFollowTheLabels(t *testing.T) {
	path, _ := largeTrace(t)
	for _, call := range []string{"MPI_Barrier", "MPI_Alltoall"} {
		writeLabels(t, path, call)
		s := loaded(t, path)
		if columns := must(s.Table(t.Context(), named(t, s, "mpi-profile"))).Columns; columns[1].Label != call {
			t.Errorf("the columns are %v, want %s among them", columns, call)
		}
	}
}

var askEndless = aboutTrace("endless", "Waiting for ever", func(_ *localTrace, ctx context.Context, _ struct{}) (struct{}, error) {
	<-ctx.Done()
	return struct{}{}, ctx.Err()
})

func TestSlowQuestionShowsAndCanBeCancelled(t *testing.T) {
	work := make(chan string, 100)
	s := must(open(t, tiny, Options{Notify: func(s Status) {
		if !s.Loading() {
			work <- s.Work.What
		}
	}}).Wait())
	failure := make(chan error)
	go func() {
		_, err := askEndless(s, t.Context(), struct{}{})
		failure <- err
	}()
	for <-work != "Waiting for ever" {
	}
	s.Cancel()
	if err := <-failure; !errors.Is(err, ErrCancelled) || <-work != "" {
		t.Errorf("the question ends with %v, or its work still shows", err)
	}
	must(s.Table(t.Context(), named(t, s, "state-profile")))
}
