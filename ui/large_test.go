//go:build linux && !gl

package ui_test

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prvlens/prvlens/ui/internal/x11/x11test"
)

// BenchmarkLargeTrace works the real binary on the trace in $PRVLENS_BENCH_TRACE, once
// prvlens index has prepared it. The window is at rest when it has drawn all exact
// frames and tables: until then, its progress bar keeps the link to the server busy.
func BenchmarkLargeTrace(b *testing.B) {
	path := os.Getenv("PRVLENS_BENCH_TRACE")
	if path == "" {
		b.Skip("PRVLENS_BENCH_TRACE names no trace")
	}
	x11test.Need(b, "xdotool")
	for b.Loop() {
		p := newProgram(b)
		if cache := os.Getenv("PRVLENS_CACHE"); cache != "" {
			p.env = append(p.env, "PRVLENS_CACHE="+cache)
		}
		if out, err := p.command("", "index", path).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
		w := &largeWindow{b: b, server: x11test.Start(b, "1400x800x24")}
		w.xdotool("mousemove 900 795") // on the status bar

		w.session(p, path, "first", func() {})
		w.session(p, path, "reopen", func() {
			// These points lie on the first timeline, about half and a hundredth of it apart.
			w.zoom("half", "mousemove 500 180 mousedown 1 mousemove 700 180 mousemove 950 180")
			w.zoom("narrow", "mousemove 600 180 mousedown 1 mousemove 610 180 mousemove 618 180")
		})
	}
	b.ReportMetric(0, "ns/op")
}

type largeWindow struct {
	b      *testing.B
	server *x11test.Server
	link   *x11test.Link
}

func (w *largeWindow) xdotool(script string) { w.server.Run(w.b, "xdotool", strings.Fields(script)...) }

// reportRest waits until the window has drawn nothing for a while, and reports when it last did.
func (w *largeWindow) reportRest(name string, began time.Time) {
	const quiet = 3 * time.Second
	for min(time.Since(began), time.Since(w.link.Count().Last)) < quiet {
		time.Sleep(quiet / 10)
	}
	w.b.ReportMetric(float64(w.link.Count().Last.Sub(began).Milliseconds()), name+"-rest-ms")
}

func (w *largeWindow) session(p program, path, name string, work func()) {
	w.link = w.server.Link(w.b, x11test.Shape{}) // A link carries only one client.
	cmd := p.command(w.link.Display, path)
	began := time.Now()
	r := start(w.b, cmd)
	awaitTimeline(w.b, w.server)
	w.b.ReportMetric(float64(time.Since(began).Milliseconds()), name+"-timelines-ms")
	w.reportRest(name, began)
	work()
	w.xdotool("key ctrl+q")
	if status, messages := r.end(); status != 0 {
		w.b.Fatalf("exit status %d: %s", status, messages)
	}
	const bytesPerKB = 1024
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss * bytesPerKB
	w.b.ReportMetric(float64(peak)/1e6, name+"-peak-MB")
}

func (w *largeWindow) zoom(name, drag string) {
	w.xdotool(drag + " sleep 0.5")
	began := time.Now()
	w.xdotool("mouseup 1")
	w.reportRest(name, began)
}
