package timeline_test

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

func TestInspect(t *testing.T) {
	tr := tiny(t)
	for _, c := range []struct {
		level trace.Level
		mode  timeline.DrawMode
		probe timeline.Probe
		want  string
	}{
		{probe: timeline.Probe{From: 10, To: 11}, want: "0-30=1"},
		{probe: timeline.Probe{From: 22, To: 23, Reach: 2}, want: "0-30=1 event@20=2 event@20=500 message@25"},
		{probe: timeline.Probe{From: 22, To: 23, Reach: 2, NoRecords: true}, want: "0-30=1"},
		{probe: timeline.Probe{From: 30, To: 30, WholeBurst: true}, want: "30-50=1 event@40=3"},
		{probe: timeline.Probe{Row: 1, From: 12, To: 13, WholeBurst: true}, want: "10-60=1 message@45"},
		{mode: timeline.Maximum, probe: timeline.Probe{From: 0, To: 71, NoRecords: true}, want: "70-90=4"},
		{mode: timeline.Dominant, probe: timeline.Probe{From: 25, To: 71, NoRecords: true}, want: "30-50=1"},
		{mode: timeline.Average, probe: timeline.Probe{From: 45, To: 75, NoRecords: true}, want: "50-70=0"},
		{level: trace.Task, probe: timeline.Probe{From: 35, To: 36, Reach: 10}, want: "30-50=2 event@40=3 message@25 message@45"},
		{level: trace.CPU, probe: timeline.Probe{Row: 1, From: 35, To: 36, Reach: 10}, want: "10-60=1 message@45"},
	} {
		v := &timeline.View{Window: semantic.Window{Level: c.level}, Style: timeline.Style{TimeMode: c.mode}}
		d := must(timeline.Inspect(t.Context(), tr, tracetest.Bind(t, &v.Window, tr), v, c.probe))
		got := fmt.Sprintf("%d-%d=%v", d.Burst.Begin, d.Burst.End, d.Burst.Value)
		for _, e := range d.Events {
			got += fmt.Sprintf(" event@%d=%d", e.Time, e.Value)
		}
		for _, p := range d.Messages {
			got += fmt.Sprintf(" message@%d", p.Time)
		}
		if got != c.want || d.More {
			t.Errorf("%v, %+v: %s (more: %v), want %s", c.level, c.probe, got, d.More, c.want)
		}
	}
	v := &timeline.View{}
	if _, err := timeline.Inspect(t.Context(), tr, tracetest.Bind(t, &v.Window, tr), v, timeline.Probe{From: 100}); err == nil || !strings.Contains(err.Error(), "ended") {
		t.Errorf("past the end the error is %v", err)
	}
}

func TestInspectListsTheRecordsNearestToTheClickOfACrowdedBurst(t *testing.T) {
	tr := tracetest.Ring(2, 1000).Open(64)
	v := &timeline.View{Window: *events("Last Evt Val", 7)} // one burst
	click := tr.End / 2
	d := must(timeline.Inspect(t.Context(), tr, tracetest.Bind(t, &v.Window, tr), v, timeline.Probe{From: click, To: click + 1, WholeBurst: true}))
	if !d.More || len(d.Events) != 200 || d.Events[0].Time != click {
		t.Fatalf("%d events from %d, more: %v", len(d.Events), d.Events[0].Time, d.More)
	}
	// The messages come from many blocks, whose buffers are reused.
	for _, p := range d.Messages {
		if m := p.Message; m.Outgoing && m.LogicalSend != p.Time || !m.Outgoing && m.Arrival() != p.Time {
			t.Fatalf("the record at %d has the message %+v", p.Time, *m)
		}
	}
}

func TestInspectPicksTheBurstThatAPixelShows(t *testing.T) {
	var pairs []float64
	for i := range 700 {
		pairs = append(pairs, 3, float64(i%9))
	}
	src := row(pairs...)
	for _, mode := range []timeline.DrawMode{timeline.Random, timeline.RandomNotZero, timeline.Last} {
		v := src.view(timeline.Style{TimeMode: mode, PixelSize: 2})
		frame := must(timeline.Sample(t.Context(), src, src.info(), v, image.Pt(122, 1)))
		for column := range frame.Columns {
			p := frame.Probe(v, 0, int64(2*column+1)*frame.To/int64(2*frame.Columns))
			p.NoRecords = true
			got := must(timeline.Inspect(t.Context(), nil, src, v, p)).Burst.Value
			if want, _ := frame.At(0, column); got != want {
				t.Fatalf("%v: column %d shows %v, and its burst has %v", mode, column, want, got)
			}
		}
	}
}
