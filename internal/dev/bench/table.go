package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// A row is a line of the table. A figure that was not measured is 0, and
// leaves its cell empty.
type row struct{ measure, trace, ours, reference, ratio string }

func (b *bench) printf(format string, args ...any) { _, _ = fmt.Fprintf(b.out, format, args...) }

func (b *bench) print(r row) {
	b.printf("| %s |\n", strings.Join([]string{r.measure, r.trace, r.ours, r.reference, r.ratio}, " | "))
}

func (b *bench) printHead() {
	b.print(row{measure: "Measure", trace: "Trace", ours: "prvlens", reference: "Beside", ratio: "Ratio"})
	b.printf("|---|---|--:|--:|--:|\n")
}

func (b *bench) printFoot() {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // Only Linux has this file.
	if name := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); name != nil {
		processor = string(name[1])
	}
	b.printf("\n%s, %d cores, %s, %s. Runs of prvlens for each median: %d.", processor, runtime.GOMAXPROCS(0), runtime.GOOS, runtime.Version(), b.runs)
	switch {
	case len(b.differs) > 0:
		b.printf(" Of paramedir: %d.\nThe output differs from paramedir's for %s.", b.peerRuns, strings.Join(slices.Compact(b.differs), ", "))
	case len(b.peerResults) > 0:
		b.printf(" Of paramedir: %d.\nEvery table is paramedir's, byte for byte.", b.peerRuns)
	}
	b.printf("\n")
}

// figure formats a number with about three digits, or returns "" for 0.
func figure(x float64, unit string) string {
	switch {
	case x == 0:
		return ""
	case x < 10:
		return fmt.Sprintf("%.2f %s", x, unit)
	case x < 100:
		return fmt.Sprintf("%.1f %s", x, unit)
	}
	return fmt.Sprintf("%.0f %s", x, unit)
}

func (r result) cost() string {
	times := fmt.Sprintf("%s (CPU %s)", figure(r.wall, "s"), figure(r.cpu, "s"))
	if r.peak == 0 {
		return times
	}
	return times + ", " + figure(r.peak, "MB")
}

// beside completes a row with another program's figure, if that was measured.
func (r row) beside(reference string, ratio float64, word string) row {
	if ratio > 0 {
		r.reference = reference
		r.ratio = figure(ratio, "x "+word)
	}
	return r
}

func alone(measure string, t traceFile, ours float64, unit string) row {
	return row{measure: measure, trace: t.label, ours: figure(ours, unit)}
}

func timed(measure string, t traceFile, ours result) row {
	return row{measure: measure, trace: t.label, ours: ours.cost()}
}

func faster(measure string, t traceFile, ours result, other string, theirs result) row {
	return timed(measure, t, ours).beside(other+" "+theirs.cost(), theirs.wall/ours.wall, "faster")
}

func slower(measure string, t traceFile, ours result, other string, theirs result) row {
	return timed(measure, t, ours).beside(other+" "+theirs.cost(), ours.wall/theirs.wall, "as long")
}

func smaller(measure string, t traceFile, oursMB float64, other string, theirsMB float64) row {
	return alone(measure, t, oursMB, "MB").beside(other+" "+figure(theirsMB, "MB"), theirsMB/oursMB, "smaller")
}
