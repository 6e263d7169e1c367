//go:build linux && !gl

package ui_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prvlens/prvlens/ui/internal/x11/x11test"
)

// BenchmarkForwarded works the real binary on the demo trace through a slow link,
// and reports what each gesture sends. docs/display.md explains the figures.
func BenchmarkForwarded(b *testing.B) {
	for _, megabits := range []int{0, 10} {
		b.Run(fmt.Sprint("Mbit=", megabits), func(b *testing.B) {
			x11test.Need(b, "xdotool")
			shape := x11test.Shape{RoundTrip: 30 * time.Millisecond, BytesPerSecond: megabits * 1e6 / 8}
			sums := map[string]float64{}
			for b.Loop() {
				measure(b, shape, func(unit string, v float64) { sums[unit] += v })
			}
			b.ReportMetric(0, "ns/op")
			for unit, sum := range sums {
				b.ReportMetric(sum/float64(b.N), unit)
			}
		})
	}
}

func measure(b *testing.B, shape x11test.Shape, report func(unit string, v float64)) {
	p := newProgram(b)
	s := x11test.Start(b, "1400x800x24")
	link := s.Link(b, shape)
	xdotool := func(script string) { s.Run(b, "xdotool", strings.Fields(script)...) }
	var before x11test.Count
	// rest returns the kilobytes that have crossed, both ways, by the time that a second passes with none.
	rest := func() float64 {
		began := time.Now()
		x11test.Await(b, "a quiet link", func() bool { return min(time.Since(began), time.Since(link.Count().Last)) > time.Second })
		was := before
		before = link.Count()
		return float64(before.Sent+before.Received-was.Sent-was.Received) / 1000
	}
	since := func(t time.Time) float64 { return float64(before.Last.Sub(t).Milliseconds()) }

	xdotool("mousemove 900 795") // on the status bar
	began := time.Now()
	r := start(b, p.command(link.Display, "--demo"))
	x11test.Await(b, "the views", func() bool { return len(p.session()) > 0 })
	report("start-KB", rest())
	report("start-trips", float64(before.RoundTrips))
	report("start-ms", since(began))
	awaitTimeline(b, s)

	time.Sleep(4 * time.Second)
	report("idle-KB", rest())

	// These points lie on the first timeline.
	xdotool("mousemove 500 150")
	report("enter-KB", rest())
	var maxHover float64
	for i := range 5 {
		xdotool(fmt.Sprint("mousemove ", 630+137*i, " ", 160+17*i))
		maxHover = max(maxHover, rest())
	}
	report("hover-KB", maxHover)

	xdotool("mousemove 600 180")
	rest()
	xdotool("mousedown 1 mousemove 700 180 sleep 0.1 mousemove 820 180 sleep 0.1 mouseup 1")
	report("zoom-KB", rest())
	xdotool("click 4")
	report("wheel-KB", rest())

	xdotool("keydown shift mousedown 1" + strings.Repeat(" mousemove_relative 5 0 sleep 0.016", 60) + " mouseup 1 keyup shift")
	released := time.Now()
	report("pan-KB", rest())
	report("pan-lag-ms", since(released))

	xdotool("key ctrl+q")
	if status, messages := r.end(); status != 0 {
		b.Fatalf("exit status %d: %s", status, messages)
	}
}
