package engine

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/timeline"
)

var plotSize = image.Pt(1600, 600)

// BenchmarkRedraw does what the window does with the trace in
// $PRVLENS_BENCH_TRACE, or the demo: it draws while loading, and then pans and
// zooms each timeline that the trace opens with. The times are the slowest view's.
func BenchmarkRedraw(b *testing.B) {
	const framesPerLoop = 600
	pen := ink.OnImage(image.NewRGBA(image.Rect(0, 0, plotSize.X+120, plotSize.Y+50)), &ink.Dark, must(ink.NewFont(nil, 1)))
	start := time.Now()
	first := make(chan Status, 1)
	h := open(b, cmp.Or(os.Getenv("PRVLENS_BENCH_TRACE"), DemoPath), Options{Partial: true, Notify: func(s Status) {
		if len(first) == 0 && (s.Snapshot != nil || s.Err != nil) {
			first <- s
		}
	}})
	status := <-first
	if status.Err != nil {
		b.Fatal(status.Err)
	}
	paint(pen, exactPicture(b, status.Snapshot, timelinesOf(status.Snapshot)[0]))
	firstPicture := time.Since(start)

	s := must(h.Wait())
	var pictures []*timeline.Picture
	var evaluation, exact time.Duration
	for _, v := range timelinesOf(s) {
		start = time.Now()
		must(s.Draft(b.Context(), v, plotSize))
		evaluation = max(evaluation, time.Since(start))
		start = time.Now()
		pictures = append(pictures, exactPicture(b, s, v))
		exact = max(exact, time.Since(start))
	}

	times := make([][]time.Duration, len(pictures))
	for b.Loop() {
		for i, pic := range pictures {
			for pic.View.From, pic.View.To = range gestures(s.Info.End, framesPerLoop) {
				start = time.Now()
				pic.Frame = must(s.Draft(b.Context(), pic.View, plotSize)).Frame
				paint(pen, pic)
				times[i] = append(times[i], time.Since(start))
			}
		}
	}
	var median, slow time.Duration
	for _, t := range times {
		slices.Sort(t)
		median = max(median, t[len(t)/2])
		slow = max(slow, t[len(t)*99/100])
	}
	for unit, d := range map[string]time.Duration{
		"median-ms": median, "p99-ms": slow, "first-picture-ms": firstPicture, "evaluate-ms": evaluation, "exact-ms": exact,
	} {
		b.ReportMetric(d.Seconds()*1000, unit)
	}
	b.ReportMetric(peakMegabytes(), "peak-MB")
}

func timelinesOf(s *Snapshot) (views []*timeline.View) {
	for _, o := range view.Defaults(s.Info) {
		if v, _, err := o.View(s.Info); err == nil && v.Kind == view.Timeline {
			views = append(views, &v.View)
		}
	}
	return views
}

func exactPicture(b *testing.B, s *Snapshot, v *timeline.View) *timeline.Picture {
	x := must(s.Exact(b.Context(), v, plotSize))
	return &timeline.Picture{Info: s.Info, View: v, Legend: x.Legend, Frame: x.Frame, Marks: must(s.Marks(b.Context(), v, plotSize))}
}

func paint(pen ink.Pen, pic *timeline.Picture) {
	plot := image.Rectangle{Max: plotSize}.Add(image.Pt(120, 25))
	pen.Clear()
	pic.Ruler(pen.In(image.Rect(plot.Min.X, 0, plot.Max.X, plot.Min.Y)), timeline.Clock{Unit: pic.Info.Unit})
	pic.Labels(pen.In(image.Rect(0, plot.Min.Y, plot.Min.X, plot.Max.Y)))
	pic.Plot(pen.In(plot))
	pic.Key(pen.In(image.Rect(plot.Min.X, plot.Max.Y, plot.Max.X, pen.Area.Max.Y)))
}

// gestures yields the ranges of a user who zooms by steps of a wheel to some
// depth, pans there, and goes on to another. Half the depths are above a
// hundredfold zoom, where there is most to draw.
func gestures(end int64, frames int) func(yield func(from, to int64) bool) {
	const notch, pans = 1.25, 10
	return func(yield func(from, to int64) bool) {
		d := rand.New(rand.NewPCG(1, 2))
		from := 0.0
		length := float64(end)
		show := func() bool {
			length = max(1, min(length, float64(end)))
			from = max(0, min(from, float64(end)-length))
			frames--
			return frames >= 0 && yield(int64(from), int64(from+length))
		}
		for {
			depth := d.Float64()
			pointer := d.Float64()
			drag := (d.Float64() - 0.5) / 4
			notches := math.Log(float64(end)/math.Pow(1e8, depth*depth)/length) / math.Log(notch)
			for range int(math.Abs(notches)) {
				next := length * math.Pow(notch, math.Copysign(1, notches))
				from += pointer * (length - next)
				length = next
				if !show() {
					return
				}
			}
			for range pans {
				from += drag * length
				if !show() {
					return
				}
			}
		}
	}
}

// peakMegabytes returns the peak resident memory, or where the system does not
// tell, what the runtime has taken from it.
func peakMegabytes() float64 {
	var kilobytes float64
	status, _ := os.ReadFile("/proc/self/status")
	if _, exact, found := strings.Cut(string(status), "VmHWM:"); found {
		if _, err := fmt.Sscan(exact, &kilobytes); err == nil {
			return kilobytes * 1024 / 1e6
		}
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.Sys) / 1e6
}
