package trace_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/trace"
)

const allKinds = ^trace.PointKind(0)

func anyType(uint32) bool { return true }

// drain returns a cursor's records, and checks that each batch begins at a later time.
func drain[R any](t *testing.T, c *trace.Cursor[R], time func(R) int64) (all []R) {
	t.Helper()
	for batch := c.Next(); batch != nil; batch = c.Next() {
		if len(all) > 0 && time(all[len(all)-1]) >= time(batch[0]) {
			t.Fatalf("a batch begins at %d, after one that ends at %d", time(batch[0]), time(all[len(all)-1]))
		}
		all = append(all, batch...)
		clear(batch) // which callers may
	}
	if err := c.Err(); err != nil {
		t.Fatal(err)
	}
	if !slices.IsSortedFunc(all, func(a, b R) int { return cmp.Compare(time(a), time(b)) }) {
		t.Fatalf("not in time order: %v", all)
	}
	return all
}

func stateTime(s trace.State) int64 { return s.Begin }
func eventTime(e trace.Event) int64 { return e.Time }
func pointTime(p trace.Point) int64 { return p.Time }

func wantKept[R any](t *testing.T, got, all []R, keep func(R) bool) {
	t.Helper()
	var want []R
	for _, r := range all {
		if keep(r) {
			want = append(want, r)
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %v\nwant %v", got, want)
	}
}

func TestCursorsDoNotDependOnBlocks(t *testing.T) {
	ctx := t.Context()
	for seed := range uint64(150) {
		made, dice := tracetest.Random(seed), rand.New(rand.NewPCG(seed, 0))
		whole, split := made.Open(1<<14), made.Open(1+dice.IntN(60))
		for thread := range whole.Count(trace.Thread) {
			from, kinds := dice.Int64N(whole.End+2), trace.PointKind(dice.Uint32())
			wanted := func(eventType uint32) bool { return seed>>(eventType%3)&1 == 0 }

			wantKept(t, drain(t, split.States(ctx, thread, from), stateTime),
				drain(t, whole.States(ctx, thread, 0), stateTime),
				func(s trace.State) bool { return s.End >= from })
			wantKept(t, drain(t, split.Events(ctx, thread, from, split.Select(wanted)), eventTime),
				drain(t, whole.Events(ctx, thread, 0, whole.Select(anyType)), eventTime),
				func(e trace.Event) bool { return e.Time >= from && wanted(e.Type) })
			wantKept(t, drain(t, split.Points(ctx, thread, from, kinds), pointTime),
				drain(t, whole.Points(ctx, thread, 0, allKinds), pointTime),
				func(p trace.Point) bool { return p.Time >= from && p.Kind&kinds != 0 })
		}
	}
}

func TestPointsOfOneTimeComeByPlace(t *testing.T) {
	for seed := range uint64(100) {
		tr := tracetest.Random(seed).Open(40)
		var count int64
		for thread := range tr.Count(trace.Thread) {
			points := drain(t, tr.Points(t.Context(), thread, 0, allKinds), pointTime)
			count += int64(len(points))
			if !slices.IsSortedFunc(points, func(a, b trace.Point) int {
				return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Place(), b.Place()), cmp.Compare(a.Kind, b.Kind))
			}) {
				t.Fatalf("seed %d: %v", seed, points)
			}
		}
		if count != 8*tr.Counts.Messages {
			t.Fatalf("seed %d: %d points for %d messages", seed, count, tr.Counts.Messages)
		}
	}
}

func TestArrivalIsTheLaterReceive(t *testing.T) {
	for logical, want := range map[int64]trace.PointKind{4: trace.PhysicalRecv, 5: trace.PhysicalRecv, 6: trace.LogicalRecv} {
		m := &trace.Message{LogicalRecv: logical, PhysicalRecv: 5}
		for kind := trace.LogicalSend; kind != 0; kind <<= 1 {
			if got := (trace.Point{Message: m, Kind: kind}).IsArrival(); got != (kind == want) {
				t.Errorf("with a logical receive at %d, IsArrival of kind %d is %v", logical, kind, got)
			}
		}
	}
}

func TestMessagesNearIncludeThoseThatCrossTheRange(t *testing.T) {
	near := func(tr *trace.Trace, thread int, from, to int64) (all []trace.Message) {
		for batch, err := range tr.MessagesNear(t.Context(), thread, from, to) {
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, batch...)
		}
		return all
	}
	for seed := range uint64(100) {
		tr := tracetest.Random(seed).Open(8)
		from, to := tr.End/2, tr.End/2+1
		got := near(tr, 0, from, to)
		for _, m := range near(tr, 0, 0, math.MaxInt64) {
			times := []int64{m.LogicalSend, m.PhysicalSend, m.LogicalRecv, m.PhysicalRecv}
			if slices.Min(times) <= to && slices.Max(times) >= from && !slices.Contains(got, m) {
				t.Fatalf("seed %d: %+v is missing from %d to %d", seed, m, from, to)
			}
		}
	}
}

func TestCancelledCursorStops(t *testing.T) {
	tr := tracetest.Ring(2, 100).Open(30)
	ctx, cancel := context.WithCancel(t.Context())
	states := tr.States(ctx, 0, 0)
	if states.Next() == nil {
		t.Fatal("no first batch")
	}
	cancel()
	if batch := states.Next(); batch != nil || !errors.Is(states.Err(), context.Canceled) {
		t.Errorf("got %v and the error %v", batch, states.Err())
	}
	for _, err := range tr.MessagesNear(ctx, 0, 0, tr.End) {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got the error %v", err)
		}
	}
}

func TestWhatFollowsFromTheRecords(t *testing.T) {
	tr := tracetest.Ring(3, 100).Open(300)
	if want := (trace.Counts{States: 600, Events: 1200, Messages: 300}); tr.Counts != want {
		t.Errorf("got the counts %v, want %v", tr.Counts, want)
	}
	if !slices.Equal(tr.EventTypes, []uint32{tracetest.Counter, tracetest.Call}) {
		t.Errorf("got the event types %v", tr.EventTypes)
	}
	if got := tr.ThreadsOn(2); !slices.Equal(got, []int{1}) {
		t.Errorf("got the threads %v on CPU 2", got)
	}
	if tr.Reach() != tr.End || tr.Stride(0) < tr.End/100 || tr.Stride(0) > tr.End/2 {
		t.Errorf("got the reach %d and the stride %d in a trace of %d", tr.Reach(), tr.Stride(0), tr.End)
	}
}
